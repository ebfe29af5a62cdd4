"""The best quadratic spline on one mesh, by a primal-dual method whose steps are Poisson solves.

A force at each control of the gradient holds its norm to 1. The forces add up to a flux, so a flux gives the start.
The kernel divides by the steepest control, so the forces are made stiffer at each step, until none is much too steep.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from exactgen.kernel.rules.grids.fixed import along
from exactgen.search.grids.balls import dual_norms, projected
from exactgen.search.grids.controls import Controls
from exactgen.search.grids.mesh import Mesh
from exactgen.search.grids.poisson import Floats, Poisson, quick_length
from exactgen.search.grids.splitting import FluxSolver

_RELAXATION = 1.6
_LATEST = 0.5  # the share of the latest iterate in the answer; iterates swing about the limit


def _resampled(values: Floats, places: Sequence[Floats], wanted: Sequence[Floats]) -> Floats:
    """From one list of places on each axis to another, linearly between them and beyond."""
    for axis in reversed(range(values.ndim)):
        known, last = places[axis], len(places[axis]) - 1
        before = np.clip(np.searchsorted(known, wanted[axis]) - 1, 0, max(0, last - 1))
        after = np.minimum(before + 1, last)
        shares = (wanted[axis] - known[before]) / (known[after] - known[before] + (last == 0))
        start, values = values.take(before, axis), values.take(after, axis)
        values -= start
        values *= along(shares, axis, values.ndim).astype(values.dtype)
        values += start
    return values


def _middles(places: Floats) -> Floats:
    return np.asarray((places[1:] + places[:-1]) / 2)


def _shaved(values: Floats, places: Sequence[Floats]) -> Floats:
    """The largest table below this one whose slope along each axis is at most 1."""
    for axis, known in enumerate(places):
        for _ in range(2):
            ramp = along(known, axis, values.ndim)
            values, known = np.flip(np.minimum.accumulate(values - ramp, axis) + ramp, axis), -known[::-1]
    return values


class SplineSolver:
    """Maximises Σ mass·coefficient. Forces are in units of the stiffness."""

    def __init__(self, mesh: Mesh, masses: Floats, ground: str, flux: FluxSolver) -> None:
        """The flux may be on another mesh of the same box."""
        self._ground, self._masses, self._controls = ground, masses.astype(mesh.dtype), Controls(mesh)
        # A Laplacian that dominates the controls' Gram matrix. Cells past the end only make its transforms quick.
        sides = [np.pad(width, (2, quick_length(len(width) + 2) - len(width)), "edge") for width in mesh.widths]
        sizes = [(h[:-2] + 2 * h[1:-1] + h[2:]) / 4 for h in sides]
        self._poisson = Poisson(sizes, [(h[1:-2] + h[2:-1]) / 2 for h in sides], mesh.dtype)
        self._source, self._used = np.zeros(list(map(len, sizes)), mesh.dtype), tuple(map(slice, masses.shape))
        self._volumes = reduce(np.multiply.outer, sizes)[self._used].astype(mesh.dtype)
        self._start(mesh, flux)

    def _start(self, mesh: Mesh, flux: FluxSolver) -> None:
        centres = list(map(_middles, flux.mesh.places))
        self._anchors = [_middles(np.pad(places, 1, "reflect", reflect_type="odd")) for places in mesh.places]
        self._iterate = _resampled(flux.pressure / -flux.speed, centres, self._anchors).astype(mesh.dtype)
        self._mean, self._stiffness = self._iterate.copy(), 2 * flux.speed
        self._forces = np.empty(self._controls.shape, mesh.dtype)
        controls = [_middles(places.repeat(2)) for places in mesh.places]
        for axis, velocities in enumerate(flux.faces):
            faces = [*centres[:axis], flux.mesh.places[axis], *centres[axis + 1 :]]
            forces = _resampled(velocities / -self._stiffness, faces, controls)
            for side in range(mesh.dimension):  # a control on the boundary weighs as much as one inside
                np.moveaxis(forces, side, 0)[[0, -1]] /= 2
            self._forces[axis] = forces.reshape(len(forces), -1)
        for slab in self._controls.slabs:
            self._controls.pull(slab, self._forces[:, slab.controls])
        self._pulled = self._controls.pulled()

    def advance(self, steps: int, stiffening: float) -> None:
        for _ in range(steps):
            self._stiffness *= stiffening
            self._pulled /= stiffening
            for slab, excess in self._controls.gradients(self._iterate):
                forces = self._forces[:, slab.controls]
                forces *= 1 / stiffening
                excess += forces
                excess -= projected(excess, self._ground)
                excess *= _RELAXATION
                self._controls.pull(slab, excess)
                forces *= 1 - _RELAXATION
                forces += excess
            pulled = self._controls.pulled()
            source = _RELAXATION * (self._masses / self._stiffness + self._pulled) - 2 * pulled
            self._pulled = pulled + (1 - _RELAXATION) * self._pulled
            np.divide(source, self._volumes, out=self._source[self._used])
            self._iterate += self._poisson(self._source)[self._used]
            self._mean += _LATEST * (self._iterate - self._mean)

    def _integral(self, values: Floats) -> float:
        return float((self._masses * values).sum(dtype=float))

    def assessed(self) -> tuple[Floats, float, float]:
        """The coefficients, the bound that they give, and the bound to hope for once no slope is too steep."""
        values = self._mean
        if self._ground == "l1":  # only differences along the axes matter, and those can be mended
            values = ((_shaved(values, self._anchors) - _shaved(-values, self._anchors)) / 2).astype(values.dtype)
        steepest = max(float(dual_norms(slab, self._ground).max()) for _, slab in self._controls.gradients(values))
        self._controls.release()  # the kernel may now check these values, and needs the room
        return values, self._integral(values) / max(steepest, 1e-20), self._integral(self._mean)
