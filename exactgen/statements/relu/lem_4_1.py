"""Lemma 4.1: a tent before the quantile map does not change the law."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.networks.wiring import chained
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Rational, Statement, Whole
from exactgen.statements.relu._histograms import (
    assume_equal_cells,
    law_of,
    weights_of,
)
from exactgen.statements.relu._maps import (
    TENT,
    quantile_map,
    rescaling,
)


def _conclude_masses(
    case: Case, n: int, target: Histogram, noise: tuple[Q, Q], H: int, cell: Callable[[int, int], tuple[Q, Q]], share: Q
) -> None:
    """Both laws give cell(i, h) the mass share·w_i."""
    (weights,) = weights_of(target, n)
    law = law_of(case, case.named("map", chained(rescaling(*noise), TENT, quantile_map(weights))), noise)
    for (i, w), h in product(enumerate(weights), range(H)):
        low, high = cell(i, h)
        words = f"the cell i = {i}, h = {h}, which is [{low}, {high}], the stated mass"
        for name, measured in (("the map's law", law), ("p", target)):
            case.conclude(f"{name} gives {words}", case.measure("mass", measured, box=[(low, high)]).equals(share * w))


def printed(case: Case, n: int, target: Histogram, H: int, a: Q, b: Q) -> None:
    assume_equal_cells(case, target, n, 1)
    case.assume("0 < a < b", 0 < a < b)
    _conclude_masses(case, n, target, (a, b), H, lambda i, h: (Q(i, n) + Q(h, H), Q(i + 1, n) + Q(h + 1, H)), Q(1, H))


def corrected(case: Case, n: int, target: Histogram, H: int, a: Q, b: Q) -> None:
    assume_equal_cells(case, target, n, 1)
    case.assume("a < b", a < b)
    width = Q(1, n * H)
    _conclude_masses(case, n, target, (a, b), H, lambda i, h: ((i * H + h) * width, (i * H + h + 1) * width), width)


STATEMENT = Statement(
    title="Lemma 4.1",
    says="If f#U is the histogram p, then f(g((x − a)/(b − a))), with x uniform on [a, b], gives cells p's masses.",
    formula="both laws give [i/n + h/H, (i+1)/n + (h+1)/H] the mass wᵢ/H",
    verdict="refuted",
    wording=printed,
    parameters={"n": Whole(1, 64), "target": Histogram, "H": Whole(1, 64), "a": Rational(), "b": Rational()},
    errata=(
        Erratum(
            printed="[i/n + h/H, (i+1)/n + (h+1)/H] has mass wᵢ/H, for a > 0.",
            problem="The two laws agree, but for (n, H) = (1, 2) they give [0, 3/2] mass 1, not 1/2; for (2, 1) and "
            "equal weights, [1/2, 2] mass 1/2, not 1.",
            repair="Cells of width 1/(nH) have mass wᵢ/(nH). Section 7 uses these, and a = 0.",
            impact="None.",
        ),
    ),
)

CORRECTED = replace(
    STATEMENT,
    title="Lemma 4.1, corrected",
    formula="both laws give [(iH + h)/(nH), (iH + h + 1)/(nH)] the mass wᵢ/(nH)",
    verdict="certified",
    wording=corrected,
    errata=(),
)
