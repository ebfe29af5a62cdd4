"""Choosing the witness for the total variation between two laws."""

from collections.abc import Iterator
from contextlib import suppress

from exactgen.kernel.arithmetic.numbers import Q, round_down
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.facts import Fact, derive
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.objects import Law
from exactgen.search.evidence import Evidence
from exactgen.search.w1 import check_dimensions

MOST_CELLS = 1 << 18


def _sides(first: Law, second: Law) -> Iterator[int]:
    """Cells a side for a density formula: doubling, from a histogram's own if it has one."""
    if isinstance(first, Density) or isinstance(second, Density):
        own = [max(law.shape) for law in (first, second) if isinstance(law, Histogram) and law.is_standard]
        side = max([1, *own])
        while side**first.dimension < 32:
            side *= 2
        yield 1 if side in own else side  # the histogram's own edges are always used
        while (side := 2 * side) ** first.dimension <= MOST_CELLS:
            yield side


def tv_fact(first: Law, second: Law, gap: Q) -> Fact:
    """The narrowest bounds found, whether or not they reach the relative gap."""
    check_dimensions(first, second)
    evidence = Evidence(first, second)
    evidence.keep(derive("tv-range", [first, second]))
    with suppress(LimitExceeded):
        evidence.keep(derive("tv-parts", [first, second]))
        for side in _sides(first, second):
            if evidence.meets(gap):
                break
            tolerance = round_down(min(Q(1, 10**6), gap * evidence.enclosure.upper / 16), 2)
            evidence.keep(derive("tv-cells", [first, second], {"cells": side, "tolerance": str(tolerance)}))
    return evidence.fact
