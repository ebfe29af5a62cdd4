"""Piecewise-linear stand-ins for tanh and for the normal quantile function, with certified errors.

Both tanh(x) and 2Φ(x) − 1 are odd, and rise to 1. A witness follows each on x ≥ 0 by a polyline from the origin. On a
step of width h, |f − polyline| exceeds its larger end by at most h²/8·max|f''|.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from flint import arb

from exactgen.kernel.arithmetic.balls import enclosed, precise, real
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, bits, round_up
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.polylines import Polyline
from exactgen.kernel.limits import spend, within
from exactgen.kernel.networks.noise import BEYOND_ROOT, REACH
from exactgen.kernel.progress import checkpoint
from exactgen.kernel.records import Record, rationals

MAX_PIECES = 1024  # on each side of zero
MAX_STEPS_PER_PIECE, MAX_KNOT_BITS = 64, 256


@dataclass(frozen=True, eq=False)
class Approximation:
    """A polyline, and its distance from the function that it stands for."""

    line: Polyline
    error: Q
    beyond: Q = BEYOND_ROOT  # times 1 + max|line|, this bounds the error that arises outside the noise's box


def _gaps(
    function: Callable[[arb], arb],
    curvature: Callable[[arb, arb], arb],
    knots: Sequence[Q],
    heights: Sequence[Q],
    steps: int,
) -> Iterator[tuple[Q, Q]]:
    """The width of each short step, and a bound on |function − polyline| there."""
    for (left, right), (low, high) in zip(pairwise(knots), pairwise(heights), strict=True):
        checkpoint()
        width = (right - left) / steps
        places = [real(left + k * width) for k in range(steps + 1)]
        gaps = [abs(function(x) - real(low + (high - low) * k / steps)) for k, x in enumerate(places)]
        for ends, (here, there) in zip(pairwise(places), pairwise(gaps), strict=True):
            yield width, enclosed(here.max(there) + real(width * width / 8) * curvature(*ends)).upper


def _odd(inputs: Sequence[Q], outputs: Sequence[Q], error: Q) -> Approximation:
    """The odd extension, constant beyond its last knots."""
    xs, ys = ([*(-x for x in values[:0:-1]), *values] for values in (inputs, outputs))
    return Approximation(Polyline(xs, ys), error)


def _near_tanh(knots: Sequence[Q], heights: Sequence[Q], steps: int) -> Approximation:
    """Its error is the largest difference from tanh on the whole line."""
    gaps = _gaps(arb.tanh, lambda a, b: 2 * b.tanh() * (1 - a.tanh() * a.tanh()), knots, heights, steps)
    error = max(abs(1 - heights[-1]), *(gap for _, gap in gaps))  # past the last knot, tanh only rises towards 1
    return _odd(knots, heights, round_up(error, 24))


def centred_normal(x: arb) -> arb:
    return (x / arb(2).sqrt()).erf()


def _density(x: arb) -> arb:
    return (-x * x / 2).exp() / (2 * arb.pi()).sqrt()


def _near_quantile(knots: Sequence[Q], heights: Sequence[Q], steps: int) -> Approximation:
    """The inverse maps U[−1, 1] nearly to N(0, 1). Its error is E|polyline(U) − Z| for the Z with 2Φ(Z) − 1 = U.

    Both maps increase, so that mean is the area between the two distribution functions.
    """
    if heights[-1] != ONE or knots[-1] > REACH:
        raise Rejected(f"the stand-in for normal noise must end at height 1, within {REACH} deviations")
    gaps, last = _gaps(centred_normal, lambda a, b: 2 * b * _density(a), knots, heights, steps), real(knots[-1])
    tail = enclosed(2 * _density(last) - last * (1 - centred_normal(last))).upper
    return _odd(heights, knots, round_up(sum((width * gap for width, gap in gaps), tail), 24))


@lru_cache(maxsize=16)
def _checked(key: str, steps: int, *lists: tuple[str | None, ...]) -> Approximation:
    knots, heights = ([ZERO, *rationals(list(texts), key, len(lists[0]))] for texts in lists)
    within(max(map(bits, knots + heights)), MAX_KNOT_BITS, "bits in a stand-in's knot")
    if len(knots) < 2 or not all(a < b for values in (knots, heights) for a, b in pairwise(values)):
        raise Rejected(f"{key}: the stand-in does not increase")
    spend(300 * steps * len(knots))
    with precise():
        return (_near_tanh if key == "tanh" else _near_quantile)(knots, heights, steps)


def read_polyline(witness: Record, key: Literal["tanh", "quantile"]) -> Approximation:
    with witness.record(key) as record:
        steps, lists = record.integer("steps", 1, MAX_STEPS_PER_PIECE), list(map(record.sequence, ("knots", "heights")))
    within(max(map(len, lists)), MAX_PIECES, "pieces in a stand-in")
    return _checked(key, steps, *(tuple([x if type(x) is str else None for x in texts]) for texts in lists))
