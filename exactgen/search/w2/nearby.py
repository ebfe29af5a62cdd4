"""Simpler laws near a given one, each as a fact on W2 whose other object it is."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np
from gmpy2 import iroot

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import LimitExceeded, Rejected
from exactgen.kernel.facts import Fact, Witness, derive
from exactgen.kernel.geometry.tallies import BITS, MAX_TALLY_CELLS, added
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.laws.mixture import Mixture
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import within, work_budget
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.views import CellBounds, Curve, Mixed, Simplices, Stretch, Tallies
from exactgen.search.evidence import Evidence, far_end, joined
from exactgen.search.listing import listed_pieces
from exactgen.search.tv import Test
from exactgen.search.w2.steps import steps_by

FIRST_CELLS, MOST_CELLS = 1 << 8, 1 << 17
FIRST_PIECES, MOST_PIECES = 6, {1: 512, 2: 48}  # of a stand-in, by the number of free inputs
FEW_LISTED, MOST_LISTED = 1 << 10, 1 << 14  # pieces of a folded curve; past these its histogram may, or must, stand in
_MASS_BITS = 56


@lru_cache(maxsize=8)
def flattened(law: Law, side: int) -> Fact:
    """To the histogram of a density formula or a normal law, with so many cells per side."""
    from exactgen.generators.tallying import bulk

    within(side**law.dimension, MAX_TALLY_CELLS, "cells in a grid")
    edges = [equal_edges(side, *ends) for ends in bulk(law, min(1e-4, 10 / side**4))]
    witness: Witness = {}
    with work_budget():
        if not law.offers(Tallies):
            from exactgen.halving.integrals import cell_tree, cells_of
            from exactgen.kernel.laws.density import Density

            core = law.view(Stretch).core if law.offers(Stretch) else law
            given = core.view(Density), [equal_edges(side)] * law.dimension, Q(1, 2 * side**4)
            witness, masses = {"trees": [cell_tree(*given)]}, -(cells_of(*given).lower * -(1 << _MASS_BITS) // 1)
        else:
            masses = added(law.view(Tallies).on(edges), (side,) * law.dimension, "mass") >> BITS - _MASS_BITS
    masses.flat[0] += not masses.any()
    return derive("flattened", [law, Histogram(masses.astype(np.int64), edges)], witness)


@lru_cache(maxsize=8)
def _stand_in(law: Pushforward, pieces: int) -> Fact:
    from exactgen.kernel.laws.standins import read_polylines, stand_in
    from exactgen.search.standins import polylines

    witness = polylines(law, pieces, pieces, is_even=True)
    with work_budget():
        near = stand_in(law, *read_polylines(law, Record(witness, "a stand-in"))).law
    return derive("w2-stand-in", [law, Pushforward(near.network, near.latent)], witness)


def swept(law: Law, histogram: Histogram, strips: Sequence[int], is_built: bool = False) -> Fact:
    """From a curve that sweeps across strips to a histogram. The witness for W1 serves."""
    from exactgen.search.strips import strip_evidence

    evidence, w1 = Evidence(law, histogram), strip_evidence(law, histogram, strips, "l2", is_built).fact
    evidence.keep(derive("from-w1", [law, histogram], premises=[w1]))
    for step in steps_by(w1, "strips"):
        evidence.keep(derive("swept", [law, histogram], {k: v for k, v in step.witness.items() if k != "ground"}))
    return evidence.fact


def is_flattened(law: Law) -> bool:
    """On a line, normal laws and the other families are taken as they are."""
    return law.offers(CellBounds) or law.offers(Stretch) or (law.offers(Tallies) and law.dimension > 1)


def is_folded(law: Law, most: int = FEW_LISTED) -> bool:
    return law.dimension > 1 and law.offers(Curve) and listed_pieces(law.view(Curve).strands) > most


def _of_mixture(law: Law, allowed: Q | None, stays: Test) -> Fact | None:
    parts, fact, current = law.view(Mixed).parts, None, law.view(Mixture)
    for part in dict.fromkeys(part for _, part in parts):
        if move := near(part, allowed and allowed / int(len(parts) ** 0.5 + 1), stays):
            later = Mixture([far_end(move, part) if one is part else one for one in current.laws], current.weights)
            step = derive("w2-part", [current, later], premises=[move])
            fact, current = joined(law, later, fact, step) if fact else step, later
    return fact


def near(law: Law, allowed: Q | None, stays: Test = lambda law: False) -> Fact | None:
    """Within the allowed distance, if the limits permit; with no allowance, a coarse one. None if it is simple."""
    if law.offers(Mixed):
        return _of_mixture(law, allowed, stays)
    if stays(law):
        return None
    if is_folded(law):
        from exactgen.search.strips import guess_histogram, guess_strips

        return swept(law, found, guess_strips(law, found)) if (found := guess_histogram(law)) else None
    if isinstance(law, Pushforward) and not law.offers(Simplices):
        law.require_regions()
        make, count, most = _stand_in, FIRST_PIECES, MOST_PIECES[max(len(law.free), 1)]
    elif is_flattened(law):
        make, (count, most) = flattened, (int(iroot(cells, law.dimension)[0]) for cells in (FIRST_CELLS, MOST_CELLS))
    else:
        return None
    fact = make(law, count)
    with suppress(LimitExceeded, Rejected):
        while allowed and (error := fact.enclosure.upper) > allowed and count < most:  # it is of order 1/count²
            count = min(int(count * min(max(1.1 * float(min(error / allowed, Q(100))) ** 0.5, 1.25), 4)) + 1, most)
            fact = min(fact, make(law, count), key=lambda one: one.enclosure.upper)
    return fact
