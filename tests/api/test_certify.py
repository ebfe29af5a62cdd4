import json
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import inner as eg
from oracles.transport import w1_range
from strategies import disguised, networks, pieces_of, tables

SEQ = eg.Histogram([[1, 2], [3, 4]])
squares = st.integers(1, 7).flatmap(lambda n: tables(shape=(n, n)))


def verified(target, **options):
    certificate = eg.certify(target, **options)
    eg.verify(json.loads(json.dumps(certificate)))
    return certificate


@settings(max_examples=80)
@given(squares, st.integers(4, 9), st.sampled_from(["lean", "paper"]))
def test_both_ends_are_sharp_and_the_sizes_are_as_promised(table, s, construction):
    certificate, n = verified(eg.Histogram(table), s=s, construction=construction), len(table)
    lower, upper = certificate.bounds("w1")
    assert upper <= F(1, 3 * n * 2**s)
    assert lower >= upper * (1 - F(8, 2**s))
    assert certificate.bounds("depth") == (s + 5, s + 5)
    limit = 3 * n * n + 11 * n + 6 * s if construction == "lean" else 88 * (n * n + n * s) - 1
    assert certificate.bounds("connectivity")[1] <= limit


def test_a_thousand_folds():
    target = eg.Histogram(np.random.default_rng(0).integers(1, 256, (16, 16)))
    lower, upper = verified(target, s=1000).bounds("w1")
    assert upper == F(1, 48 * 2**1000)
    assert lower >= upper * (1 - F(8, 2**1000))


@pytest.mark.parametrize("construction", ["lean", "paper"])
def test_the_curve_passes_through_the_known_vertices(construction):
    network = eg.build(SEQ, s=1, construction=construction)
    known = {
        "1/20": ("1/12", "1/2"),
        "3/20": ("1/4", 1),
        "3/10": ("1/2", 0),
        "9/20": ("17/28", "1/2"),
        "1": (1, 0),
    }
    assert {t: network(t) for t in known} == {t: list(map(F, point)) for t, point in known.items()}


@given(st.integers(1, 9).flatmap(lambda n: tables(shape=(n,))))
def test_a_line_is_matched_exactly(table):
    assert verified(eg.Histogram(table)).bounds("w1") == (0, 0)


def test_a_line_with_empty_cells_reaches_the_accuracy():
    lower, upper = verified(eg.Histogram([0, 3, 0, 0, 1, 0]), eps="1e-9").bounds("w1")
    assert 0 < lower == upper <= F(1, 10**9)


@given(tables(least=0), st.sampled_from(["1/10", "1/3072", "1e-30"]))
def test_eps_is_reached_with_no_fold_to_spare(table, eps):
    upper = verified(eg.Histogram(table), eps=eps).bounds("w1")[1]
    assert min(F(eps) / 3, F(1, 6 * len(table))) <= upper <= F(eps)


@pytest.mark.parametrize("construction", ["lean", "paper", "thm-5.1"])
def test_uneven_edges_anywhere_in_the_plane(construction):
    target = eg.Histogram([[1, 2, 5], [3, 4, 1]], edges=[[-2, -1, 4], ["1/3", 1, 2, 7]])
    lower, upper = verified(target, s=12, construction=construction).bounds("w1")
    assert upper == (F(1, 2) * 1 + F(1, 2) * 5) / (3 * 2**12)
    assert lower > upper * F(999, 1000)


@settings(max_examples=12)
@given(tables(least=0), st.integers(1, 2), st.sampled_from([None, 1, 2, 3]), st.sampled_from(["lean", "snake"]))
def test_bounds_hold_against_a_linear_program(table, s, n, construction):
    target, options = eg.Histogram(table), {"s": s, "n": n, "construction": construction}
    lower, upper = verified(target, **options).bounds("w1")
    low, high = w1_range(pieces_of(eg.build(target, **options)), target.to_json(str))
    assert lower <= high and low <= upper


def test_a_coarser_grid_is_still_judged_against_the_users_target():
    certificate = verified(eg.Histogram([[1, 1], [0, 0]]), n=1, s=20)
    lower, upper = certificate.bounds("w1")
    assert certificate["objects"]["target"]["weights"] == [[1, 1], [0, 0]]
    assert F(24, 100) < lower <= F(1, 4) <= upper


@given(tables(), st.integers(1, 8), st.sampled_from(["lean", "paper"]), st.integers(0, 99))
def test_a_disguised_network_is_certified_just_as_tightly(table, s, construction, seed):
    target = eg.Histogram(table)
    lower, upper = eg.certify(target, s=s, construction=construction).bounds("w1")
    network = disguised(eg.build(target, s=s, construction=construction), seed)
    found = verified(target, network=network).bounds("w1")
    assert lower <= found[0] and found[1] <= upper


@settings(max_examples=10)
@given(tables(), tables(least=0), st.integers(1, 3))
def test_a_network_built_for_another_target_gets_true_bounds(built_for, table, s):
    network, target = eg.build(eg.Histogram(built_for), s=s), eg.Histogram(table)
    lower, upper = verified(target, network=network, gap="1/2").bounds("w1")
    low, high = w1_range(pieces_of(network), target.to_json(str))
    assert lower <= high and low <= upper


def test_the_same_law_on_another_grid_is_recognised():
    network = eg.build(eg.Histogram(np.ones((3, 2), int)), s=30)
    lower, upper = verified(eg.Histogram(np.ones((5, 5), int)), network=network).bounds("w1")
    assert upper * F(99, 100) < lower <= upper == F(1, 9 * 2**30)


@settings(max_examples=10)
@given(networks(outputs=2), tables(least=0))
def test_any_network_gets_true_bounds(network, table):
    target, pieces = eg.Histogram(table), pieces_of(network)
    lower, upper = verified(target, network=network, gap="1/2").bounds("w1")
    length = sum(abs(x - y) for _, a, b in pieces for x, y in zip(a, b, strict=True))
    low, high = w1_range(pieces, target.to_json(str), spacing=max(1 / 16, float(length) / 300))
    assert lower <= high and low <= upper


@given(st.sampled_from([(2, 2, 2), (3, 3, 3), (2, 2, 2, 2)]).flatmap(tables), st.integers(1, 6))
def test_higher_dimensions(table, s):
    lower, upper = verified(eg.Histogram(table), s=s).bounds("w1")
    width = F(1, len(table) * 2**s)
    assert upper**2 <= width**2 * F(table.ndim - 1, 6) * (1 + F(1, 2**16))  # claims are padded by up to 2^-18
    assert lower >= width / 10


@given(squares, st.integers(1, 8))
def test_the_snake_is_within_the_sharp_bound(table, s):
    lower, upper = verified(eg.Histogram(table), s=s, construction="snake").bounds("w1")
    assert 0 < lower <= upper <= F(1, 3 * len(table) * 2**s)


def test_theorem_4_3_needs_equal_columns():
    assert verified(eg.Histogram([[1, 3, 2]] * 3), s=6, construction="thm-4.3").bounds("w1")[1] == F(1, 192)
    with pytest.raises(eg.BadInput, match="does not depend on x"):
        eg.certify(SEQ, s=6, construction="thm-4.3")


def test_the_same_input_gives_the_same_bytes():
    assert json.dumps(eg.certify(SEQ, s=5)) == json.dumps(eg.certify(eg.Histogram([[0.5, 1], [1.5, 2]]), s=5))


def test_changing_the_array_afterwards_changes_nothing():
    table = np.array([[1, 2], [3, 4]])
    target = eg.Histogram(table)
    table[0, 0] = 100
    assert eg.certify(target, s=3) == eg.certify(SEQ, s=3)


def test_a_photograph_with_empty_cells_at_full_size(corpus):
    lower, upper = verified(corpus / "images/horse.png", s=32).bounds("w1")
    assert upper * F(99, 100) < lower <= upper < F(1001, 1000) / (3 * 400 * 2**32)
