"""Theorem 4.4, and its sharp constant."""

from exactgen.kernel.arithmetic.numbers import Enclosure, Q, root
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.networks.network import Network
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Statement
from exactgen.statements.relu._histograms import ON_A_GRID, assume_equal_cells, exhibit_generator, law_of


def _distance(case: Case, n: int, s: int, target: Histogram) -> Enclosure:
    assume_equal_cells(case, target, n, 2)
    network = exhibit_generator(case, 2)
    case.conclude("M(Ψ) < 88(n² + ns)", case.measure("connectivity", network) < 88 * (n * n + n * s))
    case.conclude("L(Ψ) = s + 5", case.measure("depth", network).equals(s + 5))
    return case.measure("w1", law_of(case, network), target, ground="l2")


def printed(case: Case, n: int, s: int, target: Histogram) -> None:
    case.conclude("W ≤ 2√2/(n·2^s)", _distance(case, n, s, target) <= root(8) / (n * 2**s))


def sharp(case: Case, n: int, s: int, target: Histogram) -> None:
    distance, third = _distance(case, n, s, target), Q(1, 3 * n * 2**s)
    case.conclude("W ≤ 1/(3n·2^s)", distance <= third)
    case.conclude("W ≥ (1 − 4/2^s)/(3n·2^s)", distance >= (1 - Q(4, 2**s)) * third)


STATEMENT = Statement(
    title="Theorem 4.4",
    says="Every n×n histogram p with positive weights is nearly the law of a small ReLU network on one uniform number.",
    formula="W(Ψ#U, p) ≤ 2√2/(n·2^s), M(Ψ) < 88(n² + ns), L(Ψ) = s + 5",
    verdict="certified",
    wording=printed,
    parameters=ON_A_GRID,
    exhibits={"network": Network},
    errata=(
        Erratum(
            printed="Φ, U(P_r), p_r, and a garbled range for r₁.",
            problem="Φ and p_r are undefined, and the masses are under U.",
            repair="Read Ψ, U, f_r, and r₁ < 2^(s−1).",
            impact="None.",
            evidence="argued",
            transcription=True,
        ),
    ),
)

SHARP = Statement(
    title="Theorem 4.4, sharp",
    says="The same construction has the constant 1/3 in place of 2√2, and for large s it has no smaller one.",
    formula="(1 − 4/2^s)/(3n·2^s) ≤ W(Ψ#U, p) ≤ 1/(3n·2^s)",
    scope="The lower bound is for this network only.",
    verdict="certified",
    wording=sharp,
    parameters=ON_A_GRID,
    exhibits={"network": Network},
)
