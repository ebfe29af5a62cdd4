"""Lemma 5: the generator approximation error."""

from collections.abc import Callable

from exactgen.kernel.arithmetic.numbers import ONE, Enclosure, Q, greatest
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.network import Network
from exactgen.kernel.terms.derivatives import derivative
from exactgen.kernel.terms.formula import call
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Rational, Statement
from exactgen.statements.gan._maps import assume_at_least, cube
from exactgen.statements.gan._networks import SIZES, Sizes, assume_accuracy, conclude_class, exhibit_network, unit_cube


def map_bound(measure: Callable[..., Enclosure], target: Density, tau: Q) -> Enclosure:
    """At least each derivative, up to order 2, of the Knothe–Rosenblatt map to a density that is at least τ.

    The map seldom has a formula, so the bound comes from the density. It is derived in docs/kernel/statements.md.
    """
    f, box, u = target.formula, cube(target.names), 1 / tau
    a = measure("lipschitz", call("log", f), box=box, ground="l1")
    if target.dimension == 1:
        return greatest(u, a * u**2)
    least = measure("minimum", f, box=box)
    r = measure("maximum", f, box=box) / least
    c = measure("lipschitz", derivative(f, target.names[0]), box=box, ground="l1") / least
    return greatest(u, a * u**2, r, a * r**2, (a * 2 + a**2 * r / 2) * u, (c / 2 + a**2 * Q(5, 2) + a**3 / 4) * u**2)


def _generated(case: Case, target: Density, M: Q, eps: Q) -> None:
    d, box = target.dimension, unit_cube(target.dimension)
    network = exhibit_network(case, d, d)
    law = case.named("generated", Pushforward(network, box))
    case.conclude("W1 to the target is at most ε", case.measure("w1", law, target, ground="linf") <= eps)
    conclude_class(case, network, box, Sizes.of(d, 2, M, eps), ONE, ONE)


def wording(case: Case, target: Density, tau: Q, M: Q, eps: Q) -> None:
    case.assume("d ≤ 2", target.dimension <= 2)
    assume_accuracy(case, eps, M)
    assume_at_least(case, target, tau)
    case.assume("the bound on T's derivatives up to order 2 is within M", map_bound(case.measure, target, tau) <= M)
    _generated(case, target, M, eps)


def any_map(case: Case, target: Density, M: Q, eps: Q) -> None:
    case.assume("d ≤ 2", target.dimension <= 2)
    assume_accuracy(case, eps, M)
    case.assume("the density is bounded below", case.measure("minimum", target.formula, box=cube(target.names)) > 0)
    _generated(case, target, M, eps)


STATEMENT = Statement(
    title="Lemma 5",
    says="If p_μ ≥ τ, and its slopes keep the Knothe-Rosenblatt map T within M in H², a generator comes within ε of μ "
    f"in W1 under the sup norm. That bounds the IPM of H^β_∞ for every β. Here β = 2 in {SIZES}.",
    formula="W1(g♯ρ, μ) ≤ ε, g ∈ G_NN(1, 1, 3ℓ + 15, 8d·(n + 1)^d, 12d·(n + 1)^d·(ℓ + 8))",
    scope="Uniform noise, α = 1, d ≤ 2, and our constants.",
    verdict="certified",
    wording=wording,
    parameters={"target": Density, "tau": Rational(), "M": Rational(), "eps": Rational()},
    exhibits={"network": Network},
    errata=(
        Erratum(
            printed="Appendix B takes f in H^β.",
            problem="It needs H^β_∞, needs f outside X, and inherits gan/thm-1b.",
            repair="Keep the subscript, extend f with the same Lipschitz constant, and fix ρ.",
            impact="None.",
            evidence="argued",
        ),
    ),
)

ANY_MAP = Statement(
    title="Lemma 5, with nothing assumed of the map",
    says="The conclusion of gan/lem-5, for an M of one's choice.",
    formula=STATEMENT.formula,
    scope="M is not tied to the target, so this is not true of every instance.",
    verdict="certified",
    wording=any_map,
    parameters={"target": Density, "M": Rational(), "eps": Rational()},
    exhibits={"network": Network},
)
