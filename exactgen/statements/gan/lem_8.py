"""Lemma 8: the covering number of the discriminators."""

from math import comb

from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.rules.classes.architectures import Architecture
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Kind, Rational, Statement, Whole
from exactgen.statements.gan.perturbation import ARCHITECTURE, assume_wide, gain

PARAMETERS: dict[str, Kind] = {**ARCHITECTURE, "K": Whole(1, 4096), "R": Rational(), "delta": Rational()}


def _covering_number(case: Case) -> Enclosure:
    case.assume("κ, B, R and δ are positive", all(value > 0 for value in case.values.values()))
    return case.measure("covering-number", **case.values)


def printed(case: Case, d: int, L: int, p: int, kappa: Q, B: Q, K: int, R: Q, delta: Q) -> None:
    number = _covering_number(case)
    case.conclude("N ≤ (L(pB + 2)(κp)^L/δ)^K", number <= (gain(L, p, kappa, B) * (kappa * p / delta)) ** K)


def corrected(case: Case, d: int, L: int, p: int, kappa: Q, B: Q, K: int, R: Q, delta: Q) -> None:
    assume_wide(case, d, p, kappa)
    slots = Architecture(d, L, p, kappa, B).slots
    case.assume("K ≤ P", slots >= K)
    number = _covering_number(case)
    steps = int(-(-gain(L, p, kappa, B).upper * kappa // delta))
    case.conclude("N ≤ C(P, K)·⌈κ/h⌉^K", number <= Enclosure.of(steps) ** K * comb(slots, K))


STATEMENT = Statement(
    title="Lemma 8",
    says="The discriminators F_NN(R, κ, L, p, K) on [−B, B]^d are covered by few sup-norm balls of radius δ.",
    formula="N(δ, F_NN, ‖·‖∞) ≤ (L(pB + 2)(κp)^L/δ)^K",
    scope="Our counterexamples have κp < 2 or d > p. At the sizes of Theorem 2 none is known for small δ, and the "
    "repair gives the same rate.",
    verdict="refuted",
    wording=printed,
    parameters=PARAMETERS,
    errata=(
        Erratum(
            printed="N ≤ (L(pB + 2)(κp)^L/δ)^K.",
            problem="With every parameter 1, ±x and ±1 give N(4/5) ≥ 4 > 15/4. It fails at small δ too, for d > p (d "
            "= 3, δ = 0.049: 81 > 61.3) or small κp. The proof rounds nothing up, ignores where the non-zero "
            "parameters lie, and uses gan/perturbation.",
            repair="For κp ≥ 2 and d ≤ p, round up, and choose K of the P places; centres may lie outside the class.",
            impact="None: log N gains at most K·log(2P).",
        ),
    ),
)

CORRECTED = Statement(
    title="Lemma 8, corrected",
    says="For κp ≥ 2 and d ≤ p, a grid on each choice of K of the P weights and biases covers the whole class.",
    formula="N(δ, F_NN, ‖·‖∞) ≤ C(P, K)·⌈κ/h⌉^K, h = δ/(L(pB + 2)(κp)^(L−1))",
    verdict="certified",
    wording=corrected,
    parameters=PARAMETERS,
)
