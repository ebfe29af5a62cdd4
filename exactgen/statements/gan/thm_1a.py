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
    reason="It is false, by an argument about all maps.",
    errata=(
        Erratum(
            printed="In either scenario some T ∈ H^(α+1) exists.",
            problem="This is gan/lem-1 and gan/lem-2, both false.",
            repair="Add their hypotheses. For a smooth positive density on a cube, the Knothe-Rosenblatt map will do.",
            impact="Theorem 2 needs such a map.",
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
