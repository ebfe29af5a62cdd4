"""Theorem 1 (b): a generator approximates the transport map."""

from exactgen.kernel.arithmetic.numbers import ONE, Q, greatest
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Law
from exactgen.kernel.terms.formula import Formula
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Many, Rational, Statement, Whole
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


def wording(case: Case, T: tuple[Formula, ...], target: Law, alpha: int, M: Q, eps: Q) -> None:
    d, cube = len(T), unit_cube(len(T))
    case.assume("T has one formula for each of the target's dimensions", target.dimension == d)
    assume_variables(case, T, d)
    assume_accuracy(case, eps, M)
    norm = greatest(*(holder_norm(case, part, cube, alpha + 1, "l1") for part in T))
    case.assume("T and its derivatives up to order α + 1 are within M", norm <= M)
    network = exhibit_network(case, d, d)
    case.conclude("the sup error is at most ε", case.measure("formula-error", network, *T, box=cube) <= eps)
    law = case.named("generated", Pushforward(network, cube))
    case.conclude("W1 to the target is at most ε", case.measure("w1", law, target, ground="linf") <= eps)
    conclude_class(case, network, cube, Sizes.of(d, alpha + 1, M, eps), ONE, ONE)


STATEMENT = Statement(
    title="Theorem 1 (b)",
    says="For each ε, one generator architecture comes within ε of the transport map for every pair of laws "
    "that meets Assumptions 1 to 3.",
    formula="max_z ‖g(z) − T(z)‖∞ ≤ ε, L = O(log 1/ε), p = O(d·ε^(−d/(α+1))), K = O(p·log 1/ε)",
    verdict="not-checkable",
    reason="its counterexample is a sequence of latent laws, and is only argued; see gan/thm-1b-corrected",
    errata=(
        Erratum(
            printed="One architecture serves all μ and ρ that meet Assumptions 1 to 3.",
            problem="Let μ be uniform and ρ have the density (k + 1)·z^k on [0, 1]. As k grows, nearly all of ρ lies "
            "in a vanishing interval, across which any transport map must take values nearly 1 apart. The networks of "
            "one architecture have a common Lipschitz constant, so they cannot follow.",
            repair="Fix ρ, ask that the map T exists (see gan/thm-1a), and let the constants depend on its norm M in "
            "H^(α+1).",
            impact="The uses of the theorem survive for a fixed ρ, where T exists.",
            evidence="argued",
        ),
        Erratum(
            printed="p = O(d·ε^(−d/(a+1))) in display (4).",
            problem="No quantity a is defined.",
            repair="Read α + 1, as in the proof.",
            impact="None.",
            evidence="argued",
            transcription=True,
        ),
    ),
)

CORRECTED = Statement(
    title="Theorem 1 (b), corrected",
    says="For uniform noise on the unit cube and a transport map T whose derivatives up to order β = α + 1 are within "
    "M, a generator with R = κ = 1 is within ε of T, and its law is within ε of the target. The constants are ours. "
    "That T carries ρ exactly to the target is not checked: both distances are bounded directly.",
    formula=f"‖g − T‖∞ ≤ ε, W1(g♯ρ, μ) ≤ ε, g ∈ G_NN(1, 1, 3ℓ + 15, 8d·(n + 1)^d, 12d·(n + 1)^d·(ℓ + 8)); {SIZES}",
    verdict="certified",
    wording=wording,
    parameters={"T": Many(Formula, 2), "target": Law, "alpha": Whole(1, 2), "M": Rational(), "eps": Rational()},
    exhibits={"network": Network},
)
