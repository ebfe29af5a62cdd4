"""Theorem 1 (b): a generator approximates the transport map."""

from typing import Any, cast

from exactgen.kernel.arithmetic.numbers import ONE, Q, greatest
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.classes.approximation import VARIABLES
from exactgen.kernel.terms.derivatives import derivative
from exactgen.kernel.terms.formula import Formula
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Kind, Many, Rational, Statement, Whole
from exactgen.statements.gan._maps import assume_at_least, assume_smooth_and_positive, bijection, equal
from exactgen.statements.gan._networks import (
    SIZES,
    Sizes,
    assume_accuracy,
    assume_variables,
    conclude_class,
    exhibit_network,
    holder_norm,
    unit_cube,
)

_PARAMETERS: dict[str, Kind] = {
    "T": Many(Formula, 2),
    "target": Law,
    "alpha": Whole(1, 2),
    "M": Rational(),
    "eps": Rational(),
}


def density_of(target: Law) -> Density | None:
    """A smooth bijection gives a continuous density, and the uniform law is the only histogram that has one."""
    if isinstance(target, Histogram) and target.is_standard and (target.weights == target.weights.flat[0]).all():
        return Density(Formula(ONE), target.dimension)
    return target if isinstance(target, Density) else None


def _assume_smooth(case: Case, T: tuple[Formula, ...], target: Law, alpha: int, M: Q, eps: Q) -> None:
    case.assume("T has one formula for each of the target's dimensions", target.dimension == len(T))
    assume_variables(case, T, len(T))
    assume_accuracy(case, eps, M)
    norm = greatest(*(holder_norm(case, part, unit_cube(len(T)), alpha + 1, "l1") for part in T))
    case.assume("T and its derivatives up to order α + 1 are within M", norm <= M)


def _assume_carries(case: Case, T: tuple[Formula, ...], density: Density) -> None:
    """T♯U = μ just if p_μ(T)·det DT is constant. That is positive, so its square will do, which has fewer roots."""
    assume_smooth_and_positive(case, "p_μ", density)  # so the derivatives below are defined on all of the cube
    names = VARIABLES[: len(T)]
    jacobian = bijection(case, case.assume, "T", T, names, is_gradient=False)
    square = (density.formula.substitute(**dict(zip(density.names, T, strict=True))) * jacobian) ** 2
    for name in names:
        case.assume(f"T♯ρ = μ: p_μ(T)·det DT does not vary with {name}", equal(case, derivative(square, name), 0))


def _approximated(case: Case, T: tuple[Formula, ...], target: Law, alpha: int, M: Q, eps: Q) -> None:
    d, cube = len(T), unit_cube(len(T))
    network = exhibit_network(case, d, d)
    case.conclude("the sup error is at most ε", case.measure("formula-error", network, *T, box=cube) <= eps)
    law = case.named("generated", Pushforward(network, cube))
    case.conclude("W1 to the target is at most ε", case.measure("w1", law, target, ground="linf") <= eps)
    conclude_class(case, network, cube, Sizes.of(d, alpha + 1, M, eps), ONE, ONE)


def corrected(case: Case, T: tuple[Formula, ...], target: Law, tau: Q, **sizes: Any) -> None:
    _assume_smooth(case, T, target, **sizes)
    density = density_of(target)
    case.assume("the target is a density formula, or uniform on the cube", density is not None)
    assume_at_least(case, cast(Density, density), tau)
    _assume_carries(case, T, cast(Density, density))
    _approximated(case, T, target, **sizes)


def any_map(case: Case, **parameters: Any) -> None:
    _assume_smooth(case, **parameters)
    _approximated(case, **parameters)


STATEMENT = Statement(
    title="Theorem 1 (b)",
    says="For each ε, one generator architecture comes within ε of the transport map for every pair of laws "
    "that meets Assumptions 1 to 3.",
    formula="max_z ‖g(z) − T(z)‖∞ ≤ ε, L = O(log 1/ε), p = O(d·ε^(−d/(α+1))), K = O(p·log 1/ε)",
    verdict="not-checkable",
    reason="It is false, by an argument about a sequence of latent laws.",
    errata=(
        Erratum(
            printed="One architecture serves all μ and ρ.",
            problem="From the density (k + 1)·z^k to the uniform law, T must move by nearly 1 across a vanishing "
            "interval, but one architecture has bounded slopes.",
            repair="Fix ρ, assume T, and let the constants depend on its norm M.",
            impact="None for a fixed ρ, where T exists.",
            evidence="argued",
        ),
        Erratum(
            printed="a + 1, in display (4).",
            problem="No a is defined.",
            repair="Read α + 1.",
            impact="None.",
            evidence="argued",
            transcription=True,
        ),
    ),
)

CORRECTED = Statement(
    title="Theorem 1 (b), corrected",
    says="If a triangular map T carries the uniform law on the cube to a density p_μ ≥ τ, and its derivatives up to "
    f"order β = α + 1 are within M, a generator is within ε of T, and its law within ε of μ. Here {SIZES}.",
    formula="‖g − T‖∞ ≤ ε, W1(g♯ρ, μ) ≤ ε, g ∈ G_NN(1, 1, 3ℓ + 15, 8d·(n + 1)^d, 12d·(n + 1)^d·(ℓ + 8))",
    scope="Uniform noise, d ≤ 2, and our constants.",
    verdict="certified",
    wording=corrected,
    parameters=_PARAMETERS | {"tau": Rational()},
    exhibits={"network": Network},
)

ANY_MAP = Statement(
    title="Theorem 1 (b), for any smooth map",
    says="The conclusion of gan/thm-1b-corrected, with both distances bounded directly.",
    formula=CORRECTED.formula,
    scope="That T carries ρ to μ is not checked.",
    verdict="certified",
    wording=any_map,
    parameters=_PARAMETERS,
    exhibits={"network": Network},
)
