"""The kernel takes the safe end of every enclosure, and rounds the safe way.

The wrong end is usually off by 2^−96, which no oracle sees. So each place that makes an enclosure, or rounds, is made
less precise in turn. What it returns is still true, and the final bounds may only move outward.
"""

import sys
from itertools import product
from traceback import walk_stack

import pytest

from exactgen.kernel.arithmetic import numbers
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.laws import averages
from exactgen.kernel.rules.classes import smoothness
from exactgen.kernel.terms import extrema, integrals
from exactgen.search import listing, tv

import format_1
from format_1 import (
    BARS,
    BELL,
    DOTS,
    HEAP,
    LINE,
    PARTS,
    RAMP,
    SHEET,
    SQUASHED,
    TILES,
    UNIT,
    ZIGZAG,
    certificate,
    density,
    formula,
    histogram,
    law,
    network,
    points,
)

BITS = 26
CALLERS = 3  # a place is told apart by its callers too, or two errors might cancel
EXACT = "Density.coefficients"  # it relies on a polynomial's integral being exact
INNER = tuple(f"terms/{name}.py" for name in ("intervals", "balls", "patches"))
PLUMBING = ("numbers.py", "norms.py", "reals.py", "<string>")


def _is_inside_a_formula(frame):
    """Of the many enclosures in one evaluation or patch, only the last step of `enclose` is a place."""
    while frame.f_code.co_filename.endswith(PLUMBING):
        frame = frame.f_back
    if not frame.f_code.co_filename.endswith(INNER):
        return False
    while frame.f_code.co_name != "enclose" and frame.f_code.co_filename.endswith(INNER + PLUMBING):
        frame = frame.f_back
    return (
        frame.f_code.co_name != "enclose" or len(frame.f_locals["results"]) < len(frame.f_locals["formula"].steps) - 1
    )


class Blur:
    """Notes each place, and blurs the chosen one."""

    def __init__(self, monkeypatch):
        self.seen, self.chosen = {}, None
        check, unit = numbers.Enclosure.__post_init__, numbers._unit

        def widen(found):
            check(found)
            if _is_inside_a_formula(sys._getframe(1)):
                return
            for end, sign in (("lower", -1), ("upper", 1)):
                if self._is_chosen(end):
                    vars(found)[end] += sign * abs(vars(found)[end]) / 2**BITS

        def coarsen(value, precision):
            return unit(value, min(precision // 2, BITS) if self._is_chosen("rounding") else precision)

        monkeypatch.setattr(numbers.Enclosure, "__post_init__", widen)
        monkeypatch.setattr(numbers, "_unit", coarsen)

    def _is_chosen(self, what):
        frames = [frame for frame, _ in walk_stack(sys._getframe(2)) if not frame.f_code.co_filename.endswith(PLUMBING)]
        if any(frame.f_code.co_qualname == EXACT for frame in frames):
            return False
        place = (what, *((frame.f_code.co_qualname, frame.f_lineno, frame.f_lasti) for frame in frames[:CALLERS]))
        self.seen[place] = True
        return place == self.chosen


def case(name, quantity, about, *witnesses, limits=(), **fields):
    """`limits` are lowered to 0, so that a small input takes the path of a large one."""
    return pytest.param(quantity, about, witnesses, fields, limits, id=f"{quantity}-{name}")


def w1(name, first, second, *witnesses, ground="l2"):
    return case(f"{name}-{ground}", "w1", [first, second], *witnesses, ground=ground)


THIRDS, EFFORT = histogram([1, 2, 4]), {"boxes": 4, "tolerance": "0"}
SLOPING, CURVED = density("1 + x"), density("exp(x/64)")
FOLDED = law(network(format_1.SPLIT, *[format_1.FOLD] * 3, ([[0, 0, 1], ["2/3", "-4/3", 0]], [0, 0])), UNIT)
COMB = law(network(format_1.SPLIT, *[format_1.FOLD] * 3, ([[0, 0, 1], [2, -4, 0]], ["1/999", 0])), UNIT)
FOLDED_LINE = law(network(format_1.SPLIT, *[format_1.FOLD] * 3, ([[2, -4, 1]], [0])), UNIT)
WARPED = law(network(format_1.CREASE, ([["1/2", 0, "1/3"], ["1/5", "3/4", 0]], ["1/7", "1/9"])), UNIT, UNIT)
FALLING = law(network(([[2]], ["-1/3"]), squash={"function": "tanh", "scale": ["-2"], "shift": ["1/3"]}), UNIT)
MIDLINE = law(network(([[1], [0]], [0, "1/2"])), UNIT)
PLAIN = law(network(([[1]], [0])), UNIT)
SIDES, ACROSS = {"x": ["1/3", "1"]}, [["1/5", "5/7"]]
HINGE = network(([[1]], ["-1/3"]), ([[-3]], ["2/3"]))
CELLS = {"method": "cells", "cells": 3, "tolerance": "1"}
SMOOTH = {"levels": [None, "1/70"], "slopes": ["1", "2/3", "1"]}
STAND_IN = format_1.STAND_IN | {"noise": 2, "squash": 2}
SHIFT = histogram([1], ["1/3", "4/3"])
FAR = histogram([1], ["10/3", "13/3"])
INEXACT = {"normal": BELL, "rising": SQUASHED, "falling": FALLING, "exp": CURVED}
CASES = [
    *(w1(name, *format_1.DISTANCES[name]) for name in ("bernstein", "columns", "flux", "line-spaced", "raster")),
    w1("columns-apart", format_1.LEFT, TILES, format_1.COLUMNS),
    w1("density", SLOPING, THIRDS, {"rule": "density", "tolerance": "1"}),
    w1("line", HEAP, BARS, LINE),
    w1("fewer-copies", FOLDED_LINE, THIRDS, LINE | {"spacing": "1/3"}),
    w1("moments", WARPED, histogram([[1]], ["2", "3"], ["-2", "-1"]), format_1.MOMENTS),
    w1("moments-swapped", histogram([[1]], ["2", "3"], ["-2", "-1"]), WARPED, format_1.MOMENTS),
    *(
        w1(f"box-{k}", one, other, format_1.MOMENTS)
        for k, (one, other) in enumerate(product([SQUASHED, FALLING], [FAR, points([-9])]))
    ),
    w1("tube", MIDLINE, format_1.SQUARE, {"rule": "tube", "level": "9/10", "radius": "1/7"}, format_1.MOMENTS),
    w1("shared-noise", SHEET, WARPED, {"rule": "shared-noise"}),
    w1(
        "strips-solid",
        law(network(([[0], [0], [1]], ["1/2", "3/7", 0])), UNIT),
        histogram([[[1]]]),
        {"rule": "strips", "strips": ["1"]},
    ),
    w1("stand-in", BELL, FAR, STAND_IN),
    w1("strips", COMB, format_1.SQUARE, {"rule": "strips", "strips": ["16"]}),
    w1("strips-astray", COMB, TILES, {"rule": "strips", "strips": ["8"]}),
    w1("via-far-first", FAR, PLAIN, {"rule": "via", "law": SHIFT, "first": [LINE], "second": [LINE]}),
    w1("via-far-second", PLAIN, FAR, {"rule": "via", "law": SHIFT, "first": [LINE], "second": [LINE]}),
    case("line", "tv", [RAMP, BARS], PARTS),
    case("flats", "tv", [HEAP, RAMP], PARTS),
    case("sheets", "tv", [SHEET, WARPED], PARTS),
    case("unlisted", "tv", [FOLDED, ZIGZAG], PARTS, limits=[(tv, "MAX_LISTED"), (listing, "MAX_LISTED")]),
    case("atoms", "tv", [RAMP, points(["1/8"], [1])], PARTS, limits=[(tv, "MAX_LISTED"), (listing, "MAX_LISTED")]),
    case("polygons", "tv", [WARPED, TILES], PARTS),
    case("cells", "tv", [SLOPING, histogram([1])], CELLS),
    case("inexact-cells", "tv", [CURVED, THIRDS], CELLS),
    case("cells-of-a-sheet", "tv", [density("1 + x*y"), WARPED], CELLS),
    case("fixed-point", "covariance", [WARPED], axes=[0, 1], limits=[(averages, "MAX_EXACT_BITS")]),
    case("curve", "covariance", [FOLDED], axes=[0, 0]),
    case("normal", "covariance", [BELL], axes=[0, 0]),
    *(case(name, "mean", [one], axis=0) for name, one in INEXACT.items()),
    *(case(name, "mass", [one], box=ACROSS) for name, one in INEXACT.items()),
    case("density", "ipm", [CURVED, DOTS, HINGE]),
    case("histogram", "ipm", [THIRDS, RAMP, HINGE]),
    case("swapped", "ipm", [RAMP, THIRDS, HINGE]),
    case("plain", "smooth-ipm", [BARS, THIRDS], SMOOTH),
    case(
        "rounded",
        "smooth-ipm",
        [THIRDS, SHIFT],
        SMOOTH | {"levels": [None, None]},
        limits=[(smoothness, "CARRIED_BITS")],
    ),
    case("replaced", "smooth-ipm", [BARS, FAR], SMOOTH | {"first": {"law": THIRDS, "w1": [LINE]}}),
    *(case(by, "entropy-bound", [DOTS, HINGE, RAMP["network"]], n=10**4, by=by) for by in ("massart", "dudley")),
    case("dudley-stops-early", "entropy-bound", [DOTS, HINGE, RAMP["network"]], n=30, by="dudley"),
    case("l2", "slope", [ZIGZAG["network"]], ground="l2"),
    case("cubic", "formula-error", [PLAIN["network"], formula("x^3")], box=[UNIT]),
    case("smooth", "formula-error", [PLAIN["network"], formula("sin(x)")], box=[UNIT]),
    case("kink", "formula-error", [PLAIN["network"], formula("abs(x - 1/3) + 9")], box=[UNIT]),
    case("monotone", "maximum", [formula("sqrt(x) + exp(x)")], EFFORT, box=SIDES),
    case("turning", "minimum", [formula("exp(x) - 2*x")], EFFORT, box=SIDES),
    case("root", "integral", [formula("sqrt(x - 1/3) + 1/7")], EFFORT, box=SIDES),
    case("l2", "lipschitz", [formula("exp(x)")], EFFORT, box=SIDES, ground="l2"),
    case("root", "value", [formula("sqrt(x)")], at={"x": "2"}),
]


@pytest.mark.parametrize(("quantity", "about", "witnesses", "fields", "limits"), CASES)
def test_less_precision_anywhere_only_widens_the_bounds(quantity, about, witnesses, fields, limits, monkeypatch):
    def bounds():
        extrema.floor.cache_clear()
        integrals.tiles.cache_clear()
        (claim,) = certificate(quantity, about, *witnesses, **fields)["claims"]
        return Q(claim["lower"]), Q(claim["upper"])

    for module, name in limits:
        monkeypatch.setattr(module, name, 0)
    sharp, blur, blurred = bounds(), Blur(monkeypatch), {}
    assert bounds() == sharp
    for place in list(blur.seen):
        blur.chosen = place
        blurred[place] = bounds()
    assert [place for place, (lower, upper) in blurred.items() if lower > sharp[0] or upper < sharp[1]] == []
    assert set(blurred.values()) - {sharp}
