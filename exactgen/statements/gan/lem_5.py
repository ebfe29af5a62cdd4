"""Lemma 5: the generator approximation error."""

from exactgen.kernel.arithmetic.numbers import ONE, Q
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.network import Network
from exactgen.kernel.terms.regions import box_json
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Rational, Statement
from exactgen.statements.gan._networks import SIZES, Sizes, assume_accuracy, conclude_class, exhibit_network, unit_cube


def wording(case: Case, target: Density, M: Q, eps: Q) -> None:
    d, cube, sides = target.dimension, unit_cube(target.dimension), box_json(target.cube)
    case.assume("d ≤ 2", d <= 2)
    assume_accuracy(case, eps, M)
    case.assume("the density is bounded below", case.measure("minimum", target.formula, box=sides) > 0)
    network = exhibit_network(case, d, d)
    law = case.named("generated", Pushforward(network, cube))
    case.conclude("W1 to the target is at most ε", case.measure("w1", law, target, ground="linf") <= eps)
    conclude_class(case, network, cube, Sizes.of(d, 2, M, eps), ONE, ONE)


STATEMENT = Statement(
    title="Lemma 5",
    says="A generator of the size in Theorem 1 (b) comes within ε of the target in the IPM of H^β_∞, which W1 under "
    "the sup norm bounds for every β. Here the noise is uniform, α = 1, and M is the constant in the sizes.",
    formula=f"W1(g♯ρ, μ) ≤ ε, g ∈ G_NN(1, 1, 3ℓ + 15, 8d·(n + 1)^d, 12d·(n + 1)^d·(ℓ + 8)); {SIZES.replace('β', '2')}",
    verdict="certified",
    wording=wording,
    parameters={"target": Density, "M": Rational(), "eps": Rational()},
    exhibits={"network": Network},
    errata=(
        Erratum(
            printed="Appendix B bounds E f(g(z)) − E f(T(z)) by E‖g(z) − T(z)‖∞ for f in H^β.",
            problem="The step needs f in H^β_∞, and needs f outside X, which g may leave. "
            "The lemma also inherits the claim of Theorem 1 (b) to serve every ρ.",
            repair="Keep the subscript ∞, extend each f with the same Lipschitz constant, and fix ρ.",
            impact="None beyond that of Theorem 1.",
            evidence="argued",
        ),
    ),
)
