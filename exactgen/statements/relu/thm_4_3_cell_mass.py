"""The mass of the small rectangles in the proof of Theorem 4.3."""

from dataclasses import replace
from itertools import product

from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.networks.wiring import chained, side_by_side
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Statement
from exactgen.statements.relu._histograms import (
    ON_A_SMALL_GRID,
    law_of,
    weights_of,
)
from exactgen.statements.relu._maps import (
    IDENTITY,
    quantile_map,
    sawtooth,
)
from exactgen.statements.relu.thm_4_3 import assume_one_column


def _conclude_masses(case: Case, n: int, s: int, target: Histogram, share: Q) -> None:
    assume_one_column(case, target, n)
    weights, width = weights_of(target, n)[0], Q(2, 2**s)
    curve = side_by_side(IDENTITY, chained(sawtooth(s), quantile_map(weights)))
    law = law_of(case, case.named("map", curve))
    for (k, w), (name, measured) in product(enumerate(weights), (("M#U", law), ("p", target))):
        mass = case.measure("mass", measured, box=[(ZERO, width), (Q(k, n), (k + width) / n)])
        case.conclude(f"{name} gives the first rectangle of row {k} the stated mass", mass.equals(share * w))


def printed(case: Case, n: int, s: int, target: Histogram) -> None:
    _conclude_masses(case, n, s, target, Q(1, n * n * 2 ** (s - 1)))


def corrected(case: Case, n: int, s: int, target: Histogram) -> None:
    _conclude_masses(case, n, s, target, Q(1, n * 4 ** (s - 1)))


STATEMENT = Statement(
    title="Section 7.1, the cell mass",
    says="The target and the map M(x) = (x, f(g_s(x))) give the first 2^(1−s) × 2^(1−s)/n rectangle of row k one mass.",
    formula="mass = wₖ/(n²·2^(s−1))",
    verdict="refuted",
    wording=printed,
    parameters=ON_A_SMALL_GRID,
    errata=(
        Erratum(
            printed="Each rectangle has mass wₖ/(n²·2^(s−1)).",
            problem="For n = 1, s = 2 it has 1/4, not 1/2.",
            repair="wₖ/(n·4^(s−1)).",
            impact="None: the two masses still agree.",
        ),
    ),
)

CORRECTED = replace(
    STATEMENT,
    title="Section 7.1, the cell mass, corrected",
    formula="mass = wₖ/(n·4^(s−1))",
    verdict="certified",
    wording=corrected,
    errata=(),
)
