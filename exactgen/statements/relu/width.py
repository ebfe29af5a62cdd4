"""The remark in section 2, that the width grows as n²."""

from exactgen.kernel.laws.histogram import Histogram
from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.relu._histograms import ON_A_SMALL_GRID, assume_equal_cells, weights_of
from exactgen.statements.relu._maps import conditional_weights, transport_map


def wording(case: Case, n: int, s: int, target: Histogram) -> None:
    assume_equal_cells(case, target, n, 2)
    weights = weights_of(target, n)
    width = case.measure("width", case.named("map", transport_map(weights, conditional_weights(weights), s)))
    case.conclude("the width is at least n²", width >= n * n)
    case.conclude("the width is at most n² + n + 3", width <= n * n + n + 3)


STATEMENT = Statement(
    title="Section 2, the width",
    says="The width of the network of section 7.2 grows as n².",
    formula="n² ≤ width ≤ n² + n + 3",
    scope="Our constants.",
    verdict="certified",
    wording=wording,
    parameters=ON_A_SMALL_GRID,
)
