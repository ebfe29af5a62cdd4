"""The metric of a finite class of networks, and its mean on samples."""

from collections.abc import Sequence
from operator import sub

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, bits, greatest
from exactgen.kernel.errors import Rejected
from exactgen.kernel.facts import Measured
from exactgen.kernel.geometry.halvings import Trees
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Object, expect_law
from exactgen.kernel.records import Record
from exactgen.kernel.rules import exactly_these
from exactgen.kernel.rules.classes.expectations import expectation
from exactgen.kernel.rules.classes.reading import critics, listed
from exactgen.kernel.rules.classes.sampling import mean_largest_average, read_table


def ipm(about: Sequence[Object], claim: Record) -> Measured:
    """The integral probability metric of finitely many networks and their negatives: max_i |E_μ f_i − E_ν f_i|."""
    first, second = (expect_law(law, claim.at("of")) for law in exactly_these(about[:2], 2, claim))
    if first.dimension != second.dimension:
        raise Rejected(f"{claim.place}: the laws have dimensions {first.dimension} and {second.dimension}")
    networks = critics(about[2:], claim.at("of"), first.dimension)
    with Trees(claim) as trees:
        gaps = [abs(expectation(network, first, trees) - expectation(network, second, trees)) for network in networks]
    return Measured(greatest(*gaps), f"the IPM of the class {listed(2, len(about))} between {{0}} and {{1}}")


def expected_ipm(about: Sequence[Object], claim: Record) -> Measured:
    """E d_F(μ̂_n, μ) for a finite symmetric class F and a law μ on finitely many atoms."""
    rows, weights, draws, wording = read_table(about, claim)
    means, whole = [ZERO] * len(rows[0]), sum(weights)
    for row, weight in zip(rows, weights, strict=True):
        spend(4 * len(row), max(map(bits, means)) + max(map(bits, row)))
        means = [mean + value * weight / whole for mean, value in zip(means, row, strict=True)]
    spend(len(rows) * len(means), max(map(bits, means)))
    centred = [tuple(map(sub, row, means)) for row in rows]
    value = mean_largest_average(zip(centred, weights, strict=True), draws)
    return Measured(Enclosure.exactly(value), f"the mean IPM between sample and law, of {wording}")


def rademacher(about: Sequence[Object], claim: Record) -> Measured:
    """E sup_f (1/n)·Σ ξ_i·f(x_i), with fair signs ξ_i, for a finite symmetric class and a law on atoms."""
    rows, weights, draws, wording = read_table(about, claim)
    signed = [*rows, *(tuple(-value for value in row) for row in rows)]
    value = mean_largest_average(zip(signed, weights * 2, strict=True), draws)
    return Measured(Enclosure.exactly(value), f"the Rademacher complexity of {wording}")
