"""Convex cells of a line or a plane, cut by the zero sets of neurons, in integers alone.

A point is held in homogeneous coordinates (x, w) or (x, y, w), in lowest terms with w > 0, and an affine function as
its coefficients (a, c) or (a, b, c). A corner lies on two lines, so in lowest terms its size does not depend on how
many cuts came before.
"""

from collections.abc import Sequence
from math import gcd

from exactgen.kernel.arithmetic.arrays import over_one_denominator
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.geometry.polygons import halves

Whole = tuple[int, ...]
Cell = list[Whole]  # the corners: left to right, or counterclockwise


def _homogeneous(*point: Q) -> Whole:
    numerators, denominator = over_one_denominator(point)
    return (*numerators.tolist(), denominator)


def _cross(p: Whole, q: Whole) -> Whole:
    """The line through two points, or the point on two lines."""
    return p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]


def whole_box(box: Sequence[tuple[Q, Q]]) -> Cell:
    if len(box) == 1:
        return list(map(_homogeneous, box[0]))
    (left, right), (bottom, top) = box
    return list(map(_homogeneous, (left, right, right, left), (bottom, bottom, top, top)))


def cut(cell: Cell, line: Whole, signs: Sequence[int]) -> tuple[Cell, Cell]:
    """The parts on the two sides of `line`. `signs` are its signs at the corners, and both occur."""

    def crossing(i: int, j: int) -> Whole:
        if len(line) == 2:
            point: Whole = (-line[1], line[0])
        else:
            point = _cross(_cross(cell[i], cell[j]), line)
        divisor = gcd(*point) if point[-1] > 0 else -gcd(*point)
        return tuple([x // divisor for x in point])

    return halves(cell, signs, crossing)
