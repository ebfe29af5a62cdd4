"""Continuous piecewise-linear functions of one variable."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import sub, truediv
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ZERO, Q, bits, distinct
from exactgen.kernel.geometry.rescaled import Rescaled
from exactgen.kernel.limits import spend


def differences(values: Sequence[Q]) -> Iterable[Q]:
    return map(sub, values[1:], values)


class Polyline(NamedTuple):
    """It takes knots[i] to values[i], is linear between the knots, which increase strictly, and is constant beyond."""

    knots: Sequence[Q]
    values: Sequence[Q]

    def __call__(self, place: Q) -> Q:
        knots, values = self
        after = bisect_right(knots, place)
        if after in (0, len(knots)):
            return values[-1] if after else values[0]
        left, before = knots[after - 1], values[after - 1]
        if place == left:
            return before
        return before + (values[after] - before) * (place - left) / (knots[after] - left)

    def at(self, places: Sequence[Q]) -> Sequence[Q]:
        spend(20 * len(places), bits(self.values[-1]))
        return self.values if places == self.knots else [self(place) for place in places]

    def slopes(self) -> list[Q]:
        return list(map(truediv, differences(self.values), differences(self.knots)))

    def steepest(self) -> Q:
        """The greatest slope, in size."""
        values = Rescaled(self.values)
        return abs(values.factor) * max(map(abs, Polyline(self.knots, values.base).slopes()))

    def bends(self) -> list[Q]:
        """The function is values[0] + Σ bends[i]·ρ(x − knots[i])."""
        return list(differences([ZERO, *self.slopes(), ZERO]))

    def refined(self, other: "Polyline") -> Sequence[Q]:
        """Its knots, and those of the other that lie between them: there both are linear."""
        if self.knots == other.knots:
            return self.knots
        spend(20 * (len(self.knots) + len(other.knots)), bits(self.knots[-1]))
        return distinct(self.knots, (knot for knot in other.knots if self.knots[0] < knot < self.knots[-1]))


def integral_of_square(levels: Sequence[Q], values: Sequence[Q]) -> Q:
    """∫ v² dF, where F and v are both linear between the same knots."""
    spend(8 * len(levels), bits(values[len(values) // 2]))
    a, b, whole = values[0], values[-1], levels[-1]
    slope = (b - a) / (whole or 1)
    if not levels[0] and Rescaled(levels, slope, a) == values:
        return whole * (a * (a + b) + b * b) / 3  # v is linear in F throughout
    pieces = zip(differences(levels), pairwise(values), strict=True)
    return sum((rise * (a * (a + b) + b * b) for rise, (a, b) in pieces), ZERO) / 3
