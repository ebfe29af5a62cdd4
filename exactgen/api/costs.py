"""Optimal transport under any matrix of costs."""

import warnings
from fractions import Fraction
from typing import Any

from exactgen.api.bounds import formatted
from exactgen.api.couplings import Coupled
from exactgen.formats import values
from exactgen.formats.costs import marginal_of, matrix_of
from exactgen.formats.readings import Reading
from exactgen.kernel.arithmetic.numbers import ONE, Q, to_fraction
from exactgen.kernel.facts import Witness
from exactgen.search.claims import claimed
from exactgen.search.costs import coupling_fact

ROUNDING = Q(1, 10**6)  # masses that were divided by their sum in float32 add up to 1 within this


class Transport(Coupled):
    """The least cost of a plan: a `Result`, with its `plan` and `potentials`.

    `totals` are the sums of the two lists of masses as they were given, and `total` is the mass that the plan moves.
    """

    totals: tuple[Fraction, ...]
    total = property(lambda self: Fraction(self.fact.subject.options.get("total", 1)))

    def __str__(self) -> str:
        return f"The least cost of moving a mass of {self.total} is {self.in_words()}"


def transport(a: Any, b: Any, cost: Any, *, total: Any = None) -> Transport:
    """The least Σ P[i, j]·cost[i][j] over plans P ≥ 0 whose row sums are `a` and whose column sums are `b`, exactly.

    Masses count up to scale: each list is scaled to add up to `total`, which is 1 unless it is given. If that is more
    than a matter of rounding, a warning says so. An empty list stands for equal masses.

    >>> result = transport([1, 0, 0], [0, 0, 1], [[0, 1, 1], [1, 0, 1], [1, 1, 0]])
    >>> result.upper, result.plan
    (Fraction(1, 1), [(0, 2, Fraction(1, 1))])
    """
    matrix, moved = matrix_of(cost), ONE if total is None else values.positive(total, "total")
    laws, sums = zip(*(marginal_of(masses, axis, cost, matrix) for axis, masses in enumerate((a, b))), strict=True)
    totals = [found or ONE for found in sums]
    if total is None and any(abs(found - 1) > ROUNDING for found in totals):
        one, other = (formatted(to_fraction(found), ".9g") for found in totals)
        warnings.warn(
            f"the masses a add up to {one} and b to {other}; each list was scaled to 1, so the cost is per unit of "
            f"mass. Say total=1 to confirm that, or total={one} for the cost of all the mass of a, as in ot.emd2",
            stacklevel=2,
        )
    options: Witness = {"cost": "matrix"} | ({} if moved == 1 else {"total": str(moved)})
    named = {"first": Reading(laws[0]), "second": Reading(laws[1]), "cost": Reading(matrix)}
    result = Transport(claimed(coupling_fact([*laws, matrix], options)), "transport", named, **options)
    result.totals = tuple(map(to_fraction, totals))
    return result
