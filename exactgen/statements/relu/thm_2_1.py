"""Theorem 2.1: a histogram near a Lipschitz density."""

from exactgen.halving.integrals import moment_tree
from exactgen.kernel.arithmetic.numbers import Q, root
from exactgen.kernel.geometry.halvings import Tree
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.terms.regions import box_json
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Rational, Statement
from exactgen.statements.relu._histograms import CELLS, UNIT, assume_equal_cells


def assume_lipschitz(case: Case, target: Density, lipschitz: Q) -> None:
    """The density is max(f, 0)/total, which is no steeper than f/total."""
    cube = box_json(dict.fromkeys(target.formula.variables, UNIT))
    slope = case.measure("lipschitz", case.named("formula", target.formula), box=cube, ground="l2")
    total = target.moment((), Tree(moment_tree(target)))  # any tree gives true bounds
    case.assume("the density is Λ-Lipschitz", slope / total <= lipschitz)


def wording(case: Case, n: int, target: Density, lipschitz: Q) -> None:
    assume_lipschitz(case, target, lipschitz)
    histogram, d = case.exhibit("histogram"), target.dimension
    assume_equal_cells(case, histogram, n, d)
    case.conclude("TV ≤ Λ√d/(2n)", case.measure("tv", target, histogram) <= root(d) * lipschitz / (2 * n))


STATEMENT = Statement(
    title="Theorem 2.1",
    says="A Λ-Lipschitz density p on the unit cube is near a histogram q with n cells per side and positive weights.",
    formula="TV(p, q) ≤ Λ√d/(2n)",
    verdict="certified",
    wording=wording,
    parameters={"n": CELLS, "target": Density, "lipschitz": Rational()},
    exhibits={"histogram": Histogram},
    errata=(
        Erratum(
            printed="The cell averages are positive, by finite entropy.",
            problem="p = 8ρ(x − 1/2) has finite entropy, and averages 0 and 2 for n = 2.",
            repair="Use continuity and full support; or mix in some uniform law, as the averages are within "
            "Λ√d/(4√3·n).",
            impact="None.",
            evidence="argued",
        ),
    ),
)
