"""W1 between two laws with envelopes. The leaves of each are put in groups, of which only two moments are used.

From above, a plan between the groups. From below, cones: if a − b ≤ ‖p − q‖, then for all x and y
(a − ‖x − p‖) − (b + ‖y − q‖) ≤ ‖x − y‖. Each group has its own anchor p or q.
"""

from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.arithmetic.zonotopes import Floats, floats, weighted
from exactgen.kernel.errors import Malformed
from exactgen.kernel.geometry.dyadic import MAX_NUMBERS
from exactgen.kernel.limits import spend, within
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import between, bounds_w1, either_order
from exactgen.kernel.rules.envelopes import Leaves, allowance, length
from exactgen.kernel.rules.transport.cones import Cones
from exactgen.kernel.rules.transport.shipments import read_indices
from exactgen.kernel.views import Enveloped

MASS_BITS, PLACE_BITS = 50, 40


class Groups(NamedTuple):
    masses: Floats
    means: Floats
    variances: Floats

    @staticmethod
    def of(leaves: Leaves, group: Integers) -> "Groups":
        def average(columns: Floats) -> Floats:
            return np.column_stack([np.bincount(group, shares * column) for column in columns.T])

        masses = np.bincount(group, leaves.masses).astype(np.float64)
        shares = leaves.masses / masses[group]
        means = average(leaves.means)
        return Groups(masses, means, average(np.square(leaves.means - means[group]) + leaves.variances))


class _Side:
    def __init__(self, view: Enveloped, witness: Record, unit: float) -> None:
        with witness:
            self.leaves = Leaves.read(view.cubes, witness)
            count, dimension = self.leaves.means.shape
            self.group = read_indices(witness, "groups", count, count)
            if not (sizes := np.bincount(self.group)).all():
                raise Malformed(f"{witness.at('groups')}: a group has no leaf")
            self.anchors = witness.int64s("anchors", len(sizes) * dimension, 1 << PLACE_BITS).reshape(-1, dimension)
        spend(count * dimension)
        self.groups, self._places = Groups.of(self.leaves, self.group), self.anchors * unit
        self.size = self.leaves.size() + float(np.abs(self._places).max(axis=0).sum())

    def reach(self, ground: str) -> Q:
        """The mean distance from a point to the anchor of its group, or more."""
        masses, means, variances, *_ = self.leaves
        return weighted(masses, length(np.square(means - self._places[self.group]) + variances, ground)).upper

    def unmatched(self, ends: Integers, masses: Floats) -> Q:
        return Q(float(np.abs(np.bincount(ends, masses, len(self.anchors)) - self.groups.masses).sum()))


def _carried(one: _Side, other: _Side, ground: str, witness: Record) -> tuple[Q, int]:
    """A shipment joins independent points of its two groups. Mass that the plan misses goes by way of the origin."""
    tails = read_indices(witness, "from", len(one.anchors))
    heads = read_indices(witness, "to", len(other.anchors), len(tails))
    masses = read_indices(witness, "masses", (1 << MASS_BITS) + 1, len(tails)) / (1 << MASS_BITS)
    if masses.sum() > 2:
        raise Malformed(f"{witness.at('masses')}: the plan moves more than twice the whole mass")
    within(len(tails) * one.anchors.shape[1], MAX_NUMBERS, "shipments times dimensions")
    spend(len(tails) * one.anchors.shape[1])
    a, b = one.groups, other.groups
    moves, spreads = a.means[tails] - b.means[heads], a.variances[tails] + b.variances[heads]
    costs = length(np.square(moves) + spreads, ground)
    if ground == "linf":
        costs = np.minimum(costs, np.abs(moves).max(axis=1) + length(spreads, ground))
    missed = one.unmatched(tails, masses) * Q(one.size) + other.unmatched(heads, masses) * Q(other.size)
    return weighted(masses, costs).upper + missed, len(tails)


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    views, unit = either_order(first, second, Enveloped, Enveloped, witness), witness.rational("unit")
    if not Q(1, 1 << 200) <= unit <= 1 << 150:
        raise Malformed(f"{witness.at('unit')}: expected a number from 2^-200 to 2^150")
    step = float(floats([unit])[0])
    one, other = (_Side(view, witness.record(key), step) for view, key in zip(views, ("first", "second"), strict=True))
    carried, shipments = _carried(one, other, ground, witness)
    # The first side's cones have a = −depth, and each b is the least that they allow.
    depths = read_indices(witness, "depths", 1 << PLACE_BITS, len(one.anchors))
    corner = np.minimum(one.anchors.min(axis=0), other.anchors.min(axis=0))
    levels = Cones(one.anchors - corner, depths, ground).lowest(other.anchors - corner)[0].astype(np.float64)
    gain = weighted(other.groups.masses, levels) - weighted(one.groups.masses, depths.astype(np.float64))
    count = len(one.group) + len(other.group) + shipments + first.dimension + sum(view.cubes.free for view in views)
    size = one.size + other.size + step * max(int(depths.max()), float(levels.max()))
    error = one.leaves.charge(ground) + other.leaves.charge(ground) + allowance(size, count)
    return between(unit * gain.lower - one.reach(ground) - other.reach(ground) - error, carried + error)
