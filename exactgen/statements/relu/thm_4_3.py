"""Theorem 4.3: a histogram that does not depend on x."""

from exactgen.kernel.arithmetic.numbers import root
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.networks.network import Network
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Statement
from exactgen.statements.relu._histograms import ON_A_GRID, assume_equal_cells, exhibit_generator, law_of


def assume_one_column(case: Case, target: Histogram, n: int) -> None:
    assume_equal_cells(case, target, n, 2)
    case.assume("the weights do not depend on x", bool((target.weights == target.weights[0]).all()))


def wording(case: Case, n: int, s: int, target: Histogram) -> None:
    assume_one_column(case, target, n)
    network = exhibit_generator(case, 2)
    case.conclude("M(Φ) ≤ 6n + 24s + 2", case.measure("connectivity", network) <= 6 * n + 24 * s + 2)
    case.conclude("L(Φ) = s + 3", case.measure("depth", network).equals(s + 3))
    case.conclude("W ≤ 2√2/2^s", case.measure("w1", law_of(case, network), target, ground="l2") <= root(8) / 2**s)


STATEMENT = Statement(
    title="Theorem 4.3",
    says="An n×n histogram p whose weights depend on y alone is nearly the law of a network on one uniform number.",
    formula="W(Φ#U, p) ≤ 2√2/2^s, M(Φ) ≤ 6n + 24s + 2, L(Φ) = s + 3",
    verdict="certified",
    wording=wording,
    parameters=ON_A_GRID,
    exhibits={"network": Network},
    errata=(
        Erratum(
            printed="The proof has p_X, and (3) has U(P_r).",
            problem="p_X is uniform, and conditioning multiplies the mass by 2^(s−1).",
            repair="Read p_Y and U.",
            impact="None.",
            evidence="argued",
        ),
    ),
)
