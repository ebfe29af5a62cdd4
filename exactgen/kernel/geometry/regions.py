"""Linear regions: convex pieces of the free inputs' box, each with the affine map that the network is there."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from operator import mul

from exactgen.kernel.arithmetic.numbers import Q, longest_bits
from exactgen.kernel.geometry.polygons import Patch, Point, triangle_area, volume
from exactgen.kernel.geometry.simplices import Simplex
from exactgen.kernel.limits import spend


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

    def patch(self, whole: Q) -> Patch:
        """Its image under uniform noise on a box of volume `whole`, if that is a polygon in the plane."""
        self.pay(20)
        return Patch.of(volume(self.corners) / whole / abs(volume(self.images)), self.images)

    def simplices(self, whole: Q) -> Iterator[Simplex]:
        """The region's part of the law under uniform noise on a box of volume `whole`."""
        self.pay(10)
        corners, images = self.corners, self.images
        if self.rank == 0 or len(corners) == 2:
            yield Simplex(volume(corners) / whole, images if self.rank else images[:1])
            return
        for i, j in pairwise(range(1, len(corners))):
            yield Simplex(triangle_area(corners[0], corners[i], corners[j]) / whole, (images[0], images[i], images[j]))
