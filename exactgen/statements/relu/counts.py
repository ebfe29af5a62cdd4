"""Section 7: the size of each network in the proofs, built as it is described there."""

from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.wiring import padded, side_by_side
from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.relu._histograms import ON_A_SMALL_GRID, assume_equal_cells, weights_of
from exactgen.statements.relu._maps import (
    IDENTITY,
    added,
    column_networks,
    composed,
    conditional_weights,
    marginal_weights,
    quantile_map,
    sawtooth,
    transport_map,
)


def _size(case: Case, name: str, network: Network, bound: tuple[str, int], depth: int) -> None:
    case.named(name, network)
    case.conclude(f"M({name}) ≤ {bound[0]}", case.measure("connectivity", network) <= bound[1])
    case.conclude(f"L({name}) = {depth}", case.measure("depth", network).equals(depth))


def wording(case: Case, n: int, s: int, target: Histogram) -> None:
    assume_equal_cells(case, target, n, 2)
    weights = weights_of(target, n)
    conditionals, marginal = conditional_weights(weights), quantile_map(marginal_weights(weights))
    # Section 7.1, for the law of y in the first column.
    f = quantile_map(conditionals[0])
    teeth = composed(sawtooth(s), f)
    _size(case, "f", f, ("3n", 3 * n), 2)
    _size(case, "teeth", teeth, ("22s + 6n − 6", 22 * s + 6 * n - 6), s + 3)
    _size(case, "carried_x", padded(IDENTITY, s + 3), ("2s + 8", 2 * s + 8), s + 3)
    _size(case, "one_column", side_by_side(IDENTITY, teeth), ("6n + 24s + 2", 6 * n + 24 * s + 2), s + 3)
    # Section 7.2.
    _size(case, "marginal", marginal, ("3n", 3 * n), 2)
    columns = column_networks(marginal, conditionals, s)
    for i, (place, column) in enumerate(columns):
        _size(case, f"place{i}", place, ("4n", 4 * n), 2)
        _size(case, f"column{i}", column, ("20n + 44s − 12", 20 * n + 44 * s - 12), s + 5)
    height = added(*(column for _, column in columns))
    _size(case, "height", height, ("20n² + 44ns − 12", 20 * n * n + 44 * n * s - 12), s + 5)
    _size(case, "carried_marginal", padded(marginal, s + 5), ("4n + 2s + 6", 4 * n + 2 * s + 6), s + 5)
    whole = 20 * n * n + 44 * n * s + 4 * n + 2 * s - 6
    _size(case, "map", transport_map(weights, conditionals, s), ("20n² + 44ns + 4n + 2s − 6", whole), s + 5)


STATEMENT = Statement(
    title="Section 7, the counts",
    says="Each network in the proofs of Theorems 4.3 and 4.4 has the stated depth and at most the stated connectivity.",
    formula="M ≤ 3n, 22s + 6n − 6, 2s + 8, 6n + 24s + 2, 4n, 20n + 44s − 12, 20n² + 44ns − 12, 4n + 2s + 6",
    verdict="certified",
    wording=wording,
    parameters=ON_A_SMALL_GRID,
)
