"""The tally of a law on a grid, from whichever of its views gives one. The empty tally is true of any law."""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from exactgen.kernel.arithmetic.numbers import ONE, Q, distinct
from exactgen.kernel.geometry.tallies import Edges, Tally, checked_shape, from_cells, mixed
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law
from exactgen.kernel.views import Mixed, Singular, Tallies


def _of_points(law: Points) -> Tally:
    spend(20 * law.coordinates.size, law.denominator.bit_length())
    atoms: dict[Hashable, Q] = defaultdict(Q)
    for row, weight in zip(law.coordinates.tolist(), law.weights.tolist(), strict=True):
        atoms[tuple(Q(x) / law.denominator for x in row)] += Q(weight, law.total)
    return Tally(atoms=atoms)


def refined(edges: Edges, more: Edges) -> list[list[Q]]:
    """The grid, also cut at these places where they fall inside it."""
    fine = [distinct(cuts, (x for x in own if cuts[0] < x < cuts[-1])) for cuts, own in zip(edges, more, strict=True)]
    checked_shape(fine, len(edges))
    return fine


def gathered(edges: Edges, fine: Edges, cells: np.ndarray) -> Tally:
    """From (mass, least, most) on the cells of a finer grid."""
    for axis, (cuts, finer) in enumerate(zip(edges, fine, strict=True)):
        if len(cuts) < len(finer):
            spend(4 * cells.size)
            starts = np.searchsorted(np.array(finer), np.array(cuts[:-1]))
            mass, least, most = np.moveaxis(cells, (-1, axis), (0, -1))
            small, large = np.diff(np.array(finer)), np.diff(np.array(cuts))
            least, most = np.minimum.reduceat(least / small, starts, -1), np.maximum.reduceat(most / small, starts, -1)
            joined = np.stack([np.add.reduceat(mass, starts, -1), least * large, most * large])
            cells = np.moveaxis(joined, (0, -1), (-1, axis))
    return from_cells(edges, [0] * len(edges), cells)


def _of_histogram(law: Histogram, edges: Edges) -> Tally:
    fine = refined(edges, law.edges)
    return gathered(edges, fine, np.stack([law.masses_on(fine)] * 3, axis=-1))


def tally(law: Law, edges: Edges) -> Tally:
    if law.offers(Tallies):
        return law.view(Tallies).on(edges)
    if law.offers(Mixed):
        return mixed([(weight, tally(part, edges)) for weight, part in law.view(Mixed).parts])
    if law.offers(Points):
        return _of_points(law.view(Points))
    if law.offers(Histogram):
        return _of_histogram(law.view(Histogram), edges)
    return Tally(thin=ONE) if law.offers(Singular) else Tally()
