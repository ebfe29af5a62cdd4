"""The formulas of relu/count-formulas count the weights of networks that do the theorems' jobs."""

from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.wiring import side_by_side
from exactgen.kernel.terms.formula import Formula
from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement, Whole
from exactgen.statements.relu import count_formulas, thm_5_1
from exactgen.statements.relu._histograms import ON_A_SMALL_GRID, UNIT, assume_shape, weights_of
from exactgen.statements.relu._maps import (
    IDENTITY,
    composed,
    conditional_weights,
    quantile_map,
    sawtooth,
    transport_map,
)


def wording(case: Case, d: int, n: int, s: int, target: Histogram) -> None:
    def counted(name: str, network: Network, formula: Formula) -> None:
        count = case.measure("value", formula, at={"n": str(n), "s": str(s)})
        case.conclude(f"M({name}) is within its formula", case.measure("connectivity", network) <= count)

    thm_5_1.wording(case, d, n, s, target)
    counted("Ψ", case.values["network"], count_formulas.nested_count(d))
    if d > 2:
        return
    weights = weights_of(target, n)
    conditionals = conditional_weights(weights)
    column = side_by_side(IDENTITY, composed(sawtooth(s), quantile_map(conditionals[0])))
    for name, printed, count, lean_count in (
        ("column", column, count_formulas.COLUMN, count_formulas.LEAN_COLUMN),
        ("map", transport_map(weights, conditionals, s), count_formulas.MAP, count_formulas.LEAN_MAP),
    ):
        counted(name, case.named(name, printed), count)
        assume_shape(case, f"lean_{name}", lean := case.exhibit(f"lean_{name}"), 2)
        case.conclude(f"lean_{name} is the same curve", case.measure("difference", lean, printed, on=UNIT).equals(0))
        counted(f"lean_{name}", lean, lean_count)


STATEMENT = Statement(
    title="The count formulas, on networks",
    says="A network for Theorem 5.1 is within its formula in relu/count-formulas. For d = 2 so are the printed "
    "networks of Theorems 4.3 (for the first column) and 4.4, and a lean network for each of these curves. The "
    "default instances attain every formula; equal neighbouring weights give fewer.",
    formula="M ≤ 4n + 13s + 7, 3n + 6s + 1, 8n² + 11ns + 7n + 2s + 3, 3n² + 11n + 6s − 6, and more",
    verdict="certified",
    wording=wording,
    parameters={"d": Whole(2, 4), **ON_A_SMALL_GRID},
    exhibits={"network": Network, "lean_column": Network, "lean_map": Network},
)
