"""Rounds of fresh samples, each larger than the last, until the bounds are narrow enough."""

from collections.abc import Callable
from contextlib import nullcontext
from time import monotonic
from typing import NamedTuple

import numpy as np

from exactgen.estimates.forward import Floats
from exactgen.kernel.errors import BadInput, Undecided
from exactgen.runtime.goals import Stopped, seconds_left, stoppable

ROUNDS = 6
FIRST, MOST = 1 << 13, 1 << 25  # samples in a round
MAX_WORK = 1 << 35  # in a round, in the units of `Sampler.cost`
BEYOND_RANGE = "the law reaches beyond the range of floats, so it cannot be sampled"


class Request(NamedTuple):
    risk: float  # the chance that any bound of the run may fail
    gap: float
    atol: float
    seed: int


class Intervals(NamedTuple):
    lower: Floats
    upper: Floats
    scale: Floats | float = 0.0  # the gap is a share of this, or of the larger end


class Outcome(NamedTuple):
    lower: list[float]
    upper: list[float]
    meets_gap: list[bool]
    samples: int  # in the last round


Round = Callable[[int, float, np.random.Generator], Intervals]  # from a sample size, and the risk of the whole round


def in_rounds(one_round: Round, cost: float, request: Request) -> Outcome:
    """A round's size depends only on earlier rounds. One more share of the risk is kept for noise beyond its reach."""
    rng, most = np.random.default_rng(request.seed), int(min(MOST, max(MAX_WORK / cost, FIRST)))
    count, done, lower, upper = FIRST, 0, np.array(-np.inf), np.array(np.inf)
    for left in reversed(range(ROUNDS)):
        began = monotonic()
        with np.errstate(all="ignore"):
            try:
                with stoppable() if done else nullcontext():
                    found, done = one_round(count, request.risk / (ROUNDS + 1), rng), count
            except Stopped:  # the bounds of all rounds hold at once, so any may be the last
                break
            lower, upper = np.maximum(lower, found.lower), np.minimum(upper, found.upper)
            if not np.isfinite(upper - lower).all():
                raise BadInput(BEYOND_RANGE)
            if (lower > upper).any():
                raise Undecided("the samples contradict each other, as the confidence allows: raise it, or change seed")
            size = np.maximum(np.maximum(abs(lower), abs(upper)), found.scale)
            wanted = np.maximum(request.gap * size, request.atol)
            is_met = upper - lower <= wanted
            if is_met.all() or count == most or not left:
                break
            growth = 1.25 * ((upper - lower) / wanted)[~is_met].max() ** 2  # widths fall as 1/√count
        if 16 * count >= most and growth * count > 4 * most:  # out of reach, and not worth the largest round
            break
        count = int(count * min(max(growth, 2), 16))
        count = most if 3 * count > 2 * most else count
        count = int(min(count, max(2, 0.8 * seconds_left() / (monotonic() - began + 1e-6)) * done))
    return Outcome(lower.tolist(), upper.tolist(), is_met.tolist(), done)
