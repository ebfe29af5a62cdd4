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
    "O(log 1/ε) with O(ε^(−d/β)·log 1/ε) weights. The constants are ours, fixed for d ≤ 2 and β ≤ 3.",
    formula=f"‖f̂ − f‖∞ ≤ ε, L ≤ ℓ + 11 (3ℓ + 15 with weights ≤ 1), K ≤ 12·(n + 1)^d·(ℓ + 8); {SIZES}",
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
            printed="One architecture serves every f in H^β, with constants c and c′ that depend on d, β and f.",
            problem="If the constants depend on f, the architecture does too. One architecture needs a ball of "
            "functions.",
            repair="Let the constants depend on d, β and the radius M of the ball, as gan/lem-3 does.",
            impact="None: the paper applies the lemma on bounded sets of functions.",
            evidence="argued",
        ),
        Erratum(
            printed="All the weight parameters in the network constructed in Lemma 3 are bounded by 1.",
            problem="The usual construction has the weight 4 in each tooth, and slopes of order N in its partition of "
            "unity.",
            repair="Scale the teeth down (gan/multiplication). Halve any other layer until its weights are at most 1, "
            "and restore each factor 2 with one more layer; gan/lem-3 certifies this under weights=small.",
            impact="None: it costs O(log 1/ε) more layers.",
            evidence="argued",
        ),
    ),
)
