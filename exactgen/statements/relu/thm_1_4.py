"""Theorem 1.4, which the paper takes from Gibbs and Su."""

from exactgen.kernel.arithmetic.norms import norm
from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.objects import Law
from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement


def wording(case: Case, first: Law, second: Law) -> None:
    case.assume("both laws have densities", all(isinstance(law, Histogram | Density) for law in (first, second)))
    case.assume("the laws have the same dimension", first.dimension == second.dimension)
    boxes = zip(first.bounding_box(), second.bounding_box(), strict=True)
    diameter = Enclosure.of(norm((max(a[1], b[1]) - min(a[0], b[0]) for a, b in boxes), "l2"))
    distance = case.measure("w1", first, second, ground="l2")
    case.conclude("W ≤ diam(Ω)·TV", distance <= diameter * case.measure("tv", first, second))


STATEMENT = Statement(
    title="Theorem 1.4",
    says="Total variation bounds W1 on a bounded set Ω, which is here the smallest box that holds both laws.",
    formula="W(μ, ν) ≤ diam(Ω)·TV(μ, ν)",
    verdict="certified",
    wording=wording,
    parameters={"first": Law, "second": Law},
)
