"""Choosing the polylines that stand in for normal noise and for a final tanh.

Their slopes are dyadic, so a network that holds them keeps a short common denominator.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cache, lru_cache
from itertools import pairwise

from flint import arb

from exactgen.kernel.arithmetic.balls import enclosed, precise, real
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.facts import Fact, Witness, derive
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.laws.standins import StandIn, read_polylines, stand_in
from exactgen.kernel.limits import work_budget
from exactgen.kernel.networks.polylines import centred_normal
from exactgen.kernel.records import Record

STEPS = 16  # per piece, for the error bound
KNOT_BITS, HEIGHT_BITS, SLOPE_BITS = 16, 36, 40
PIECES_ON_A_LINE, PIECES_IN_A_PLANE = 256, 48  # for moments; in a plane, the noise and the squash share them


def _snapped(value: Q, bits: int) -> Q:
    return Q(round(value * 2**bits), 2**bits)


def _proposed(function: Callable[[arb], arb], pieces: int, lift: Q, is_even: bool = False) -> tuple[list[Q], list[Q]]:
    """Knots that are crowded where the function bends, and heights that are `lift` of a chord's sag above it."""
    angles = (arb.pi() * k / (2 * pieces + 1) for k in range(pieces + 1))
    knots = [_snapped(enclosed(angle.tan().asinh()).lower, KNOT_BITS) for angle in angles]
    if is_even:  # a mean square weighs the tails more
        reach = min(knots[-1] + Q(5, 4), Q(6))
        knots = [_snapped(reach * k * (2 * pieces + k) / (3 * pieces**2), KNOT_BITS) for k in range(pieces + 1)]
    values = [enclosed(function(real(x))).lower for x in knots]
    middles = [enclosed(function(real((a + b) / 2))).lower for a, b in pairwise(knots)]
    sags = [middle - (a + b) / 2 for middle, (a, b) in zip(middles, pairwise(values), strict=True)]
    heights = [value + lift * min(around) for value, around in zip(values[1:], pairwise(sags), strict=False)]
    return knots, [ZERO, *heights, ONE]


def _with_dyadic_slopes(inputs: Sequence[Q], outputs: Sequence[Q]) -> list[Q]:
    result = [ZERO]
    for (left, right), goal in zip(pairwise(inputs), outputs[1:], strict=True):
        slope = Q((goal - result[-1]) * 2**SLOPE_BITS // (right - left), 2**SLOPE_BITS)
        result.append(result[-1] + slope * (right - left))
    return result


def _written(knots: Sequence[Q], heights: Sequence[Q]) -> Witness:
    return {"knots": list(map(str, knots[1:])), "heights": list(map(str, heights[1:])), "steps": STEPS}


@cache
def near_tanh(pieces: int) -> Witness:
    with precise():
        knots, heights = _proposed(arb.tanh, pieces, Q(1, 2))
    return _written(knots, _with_dyadic_slopes(knots, heights))


@cache
def near_quantile(pieces: int, is_even: bool = False) -> Witness:
    with precise():
        knots, heights = _proposed(centred_normal, pieces, Q(2, 3), is_even)
    heights = [_snapped(height, HEIGHT_BITS) for height in heights]
    return _written(_with_dyadic_slopes(heights, knots), heights)


def polylines(law: Pushforward, noise: int, squash: int, is_even: bool = False) -> Witness:
    """Those that the law has a use for, with so many pieces on each side of zero. With 0 there is none."""
    quantile = {"quantile": near_quantile(noise, is_even)} if noise and law.has_normal_noise else {}
    return deepcopy(quantile | ({"tanh": near_tanh(squash)} if squash and law.network.squash else {}))


def replaced(law: Pushforward, noise: int, squash: int) -> StandIn:
    return stand_in(law, *read_polylines(law, Record(polylines(law, noise, squash), "a stand-in")))


def stand_in_fact(law: Pushforward, noise: int, squash: int, ground: str) -> Fact:
    """W1 from the law to its stand-in with so many pieces."""
    with work_budget():
        near = replaced(law, noise, squash).law
    return derive(
        "stand-in", [law, Pushforward(near.network, near.latent)], {"ground": ground, **polylines(law, noise, squash)}
    )


@lru_cache(maxsize=1)
def _is_folded(law: Pushforward, pieces: int) -> bool:
    return replaced(law, pieces, 0).law.core.is_folded


def moment_witness(law: Pushforward, quantity: str) -> Witness:
    """A mean needs no polyline for tanh, unless the pieces are too many to list."""
    pieces = PIECES_ON_A_LINE if len(law.free) < 2 else PIECES_IN_A_PLANE // (1 + law.has_normal_noise)
    return polylines(law, pieces, pieces if quantity == "covariance" or _is_folded(law, pieces) else 0)
