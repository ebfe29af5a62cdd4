"""The metric of the functions on ℝ with |f′| ≤ 1 and |f″| ≤ 1.

With D = F − G and h = ±f′, it is the largest ∫h·D over |h| ≤ 1 and Lip(h) ≤ 1. Let S be the primitive of D. For any
w that equals S outside the supports, ∫h·D = ∫h dw − ∫h′·(S − w), which is at most Var(w) + ∫|S − w|.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from math import comb
from operator import mul
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, bits, round_down, round_up, total
from exactgen.kernel.geometry.profiles import Profile, combined
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.lines.lines import line_profile
from exactgen.kernel.views import Polynomial

CARRIED_BITS = 400  # a longer running integral is rounded, and the change is charged


class Piece(NamedTuple):
    """D(left + t·width) = Σ coefficients[k]·t^k for t in [0, 1], inside one cell of the grid."""

    left: Q
    width: Q
    coefficients: list[Q]

    def moment(self, power: int) -> Q:
        """∫ t^power·D dx."""
        return self.width * sum((c / k for k, c in enumerate(self.coefficients, power + 1)), ZERO)


def polynomial_density(law: Law) -> list[Q] | None:
    """The coefficients of a density on [0, 1] that is shown to be a non-negative polynomial."""
    return list(law.view(Polynomial).coefficients) if law.offers(Polynomial) else None


class Difference:
    """F − G: a profile, plus on [0, 1] a polynomial that vanishes at both ends."""

    def __init__(self, first: Law, second: Law) -> None:
        profiles, self._polynomial = [], [ZERO, ZERO]
        for law, sign in ((first, 1), (second, -1)):
            if (density := polynomial_density(law)) is not None:
                profiles.append(Profile([ZERO, ONE], [ZERO, ONE * sign]))
                self._polynomial += [ZERO] * (len(density) + 1 - len(self._polynomial))
                self._polynomial[1] -= sign
                for power, coefficient in enumerate(density, 1):
                    self._polynomial[power] += sign * coefficient / power
            else:
                profiles.append(line_profile(law).scaled(sign))
        self._profile = combined(profiles)
        self.low, self.high = self._profile.knots[0], self._profile.knots[-1]

    def _shifted(self, left: Q) -> list[Q]:
        """The polynomial part in powers of x − left, to degree 2 at least."""
        coefficients = list(self._polynomial) if 0 <= left < 1 else [ZERO, ZERO]
        for first in range(len(coefficients) - 1):
            for k in reversed(range(first, len(coefficients) - 1)):
                coefficients[k] += left * coefficients[k + 1]
        return coefficients + [ZERO] * (3 - len(coefficients))

    def cells(self, count: int) -> list[list[Piece]]:
        """D on each of `count` equal cells between low and high."""
        spend(10 * count)
        cells: list[list[Piece]] = [[] for _ in range(count)]
        mesh, size = (self.high - self.low) / count, len(self._polynomial) + 2
        longest = max(map(bits, self._polynomial))
        for (start, end), (a, b), bend in self._profile.pieces():
            left = start
            while left < end:
                index = int((left - self.low) // mesh)
                right = min(end, self.low + (index + 1) * mesh, ZERO if left < 0 else ONE if left < 1 else end)
                spend(6 * size * size, size * (bits(left) + bits(right)) + bits(a) + bits(b) + bits(bend) + longest)
                slope, coefficients = (b - a) / (end - start) + bend * (left - end), self._shifted(left)
                coefficients[0] += a + (left - start) * slope
                coefficients[1] += slope + bend * (left - start)
                coefficients[2] += bend
                width = right - left
                cells[index].append(Piece(left, width, [c * width**k for k, c in enumerate(coefficients)]))
                left = right
        return cells


@cache
def _to_bernstein(degree: int) -> list[list[Q]]:
    return [[Q(comb(i, k), comb(degree, k)) for k in range(i + 1)] for i in range(degree + 1)]


def _mean_size(coefficients: Sequence[Q]) -> Q:
    """An upper bound on ∫|p| over [0, 1]: the mean size of p's Bernstein coefficients. Exact if they share a sign."""
    rows = _to_bernstein(len(coefficients) - 1)
    return sum((abs(sum(map(mul, row, coefficients), ZERO)) for row in rows), ZERO) / len(rows)


def pairings(difference: Difference, cells: Sequence[Sequence[Piece]]) -> Iterator[tuple[int, Q, Q]]:
    """For each piece: its cell, and ∫h·D for the h that falls from 1 to 0 across the cell, and the h that rises."""
    mesh = (difference.high - difference.low) / len(cells)
    for index, pieces in enumerate(cells):
        for piece in pieces:
            whole = piece.moment(0)
            rising = ((piece.left - difference.low - index * mesh) * whole + piece.width * piece.moment(1)) / mesh
            yield index, whole - rising, rising


def upper_bound(cells: Sequence[Sequence[Piece]], levels: Sequence[Q | None]) -> Q:
    """Var(w) + ∫|S − w|, where w is levels[i] on cell i, or follows S there if that is None."""
    costs, primitive, w = [], ZERO, ZERO
    for pieces, level in zip(cells, levels, strict=True):
        costs.append(abs((primitive if level is None else level) - w))
        for piece in pieces:
            if level is None:
                costs.append(piece.width * _mean_size(piece.coefficients))
            else:
                spend(len(piece.coefficients) ** 2, bits(level))
                rise = [piece.width * c / k for k, c in enumerate(piece.coefficients, 1)]
                costs.append(piece.width * _mean_size([primitive - level, *rise]))
            primitive += piece.moment(0)
            if bits(primitive) > CARRIED_BITS:  # as if D had an atom here, which moves ∫h·D by at most its mass
                costs.append(primitive - (primitive := round_down(primitive)))
        w = primitive if level is None else level
    costs.append(abs(primitive - w))
    return total(round_up(cost) if bits(cost) > CARRIED_BITS else cost for cost in costs).upper


def lower_bound(difference: Difference, cells: Sequence[Sequence[Piece]], slopes: Sequence[Q]) -> Q:
    """∫h·D, for the piecewise-linear h with these values at the ends of the cells."""
    spend(4 * sum(map(len, cells)), max(map(bits, slopes)))
    terms = (slopes[i] * falling + slopes[i + 1] * rising for i, falling, rising in pairings(difference, cells))
    return total(round_down(term) if bits(term) > CARRIED_BITS else term for term in terms).lower


def enclosure(difference: Difference, slopes: Sequence[Q], levels: Sequence[Q | None]) -> Enclosure:
    cells = difference.cells(len(levels))
    return Enclosure(max(ZERO, lower_bound(difference, cells, slopes)), upper_bound(cells, levels))
