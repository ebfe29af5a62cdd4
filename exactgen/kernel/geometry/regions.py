"""Linear regions: convex pieces of the free inputs' box, each with the affine map that the network is there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from operator import mul

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, longest_bits
from exactgen.kernel.geometry.simplices import Simplex
from exactgen.kernel.limits import spend

Point = tuple[Q, ...]


def _triangle_area(a: Point, b: Point, c: Point) -> Q:
    return ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2


def volume(corners: Sequence[Point]) -> Q:
    """The length of an interval, or the area of a counterclockwise polygon; a point of ℝ^0 counts 1."""
    if not corners:
        return ZERO
    if len(corners[0]) == 2:
        return sum((_triangle_area(corners[0], b, c) for b, c in pairwise(corners[1:])), ZERO)
    return max(corners)[0] - min(corners)[0] if corners[0] else ONE


def clipped(corners: Sequence[Point], values: Sequence[Q]) -> Sequence[Point]:
    """The part of a convex polygon, or interval, where the affine function with these corner values is ≥ 0."""
    if all(value >= 0 for value in values):
        return corners
    kept = []
    for (a, here), (b, there) in pairwise(zip([*corners, corners[0]], [*values, values[0]], strict=True)):
        if here >= 0:
            kept.append(a)
        if here < 0 < there or there < 0 < here:
            share = here / (here - there)
            kept.append(tuple(x + share * (y - x) for x, y in zip(a, b, strict=True)))
    return kept


@dataclass(frozen=True)
class Region:
    """On the hull of `corners`, output i is offsets[i] + slopes[i]·z, where z lists the free inputs.

    The corners are one empty tuple, the two ends of an interval, or a convex polygon's, counterclockwise.
    """

    corners: tuple[Point, ...]
    slopes: tuple[Point, ...]
    offsets: Point

    def output(self, axis: int, point: Point) -> Q:
        return sum(map(mul, self.slopes[axis], point), self.offsets[axis])

    @cached_property
    def longest(self) -> int:
        """About the bits in an output at a corner."""
        return longest_bits([*chain(*self.corners)]) + longest_bits([*self.offsets, *chain(*self.slopes)])

    def pay(self, operations: int) -> None:
        """Charge the work budget for that many operations on each corner."""
        spend(operations * len(self.corners), self.longest)

    @cached_property
    def images(self) -> tuple[Point, ...]:
        """The outputs at the corners."""
        self.pay(4 * len(self.offsets))
        return tuple(tuple(self.output(axis, corner) for axis in range(len(self.offsets))) for corner in self.corners)

    @cached_property
    def rank(self) -> int:
        """0, 1 or 2, as the image is an atom, a segment or a polygon."""
        moving = [row for row in self.slopes if any(row)]
        if not moving:
            return 0
        return 2 if any(row[0] * moving[0][-1] != row[-1] * moving[0][0] for row in moving) else 1

    def simplices(self, whole: Q) -> Iterator[Simplex]:
        """The region's part of the law under uniform noise on a box of volume `whole`."""
        self.pay(10)
        corners, images = self.corners, self.images
        if self.rank == 0 or len(corners) == 2:
            yield Simplex(volume(corners) / whole, images if self.rank else images[:1])
            return
        for i, j in pairwise(range(1, len(corners))):
            yield Simplex(_triangle_area(corners[0], corners[i], corners[j]) / whole, (images[0], images[i], images[j]))
