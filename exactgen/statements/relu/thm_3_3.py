"""Theorem 3.3: the piecewise-linear map that generates a histogram on a line."""

from itertools import pairwise

from exactgen.kernel.laws.histogram import Histogram
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Statement
from exactgen.statements.relu._histograms import UNIT, assume_positive, law_of
from exactgen.statements.relu._maps import quantile_map


def wording(case: Case, target: Histogram) -> None:
    case.assume("the histogram is on [0, 1]", target.bounding_box() == (UNIT,))
    assume_positive(case, target)
    cells = zip(target.weights.tolist(), pairwise(target.edges[0]), strict=True)
    weights = [mass / (target.total * (right - left)) for mass, (left, right) in cells]
    f = case.named("f", quantile_map(weights, target.edges[0]))
    case.conclude("f#U = p", case.measure("w1", law_of(case, f), target, ground="l2").equals(0))


STATEMENT = Statement(
    title="Theorem 3.3",
    says="A histogram p on [0, 1], with weights wᵢ > 0 and breakpoints tᵢ, is the law of f(U) for an explicit f.",
    formula="f#U = p for f(x) = Σ aᵢ·ρ(x − bᵢ), aᵢ = 1/wᵢ − 1/wᵢ₋₁, bᵢ = Σ_(j<i) (tⱼ₊₁ − tⱼ)·wⱼ",
    verdict="certified",
    wording=wording,
    parameters={"target": Histogram},
    errata=(
        Erratum(
            printed="aᵢ up to i = n; 'the' map; 1/wᵢ = wᵢ.",
            problem="There is no wₙ; f(1 − x) serves too; 1/wᵢ is the slope.",
            repair="Read n − 1, 'a map', and 1/(1/wᵢ).",
            impact="None.",
            evidence="argued",
            transcription=True,
        ),
    ),
)
