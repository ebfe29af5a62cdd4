"""On a line, W2² is the integral of the squared difference of the quantile functions."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.arrays import dot, length, times
from exactgen.kernel.arithmetic.numbers import PRECISION, ZERO, Enclosure, Q, bits, root, sqrt, summed, total
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.profiles import Profile
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import room_for, spend
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.lines.area import MAX_PRECISION
from exactgen.kernel.rules.lines.lines import line_profile, profile_of, with_fewer_copies
from exactgen.kernel.rules.lines.samples import in_order
from exactgen.kernel.rules.w2 import bounds_square
from exactgen.kernel.views import Curve


def _between_points(first: Points, second: Points) -> Q:
    """Between two neighbouring levels of either law, all the mass makes one move."""
    (xs, _, ours), (ys, _, theirs) = in_order(first), in_order(second)
    (xs, p), (ys, q) = (Points(zs[:, None], law.denominator).integers for zs, law in ((xs, first), (ys, second)))
    ours, theirs = times(ours, second.total), times(theirs, first.total)
    spend(8 * (len(xs) + len(ys)), size := 2 * (length(xs) + length(ys) + (p * q).bit_length()) + length(ours))
    room_for(3 * (len(xs) + len(ys)), size)
    cuts = np.sort(np.concatenate([ours, theirs]), kind="stable")
    starts = cuts[:-1][cuts[1:] > cuts[:-1]]
    i, j = (np.searchsorted(levels, starts, side="right") - 1 for levels in (ours, theirs))
    moves = (xs[i, 0].astype(object) * q - ys[j, 0].astype(object) * p) ** 2
    return dot(np.diff(starts, append=cuts[-1]), moves) / (first.total * second.total * (p * q) ** 2)


class _Piece(NamedTuple):
    """Up to the level `end`, the quantile at u is base + slope·u + gain·√(square + growth·u)."""

    end: Q
    base: Q
    slope: Q = ZERO
    gain: Q = ZERO
    square: Q = ZERO
    growth: Q = ZERO

    def radicand(self, u: Q) -> Q:
        return self.square + self.growth * u


def _pieces(profile: Profile) -> Iterator[_Piece]:
    """Where the density p is linear, with slope 2·bend, p² rises by 4·bend for each unit of mass."""
    for (left, right), (a, b), bend in profile.pieces():
        if a < b and (left == right or not bend):
            slope = (right - left) / (b - a)
            yield _Piece(b, left - slope * a, slope)
        elif a < b:
            p = (b - a) / (right - left) - bend * (right - left)
            yield _Piece(b, left - p / (2 * bend), ZERO, 1 / (2 * bend), p * p - 4 * bend * a, 4 * bend)


def _reciprocal(f: _Piece, g: _Piece, start: Q, end: Q, precision: int) -> Enclosure:
    """∫ du/√(P·R), for radicands that are not proportional."""
    from flint import arb

    from exactgen.kernel.arithmetic.balls import enclosed, precise, real

    spend(300, precision)
    with precise(precision + 32):
        ends = []
        for u in (start, end):
            x, y = (real(abs(b.growth) * a.radicand(u)).sqrt() for a, b in ((f, g), (g, f)))
            ends.append((x + y).log() if f.growth * g.growth > 0 else arb.atan2(x, y))
        return enclosed((ends[1] - ends[0]) / real(abs(f.growth * g.growth)).sqrt(), precision) * (
            2 if f.growth > 0 else -2
        )


def _between_profiles(ours: Profile, theirs: Profile, precision: int) -> Enclosure:
    """The terms are rationals, multiples of roots, and a logarithm or an angle where both densities slope."""
    rational, roots, others, start = [], defaultdict[Q, Q](Q), [], ZERO
    fs, gs = _pieces(ours), _pieces(theirs)
    f = g = _Piece(ZERO, ZERO)
    while start < 1:
        f, g = next(fs) if f.end == start else f, next(gs) if g.end == start else g
        end, base, slope = min(f.end, g.end), f.base - g.base, f.slope - g.slope
        spend(200 if f.gain or g.gain else 30, bits(end) + bits(base))
        a, b = base + slope * start, base + slope * end
        rational.append((end - start) * (a * (a + b) + b * b) / 3)
        for piece, sign in ((f, 1), (g, -1)):
            if piece.gain:
                rational.append(piece.gain**2 * (end - start) * piece.radicand((start + end) / 2))
                for u, apart, side in ((start, a, -sign), (end, b, sign)):  # ∫ 2·apart·gain·√P, by parts
                    share = (size := piece.radicand(u)) / piece.growth
                    roots[size] += side * piece.gain * share * (apart - 2 * slope * share / 5) * 4 / 3
        if f.gain and g.gain:
            factor = f.gain * g.gain / (2 * f.growth * g.growth)
            for u, side in ((start, 1), (end, -1)):
                p, r = f.radicand(u), g.radicand(u)
                roots[p * r] += side * factor * (g.growth * p + f.growth * r)
            if skew := g.growth * f.square - f.growth * g.square:
                others.append(_reciprocal(f, g, start, end, precision) * (factor * skew**2 / 2))
        start = end
    spend(20 * len(roots), precision)
    return total(rational) + summed([*others, *(sqrt(size, precision) * factor for size, factor in roots.items())])


def _near(law: Law, spacing: Q | None) -> tuple[Profile, Q]:
    """With fewer translates no point moves more than twice the mean move that W1 is charged."""
    if spacing is None or not law.offers(Curve):
        return line_profile(law), ZERO
    parts = [with_fewer_copies(strand, spacing) for strand in law.view(Curve).strands]
    square = total(4 * moved**2 / strand.mass for strand, moved in parts if moved)
    return profile_of([strand for strand, _ in parts]), root(square).upper


@bounds_square
def bound(first: Law, second: Law, witness: Record) -> Enclosure:
    precision = witness.integer("bits", 8, MAX_PRECISION) if "bits" in witness else PRECISION
    spacing = witness.positive("spacing") if "spacing" in witness else None
    if first.dimension != 1:
        raise Rejected(f"{witness.place}: this rule is about laws on a line")
    if first.offers(Points) and second.offers(Points):
        return Enclosure.exactly(_between_points(first.view(Points), second.view(Points)))
    (ours, moved), (theirs, more) = _near(first, spacing), _near(second, spacing)
    found = _between_profiles(ours, theirs, precision)
    return root(found).widened(moved + more) ** 2 if moved + more else found
