"""W2 on a line: exactly from quantile functions, or from distribution functions at knots."""

from contextlib import suppress
from itertools import pairwise

import numpy as np

from exactgen.generators.landmarks import landmarks, middle
from exactgen.kernel.arithmetic.arrays import over_one_denominator
from exactgen.kernel.arithmetic.numbers import ZERO, Q, round_down
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.facts import Fact
from exactgen.kernel.laws.points import Points
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.lines.levels import reader
from exactgen.kernel.views import Curve
from exactgen.search.evidence import Evidence, far_end, joined
from exactgen.search.line import line_witnesses
from exactgen.search.w2.steps import rooted

FIRST_KNOTS, MOST_KNOTS = 1 << 7, 1 << 16
_MASS_BITS, _TAIL = 80, Q(1, 1 << 64)


def add_quantiles(evidence: Evidence, gap: Q) -> None:
    laws = evidence.first, evidence.second
    with suppress(LimitExceeded):
        for step in line_witnesses(*laws):
            if step.pop("rule") == "line" and ("spacing" not in step or any(law.offers(Curve) for law in laws)):
                evidence.keep(rooted("quantiles", *laws, step))
                if evidence.meets(gap):
                    return


class _Knots:
    """A law's levels at more and more places. They reach out until at most `tail` lies beyond, on each side."""

    def __init__(self, law: Law, tail: Q) -> None:
        self.law, self._read = law, reader(law).levels
        fresh = landmarks([law], 0, Q(1, 1000))
        self.levels = dict(zip(fresh, self._read(fresh), strict=True))
        for _ in range(400):
            low, high = min(self.levels), max(self.levels)
            reach = round_down(high - low or Q(1), 2) / 2
            fresh = [low - reach] * (self.levels[low].below.upper > tail)
            if not (fresh := fresh + [high + reach] * (1 - self.levels[high].up_to.lower > tail)):
                break
            self.levels.update(zip(fresh, self._read(fresh), strict=True))

    def refine(self, count: int) -> list[Q]:
        """Halve the stretches whose mass times squared width is largest."""
        while len(knots := sorted(self.levels)) < count:
            span, levels = knots[-1] - knots[0], self.levels
            sizes = [
                float((levels[b].below.lower - levels[a].up_to.upper) * ((b - a) / span) ** 2)
                for a, b in pairwise(knots)
            ]
            if (largest := max(sizes, default=0)) <= 0:
                break
            fresh = [middle(*ends) for ends, size in zip(pairwise(knots), sizes, strict=True) if 8 * size >= largest]
            levels.update(zip(fresh, self._read(fresh), strict=True))
        return knots

    def quantised(self, knots: list[Q]) -> Fact:
        """W2 to points: the atoms at the knots, and about the mean of each stretch between them."""
        places, masses, unit = [], [], Q(1, 1 << _MASS_BITS)
        for a, b in pairwise(knots):
            start, end = self.levels[a], self.levels[b]
            low, high = start.up_to.lower, end.below.lower
            share = (end.shortfall.lower - start.shortfall.lower - low * (b - a)) / (high - low) if high > low else ZERO
            places += [a, b - round_down(min(max(share, ZERO), b - a), 16)]
            masses += [low // unit, max(high, low) // unit]
        levels = np.maximum.accumulate(np.array([0, *map(int, masses), 1 << _MASS_BITS], dtype=object))
        (numerators, denominator), weights = over_one_denominator([*places, knots[-1]]), np.diff(levels)
        kept = weights * unit > 2 * _TAIL
        return self.against(Points(numerators[kept, None], denominator, weights[kept]), knots)

    def against(self, points: Points, knots: list[Q]) -> Fact:
        return rooted("quantile-levels", self.law, points, {"knots": list(map(str, knots))})


def add_levels(evidence: Evidence, gap: Q) -> None:
    """One law is read at knots; the other is points, or is replaced by some."""
    law, other = sorted((evidence.first, evidence.second), key=lambda one: one.offers(Points))
    if isinstance(other, Points):
        ours, theirs = _Knots(law, min(_TAIL, Q(int(other.weights[other.weights > 0].min()), 2 * other.total))), None
    else:
        ours, theirs = _Knots(law, _TAIL), _Knots(other, _TAIL)
    count = FIRST_KNOTS
    while True:
        if theirs:
            move = theirs.quantised(theirs.refine(count))
            points = far_end(move, other).view(Points)
            evidence.keep(
                joined(law, other, ours.against(points, ours.refine(min(count, max(FIRST_KNOTS, count // 4)))), move)
            )
        else:
            evidence.keep(ours.against(other.view(Points), ours.refine(count)))
        if evidence.meets(gap) or count == MOST_KNOTS:
            return
        factor = float(min(evidence.enclosure.width / (gap * evidence.enclosure.upper), Q(256))) ** (
            1 if theirs else 0.5
        )
        count = min(int(count * max(2, min(1.2 * factor, 16))), MOST_KNOTS)
