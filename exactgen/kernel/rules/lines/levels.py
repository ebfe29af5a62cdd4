"""W1 = ∫|F − G| on a line, from the two distribution functions and their integrals at some knots."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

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

Knot = tuple[Q, tuple[Level, ...]]  # a place, and the level of each law there
_HUGE = Q(2) ** 1000
_KEPT = 512  # bits; longer ends are rounded outward


class Reader(NamedTuple):
    """`Levels`, on a line."""

    levels: Callable[[Sequence[Q]], list[Level]]
    density: Callable[[Q, Q], Enclosure | None]


def _unknown(a: Q, b: Q) -> None:
    """Points have no density."""


def _of_points(law: Points) -> Reader:
    places, weights, running = in_order(law)
    rough = np.zeros(0) if places.dtype == object else places.astype(float, copy=False)

    def place(index: int) -> Q:
        return Q(places.item(index)) / law.denominator

    def counts(x: Q, guess: int) -> tuple[int, int]:
        """Of the points below x, and up to it. Floats only guess, to save the search."""
        if 0 < guess < len(places) and place(guess - 1) < x < place(guess):
            return guess, guess
        return bisect_left(range(len(places)), x, key=place), bisect_right(range(len(places)), x, key=place)

    def levels(knots: Sequence[Q]) -> list[Level]:
        spend(200 * len(knots), law.denominator.bit_length() + law.total.bit_length())
        guesses = np.searchsorted(rough, [float(min(max(x * law.denominator, -_HUGE), _HUGE)) for x in knots])
        before, after = zip(*map(counts, knots, guesses.tolist()), strict=True)
        cuts = np.union1d([0, len(places)], before).tolist()
        sums = dict(zip(cuts, accumulate(block_sums(weights, places, cuts[:-1]), initial=ZERO), strict=True))
        rows = (
            (Q(int(running[i])), Q(int(running[j])), x * int(running[i]) - sums[i] / law.denominator)
            for x, i, j in zip(knots, before, after, strict=True)
        )
        return [Level(*(Enclosure.exactly(value / law.total) for value in row)) for row in rows]

    return Reader(levels, _unknown)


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

    def density(a: Q, b: Q) -> Enclosure | None:
        """Within one piece it is linear."""
        if (after := bisect_right(profile.knots, a)) != bisect_left(profile.knots, b):
            return None
        tilt = abs(profile.bends[after - 1]) * (b - a) if 0 < after <= len(profile.bends) else ZERO
        return Enclosure.exactly((profile.at((a + b) / 2) - profile.at(a)) * 2 / (b - a)).widened(2 * tilt)

    return Reader(lambda knots: list(map(level, knots)), density)


def has_levels(law: Law) -> bool:
    if law.offers(Mixed):
        return all(has_levels(part) for _, part in law.view(Mixed).parts)
    return law.dimension == 1 and (law.offers(Levels) or has_profile(law))


def _of_law(law: Law) -> Reader:
    if law.offers(Levels):
        return Reader(partial(law.view(Levels).along, 0), partial(law.view(Levels).density, 0))
    if not law.offers(Mixed):
        return _of_profile(line_profile(law))
    parts = [(weight, _of_law(part)) for weight, part in law.view(Mixed).parts]

    def levels(knots: Sequence[Q]) -> list[Level]:
        found = [Level(*[Enclosure.exactly(0)] * 3)] * len(knots)
        for weight, read in parts:
            spend(30 * len(knots), bits(weight))
            found = [
                Level(*((a + b * weight).shortened(_KEPT) for a, b in zip(old, new, strict=True)))
                for old, new in zip(found, read.levels(knots), strict=True)
            ]
        return found

    def density(a: Q, b: Q) -> Enclosure | None:
        spend(30 * len(parts))
        known = [found * weight for weight, read in parts if (found := read.density(a, b))]
        return summed(known) if len(known) == len(parts) else None

    return Reader(levels, density)


def reader(law: Law) -> Reader:
    return _of_points(law.view(Points)) if law.offers(Points) else _of_law(law)


def levels_at(readers: Sequence[Reader], places: Sequence[Q]) -> list[Knot]:
    return list(zip(places, zip(*(read.levels(places) for read in readers), strict=True), strict=True))


def one_sided(one: Enclosure, other: Enclosure) -> Enclosure:
    """∫|f − g|, from the integrals of f ≥ 0 and g ≥ 0."""
    return Enclosure(abs(one - other).lower, one.upper + other.upper)


def stretch(readers: Sequence[Reader], start: Knot, end: Knot) -> Enclosure:
    """∫|F − G| between two knots, where F − G lies in [low, high]: there |·| lies below its chord."""
    (a, (f, g)), (b, (later_f, later_g)) = start, end
    net = (later_f.shortfall - f.shortfall) - (later_g.shortfall - g.shortfall)
    low, high = f.up_to.lower - later_g.below.upper, later_f.below.upper - g.up_to.lower
    if low < 0 < high and all(read.density is not _unknown for read in readers):
        ours, theirs = (read.density(a, b) for read in readers)
        if ours and theirs:  # F − G stays near its chord
            ends = (f.up_to - g.up_to).hull(later_f.below - later_g.below).widened((ours - theirs).width * (b - a) / 4)
            low, high = max(low, ends.lower), min(high, ends.upper)
    if low >= 0 or high <= 0:
        return abs(net)
    chord = (net * (high + low) - 2 * low * high * (b - a)).upper / (high - low)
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
    readers = reader(first), reader(second)
    found = levels_at(readers, knots)
    spend(100 * len(knots))
    start = one_sided(*(level.shortfall for level in found[0][1]))
    end = one_sided(*map(excess, found[-1][1], [knots[-1]] * 2, (first.mean()[0], second.mean()[0])))
    whole = summed([start, *(stretch(readers, *ends) for ends in pairwise(found)), end])
    return between(whole.lower, whole.upper)
