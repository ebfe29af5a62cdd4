"""Trees between sources and sinks under any cost, in exact integers, and the pivots that rounding left undone."""

from collections.abc import Callable
from functools import cached_property
from itertools import count as counting
from typing import Any

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers, length
from exactgen.kernel.rules.transport.costs import Cost
from exactgen.search.transport import simplex
from exactgen.search.transport.simplex import perturbed

MAX_WORK = 10_000_000_000  # nodes and arcs visited, with a price for each pair whose slack is looked at
_GAIN_BITS = 24  # what the worst slack is scaled to, for a round in int64
_ROUNDED_ROUNDS = 100  # later ones are in Python integers, which are sure to make progress
_SLOWER = 200  # those, than compiled code


class Problem:
    """The points that have mass, as nodes: first the sources, then the sinks. `flipped` is the cost the other way."""

    def __init__(self, cost: Cost, flipped: Cost, masses: Integers) -> None:
        self.cost, self.flipped = cost, flipped
        self.rows, self.columns = map(np.flatnonzero, np.split(masses, [cost.shape[0]]))
        self.masses, self.split = masses[masses != 0].astype(object), len(self.rows)

    def at(self, tails: Integers, heads: Integers) -> Integers:
        return self.cost.at(self.rows[tails], self.columns[heads - self.split])

    def spread(self, prices: Integers, places: Integers, count: int) -> Integers:
        """Prices for all of one side. A point without mass gets one so low that it is never the best."""
        result = np.full(count, prices.min() - 2 * self.cost.highest - 1, dtype=object)
        result[places] = prices
        return result

    def tightest(self, potential: Integers) -> Integers:
        """The arc of least slack at each node, as tail·count + head."""
        (height, width), split, count = self.cost.shape, self.split, len(potential)
        heads = self.cost.lowest(self.spread(-potential[split:], self.columns, width))[1][self.rows]
        tails = self.flipped.lowest(self.spread(potential[:split], self.rows, height))[1][self.columns]
        tails, heads = np.searchsorted(self.rows, tails), np.searchsorted(self.columns, heads) + split
        return np.append(np.arange(split) * count + heads, tails * count + np.arange(split, count))


class Basis:
    """A spanning tree, by each node's parent. The last node is the root, and every arc joins a source to a sink."""

    def __init__(self, problem: Problem, parent: Integers) -> None:
        self.problem, self.parent, below = problem, parent, np.arange(len(parent) - 1)
        self.tails, self.heads = np.minimum(below, parent[:-1]), np.maximum(below, parent[:-1])
        self.signs = np.where(below < problem.split, 1, -1)  # of a flow towards the root that runs the right way

    @cached_property
    def _downward(self) -> list[tuple[int, int]]:
        """Each node but the root, with its parent, which has come before it."""
        depth, above = np.append(abs(self.signs), 0), self.parent
        while depth[above].any():
            depth, above = depth + depth[above], above[above]
        order = np.argsort(depth)[1:]
        return list(zip(order.tolist(), self.parent[order].tolist(), strict=True))

    def flows(self, masses: Integers) -> Integers:
        """From source to sink on each arc. If one is negative, the tree is no plan."""
        sums = masses.tolist()
        for node, above in reversed(self._downward):
            sums[above] += sums[node]
        return np.asarray(np.array(sums[:-1], dtype=object) * self.signs)

    def potential(self, costs: Integers) -> Integers:
        """It falls by the cost along each arc, from source to sink."""
        levels = [*(costs * self.signs).tolist(), 0]
        for node, above in self._downward:
            levels[node] += levels[above]
        return np.array(levels, dtype=object)


def _rounded(flows: Integers, slacks: Integers) -> tuple[Integers, Integers]:
    """Flows as floats, and slacks in int64: a far larger one than the worst is capped, and a far smaller one waits."""
    shift = max(0, int(-slacks.min()).bit_length() - _GAIN_BITS)
    slacks = np.minimum(-(-slacks >> shift), 1 << 60 - len(flows).bit_length()).astype(np.int64)
    sizes = np.maximum(np.abs(flows) >> max(0, length(flows) - 1000), 1).astype(np.float64)
    return np.where(flows < 0, -sizes, sizes), slacks


def polished(basis: Basis, is_small: bool) -> Basis:
    """The best tree, as far as MAX_WORK goes; it may be no plan if that is not far enough.

    Each round pivots on the slacks under the tree's exact potential. Mass that runs backward pays so much that any
    detour is cheaper.
    """
    problem, count, allowance = basis.problem, len(basis.parent), MAX_WORK
    supplies, arcs = perturbed(problem.masses), np.zeros(0, dtype=np.int64)
    for turn in counting():
        flows = basis.flows(supplies)
        costs = problem.at(basis.tails, basis.heads)
        costs[flows < 0] = -3 * problem.cost.highest - 1
        potential = basis.potential(costs)
        arcs = np.union1d(arcs, np.append(problem.tightest(potential), basis.tails * count + basis.heads))
        tails, heads = np.divmod(np.random.default_rng(0).permutation(arcs), count)
        slacks = problem.at(tails, heads) - potential[tails] + potential[heads]
        if slacks.min() >= 0 or allowance <= 0:
            break
        pivot: Callable[..., Any] = simplex.pivot
        parent, price = basis.parent.copy(), _SLOWER
        if not is_small and turn < _ROUNDED_ROUNDS:
            from exactgen.search.transport import compiled

            pivot, (flows, slacks), price = compiled.pivot, _rounded(flows, slacks), 1
        flow = np.append(flows * basis.signs, 0)
        work = pivot(parent, flow, np.zeros(count, slacks.dtype), tails, heads, slacks, allowance // price)[2]
        allowance -= price * work + 1000 * len(arcs) + problem.split * (count - problem.split) // 16
        basis = Basis(problem, parent)
    return basis
