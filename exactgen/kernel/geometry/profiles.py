"""Signed measures on a line, made of atoms and piecewise-linear densities and held as distribution functions."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import add, itemgetter, mul
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import HALF, ONE, PRECISION, ZERO, Enclosure, Q, bits, round_up, sqrt, total
from exactgen.kernel.geometry.polylines import differences
from exactgen.kernel.geometry.rescaled import Rescaled
from exactgen.kernel.limits import spend


class Profile(NamedTuple):
    """F(knots[i]) = levels[i]. It starts at 0; a repeated knot is a jump.

    Between knots i and i + 1, F is the chord plus bends[i]·(x − left)·(x − right). Without bends it is the chord.
    """

    knots: Sequence[Q]
    levels: Sequence[Q]
    bends: Sequence[Q] = ()

    @property
    def mass(self) -> Q:
        return self.levels[-1]

    def scaled(self, factor: Q | int) -> "Profile":
        if factor == 1:
            return self
        spend(len(self.levels), bits(self.levels[1]) + bits(Q(factor)))
        bends = [factor * bend for bend in self.bends] if self.bends else ()
        return Profile(self.knots, list(Rescaled(self.levels, Q(factor))), bends)

    def pieces(self) -> Iterator[tuple[tuple[Q, Q], tuple[Q, Q], Q]]:
        """The two knots, the two levels and the bend of each piece."""
        bends = self.bends or [ZERO] * (len(self.knots) - 1)
        return zip(pairwise(self.knots), pairwise(self.levels), bends, strict=True)

    def atoms(self) -> Iterator[tuple[Q, Q]]:
        """The place and the net mass of each atom; jumps at one place may cancel."""
        for place, vertices in groupby(zip(self.knots, self.levels, strict=True), itemgetter(0)):
            levels = [level for _, level in vertices]
            if jump := levels[-1] - levels[0]:
                yield place, jump

    def densities(self) -> Iterator[tuple[Q, Q, Q, Q]]:
        """(left, right, density at left, density at right) for each piece of positive length."""
        for (left, right), (a, b), bend in self.pieces():
            if left != right:
                spend(8, bits(b))
                mean, tilt = (b - a) / (right - left), bend * (right - left)
                yield left, right, mean - tilt, mean + tilt

    def at(self, place: Q) -> Q:
        """The mass at or below `place`."""
        after = bisect_right(self.knots, place)
        if after in (0, len(self.knots)):
            return self.mass if after else ZERO
        left, right, a, b = self.knots[after - 1], self.knots[after], self.levels[after - 1], self.levels[after]
        spend(20, bits(b) + bits(place))
        slope = (b - a) / (right - left)
        return a + (place - left) * (slope + self.bends[after - 1] * (place - right) if self.bends else slope)


def tent(mass: Q, corners: Sequence[Q]) -> Profile:
    """The image on a line of the uniform law on a point, a segment or a triangle."""
    low, *middle, high = sorted(corners) if len(corners) > 1 else [*corners, *corners]
    if not middle or low == high:
        return Profile([low, high], [ZERO, mass])
    (peak,), half = middle, mass / (high - low)
    bends = [half / (peak - low) if low < peak else ZERO, half / (peak - high) if peak < high else ZERO]
    return Profile([low, peak, high], [ZERO, half * (peak - low), mass], bends)


def combined(profiles: Sequence[Profile]) -> Profile:
    """The sum of the measures."""
    first, is_bent = profiles[0], any(profile.bends for profile in profiles)
    spend(10 * sum(len(profile.knots) for profile in profiles), bits(first.levels[1]))
    if not is_bent and all(profile.knots == first.knots for profile in profiles):
        levels = first.levels
        for profile in profiles[1:]:
            levels = list(map(add, levels, profile.levels))
        return Profile(first.knots, levels)
    events = []  # place, jump, change of density, change of bend
    for profile in profiles:
        for (left, right), (before, after), bend in profile.pieces():
            if left == right:
                events.append((left, after - before, ZERO, ZERO))
            elif bend:
                density, tilt = (after - before) / (right - left), bend * (right - left)
                events += [(left, ZERO, density - tilt, bend), (right, ZERO, -density - tilt, -bend)]
            else:
                density = (after - before) / (right - left)
                events += [(left, ZERO, density, ZERO), (right, ZERO, -density, ZERO)]
    events.sort(key=itemgetter(0))
    knots, heights, bends, density, bend = [events[0][0]], [ZERO], [], ZERO, ZERO
    for place, jump, change, turn in events:
        if place != knots[-1]:
            spend(12 if is_bent else 6, bits(heights[-1]))
            width = place - knots[-1]
            heights.append(heights[-1] + (density + bend * width if bend else density) * width)
            knots.append(place)
            bends.append(bend)
            if bend:
                density += 2 * bend * width
        if jump or len(knots) == 1:
            heights.append(heights[-1] + jump)
            knots.append(place)
            bends.append(ZERO)
        if change:
            density += change
        if turn:
            bend += turn
    return Profile(knots, heights, bends if is_bent else ())


def mean_size(a: Q, b: Q) -> Q:
    """The mean of |f|, for f linear from a to b."""
    return (abs(a + b) if a * b >= 0 else (a * a + b * b) / abs(a - b)) / 2


def _bent_mean_size(a: Q, b: Q, c: Q, precision: int) -> tuple[Q, Q]:
    """A lower bound on ∫|f| over [0, 1], for f(t) = a + (b − a)·t + c·t·(t − 1), and how far short it can be.

    Cutting within δ of a root, not at it, loses at most δ²·max|f'|.
    """
    slope = b - a - c
    cuts, slack = [ZERO, ONE], ZERO
    if not (a * b > 0 and abs(c) <= 4 * min(abs(a), abs(b))) and (discriminant := slope * slope - 4 * a * c) > 0:
        spend(30, precision)
        root = sqrt(discriminant, precision)
        halves = [-(slope + (end if slope > 0 else -end)) / 2 for end in (root.lower, root.upper)]
        for low, high in (sorted(half / c for half in halves), sorted(a / half for half in halves)):
            if low < 1 and high > 0:
                cuts.append(max(low, ZERO))
                slack += (high - low) ** 2 * (abs(b - a) + abs(c))
    primitives = [t * (a + t * (slope / 2 + t * c / 3)) for t in sorted(cuts)]
    return sum((abs(after - before) for before, after in pairwise(primitives)), ZERO), slack


def area(profile: Profile, precision: int = PRECISION) -> Enclosure:
    """∫|F| from the first knot to the last. For μ − ν this is W1(μ, ν). Irrational roots get `precision` bits."""
    spend((40 if profile.bends else 10) * len(profile.knots), bits(profile.levels[len(profile.levels) // 2]))
    knots, levels, bends = profile
    if not (bends or any(levels)):
        return Enclosure.exactly(0)
    if not bends and (min(levels) >= 0 or max(levels) <= 0):
        doubled = total(map(mul, differences(knots), map(add, levels, levels[1:])))
        return abs(doubled) * HALF
    terms, slacks = [], []
    for (left, right), (a, b), bend in profile.pieces():
        if bend:
            size, slack = _bent_mean_size(a, b, bend * (right - left) ** 2, precision)
            terms.append((right - left) * size)
            if slack:
                slacks.append(round_up((right - left) * slack))
        elif (a or b) and left != right:
            terms.append((right - left) * mean_size(a, b))
    return total(terms) + Enclosure(ZERO, total(slacks).upper) if slacks else total(terms)


def absolute_mass(profile: Profile) -> Enclosure:
    """The mass of the positive part plus that of the negative part. For μ − ν this is twice TV(μ, ν)."""
    spread = ((right - left) * mean_size(a, b) for left, right, a, b in profile.densities())
    return total([*spread, *(abs(mass) for _, mass in profile.atoms())])
