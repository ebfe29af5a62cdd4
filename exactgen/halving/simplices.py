"""The witness for `formula-error`: the simplex with the largest bound is halved across its longest edge."""

from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import combinations, count

from exactgen.halving.trees import Codes, written
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, greatest
from exactgen.kernel.facts import Witness
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Box
from exactgen.kernel.rules.classes.approximation import Piece, first_pieces, linear_regions, simplices
from exactgen.kernel.terms.formula import Formula

RELATIVE_GAP = Q(1, 1024)
SPLITS, SPLITS_PER_PIECE = 1000, 4


def _longest_edge(piece: Piece) -> int:
    lengths = [sum((p - q) ** 2 for p, q in zip(a, b, strict=True)) for a, b in combinations(piece.corners, 2)]
    return lengths.index(max(lengths))


def _grown(fresh: list[tuple[int, Piece]]) -> Codes:
    roots, order, cuts = len(fresh), count(), dict[int, int]()
    found = Enclosure(ZERO, ZERO)  # the largest gap at the points seen so far
    heap: list[tuple[bool, Q, int, int, Piece]] = []
    while heap or fresh:
        found = greatest(found, *(piece.at_corners for _, piece in fresh))
        for node, piece in fresh:
            heappush(heap, (piece.ceiling is not None, -(piece.ceiling or ZERO), next(order), node, piece))
        is_bounded, negated, _, node, piece = heappop(heap)
        if is_bounded and -negated <= found.upper:
            break
        if piece.turning_values is not None:
            found, fresh = greatest(found, *piece.turning_values), []
        elif len(cuts) == SPLITS + SPLITS_PER_PIECE * roots or (
            is_bounded and -negated * (ONE - RELATIVE_GAP) <= found.lower
        ):
            break
        else:
            cuts[node] = _longest_edge(piece)
            fresh = list(enumerate(piece.halves(cuts[node]), 2 * node))
    return written(cuts, roots)


def error_witness(network: Network, formulas: Sequence[Formula], box: Box) -> Witness:
    """Fans start at each region's first corner, and ties go by the order in which the regions were found."""
    regions = linear_regions(network, box)
    corners = [sorted(region.corners) for region in regions]
    places = sorted(range(len(regions)), key=corners.__getitem__)
    firsts = [own.index(region.corners[0]) for own, region in zip(corners, regions, strict=True)]
    apexes = tuple(firsts[place] for place in places) if len(box) > 1 else ()
    fans = [simplices(region, first) for region, first in zip(regions, firsts, strict=True)]
    owners = [place for place in places for _ in fans[place]]
    trees = []
    for output, formula in enumerate(formulas):
        roots = list(enumerate(first_pieces(formula, network, box, output, apexes), len(owners)))
        trees.append(_grown(sorted(roots, key=lambda root: owners[root[0] - len(owners)])))
    return {"trees": trees, "apexes": list(apexes)}
