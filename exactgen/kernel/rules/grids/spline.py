"""Two histograms: the bound of `potential`, for a φ that is a quadratic spline along each axis.

Each axis is extended by a cell at either end, and φ has one coefficient for each cell. On a cell the gradient is
a convex combination of its Bernstein coefficients, which differ from the true gradient only in second order.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise
from math import prod

import numpy as np

from exactgen.kernel.arithmetic.norms import DUAL
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, distinct, sqrt
from exactgen.kernel.geometry.edges import Edges, pay_for_cells, pay_for_cuts, read_edges, widths
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import at_least, between, bounds_w1, either_order
from exactgen.kernel.rules.grids.difference import Difference, difference
from exactgen.kernel.rules.grids.fixed import LIMB, SHARE_ERROR, Ints, along, part, shared_out
from exactgen.kernel.rules.grids.potential import MAX_POTENTIAL, gain
from exactgen.kernel.rules.grids.projection import require_cover


def _sides(cuts: Sequence[Q]) -> list[tuple[Q, Q]]:
    """The widths before and after each edge. A cell outside is as wide as its neighbour."""
    inner = widths(cuts)
    return list(pairwise([inner[0], *inner, inner[-1]]))


def _blends(cuts: Sequence[Q]) -> list[Q]:
    """At each edge, the weight in φ of the coefficient after it. The one before has the rest."""
    return [before / (before + after) for before, after in _sides(cuts)]


def _shared(own: Sequence[Q], masses: Ints, cuts: Sequence[Q]) -> tuple[Ints, int]:
    """Along the first axis, whose edges are `own`, share each mass among the three B-splines that are alive there."""
    knots = [knot for knot in distinct(own, cuts) if own[0] <= knot <= own[-1]]
    pay_for_cuts([*knots, *cuts] * 4)
    pay_for_cells(size := (len(own) + len(cuts)) * masses[0].size, 60)
    blends, holders, cells, shares = _blends(cuts), [], [], []
    for left, right in pairwise(knots):
        i, k = bisect_right(own, left) - 1, bisect_right(cuts, left) - 1
        whole, width = (right - left) / (own[i + 1] - own[i]), cuts[k + 1] - cuts[k]
        s, t = (left - cuts[k]) / width, (right - cuts[k]) / width
        square = (s * (s + t) + t * t) / 3  # the mean of u² from s to t
        before, after = whole * (1 - blends[k]) * (1 - s - t + square), whole * blends[k + 1] * square
        holders.append(i)
        cells.append(k)
        shares.append((before, whole - before - after, after))
    result, rows = np.zeros((len(cuts) + 1, *masses.shape[1:]), dtype=np.int64), masses[holders]
    for offset, column in enumerate(zip(*shares, strict=True)):
        for k, row in zip(cells, shared_out(rows, column), strict=True):
            result[k + offset] += row
    return result, 3 * SHARE_ERROR * size


def spline_masses(signed: Difference, edges: Edges) -> tuple[Ints, int]:
    """The integral of each coefficient's B-spline, and a bound on the sum of their errors."""
    require_cover(signed, edges)
    found, error = [], signed.error
    for term in signed.terms:
        masses = term.masses
        for own, cuts in zip(term.edges, edges, strict=True):
            masses, rounding = _shared(own, masses, cuts)
            masses, error = np.moveaxis(masses, 0, -1), error + rounding
        found.append(masses)
    return sum(found[1:], found[0]), error


def _blended(values: Ints, axis: int, weights: Ints | int) -> Ints:
    """Between neighbours of size at most 2^30, with weights out of 2^30 that were rounded down; off by less than 3."""
    before, after = part(values, axis, 0, -1), part(values, axis, 1)
    return np.asarray(before + ((after - before) * weights >> LIMB))


def _controls(slopes: Sequence[Ints], blends: Sequence[Ints], axis: int = 0) -> Iterator[Sequence[Ints]]:
    """The gradient's Bernstein coefficients: on each axis in turn, those at the edges and those inside the cells."""
    if axis == len(slopes):
        yield slopes
        return
    at_edges = [s if i == axis else _blended(s, axis, blends[axis]) for i, s in enumerate(slopes)]
    yield from _controls(at_edges, blends, axis + 1)
    inside = [_blended(s, axis, 1 << LIMB - 1) if i == axis else part(s, axis, 1, -1) for i, s in enumerate(slopes)]
    yield from _controls(inside, blends, axis + 1)


def _lipschitz(values: Ints, edges: Edges, dual: str) -> Q:
    """A positive upper bound on the slope."""
    spans = [[(before + after) / 2 for before, after in _sides(cuts)] for cuts in edges]
    unit, d, slopes = min(map(min, spans)), len(edges), []
    for axis, lengths in enumerate(spans):
        rises = np.diff(np.moveaxis(values, axis, 0), axis=0) << LIMB
        slopes.append(np.moveaxis(shared_out(rises, [unit / length for length in lengths]), 0, axis))
    shift = max(0, max(int(np.abs(slope).max()) for slope in slopes).bit_length() - LIMB)
    slopes = [np.ascontiguousarray(slope >> shift) for slope in slopes]
    blends = [along(np.array([int(t * (1 << LIMB)) for t in _blends(cuts)]), i, d) for i, cuts in enumerate(edges)]
    error, power, join = SHARE_ERROR + 1 + 3 * d, 2 if dual == "l2" else 1, np.maximum if dual == "linf" else np.add
    steepest = max(
        int(reduce(join, ((np.abs(entry) + error) ** power for entry in vector)).max())
        for vector in _controls(slopes, blends)
    )
    return (sqrt(Q(steepest)).upper if dual == "l2" else Q(steepest)) * (1 << shift) / (unit * (1 << LIMB))


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    a, b = either_order(first, second, Histogram, Histogram, witness)
    edges = read_edges(witness, a.dimension)
    shape = [len(cuts) + 1 for cuts in edges]
    pay_for_cells(prod(shape), 10 * len(shape) << len(shape))
    values, signed = witness.int64s("potential", prod(shape), MAX_POTENTIAL).reshape(shape), difference(a, b)
    if not signed.terms:
        return between(ZERO, ZERO)
    slope = _lipschitz(values, edges, DUAL[ground]) * 2**signed.exponent
    return at_least(first, second, ground, gain(values, *spline_masses(signed, edges), slope))
