"""W1 for laws on the whole space, mixtures and densities on a box: through simpler laws, ever nearer to them."""

from contextlib import suppress
from math import isqrt

from gmpy2 import iroot

from exactgen.generators.landmarks import extent, leaves
from exactgen.generators.tallying import binned_fact, bulk
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.errors import BadInput, LimitExceeded, Rejected
from exactgen.kernel.facts import Fact, derive
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.family import Family
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.laws.mixture import Mixture
from exactgen.kernel.laws.normal import Normal
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.laws.stretched import Stretched
from exactgen.kernel.limits import work_budget
from exactgen.kernel.networks.polylines import MAX_PIECES
from exactgen.kernel.objects import Bounds, Box, Law, Means
from exactgen.kernel.rules.lines.levels import has_levels
from exactgen.kernel.rules.lines.lines import has_profile
from exactgen.kernel.views import Levels, Mixed, Simplices
from exactgen.search.envelopes.apart import add_if_apart
from exactgen.search.evidence import Evidence, Search, far_end, joined, through
from exactgen.search.levels import histogram_fact, level_evidence

FIRST_CELLS, MOST_CELLS = {1: 64, 2: 1 << 12}, {1: 1 << 16, 2: 1 << 20}  # by dimension
FIRST_BEYOND, MOST_BEYOND, MOST_FOR_A_FORMULA = 1 << 12, 1 << 18, 1 << 16
_ROUGH_GAP = Q(1, 8)


def require_means(*laws: Law) -> None:
    for law in laws:
        for _, part in leaves(law):
            if part.offers(Family) and not part.offers(Means):
                raise BadInput(f"W1 needs a mean, and {part.describe()} has none: compare by TV")


def sides(dimension: int) -> tuple[int, int]:
    """The cells a side to start with, and the most."""
    cells = FIRST_CELLS.get(dimension, FIRST_BEYOND), MOST_CELLS.get(dimension, MOST_BEYOND)
    return int(iroot(cells[0], dimension)[0]), int(iroot(cells[1], dimension)[0])


def _then(law: Law, before: Fact | None, after: Fact | None) -> Fact | None:
    """Two moves in turn, of which either may be missing."""
    return joined(law, far_end(after, far_end(before, law)), before, after) if before and after else before or after


def _end(law: Law, move: Fact | None) -> Law:
    return far_end(move, law) if move else law


def _from_formula(law: Law, side: int, ground: str) -> Fact:
    from exactgen.generators.binning import binned

    side = min(side, int(iroot(MOST_FOR_A_FORMULA, law.dimension)[0]))
    found = binned(law.view(Stretched).core if law.offers(Stretched) else law.view(Density), (side,) * law.dimension)
    histogram = Histogram(found.histogram.weights, [equal_edges(side, *ends) for ends in law.bounding_box()])
    return derive("density", [law, histogram], {"ground": ground, "trees": found.witness["trees"]})


def _from_network(law: Pushforward, side: int, ground: str) -> Fact | None:
    from exactgen.search.grids.drawing import drawn
    from exactgen.search.smooth import MOST_IN_A_PLANE
    from exactgen.search.standins import stand_in_fact

    pieces = min(max(side // 8, 4), MOST_IN_A_PLANE if len(law.free) == 2 else MAX_PIECES)
    move = None if law.offers(Simplices) else stand_in_fact(law, pieces, pieces, ground)
    if law.dimension == 1:
        return move
    with work_budget():
        drawing = drawn(near := _end(law, move), _solid(near.bounding_box()), [side] * law.dimension, ground)
    return _then(law, move, drawing.fact(near))


def _simplified(law: Law, side: int, ground: str) -> Fact | None:
    """To a law with no network's smooth output and no formula in it, and past the line with no network at all."""
    if law.offers(Density) or law.offers(Stretched):
        return _from_formula(law, side, ground)
    if law.offers(Pushforward) and law.view(Pushforward).has_regions:
        return _from_network(law.view(Pushforward), side, ground)
    if not law.offers(Mixture):
        return None
    mixture, moves, size = law.view(Mixture), None, extent(law)
    for index, part in enumerate(mixture.laws):
        own = (
            max(int(side * min(2 * extent(part) / size, ONE)), 4) if part.offers(Bounds) and law.dimension > 1 else side
        )
        if mixture.weights[index] and (move := _simplified(part, own, ground)):
            nearer = Mixture([*mixture.laws[:index], far_end(move, part), *mixture.laws[index + 1 :]], mixture.weights)
            moves, mixture = _then(law, moves, derive("part", [mixture, nearer], {"ground": ground}, [move])), nearer
    return moves


def _solid(box: Box) -> Box:
    """The same box, with some thickness on every axis."""
    thin = (max(high - low for low, high in box) or ONE) / 1024
    return tuple((low, high if low < high else low + thin) for low, high in box)


def _is_binned(law: Law) -> bool:
    return law.dimension > 1 and (law.offers(Levels) or law.offers(Mixed))


def moves_for(laws: list[Law], side: int, ground: str) -> list[Fact | None]:
    """Past the line, they end at histograms on one grid."""
    moves = [_simplified(law, side, ground) if law.offers(Mixed) or law.offers(Stretched) else None for law in laws]
    nearer = list(map(_end, laws, moves))
    if laws[0].dimension == 1 and not all(map(has_levels, nearer)):  # envelopes take a histogram
        asked = [has_levels(law) and not has_profile(law) for law in nearer]
        later = [
            histogram_fact(law, extent(law) / side**2, side, ground) if ask else None
            for law, ask in zip(nearer, asked, strict=True)
        ]
        return list(map(_then, laws, moves, later))
    if boxes := [bulk(law) for law in nearer if _is_binned(law)]:
        box = tuple((min(low for low, _ in ends), max(high for _, high in ends)) for ends in zip(*boxes, strict=True))
        edges = [equal_edges(side, *ends) for ends in _solid(box)]
        later = [binned_fact(law, edges, ground) if _is_binned(law) else None for law in nearer]
        return list(map(_then, laws, moves, later))
    return moves


def _through(laws: list[Law], moves: list[Fact | None], ground: str, gap: Q, inner: Search) -> Fact:
    return through(laws, moves, lambda a, b: inner(a, b, ground, gap).fact)


def _refine(evidence: Evidence, gap: Q, inner: Search) -> None:
    laws, ground = [evidence.first, evidence.second], evidence.ground
    side, most = sides(laws[0].dimension)
    if side < 4 or not any(moves := moves_for(laws, side, ground)):
        return
    share = max(gap, _ROUGH_GAP)
    while True:
        evidence.keep(_through(laws, moves, ground, share, inner))
        if evidence.meets(gap):
            return
        # Both bounds lose the error, which is of order 1/side² or worse. A third of the gap goes to that.
        size = (evidence.enclosure.lower + evidence.enclosure.upper) / 2
        allowed, last = gap * size / 6, side
        while (error := sum((move.enclosure.upper for move in moves if move), ZERO)) > allowed and side < most:
            side = min(max(isqrt(int(side * side * error / (allowed or error))) + 1, side * 5 // 4), 4 * side, most)
            moves = moves_for(laws, side, ground)
        wanted = max(gap - 2 * error / size, gap / 2, min(error / size, _ROUGH_GAP)) * Q(9, 10)
        if side == last and wanted >= share * Q(9, 10):
            return
        share = wanted


def target_evidence(first: Law, second: Law, ground: str, gap: Q, inner: Search) -> Evidence:
    evidence = Evidence(first, second, ground)
    if first.offers(Normal) and second.offers(Normal):
        evidence.add({"rule": "normals"})
    if has_levels(first) and has_levels(second):
        with suppress(LimitExceeded):
            if not evidence.meets(gap):
                evidence.adopt(level_evidence(first, second, ground, gap))
            return evidence
    with suppress(Rejected, LimitExceeded):
        evidence.add({"rule": "moments"})
    if first.dimension > 1:
        add_if_apart(evidence, gap)
    if not evidence.meets(gap):
        with suppress(Rejected, LimitExceeded):
            _refine(evidence, gap, inner)
    return evidence
