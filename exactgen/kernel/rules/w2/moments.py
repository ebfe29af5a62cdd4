"""W2 from W1, and from means and covariances."""

from collections.abc import Sequence

from flint import fmpq, fmpq_mat

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, longest_bits, root, summed
from exactgen.kernel.errors import Rejected
from exactgen.kernel.facts import Fact
from exactgen.kernel.laws.normal import Normal
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law, Means
from exactgen.kernel.records import Record, rationals
from exactgen.kernel.rules.distances import either_order
from exactgen.kernel.rules.w2 import bounds_square, bounds_w2, squared_diameter
from exactgen.kernel.views import Covariances


@bounds_w2
def from_w1(first: Law, second: Law, witness: Record, premise: Fact) -> Enclosure:
    """The mean move is at most its root mean square, and the mean square at most the mean times the longest move."""
    w1 = Fact.about(premise, "w1", first, second, ground="l2").enclosure
    if not w1.upper:
        return w1
    longest = root(squared_diameter(first.bounding_box(), second.bounding_box()))
    return Enclosure(w1.lower, root(longest * w1.upper).upper)


@bounds_square
def spreads(first: Law, second: Law, witness: Record) -> Enclosure:
    """On each axis the correlation is at most 1, and it is 0 between independent draws."""
    terms, means = [], zip(first.view(Means).values, second.view(Means).values, strict=True)
    for axis, (here, there) in enumerate(means):
        a, b = (law.view(Covariances).of(axis, axis) for law in (first, second))
        terms.append((here - there) ** 2 + a + b - 2 * root(a * b).hull(Enclosure.exactly(0)))
    return summed(terms)


def _matrix(rows: Sequence[Sequence[Q]]) -> fmpq_mat:
    size = len(rows)
    spend(size**4 // 8 + 10 * size**2, max(map(longest_bits, rows)))
    return fmpq_mat([[fmpq(int(x.numerator), int(x.denominator)) for x in row] for row in rows])


def _trace(matrix: fmpq_mat) -> Q:
    return sum((Q(int(matrix[k, k].p), int(matrix[k, k].q)) for k in range(matrix.nrows())), ZERO)


def _is_semidefinite(matrix: fmpq_mat) -> bool:
    """Symmetric, with no eigenvalue below 0: det(t·I + M) has no negative coefficient."""
    return matrix == matrix.transpose() and all(term >= 0 for term in (-matrix).charpoly().coeffs())


@bounds_square
def normals(first: Law, second: Law, witness: Record) -> Enclosure:
    """With T positive definite, 2x·y ≤ xᵀTx + yᵀT⁻¹y; and Y = TX + noise is a coupling if B − TAT is a covariance."""
    one, other = either_order(first, second, Normal, Normal, witness)
    rows = [rationals(row, witness.at("map"), one.dimension) for row in witness.sequence("map", one.dimension)]
    a, b, t = map(_matrix, (one.covariance, other.covariance, rows))
    if not (_is_semidefinite(t) and t.det() != 0 and _is_semidefinite(b - t * a * t)):
        raise Rejected(f"{witness.at('map')}: expected a positive definite map that overshoots in no direction")
    apart = sum(((x - y) ** 2 for x, y in zip(one.centre, other.centre, strict=True)), _trace(a + b))
    return Enclosure(apart - _trace(t * a + t.solve(b)), apart - 2 * _trace(t * a))
