"""The chances of events, and the means of a law's coordinates."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from exactgen.estimates.confidence.inequalities import Averages, chance_at_least, chance_at_most
from exactgen.estimates.confidence.rounds import Intervals, Outcome, Request, in_rounds
from exactgen.estimates.confidence.samplers import Sampler
from exactgen.estimates.forward import Floats
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.views import Limits

Flags = NDArray[np.bool_]
if TYPE_CHECKING:
    from exactgen.kernel.lemmas.polynomials import Condition

Event = Callable[[Floats, Floats], tuple[Flags, Flags]]  # for boxes, by their corners: holds surely, holds perhaps
_LARGEST = Q(float(np.finfo(float).max))


def box_event(limits: Limits) -> Event:
    def rounded(end: Q | None, missing: float) -> float:
        return missing if end is None else float(min(max(end, -_LARGEST), _LARGEST))

    first, last = np.array([(rounded(low, -np.inf), rounded(high, np.inf)) for low, high in limits]).T

    def event(low: Floats, high: Floats) -> tuple[Flags, Flags]:
        """A float that lies strictly beyond a rounded end lies beyond the true one."""
        surely, perhaps = (low > first) & (high < last), (high >= first) & (low <= last)
        return np.asarray(surely.all(axis=1)), np.asarray(perhaps.all(axis=1))

    return event


def condition_event(condition: "Condition", dimension: int) -> Event:
    from exactgen.kernel.arithmetic.zonotopes import Zonotopes
    from exactgen.kernel.rules.events import shares

    prepared = shares.Event(condition, dimension)

    def event(low: Floats, high: Floats) -> tuple[Flags, Flags]:
        found = []
        for start in range(0, len(low), 4096):
            lows, highs = low[start : start + 4096], high[start : start + 4096]
            values = Zonotopes(len(lows), 0)
            values.map(np.zeros((0, dimension)), (lows + highs) / 2)
            values.slack += highs - lows
            found.append(prepared.shares(values))
        least, most = np.hstack(found)
        return least == 1, most > 0

    return event


def chances_and_means(law: Sampler, events: Sequence[Event], request: Request, *, with_means: bool) -> Outcome:
    """One interval for each event, and then for each coordinate.

    A mean's gap may be a share of the deviation. Beside events, means are as narrow as they come out.
    """
    means = law.dimension * with_means

    def one_round(count: int, risk: float, rng: np.random.Generator) -> Intervals:
        risk /= 2 * len(events) + 2 * means + with_means
        _, box = law.pilot(count // 8, rng)
        centre = box.low / 2 + box.high / 2
        radius = np.maximum(np.maximum(box.high - centre, centre - box.low), np.finfo(float).tiny)
        hits, averages, outside = np.zeros((len(events), 2), dtype=int), Averages(), 0
        for points in law.batches(count, rng):
            for row, event in zip(hits, events, strict=True):
                row += [flags.sum() for flags in event(points - 2 * law.error, points + 2 * law.error)]
            if with_means:
                outside += box.clip(points)
                averages.add((points - centre) / radius)
        rows = [(chance_at_least(few, count, risk), chance_at_most(many, count, risk), 0.0) for few, many in hits]
        if with_means:
            mean = centre + radius * averages.mean
            margin = radius * averages.margin(risk) + law.clipping(box, outside, count, risk) + law.error
            scale = np.full(means, np.inf) if events else radius * np.sqrt(averages.variance)
            rows += zip(mean - margin, mean + margin, scale, strict=True)
        return Intervals(*np.array(rows).T)

    return in_rounds(one_round, law.cost + 20 * law.dimension * (len(events) + with_means), request)
