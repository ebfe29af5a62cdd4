"""A difference of histograms as seen from another grid: its mass in each cell, and its share at each node.

Both are found one axis at a time, from the cumulative mass C along that axis. The chord of C joins its values at
the grid's edges, and C leaves its chord only at the edges of the histogram.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, distinct
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.edges import Edges, pay_for_cells, pay_for_cuts
from exactgen.kernel.limits import spend
from exactgen.kernel.rules.grids.difference import Difference
from exactgen.kernel.rules.grids.fixed import SHARE_ERROR, Ints, running_sums, shared_out, weighted_size

# The absolute mass that one axis can misplace, for each edge of either grid on each line. The mean of C over a cell is
# off by one error in its levels, two in its excess and 1 for halving; and it enters two nodes.
_ROUNDING = 2 * (3 * SHARE_ERROR + 1)


class _Chord(NamedTuple):
    levels: Ints  # C at the grid's edges
    excess: Ints  # C minus its chord, at the histogram's other edges
    cells: list[int]  # the cell of the grid in which each of those lies
    lengths: list[Q]  # and the length that the trapezoid rule gives it
    error: int


def _interpolated(cuts: Sequence[Q], levels: Ints, places: Sequence[Q]) -> tuple[Ints, list[int]]:
    """The levels, linear between the cuts and constant beyond, at other places; and the cell of each place."""
    cells = [bisect_right(cuts, place, 1, len(cuts) - 1) - 1 for place in places]
    shares = [min(max((x - cuts[i]) / (cuts[i + 1] - cuts[i]), ZERO), ONE) for x, i in zip(places, cells, strict=True)]
    index = np.array(cells, dtype=np.intp)
    below = levels[index]
    return below + shared_out(levels[index + 1] - below, shares), cells


def _is_between(place: Q, cuts: Sequence[Q]) -> bool:
    """Is a place within the range of the cuts none of them?"""
    return cuts[bisect_right(cuts, place) - 1] != place


def _chord(own: Sequence[Q], masses: Ints, cuts: Sequence[Q]) -> _Chord:
    """Along the first axis of `masses`, whose edges are `own`."""
    knots = distinct(own, cuts)
    size = (len(own) + len(cuts)) * masses[0].size
    pay_for_cuts(knots)
    pay_for_cells(size, 40)
    spend(2000)
    running = running_sums(masses)
    levels = _interpolated(own, running, cuts)[0]
    inner = [index for index, cut in enumerate(own) if _is_between(cut, cuts)]
    chord, cells = _interpolated(cuts, levels, [own[index] for index in inner])
    lengths = [(c - a) / 2 for a, b, c in zip(knots, knots[1:], knots[2:], strict=False) if _is_between(b, cuts)]
    return _Chord(levels, running[inner] - chord, cells, lengths, _ROUNDING * size)


def require_cover(difference: Difference, edges: Edges) -> None:
    if any(low < cuts[0] or cuts[-1] < high for (low, high), cuts in zip(difference.box, edges, strict=True)):
        raise Rejected("the grid does not cover the cells on which the two histograms differ")


def cell_masses(difference: Difference, edges: Edges) -> tuple[Ints, Q, int]:
    """The mass in each cell, the cost of evening it out there, and the absolute mass misplaced by rounding.

    Evening out along one axis costs at most ∫|C − chord| on each line, in any of the ground norms.
    """
    require_cover(difference, edges)
    found, cost, error = [], ZERO, difference.error
    for term in difference.terms:
        masses = term.masses
        for own, cuts in zip(term.edges, edges, strict=True):
            chord = _chord(own, masses, cuts)
            cost, error = cost + weighted_size(chord.excess, chord.lengths), error + chord.error
            masses = np.moveaxis(np.diff(chord.levels, axis=0), 0, -1)
        found.append(masses)
    return sum(found[1:], found[0]), cost, error


def node_masses(difference: Difference, edges: Edges) -> tuple[Ints, int]:
    """The integral of each node's multilinear hat function, and a bound on the sum of their errors.

    By parts, a hat integrates to the mean of C over the cell after its node minus the mean over the cell before.
    """
    require_cover(difference, edges)
    found, error = [], difference.error
    for term in difference.terms:
        masses = term.masses
        for own, cuts in zip(term.edges, edges, strict=True):
            levels, excess, cells, lengths, rounding = _chord(own, masses, cuts)
            means = (levels[:-1] + levels[1:]) >> 1
            shares = [length / (cuts[i + 1] - cuts[i]) for length, i in zip(lengths, cells, strict=True)]
            weighted, starts = shared_out(excess, shares), np.unique(cells, return_index=True)[1].tolist()
            for start, stop in pairwise([*starts, len(cells)]):
                means[cells[start]] += weighted[start:stop].sum(axis=0)
            masses = np.moveaxis(np.diff(means, axis=0, prepend=0, append=levels[-1:]), 0, -1)
            error += rounding
        found.append(masses)
    return sum(found[1:], found[0]), error
