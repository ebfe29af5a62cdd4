"""Spanning trees in exact integers: their plan, their potential, and the pivots that rounding left undone."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers, length, lengths
from exactgen.kernel.facts import Witness
from exactgen.kernel.rules.transport.cones import Cones
from exactgen.kernel.rules.transport.shipments import Shipments
from exactgen.search.transport.simplex import hang, perturbed, pivot

MAX_EXACT_WORK = 30_000_000  # nodes and arcs visited in Python integers
_NO_ARCS = np.zeros(0, dtype=np.int64)


class Proposal(NamedTuple):
    """The arcs of a tree on all the nodes, for the plan; and a rooted tree on some of them, for the potential."""

    tails: Integers
    heads: Integers
    nodes: Integers
    parent: Integers  # positions among `nodes`
    flow: Integers  # from each of `nodes` to its parent; only the sign matters
    compiled_hang: Callable[[Integers, Integers, Integers], Integers] | None = None  # if the solver has loaded it

    def shipments(self, masses: Integers) -> Shipments:
        quick = self.compiled_hang if length(masses) + len(masses).bit_length() < 63 else None
        flow = masses.astype(np.int64 if quick else object)
        parent = (quick or hang)(self.tails, self.heads, flow)
        used = np.flatnonzero(flow)
        upward = flow[used] > 0
        return Shipments(np.where(upward, used, parent[used]), np.where(upward, parent[used], used), abs(flow[used]))

    def cones(self, points: Integers, masses: Integers, ground: str) -> tuple[Integers, Integers]:
        """The nodes that receive mass, and their potential above the lowest."""
        step = _steps(points[self.nodes].astype(object), self.parent, self.flow, ground)
        potential = pivot(self.parent, self.flow, step, _NO_ARCS, _NO_ARCS, _NO_ARCS, 0)[0]
        is_sink = masses[self.nodes] < 0
        return self.nodes[is_sink], potential[is_sink] - potential[is_sink].min()


def written(plan: Shipments, apexes: Integers, heights: Integers) -> Witness:
    """The fields that the rules `plan` and `pieces` share."""
    masses, levels = (list(map(str, numbers.tolist())) for numbers in (plan.masses, heights))
    return {"from": plan.tails, "to": plan.heads, "masses": masses, "apexes": apexes, "heights": levels}


def _steps(points: Integers, parent: Integers, flow: Integers, ground: str) -> Integers:
    return np.asarray(np.sign(flow) * lengths((points - points[parent]).T, ground))


def overlaps(ends: Integers, other_ends: Integers) -> tuple[Integers, Integers, Integers]:
    """Two partitions of one interval, by their right ends: the parts that meet, and by how much."""
    cuts = np.sort(np.concatenate([ends, other_ends]), kind="stable")
    cuts = cuts[np.append(True, cuts[1:] != cuts[:-1])[: len(cuts)]]
    return np.searchsorted(ends, cuts), np.searchsorted(other_ends, cuts), np.diff(cuts, prepend=0)


def corner_arcs(masses: Integers) -> tuple[Integers, Integers]:
    """A first tree, by the north-west corner rule."""
    supplies = perturbed(masses.astype(object))
    sources, sinks = np.flatnonzero(supplies > 0), np.flatnonzero(supplies < 0)
    tails, heads, _ = overlaps(supplies[sources].cumsum(), -supplies[sinks].cumsum())
    return sources[tails], sinks[heads]


def optimal(points: Integers, masses: Integers, tails: Integers, heads: Integers, ground: str) -> Proposal:
    """From the tree with these arcs to the best one for the kernel's own lengths, as far as MAX_EXACT_WORK goes."""
    points, flow = points.astype(object), perturbed(masses.astype(object))
    parent, nodes = hang(tails, heads, flow), np.arange(len(masses))
    step, sources, sinks = _steps(points, parent, flow, ground), nodes[masses >= 0], nodes[masses < 0]
    tails, heads, costs, allowance = _NO_ARCS, _NO_ARCS, _NO_ARCS, MAX_EXACT_WORK
    highest = np.array(points.shape[1] * points.max(), dtype=object)
    while allowance > 0:
        potential, _, work = pivot(parent, flow, step, tails, heads, costs, allowance)
        allowance -= work + len(sources) * len(sinks) // 64
        potential -= potential[sinks].min()
        values, best = Cones(points[sinks], np.minimum(potential[sinks], highest), ground).lowest(points[sources])
        if not (is_steep := values < potential[sources]).any():
            break
        tails, heads = np.append(tails, sources[is_steep]), np.append(heads, sinks[best[is_steep]])
        costs = lengths((points[tails] - points[heads]).T, ground)
    return Proposal(nodes[:-1], parent[:-1], nodes, parent, flow)
