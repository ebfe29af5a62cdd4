"""Lemma 3: Yarotsky's approximation of smooth functions on the unit cube."""

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.networks.network import Network
from exactgen.kernel.terms.formula import Formula
from exactgen.statements.cases import Case
from exactgen.statements.definition import Choice, Erratum, Rational, Statement, Whole
from exactgen.statements.gan._networks import (
    SIZES,
    Sizes,
    assume_accuracy,
    assume_variables,
    conclude_weights,
    exhibit_network,
    holder_norm,
    unit_cube,
)


def wording(case: Case, f: Formula, d: int, beta: int, M: Q, eps: Q, weights: str) -> None:
    assume_variables(case, [f], d)
    assume_accuracy(case, eps, M)
    case.assume("f and its derivatives up to order β are within M", holder_norm(case, f, unit_cube(d), beta, "l1") <= M)
    network, sizes = exhibit_network(case, d, 1), Sizes.of(d, beta, M, eps)
    case.conclude("the sup error is at most ε", case.measure("formula-error", network, f, box=unit_cube(d)) <= eps)
    conclude_weights(case, network, sizes)
    if weights == "small":
        case.conclude("no weight exceeds 1", case.measure("largest-weight", network) <= 1)
        case.conclude("L ≤ 3·(ℓ + 5)", case.measure("depth", network) <= 3 * (sizes.digits + 5))
    else:
        case.conclude("L ≤ ℓ + 11", case.measure("depth", network) <= sizes.digits + 11)


STATEMENT = Statement(
    title="Lemma 3",
    says="A function on [0, 1]^d whose derivatives up to order β are within M is within ε of a ReLU network of depth "
    f"O(log 1/ε) with O(ε^(−d/β)·log 1/ε) weights. Here {SIZES}.",
    formula="‖f̂ − f‖∞ ≤ ε, L ≤ ℓ + 11 (3ℓ + 15 with weights ≤ 1), K ≤ 12·(n + 1)^d·(ℓ + 8)",
    scope="Our constants, for d ≤ 2 and β ≤ 3.",
    verdict="certified",
    wording=wording,
    parameters={
        "f": Formula,
        "d": Whole(1, 2),
        "beta": Whole(1, 3),
        "M": Rational(),
        "eps": Rational(),
        "weights": Choice("any", "small"),
    },
    exhibits={"network": Network},
    errata=(
        Erratum(
            printed="One architecture, with constants that depend on f.",
            problem="Then the architecture does too.",
            repair="Let them depend on the radius M of a ball of functions, which is all that is used.",
            impact="None.",
            evidence="argued",
        ),
        Erratum(
            printed="All weights are at most 1.",
            problem="Teeth have the weight 4, and the partition of unity slopes of order N.",
            repair="Scale the teeth (gan/multiplication). Halve other layers, and double back in O(log 1/ε) more "
            "(certified with weights=small).",
            impact="None.",
            evidence="argued",
        ),
    ),
)
