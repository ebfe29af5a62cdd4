"""Signed measures on a line made of atoms and uniform pieces, held as their distribution functions."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from exactgen.kernel.limits import spend
from exactgen.kernel.numbers import ZERO, Enclosure, Q, bits, total


class Profile(NamedTuple):
    """F(knots[i]) = levels[i], linear in between. It starts at 0; a repeated knot is a jump."""

    knots: Sequence[Q]
    levels: Sequence[Q]

    @property
    def mass(self) -> Q:
        return self.levels[-1]

    def scaled(self, factor: Q | int) -> "Profile":
        if factor == 1:
            return self
        spend(len(self.levels), bits(self.levels[1]) + bits(Q(factor)))
        return Profile(self.knots, [factor * level for level in self.levels])


def combined(profiles: Sequence[Profile]) -> Profile:
    """The sum of the measures."""
    first = profiles[0]
    spend(10 * sum(len(profile.knots) for profile in profiles), bits(first.levels[1]))
    if all(profile.knots == first.knots for profile in profiles):
        levels = first.levels
        for profile in profiles[1:]:
            levels = [a + b for a, b in zip(levels, profile.levels, strict=True)]
        return Profile(first.knots, levels)
    events = []  # place, jump, change of density
    for profile in profiles:
        for (left, right), (before, after) in zip(pairwise(profile.knots), pairwise(profile.levels), strict=True):
            if left == right:
                events.append((left, after - before, ZERO))
            else:
                density = (after - before) / (right - left)
                events += [(left, ZERO, density), (right, ZERO, -density)]
    events.sort(key=lambda event: event[0])
    knots, heights, density = [events[0][0]], [ZERO], ZERO
    for place, jump, change in events:
        if place != knots[-1]:
            spend(6, bits(heights[-1]))
            heights.append(heights[-1] + density * (place - knots[-1]))
            knots.append(place)
        if jump or len(knots) == 1:
            heights.append(heights[-1] + jump)
            knots.append(place)
        density += change
    return Profile(knots, heights)


def area(profile: Profile) -> Enclosure:
    """∫|F| from the first knot to the last. For μ − ν this is W1(μ, ν)."""
    pieces = zip(pairwise(profile.knots), pairwise(profile.levels), strict=True)
    spend(10 * len(profile.knots), bits(profile.levels[len(profile.levels) // 2]))
    return total(
        (right - left) * (abs(a + b) if a * b >= 0 else (a * a + b * b) / abs(a - b)) / 2
        for (left, right), (a, b) in pieces
        if a or b
    )


def interpolated(knots: Sequence[Q], values: Sequence[Q], places: Sequence[Q]) -> list[Q]:
    """A continuous piecewise-linear function at increasing places within its strictly increasing knots."""
    spend(8 * len(places) + len(knots), bits(values[-1]))
    result, piece = [], 1
    for place in places:
        while knots[piece] < place:
            piece += 1
        left, right = knots[piece - 1], knots[piece]
        result.append(values[piece] - (values[piece] - values[piece - 1]) * (right - place) / (right - left))
    return result


def integral_of_square(levels: Sequence[Q], values: Sequence[Q]) -> Q:
    """∫ v² dF, where F and v are both linear between the same knots."""
    spend(8 * len(levels), bits(values[len(values) // 2]))
    pieces = zip(pairwise(levels), pairwise(values), strict=True)
    return sum(((after - before) * (a * (a + b) + b * b) for (before, after), (a, b) in pieces), ZERO) / 3
