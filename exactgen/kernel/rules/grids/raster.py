"""A mixture of simplices as a histogram: each cell keeps its mass, and the move to the uniform law is charged."""

from collections.abc import Sequence
from math import floor, prod

import numpy as np

from exactgen.kernel.arithmetic.arrays import dot
from exactgen.kernel.arithmetic.norms import norm
from exactgen.kernel.arithmetic.numbers import ZERO, Q, bits, round_up, sqrt
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.edges import pay_for_cells
from exactgen.kernel.geometry.simplices import Simplex
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.limits import spend, within
from exactgen.kernel.objects import Box
from exactgen.kernel.rules.grids.fixed import LIMB, Ints, running_sums, scaled
from exactgen.kernel.rules.grids.lattice import FINE, cut, rays

_MASS = 1 << 56  # stands for 1
_SNAP = Q(32, 1 << FINE)  # of a cell's side: the most that all roundings together move a point along one axis


class _Canvas:
    """Masses in cells, with the cost of getting them there and the absolute mass misplaced by rounding."""

    def __init__(self, box: Box, shape: Sequence[int], ground: str) -> None:
        self.box, self.ground = box, ground
        self.sides = [(high - low) / cells for (low, high), cells in zip(box, shape, strict=True)]
        self.table, self.cost, self.error = np.zeros(shape, dtype=np.int64), ZERO, 0

    def _distance(self, squares: Sequence[Q]) -> Q:
        """A bound on the mean length of a move whose mean square along axis i is squares[i] squared sides."""
        reaches = (side * sqrt(square, 32).upper for side, square in zip(self.sides, squares, strict=True))
        return norm(reaches, "l1" if self.ground == "l1" else "l2", 32).upper

    def snapped(self, simplices: Sequence[Simplex], corners: int) -> tuple[Ints, Ints]:
        """The vertices, as [corner, axis, simplex], and the masses."""
        points = np.zeros((corners, len(self.box), len(simplices)), dtype=np.int64)
        for axis, ((low, high), side, cells) in enumerate(zip(self.box, self.sides, self.table.shape, strict=True)):
            values = [vertex[axis] for simplex in simplices for vertex in (simplex.vertices * 2)[:corners]]
            spend(6 * len(values), max(map(bits, values), default=0) + bits(low) + bits(side))
            if not all(low <= value <= high for value in values):
                raise Rejected("the law leaves the box of the raster")
            scale = (1 << FINE) / side
            steps = np.array([floor((value - low) * scale) for value in values], dtype=np.int64)
            points[:, axis] = np.minimum(steps, (cells << FINE) - 1).reshape(-1, corners).T
        self.error += len(simplices)
        return points, np.array([floor(simplex.mass * _MASS) for simplex in simplices], dtype=np.int64)

    def draw_lines(self, start: Ints, end: Ints, masses: Ints, power: int) -> None:
        """The mass of a line up to the fraction u of its length is u^power, for power 1 or 2."""
        clock = np.full_like(masses, 1 << LIMB)
        pieces = cut(np.vstack([start, 0 * clock]), np.vstack([end, clock]), len(self.sides))
        early, late = pieces.start[-1], pieces.end[-1]
        parts = scaled(masses[pieces.source], (late - early) * (late + early if power == 2 else 1 << LIMB))
        np.add.at(self.table.reshape(-1), np.ravel_multi_index(tuple(pieces.cell), self.table.shape), parts)
        self.error += 6 * len(parts)
        # To a uniform point of the cell, from a place x measured from its centre: 1/12 + x² in mean square.
        # A sloping density adds at most tilt/24 to the mean of x².
        tilt = (late - early << LIMB) // np.maximum(late + early, 1) + 1 if power == 2 else 0
        whole, squares = int(parts.sum()) + 2 * len(parts) + 1, []
        for axis, cells in enumerate(pieces.cell):
            centre = (2 * cells + 1) << FINE - 1
            a, b = pieces.start[axis] - centre, pieces.end[axis] - centre
            spread = (a * (a + b) + b * b) // (3 << 2 * FINE - LIMB) + tilt // 24 + 2
            squares.append(Q(1, 12) + dot(spread, parts + 2) / (whole << LIMB))
        self.cost += whole * self._distance(squares)

    def draw_triangles(self, corners: Ints, masses: Ints) -> None:
        if len(self.sides) == 2:
            a, b, c = corners
            doubled = (b - a)[0] * (c - a)[1] - (b - a)[1] * (c - a)[0]
            cells = corners >> FINE
            touched = np.abs(np.roll(cells, 1, axis=0) - cells).sum(axis=(0, 1)) + 3
            is_wide = touched <= 3 * (np.abs(doubled) >> 2 * FINE + 1)
            self._fill(corners[:, :, is_wide], masses[is_wide], doubled[is_wide], touched[is_wide])
            corners, masses = corners[:, :, ~is_wide], masses[~is_wide]
        self.draw_lines(*rays(list(corners), masses), power=2)
        self.cost += int(masses.sum()) * norm(self.sides, self.ground, 32).upper / 6

    def _fill(self, corners: Ints, masses: Ints, doubled: Ints, touched: Ints) -> None:
        """Plane triangles, by Green's theorem: each piece of a side adds or removes all that lies to its right.

        Mass moves only in the cells that a side touches, and at most half as far as between two uniform points.
        """
        areas = np.abs(doubled)
        density = np.array((masses.astype(object) << 2 * FINE + 1) // areas.astype(object), dtype=np.int64)
        pieces = cut(np.hstack(list(corners)), np.hstack(list(np.roll(corners, -1, axis=0))), 2)
        signed, (column, row) = np.tile(np.sign(doubled) * density, 3)[pieces.source], pieces.cell
        drop, left = pieces.start[1] - pieces.end[1], pieces.start[0] + pieces.end[0] - (column << FINE + 1)
        beyond = scaled(signed, drop * left << 2 * (LIMB - FINE) - 1)
        changes = np.zeros((len(self.table) + 1, self.table.shape[1]), dtype=np.int64)
        np.add.at(changes, (column, row), scaled(signed, drop << 2 * LIMB - FINE) - beyond)
        np.add.at(changes, (column + 1, row), beyond)
        self.table += running_sums(changes)[1:-1]
        border = int(dot(touched, density + 1))
        self.cost += border * self._distance([Q(1, 6)] * 2) / 2
        self.error += (5 * border >> FINE) + 2 * len(drop) * (len(changes) + 2) + int((areas >> 2 * FINE).sum())


def rasterised(simplices: Sequence[Simplex], box: Box, shape: Sequence[int], ground: str) -> tuple[Histogram, Q]:
    """A histogram of equal cells on the box, and an upper bound on its W1 distance to the mixture."""
    spend(4000)
    pay_for_cells(prod(shape), 40)
    within(max(len(vertices) for _, vertices in simplices), 3, "vertices in a simplex")
    canvas = _Canvas(box, shape, ground)
    if lines := [simplex for simplex in simplices if len(simplex.vertices) < 3]:
        (start, end), masses = canvas.snapped(lines, 2)
        canvas.draw_lines(start, end, masses, power=1)
    if triangles := [simplex for simplex in simplices if len(simplex.vertices) == 3]:
        canvas.draw_triangles(*canvas.snapped(triangles, 3))
    shift = max(0, (int(canvas.table.max()) * canvas.table.size).bit_length() - 62)  # keeps the weights in int64
    error = canvas.error + (int(np.count_nonzero(canvas.table)) << shift)
    edges = [equal_edges(cells, *ends) for cells, ends in zip(shape, box, strict=True)]
    cost = (canvas.cost + error * sum((high - low for low, high in box), ZERO)) / _MASS + _SNAP * sum(canvas.sides)
    return Histogram(np.maximum(canvas.table, 0) >> shift, edges), round_up(cost, 32)
