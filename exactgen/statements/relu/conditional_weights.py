"""The conditional weights in the proof of Theorem 4.4, and the map (4) that is built from them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from exactgen.kernel.arithmetic.numbers import ZERO
from exactgen.kernel.laws.histogram import Histogram
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Statement
from exactgen.statements.relu._histograms import (
    ON_A_SMALL_GRID,
    UNIT,
    assume_equal_cells,
    conclude_cell_masses,
    law_of,
    weights_of,
)
from exactgen.statements.relu._maps import (
    Weights,
    conditional_weights,
    transport_map,
)


def _conclude(case: Case, n: int, s: int, target: Histogram, conditionals: Callable[[Weights], Weights]) -> None:
    assume_equal_cells(case, target, n, 2)
    weights = weights_of(target, n)
    network = case.named("map", transport_map(weights, conditionals(weights), s))
    case.conclude("the map stays in the unit square", case.measure("highest", network, on=UNIT) <= 1)
    conclude_cell_masses(case, law_of(case, network), weights)


def printed_weights(weights: Weights) -> Weights:
    """n·w[i,k] / Σ_j w[j,k]."""
    n = len(weights)
    return [[n * weights[i][k] / sum((weights[j][k] for j in range(n)), ZERO) for k in range(n)] for i in range(n)]


STATEMENT = Statement(
    title="Section 7.2, the conditional weights",
    says="The map (4), with fᵢ built from the weights wⁱₖ, gives each cell of the target its mass.",
    formula="M#U(cell i, k) = w[i,k]/n² for wⁱₖ = n·w[i,k] / Σⱼ w[j,k]",
    verdict="refuted",
    wording=partial(_conclude, conditionals=printed_weights),
    parameters=ON_A_SMALL_GRID,
    errata=(
        Erratum(
            printed="Column i has the weights n·w[i,k]/Σⱼw[j,k].",
            problem="That sums the row. For the weights 2/5, 4/5, 6/5, 8/5 the map reaches y = 13/8, and gives cell "
            "(0, 0) mass 3/40, not 1/10.",
            repair="Divide by Σⱼw[i,j], as a later display does.",
            impact="None.",
        ),
    ),
)

CORRECTED = replace(
    STATEMENT,
    title="Section 7.2, the conditional weights, corrected",
    formula="M#U(cell i, k) = w[i,k]/n² for wⁱₖ = n·w[i,k] / Σⱼ w[i,j]",
    verdict="certified",
    wording=partial(_conclude, conditionals=conditional_weights),
    errata=(),
)
