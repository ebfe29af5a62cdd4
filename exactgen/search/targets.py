"""W1 for laws on the whole space, and for mixtures: through histograms, on cells that shrink until the gap is met."""

from contextlib import suppress
from math import isqrt

from gmpy2 import iroot

from exactgen.generators.tallying import binned_fact, bulk
from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.facts import Fact
from exactgen.kernel.laws.histogram import equal_edges
from exactgen.kernel.objects import Law, Means
from exactgen.kernel.rules.lines.levels import has_levels
from exactgen.kernel.views import Levels, Mixed
from exactgen.search.evidence import Evidence, Search, through
from exactgen.search.levels import level_evidence

FIRST_CELLS, MOST_CELLS, MOST_CELLS_BEYOND = 1 << 10, 1 << 20, 1 << 18  # the last, past the plane
_ROUGH_GAP = Q(1, 8)


def is_target(law: Law) -> bool:
    return law.offers(Levels) or law.offers(Mixed)


def _moves(laws: list[Law], side: int, ground: str) -> list[Fact | None]:
    sides = zip(*(bulk(law) for law in laws if is_target(law)), strict=True)
    box = [(min(low for low, _ in ends), max(high for _, high in ends)) for ends in sides]
    edges = [equal_edges(side, low, high if low < high else low + 1) for low, high in box]
    return [binned_fact(law, edges, ground) if is_target(law) else None for law in laws]


def _through(laws: list[Law], moves: list[Fact | None], ground: str, gap: Q, inner: Search) -> Fact:
    return through(laws, moves, lambda a, b: inner(a, b, ground, gap).fact)


def target_evidence(first: Law, second: Law, ground: str, gap: Q, inner: Search) -> Evidence:
    evidence, laws, d = Evidence(first, second, ground), [first, second], first.dimension
    if has_levels(first) and has_levels(second):
        return level_evidence(first, second, ground, gap)
    if first.offers(Means) and second.offers(Means):
        evidence.add({"rule": "moments"})
    side, most = (int(iroot(cells, d)[0]) for cells in (FIRST_CELLS, MOST_CELLS if d <= 2 else MOST_CELLS_BEYOND))
    if side < 3:
        return evidence
    with suppress(LimitExceeded):
        moves, share = _moves(laws, side, ground), max(gap, _ROUGH_GAP)
        while not evidence.meets(gap):
            evidence.keep(_through(laws, moves, ground, share, inner))
            if evidence.meets(gap) or (side == most and share <= gap):
                break
            # Both bounds lose the error, which is of order 1/side². A third of the gap goes to that.
            size = (evidence.enclosure.lower + evidence.enclosure.upper) / 2
            allowed, last = gap * size / 6, side
            while (error := sum((move.enclosure.upper for move in moves if move), ZERO)) > allowed and side < most:
                side = min(max(isqrt(int(side * side * error / allowed)) + 1, side * 5 // 4), 4 * side, most)
                moves = _moves(laws, side, ground)
            if side == last and share <= gap:
                break
            share = max(gap - 2 * error / size, gap / 2) * Q(9, 10)
    return evidence
