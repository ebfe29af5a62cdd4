"""Douglas–Rachford splitting for the best flux on one mesh.

It keeps a vector at corners of each cell, in `state[axis, corner]`. One half step treats each cell alone, by
projecting on a ball; the other makes the cells agree, by a Poisson solve.
"""

from functools import reduce
from itertools import product

import numpy as np

from exactgen.kernel.rules.grids.fixed import part
from exactgen.search.grids.balls import projected
from exactgen.search.grids.mesh import Mesh
from exactgen.search.grids.poisson import Floats, Poisson

_RELAXATION = 1.8
_RUN_NUMBERS = 1 << 17  # projected at once, so that they stay in the cache


class FluxSolver:
    """Minimises ∫‖u‖ over face velocities u whose divergence is the density."""

    def __init__(self, mesh: Mesh, masses: Floats, ground: str, least_cost: float) -> None:
        self.mesh, self._ground, self._masses, d = mesh, ground, masses, mesh.dimension
        self._corners = list(product((0, 1), repeat=d)) if ground == "linf" else [(0,) * d, (1,) * d]
        self._density: Floats = (masses / mesh.volumes).astype(mesh.dtype)
        self._poisson = Poisson(mesh.widths, [span[1:-1] for span in mesh.spans], mesh.dtype)
        self._over_width = [mesh.along(1 / width, axis) for axis, width in enumerate(mesh.widths)]
        self._over_span = [mesh.along(1 / span[1:-1], axis) for axis, span in enumerate(mesh.spans)]
        self._weight = [mesh.along(width / len(self._corners), axis) for axis, width in enumerate(mesh.widths)]
        self.state = np.zeros((d, len(self._corners), *mesh.shape), dtype=mesh.dtype)
        self.faces = [np.zeros([n + (i == axis) for i, n in enumerate(mesh.shape)], mesh.dtype) for axis in range(d)]
        self._agree(self.state)
        self.speed = max(self.cost(), least_cost) / float(mesh.volumes.sum())  # a typical one, and the stride

    def _agree(self, wanted: Floats) -> None:
        """The velocities of the right divergence that are nearest to what the corners want."""
        excess = -self._density
        for axis, faces in enumerate(self.faces):
            low, high = (
                self._weight[axis]
                * reduce(np.add, (wanted[axis, k] for k, c in enumerate(self._corners) if c[axis] == end))
                for end in (0, 1)
            )
            inner = part(faces, axis, 1, -1)
            np.add(part(low, axis, 1), part(high, axis, 0, -1), out=inner)
            inner *= self._over_span[axis]
            excess += (part(faces, axis, 1) - part(faces, axis, 0, -1)) * self._over_width[axis]
        self.pressure = pressure = self._poisson(excess)  # it tends to a potential, times minus the stride
        for axis, faces in enumerate(self.faces):
            inner = part(faces, axis, 1, -1)
            inner += (part(pressure, axis, 1) - part(pressure, axis, 0, -1)) * self._over_span[axis]

    def advance(self, steps: int) -> None:
        """Under l2 a cell's two corners share one root of a mean square."""
        is_joint = self._ground == "l2"
        state = self.state.reshape(-1, self._density.size) if is_joint else self.state.reshape(len(self.state), -1)
        wanted, run = np.empty_like(state), _RUN_NUMBERS // len(state)
        for _ in range(steps):
            for first in range(0, state.shape[1], run):
                some = state[:, first : first + run]
                pull = projected(some, self._ground, self.speed * 2**0.5 if is_joint else self.speed)
                shrunk = some - pull
                np.subtract(shrunk, pull, out=wanted[:, first : first + run])
                shrunk *= _RELAXATION
                some -= shrunk
            self._agree(wanted.reshape(self.state.shape))
            for axis, faces in enumerate(self.faces):
                relaxed = _RELAXATION * faces
                ends = part(relaxed, axis, 0, -1), part(relaxed, axis, 1)
                for k, corner in enumerate(self._corners):
                    self.state[axis, k] += ends[corner[axis]]

    def cost(self) -> float:
        """Nearly what the kernel will find."""
        ends = [(part(faces, axis, 0, -1), part(faces, axis, 1)) for axis, faces in enumerate(self.faces)]
        if self._ground == "l2":
            squares = [[x * (7 / 12 * x + y / 3) + y * y / 12 for x, y in ((a, b), (b, a))] for a, b in ends]
            means = sum(np.sqrt(reduce(np.add, half)) for half in product(*squares)) / 2 ** len(ends)
        elif self._ground == "l1":
            means = sum((abs(a) + abs(b)) / 2 + np.minimum(a * b, 0) / (abs(a - b) + 1e-30) for a, b in ends)
        else:
            corners = product(*((abs(a), abs(b)) for a, b in ends))
            means = sum(reduce(np.maximum, corner) for corner in corners) / len(self._corners)
        return float((means * self.mesh.volumes).sum())

    def crossings(self) -> list[Floats]:
        """The mass that crosses each inner face, with the divergence corrected once more in double precision."""
        volumes, axes = reduce(np.multiply.outer, self.mesh.widths), range(self.mesh.dimension)
        areas = [part(volumes, axis, 0, 1) / self.mesh.widths[axis][0] for axis in axes]
        crossings = [faces * area for faces, area in zip(self.faces, areas, strict=True)]
        excess = sum(np.diff(crossings[axis], axis=axis) for axis in axes) - self._masses
        pressure = self._poisson((excess / volumes).astype(self.mesh.dtype))
        pushes = [np.diff(pressure, axis=axis) * self._over_span[axis] * areas[axis] for axis in axes]
        return [part(crossings[axis], axis, 1, -1) + pushes[axis] for axis in axes]
