"""Convex polygons as lists of corners, counterclockwise. An interval is a polygon with its two ends for corners."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, bits
from exactgen.kernel.limits import spend

Point = tuple[Q, ...]
Corner = TypeVar("Corner")


def triangle_area(a: Point, b: Point, c: Point) -> Q:
    return ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2


def volume(corners: Sequence[Point]) -> Q:
    """The length of an interval, or the area of a counterclockwise polygon; a point of ℝ^0 counts 1."""
    if not corners:
        return ZERO
    if len(corners[0]) == 2:
        return sum((triangle_area(corners[0], b, c) for b, c in pairwise(corners[1:])), ZERO)
    return max(corners)[0] - min(corners)[0] if corners[0] else ONE


def halves(
    corners: Sequence[Corner], signs: Sequence[Q | int], crossing: Callable[[int, int], Corner]
) -> tuple[list[Corner], list[Corner]]:
    """The closed parts where an affine function is ≤ 0 and ≥ 0, each in the order met on walking round.

    `signs` has the function's sign at each corner, and `crossing(i, j)` is its zero between two neighbours.
    """
    below, above, count = [], [], len(corners)
    for i, (corner, here) in enumerate(zip(corners, signs, strict=True)):
        if here <= 0:
            below.append(corner)
        if here >= 0:
            above.append(corner)
        there = signs[j := (i + 1) % count]
        if (here < 0 < there or there < 0 < here) and (j or count > 2):  # an interval has one side
            below.append(zero := crossing(i, j))
            above.append(zero)
    return below, above


def clipped(corners: Sequence[Point], values: Sequence[Q]) -> Sequence[Point]:
    """The part where the affine function with these corner values is ≥ 0."""

    def crossing(i: int, j: int) -> Point:
        share = values[i] / (values[i] - values[j])
        return tuple([x + share * (y - x) for x, y in zip(corners[i], corners[j], strict=True)])

    return corners if all(value >= 0 for value in values) else halves(corners, values, crossing)[1]


class Patch(NamedTuple):
    """A constant density on a polygon."""

    density: Q
    corners: Sequence[Point]  # counterclockwise

    @staticmethod
    def of(density: Q, corners: Sequence[Point]) -> "Patch":
        """From corners in either direction."""
        return Patch(density, corners if volume(corners) > 0 else corners[::-1])

    def span(self, axis: int) -> tuple[Q, Q]:
        values = [corner[axis] for corner in self.corners]
        return min(values), max(values)

    def side(self, axis: int, cut: Q, sign: int) -> "Patch":
        """The part above the cut if `sign` is 1, and below it if −1."""
        spend(20 * len(self.corners), bits(self.corners[0][1 - axis]) + bits(cut))
        return Patch(self.density, clipped(self.corners, [sign * (corner[axis] - cut) for corner in self.corners]))

    def within(self, axis: int, low: Q, high: Q) -> "Patch":
        return self.side(axis, low, 1).side(axis, high, -1)

    def slabs(self, axis: int, cuts: Sequence[Q]) -> range:
        """The intervals between cuts in which it has some area."""
        low, high = self.span(axis)
        return range(max(bisect_right(cuts, low) - 1, 0), min(bisect_left(cuts, high), len(cuts) - 1))
