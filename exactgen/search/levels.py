"""W1 on a line from distribution functions: adding knots where the sign of F − G is still open."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from exactgen.generators.landmarks import landmarks, leaves, middle
from exactgen.kernel.arithmetic.arrays import over_one_denominator
from exactgen.kernel.arithmetic.numbers import ONE, Q, distinct, round_down
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.facts import Fact
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.objects import Law
from exactgen.kernel.progress import checkpoint
from exactgen.kernel.rules.lines.levels import Knot, excess, levels_at, one_sided, reader, stretch
from exactgen.search.evidence import Evidence

MOST_KNOTS, MOST_ROUNDS = 1 << 15, 400
MOST_ON_A_LINE = 1 << 14  # cells of a histogram
_FEW_LEVELS = 1 << 11  # a histogram's edges, times the parts that are read at each
_ROUNDING = 2.0**-80  # of the span; the laws are not enclosed much better


class _Stretch(NamedTuple):
    """Between two knots, or beyond the last one on a side. Areas are floats, in units of the laws' span."""

    start: Knot | None
    end: Knot | None
    doubt: float
    area: float


def _knots(first: Law, second: Law, gap: Q) -> list[Q]:
    readers, means = (reader(first), reader(second)), (first.mean()[0], second.mean()[0])
    parts = [part for law in (first, second) for _, part in leaves(law)]
    kinks = (part.view(Histogram).edges[0] for part in parts if part.offers(Histogram))
    few = (cuts for cuts in kinks if len(cuts) * len(parts) <= _FEW_LEVELS)
    marks = distinct(landmarks([first, second], 0, Q(1, 1000)), *few)
    span, centre = round_down(marks[-1] - marks[0] or Q(1), 2), marks[len(marks) // 2]

    def between(start: Knot | None, end: Knot | None) -> _Stretch:
        if start and end:
            area = stretch(readers, start, end)
        elif start:
            area = one_sided(*map(excess, start[1], [start[0]] * 2, means))
        elif end:
            area = one_sided(*(level.shortfall for level in end[1]))
        return _Stretch(start, end, float(area.width / span), float(area.upper / span))

    def cut(start: Knot | None, end: Knot | None) -> Q:
        ends = [knot[0] for knot in (start, end) if knot]
        reach = (4 * abs(ends[0] - centre) + span) * (1 if start else -1)
        return middle(*ends) if start and end else middle(*sorted((ends[0], ends[0] + reach)))

    stretches = [between(*ends) for ends in pairwise([None, *levels_at(readers, marks), None])]
    for _ in range(MOST_ROUNDS):
        checkpoint()
        doubts = np.array([one.doubt for one in stretches])
        allowed = max(float(gap) * 0.95 * sum(one.area for one in stretches), _ROUNDING)
        if doubts.sum() <= allowed or len(stretches) > MOST_KNOTS:
            break
        order = np.argsort(-doubts)  # halve those that hold most of the doubt, or just enough of them
        chosen = np.sort(
            order[: np.searchsorted(doubts[order].cumsum(), min(0.7 * doubts.sum(), 2 * (doubts.sum() - allowed))) + 1]
        ).tolist()
        fresh = dict(zip(chosen, levels_at(readers, [cut(*stretches[k][:2]) for k in chosen]), strict=True))
        stretches = [
            half
            for k, one in enumerate(stretches)
            for half in ((between(one.start, fresh[k]), between(fresh[k], one.end)) if k in fresh else (one,))
        ]
    return [one.end[0] for one in stretches if one.end]


def level_evidence(first: Law, second: Law, ground: str, gap: Q) -> Evidence:
    evidence = Evidence(first, second, ground)
    evidence.add({"rule": "levels", "knots": list(map(str, _knots(first, second, gap)))})
    return evidence


def histogram_fact(law: Law, error: Q, n: int | None, ground: str = "l2") -> Fact:
    """To a histogram with n cells, or within the error: halve the cells on which F is furthest from its chord."""
    read, mean = reader(law).levels, law.mean()[0]
    cuts = landmarks([law], 0, Q(1, 10**30))
    cuts = cuts if len(cuts) > 1 else [cuts[0] - error, cuts[0] + error]
    levels = dict(zip(cuts, read(cuts), strict=True))
    start = max([cuts[0], *(x for x in cuts[:-1] if levels[x].shortfall.upper <= error / 32)])
    end = min([cuts[-1], *(x for x in cuts if x > start and excess(levels[x], x, mean).upper <= error / 32)])
    cuts = [start, end] if n else [x for x in cuts if start <= x <= end]
    while True:
        middles = [middle(a, b) for a, b in pairwise(cuts)]
        fresh = [x for x in middles if x not in levels]
        levels.update(zip(fresh, read(fresh) if fresh else [], strict=True))
        chances = [Q(0), *(levels[x].below.lower for x in cuts[1:-1]), ONE]
        sags = []
        for (a, b), x, (low, high) in zip(pairwise(cuts), middles, pairwise(chances), strict=True):
            at = low + (high - low) * (x - a) / (b - a)
            before, after = (levels[q].shortfall.lower - levels[p].shortfall.lower for p, q in ((a, x), (x, b)))
            sags.append(abs(before - (low + at) * (x - a) / 2) + abs(after - (at + high) * (b - x) / 2))
        if len(sags) == n or (n is None and sum(sags) <= error / 2):
            masses = [
                round_down(high - low, 30) if high - low > Q(1, 10**30) else Q(0) for low, high in pairwise(chances)
            ]
            histogram = Histogram(over_one_denominator(masses)[0], [cuts])
            fact = level_evidence(law, histogram, ground, Q(1, 10)).fact
            if n or fact.enclosure.upper <= error:
                return fact
        if n is None and len(sags) > MOST_ON_A_LINE:
            raise LimitExceeded(f"that accuracy needs more than {MOST_ON_A_LINE:,} cells: choose a larger --eps")
        worst = np.argsort(np.array(sags))[::-1][: min(len(sags) // 4 + 1, n - len(sags) if n else len(sags))]
        cuts = distinct(cuts, (middles[k] for k in worst))
