"""Two histograms: a flux that carries one to the other costs at least W1 (Beckmann's formula).

The witness gives the mass that crosses each inner face of a grid. Nothing crosses the outer boundary, and each
component is linear between the opposite faces of a cell. Whatever the flux fails to deliver is charged.
It may run from either histogram to the other.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise, product
from math import floor, prod

import numpy as np

from exactgen.kernel.arithmetic.arrays import square_roots
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, round_up
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.edges import Edges, read_edges, shape_of, widths
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import between, bounds_w1, either_order
from exactgen.kernel.rules.grids.difference import difference
from exactgen.kernel.rules.grids.fixed import LIMB, Ints, along, part, weighted_size
from exactgen.kernel.rules.grids.projection import cell_masses

MAX_FLUX = 1 << 29


def _read_faces(witness: Record, shape: tuple[int, ...]) -> list[Ints]:
    """For each axis, the flux through the faces across it, with zeros on the outer boundary."""
    shapes = [(*shape[:axis], cells - 1, *shape[axis + 1 :]) for axis, cells in enumerate(shape)]
    sizes = [prod(inner) for inner in shapes]
    parts = np.split(witness.int64s("flux", sum(sizes), MAX_FLUX), np.cumsum(sizes)[:-1])
    return [
        np.pad(values.reshape(inner), [(int(other == axis),) * 2 for other in range(len(shape))])
        for axis, (values, inner) in enumerate(zip(parts, shapes, strict=True))
    ]


def _mean_norms(ends: Sequence[tuple[Ints, Ints]], ground: str) -> Q:
    """The sum over cells of a bound on the mean norm of a vector whose entry i runs linearly between ends[i].

    Ends are at most 2^29 in size, in at most 2^25 cells, so every sum fits int64.
    """
    if ground == "l2":  # the root of the mean square, on the cell's 2^d halves; only rounding can favour the whole
        whole = square_roots(reduce(np.add, (a * (a + b) + b * b for a, b in ends)) // 3 + 1, round_up=True)
        squares = [[(x * (7 * x + 4 * y) + y * y) // 12 + 1 for x, y in ((a, b), (b, a))] for a, b in ends]
        halves = sum(square_roots(reduce(np.add, half), round_up=True) for half in product(*squares))
        return Q(int(np.minimum(halves, whole << len(ends)).sum()), 2 ** len(ends))
    sizes = [(np.abs(a), np.abs(b)) for a, b in ends]
    if ground == "l1":  # the trapezoid, less what a change of sign saves
        saved = (np.maximum(-a * b, 0) // np.maximum(np.abs(a - b), 1) for a, b in ends)
        return Q(sum(int((a + b - 2 * less).sum()) for (a, b), less in zip(sizes, saved, strict=True)), 2)
    # A norm is convex, so its mean is at most its mean over the corners.
    return Q(sum(int(reduce(np.maximum, corner).sum()) for corner in product(*sizes)), 2 ** len(ends))


def _cost(faces: Sequence[Ints], edges: Edges, ground: str) -> Q:
    """∫‖flux‖. Over a cell, that is the mean norm of the vector of (width i)·(mass crossing along axis i)."""
    unit, ends = max(max(widths(cuts)) for cuts in edges), []
    for axis, (values, cuts) in enumerate(zip(faces, edges, strict=True)):
        scaled = np.array([floor(width / unit * (1 << LIMB)) for width in widths(cuts)], dtype=np.int64)
        factor = along(scaled, axis, len(edges))
        ends.append((part(values, axis, 0, -1) * factor >> LIMB, part(values, axis, 1) * factor >> LIMB))
    return unit * (_mean_norms(ends, ground) + 2 * len(edges) * prod(shape_of(edges)))  # each end is off by less than 2


def _sweep(masses: Ints, shift: int, outflow: Ints, edges: Edges) -> Q:
    """The cost of carrying masses/2^shift − outflow into the last cell, along each axis in turn."""
    cost = ZERO
    for cuts in edges:
        due, sent = np.cumsum(masses, axis=0), np.cumsum(outflow, axis=0)
        steps = [(a + b) / 2 for a, b in pairwise(widths(cuts))]
        cost += weighted_size(np.abs((due[:-1] >> min(shift, 63)) - sent[:-1]) + 1, steps)
        masses, outflow = due[-1], sent[-1]
    return cost


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    a, b = either_order(first, second, Histogram, Histogram, witness)
    signed = difference(a, b)
    if not signed.terms and "flux" not in witness:
        return between(ZERO, ZERO)
    edges, exponent = read_edges(witness, a.dimension), witness.integer("exponent")
    faces = _read_faces(witness, shape_of(edges))
    if not signed.terms:
        return between(ZERO, ZERO)
    if exponent > signed.exponent:
        raise Rejected(f"{witness.at('exponent')}: the masses are only held to 2^-{signed.exponent}")
    masses, evening, error = cell_masses(signed, edges)
    outflow = reduce(np.add, (np.diff(values, axis=axis) for axis, values in enumerate(faces)))
    undelivered = min(_sweep(masses, signed.exponent - exponent, sign * outflow, edges) for sign in (1, -1))
    carried = _cost(faces, edges, ground) + undelivered
    misplaced = 2 * error * sum((cuts[-1] - cuts[0] for cuts in edges), ZERO)
    return between(ZERO, round_up(carried / 2**exponent + (evening + misplaced) / 2**signed.exponent, 48))
