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
    reason="it is false, but the counterexample is an argument about all maps; see the errata and gan/lem-1-corrected",
    errata=(
        Erratum(
            printed="A convex support X and Assumptions 1 to 3 give T ∈ H^(α+1) with T#ρ = μ.",
            problem="Let ρ be uniform on the unit square, and μ on the pentagon (0,0), (2,0), (2,1), (1,2), (0,2), of "
            "area 7/2. T would be C¹ up to the boundary, and onto. By the area formula |det DT| ≥ 7/2 everywhere, "
            "one to one or not. An invertible DT cannot fit a plane or a half-plane into the angle at a vertex, so "
            "each of the five vertices is the image of a corner. The square has four.",
            repair="Add hypotheses under which the regularity theory applies: both domains smooth and uniformly "
            "convex, both densities bounded below, α not an integer. Intervals, and products of laws on intervals, "
            "are safe. T then has a finite Hölder norm, which need not be at most 1.",
            impact="Theorems 1 and 2 need the same hypotheses, or must assume that T exists.",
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
