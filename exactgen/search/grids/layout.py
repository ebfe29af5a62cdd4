"""Choosing the edges of the grid that carries a flux and a potential."""

from collections.abc import Iterable
from itertools import pairwise

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.geometry.edges import Edges
from exactgen.kernel.laws.histogram import equal_edges
from exactgen.kernel.rules.grids.difference import Difference


def _thinned(cuts: Iterable[Q], least: Q) -> list[Q]:
    """Both ends, and between them no two cuts closer than `least`: slivers would only slow the solvers."""
    first, *inner, last = cuts
    kept = [first]
    for cut in inner:
        if cut - kept[-1] >= least and last - cut >= least:
            kept.append(cut)
    return [*kept, last]


def _parts(wanted: Q) -> int:
    """A count near the one wanted, with four significant bits, so that cosine transforms are quick."""
    unit = 1 << max(0, int(wanted).bit_length() - 4)
    return max(1, int(round(wanted / unit))) * unit


def grid_for(difference: Difference, resolution: int) -> Edges:
    """About `resolution` cells along the longest side. Edges of the histograms are kept once cells are that fine."""
    spacing, edges = max(high - low for low, high in difference.box) / resolution, []
    for axis, ends in enumerate(difference.box):
        knots = set(ends)
        for term in difference.terms:
            own = _thinned(term.edges[axis], spacing / 8)
            if len(own) - 2 <= (own[-1] - own[0]) / spacing:
                knots.update(own)
        cuts = [ends[0]]
        for left, right in pairwise(_thinned(sorted(knots), spacing / 8)):
            cuts += equal_edges(_parts((right - left) / spacing), left, right)[1:]
        edges.append(cuts)
    return edges
