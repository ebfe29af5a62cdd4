"""A mixture of simplices against any histogram on equal cells.

The mixture is drawn: its mass in each cell becomes uniform there, and that move is charged. Where the drawing and the
histogram differ, the mass is carried across the whole box.
"""

from collections.abc import Callable, Sequence
from math import prod

import numpy as np

from exactgen.kernel.arithmetic.arrays import dot, in_units
from exactgen.kernel.arithmetic.norms import norm
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, round_up, sqrt
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.edges import MAX_GRID_DIMENSION, pay_for_cells, pay_for_cuts
from exactgen.kernel.geometry.simplices import Simplex
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.limits import spend, within
from exactgen.kernel.objects import Box, Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import bounds_w1
from exactgen.kernel.rules.grids.fixed import LIMB, SHARE_ERROR, Ints, fixed_point, running_sums, scaled
from exactgen.kernel.rules.grids.lattice import FINE, MAX_SIDE, cut, doubled_areas, rays, touched_cells
from exactgen.kernel.rules.transport.naming import named_simplices
from exactgen.kernel.rules.transport.shipments import read_indices
from exactgen.kernel.views import Simplices

_MASS_BITS = 56
# Of a cell's side, along one axis: 1 step for a vertex, 2 for a ray's end, 2 for each axis's cuts, and 1 that pays for
# moving the mass which rounding drops.
_SNAP = Q(4 + 2 * MAX_GRID_DIMENSION, 1 << FINE)
_PART_ERROR = 5  # in the mass of a piece of a line: 2 for scaling it, 2 for halving a triangle, and 1 for a ray's share


class Canvas:
    """Masses in cells, with the cost of getting them there and the absolute mass misplaced by rounding."""

    def __init__(self, box: Box, shape: Sequence[int], ground: str) -> None:
        within(len(shape), MAX_GRID_DIMENSION, "dimensions for a grid")
        within(max(shape), MAX_SIDE, "cells along a side of a raster")
        spend(4000)
        pay_for_cells(prod(shape), 40)
        self.box, self.ground, self.diameter = box, ground, sum((high - low for low, high in box), ZERO)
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
            if min(values) < low or high < max(values):
                raise Rejected("the law leaves the box of the raster")
            steps = in_units(values, low, side / (1 << FINE))
            points[:, axis] = np.minimum(steps, (cells << FINE) - 1).reshape(-1, corners).T
        self.error += len(simplices)
        return points, in_units([simplex.mass for simplex in simplices], ZERO, Q(1, 1 << _MASS_BITS))

    def draw_lines(self, start: Ints, end: Ints, masses: Ints, power: int) -> None:
        """The mass of a line up to the fraction u of its length is u^power, for power 1 or 2."""
        clock = np.full_like(masses, 1 << LIMB)
        pieces = cut(np.vstack([start, 0 * clock]), np.vstack([end, clock]), len(self.sides))
        early, late = pieces.start[-1], pieces.end[-1]
        parts = scaled(masses[pieces.source], (late - early) * (late + early if power == 2 else 1 << LIMB))
        np.add.at(self.table.reshape(-1), np.ravel_multi_index(tuple(pieces.cell), self.table.shape), parts)
        self.error += _PART_ERROR * len(parts)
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

    def draw_triangles(self, corners: Ints, masses: Ints, filled: Ints) -> None:
        """Those that are not filled are drawn as rays."""
        is_filled = np.isin(np.arange(len(masses)), filled)
        if is_filled.any():
            self._fill(corners[:, :, is_filled], masses[is_filled])
        corners, masses = corners[:, :, ~is_filled], masses[~is_filled]
        self.draw_lines(*rays(list(corners), masses), power=2)
        self.cost += int(masses.sum()) * norm(self.sides, self.ground, 32).upper / 6

    def _fill(self, corners: Ints, masses: Ints) -> None:
        """Plane triangles, by Green's theorem: each piece of a side adds or removes all that lies to its right.

        Mass moves only in the cells that a side touches, and at most half as far as between two uniform points.
        """
        if len(self.sides) != 2 or (areas := np.abs(doubled := doubled_areas(corners))).min() < 2 << 2 * FINE:
            raise Rejected("only a triangle in the plane, with the area of a cell or more, can be filled")
        density = np.array((masses.astype(object) << 2 * FINE + 1) // areas.astype(object), dtype=np.int64)
        pieces = cut(np.hstack(list(corners)), np.hstack(list(np.roll(corners, -1, axis=0))), 2)
        signed, (column, row) = np.tile(np.sign(doubled) * density, 3)[pieces.source], pieces.cell
        drop, left = pieces.start[1] - pieces.end[1], pieces.start[0] + pieces.end[0] - (column << FINE + 1)
        beyond = scaled(signed, drop * left << 2 * (LIMB - FINE) - 1)
        changes = np.zeros((len(self.table) + 1, self.table.shape[1]), dtype=np.int64)
        np.add.at(changes, (column, row), scaled(signed, drop << 2 * LIMB - FINE) - beyond)
        np.add.at(changes, (column + 1, row), beyond)
        self.table += running_sums(changes)[1:-1]
        border = int(dot(touched_cells(corners), density + 1))
        self.cost += border * self._distance([Q(1, 6)] * 2) / 2
        # Each round of cuts moves a piece of a side by under a step; and `scaled` errs along a whole row.
        self.error += (2 * border >> FINE) + 1 + 2 * len(drop) * (len(changes) + 2) + int((areas >> 2 * FINE).sum())

    def draw(self, simplices: Sequence[Simplex], filled: Callable[[Ints], Ints]) -> None:
        """`filled` is given the triangles' corners, and tells which of them to fill."""
        within(max(len(vertices) for _, vertices in simplices), 3, "vertices in a simplex")
        if lines := [simplex for simplex in simplices if len(simplex.vertices) < 3]:
            (start, end), masses = self.snapped(lines, 2)
            self.draw_lines(start, end, masses, power=1)
        if triangles := [simplex for simplex in simplices if len(simplex.vertices) == 3]:
            corners, masses = self.snapped(triangles, 3)
            self.draw_triangles(corners, masses, filled(corners))
        np.maximum(self.table, 0, out=self.table)  # no true mass is negative, so this only mends errors

    def mismatch(self, given: Histogram) -> int:
        """At least Σ |drawn mass − given mass|."""
        used = given.weights > 0
        drawn, wanted = self.table[used], fixed_point(given.weights[used], given.total, _MASS_BITS)
        return int(np.abs(drawn - wanted).sum() + self.table.sum() - drawn.sum()) + SHARE_ERROR * len(drawn)

    def bound(self, mismatch: int) -> Q:
        """Both laws have mass 1, so half of their difference moves."""
        carried = self.cost + (self.error + mismatch) * self.diameter / 2
        return round_up(carried / 2**_MASS_BITS + _SNAP * sum(self.sides), 32)


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    law, other = (first, second) if first.offers(Simplices) else (second, first)
    given = other.view(Histogram)
    canvas = Canvas(given.bounding_box(), given.shape, ground)
    for cuts in given.edges:
        pay_for_cuts(cuts)
        if cuts != equal_edges(len(cuts) - 1, cuts[0], cuts[-1]):
            raise Rejected(f"{witness.place}: the cells of a raster must be equal")
    canvas.draw(named_simplices(law, witness), lambda corners: read_indices(witness, "filled", corners.shape[2]))
    return Enclosure(ZERO, canvas.bound(canvas.mismatch(given)))
