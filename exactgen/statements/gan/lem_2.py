"""Lemma 2: a smooth coupling of two densities on one domain."""

from exactgen.kernel.laws.density import Density
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Statement
from exactgen.statements.gan._maps import MAP, assume_smooth_and_positive, conclude_flattening


def corrected(case: Case, target: Density, noise: Density) -> None:
    case.assume("μ and ρ have one domain", target.dimension == noise.dimension)
    assume_smooth_and_positive(case, "p_μ", target)
    assume_smooth_and_positive(case, "p_ρ", noise)
    conclude_flattening(case, "F", case.exhibit("from_target"), target, is_gradient=False)
    conclude_flattening(case, "G", case.exhibit("from_noise"), noise, is_gradient=False)


STATEMENT = Statement(
    title="Lemma 2",
    says="If Z = X is open with a smooth boundary and Assumptions 1 to 3 hold, a map of class H^(α+1) carries ρ to μ.",
    formula="T#ρ = μ and T ∈ H^(α+1)",
    verdict="not-checkable",
    reason="It is false, by an argument about all maps.",
    errata=(
        Erratum(
            printed="An open X = Z with smooth boundary gives T.",
            problem="On (0,1) ∪ (2,3), a continuous T turns the masses 1/2, 1/2 into 0, 1/2 or 1, never 1/3.",
            repair="Take X connected, p_ρ bounded below and non-integer α.",
            impact="Theorems 1 and 2 need the same.",
            evidence="argued",
        ),
    ),
)

CORRECTED = Statement(
    title="Lemma 2, on instances",
    says="For these smooth positive densities on a connected domain, an interval or a cube, smooth bijections F and "
    "G carry μ and ρ to the uniform law. So T = F⁻¹∘G is smooth up to the boundary and carries ρ to μ.",
    formula="F#μ = G#ρ = U, so (F⁻¹∘G)#ρ = μ",
    verdict="certified",
    wording=corrected,
    parameters={"target": Density, "noise": Density},
    exhibits={"from_target": MAP, "from_noise": MAP},
)
