"""W1 between two histograms, from above by a flux and from below by a potential."""

from contextlib import suppress
from functools import partial

from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.geometry.edges import MAX_GRID_DIMENSION
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.grids.difference import difference
from exactgen.search.evidence import Evidence
from exactgen.search.grids.refinement import proposed

_FEW_CELLS = 1 << 10  # the `columns` rule is quick up to here


def histogram_evidence(first: Law, second: Law, ground: str, gap: Q, slack: Q = ZERO) -> Evidence:
    """`slack` is a width that the caller will add to the bounds; it counts towards the gap."""
    evidence = Evidence(first, second, ground)
    evidence.add({"rule": "moments"})
    a, b = first.view(Histogram), second.view(Histogram)
    is_small = a.weights.size + b.weights.size <= _FEW_CELLS
    if is_small:
        evidence.add({"rule": "columns"})
    if not evidence.meets(gap) and first.dimension <= MAX_GRID_DIMENSION:
        with suppress(LimitExceeded):
            for witness in proposed(
                difference(a, b), ground, gap, slack, preview=partial(map, evidence.derived)
            ).witnesses:
                evidence.add(witness)
    if not is_small and not evidence.meets(max(gap, Q(1, 2))):
        with suppress(LimitExceeded):
            evidence.add({"rule": "columns"})
    return evidence
