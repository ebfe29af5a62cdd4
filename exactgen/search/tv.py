"""Choosing the witness for the total variation between two laws."""

from collections.abc import Iterator
from contextlib import suppress

from exactgen.drafting import Witness
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, round_down
from exactgen.kernel.certificate import measure
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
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


def tv_evidence(first: Law, second: Law, gap: Q) -> tuple[Enclosure, list[Witness]]:
    """The kernel's bounds and their witness, whether or not they reach the relative gap."""
    check_dimensions(first, second)
    best, kept = Enclosure(ZERO, ONE), list[Witness]()

    def attempt(witness: Witness) -> None:
        nonlocal best, kept
        found = measure(Record({"quantity": "tv"}, "claim"), (first, second), [Record(witness, "witness")]).enclosure
        if found.upper - found.lower < best.upper - best.lower:
            best, kept = found, [witness]

    with suppress(LimitExceeded):
        attempt({"method": "parts"})
        for side in _sides(first, second):
            if best.upper - best.lower <= gap * best.upper:
                break
            tolerance = round_down(min(Q(1, 10**6), gap * best.upper / 16), 2)
            attempt({"method": "cells", "cells": side, "tolerance": str(tolerance)})
    return best, kept
