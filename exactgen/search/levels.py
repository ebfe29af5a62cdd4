"""W1 on a line from distribution functions: adding knots where the sign of F − G is still open."""

from itertools import pairwise

from exactgen.kernel.arithmetic.numbers import Enclosure, Q, round_down
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.lines.levels import excess, one_sided, reader, stretch
from exactgen.kernel.views import Level
from exactgen.search.evidence import Evidence
from exactgen.search.landmarks import landmarks, middle

MOST_KNOTS, MOST_ROUNDS = 1 << 15, 400
_ROUNDING = Q(1, 1 << 80)  # of the span; the laws are not enclosed much better


def _knots(first: Law, second: Law, gap: Q) -> list[Q]:
    readers, means = (reader(first), reader(second)), (first.mean()[0], second.mean()[0])
    fresh = landmarks([first, second], 0)
    span = round_down(fresh[-1] - fresh[0] or Q(1), 2)
    levels: dict[Q, tuple[Level, Level]] = {}
    areas: dict[tuple[Q, Q], Enclosure] = {}
    for _ in range(MOST_ROUNDS):
        levels.update(zip(fresh, zip(readers[0](fresh), readers[1](fresh), strict=True), strict=True))
        knots = sorted(levels)
        areas = {(a, b): areas.get((a, b)) or stretch(b - a, levels[a], levels[b]) for a, b in pairwise(knots)}
        low, high = knots[0], knots[-1]
        reach = round_down(high - low or span, 2)
        pieces = [
            ((low - 2 * reach, low), one_sided(*(level.shortfall for level in levels[low]))),
            *areas.items(),
            ((high, high + 2 * reach), one_sided(*map(excess, levels[high], (high, high), means))),
        ]
        widths = [float(area.width / span) for _, area in pieces]
        allowed = max(float(gap) * 0.9 * sum(float(area.upper / span) for _, area in pieces), float(_ROUNDING))
        if sum(widths) <= allowed or len(knots) > MOST_KNOTS:
            break
        least = sum(widths) / (2 * sum(width > allowed / len(widths) / 4 for width in widths))
        fresh = [
            middle(*ends) for (ends, _), width in zip(pieces, widths, strict=True) if width >= min(least, max(widths))
        ]
    return knots


def level_evidence(first: Law, second: Law, ground: str, gap: Q) -> Evidence:
    evidence = Evidence(first, second, ground)
    evidence.add({"rule": "levels", "knots": list(map(str, _knots(first, second, gap)))})
    return evidence
