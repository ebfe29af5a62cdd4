"""Solving for a flux and a potential on finer and finer grids, until they are close enough."""

from collections.abc import Callable, Iterable
from math import ceil, inf, log2, prod
from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.facts import Fact, Witness
from exactgen.kernel.geometry.edges import Edges, shape_of
from exactgen.kernel.progress import tracked
from exactgen.kernel.rules.grids.difference import Difference
from exactgen.kernel.rules.grids.flux import MAX_FLUX
from exactgen.kernel.rules.grids.potential import MAX_POTENTIAL
from exactgen.kernel.rules.grids.projection import cell_masses
from exactgen.kernel.rules.grids.spline import spline_masses
from exactgen.runtime.threads import single_threaded
from exactgen.search.anytime import meanwhile
from exactgen.search.grids.ascent import SplineSolver
from exactgen.search.grids.layout import grid_for
from exactgen.search.grids.mesh import Mesh
from exactgen.search.grids.splitting import FluxSolver

MAX_SOLVER_CELLS = 2_400_000  # for a flux, whose witness has a number for each axis in each cell
MAX_SOLVER_NUMBERS = 1 << 25  # one for each axis at each corner of each cell
_MAX_SIDE = 2048
_FIRST_CELLS = 1024
_STEPS, _ROUNDS = 6, 40
_ORDER = 1.7  # the width falls about as this power of a cell's side
_STIFFENING = {"l2": 0.2, "l1": 0.15, "linf": 0.1}  # for each step at a gap of 1%; a polyhedral ball needs patience
_AIM = 0.6  # of the width allowed; the rest is left for slopes that are too steep
_NOISE = 3e-7  # in single precision, slopes are off by about this times the cells along a side
_NARROWEST = 256 * _NOISE  # so no grid reaches a smaller gap
_MARGIN = 0.98  # of the gap; the rest is left for rounding


class Proposal(NamedTuple):
    """Witnesses, and the bounds that floats expect from them."""

    witnesses: list[Witness]
    lower: Q
    upper: Q
    resolution: int  # cells along the longest side


class _Level:
    """One resolution. Costs are floats, in units of `self.unit`."""

    def __init__(self, difference: Difference, edges: Edges, ground: str, gap: float) -> None:
        self.mesh, self._exponent, self._gap = Mesh(edges), difference.exponent, gap
        coarser = Mesh(_thinner(difference, edges, self.mesh.resolution))
        masses, evening, _ = cell_masses(difference, coarser.edges)
        shares = spline_masses(difference, edges)[0]
        self._size = max(int(np.abs(masses).sum()), int(np.abs(shares).sum()), 1)
        self.unit = self._size * self.mesh.length / 2**difference.exponent
        self.evening = float(evening / (self._size * self.mesh.length))
        self.flux = FluxSolver(coarser, masses / self._size, ground, max(self.evening, 1e-20))
        self.flux.advance(3 * _STEPS)
        self.upper, self.hoped, self.lower, self._gain = self.flux.cost() + self.evening, 0.0, 0.0, inf
        self.settle(0, max(gap * self.upper, self.evening) / 6)
        self.potential = SplineSolver(self.mesh, shares / self._size, ground, self.flux)

    def stiffen(self, factor: float) -> None:
        """Improve the potential, with its slopes held more firmly by this factor at each step."""
        self.potential.advance(_STEPS, factor)
        before = self.hoped
        self._values, self.lower, self.hoped = self.potential.assessed()
        # How far `hoped` may be from its limit: steep slopes flatter it, and it can still be climbing.
        self.doubt = abs(self.hoped - self.lower) + 2 * max(self.hoped - before, 0)

    def settle(self, allowed: float, least_gain: float) -> None:
        """Improve the flux until it is good enough, or a round gains too little."""
        for _ in range(_ROUNDS):
            if self.upper - self.lower <= allowed or self._gain < least_gain:
                return
            self.flux.advance(_STEPS)
            before, self.upper = self.upper, self.flux.cost() + self.evening
            self._gain = abs(before - self.upper)

    def proposal(self) -> Proposal:
        coarser, digits = self.flux.mesh, max(2**17, 2**9 / self._gap)  # more would only lengthen the certificate
        crossings = np.concatenate([values.ravel() for values in self.flux.crossings()]) * self._size
        sizes = np.abs(crossings)
        typical = self.flux.speed * self._size * float(coarser.volumes.mean()) / max(map(np.max, coarser.widths))
        shift = max(0, ceil(log2(max(sizes.max(initial=1) / (MAX_FLUX - 1), typical / (4 * digits)))))
        values = self._values.astype(float)
        steps = min(MAX_POTENTIAL / max(np.abs(values).max(), 1e-20), digits / min(map(np.min, self.mesh.widths)))
        shift = min(shift, self._exponent)
        flux, potential = np.rint(crossings / 2.0**shift).astype(np.int64), np.rint(values * steps).astype(np.int64)
        witnesses = [
            {"rule": "flux", "edges": _written(coarser), "exponent": self._exponent - shift, "flux": flux},
            {"rule": "spline", "edges": _written(self.mesh), "potential": potential.ravel()},
        ]
        return Proposal(witnesses, Q(self.lower) * self.unit, Q(self.upper) * self.unit, self.mesh.resolution)


def _written(mesh: Mesh) -> list[list[str]]:
    return [list(map(str, cuts)) for cuts in mesh.edges]


def _fits(edges: Edges, times: int = 1) -> bool:
    shape = shape_of(edges)
    return times * prod(shape) * len(shape) << len(shape) <= MAX_SOLVER_NUMBERS and max(shape) <= _MAX_SIDE


def _thinner(difference: Difference, edges: Edges, resolution: int) -> Edges:
    """The grid itself, or the finest that is small enough for a flux."""
    while prod(shape_of(edges)) > MAX_SOLVER_CELLS:
        edges = grid_for(difference, resolution := resolution * 15 // 16)
    return edges


def _headroom(mesh: Mesh) -> float:
    """By how much the cells' sides can still shrink."""
    cells, long = MAX_SOLVER_NUMBERS // (mesh.dimension << mesh.dimension), [n for n in mesh.shape if n > 1] or [1]
    return float(min((cells / prod(long)) ** (1 / len(long)), _MAX_SIDE / max(long)))


def _finer(difference: Difference, mesh: Mesh, factor: float) -> Edges | None:
    """A grid that is finer by about the factor, or the nearest that fits and is really finer, if any is."""
    wanted = mesh.resolution * min(factor, _headroom(mesh))
    for step in sorted(range(-8, 9), key=lambda step: (abs(step), -step)):
        if (trial := round(wanted * 1.08**step)) > mesh.resolution:
            edges = grid_for(difference, trial)
            if _fits(edges) and prod(shape_of(edges)) > 1.2 * prod(mesh.shape):
                return edges
    return None


@single_threaded()
def proposed(
    difference: Difference,
    ground: str,
    gap: Q,
    slack: Q,
    resolution: int = 0,
    preview: Callable[[list[Witness]], Iterable[Fact]] | None = None,
) -> Proposal:
    """Aim at (upper − lower + slack) ≤ gap·upper; if the slack forbids that, at a width well below the slack.

    `preview` turns earlier witnesses into facts, for whoever is waiting.
    """
    if not difference.terms:
        return Proposal([{"rule": "flux"}], ZERO, ZERO, 0)
    if not resolution or not _fits(edges := grid_for(difference, resolution)):
        edges = grid_for(difference, 1 << int(log2(_FIRST_CELLS) / len(difference.box)))
    while True:
        level = _Level(difference, edges, ground, max(float(gap), _NARROWEST))
        room, headroom = float(min(slack / level.unit, Q(10**9))), _headroom(level.mesh)
        is_large = not _fits(edges, 12)  # the next grid is then the finest, or there is none
        noise = max(_NARROWEST, _NOISE * level.mesh.resolution)
        task = "Flux and potential on " + "×".join(map(str, level.mesh.shape)) + " cells"
        for _ in tracked(range(_ROUNDS), task):
            allowed = max(_MARGIN * float(gap) * level.upper - room, room / 3, noise * level.upper)
            level.stiffen(1 + _STIFFENING[ground] * min(max(100 * allowed / level.upper, 0.1), 2) ** 0.5)
            level.settle(allowed, max(allowed, level.upper - level.lower) / 30)
            if level.upper - level.lower <= allowed:
                return level.proposal()
            if preview:
                expected = float(min(Q(level.upper - level.lower + room) * level.unit, Q(10**300)))
                meanwhile(lambda: preview(level.proposal().witnesses), expected)  # noqa: B023
            width = level.upper - level.hoped
            factor = (max(width, allowed) / (_AIM * allowed)) ** (1 / _ORDER)
            is_hopeless = is_large and width < level.upper / 4 and factor > 1.5 * headroom
            is_last = is_hopeless or headroom < 1.1
            if width > (1 if is_last else 0.95) * allowed and level.doubt < (width + room) / (8 if is_last else 2):
                break
        if is_last or not (finer := _finer(difference, level.mesh, 4 if is_large else min(factor, 4))):
            return level.proposal()
        edges = finer
        del level
