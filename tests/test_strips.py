"""The rules for a curve against a histogram, under honest and dishonest witnesses."""

import copy
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactgen as eg
from exactgen.drafting import Draft

from oracles import tracer
from oracles.transport import w1_range
from strategies import disguised, pieces_of, tables

SEQ = eg.Histogram([[1, 2], [3, 4]])
UNIFORM = eg.Histogram([[1]])
TINY = F(1, 10**100)
GROUNDS = ["l2", "l1", "linf"]


def bounds(network, target, *witnesses, ground="l2"):
    found = Draft().claim("w1", [eg.pushforward(network), target], witnesses, ground=ground)
    return F(str(found.lower)), F(str(found.upper))


def strips(*counts):
    return {"rule": "strips", "strips": list(map(str, counts))}


def polyline(*vertices):
    """The network through (t, x, y) vertices, the first at t = 0."""
    times, *tracks = zip(*([F(value) for value in vertex] for vertex in vertices), strict=True)
    rows = []
    for track in tracks:
        slopes = [0] + [(track[i + 1] - track[i]) / (times[i + 1] - times[i]) for i in range(len(times) - 1)]
        rows.append([slopes[i + 1] - slopes[i] for i in range(len(times) - 1)])
    return eg.Network([([[1]] * (len(times) - 1), [-t for t in times[:-1]]), (rows, [t[0] for t in tracks])])


@settings(max_examples=25)
@given(tables(), tables(least=0), st.integers(1, 3), st.integers(1, 9), st.sampled_from(GROUNDS), st.booleans())
def test_any_number_of_strips_gives_true_bounds(built_for, other, s, count, ground, matching):
    network = eg.build(eg.Histogram(built_for), s=s)
    target = eg.Histogram(built_for if matching else other)
    low, high = w1_range(pieces_of(network), target.to_json(str), 1 / 24, ground)
    for witness in (strips(count), strips(2**s)):
        lower, upper = bounds(network, target, witness, ground=ground)
        assert lower <= high and low <= upper


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("s", [2, 3])
def test_the_sharp_bounds_agree_with_a_fine_linear_program(ground, s):
    network = eg.build(UNIFORM, s=s)
    lower, upper = bounds(network, UNIFORM, strips(2**s), ground=ground)
    low, high = w1_range(pieces_of(network), UNIFORM.to_json(str), 1 / 40, ground)
    assert 0 < lower <= high and low <= upper


def test_ramps_that_all_run_one_way_get_next_to_no_zigzag_bound():
    # Their true distance is below δ/3: each point may go to the neighbouring strip's ramp.
    count, pause = 16, F(1, 10**9)
    vertices = []
    for i in range(count):
        vertices += [(F(i, count), F(i, count), 0), (F(i + 1, count) - pause, F(i + 1, count), 1)]
    lower, upper = bounds(polyline(*vertices, (1, 1, 0)), UNIFORM, strips(count))
    assert lower < F(1, 100 * count) and upper < F(1001, 1000) / (3 * count)


def test_a_curve_that_leaves_its_strips_is_charged_for_it():
    zigzag = [(F(i, 16), F(i, 8), i % 2) for i in range(9)]
    crossing = [(F(8 + i, 16), 1 - i % 2, F(i, 8)) for i in range(1, 9)]
    network = polyline(*zigzag, *crossing)
    lower, _ = bounds(network, UNIFORM, strips(8))
    assert lower <= w1_range(pieces_of(network), UNIFORM.to_json(str), 1 / 48)[1]
    assert lower == 0


def test_a_shallow_slope_weakens_the_potential():
    # Rows that are crossed almost sideways are close to the curve although they are far from it along x.
    flat = eg.Histogram([[1]], edges=[[0, 1], [0, F(1, 100)]])
    lower, upper = bounds(eg.build(flat, s=3), flat, strips(8))
    assert 0 < lower <= F(1, 300) and upper == F(1, 24)


def test_one_sweep_direction_alone_is_not_taken_for_both():
    # Going up takes nearly all the time, so the even strips hold nearly all the mass.
    vertices = [(F(i // 2, 4) + i % 2 * F(99, 400), F(i, 8), i % 2) for i in range(9)]
    network = polyline(*vertices)
    lower, upper = bounds(network, UNIFORM, strips(8))
    low, high = w1_range(pieces_of(network), UNIFORM.to_json(str), 1 / 48)
    assert lower <= high and F(1, 24) < low <= upper


def test_tiny_errors_in_the_weights_cost_little():
    network = eg.build(eg.Histogram([[1, 2, 4], [3, 7, 5], [2, 1, 9]]), s=8)
    record = network.to_json(str)
    rounded = []
    for rows, bias in tracer.layers_of(record):
        inputs = len(rounded[-1][1]) if rounded else 1
        rounded.append(([[float(dict(row).get(j, 0)) for j in range(inputs)] for row in rows], list(map(float, bias))))
    lower, upper = bounds(eg.Network(rounded), eg.Histogram([[1, 2, 4], [3, 7, 5], [2, 1, 9]]), strips(256))
    assert upper * F(99, 100) < lower < upper < F(1001, 1000) / (9 * 256)


def test_a_cut_through_a_strip_costs_no_sharpness():
    # x changes sign inside a strip, so the identity layers cut the families there.
    target = eg.Histogram([[1, 2]], edges=[[-1, 4], [0, 1, 2]])
    network = disguised(eg.build(target, s=20, construction="paper"), 1)
    lower, upper = bounds(network, target, strips(2**20))
    assert upper * F(999, 1000) < lower <= upper == F(5, 3 * 2**20)


@settings(max_examples=15)
@given(tables(least=0), st.fractions(0, 8, max_denominator=4), st.fractions(0, 1, max_denominator=40))
def test_any_tube_witness_gives_a_true_lower_bound(table, level, radius):
    network, target = eg.build(SEQ, s=1), eg.Histogram(table)
    lower, _ = bounds(network, target, {"rule": "tube", "level": str(level), "radius": str(radius)}, strips(2))
    assert lower <= w1_range(pieces_of(network), target.to_json(str), 1 / 24, "linf")[1]


def test_the_tube_bound_for_a_single_point_is_the_true_distance():
    # E max(|x − 1/2|, |y − 1/2|) = 1/3.
    centre = eg.Network([([[0], [0]], ["1/2", "1/2"])])
    witness = {"rule": "tube", "level": "1", "radius": "1/2"}
    assert bounds(centre, UNIFORM, witness, {"rule": "moments"}, ground="linf") == (F(1, 3), F(1, 2))


@given(tables(least=0), tables(least=0), st.sampled_from(GROUNDS))
def test_columns_bound_is_at_least_the_move_of_the_mean(first, second, ground):
    laws = [eg.Histogram(first), eg.Histogram(second)]
    upper = Draft().claim("w1", laws, [{"rule": "columns"}], ground=ground).upper
    assert Draft().claim("w1", laws, [{"rule": "moments"}], ground=ground).lower <= upper


GOOD = eg.certify(SEQ, s=6)
COARSE = eg.certify(UNIFORM, s=6)
COARSE["objects"]["target"]["weights"] = [[1, 1], [1, 1]]
COARSE["witnesses"]["claim-1"] = [
    {"rule": "via", "law": UNIFORM.to_json(str), "first": [strips(64)], "second": [{"rule": "columns"}]}
]


def changed(certificate, path, value):
    certificate = place = copy.deepcopy(dict(certificate))
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value(place[path[-1]]) if callable(value) else value
    return certificate


def nudged(amount):
    return lambda text: str(F(text) + amount)


WITNESS = ("witnesses", "claim-1", 0)


@pytest.mark.parametrize(
    ("certificate", "path", "value", "reason"),
    [
        (GOOD, ("claims", 0, "upper"), nudged(-TINY), "upper bound is not proved"),
        (GOOD, ("claims", 0, "lower"), nudged(TINY), "lower bound is not proved"),
        (GOOD, ("claims", 0, "ground"), "linf", "lower bound is not proved"),
        (GOOD, ("claims", 1, "upper"), nudged(-TINY), "upper bound is not proved: the depth"),
        (GOOD, ("claims", 2, "upper"), nudged(-1), "upper bound is not proved: the connectivity"),
        (GOOD, ("claims", 3, "lower"), nudged(1), "lower bound is not proved: the width"),
        (GOOD, ("objects", "target", "weights"), [[1, 3], [2, 4]], "bound is not proved"),
        (GOOD, ("objects", "target", "edges"), [["0", "1/2", "1"], ["0", "1/2", str(1 + TINY)]], "is not proved"),
        (GOOD, ("objects", "network", "layers", -1, "bias", 1), nudged(TINY), "bound is not proved"),
        (GOOD, ("objects", "network", "layers", -1, "bias", 0), nudged(TINY), "bound is not proved"),
        (GOOD, ("objects", "law", "latent"), [["0", "1/2"]], "bound is not proved"),
        (GOOD, (*WITNESS, "strips"), ["32"], "bound is not proved"),
        (GOOD, (*WITNESS, "strips"), ["128"], "bound is not proved"),
        (GOOD, (*WITNESS, "strips"), [], "one positive whole number"),
        (GOOD, (*WITNESS, "strips"), ["0"], "one positive whole number"),
        (GOOD, (*WITNESS, "strips"), ["129/2"], "one positive whole number"),
        (GOOD, (*WITNESS, "strips"), ["64", "64"], "one positive whole number"),
        (GOOD, (*WITNESS, "upper"), "0", "unknown field 'upper'"),
        (GOOD, (*WITNESS, "rule"), "trust-me", "unknown rule"),
        (GOOD, WITNESS, {"rule": "columns"}, "about a histogram and a histogram"),
        (GOOD, WITNESS, {"rule": "tube", "level": "1", "radius": "1"}, "no witness gives an upper bound"),
        (GOOD, WITNESS, {"rule": "tube", "level": "-1", "radius": "1"}, "must not be negative"),
        (GOOD, WITNESS, {"rule": "tube", "level": "1", "radius": "-1"}, "must not be negative"),
        (GOOD, WITNESS[:-1], [], "no witness gives an upper bound"),
        (COARSE, (*WITNESS, "law", "weights"), [[1, 2]], "bound is not proved"),
        (COARSE, (*WITNESS, "law", "weights"), [1], "dimensions 2 and 1"),
        (COARSE, (*WITNESS, "first"), [], "no witness gives an upper bound"),
        (COARSE, (*WITNESS, "second"), [], "no witness gives an upper bound"),
    ],
)
def test_false_claims_are_rejected_with_their_reason(certificate, path, value, reason):
    with pytest.raises(eg.Rejected, match=reason):
        eg.verify(changed(certificate, path, value))


def test_the_unchanged_certificates_are_valid():
    assert eg.verify(GOOD).claims[0].bounds.upper == F(1, 384)
    assert eg.verify(COARSE).claims[0].bounds.upper == F(1, 192)


def test_a_change_to_any_weight_is_noticed():
    certificate = eg.certify(SEQ, s=3)
    for depth, layer in enumerate(certificate["objects"]["network"]["layers"]):
        for index in range(len(layer["entries"])):
            path = ("objects", "network", "layers", depth, "entries", index, 2)
            with pytest.raises(eg.Rejected, match="bound is not proved"):
                eg.verify(changed(certificate, path, lambda text: str(-F(text))))
