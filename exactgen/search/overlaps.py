"""Total variation on a grid, whose slabs are halved where the two densities may cross or mass is unaccounted for."""

from contextlib import suppress
from itertools import pairwise
from math import prod

import numpy as np

from exactgen.estimates.forward import Floats
from exactgen.estimates.sampling import sample
from exactgen.generators.landmarks import landmarks, leaves, middle
from exactgen.kernel.arithmetic.numbers import Q, distinct
from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.facts import Fact, derive
from exactgen.kernel.geometry.edges import MAX_GRID_DIMENSION
from exactgen.kernel.geometry.tallies import WHOLE, Table
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import work_budget
from exactgen.kernel.objects import Bounds, Law
from exactgen.kernel.rules.overlaps import Overlap, overlap
from exactgen.kernel.views import Continuous, Polygons, Singular, Squashed

MOST_CELLS, MOST_ON_A_LINE, MOST_ROUNDS = 1 << 19, 1 << 15, 60
_SAMPLES, _FIRST_CUTS = 4096, 16
_SMALLEST = Q(1, 1 << 44)  # a narrower width is lost in the rounding of the tallies
Grid = list[list[Q]]


def _is_tallied(law: Law) -> bool:
    if law.offers(Pushforward) and law.dimension == 1:
        return law.view(Pushforward).has_regions
    return any(map(law.offers, (Continuous, Singular, Polygons)))


def takes_grid(first: Law, second: Law) -> bool:
    tallied = (any(_is_tallied(part) for _, part in leaves(law)) for law in (first, second))
    return first.dimension <= MAX_GRID_DIMENSION and all(tallied)


def _own_cuts(law: Law, axis: int) -> list[Q]:
    """Where its density may jump, or grow without bound."""
    if law.offers(Histogram):
        return list(law.view(Histogram).edges[axis])
    if law.offers(Squashed):
        centre, radius, _ = law.view(Squashed).squash.as_tanh(axis)
        return [centre + sign * radius * (1 - Q(1, 4**k)) for sign in (-1, 1) for k in range(25)]
    if law.offers(Bounds) and not law.offers(Singular):
        return list(equal_edges(_FIRST_CUTS if law.dimension <= 2 else 2, *law.bounding_box()[axis]))
    return []


def _drawn(parts: list[Law]) -> Floats:
    """Samples of the networks, whose laws have no landmarks."""
    found = [np.empty((0, parts[0].dimension))]
    for law in parts:
        with suppress(BadInput):
            found += [sample(law, _SAMPLES, 0)] if law.offers(Pushforward) else []
    return np.concatenate(found)


def _first_grid(parts: list[Law], points: Floats, gap: Q) -> Grid:
    grid = []
    for axis, column in enumerate(points.T):
        cuts = landmarks([law for law in parts if not law.offers(Singular)], axis, max(gap / 10**5, _SMALLEST))
        cuts += [x for law in parts for x in _own_cuts(law, axis)]
        if len(column) and (spread := Q(float(np.ptp(column)))):
            levels = np.unique(np.quantile(column, np.linspace(0, 1, _FIRST_CUTS + 1))).tolist()
            cuts += [middle(Q(a), Q(b)) for a, b in pairwise(levels)]
            ends = ((Q(levels[0]), -1), (Q(levels[-1]), 1))
            cuts += [middle(*sorted((x, x + sign * spread * Q(2) ** k))) for x, sign in ends for k in range(-4, 5)]
        cuts = distinct(cuts)
        grid.append(cuts if len(cuts) > 1 else [Q(0), Q(1)])
    return grid


def _by_slab(table: Table, axis: int) -> Floats:
    return np.asarray(table.sum(axis=tuple(set(range(table.ndim)) - {axis})) / WHOLE, dtype=float)


def _finer(grid: Grid, found: Overlap, points: Floats, allowed: float) -> Grid:
    finer = []
    for axis, cuts in enumerate(grid):
        doubts = _by_slab(found.doubts, axis)
        many = int(np.count_nonzero(doubts > allowed / len(cuts) / 8)) or 1
        chosen = doubts > max(allowed, float(doubts.sum())) / (4 * many)
        if float(found.rest) > allowed / 3:
            masses = _by_slab(found.masses[0] + found.masses[1], axis)
            masses += np.histogram(points[:, axis], np.array(cuts, dtype=float))[0] / _SAMPLES
            near = np.convolve(np.pad(masses, 1), [1, 1, 1], "valid")
            chosen |= near > allowed / len(cuts) / 16
        finer.append(distinct(cuts, (middle(*cuts[k : k + 2]) for k in np.flatnonzero(chosen))))
    return finer


def grid_fact(first: Law, second: Law, gap: Q) -> Fact:
    parts = [part for law in (first, second) for _, part in leaves(law)]
    points, most = _drawn(parts), MOST_ON_A_LINE if first.dimension == 1 else MOST_CELLS
    best = grid = _first_grid(parts, points, gap)
    width, stalls = Q(2), 0
    with suppress(LimitExceeded):
        for _ in range(MOST_ROUNDS):
            with work_budget():
                found = overlap(first, second, grid)
            stalls = stalls + 1 if found.whole.width > width * Q(19, 20) else 0
            best, width = grid, found.whole.width
            allowed = max(gap * (1 - found.whole.lower) * Q(9, 10), _SMALLEST)
            if width <= allowed or stalls > (8 if first.dimension == 1 else 3):
                break
            grid = _finer(grid, found, points, float(allowed))
            if grid == best or prod(len(cuts) - 1 for cuts in grid) > most:
                break
    return derive("tv-grid", [first, second], {"edges": [list(map(str, cuts)) for cuts in best]})
