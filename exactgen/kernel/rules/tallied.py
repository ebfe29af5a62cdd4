"""The tally of a law on a grid, from whichever of its views gives one. The empty tally is true of any law."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import ONE, Q, distinct, total
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.edges import Edges, shape_of, volumes
from exactgen.kernel.geometry.halvings import Tree
from exactgen.kernel.geometry.polygons import volume
from exactgen.kernel.geometry.tallies import Tally, checked_shape, from_cells, mixed
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.laws.stretched import Stretched
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Bounds, Law
from exactgen.kernel.rules.lines.lines import has_profile, line_profile
from exactgen.kernel.rules.slices import network_tally
from exactgen.kernel.rules.variation.cellwise import cell_bounds, own_edges
from exactgen.kernel.views import Mixed, Polygons, Singular, Tallies


def _of_points(law: Points) -> Tally:
    spend(20 * law.coordinates.size, law.denominator.bit_length())
    atoms: dict[Hashable, Q] = defaultdict(Q)
    for row, weight in zip(law.coordinates.tolist(), law.weights.tolist(), strict=True):
        atoms[tuple(Q(x) / law.denominator for x in row)] += Q(weight, law.total)
    return Tally(atoms=atoms)


def _table(law: Law, edges: Edges) -> NDArray[Any]:
    """(mass, least, most) for each cell of a grid that has the law's own edges."""
    sizes = volumes(edges)
    cells = zip(cell_bounds(law, edges, sizes, Tree()), sizes.flat, strict=True)
    rows = [(mass, least * size, most * size) for (mass, _, least, most), size in cells]
    return np.array(rows, dtype=object).reshape(*shape_of(edges), 3)


def _of_density(law: Density | Stretched, edges: Edges) -> Tally:
    """Only on a grid that has the sides of its box among its edges, and on which its mass can be found."""
    with suppress(ValueError, Rejected):
        spans = [list(map(cuts.index, side)) for cuts, side in zip(edges, law.bounding_box(), strict=True)]
        own = [cuts[first : last + 1] for cuts, (first, last) in zip(edges, spans, strict=True)]
        table = _table(law.core, law.in_cube(own)) if isinstance(law, Stretched) else _table(law, own)
        return from_cells(edges, [first for first, _ in spans], table)
    return Tally()


def _of_pieces(law: Law, whole: Edges) -> Tally:
    """Cut the cells that meet the law's box at its own edges, and join the parts of each cell again."""
    box = law.bounding_box() if law.offers(Bounds) else [(cuts[0], cuts[-1]) for cuts in whole]
    corner = [bisect_right(cuts, low, 1, len(cuts) - 1) - 1 for cuts, (low, _) in zip(whole, box, strict=True)]
    edges = [
        cuts[k : bisect_left(cuts, high, k + 1) + 1] for cuts, k, (_, high) in zip(whole, corner, box, strict=True)
    ]
    axes = zip(edges, own_edges(law), strict=True)
    fine = [distinct(cuts, (x for x in own if cuts[0] < x < cuts[-1])) for cuts, own in axes]
    checked_shape(fine, law.dimension)
    cells = _table(law, fine)
    for axis, (cuts, finer) in enumerate(zip(map(np.array, edges), map(np.array, fine), strict=True)):
        spend(4 * cells.size)
        starts, (mass, least, most) = np.searchsorted(finer, cuts[:-1]), np.moveaxis(cells, (-1, axis), (0, -1))
        least = np.minimum.reduceat(least / np.diff(finer), starts, -1) * np.diff(cuts)
        most = np.maximum.reduceat(most / np.diff(finer), starts, -1) * np.diff(cuts)
        cells = np.moveaxis(np.stack([np.add.reduceat(mass, starts, -1), least, most]), (0, -1), (-1, axis))
    return from_cells(whole, corner, cells)


def _of_parts(law: Law, share: Q, edges: Edges) -> Iterator[tuple[Q, Tally]]:
    """Inner mixtures are opened, since the tally of each would fill the grid."""
    for weight, part in law.view(Mixed).parts:
        if part.offers(Mixed):
            yield from _of_parts(part, share * weight, edges)
        else:
            yield share * weight, tally(part, edges)


def tally(law: Law, edges: Edges) -> Tally:
    if law.offers(Tallies):
        return law.view(Tallies).on(edges)
    if law.offers(Mixed):
        return mixed(_of_parts(law, ONE, edges), shape_of(edges))
    if law.offers(Points):
        return _of_points(law.view(Points))
    if law.offers(Histogram):
        return _of_pieces(law, edges)
    if law.offers(Density) or law.offers(Stretched):
        return _of_density(law.view(Density) if law.offers(Density) else law.view(Stretched), edges)
    if law.offers(Polygons):
        solid = total(density * volume(corners) for density, corners in law.view(Polygons).patches)
        return _of_pieces(law, edges)._replace(thin=max(1 - solid.upper, Q(0)))
    if has_profile(law):
        return _of_pieces(law, edges)._replace(atoms={(place,): mass for place, mass in line_profile(law).atoms()})
    if law.dimension == 1 and law.offers(Pushforward) and law.view(Pushforward).has_regions:
        return network_tally(law.view(Pushforward), edges[0])
    return Tally(thin=ONE) if law.offers(Singular) else Tally()
