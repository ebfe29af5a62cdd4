"""W1 from above by a plan between samples, and from below by that plan's potential on fresh samples."""

from collections.abc import Callable
from math import hypot, isqrt, sqrt
from typing import NamedTuple

import numpy as np

from exactgen.estimates.confidence.cells import Cells, Clusters, Indices
from exactgen.estimates.confidence.inequalities import SLACK, Averages, mcdiarmid
from exactgen.estimates.confidence.rounds import BEYOND_RANGE, Intervals, Outcome, Request, in_rounds
from exactgen.estimates.confidence.samplers import Sampler
from exactgen.estimates.forward import Floats
from exactgen.kernel.errors import BadInput

MOST_CELLS = 1 << 12  # for each law
_MOST_TERMS = 1 << 27  # pairs of cells, times the dimension
_ORDERS = {"l1": 1, "l2": 2, "linf": np.inf}


class Solution(NamedTuple):
    """Source tails[k] sends amounts[k] to sink heads[k]."""

    tails: Indices
    heads: Indices
    amounts: Indices
    potential: Callable[[Floats], Floats]  # 1-Lipschitz everywhere, and higher at the sources


Solve = Callable[[Floats, Indices, Floats, Indices, str], Solution]  # sources and sinks in [−1, 1]^d, with their masses


def mean_lengths(means: Floats, variances: Floats, ground: str) -> Floats:
    """Bounds on E‖Z‖ for random vectors, one per row, from the means and variances of their coordinates."""
    squares = means**2 + variances
    euclidean: Floats = np.sqrt(squares.sum(axis=1))
    if ground != "linf":
        return euclidean if ground == "l2" else np.sqrt(squares).sum(axis=1)
    # ‖Z‖∞ ≤ U + Σ (V − U)₊, for U one of the ±Z_a and V each other one; and 2·E W₊ ≤ E W + √(E W²).
    signed, deviations = np.hstack([means, -means]), np.tile(np.sqrt(variances), 2)
    top = np.arange(len(means)), signed.argmax(axis=1)
    leads, spreads = signed - signed[top][:, None], deviations + deviations[top][:, None]
    spreads[top] = 0
    return np.asarray(np.minimum(euclidean, signed[top] + (leads + np.hypot(leads, spreads)).sum(axis=1) / 2))


def _cost(plan: Solution, sources: Clusters, sinks: Clusters, ground: str) -> float:
    """Of pairing the samples at random within each shipment, per sample."""
    for ends, side in ((plan.tails, sources), (plan.heads, sinks)):
        if (plan.amounts < 0).any() or (np.bincount(ends, plan.amounts, len(side.counts)) != side.counts).any():
            raise AssertionError("the plan does not move the samples")
    variances = sources.variances[plan.tails] + sinks.variances[plan.heads] + SLACK / 4  # see `Cells.tally`'s rounding
    lengths = mean_lengths(sources.means[plan.tails] - sinks.means[plan.heads], variances, ground)
    return float((plan.amounts * lengths).sum() / plan.amounts.sum())


def w1_interval(first: Sampler, second: Sampler, ground: str, solve: Solve, request: Request) -> Outcome:
    laws, dimension = (first, second), first.dimension
    stretch = sqrt(dimension) if ground == "l1" else 1.0  # the most by which a length exceeds the Euclidean one

    def one_round(count: int, risk: float, rng: np.random.Generator) -> Intervals:
        risk /= 4  # for clipping each law, and for each bound
        pilots, boxes = zip(*(law.pilot(count // 8, rng) for law in laws), strict=True)
        low, high = np.minimum(*(box.low for box in boxes)), np.maximum(*(box.high for box in boxes))
        origin = low / 2 + high / 2
        unit = max(float(np.maximum(high - origin, origin - low).max()), 1e-300)
        if not np.isfinite(hypot(*(high - low))):
            raise BadInput(BEYOND_RANGE)

        def placed(points: Floats) -> Floats:
            return np.asarray((points - origin) / unit)

        sides, clipping = [], 0.0
        for law, pilot, box in zip(laws, pilots, boxes, strict=True):
            cells = Cells(placed(pilot), min(MOST_CELLS, 2 * isqrt(count), isqrt(_MOST_TERMS // dimension) + 1))
            tally, outside = cells.tally(pilot[:0]), 0
            for points in law.batches(count, rng):
                outside += box.clip(points)
                tally += cells.tally(placed(points))
            sides.append(Clusters.of(tally))
            clipping += law.clipping(box, outside, count, risk)
        sources, sinks = sides
        plan = solve(sources.means, sources.counts, sinks.means, sinks.counts, ground)
        diameters = [float(np.linalg.norm((box.high - box.low) / unit, _ORDERS[ground])) for box in boxes]
        upper = _cost(plan, sources, sinks, ground) + mcdiarmid(diameters, count, risk)

        seen = np.concatenate([plan.potential(placed(pilot[: count // 64])) for pilot in pilots])
        least, span, averages = seen.min(), max(np.ptp(seen), SLACK), Averages()
        for pair in zip(*(law.batches(count // 4, rng) for law in laws), strict=True):
            here, there = (np.clip(plan.potential(placed(points)), least, least + span) for points in pair)
            averages.add((here - there) / span)
        lower = span * (averages.mean - averages.margin(risk))

        rounding = SLACK * dimension * unit
        lower = lower * unit - rounding - stretch * (first.error + second.error)
        return Intervals(np.array([max(lower, 0.0)]), np.array([upper * unit + rounding + stretch * clipping]))

    return in_rounds(one_round, 1.4 * (first.cost + second.cost) + 250 * dimension, request)
