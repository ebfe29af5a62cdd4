"""Total variation of any two laws, from their tallies on one grid."""

from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.numbers import Enclosure, Q, total
from exactgen.kernel.geometry.edges import Edges, read_edges
from exactgen.kernel.geometry.tallies import WHOLE, Table, added, checked_shape
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.tallied import tally
from exactgen.kernel.rules.variation import bounds_tv


class Overlap(NamedTuple):
    whole: Enclosure
    masses: tuple[Table, Table]  # these three tell a search where to cut
    doubts: Table
    rest: Q


def overlap(first: Law, second: Law, edges: Edges) -> Overlap:
    """The two tallies overlap no more than the laws do, and the laws by at most the two rests more."""
    shape, tallies = checked_shape(edges, first.dimension), (tally(first, edges), tally(second, edges))
    (p, least_f, most_f), (q, least_g, most_g) = (
        [added(one, shape, field) for field in ("mass", "least", "most")] for one in tallies
    )
    spend(10 * p.size)
    kept_f, kept_g = p - np.maximum(most_f - least_g, 0), q - np.maximum(most_g - least_f, 0)
    lower, upper = np.maximum(np.maximum(kept_f, kept_g), np.minimum(least_f, least_g)), np.minimum(p, q)
    f, g = tallies
    shared = total(min(mass, g.atoms[place]) for place, mass in f.atoms.items() if place in g.atoms)
    singular = [total(one.atoms.values()) + one.thin for one in tallies]
    rest = (2 - Q(int(p.sum() + q.sum()), WHOLE) - singular[0] - singular[1]).upper
    thin = min(singular[0].upper, singular[1].upper, shared.upper + f.thin + g.thin)
    whole = Enclosure(Q(int(lower.sum()), WHOLE) + shared.lower, Q(int(upper.sum()), WHOLE) + thin + rest)
    return Overlap(whole, (p, q), upper - lower, rest)


@bounds_tv
def bound(first: Law, second: Law, witness: Record) -> Enclosure:
    return 1 - overlap(first, second, read_edges(witness, first.dimension)).whole
