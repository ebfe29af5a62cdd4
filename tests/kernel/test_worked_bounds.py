"""Small claims worked by hand, off the origin and with negative numbers, in which every term of a bound matters."""

import random
from fractions import Fraction as F
from itertools import product
from math import log

import pytest

from exactgen.kernel.laws import averages
from exactgen.kernel.networks import splitting
from exactgen.kernel.networks.polylines import read_polyline
from exactgen.kernel.records import Record
from exactgen.search import standins as chosen

import format_1
from format_1 import (
    BELL,
    COLUMNS,
    HALVES,
    LINE,
    MOMENTS,
    NORMAL,
    PARTS,
    POTENTIAL,
    SQUARE,
    UNIT,
    certificate,
    density,
    formula,
    histogram,
    law,
    network,
    points,
    shipped,
)


def bounds(quantity, about, *witnesses, **fields):
    (claim,) = certificate(quantity, about, *witnesses, **fields)["claims"]
    return F(claim["lower"]), F(claim["upper"])


def w1(first, second, *witnesses, ground="l1"):
    return bounds("w1", [first, second], *witnesses, ground=ground)


def affine(rows, *bias, **fields):
    return network((rows, bias), **fields)


def at(*places):
    return points(*([x] for x in places))


def box(*sides):
    return histogram([[1]] if sides[1:] else [1], *([str(end) for end in side] for side in sides))


def smooth(one, other, levels, slopes, **fields):
    return bounds("smooth-ipm", [one, other], {"levels": levels, "slopes": slopes, **fields})


def via(place):
    return {"rule": "via", "law": at(place), "first": [LINE], "second": [LINE]}


def moved_to(place):
    return {"law": at(place), "w1": [LINE]}


def plan(*shipments):
    return {"rule": "plan", "precision": 0} | shipped(*shipments)


def doubtful(large, strict):
    about = [formula("sin(x)^2 + cos(x)^2"), formula(large)]
    return bounds("inequality", about, {"point": {"x": "1/2"}}, box={"x": UNIT}, strict=strict)


def tanh(scale, shift):
    return {"function": "tanh", "scale": [scale], "shift": [shift]}


SAWTOOTH = network(format_1.SPLIT, *[format_1.FOLD] * 4, ([[2, -4, 1]], [0]))  # x plus 16 teeth
SUM = law(affine([[1, 1]], 0), UNIT, UNIT)
SHEARED = law(affine([[1, 0], ["1/2", "1/2"]], 0, 0), UNIT, UNIT)
SHEARED_DOWN = law(affine([[1, 0], ["-1/2", "1/2"]], 0, "1/2"), UNIT, UNIT)
X_MINUS_Y = network(([[1, -1], [-1, 1]], [0, 0]), ([[1, -1]], [0]))
STILL = law(affine([[0], [0]], "3/2", "3/2"), UNIT)
BUMP = law(network(([[1]] * 3, ["-1/4", "-1/2", "-3/4"]), ([[1, -2, 1]], [0])), UNIT)
# (x, y) ↦ (3/2·|x − 1/3|, y) has density 4/3 on the left half of the square, and 2/3 on the right.
CREASED = law(
    network(([[1, 0], [-1, 0], [0, 1]], ["-1/3", "1/3", 0]), ([["3/2", "3/2", 0], [0, 0, 1]], [0, 0])), UNIT, UNIT
)
TUBE, SPACED = {"rule": "tube", "level": "1/2", "radius": "1/4"}, LINE | {"spacing": "1/4"}
CORNER, DIAGONAL = points([0, 0]), points([1, 1])
ONE_PIECE = {"rule": "pieces", "rounds": []} | shipped([0], [0], [format_1.WHOLE], [0], [10**6])
EXACT = {
    "columns-apart": (lambda: w1(box((-3, -2), (-3, -2)), box((-1, 0), (-3, -1)), COLUMNS), 0, F(11, 2)),
    "columns-overlapping": (lambda: w1(box((1, 3), (0, 1)), box((1, 2), (0, 1)), COLUMNS), 0, F(3, 2)),
    "moments": (lambda: w1(at(-4, -1), at(-3), MOMENTS), F(1, 2), 2),
    "moments-swapped": (lambda: w1(at(-3), at(-4, -1), MOMENTS), F(1, 2), 2),
    "via": (lambda: w1(at(0), at(3), via(-1)), 3, 5),
    "via-swapped": (lambda: w1(at(3), at(0), via(-1)), 3, 5),
    "tube": (lambda: w1(STILL, box((1, 2), (1, 2)), TUBE, MOMENTS), F(11, 96), 1),
    "spacing": (lambda: w1(SUM, box((5, 7)), SPACED), 5 - F(3, 8), 5 + F(3, 8)),
    "spacing-swapped": (lambda: w1(box((5, 7)), SUM, SPACED), 5 - F(3, 8), 5 + F(3, 8)),
    "plan-rounds-a-move-up": (lambda: w1(CORNER, DIAGONAL, plan([0], [1], [1], [1], [0]), ground="l2"), 1, 2),
    "plan-rounds-the-diameter-up": (lambda: w1(CORNER, DIAGONAL, plan([], [], [], [1], [0]), ground="l2"), 1, 2),
    "plan-rounds-a-sink-up": (
        lambda: w1(CORNER, points([1, 1], [3, 3], weights=[1, 0]), plan([0], [1], [1], [2], [0]), ground="l2"),
        1,
        2,
    ),
    "smooth-level": (lambda: smooth(at(0), at(1), ["2"], ["0", "1"]), F(1, 2), F(9, 2)),
    "smooth-falling": (lambda: smooth(at(1), at(0), ["0"], ["0", "-1"]), F(1, 2), F(3, 2)),
    "smooth-two-pieces": (lambda: smooth(at(0, "1/2"), at(1), [None], ["0", "1"]), F(7, 16), F(3, 4)),
    "smooth-bent": (lambda: smooth(SUM, at(2), [None] * 3, ["1"] * 4), 1, 1),
    "smooth-replaced": (lambda: smooth(at(0), at(1), [None], ["1", "1"], first=moved_to(-1), second=moved_to(2)), 1, 5),
    "two-flat-pieces": (lambda: bounds("tv", [BUMP, at(0)], PARTS), F(1, 2), F(1, 2)),
    "a-cell-covered-and-cut": (lambda: bounds("tv", [CREASED, SQUARE], PARTS), F(1, 6), F(1, 6)),
    "one-empty-side": (lambda: bounds("mass", [density("1 + x*y")], box=[["2", "3"], UNIT]), 0, 0),
    "sup-below": (lambda: bounds("sup-norm", [affine([[1], [1]], -3, 0)], box=[UNIT]), 3, 3),
    "sup-of-three-inputs": (lambda: bounds("sup-norm", [affine([[1, 1, 1], [1, 0, 0]], -5, 0)], box=[UNIT] * 3), 5, 5),
    "sup-after-a-relu": (lambda: bounds("sup-norm", [network(([[1, 1, 1]], [0]), ([[1]], [0]))], box=[UNIT] * 3), 3, 3),
    "slope": (lambda: bounds("slope", [affine([[1]], 5)], ground="l1", on=UNIT), 1, 1),
    "two-unknown-signs": (
        lambda: bounds("inequality", [formula("0"), formula("x/(x + 1/2)")], box={"x": ["-1", "1"]}, strict="no"),
        0,
        1,
    ),
    "no-counterexample-within-rounding": (lambda: doubtful("1", "no"), 0, 1),
    "no-strict-counterexample-within-rounding": (lambda: doubtful("1 + 1e-100", "yes"), 0, 1),
    "peak-of-a-later-translate": (lambda: bounds("highest", [SAWTOOTH], on=UNIT), F(63, 32), F(63, 32)),
    "slope-of-the-left-tail": (lambda: bounds("slope", [network(([[-1]], [-2]), ([[3]], [0]))], ground="l1"), 3, 3),
    "smooth-bent-one-way": (lambda: smooth(SUM, at(2), [None] * 2, ["0", "1", "1"]), F(23, 24), 1),
    "sheared": (lambda: bounds("tv", [SHEARED, histogram([[1] * 4])], PARTS), F(1, 2), F(1, 2)),
    "sheared-down": (lambda: bounds("tv", [SHEARED_DOWN, histogram([[1] * 4])], PARTS), F(1, 2), F(1, 2)),
    "eighth-variable": (lambda: bounds("mean", [density("x8")], axis=7), F(2, 3), F(2, 3)),
    "eight-dimensions": (lambda: bounds("mean", [density("1") | {"dimension": 8}], axis=7), F(1, 2), F(1, 2)),
    "negative-power": (lambda: bounds("value", [formula("x^-2")], at={"x": "3"}), F(1, 9), F(1, 9)),
    "negative-power-expanded": (lambda: bounds("identity", [formula("x^-2"), formula("1/(x*x)")]), 1, 1),
}


@pytest.mark.parametrize("name", EXACT)
def test_the_bounds_are_those_of_the_rule(name):
    found, lower, upper = EXACT[name]
    assert found() == (lower, upper)


def error(text, net):
    return bounds("formula-error", [net, formula(text)], box=[UNIT] * net["layers"][0]["shape"][1])


def flat_potential(height):
    return POTENTIAL | {"edges": [HALVES], "potential": [height] * 3}


EFFORT = {"boxes": 8, "tolerance": "0"}
# The bounds, the true value, and how far apart they may be.
TRUE = {
    "quartic": (lambda: error("x*(1 - x)*y*(1 - y)", affine([[0, 0]], 0)), F(1, 16), F(1, 1000)),
    "cubic": (lambda: error("x*(1 - x)*y", affine([[0, 0]], 0)), F(1, 4), F(1, 1000)),
    "degree-sixteen": (lambda: error("16*x - 2^15*x^16", affine([[0]], -(2**15))), 2**15 + F(15, 2), 0),
    "steep-on-one-side": (
        lambda: bounds(
            "minimum", [formula("max(1/10 - x, min(100*x - 10, 9))")], EFFORT | {"boxes": 0}, box={"x": UNIT}
        ),
        0,
        1,
    ),
    "noise-off-the-origin": (lambda: bounds("mean", [BELL | {"latent": [NORMAL | {"mean": "5"}]}], axis=0), 5, 1e-9),
    "kink-above": (lambda: error("9 - 3*abs(x - 1/3)", affine([[1]], 0)), F(26, 3), F(1, 100)),
    "kink-below": (lambda: error("3*abs(x - 1/3) - 9", affine([[-1]], 0)), F(26, 3), F(1, 100)),
    "long-negative-power": (lambda: bounds("value", [formula("x^-5000")], at={"x": "3/2"}), F(2, 3) ** 5000, 1e-9),
    "quotient": (
        lambda: bounds("integral", [formula("x/(1 + y)")], EFFORT, box={"x": UNIT, "y": UNIT}),
        log(2) / 2,
        0.01,
    ),
    "reciprocal": (lambda: bounds("integral", [formula("x^-2")], EFFORT, box={"x": ["1", "2"]}), F(1, 2), 0.01),
    "mixed-noise": (lambda: bounds("covariance", [law(X_MINUS_Y, UNIT, NORMAL)], axes=[0, 0]), F(7, 48), 1e-9),
    "dudley": (
        lambda: bounds("entropy-bound", [at(0, 1), affine([[1]], 0)], n=10**4, by="dudley"),
        F("0.0999065533389237307623797573874241257156706622717328875"),  # 12·√(log 2/n)
        1e-9,
    ),
    "far-tail": (lambda: bounds("mass", [BELL], box=[["5", None]]), F(1, 10**72), 1e-30),  # 18 deviations out
    "cut-cell": (
        lambda: bounds("tv", [CREASED, density("1 + 0*y")], {"method": "cells", "cells": 1, "tolerance": "1"}),
        F(1, 6),
        F(1, 2),
    ),
    "rounding-times-a-flat-potential": (
        lambda: w1(histogram([1, 2, 4]), histogram([1, 1, 1]), flat_potential(-(1 << 30)), COLUMNS),
        F(1, 7),
        F(1, 6),
    ),
    "pieces-off-the-origin": (lambda: w1(box((5, 6), (-9, -8)), points([8, -28]), ONE_PIECE), 22, 1e-4),
    "pieces-far-out": (lambda: w1(box((10**9, 10**9 + 1)), at(10**9 + 3), ONE_PIECE), F(5, 2), 1e-4),
    "pieces-left-behind": (lambda: w1(box((0, 1), (0, 1)), points([50, 0]), ONE_PIECE | {"masses": ["0"]}), 50, 51),
    "pieces-above-the-point": (lambda: w1(box((-9, -8), (-9, -8)), points([-9, -28]), ONE_PIECE), 20, 1e-4),
}


@pytest.mark.parametrize("name", TRUE)
def test_the_bounds_hold_the_true_value(name):
    found, truth, width = TRUE[name]
    lower, upper = found()
    assert lower <= truth <= upper <= lower + F(width)


@pytest.mark.parametrize("seed", range(12))
def test_the_error_of_a_quadratic_is_largest_where_it_peaks(seed):
    """The peak is inside the square, or on a side with the other variable pressed against it."""
    chance = random.Random(seed)
    a, b, mixed = F(chance.randint(1, 6), 7), F(chance.randint(1, 4), 5), F(chance.choice([-3, -1, 2, 3]), 2)
    a, b, push = [(a, b, "0"), (0, b, "-x"), (1, b, "x - 1"), (a, 0, "-y"), (a, 1, "y - 1"), (a, a, "0")][seed % 6]
    text = f"20 - (x - {a})^2 - ({mixed})*(x - {a})*(y - {b}) - (y - {b})^2 + {push} + 2*x - 3*y"
    sides = [["0" if push == name else "-1/3", "1"] for name in ("-x", "-y")]
    assert bounds("formula-error", [affine([[2, -3]], 0), formula(text)], box=sides) == (20, 20)


@pytest.mark.parametrize("shift", [-9000, 0, 9000])
def test_moments_in_a_coarse_fixed_point_hold_the_exact_ones(shift, monkeypatch):
    sheet = law(network(format_1.CREASE, ([["1/2", shift, "1/3"]], ["1/7"])), UNIT, ["0", "5/7"])
    claims = [("mean", {"axis": 0}), ("covariance", {"axes": [0, 0]})]
    exact = [bounds(quantity, [sheet], **fields)[0] for quantity, fields in claims]
    monkeypatch.setattr(averages, "MAX_EXACT_BITS", 0)
    for precision, ((quantity, fields), truth) in product((5, 9), zip(claims, exact, strict=True)):
        monkeypatch.setattr(averages, "FIXED_BITS", precision)
        lower, upper = bounds(quantity, [sheet], **fields)
        assert lower < truth < upper


def test_uniform_and_normal_noise_in_either_order():
    one, other = (
        bounds("mean", [law(network(([weights], [0]), ([[1]], [0])), *latent)], axis=0)
        for weights, latent in (([1, -1], [UNIT, NORMAL]), ([-1, 1], [NORMAL, UNIT]))
    )
    assert max(one[0], other[0]) <= min(one[1], other[1]) < max(one[0], other[0]) + F(1, 10**9)


def test_a_stand_in_charges_both_factors_of_a_covariance(monkeypatch):
    monkeypatch.setattr(chosen, "PIECES_ON_A_LINE", 2)
    lower, upper = bounds("covariance", [law(affine([[40]], -20, squash=tanh("-1", "-5")), UNIT)], axes=[0, 0])
    error = read_polyline(Record({"tanh": chosen.near_tanh(2)}, "witness"), "tanh").error
    assert float(upper - lower) == pytest.approx(2 * 2 * 2 * float(error))  # sides, factors, range


def test_the_mean_of_a_folded_tanh_pays_for_its_stand_in(monkeypatch):
    monkeypatch.setattr(chosen, "PIECES_ON_A_LINE", 2)
    folded = law(SAWTOOTH | {"squash": tanh("-1", "0")}, UNIT)
    lower, upper = bounds("mean", [folded], axis=0)
    monkeypatch.setattr("exactgen.kernel.networks.outputs.Output.is_folded", False)
    sharp = bounds("mean", [folded], axis=0)
    assert lower < sharp[0] <= sharp[1] < upper < lower + F(1, 5)


def test_a_curve_that_is_split_in_small_batches_off_the_origin(monkeypatch):
    monkeypatch.setattr("exactgen.kernel.networks.outputs.is_dense", lambda _: True)
    monkeypatch.setattr(splitting, "BATCH", 1)
    assert w1(BUMP | {"latent": [["-1", "1"]]}, at(0), LINE) == (F(1, 32), F(1, 32))
