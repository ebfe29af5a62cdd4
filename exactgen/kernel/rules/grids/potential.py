"""Two histograms: W1 ≥ |∫φ d(first − second)| / Lip(φ) for any φ (Kantorovich and Rubinstein).

The witness gives φ at the nodes of a grid; it is multilinear on each cell. There its gradient is a convex
combination of the gradients at the corners, so the largest of those, in the dual norm, is its Lipschitz constant.
"""

from functools import reduce
from itertools import product
from math import ceil, prod

import numpy as np

from exactgen.kernel.arithmetic.arrays import dot
from exactgen.kernel.arithmetic.norms import DUAL
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, round_down, sqrt
from exactgen.kernel.geometry.edges import Edges, read_edges, widths
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import at_least, between, bounds_w1, either_order
from exactgen.kernel.rules.grids.difference import difference
from exactgen.kernel.rules.grids.fixed import LIMB, Ints, along
from exactgen.kernel.rules.grids.projection import node_masses

MAX_POTENTIAL = 1 << 30


def _at_corner(corner: tuple[int, ...], axis: int) -> tuple[slice, ...]:
    """Among the grid's sides along `axis`, the one that leaves this corner of each cell."""
    return tuple(slice(None) if i == axis else slice(1, None) if end else slice(-1) for i, end in enumerate(corner))


def _lipschitz(values: Ints, edges: Edges, dual: str) -> Q:
    """A positive upper bound on the slope."""
    unit, slopes = min(min(widths(cuts)) for cuts in edges), []
    for axis, cuts in enumerate(edges):
        scaled = np.array([ceil(unit / width * (1 << LIMB)) for width in widths(cuts)], dtype=np.int64)
        slopes.append(np.abs(np.diff(values, axis=axis)) * along(scaled, axis, len(edges)))
    shift = max(0, max(int(slope.max()) for slope in slopes).bit_length() - LIMB)
    slopes = [((slope >> shift) + 1) ** (2 if dual == "l2" else 1) for slope in slopes]
    join = np.maximum if dual == "linf" else np.add
    steepest = max(
        int(reduce(join, (slope[_at_corner(corner, axis)] for axis, slope in enumerate(slopes))).max())
        for corner in product((0, 1), repeat=len(edges))
    )
    return (sqrt(Q(steepest)).upper if dual == "l2" else Q(steepest)) * (1 << shift) / (unit * (1 << LIMB))


def gain(values: Ints, masses: Ints, error: int, slope: Q) -> Q:
    """At most |Σ values·masses|/slope, if the masses are off by `error` in all."""
    integral = max(ZERO, abs(dot(values.ravel(), masses.ravel())) - error * int(np.abs(values).max()))
    return round_down(integral / slope, 48)


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    a, b = either_order(first, second, Histogram, Histogram, witness)
    edges = read_edges(witness, a.dimension)
    nodes = tuple(map(len, edges))
    values, signed = witness.int64s("potential", prod(nodes), MAX_POTENTIAL).reshape(nodes), difference(a, b)
    if not signed.terms:
        return between(ZERO, ZERO)
    slope = _lipschitz(values, edges, DUAL[ground]) * 2**signed.exponent
    return at_least(first, second, ground, gain(values, *node_masses(signed, edges), slope))
