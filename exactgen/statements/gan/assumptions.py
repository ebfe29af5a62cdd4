"""Assumptions 1 to 3, for density formulas on the unit cube."""

from functools import reduce
from itertools import combinations_with_replacement

from exactgen.kernel.arithmetic.numbers import Q, root
from exactgen.kernel.laws.density import Density
from exactgen.kernel.terms.derivatives import derivative
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Rational, Statement, Whole
from exactgen.statements.gan._maps import MAX_MAP_DIMENSION, assume_smooth_and_positive, cube


def wording(case: Case, target: Density, noise: Density, alpha: int, tau: Q, radius: Q) -> None:
    d, box, height = target.dimension, cube(target.names), target.formula
    case.assume("p_μ and p_ρ have one dimension, at most 3", noise.dimension == d <= MAX_MAP_DIMENSION)
    case.assume("τ > 0", tau > 0)
    assume_smooth_and_positive(case, "p_ρ", noise)
    least = case.measure("minimum", height, box=box)
    case.assume("p_μ is bounded away from 0", least > 0)
    mass = case.measure("integral", height, box=box)
    case.assume("p_μ ≥ τ", least / mass >= tau)
    if alpha > 1:
        assume_smooth_and_positive(case, "p_μ", target)
    for order in range(alpha):
        for axes in combinations_with_replacement(target.names, order):
            part = reduce(derivative, axes, height)
            label = "".join(f"∂{axis} " for axis in axes) + "p_μ"
            if order:
                case.assume(f"{label} ≥ −R", case.measure("minimum", part, box=box) / mass >= -radius)
                case.assume(f"{label} ≤ R", case.measure("maximum", part, box=box) / mass <= radius)
            if order == alpha - 1:
                case.assume(f"Lip({label}) ≤ R", case.measure("lipschitz", part, box=box, ground="l2") / mass <= radius)
    # The mean of p_μ is 1, and its slopes are at most R (α = 1, in l2) or R along each axis.
    highest = case.measure("maximum", height, box=box) / mass
    case.conclude("p_μ is bounded above", highest <= (root(d) if alpha == 1 else root(d * d)) * radius + 1)


STATEMENT = Statement(
    title="Assumptions 1 to 3",
    says="Two densities on the unit cube meet the assumptions, as repaired, for a whole α and a Hölder radius R (the "
    "paper has R = 1).",
    formula="p_ρ smooth and positive, p_μ ≥ τ, |∂^s p_μ| ≤ R for 1 ≤ s < α, Lip(∂^(α−1) p_μ) ≤ R; so p_μ ≤ 1 + Rd",
    scope="An instance that does not meet them is refused.",
    verdict="certified",
    wording=wording,
    parameters={"target": Density, "noise": Density, "alpha": Whole(1, 5), "tau": Rational(), "radius": Rational()},
    errata=(
        Erratum(
            printed="X and Z are compact.",
            problem="Scenario 2 takes them open.",
            repair="Read bounded.",
            impact="None.",
            evidence="argued",
        ),
        Erratum(
            printed="Derivatives of order s < ⌊α⌋ are bounded.",
            problem="With the paper's strict floor, H^β holds all linear functions for 1 < β ≤ 2, so the IPM is "
            "infinite if means differ. Constants are unbounded too.",
            repair="Read ≤, and centre the functions.",
            impact="None.",
            evidence="argued",
            transcription=True,
        ),
        Erratum(
            printed="p_ρ is smooth.",
            problem="Section 3.1 also needs a lower bound and a Hölder norm.",
            repair="Assume both; the uniform law has them.",
            impact="None.",
            evidence="argued",
        ),
    ),
)
