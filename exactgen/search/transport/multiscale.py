"""Rounded transport problems, solved on clusters of the points, then on smaller clusters.

Each scale starts from the last one's plan, and takes as arcs the pairs that the current potential finds tightest.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers
from exactgen.kernel.facts import Fact
from exactgen.kernel.progress import tracked
from exactgen.search.anytime import meanwhile
from exactgen.search.transport.compiled import ORDERS, Floats, hang, lengths, lowest_cones, pivot
from exactgen.search.transport.products import lowest_both_ways
from exactgen.search.transport.simplex import perturbed
from exactgen.search.transport.trees import Proposal, overlaps

MAX_WORK = 20_000_000_000  # nodes and arcs visited by the compiled simplex, over all the scales
MAX_TERMS = 1 << 34  # pairs of a point and an apex, times the dimension
MAX_PLANAR_PAIRS = 1 << 35  # in the plane, most pairs are ruled out in groups
MAX_PRODUCTS = 1 << 38  # pairs times (64 + the dimension), where matrix products find the lengths
_FEW_AXES, _FEW_NODES = 7, 1 << 11
KEEP = 6  # arcs offered to each node in a round
_FIRST_OFFER = 1 << 10  # clusters on a side before a scale is worth the kernel's time


def _rounded_points(points: Integers, precision: int) -> Floats:
    """Whole numbers of `precision` bits. Gaps that dwarf the rest are narrowed, so that outliers cost no precision."""
    if (size := int(points.max()).bit_length()) > precision:
        rough = (points >> size - precision).astype(np.int64)
        gaps = np.diff(np.sort(rough, axis=0), axis=0)
        if np.median(gaps.astype(float)) * len(points) * 256 >= gaps.max():  # nothing to narrow
            return rough.astype(np.float64, order="C")
        order = np.argsort(points, axis=0, kind="stable")
        gaps = np.diff(np.take_along_axis(points, order, axis=0), axis=0, prepend=0)
        steps = np.sort(gaps[gaps > 0])
        widest = int(steps[len(steps) * 9 // 10]) * len(points) << 8
        points = points.copy()
        np.put_along_axis(points, order, np.minimum(gaps, np.array(widest, dtype=object)).cumsum(axis=0), axis=0)
    shift = int(points.max()).bit_length() - precision
    return np.asarray(points >> shift if shift > 0 else points << -shift, dtype=np.float64, order="C")


def _centred(points: Integers, masses: Integers, precision: int) -> Floats:
    """For the squared cost, whose best plans stay the best when either side is moved or stretched.

    Short whole numbers stay whole, so that ties stay ties.
    """
    is_short = not int(points.max()) >> precision - 1
    result = np.zeros(points.shape)
    for side in (masses > 0, masses < 0):
        near = points[side] - points[side].min(axis=0)
        floats = (near >> max(0, int(near.max()).bit_length() - 60)).astype(np.float64)
        weights = abs(masses[side]).astype(np.float64)
        floats -= np.round(np.average(floats, axis=0, weights=weights))
        spread = np.sqrt(np.average((floats * floats).sum(axis=1), weights=weights))
        result[side] = floats if is_short else floats / (spread or 1)
    return result if is_short else result * (2.0 ** (precision - 1) / (abs(result).max() or 1))


def rounded_masses(masses: Integers) -> Integers:
    """Small enough for int64 once perturbed; they still balance, and keep their signs."""
    excess = (int(masses[masses > 0].sum()) * len(masses)).bit_length() - 60
    if excess > 0:
        masses = np.sign(masses) * np.maximum(np.abs(masses) >> excess, 1)
        masses[masses.argmin() if masses.sum() > 0 else masses.argmax()] -= masses.sum()
    return masses.astype(np.int64)


def _starts(count: int, depth: int) -> Integers:
    """Where each of 2^depth runs begins; each run is two of the next depth."""
    return np.arange(count) if 1 << depth >= count else np.arange(1 << depth) * count >> depth


def spatial_order(points: Floats, nodes: Integers) -> Integers:
    """The nodes in the order of a k-d tree: each run of `_starts` is halved across its widest axis."""
    for depth in range((len(nodes) - 1).bit_length()):
        starts, placed = _starts(len(nodes), depth), points[nodes]
        lows = np.minimum.reduceat(placed, starts)
        widths = np.maximum.reduceat(placed, starts) - lows
        run = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(nodes)))
        axis = widths.argmax(axis=1)[run]
        within_run = (placed[np.arange(len(nodes)), axis] - lows[run, axis]) / (2 * widths[run, axis] + 1)
        nodes = nodes[np.argsort(run + within_run, kind="stable")]
    return nodes


class _Plan(NamedTuple):
    """Shipments between clusters, which are numbered on each side."""

    tails: Integers
    heads: Integers
    masses: Integers


class _Side:
    """The sources or the sinks."""

    def __init__(self, points: Floats, supplies: Integers, nodes: Integers) -> None:
        self.nodes = spatial_order(points, nodes)
        self._points, self._masses = points[self.nodes], abs(supplies[self.nodes])

    def masses(self, depth: int) -> Integers:
        return np.add.reduceat(self._masses, _starts(len(self.nodes), depth))

    def delegates(self, depth: int) -> Integers:
        """The node nearest to each cluster's centre of mass."""
        starts = _starts(len(self.nodes), depth)
        run = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(self.nodes)))
        centres = np.add.reduceat(self._points * self._masses[:, None], starts) / self.masses(depth)[:, None]
        distances = ((self._points - centres[run]) ** 2).sum(axis=1)
        nearest = np.flatnonzero(distances == np.minimum.reduceat(distances, starts)[run])
        return np.asarray(self.nodes[nearest[np.searchsorted(nearest, starts)]])

    def divided(self, plan: _Plan, depth: int) -> _Plan:
        """The plan, reversed, after its tails are divided into this side's clusters of a greater depth."""
        order = np.lexsort((plan.heads, plan.tails))
        shipment, cluster, masses = overlaps(plan.masses[order].cumsum(), self.masses(depth).cumsum())
        return _Plan(plan.heads[order][shipment], cluster, masses)


class _Scale:
    """A tree on the delegates of the clusters: first the sources, then the sinks."""

    def __init__(self, solver: "Solver", plan: _Plan, depth: int) -> None:
        sources, sinks = solver.sources, solver.sinks
        self._solver, self.flow = solver, np.concatenate([sources.masses(depth), -sinks.masses(depth)])
        self.nodes = np.concatenate([sources.delegates(depth), sinks.delegates(depth)])
        self.points, self._supplies = solver.points[self.nodes], self.flow.copy()
        self.split = int((self.flow > 0).sum())
        self.parent = hang(plan.tails, plan.heads + self.split, self.flow)
        self._step = np.sign(self.flow) * lengths(self.points, np.arange(len(self.nodes)), self.parent, solver.order)
        self.potential = np.zeros(len(self.nodes))

    def improve(self, tails: Integers, heads: Integers) -> int:
        costs = lengths(self.points, tails, heads, self._solver.order)
        potential, pivots, work = pivot(self.parent, self.flow, self._step, tails, heads, costs, self._solver.allowance)
        self.potential = potential.astype(np.float64)
        self._solver.allowance -= work
        return int(pivots)

    def _lowest(self, points: Floats, apexes: Floats, heights: Floats, keep: int) -> tuple[Floats, Integers]:
        if self._solver.is_spread:
            chosen, _ = lowest_both_ways(points, np.full(len(points), 1e200), apexes, heights, keep)
            return np.linalg.norm(points - apexes[chosen[:, 0]], axis=1) + heights[chosen[:, 0]], chosen
        values, chosen, work = lowest_cones(points, apexes, heights, self._solver.order, keep)
        self._solver.allowance -= work
        return values, chosen

    def _tightest(self) -> tuple[Integers, float]:
        """Arcs worth trying, as tail·count + head, and how far the plan may be from the best one."""
        split, count = self.split, len(self.nodes)
        sources, sinks = self.points[:split], self.points[split:]
        rises, falls = self.potential[split:], -self.potential[:split]
        if self._solver.is_spread:
            heads, tails = lowest_both_ways(sources, falls, sinks, rises, KEEP)
            values = lengths(self.points, np.arange(split), split + heads[:, 0], self._solver.order)
            values = values + rises[heads[:, 0]]
            self._solver.allowance -= split * (count - split) * (64 + self.points.shape[1]) // 256
        else:
            values, heads = self._lowest(sources, sinks, rises, KEEP if 4 * split < 3 * count else KEEP // 2)
            _, tails = self._lowest(sinks, sources, falls, KEEP)
        arcs = np.arange(split)[:, None] * count + split + heads, tails * count + np.arange(split, count)[:, None]
        excess = np.maximum(self.potential[:split] - np.floor(values), 0)
        return np.concatenate(arcs, axis=None), float((self._supplies[:split] * excess).sum())

    def solve(self, coarser: "_Scale", tolerance: float) -> None:
        """Pivot until the plan is within a relative tolerance of the best; the first arcs come from the last scale."""
        split, count = self.split, len(self.nodes)
        sources, sinks = self.points[:split], self.points[split:]
        apexes, heights = coarser.points[: coarser.split], -coarser.potential[: coarser.split]
        self.potential[split:] = -self._lowest(sinks, apexes, heights, 1)[0]
        self.potential[:split] = self._lowest(sources, sinks, self.potential[split:], 1)[0]
        arcs, shuffle, is_first = self._tightest()[0], np.random.default_rng(0), True
        while self._solver.allowance > 0:
            # Under the squared cost most time goes to looking for an arc, which is quicker in the order of space.
            arcs = np.sort(arcs) if self._solver.order == ORDERS["squared"] else shuffle.permutation(arcs)
            tails, heads = np.divmod(arcs, count)
            if not self.improve(tails, heads) and not is_first:
                break
            (fresh, excess), is_first = self._tightest(), False
            if excess <= tolerance * self.cost():
                break
            slack = (
                lengths(self.points, tails, heads, self._solver.order) - self.potential[tails] + self.potential[heads]
            )
            room = min(len(arcs) - 1, KEEP * count)
            arcs = np.sort(np.concatenate([fresh, arcs[slack <= np.partition(slack, room)[room]]]))
            arcs = arcs[np.diff(arcs, prepend=-1) > 0]

    def cost(self) -> float:
        return float((self.flow * self._step.astype(np.float64)).sum())

    def plan(self) -> _Plan:
        below, above = np.arange(len(self.nodes) - 1), self.parent[:-1]
        return _Plan(np.minimum(below, above), np.maximum(below, above) - self.split, abs(self.flow[:-1]))


class Solver:
    """Points with non-negative integer coordinates, and integer masses that add up to 0."""

    def __init__(self, points: Integers, masses: Integers, ground: str) -> None:
        precision = min(50, 60 - len(points).bit_length()) - points.shape[1].bit_length()
        supplies, self.order, self.allowance = perturbed(rounded_masses(masses)), ORDERS[ground], MAX_WORK
        is_squared, self.is_spread = ground == "squared", ground == "l2" and points.shape[1] > _FEW_AXES
        self.points = _centred(points, supplies, precision // 2) if is_squared else _rounded_points(points, precision)
        self.sources = _Side(self.points, supplies, np.flatnonzero(supplies > 0))
        self.sinks = _Side(self.points, supplies, np.flatnonzero(supplies < 0))
        self._deepest = (max(len(self.sources.nodes), len(self.sinks.nodes)) - 1).bit_length()

    def _divided(self, plan: _Plan, depth: int) -> _Plan:
        return self.sinks.divided(self.sources.divided(plan, depth), depth)

    def _proposal(self, scale: _Scale) -> tuple[Proposal, float]:
        """The scale's plan, divided down to single points, and its cost."""
        plan = self._divided(scale.plan(), self._deepest)
        tails, heads = self.sources.nodes[plan.tails], self.sinks.nodes[plan.heads]
        cost = (plan.masses.astype(np.float64) * lengths(self.points, tails, heads, self.order)).sum()
        return Proposal(tails, heads, scale.nodes, scale.parent, scale.flow, hang), float(cost)

    def _scales(self, deepest: int, tolerance: float) -> Iterator[tuple[int, _Scale, bool]]:
        """Each depth, its solution, and whether it is the last that the allowance pays for."""
        origin = np.zeros(1, dtype=np.int64)
        scale = _Scale(self, _Plan(origin, origin, self.sources.masses(0)), 0)
        both = min(len(self.sources.nodes), len(self.sinks.nodes)).bit_length()  # past this, only one side is divided
        depths = [depth for depth in range(min(3, deepest), deepest + 1) if depth < both or (deepest - depth) % 2 == 0]
        if self.is_spread or len(self.points) <= _FEW_NODES:  # a scale then costs more than it saves the next
            depths = depths[::-3][::-1]
        for depth in tracked(depths, "Planning the transport"):
            before, coarser, scale = self.allowance, scale, _Scale(self, self._divided(scale.plan(), depth), depth)
            scale.solve(coarser, tolerance if depth == deepest else max(tolerance, 1e-4))
            is_last = depth == deepest or self.allowance < 5 * (before - self.allowance)
            yield depth, scale, is_last
            if is_last:
                return

    def proposals(
        self, gap: float, is_hurried: bool, preview: Callable[[Proposal], Fact] | None = None
    ) -> Iterator[Proposal]:
        """The finest solution within the limits; in a hurry, first the coarser ones that may meet the gap."""
        sources, sinks, deepest = len(self.sources.nodes), len(self.sinks.nodes), self._deepest
        dimension = self.points.shape[1]
        limit = MAX_PLANAR_PAIRS if dimension <= 2 else MAX_TERMS // dimension
        limit = MAX_PRODUCTS // (64 + dimension) if self.is_spread else limit
        if sources * sinks > limit:
            deepest = min(deepest, max(1, limit // (sources + sinks)).bit_length() - 1)
        for depth, scale, is_last in self._scales(deepest, gap / 8):
            if is_last or (is_hurried and 1 << depth >= _FIRST_OFFER):
                proposal, cost = self._proposal(scale)
                if is_last or abs(cost - scale.cost()) <= gap / 2 * cost:
                    yield proposal
            if preview and not is_last:
                meanwhile(lambda: [preview(self._proposal(scale)[0])])  # noqa: B023

    def best_tree(self, gap: float) -> Integers:
        """Each node's parent in the finest solution within the limits."""
        *_, proposal = self.proposals(gap, is_hurried=False)
        return np.asarray(hang(proposal.tails, proposal.heads, np.zeros(len(self.points), dtype=np.int64)))

    def along(self, tails: Integers, heads: Integers) -> Proposal:
        """The best flow on a sparse graph whose shortest paths are as long as the ground norm says."""
        *_, (_, coarse, _) = self._scales(min(self._deepest, 12), 1e-4)
        scale = _Scale(self, self._divided(coarse.plan(), self._deepest), self._deepest)
        position, order = np.argsort(scale.nodes), np.random.default_rng(0).permutation(len(tails))
        scale.improve(position[tails[order]], position[heads[order]])
        return Proposal(scale.nodes[:-1], scale.nodes[scale.parent[:-1]], scale.nodes, scale.parent, scale.flow, hang)
