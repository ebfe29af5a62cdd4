"""Theorem 2.2, the paper's main result, and its form of order 1/n²."""

from exactgen.kernel.arithmetic.numbers import Enclosure, Q, root
from exactgen.kernel.laws.density import Density
from exactgen.kernel.networks.network import Network
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Kind, Rational, Statement
from exactgen.statements.relu._histograms import CELLS, ORDER, exhibit_generator, law_of
from exactgen.statements.relu.thm_2_1 import assume_lipschitz

PARAMETERS: dict[str, Kind] = {"n": CELLS, "s": ORDER, "target": Density, "lipschitz": Rational()}


def _distance(case: Case, n: int, s: int, target: Density, lipschitz: Q) -> Enclosure:
    case.assume("the density is on the unit square", target.dimension == 2)
    assume_lipschitz(case, target, lipschitz)
    network = exhibit_generator(case, 2)
    case.conclude("M(Φ) ≤ 88(n² + ns)", case.measure("connectivity", network) <= 88 * (n * n + n * s))
    case.conclude("L(Φ) = s + 5", case.measure("depth", network).equals(s + 5))
    return case.measure("w1", law_of(case, network), target, ground="l2")


def printed(case: Case, n: int, s: int, target: Density, lipschitz: Q) -> None:
    bound = root(2) * lipschitz / (2 * n) + root(8) / (n * 2**s)
    case.conclude("W ≤ Λ√2/(2n) + 2√2/(n·2^s)", _distance(case, n, s, target, lipschitz) <= bound)


def sharp(case: Case, n: int, s: int, target: Density, lipschitz: Q) -> None:
    bound = Enclosure.of(lipschitz) / (root(12) * n * n) + Q(1, 3 * n * 2**s)
    case.conclude("W ≤ Λ/(2√3·n²) + 1/(3n·2^s)", _distance(case, n, s, target, lipschitz) <= bound)


STATEMENT = Statement(
    title="Theorem 2.2",
    says="Every Λ-Lipschitz density p on the unit square is nearly the law of a ReLU network on one uniform number.",
    formula="W(Φ#U, p) ≤ Λ√2/(2n) + 2√2/(n·2^s), M(Φ) ≤ 88(n² + ns), L(Φ) = s + 5",
    verdict="certified",
    wording=printed,
    parameters=PARAMETERS,
    exhibits={"network": Network},
    errata=(
        Erratum(
            printed="The term Λ√2/(2n); s is not introduced.",
            problem="The proof reaches only Λ/n.",
            repair="No mass leaves its cell, which gives the smaller Λ/(2√3·n²) for every n, s ≥ 1 "
            "(relu/thm-2.2-sharp).",
            impact="None.",
            evidence="argued",
        ),
    ),
)

SHARP = Statement(
    title="Theorem 2.2, sharp",
    says="The cell averages of a Lipschitz density are within order 1/n² of it, and so is the generator built on them.",
    formula="W(Φ#U, p) ≤ Λ/(2√3·n²) + 1/(3n·2^s)",
    verdict="certified",
    wording=sharp,
    parameters=PARAMETERS,
    exhibits={"network": Network},
)
