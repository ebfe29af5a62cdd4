"""W1 on a line, and the exact sums and packed points behind it."""

import copy
import json
from base64 import b64encode
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from laws import affine, flat_line_laws, line_curves, line_laws, sawtooth, sheets

import exactgen
from exactgen.kernel.arithmetic.arrays import dot, floats_as_integers
from exactgen.kernel.arithmetic.numbers import Q, to_fraction
from exactgen.kernel.facts import derive

import inner as eg
from claims import enclosed
from oracles import line

TINY = Fraction(1, 10**100)
TRIANGLE = affine([[1, 1]], [0])


def ends(laws, **witness):
    found = derive("line", laws, {"ground": "l2", **witness}).enclosure
    return to_fraction(found.lower), to_fraction(found.upper)


@settings(max_examples=150)
@given(flat_line_laws, flat_line_laws)
def test_w1_is_exact_without_tents(a, b):
    found = eg.w1(a.law, b.law)
    assert found.lower == found.upper == line.w1(a.pieces, b.pieces)


@settings(max_examples=120)
@given(sheets(1), line_laws, st.sampled_from([8, 96]))
def test_w1_with_tents_is_enclosed_at_any_precision(a, b, bits):
    lower, upper = ends([a.law, b.law], bits=bits)
    value = line.w1(a.pieces, b.pieces)
    assert lower - TINY <= value <= upper + TINY
    assert upper - lower <= value / 2**bits


@settings(max_examples=80)
@given(sheets(1) | line_curves(), line_laws, st.sampled_from(["1/16", "1/3", "2", "100"]))
def test_any_spacing_gives_true_bounds(a, b, spacing):
    lower, upper = ends([a.law, b.law], spacing=spacing)
    assert lower - TINY <= line.w1(a.pieces, b.pieces) <= upper + TINY


@settings(max_examples=150)
@given(line_laws, line_laws)
def test_tv_is_exact(a, b):
    found = eg.tv(a.law, b.law)
    assert found.lower == found.upper == line.tv(a.pieces, b.pieces)


@pytest.mark.parametrize("gap", ["1e-2", "1e-90", "1e-1000"])
def test_an_irrational_distance_is_as_tight_as_asked(gap):
    """F = x²/2 crosses the level 1/4 at 1/√2, and W1 = 1/2 + 1/(3√2)."""
    atoms = eg.Points([0, 2], [1, 3])
    found = eg.w1(TRIANGLE, atoms, gap=gap)
    assert 0 < found.upper - found.lower <= Fraction(gap) * found.upper
    assert 2 * (3 * found.lower - Fraction(3, 2)) ** 2 < 1 < 2 * (3 * found.upper - Fraction(3, 2)) ** 2
    eg.verify(found.certificate)


@pytest.mark.parametrize("weighted", [False, True])
def test_many_samples_against_a_histogram(weighted):
    rng = np.random.default_rng(0)
    xs, weights = rng.random(150).round(2), rng.integers(0, 4, 150) if weighted else np.ones(150, dtype=int)
    atoms = [(Fraction(int(w), int(weights.sum())), [Fraction(x)]) for w, x in zip(weights, xs, strict=True)]
    cells = [(Fraction(w, 30), [Fraction(i, 3), Fraction(i + 1, 3)]) for i, w in enumerate([9, 11, 10])]
    found = eg.w1(eg.Points(xs, weights), eg.Histogram([9, 11, 10]))
    assert found.lower == found.upper == line.w1(atoms, cells)


def test_large_samples_of_equal_size_are_matched_in_order():
    rng = np.random.default_rng(0)
    xs, ys = rng.normal(size=(2, 10_000)) * 10.0 ** rng.integers(-2, 2, (2, 10_000))
    expected = sum(abs(Fraction(x) - Fraction(y)) for x, y in zip(sorted(xs), sorted(ys), strict=True)) / 10_000
    assert eg.w1(eg.Points(xs), eg.Points(np.tile(ys, 3))).upper == expected


def float_weighted(kind, rng):
    xs, ys, us, vs = rng.normal(size=30), rng.normal(size=30), rng.random(30), rng.random(30)
    if kind == "wide":
        us, vs = us * 2.0 ** rng.integers(-190, 190, 30), vs * (vs > 0.3)
    elif kind == "tied":
        xs, ys = rng.integers(-3, 4, (2, 30))
    elif kind == "counts":
        vs = rng.integers(1, 2**40, 30)
    elif kind == "close":  # F − G changes sign far below what the rough levels show
        xs, ys, vs = xs, xs, 3 * us * (1 + rng.normal(size=30) * 10.0 ** rng.integers(-15, -7))
    elif kind == "many":  # too many stretches
        xs, us = rng.normal(size=200), rng.random(200)
        ys, vs = xs + rng.normal(size=200) / 1e6, us
    elif kind == "extreme":
        us[:2] = 1e300, 5e-324
    return xs, us, ys, vs


@pytest.mark.parametrize("kind", ["plain", "wide", "tied", "counts", "close", "many", "extreme"])
def test_float_weights_give_the_exact_value(kind):
    rng = np.random.default_rng(3)
    for _ in range(12):
        xs, us, ys, vs = float_weighted(kind, rng)
        steps = []
        for sign, places, weights in ((1, xs, us), (-1, ys, vs)):
            masses = list(map(Fraction, weights.tolist()))
            whole = sign * sum(masses)
            steps += [(Fraction(z), mass / whole) for z, mass in zip(places.tolist(), masses, strict=True)]
        level = expected = 0
        for (here, step), (there, _) in pairwise(sorted(steps)):
            level += step
            expected += abs(level) * (there - here)
        found = exactgen.w1(exactgen.Points(xs, us), exactgen.Points(ys, vs))
        assert found.lower == found.upper == expected
    exactgen.verify(found.certificate)


@pytest.mark.parametrize("weight", [1, 2**21 - 1, 2**42 - 1, 2**43, 2**62 - 1])
@pytest.mark.parametrize("value", [np.nextafter(2, 0), -np.nextafter(2, 0), 5e-324, 2**63 - 1, -(2**63)])
def test_sums_do_not_overflow(weight, value):
    assert dot(np.full(9000, weight), np.full(9000, value)) == 9000 * weight * Q(value)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False) | st.floats(-9, 9, width=16), min_size=1))
def test_floats_become_integers_exactly(floats):
    numerators, denominator = floats_as_integers(np.array(floats))
    assert [Fraction(n, denominator) for n in numerators.tolist()] == list(map(Fraction, floats))
    assert denominator == max(Fraction(x).denominator for x in floats)


def test_a_fold_with_too_many_translates_gives_true_bounds():
    """z + g(z) tends to the triangular law, within 2^−64; that is 1/6 from the uniform law on [0, 2]."""
    found = eg.w1(sawtooth(64, [(1, 1)], [0]), eg.Histogram([1], [[0, 2]]))
    assert found.meets_gap and found.lower < Fraction(1, 6) < found.upper
    eg.verify(found.certificate)


def test_trained_sheets_are_rounded_and_still_enclosed():
    rng = np.random.default_rng(0)
    law = eg.pushforward(
        eg.Network([(rng.normal(size=s), rng.normal(size=s[0]) / 9) for s in ((14, 2), (14, 14), (1, 14))])
    )
    found = eg.w1(law, "uniform:1", gap="1e-6")
    lower, upper = ends([law, eg.load("uniform:1")])
    assert '"spacing"' in json.dumps(found.certificate["steps"])
    assert found.meets_gap and found.lower <= lower <= upper <= found.upper


@pytest.mark.parametrize(
    ("places", "field"),
    [
        (np.arange(1200) / 7, "float64"),
        (np.arange(1200), "int64"),
        ([Fraction(k, 7) + 2**70 for k in range(1200)], "numerators"),
    ],
)
def test_large_point_sets_are_packed(places, field):
    found = eg.w1(eg.Points(places, np.arange(1200) % 3), "uniform:1")
    certificate = json.loads(json.dumps(found.certificate))
    assert field in certificate["objects"]["first"]
    assert eg.verify(certificate)


def packed(values):
    return b64encode(np.array(values, "<f8").tobytes()).decode()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"float64": packed([0.25, np.nan])}, "not a finite number"),
        ({"float64": packed([0.25, 0.75])[:-4]}, "8-byte numbers"),
        ({"float64": "é"}, "8-byte numbers"),
        ({"float64": ""}, "for each point"),
        ({"float64": [0.25]}, "expected a string"),
        ({"int64": packed([0])}, "unknown field"),
        ({"dimension": 3}, "for each point"),
        ({"dimension": 0}, "expected an integer"),
        ({"denominator": "1/2"}, "whole denominator"),
        ({"denominator": "0"}, "positive denominator"),
        ({"denominator": "2"}, "upper bound is not proved"),
        ({"float64": packed([np.nextafter(0.25, 1), 0.75])}, "upper bound is not proved"),
        ({"weights": [1]}, "2 points but 1 weights"),
    ],
)
def test_bad_packed_points(change, reason):
    certificate = eg.w1(eg.Points([0.25, 0.75]), "uniform:1").certificate
    certificate["objects"]["first"] = {
        "kind": "points",
        "dimension": 1,
        "denominator": "1",
        "float64": packed([0.25, 0.75]),
    }
    eg.verify(copy.deepcopy(certificate))
    certificate["objects"]["first"] |= change
    with pytest.raises(eg.Rejected, match=reason):
        eg.verify(certificate)


@pytest.mark.parametrize(
    ("laws", "witness", "reason"),
    [
        (("uniform:2", "uniform:2"), {"rule": "line"}, "laws on a line"),
        ((eg.Points([[0, 1]]), eg.Points([[0, 2]])), {"rule": "line"}, "laws on a line"),
        (("density:x^2", "uniform:1"), {"rule": "line"}, "does not apply"),
        ((eg.pushforward(affine([[1]], [0]), "normal"), "uniform:1"), {"rule": "line"}, "piecewise-affine"),
        (("uniform:1", "uniform:1"), {"rule": "line", "spacing": "0"}, "positive number"),
        (("uniform:1", "uniform:1"), {"rule": "line", "spacing": "-1"}, "positive number"),
        (("uniform:1", "uniform:1"), {"rule": "line", "bits": 10**6}, "expected an integer"),
        (("uniform:1", "uniform:1"), {"rule": "line", "error": "0"}, "unknown field"),
        (("uniform:1", eg.Histogram([10**100, 10**100 + 1])), {"rule": "same"}, "not shown to be the same"),
        ((eg.Points([[0, 0]]), eg.Points([[0, TINY]])), {"rule": "same"}, "not shown to be the same"),
        (
            (eg.pushforward(TRIANGLE, "normal(0;1),0"), eg.pushforward(TRIANGLE, "0:1,0")),
            {"rule": "same"},
            "not shown to be the same",
        ),
        (("density:x^2", "density:x^3"), {"rule": "same"}, "not shown to be the same"),
        (
            (eg.pushforward(TRIANGLE, "normal,0"), eg.pushforward(TRIANGLE, "normal,1")),
            {"rule": "same"},
            "not shown to be the same",
        ),
    ],
)
def test_bad_witnesses(laws, witness, reason):
    with pytest.raises(eg.Rejected, match=reason):
        enclosed("w1", list(map(eg.load, laws)), [witness], ground="l2")
