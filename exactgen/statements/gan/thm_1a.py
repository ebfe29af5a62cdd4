"""Theorem 1(a): a smooth transport map exists."""

from exactgen.kernel.laws.density import Density
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Statement
from exactgen.statements.gan._maps import MAP, assume_smooth_and_positive, conclude_flattening


def corrected(case: Case, target: Density) -> None:
    assume_smooth_and_positive(case, "p_μ", target)
    conclude_flattening(case, "F", case.exhibit("inverse"), target, is_gradient=False)


STATEMENT = Statement(
    title="Theorem 1(a)",
    says="Under Assumptions 1 to 3, in either scenario, a map of class H^(α+1) carries ρ to μ.",
    formula="T#ρ = μ and T ∈ H^(α+1)",
    verdict="not-checkable",
    reason="it is false, but the counterexample is an argument about all maps; see the errata and gan/thm-1a-corrected",
    errata=(
        Erratum(
            printed="Under Assumptions 1 to 3 and either scenario, some T ∈ H^(α+1) has T#ρ = μ.",
            problem="It is Lemmas 1 and 2 together, and both are false as printed. No C¹ map carries the uniform law "
            "on a square to that on a convex pentagon, as each vertex would be the image of a corner (gan/lem-1). No "
            "continuous map changes the masses 1/2, 1/2 of two components into 1/3, 2/3 (gan/lem-2).",
            repair="Add the hypotheses given for those lemmas. For a smooth positive density on a cube, the "
            "Knothe-Rosenblatt map will do. Read H^(α+1) as a finite norm, not the unit ball.",
            impact="Theorem 2 can hold only for pairs of laws that have such a map.",
            evidence="argued",
        ),
    ),
)

CORRECTED = Statement(
    title="Theorem 1(a), on instances",
    says="For these smooth positive densities on the cube, the conditional distribution functions F form a smooth "
    "bijection that carries μ to the uniform law. Its inverse T, smooth up to the boundary, is the quantile map on a "
    "line, acts axis by axis on a product, and in general is the Knothe-Rosenblatt map.",
    formula="DF is triangular, det DF = p_μ, F maps the cube onto itself; so (F⁻¹)#U = μ",
    verdict="certified",
    wording=corrected,
    parameters={"target": Density},
    exhibits={"inverse": MAP},
)
