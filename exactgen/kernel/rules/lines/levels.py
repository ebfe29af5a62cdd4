"""W1 = ∫|F − G| on a line, from the two distribution functions and their integrals at some knots."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

import numpy as np

from exactgen.kernel.arithmetic.arrays import block_sums
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, bits, distinct, summed
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.profiles import Profile
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import between, bounds_w1
from exactgen.kernel.rules.lines.lines import has_profile, line_profile
from exactgen.kernel.rules.lines.samples import in_order
from exactgen.kernel.views import Level, Levels, Mixed

Reader = Callable[[Sequence[Q]], list[Level]]  # of increasing places
_KEPT = 512  # bits; longer ends are rounded outward


def _of_points(law: Points) -> Reader:
    places, weights, running = in_order(law)

    def place(index: int) -> Q:
        return Q(places.item(index)) / law.denominator

    def levels(knots: Sequence[Q]) -> list[Level]:
        spend(200 * len(knots), law.denominator.bit_length() + law.total.bit_length())
        before, after = (
            [find(range(len(places)), x, key=place) for x in knots] for find in (bisect_left, bisect_right)
        )
        cuts = np.union1d([0, len(places)], before).tolist()
        sums = dict(zip(cuts, accumulate(block_sums(weights, places, cuts[:-1]), initial=ZERO), strict=True))
        rows = (
            (Q(int(running[i])), Q(int(running[j])), x * int(running[i]) - sums[i] / law.denominator)
            for x, i, j in zip(knots, before, after, strict=True)
        )
        return [Level(*(Enclosure.exactly(value / law.total) for value in row)) for row in rows]

    return levels


def _of_profile(profile: Profile) -> Reader:
    def under(left: Q, right: Q, a: Q, b: Q, bend: Q) -> Enclosure:
        spend(40, bits(b) + bits(right))
        return Enclosure.exactly((right - left) * ((a + b) / 2 - bend * (right - left) ** 2 / 6))

    areas = (under(*ends, *heights, bend) for ends, heights, bend in profile.pieces())
    sums = list(accumulate(areas, lambda a, b: (a + b).shortened(_KEPT), initial=Enclosure.exactly(0)))

    def level(x: Q) -> Level:
        first, last = bisect_left(profile.knots, x), bisect_right(profile.knots, x) - 1
        if last < 0:
            return Level(*[Enclosure.exactly(0)] * 3)
        chance, bend = profile.at(x), profile.bends[last] if last < len(profile.bends) else ZERO
        below = profile.levels[first] if first <= last else chance
        shortfall = sums[last] + under(profile.knots[last], x, profile.levels[last], chance, bend)
        return Level(*(end.shortened(_KEPT) for end in (Enclosure.of(below), Enclosure.of(chance), shortfall)))

    return lambda knots: list(map(level, knots))


def has_levels(law: Law) -> bool:
    if law.offers(Mixed):
        return all(has_levels(part) for _, part in law.view(Mixed).parts)
    return law.dimension == 1 and (law.offers(Levels) or has_profile(law))


def reader(law: Law) -> Reader:
    if law.offers(Levels):
        return lambda knots: law.view(Levels).along(0, knots)
    if not law.offers(Mixed):
        return _of_points(law.view(Points)) if law.offers(Points) else _of_profile(line_profile(law))
    parts = [(weight, reader(part)) for weight, part in law.view(Mixed).parts]

    def levels(knots: Sequence[Q]) -> list[Level]:
        found = [Level(*[Enclosure.exactly(0)] * 3)] * len(knots)
        for weight, read in parts:
            spend(30 * len(knots), bits(weight))
            found = [
                Level(*((a + b * weight).shortened(_KEPT) for a, b in zip(old, new, strict=True)))
                for old, new in zip(found, read(knots), strict=True)
            ]
        return found

    return levels


def one_sided(one: Enclosure, other: Enclosure) -> Enclosure:
    """∫|f − g|, from the integrals of f ≥ 0 and g ≥ 0."""
    return Enclosure(abs(one - other).lower, one.upper + other.upper)


def stretch(width: Q, start: tuple[Level, Level], end: tuple[Level, Level]) -> Enclosure:
    """∫|F − G| between two knots, where F − G lies in [low, high]: there |·| lies below its chord."""
    (f, g), (later_f, later_g) = start, end
    net = (later_f.shortfall - f.shortfall) - (later_g.shortfall - g.shortfall)
    low, high = f.up_to.lower - later_g.below.upper, later_f.below.upper - g.up_to.lower
    if low >= 0 or high <= 0:
        return abs(net)
    chord = (net * (high + low) - 2 * low * high * width).upper / (high - low)
    return Enclosure(abs(net).lower, chord).shortened(_KEPT)


def excess(level: Level, place: Q, mean: Enclosure) -> Enclosure:
    """E max(X − place, 0)."""
    return level.shortfall + mean - place


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    knots = witness.rationals("knots")
    if not knots or knots != distinct(knots):
        raise Rejected(f"{witness.at('knots')}: expected one or more places, which increase strictly")
    if not (has_levels(first) and has_levels(second)):
        raise Rejected(f"{witness.place}: this rule needs two laws on a line, with means and distribution functions")
    levels = list(zip(reader(first)(knots), reader(second)(knots), strict=True))
    spend(60 * len(knots))
    start = one_sided(*(level.shortfall for level in levels[0]))
    end = one_sided(
        *(excess(at, knots[-1], law.mean()[0]) for at, law in zip(levels[-1], (first, second), strict=True))
    )
    inner = (stretch(b - a, *ends) for (a, b), ends in zip(pairwise(knots), pairwise(levels), strict=True))
    found = summed([start, *inner, end])
    return between(found.lower, found.upper)
