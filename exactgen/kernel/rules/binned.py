"""A law and a histogram: bring the tails into its box, flatten each cell, and move what is left across the box."""

from bisect import bisect_right
from functools import lru_cache

import numpy as np

from exactgen.kernel.arithmetic.norms import norm
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, round_up
from exactgen.kernel.geometry.tallies import BITS, WHOLE, Table, added, checked_shape
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import between, bounds_w1
from exactgen.kernel.rules.lines.levels import excess
from exactgen.kernel.rules.tallied import tally
from exactgen.kernel.views import Levels, Mixed


def _outside(law: Law, axis: int, low: Q, high: Q) -> Q:
    """At least the mean distance from one coordinate to [low, high]."""
    if law.offers(Mixed):
        return round_up(sum((w * _outside(part, axis, low, high) for w, part in law.view(Mixed).parts), ZERO))
    if law.offers(Levels):
        start, end = law.view(Levels).along(axis, [low, high])
        return (start.shortfall + excess(end, high, law.mean()[axis])).upper
    least, most = law.bounding_box()[axis]
    return max(low - least, most - high, ZERO)


@lru_cache(maxsize=1)  # a search has often just asked
def flattened(law: Law, edges: tuple[tuple[Q, ...], ...]) -> tuple[Table, Q]:
    """Cell masses, and a W1 distance within which there is a law on the box that is at least uniform with them."""
    shape = checked_shape(edges, law.dimension)
    found = tally(law, edges)
    masses = added(found, shape, "mass")
    moved = found.moved + sum(_outside(law, axis, cuts[0], cuts[-1]) for axis, cuts in enumerate(edges))
    spend(100 * len(found.atoms) * law.dimension)
    for place, mass in found.atoms.items():
        if isinstance(place, tuple):
            cell = tuple(bisect_right(cuts, x, 1, len(cuts) - 1) - 1 for x, cuts in zip(place, edges, strict=True))
            masses[cell] += int(mass * WHOLE // 1)
            moved += round_up(mass * sum(cuts[k + 1] - cuts[k] for k, cuts in zip(cell, edges, strict=True)) / 2)
    masses.setflags(write=False)
    return masses, moved


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    histogram = second.view(Histogram)
    masses, moved = flattened(first, histogram.edges)
    filled = histogram.weights > 0
    spend(4 * int(filled.sum()), histogram.total.bit_length())
    given = (histogram.weights[filled].astype(object) << BITS) // histogram.total
    astray = Q(WHOLE - int(np.minimum(given, masses[filled]).sum()), WHOLE)
    across = norm((cuts[-1] - cuts[0] for cuts in histogram.edges), ground).upper
    return between(ZERO, round_up(moved + astray * across))
