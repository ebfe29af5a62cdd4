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
from exactgen.runtime.compiling import Compiled
from exactgen.search.transport.compiled import ORDERS, Floats, lengths, lowest_cones
from exactgen.search.transport.multiscale import spatial_order
from exactgen.search.transport.trees import overlaps

_SAMPLED, _DRIFT = (
    16,
    0.05,
)  # one source in so many is watched; the choices are renewed once such a share outgrow theirs
_CHOICES = 16  # cones among which a source is shared; half as many, once each sink has so many sources
_MAX_CHOICES = 1 << 23  # of all the sources
_STEPS, _ROUNDS = 25, 24  # of Newton's method on one set of choices, and sets of choices
_STRIDE = 16  # no cone moves by more reaches than this in one step
_REACH = 2  # blurs by which a cone that shares no source moves in one step


def _shared(
    choices: Integers, costs: Integers, heights: Floats, supplies: Floats, blurs: Floats, shares: Floats
) -> tuple[float, Floats]:
    """Fill in the shares. Returns their penalised cost with the heights, and what each sink gets."""
    value, received, cones = 0.0, np.zeros(len(heights)), np.empty(choices.shape[1])
    for row in range(len(choices)):
        blur, least, second, best = blurs[row], np.inf, np.inf, 0
        for slot in range(len(cones)):
            cones[slot] = costs[row, slot] + heights[choices[row, slot]]
            shares[row, slot], best = 0, slot if cones[slot] < least else best
            least, second = min(least, cones[slot]), min(second, max(least, cones[slot]))
        if second - least >= blur:
            shares[row, best] = 1
            received[choices[row, best]] += supplies[row]
            value += supplies[row] * (least + blur / 2)
            continue
        level, count = blur, 0
        while True:  # the level falls until it keeps the same cones below it
            below, total = 0, blur
            for slot in range(len(cones)):
                if cones[slot] - least < level:
                    below, total = below + 1, total + (cones[slot] - least)
            level = min(level, total / below)
            if below == count or below == 1:
                break
            count = below
        for slot in range(len(cones)):
            shares[row, slot] = share = max(level - (cones[slot] - least), 0.0) / blur
            if share:
                received[choices[row, slot]] += supplies[row] * share
                value += supplies[row] * share * (cones[slot] + blur * share / 2)
    return value, received


def _ties(choices: Integers, shares: Floats, stiffness: Floats) -> tuple[Floats, Integers, Integers]:
    """For each pair of sinks that share a source: how fast mass passes between them as their heights part."""
    counts = np.zeros(len(choices), np.int64)
    for row in range(len(choices)):
        for slot in range(choices.shape[1]):
            counts[row] += shares[row, slot] > 0
    size, at = (counts * (counts - 1)).sum() // 2, 0
    rates, ones, others = np.empty(size), np.empty(size, np.int32), np.empty(size, np.int32)
    for row in range(len(choices)):
        for slot in range(choices.shape[1] if counts[row] > 1 else 0):
            for before in range(slot if shares[row, slot] > 0 else 0):
                if shares[row, before] > 0:
                    rates[at], ones[at] = stiffness[row] / counts[row], choices[row, slot]
                    others[at], at = choices[row, before], at + 1
    return rates, ones, others


def _solved(diagonal: Floats, rates: Floats, starts: Integers, others: Integers, wanted: Floats) -> Floats:
    """Conjugate gradients, roughly, for the diagonal less the sparse rows and their transpose."""
    found, rest, direction = np.zeros(len(wanted)), wanted.copy(), wanted / diagonal
    size = first = (rest * direction).sum()
    for _ in range(500):
        if size <= first / 1000:
            break
        image = diagonal * direction
        for row in range(len(wanted)):
            for link in range(starts[row], starts[row + 1]):
                image[row] -= rates[link] * direction[others[link]]
                image[others[link]] -= rates[link] * direction[row]
        stride, before, size = size / (direction * image).sum(), size, 0.0
        for row in range(len(wanted)):
            found[row] += stride * direction[row]
            rest[row] -= stride * image[row]
            size += rest[row] * rest[row] / diagonal[row]
        direction = rest / diagonal + size / before * direction
    return found


shared, ties, solved = Compiled(_shared), Compiled(_ties), Compiled(_solved)


class Blurred(NamedTuple):
    """The source tails[k] sends shares[k] of its mass to the sink heads[k], which is lengths[k] away."""

    tails: Integers
    heads: Integers
    shares: Floats
    lengths: Integers
    heights: Floats


class _Dual:
    """The problem in which each source has only the cones that are lowest at first; and each sink some sources."""

    def __init__(
        self, sources: Floats, supplies: Floats, blurs: Floats, sinks: Floats, heights: Floats, keep: int
    ) -> None:
        self.supplies, self.blurs, self.sinks = supplies, blurs, sinks
        values, self.choices, _ = lowest_cones(sources, sinks, heights, ORDERS["l2"], keep)
        if len(unseen := np.flatnonzero(np.bincount(self.choices.ravel(), minlength=len(sinks)) < keep)):
            rows = lowest_cones(sinks[unseen], sources, -values, ORDERS["l2"], min(keep // 2 + 1, len(sources)))[1]
            is_new = (self.choices[rows] != unseen[:, None, None]).all(axis=2)
            slots = np.broadcast_to(keep - 1 - unseen[:, None] % (keep // 4 + 1), rows.shape)
            self.choices[rows[is_new], slots[is_new]] = np.broadcast_to(unseen[:, None], rows.shape)[is_new]
        tails, heads = np.arange(len(sources)).repeat(keep), self.choices.ravel() + len(sources)
        self.lengths = lengths(np.concatenate([sources, sinks]), tails, heads, ORDERS["l2"]).reshape(-1, keep)
        self.shares = np.empty(self.choices.shape)
        cones = self.lengths[::_SAMPLED] + heights[self.choices[::_SAMPLED]]
        self.leeway = cones[:, -1] - cones[:, 0]
        near, spread = self.choices[:, :3].ravel(), np.repeat(blurs, min(3, len(sinks)))
        counts = np.bincount(near, minlength=len(sinks)) + 0.01
        self.reach = _REACH * (np.bincount(near, spread, len(sinks)) + 0.01 * blurs.mean()) / counts

    def at(self, heights: Floats, demands: Floats) -> tuple[float, Floats]:
        """The dual's value, and its gradient, which is each sink's surplus."""
        value, received = shared(self.choices, self.lengths, heights, self.supplies, self.blurs, self.shares)
        return value - (heights * demands).sum(), received - demands

    def step(self, surplus: Floats, demands: Floats, damping: float) -> Floats:
        """Newton's, at the last heights tried. It is damped at each sink by the surplus there, fully if it is alone."""
        rates, ones, others = ties(self.choices, self.shares, self.supplies / self.blurs)
        links = csr_array((rates, (ones, others)), shape=(len(surplus),) * 2)
        brakes = (abs(surplus) + 1e-7 * demands) / self.reach
        diagonal = np.maximum(links.sum(axis=0) + links.sum(axis=1) + damping * brakes, brakes)
        return np.asarray(solved(diagonal, links.data, links.indptr, links.indices, surplus))

    def _buried(self, heights: Floats) -> Floats:
        """How far each apex lies above the lowest cone, in reaches. It grows where the choices allow no plan."""
        return np.asarray((heights - lowest_cones(self.sinks, self.sinks, heights, ORDERS["l2"], 1)[0]) / self.reach)

    def climb(self, heights: Floats, demands: Floats, tolerance: float) -> tuple[Floats, float]:
        """Better heights, and the mass that they misplace. It stops early if they drift from the choices."""
        (value, surplus), start, damping = self.at(heights, demands), heights, 1.0
        buried = self._buried(heights)
        for _ in range(_STEPS):
            if abs(surplus).sum() <= tolerance:
                break
            step = self.step(surplus, demands, damping)
            middle, widest = np.median(step), _STRIDE * np.maximum(self.reach, np.median(self.reach))
            step *= 1 / max(1, abs((step - middle) / widest).max())
            damping = max(damping / 2, 0.001)
            for _ in range(12):
                reached, left = self.at(heights + step, demands)
                if reached > value or (left * step).sum() >= 0:
                    break
                step, damping = step / 2, min(4 * damping, 1)
            heights, value, surplus = heights + step, reached, left
            moves = (heights - start)[self.choices[::_SAMPLED]]
            if (abs(moves[:, 0] - moves[:, -1]) > self.leeway).mean() > _DRIFT:
                break
            if abs(step / self.reach).max() > 1 and demands[self._buried(heights) > buried + 4].sum() > _DRIFT / 2:
                break
        return heights, float(abs(surplus).sum())


def heights_at(points: Integers, apexes: Integers, heights: Floats) -> Floats:
    order = spatial_order(places := apexes.astype(np.float64), np.arange(len(apexes)))
    return np.asarray(lowest_cones(points.astype(np.float64), places[order], heights[order], ORDERS["l2"], 1)[0])


def blurred_plan(
    sources: Integers, supplies: Floats, blurs: Floats, sinks: Integers, demands: Floats, heights: Floats, slip: float
) -> Blurred | None:
    """From rough heights to a plan that misplaces at most the mass `slip`, if one is found. Each side has mass 1."""
    rows, columns = z_order(sources), spatial_order(sinks.astype(np.float64), np.arange(len(sinks)))
    here, there = sources[rows].astype(np.float64), sinks[columns].astype(np.float64)
    supplies, blurs, demands, heights = supplies[rows], blurs[rows], demands[columns], heights[columns]
    misplaced = 2.0
    for turn in tracked(range(_ROUNDS), "Planning the transport"):
        keep = _CHOICES >> (len(rows) > _CHOICES * len(columns)) << (turn >= 2)  # more, where few do not settle
        dual = _Dual(here, supplies, blurs, there, heights, min(keep, len(columns), _MAX_CHOICES // len(rows)))
        before, (heights, misplaced) = misplaced, dual.climb(heights, demands, slip)
        if misplaced > max(2 * before, 0.5):  # the choices allowed no plan, and the heights ran away
            break
        if turn >= _ROUNDS // 3 and misplaced > _DRIFT / 2:  # too stiff, as where a law lies close to a curve
            break
        if misplaced <= slip:
            used = np.nonzero(dual.shares)
            heads, heights = columns[dual.choices[used]], heights[np.argsort(columns)]
            return Blurred(rows[used[0]], heads, dual.shares[used], dual.lengths[used], heights - heights.min())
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
