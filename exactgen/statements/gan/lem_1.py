"""Lemma 1: the Monge map."""

from exactgen.kernel.laws.density import Density
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Statement
from exactgen.statements.gan._maps import MAP, assume_smooth_and_positive, conclude_flattening


def corrected(case: Case, target: Density) -> None:
    assume_smooth_and_positive(case, "p_μ", target)
    conclude_flattening(case, "∇φ", case.exhibit("gradient"), target, is_gradient=True)


STATEMENT = Statement(
    title="Lemma 1",
    says="If the support X is convex and Assumptions 1 to 3 hold, a map of class H^(α+1) carries ρ to μ.",
    formula="T#ρ = μ and T ∈ H^(α+1)",
    verdict="not-checkable",
    reason="It is false, by an argument about all maps.",
    errata=(
        Erratum(
            printed="A convex X gives a map T ∈ H^(α+1).",
            problem="From the uniform square to the uniform pentagon (0,0), (2,0), (2,1), (1,2), (0,2), T would be "
            "onto and C¹ up to the boundary, with |det DT| ≥ 7/2 by the area formula. An invertible DT fits no "
            "half-plane into an angle, so five vertices would come from four corners.",
            repair="Take smooth, uniformly convex domains, densities bounded below and non-integer α; or products of "
            "laws on intervals. T's norm is then finite, but may exceed 1.",
            impact="Theorems 1 and 2 need the same, or must assume T.",
            evidence="argued",
        ),
    ),
)

CORRECTED = Statement(
    title="Lemma 1, on instances",
    says="For these smooth positive densities on the cube, a strictly convex φ solves the Monge-Ampère equation and "
    "its gradient keeps the faces. So the Monge map from the uniform law, T = (∇φ)⁻¹, is smooth up to the boundary.",
    formula="D²φ ≻ 0, det D²φ = p_μ, ∇φ maps the cube onto itself",
    verdict="certified",
    wording=corrected,
    parameters={"target": Density},
    exhibits={"gradient": MAP},
)
