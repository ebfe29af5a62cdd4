"""The remark in section 1, that the depth has to go to infinity."""

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.networks.network import Network
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Statement, Whole
from exactgen.statements.relu._histograms import ON_A_SMALL_GRID, assume_equal_cells, exhibit_generator, law_of


def corrected(case: Case, n: int, s: int, target: Histogram) -> None:
    assume_equal_cells(case, target, n, 2)
    network = exhibit_generator(case, 2)
    case.conclude("L(Φ) = 2", case.measure("depth", network).equals(2))
    case.conclude("the width is at most n²·2^s", case.measure("width", network) <= n * n * 2**s)
    distance = case.measure("w1", law_of(case, network), target, ground="l2")
    case.conclude("W ≤ 1/(3n·2^s)", distance <= Q(1, 3 * n * 2**s))


STATEMENT = Statement(
    title="Section 1, the depth",
    says="The generator's depth has to go to infinity for its error to match that of d independent noises.",
    formula="W(Φ#U, p) → 0 needs L(Φ) → ∞",
    verdict="not-checkable",
    reason="No finite set of networks refutes a limit.",
    errata=(
        Erratum(
            printed="The depth has to go to infinity.",
            problem="Every polyline has depth 2: for n = 2, s = 3, Theorem 4.4's has width 32 and connectivity 97.",
            repair="Limit the size: depth 2 takes n²·2^s neurons, and depth s + 5 a number linear in s.",
            impact="None.",
            evidence="argued",
        ),
    ),
)

CORRECTED = Statement(
    title="Section 1, the depth, corrected",
    says="Depth 2 reaches the error of Theorem 4.4, at a width that is exponential in s.",
    formula="W(Φ#U, p) ≤ 1/(3n·2^s), L(Φ) = 2, width ≤ n²·2^s",
    verdict="certified",
    wording=corrected,
    parameters=ON_A_SMALL_GRID | {"s": Whole(1, 10)},
    exhibits={"network": Network},
)
