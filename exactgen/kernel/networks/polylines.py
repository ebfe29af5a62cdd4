"""Piecewise-linear stand-ins for tanh and for the normal quantile function, with certified errors.

Both tanh(x) and 2Φ(x) − 1 are odd, and rise to 1. Each is followed on x ≥ 0 by a polyline that ends at height 1. Its
slopes are dyadic, so a network that holds it keeps a short common denominator. The error bounds use nothing about how
the polyline was chosen: on a step of width h, |f − polyline| exceeds its larger end by at most h²/8·max|f''|.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from flint import arb

from exactgen.kernel.arithmetic.balls import enclosed, precise, real
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, round_up
from exactgen.kernel.errors import Rejected

MAX_PIECES = 1024  # on each side of zero
STEPS = 16  # per piece, for the error bound
KNOT_BITS, HEIGHT_BITS, SLOPE_BITS = 16, 36, 40


class Polyline(NamedTuple):
    """x ↦ first + Σ bends[i]·relu(x − knots[i]), and its distance from the function that it stands for."""

    first: Q
    knots: Sequence[Q]
    bends: Sequence[Q]
    error: Q


def _snapped(value: Q, bits: int) -> Q:
    return Q(round(value * 2**bits), 2**bits)


def _proposed(function: Callable[[arb], arb], pieces: int, lift: Q) -> tuple[list[Q], list[Q]]:
    """Knots that are crowded where the function bends, and heights that are `lift` of a chord's sag above it."""
    angles = (arb.pi() * k / (2 * pieces + 1) for k in range(pieces + 1))
    knots = [_snapped(enclosed(angle.tan().asinh()).lower, KNOT_BITS) for angle in angles]
    values = [enclosed(function(real(x))).lower for x in knots]
    middles = [enclosed(function(real((a + b) / 2))).lower for a, b in pairwise(knots)]
    sags = [middle - (a + b) / 2 for middle, (a, b) in zip(middles, pairwise(values), strict=True)]
    heights = [value + lift * min(around) for value, around in zip(values[1:], pairwise(sags), strict=False)]
    return knots, [ZERO, *heights, ONE]


def _with_dyadic_slopes(inputs: Sequence[Q], outputs: Sequence[Q]) -> list[Q]:
    result = [ZERO]
    for (left, right), goal in zip(pairwise(inputs), outputs[1:], strict=True):
        if not (left < right and result[-1] < goal):
            raise Rejected("the stand-in does not increase")
        slope = Q((goal - result[-1]) * 2**SLOPE_BITS // (right - left), 2**SLOPE_BITS)
        result.append(result[-1] + slope * (right - left))
    return result


def _gaps(
    function: Callable[[arb], arb], curvature: Callable[[arb, arb], arb], knots: Sequence[Q], heights: Sequence[Q]
) -> Iterator[tuple[Q, Q]]:
    """The width of each short step, and a bound on |function − polyline| there."""
    for (left, right), (low, high) in zip(pairwise(knots), pairwise(heights), strict=True):
        width = (right - left) / STEPS
        places = [real(left + k * width) for k in range(STEPS + 1)]
        gaps = [abs(function(x) - real(low + (high - low) * k / STEPS)) for k, x in enumerate(places)]
        for ends, (here, there) in zip(pairwise(places), pairwise(gaps), strict=True):
            yield width, enclosed(here.max(there) + real(width * width / 8) * curvature(*ends)).upper


def _odd(inputs: Sequence[Q], outputs: Sequence[Q], error: Q) -> Polyline:
    """The odd extension, constant beyond its last knots."""
    xs, ys = ([*(-x for x in values[:0:-1]), *values] for values in (inputs, outputs))
    slopes = [(d - c) / (b - a) for (a, b), (c, d) in zip(pairwise(xs), pairwise(ys), strict=True)]
    return Polyline(ys[0], xs, [after - before for before, after in pairwise([ZERO, *slopes, ZERO])], error)


@cache
def near_tanh(pieces: int) -> Polyline:
    """Its error is the largest difference from tanh on the whole line."""
    with precise():
        knots, heights = _proposed(arb.tanh, pieces, Q(1, 2))
        heights = _with_dyadic_slopes(knots, heights)
        gaps = _gaps(arb.tanh, lambda a, b: 2 * b.tanh() * (1 - a.tanh() * a.tanh()), knots, heights)
        error = max(abs(1 - heights[-1]), *(gap for _, gap in gaps))  # past the last knot, tanh only rises towards 1
    return _odd(knots, heights, round_up(error, 24))


@cache
def near_quantile(pieces: int) -> Polyline:
    """It maps U[−1, 1] nearly to N(0, 1). Its error is E|polyline(U) − Z| for the Z with 2Φ(Z) − 1 = U.

    Both maps increase, so that mean is the area between the two distribution functions.
    """

    def centred(x: arb) -> arb:
        return (x / arb(2).sqrt()).erf()

    def density(x: arb) -> arb:
        return (-x * x / 2).exp() / (2 * arb.pi()).sqrt()

    with precise():
        knots, heights = _proposed(centred, pieces, Q(2, 3))
        heights = [_snapped(height, HEIGHT_BITS) for height in heights]
        knots = _with_dyadic_slopes(heights, knots)
        gaps = _gaps(centred, lambda a, b: 2 * b * density(a), knots, heights)
        last = real(knots[-1])
        tail = enclosed(2 * density(last) - last * (1 - centred(last))).upper
        error = sum((width * gap for width, gap in gaps), tail)
    return _odd(heights, knots, round_up(error, 24))
