"""A polynomial density on a line: W1 is ∫|F − G|, and F − G is a polynomial between any two knots of G.

In the Bernstein basis of a piece, the mean of |F − G| lies between |mean of the coefficients| and the mean of their
sizes. The two agree unless the signs differ, so only pieces near a crossing are halved.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, bits, total
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.profiles import Profile, combined
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import between, bounds_w1
from exactgen.kernel.rules.lines.lines import line_profile
from exactgen.kernel.terms.polynomials import Table, bernstein_matrix
from exactgen.kernel.views import Polynomial

MAX_HALVINGS = 2000


def _primitive(law: Law) -> list[Q] | None:
    if not law.offers(Polynomial):
        return None
    return [ZERO, *(value / power for power, value in enumerate(law.view(Polynomial).coefficients, 1))]


def _minus(first: list[Q], second: list[Q]) -> Table:
    table = np.full(max(len(first), len(second)), ZERO)
    table[: len(first)] += first
    table[: len(second)] -= second
    return table


def _differences(primitive: list[Q], other: Law) -> Iterator[tuple[Q, Q, Table]]:
    """The ends of each piece, and the coefficients of F − G on it."""
    if (second := _primitive(other)) is not None:
        yield ZERO, ONE, _minus(primitive, second)
        return
    for (left, right), (a, b), bend in combined([line_profile(other), Profile([ZERO, ONE], [ZERO, ZERO])]).pieces():
        if left != right:
            slope = (b - a) / (right - left)
            own = [ZERO] if right <= 0 else [ONE] if left >= 1 else primitive
            yield (
                left,
                right,
                _minus(own, [a - slope * left + bend * left * right, slope - bend * (left + right), bend]),
            )


def _halves(weights: list[Q]) -> tuple[list[Q], list[Q]]:
    """De Casteljau's subdivision."""
    spend(40 + 2 * len(weights) ** 2, max(map(bits, weights)))
    rows = [weights]
    while len(rows[-1]) > 1:
        rows.append([(a + b) / 2 for a, b in pairwise(rows[-1])])
    return [row[0] for row in rows], [row[-1] for row in reversed(rows)]


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    halvings = witness.integer("halvings", 0, MAX_HALVINGS)
    law, other = (first, second) if _primitive(first) else (second, first)
    if (primitive := _primitive(law)) is None:
        raise Rejected(f"{witness.place}: this rule is about a polynomial density on a line")
    lowers, uppers = [], []
    for left, right, table in _differences(primitive, other):
        spend(2 * len(table) ** 2, max(map(bits, table)))
        parts = [(0, list(bernstein_matrix(len(table), left, right) @ table))]
        least, most = [], []
        while parts:
            depth, weights = parts.pop()
            if depth < halvings and min(weights) < 0 < max(weights):
                parts += [(depth + 1, half) for half in _halves(weights)]
            else:
                share = (right - left) / (len(weights) << depth)
                least.append(share * abs(sum(weights, ZERO)))
                most.append(share * sum(map(abs, weights), ZERO))
        lowers.append(total(least).lower)
        uppers.append(total(most).upper)
    return between(total(lowers).lower, total(uppers).upper)
