"""Solving for a flux and a potential on finer and finer grids, until they are close enough."""

from collections.abc import Callable, Iterable
from math import ceil, inf, log2, prod
from typing import Any, NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.facts import Fact, Witness
from exactgen.kernel.geometry.edges import Edges, shape_of
from exactgen.kernel.progress import tracked
from exactgen.kernel.rules.grids.difference import Difference
from exactgen.kernel.rules.grids.flux import MAX_FLUX
from exactgen.kernel.rules.grids.potential import MAX_POTENTIAL
from exactgen.kernel.rules.grids.projection import cell_masses, node_masses
from exactgen.runtime.threads import single_threaded
from exactgen.search.anytime import meanwhile
from exactgen.search.grids.layout import grid_for
from exactgen.search.grids.mesh import Mesh
from exactgen.search.grids.poisson import Floats
from exactgen.search.grids.splitting import FluxSolver, PotentialSolver

MAX_SOLVER_CELLS = 1_300_000
MAX_SOLVER_NUMBERS = 1 << 25  # one for each axis at each corner of each cell
_FIRST_CELLS = 1024
_STEPS, _ROUNDS, _STIFFENING = 12, 8, 4.0
_CREEP = 1.3  # about how much the width grows while the potential is stiffened
_MARGIN = 0.98  # of the gap; the rest is left for rounding


class Proposal(NamedTuple):
    """Witnesses, and the bounds that floats expect from them."""

    witnesses: list[Witness]
    lower: Q
    upper: Q
    resolution: int  # cells along the longest side


class _Level:
    """One grid. Costs are floats, in units of `self.unit`."""

    def __init__(self, difference: Difference, edges: Edges, ground: str, coarser: "_Level | None") -> None:
        self.mesh, self._exponent = Mesh(edges), difference.exponent
        masses, evening, _ = cell_masses(difference, edges)
        nodes = node_masses(difference, edges)[0]
        self._size = max(int(np.abs(masses).sum()), int(np.abs(nodes).sum()), 1)
        self.unit = self._size * self.mesh.length / 2**difference.exponent
        self.evening = float(evening / (self._size * self.mesh.length))
        self.flux = FluxSolver(self.mesh, masses / self._size, ground)
        self.potential = PotentialSolver(self.mesh, nodes / self._size, ground)
        self._speed = max(self.flux.cost(), self.evening, 1e-20) / float(self.mesh.volumes.sum())
        self._stiffness = self._speed
        if coarser:
            holders: Any = (..., *np.ix_(*coarser.mesh.cells_of(self.mesh)))
            self.potential.state = coarser._start[holders].astype(self.mesh.dtype, order="C")
        self.flux.advance(_STEPS // 2, self._speed)
        self.potential.advance(_STEPS if coarser else 2 * _STEPS, self._speed)
        self._start: Floats = self.potential.state.astype(np.float32)
        self.upper = self.flux.cost() + self.evening
        self._gain = inf
        self._assess()

    def _assess(self) -> None:
        self.hoped = self.potential.integral()  # what the lower bound becomes once no slope is too steep
        self.lower = self.hoped / max(self.potential.steepest(), 1e-20)

    def settle(self, allowed: float) -> None:
        """Improve the flux until it is good enough, or gains little beside the width that is left."""
        for _ in range(2 * _ROUNDS):
            if self.upper - self.lower <= allowed or self._gain < max(self.upper - self.hoped, allowed) / 30:
                return
            self.flux.advance(_STEPS // 2, self._speed)
            before, self.upper = self.upper, self.flux.cost() + self.evening
            self._gain = abs(before - self.upper)

    def stiffen(self) -> None:
        """Improve the potential, with its slopes held more firmly."""
        self.potential.restiffen(_STIFFENING)
        self._stiffness *= _STIFFENING
        self.potential.advance(_STEPS // 2, self._stiffness)
        self._assess()

    def proposal(self, resolution: int) -> Proposal:
        edges = [list(map(str, cuts)) for cuts in self.mesh.edges]
        crossings = np.concatenate([values.ravel() for values in self.flux.crossings()]) * self._size
        sizes = np.abs(crossings)
        typical = self._speed * self._size * float(self.mesh.volumes.mean()) / max(map(np.max, self.mesh.widths))
        shift = max(0, ceil(log2(max(sizes.max(initial=1) / (MAX_FLUX - 1), typical / 2**19))))
        values = self.potential.values.astype(float)
        steps = min(MAX_POTENTIAL / max(np.abs(values).max(), 1e-20), 2**17 / min(map(np.min, self.mesh.widths)))
        shift = min(shift, self._exponent)
        flux, potential = np.rint(crossings / 2.0**shift).astype(np.int64), np.rint(values * steps).astype(np.int64)
        witnesses = [
            {"rule": "flux", "edges": edges, "exponent": self._exponent - shift, "flux": flux},
            {"rule": "potential", "edges": edges, "potential": potential.ravel()},
        ]
        return Proposal(witnesses, Q(self.lower) * self.unit, Q(self.upper) * self.unit, resolution)


def _fits(edges: Edges) -> bool:
    cells, d = prod(shape_of(edges)), len(edges)
    return cells <= MAX_SOLVER_CELLS and cells * d << d <= MAX_SOLVER_NUMBERS and max(map(len, edges)) <= 2049


def _finer(difference: Difference, resolution: int, factor: float) -> int | None:
    """The resolution times the factor, or as near to that as fits; None if no worthwhile step does."""
    steps = (resolution * quarters // 4 for quarters in (16, 8, 6, 5) if quarters <= 4 * factor)
    return next((step for step in steps if _fits(grid_for(difference, step))), None)


def _is_hopeless(mesh: Mesh, excess: float) -> bool:
    """On a large grid already, is the width so many times too great that the finest grid would not do either?"""
    growth = min(MAX_SOLVER_CELLS, MAX_SOLVER_NUMBERS // (mesh.dimension << mesh.dimension)) / prod(mesh.shape)
    return growth < 12 and excess > 1.1 * growth ** (1 / mesh.dimension)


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
    if not resolution or not _fits(grid_for(difference, resolution)):
        resolution = 1 << int(log2(_FIRST_CELLS) / len(difference.box))
    level = None
    while True:
        level = _Level(difference, grid_for(difference, resolution), ground, level)
        room = float(min(slack / level.unit, Q(10**9)))
        finer = _finer(difference, resolution, 2)
        task = "Flux and potential on " + "×".join(map(str, level.mesh.shape)) + " cells"
        for stiffenings in tracked(range(_ROUNDS), task):
            allowed = max(_MARGIN * float(gap) * level.upper - room, room / 3)
            level.settle(allowed)
            if level.upper - level.lower <= allowed:
                return level.proposal(resolution)
            if preview:
                expected = float(min(Q(level.upper - level.lower + room) * level.unit, Q(10**300)))
                meanwhile(lambda: preview(level.proposal(resolution).witnesses), expected)  # noqa: B023
            width = level.upper - level.hoped
            if width < level.upper / 4 and _is_hopeless(level.mesh, width / max(allowed, 1e-30)):
                finer = None
            if width > allowed and level.hoped - level.lower < (width + room) / 4:
                break
            if finer and width * (1 if stiffenings else _CREEP) > allowed and level.lower > 0.8 * level.hoped:
                break
            level.stiffen()
        if finer is None:
            return level.proposal(resolution)
        width = level.upper - level.hoped  # falls about as the side of a cell
        factor = 4 if width > 3.5 * allowed else 1.5 if width < 1.25 * allowed and resolution >= 256 else 2
        resolution = _finer(difference, resolution, factor) or finer
