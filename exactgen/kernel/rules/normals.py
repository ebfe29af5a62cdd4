"""Two normal laws, drawn as mean + L·Z from the same standard noise Z, where L·Lᵀ is the covariance."""

from flint import arb

from exactgen.kernel.arithmetic.balls import enclosed, precise, real
from exactgen.kernel.arithmetic.norms import norm
from exactgen.kernel.arithmetic.numbers import Enclosure, root
from exactgen.kernel.laws.normal import Normal
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import between, bounds_w1, either_order


def _factor(law: Normal) -> list[list[arb]]:
    """Cholesky's: row i has i + 1 entries."""
    spend(law.dimension**3)
    rows: list[list[arb]] = []
    for i, given in enumerate(law.covariance):
        row: list[arb] = []
        rows.append(row)
        for j in range(i + 1):
            left = real(given[j]) - sum((a * b for a, b in zip(row, rows[j], strict=False)), arb(0))
            row.append(left / rows[j][j] if j < i else left.sqrt())
    return rows


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    one, other = either_order(first, second, Normal, Normal, witness)
    shifts = [a - b for a, b in zip(one.centre, other.centre, strict=True)]
    if one.covariance == other.covariance:
        return norm(shifts, ground)
    with precise():
        rows = ([a - b for a, b in zip(*pair, strict=True)] for pair in zip(_factor(one), _factor(other), strict=True))
        variances = [enclosed(sum((x * x for x in row), arb(0))) for row in rows]
    roots = (root(variance + shift * shift).upper for variance, shift in zip(variances, shifts, strict=True))
    return between(norm(shifts, ground).lower, norm(roots, "l1" if ground == "l1" else "l2").upper)
