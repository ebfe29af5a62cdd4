"""The solver, for points in floats. It serves the bounds from samples, and proves nothing."""

import numpy as np

from exactgen.estimates.confidence.cells import Indices
from exactgen.estimates.confidence.wasserstein import Solution
from exactgen.estimates.forward import Floats
from exactgen.search.transport.compiled import ORDERS, lowest_cones
from exactgen.search.transport.multiscale import Solver

_STEPS, _GAP = 1 << 24, 0.001


def _most_needed(sinks: Floats, demands: Indices, apexes: Floats, heights: Floats, ground: str) -> Indices:
    """A few cones serve nearly as well as all: take, again and again, the one of the sink that is served worst."""
    sinks, order = np.ascontiguousarray(sinks), ORDERS[ground]
    best, owners, _ = lowest_cones(sinks, apexes, heights, order, 1)
    kept, found = [int(heights.argmin())], np.full(len(sinks), np.inf)
    while len(kept) < 64 + len(sinks) // 8:
        found = np.minimum(found, heights[kept[-1]] + np.linalg.norm(sinks - apexes[kept[-1]], order or np.inf, axis=1))
        losses = demands * (found - best)
        if losses.sum() <= demands.sum() / _STEPS:
            break
        kept.append(int(owners[losses.argmax(), 0]))
    return np.unique(kept)


def solve(sources: Floats, supplies: Indices, sinks: Floats, demands: Indices, ground: str) -> Solution:
    """The potential is the lowest of cones that stand on the sinks."""
    places, masses = np.concatenate([sources, sinks]), np.concatenate([supplies, -demands])
    points = np.rint((places - places.min(axis=0)) * _STEPS).astype(np.int64)
    *_, best = Solver(points, masses, ground).proposals(_GAP, False)
    tails, heads, amounts = (np.asarray(part, dtype=np.int64) for part in best.shipments(masses))
    nodes, levels = best.cones(points, masses, ground)
    apexes, heights = places[nodes], levels.astype(float) / _STEPS
    kept = _most_needed(sinks, demands, apexes, heights, ground)
    apexes, heights = np.ascontiguousarray(apexes[kept]), heights[kept]

    def potential(where: Floats) -> Floats:
        return np.asarray(lowest_cones(np.ascontiguousarray(where), apexes, heights, ORDERS[ground], 1)[0])

    return Solution(tails, heads - len(sources), amounts, potential)
