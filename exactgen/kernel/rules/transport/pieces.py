"""A law cut into small boxes or simplices, and a point set, rounded down to one lattice.

A piece's law is an average of laws on its corners, with equal shares overall. So the mean of a convex function
over a piece is at most its mean over the corners, and that of a concave function at least.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import product
from math import comb

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers, in_units, lengths, safe_bits, square_roots
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.simplices import Simplex
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import spend, within
from exactgen.kernel.rules.transport.cones import Cones

MAX_CORNERS = 1 << 25  # coordinates of the corners of all the pieces
MAX_AXES = 1 << 14  # with more, a slope times a vector could pass 2^62
MAX_ROUNDS = 1000  # of halving; each moves a corner by under one fine unit
WHOLE = 1 << 60  # the units of mass in a law
_FINE = 20  # corners are kept to this many bits below the lattice
_SLOPE = 28  # bits in the slope of a tangent plane
EDGES = np.array([(0, 1), (0, 2), (1, 2)])  # of a triangle; a segment has the first


@dataclass(frozen=True)
class Pieces:
    """Piece i has at least masses[i] / WHOLE of the law. Its true corners are under 2 units from corners[i]."""

    fine: Integers  # indexed by piece, corner and axis
    masses: Integers
    are_boxes: bool

    @cached_property
    def corners(self) -> Integers:
        return self.fine >> _FINE

    @cached_property
    def centres(self) -> Integers:
        """The means, rounded down."""
        return np.asarray(self.corners.sum(axis=1) // self.fine.shape[1])

    @cached_property
    def variances(self) -> Integers:
        """Upper bounds on the mean square distance from the mean: the corners' over 3, or over k + 1 for k vertices."""
        count, squares = self.fine.shape[1], ((self.corners - self.centres[:, None]) ** 2).sum(axis=2)
        return np.asarray(-(-squares // (count * (3 if self.are_boxes else count + 1))).sum(axis=1))

    @property
    def cuts(self) -> int:
        """In how many ways a piece can be halved."""
        _, corners, axes = self.fine.shape
        return int(axes if self.are_boxes else comb(corners, 2))

    def halved(self, chosen: Integers, across: Integers) -> "Pieces":
        """Piece chosen[k] is cut across the axis or edge across[k]. One half takes its place, and one goes last."""
        if (np.diff(chosen) <= 0).any():
            raise Rejected("the pieces to halve must be listed in increasing order")
        size = self.fine.size + len(chosen) * self.fine[0].size
        within(size, MAX_CORNERS, "coordinates in the corners of pieces")
        spend(1000 + size // 4)
        one, other, rows = self.fine[chosen], self.fine[chosen], np.arange(len(chosen))
        if self.are_boxes:
            ends = one[rows, :, across]
            middle = (ends[:, :1] + ends[:, -1:]) >> 1
            one[rows, :, across], other[rows, :, across] = np.minimum(ends, middle), np.maximum(ends, middle)
        else:
            start, end = EDGES[across].T
            one[rows, end] = other[rows, start] = (one[rows, start] + one[rows, end]) >> 1
        fine, masses = np.concatenate([self.fine, other]), np.concatenate([self.masses, self.masses[chosen] >> 1])
        fine[chosen], masses[chosen] = one, self.masses[chosen] >> 1
        return replace(self, fine=fine, masses=masses)

    def mean_distances(self, chosen: Integers, points: Integers, targets: Integers, ground: str) -> Integers:
        """Upper bounds on the mean distance from piece chosen[k] to point targets[k], found one axis at a time."""
        spend((len(chosen) // 4 + 16) * self.fine[0].size)

        def moves(places: Integers) -> Iterator[Integers]:
            return (x[chosen] - y[targets] for x, y in zip(places.T, points.T, strict=True))

        if ground == "l2":  # the root mean square, and what rounding the centre may cost
            squares = sum((move * move for move in moves(self.centres)), self.variances[chosen])
            return np.asarray(square_roots(squares, round_up=True) + points.shape[1])
        corners = self.corners.transpose(1, 0, 2)
        return np.asarray(-(-sum(lengths(moves(corner), ground) for corner in corners) // len(corners)))

    def _nodes(self, in_halves: bool) -> tuple[Callable[[Integers], Integers], list[int]]:
        """Places in any pieces, and weights, that give a concave function at most its mean over the piece.

        They are the corners; or, for a box, the corners of its 2^d halves. Each is given from the piece's centre,
        and they are indexed by axis, node and piece.
        """
        pieces, count, dimension = self.fine.shape
        if not in_halves:
            return lambda chosen: (self.corners[chosen] - self.centres[chosen, None]).T, [1] * count
        if not self.are_boxes:
            raise Rejected("only boxes have their nodes in halves")
        within(size := pieces * dimension * 3**dimension, MAX_CORNERS, "coordinates in the corners of pieces")
        spend(size // 16 + 20 * 3**dimension)
        steps = np.array(list(product((0, 1, 2), repeat=dimension)))

        def offsets(chosen: Integers) -> Integers:
            low, high, ups = self.fine[chosen, 0].T[:, None], self.fine[chosen, -1].T[:, None], steps.T[:, :, None]
            return np.asarray(((low * (2 - ups) + high * ups) >> _FINE + 1) - self.centres[chosen].T[:, None])

        return offsets, (1 << (steps == 1).sum(axis=1)).tolist()

    def mean_potentials(self, cones: Cones, in_halves: bool) -> Integers:
        """Lower bounds on the mean of φ over each piece.

        Each cone that can be the lowest somewhere on a piece lies above its tangent plane at the piece's centre,
        and the least of those planes is concave.
        """
        (offsets, weights), centres = self._nodes(in_halves), self.centres
        # The farthest node is a corner.
        margins = 2 * lengths((self.corners - centres[:, None]).T, cones.ground, round_up=True).max(axis=0)
        means = np.zeros(len(centres), dtype=np.int64)
        for block, rows, starts, near, _ in cones.near(centres, margins):
            spend((len(rows) // 16 + 32) * len(weights) * centres.shape[1])
            rays = centres[block].T.take(rows, axis=1) - cones.apexes.take(near, axis=0).T
            slopes = _slopes(rays, cones.ground)
            at_centre = ((slopes * rays).sum(axis=0) >> _SLOPE) + cones.heights[near]
            moves = zip(slopes, offsets(block), strict=True)
            rises = reduce(np.add, (slope * offset.take(rows, axis=1) for slope, offset in moves)) >> _SLOPE
            means[block] = weights @ np.minimum.reduceat(at_centre + rises, starts, axis=1)
        return np.asarray(means // sum(weights))


def _slopes(rays: Integers, ground: str) -> Integers:
    """For each column, a vector of dual norm at most 2^_SLOPE along which the norm grows about fastest."""
    if ground == "l2":
        sizes = (np.abs(rays) << _SLOPE) // np.maximum(lengths(rays, ground, round_up=True), 1)
    elif ground == "l1":
        sizes = 1 << _SLOPE
    else:
        sizes = (np.arange(len(rays))[:, None] == np.abs(rays).argmax(axis=0)).astype(np.int64) << _SLOPE
    return np.asarray(np.sign(rays) * sizes)


def rounded_masses(weights: Integers, total: int) -> Integers:
    spend(2 * len(weights), total.bit_length())
    return np.asarray(weights.astype(object) * WHOLE // total, dtype=np.int64)


def _with_equal_corners(simplices: Sequence[Simplex]) -> list[Simplex]:
    """A point repeats itself. Among triangles, a segment is two flat ones, whose densities 2(1 − t) and 2t even out."""
    count = max(2, *(len(vertices) for _, vertices in simplices))
    within(count, 3, "vertices in a simplex")
    found = []
    for mass, vertices in simplices:
        if count % len(vertices):
            found += [Simplex(mass / 2, (vertices[0], end, vertices[1])) for end in vertices]
        else:
            found.append(Simplex(mass, vertices * (count // len(vertices))))
    return found


def _boxes(law: Histogram, edges: Sequence[Integers]) -> Pieces:
    cells = np.nonzero(law.weights)
    size = len(cells[0]) * law.dimension << law.dimension
    within(size, MAX_CORNERS, "coordinates in the corners of pieces")
    spend(size // 4)
    ends = np.array(list(product((0, 1), repeat=law.dimension))).T
    axes = [cuts[cell[:, None] + end] for cuts, cell, end in zip(edges, cells, ends, strict=True)]
    return Pieces(np.stack(axes, axis=2), rounded_masses(law.weights[cells], law.total), are_boxes=True)


class Lattice:
    """Cells or simplices, and a point set, with coordinates from 0 to `span` in steps of `unit`."""

    def __init__(self, parts: Histogram | Sequence[Simplex], atoms: Points) -> None:
        within(atoms.dimension, MAX_AXES, "dimensions for a law that is cut into pieces")
        simplices = [] if isinstance(parts, Histogram) else _with_equal_corners(parts)
        vertices = [vertex for simplex in simplices for vertex in simplex.vertices]
        within(len(vertices) * atoms.dimension, MAX_CORNERS, "coordinates in the corners of pieces")
        axes = parts.edges if isinstance(parts, Histogram) else list(zip(*vertices, strict=True))
        sides = [
            (min(low, *axis), max(high, *axis)) for axis, (low, high) in zip(axes, atoms.bounding_box(), strict=True)
        ]
        origin, width = [low for low, _ in sides], max(high - low for low, high in sides)
        self.span = (1 << safe_bits(atoms.dimension, "l2")) - 1
        self.unit = (width or ONE) / self.span
        numerators, denominator = atoms.integers
        columns = zip(numerators.T, origin, strict=True)
        self.points = np.stack(
            [in_units(column.tolist(), low * denominator, self.unit * denominator) for column, low in columns], axis=1
        )
        rounded = [in_units(values, low, self.unit / (1 << _FINE)) for values, low in zip(axes, origin, strict=True)]
        if isinstance(parts, Histogram):
            self.pieces = _boxes(parts, rounded)
        else:
            masses = in_units([mass for mass, _ in simplices], ZERO, Q(1, WHOLE))
            self.pieces = Pieces(np.stack(rounded, axis=1).reshape(len(masses), -1, atoms.dimension), masses, False)
