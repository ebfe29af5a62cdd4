"""Many light sources and few sinks, under l2: Newton's method on the heights of the sinks' cones.

A source with blur ε gives the share max(0, t − cone)/ε to each cone, where t makes the shares add up to 1. That is
transport with a quadratic penalty: the plan stays sparse, and the dual is concave with a continuous gradient.
The unknowns are only the heights, so the work is linear in the sources, as that of the simplex is not.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from exactgen.kernel.arithmetic.arrays import Integers
from exactgen.kernel.progress import tracked
from exactgen.kernel.rules.transport.cones import z_order
from exactgen.kernel.rules.transport.shipments import Shipments
from exactgen.search.transport.compiled import ORDERS, Floats, lowest_cones
from exactgen.search.transport.multiscale import spatial_order
from exactgen.search.transport.sharing import near_cones, shared, solved, ties
from exactgen.search.transport.trees import overlaps

_MARGIN = 48  # blurs above a source's lowest cone, within which a cone is listed for it
_LONGEST, _MAX_ENTRIES = 32, 1 << 23  # cones in one list, and in all
_STEPS, _ROUNDS = 25, 18  # of Newton's method on one set of lists, and sets of lists
_NEIGHBOURS = 4  # the nearest sinks, against which a sink's move is measured
_REACH = 8  # blurs by which a cone that shares no source moves in one step
_DRIFT = 4.0  # margins by which a cone may move against its neighbours on one set of lists; half as many in a step
_HOPELESS = 1 / 40  # mass that is still misplaced after a third of the rounds


class Blurred(NamedTuple):
    """The source tails[k] sends shares[k] of its mass to the sink heads[k], which is lengths[k] away."""

    tails: Integers
    heads: Integers
    shares: Floats
    lengths: Floats
    heights: Floats


class _Dual:
    """The problem in which each source has only the cones that are nearly lowest at first, and the cones then move."""

    def __init__(
        self, sources: Floats, supplies: Floats, blurs: Floats, sinks: Floats, heights: Floats, margin: float
    ) -> None:
        self.supplies, self.blurs, self.margin, self.heights = supplies, blurs, margin, heights.copy()
        values = self._list(sources, sinks)
        if len(unseen := np.flatnonzero(np.bincount(self.runs[1], minlength=len(sinks)) == 0)):
            depths = lowest_cones(sinks[unseen], sources, -values, ORDERS["l2"], 1)[0]
            self.heights[unseen] = -depths  # each then touches the potential at some source
            values = self._list(sources, sinks)
        self.base = supplies @ values
        starts, cones, _ = self.runs
        self.tails, self.shares = np.arange(len(sources), dtype=np.int32).repeat(np.diff(starts)), np.empty(len(cones))
        self.state = self.shares, np.empty((len(sources), 2), np.int32), np.empty(len(sources))
        counts = np.bincount(cones, minlength=len(sinks)) + 0.01
        self.scale = (np.bincount(cones, blurs[self.tails], len(sinks)) + 0.01 * blurs.mean()) / counts
        nearest = lowest_cones(sinks, sinks, 0 * heights, ORDERS["l2"], min(_NEIGHBOURS + 1, len(sinks)))[1]
        self.neighbours = nearest[:, -_NEIGHBOURS:].astype(np.int32)

    def _list(self, sources: Floats, sinks: Floats) -> Floats:
        margins, longest = self.margin * np.maximum(self.blurs, self.blurs @ self.supplies), _LONGEST
        room = max(_MAX_ENTRIES, 4 * len(sources) + _LONGEST)
        while True:
            values, self.runs = near_cones(sources, margins, sinks, self.heights, longest, room)
            if len(self.runs[0]):
                return np.asarray(values)
            longest //= 2

    def at(self, moves: Floats, demands: Floats) -> tuple[float, Floats]:
        """The dual's value, and its gradient, which is each sink's surplus."""
        value, received = shared(self.runs, moves, self.supplies, self.blurs, self.state)
        return value - (moves * demands).sum(), received - demands

    def value(self, demands: Floats) -> float:
        """Before any move, where the lists are still true."""
        return float(self.base - self.heights @ demands + self.at(0 * demands, demands)[0])

    def strain(self, moves: Floats) -> Floats:
        """How far each cone moves against its neighbours, in margins."""
        blurs = np.maximum(self.scale, self.blurs @ self.supplies)
        return np.asarray(abs(moves - moves[self.neighbours].mean(axis=1)) / (self.margin * blurs))

    def step(self, brakes: Floats, surplus: Floats, damping: float, drift: float) -> Floats:
        """Newton's, from the last moves tried.

        The brakes hold a sink to its neighbours, fully if it has no ties; so whole regions still rise and fall freely.
        """
        rates, ones, others = ties(self.runs, self.state, self.supplies / self.blurs, damping)
        count, width = self.neighbours.shape
        held = np.bincount(ones, rates, count) + np.bincount(others, rates, count)
        brakes = np.maximum(damping * brakes, brakes - held)
        own = np.arange(count, dtype=np.int32).repeat(width)
        ends = np.append(ones, own), np.append(others, self.neighbours)
        links = csr_array((np.append(rates, (brakes / width).repeat(width)), ends), shape=(count, count))
        diagonal = links.sum(axis=0) + links.sum(axis=1) + brakes / 32
        step = solved(diagonal, links.data, links.indptr, links.indices, surplus)
        return np.asarray(step / max(1, 2 * self.strain(step).max() / drift))

    def climb(self, demands: Floats, tolerance: float, drift: float) -> tuple[Floats, float]:
        """Better heights, and the mass that they misplace. It stops early if they drift from the lists."""
        moves, caution, damping = np.zeros(len(demands)), np.ones(len(demands)), 1.0
        value, surplus = self.at(moves, demands)
        for _ in range(_STEPS):
            if abs(surplus).sum() <= tolerance or self.strain(moves).max() > drift:
                break
            brakes = caution * (abs(surplus) + demands / 1000) / (_REACH * self.scale)
            step, damping = self.step(brakes, surplus, damping, drift), max(damping / 2, 0.001)
            for _ in range(12):
                reached, left = self.at(moves + step, demands)
                if reached > value or (left * step).sum() >= 0:
                    break
                step, damping = step / 2, min(4 * damping, 1)
            has_overshot = (left * surplus < 0) & (abs(left) > np.maximum(abs(surplus) / 2, 4 * abs(left).mean()))
            caution = np.where(has_overshot, 4 * caution, np.maximum(caution / 2, 1))
            moves, value, surplus = moves + step, reached, left
        return self.heights + moves, float(abs(surplus).sum())


def lowest_at(points: Integers, apexes: Integers, heights: Floats) -> tuple[Floats, Integers]:
    """The lowest cone at each point: its value, and its index."""
    order = spatial_order(places := apexes.astype(np.float64), np.arange(len(apexes)))
    values, chosen, _ = lowest_cones(points.astype(np.float64), places[order], heights[order], ORDERS["l2"], 1)
    return values, order[chosen[:, 0]]


def gathered(points: Integers, demands: Floats, share: float, way: float) -> tuple[Integers, Integers]:
    """The points that serve as sinks, and each point's place among those.

    A point that needs a sliver of one source would upset every step. So the lightest join their nearest sinks,
    up to this share of the mass, and of the cost of carrying all of it so far.
    """
    _, firsts, places = np.unique(points, axis=0, return_index=True, return_inverse=True)
    masses, homes = np.bincount(places := places.ravel(), demands), np.arange(len(firsts))
    order = np.argsort(masses, kind="stable")
    light, heavy = np.split(order, [np.searchsorted(masses[order].cumsum(), min(share, 0.5))])
    distances, nearest = lowest_at(points[firsts[light]], points[firsts[heavy]], np.zeros(len(heavy)))
    cheapest = np.argsort(costs := masses[light] * distances, kind="stable")
    joining = cheapest[costs[cheapest].cumsum() <= share * way]
    homes[light[joining]] = heavy[nearest[joining]]
    kept, homes = np.unique(homes, return_inverse=True)
    return firsts[kept], homes[places]


def blurred_plan(
    sources: Integers, supplies: Floats, blurs: Floats, sinks: Integers, demands: Floats, heights: Floats, slip: float
) -> Blurred | None:
    """From rough heights to a plan that misplaces at most the mass `slip`, if one is found. Each side has mass 1."""
    rows, columns = z_order(sources), spatial_order(sinks.astype(np.float64), np.arange(len(sinks)))
    here, there = sources[rows].astype(np.float64), sinks[columns].astype(np.float64)
    supplies, blurs, demands, heights = supplies[rows], blurs[rows], demands[columns], heights[columns]
    blurs = np.maximum(blurs, blurs @ supplies / 2)  # tiny ones would make the problem stiff
    best, start, drift = -np.inf, heights, _DRIFT
    for turn in tracked(range(_ROUNDS), "Planning the transport"):
        dual = _Dual(here, supplies, blurs, there, heights, _MARGIN * (1 + turn / 2))
        if (value := dual.value(demands)) < best:  # the lists allowed no plan, and some cones ran away
            heights, drift = (3 * start + heights) / 4, drift / 2
            continue
        best, start, (heights, misplaced) = value, dual.heights, dual.climb(demands, slip, drift)
        if misplaced <= slip:
            used = np.flatnonzero(dual.shares)
            tails, heads, heights = dual.tails[used], dual.runs[1][used], heights[np.argsort(columns)]
            ways = np.linalg.norm(here[tails] - there[heads], axis=1)
            return Blurred(rows[tails], columns[heads], dual.shares[used], ways, heights - heights.min())
        if turn >= _ROUNDS // 3 and misplaced > _HOPELESS:  # too stiff, as where a law lies close to a curve
            break
    return None


def apportioned(tails: Integers, heads: Integers, masses: Integers, places: Integers, demands: Integers) -> Shipments:
    """From shipments to places, to shipments to points: point j lies at places[j], and gets just its demand."""
    order, points = np.argsort(heads, kind="stable"), np.argsort(places, kind="stable")
    heads, masses, filled = heads[order], masses[order], demands[points].cumsum()
    bounds = np.append(0, filled[np.diff(places[points], append=-1) != 0])
    running = masses.cumsum()
    ends = np.minimum(bounds[heads] + running - (running - masses)[np.searchsorted(heads, heads)], bounds[heads + 1])
    ends = np.where(np.diff(heads, append=-1) != 0, bounds[heads + 1], ends)
    ends[-1] = bounds[-1]
    shipment, point, amounts = overlaps(ends, filled)
    return Shipments(tails[order[shipment]], points[point], amounts)
