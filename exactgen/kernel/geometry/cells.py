"""Convex cells of a line or a plane, cut by the zero sets of neurons, in integers alone.

A point is held in homogeneous coordinates (x, w) or (x, y, w), in lowest terms with w > 0, and an affine function as
its coefficients (a, c) or (a, b, c). A new corner is the cross product of two lines, so its size does not depend on
how many cuts came before.
"""

from collections.abc import Sequence
from math import gcd
from typing import NamedTuple

from exactgen.kernel.arithmetic.arrays import over_one_denominator
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.objects import Box

Whole = tuple[int, ...]


class Cell(NamedTuple):
    corners: list[Whole]  # left to right, or counterclockwise
    sides: list[Whole]  # in the plane, the line from each corner to the next


def homogeneous(numbers: Sequence[Q]) -> Whole:
    numerators, denominator = over_one_denominator(numbers)
    return (*numerators.tolist(), denominator)


def _lowest(*point: int) -> Whole:
    divisor = gcd(*point) if point[-1] > 0 else -gcd(*point)
    return tuple([x // divisor for x in point])


def _cross(p: Whole, q: Whole) -> Whole:
    return p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]


def whole_box(box: Box) -> Cell:
    if len(box) == 1:
        return Cell([homogeneous([end]) for end in box[0]], [])
    (left, right), (bottom, top) = box
    corners = list(map(homogeneous, [(left, bottom), (right, bottom), (right, top), (left, top)]))
    return Cell(corners, [_cross(corners[i - 4], corners[i - 3]) for i in range(4)])


def cut(cell: Cell, line: Whole, signs: Sequence[int]) -> tuple[Cell, Cell]:
    """The parts on the two sides of `line`. `signs` are its signs at the corners, and both occur."""
    corners, sides = cell
    if not sides:
        root = _lowest(-line[1], line[0])
        return Cell([root, corners[1]], []), Cell([corners[0], root], [])
    parts = {-1: Cell([], []), 1: Cell([], [])}
    for index, (corner, side, here) in enumerate(zip(corners, sides, signs, strict=True)):
        there = signs[index + 1 - len(signs)]
        if here:
            entries = [(here, corner, side)]
            if there == -here:
                crossing = _lowest(*_cross(side, line))
                entries += [(here, crossing, line), (there, crossing, side)]
        else:  # the line passes through this corner, and the next one is off it
            entries = [(-there, corner, line), (there, corner, side)]
        for sign, point, onward in entries:
            parts[sign].corners.append(point)
            parts[sign].sides.append(onward)
    return parts[-1], parts[1]
