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
    reason="it is false, but the counterexample is an argument about all maps; see the errata and gan/lem-2-corrected",
    errata=(
        Erratum(
            printed="An open X = Z with a smooth boundary and Assumptions 1 to 3 give T ∈ H^(α+1) with T#ρ = μ.",
            problem="X need not be connected. On (0,1) ∪ (2,3) let ρ be uniform, and let μ give the two intervals "
            "masses 1/3 and 2/3. A continuous T sends each interval into one, so the masses of T#ρ are 0, 1/2 or 1.",
            repair="Add that X is connected, that p_ρ is bounded below, and that α is not an integer.",
            impact="Theorems 1 and 2 need the same hypotheses in Scenario 2.",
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
