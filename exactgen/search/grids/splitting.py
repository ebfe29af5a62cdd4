"""Douglas–Rachford splitting for the best flux and for the best potential on one mesh.

Both keep a vector at corners of each cell, in `state[axis, corner]`. One half step treats each cell alone, by
projecting on a ball; the other makes the cells agree, by a Poisson solve.
"""

from functools import reduce
from itertools import combinations, product

import numpy as np

from exactgen.kernel.rules.grids.fixed import part
from exactgen.kernel.rules.grids.potential import at_corner
from exactgen.search.grids.mesh import Mesh
from exactgen.search.grids.poisson import Floats, Poisson

_RELAXATION = 1.8


def _dual_norms(vectors: Floats, ground: str) -> Floats:
    if ground == "l2":
        return np.asarray(np.sqrt(np.einsum("i...,i...->...", vectors, vectors)))
    return np.asarray(np.abs(vectors).max(axis=0) if ground == "l1" else np.abs(vectors).sum(axis=0))


def _projected(vectors: Floats, ground: str, radius: float = 1) -> Floats:
    """The nearest points of the dual norm's ball; the first index runs over coordinates."""
    if ground == "l2":
        norms = _dual_norms(vectors, ground)
        return np.asarray(vectors * np.divide(radius, np.maximum(norms, radius, out=norms), out=norms))
    if ground == "l1":
        return np.clip(vectors, -radius, radius)
    sizes = np.abs(vectors)
    groups = (group for count in range(len(sizes)) for group in combinations(sizes, count + 1))
    cut = reduce(np.maximum, ((reduce(np.add, group) - radius) / len(group) for group in groups), 0)
    return np.asarray(vectors - np.clip(vectors, -cut, cut))


class FluxSolver:
    """Minimises ∫‖u‖ over face velocities u whose divergence is the density."""

    def __init__(self, mesh: Mesh, masses: Floats, ground: str) -> None:
        self.mesh, self._ground, self._masses, d = mesh, ground, masses, mesh.dimension
        self._corners = list(product((0, 1), repeat=d)) if ground == "linf" else [(0,) * d, (1,) * d]
        self._density: Floats = (masses / mesh.volumes).astype(mesh.dtype)
        self._poisson = Poisson(mesh.widths, on_nodes=False, dtype=mesh.dtype)
        self._over_width = [mesh.along(1 / width, axis) for axis, width in enumerate(mesh.widths)]
        self._over_span = [mesh.along(1 / span[1:-1], axis) for axis, span in enumerate(mesh.spans)]
        self._weight = [mesh.along(width / len(self._corners), axis) for axis, width in enumerate(mesh.widths)]
        self.state = np.zeros((d, len(self._corners), *mesh.shape), dtype=mesh.dtype)
        self.faces = [np.zeros([n + (i == axis) for i, n in enumerate(mesh.shape)], mesh.dtype) for axis in range(d)]
        self._agree(self.state)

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
        pressure = self._poisson(excess)
        for axis, faces in enumerate(self.faces):
            inner = part(faces, axis, 1, -1)
            inner += (part(pressure, axis, 1) - part(pressure, axis, 0, -1)) * self._over_span[axis]

    def _ends(self, axis: int) -> tuple[Floats, Floats]:
        return part(self.faces[axis], axis, 0, -1), part(self.faces[axis], axis, 1)

    def advance(self, steps: int, stride: float) -> None:
        """`stride` is about the typical speed. Under l2 a cell's two corners share one root of a mean square."""
        is_joint = self._ground == "l2"
        state = self.state.reshape(-1, *self.mesh.shape) if is_joint else self.state
        for _ in range(steps):
            pull = _projected(state, self._ground, stride * 2**0.5 if is_joint else stride).reshape(self.state.shape)
            shrunk = self.state - pull
            self._agree(np.subtract(shrunk, pull, out=pull))
            for axis in range(self.mesh.dimension):
                ends = self._ends(axis)
                for k, corner in enumerate(self._corners):
                    shrunk[axis, k] -= ends[corner[axis]]
            shrunk *= _RELAXATION
            self.state -= shrunk

    def cost(self) -> float:
        """Nearly what the kernel will find."""
        ends = [self._ends(axis) for axis in range(self.mesh.dimension)]
        if self._ground == "l2":
            means = np.sqrt(sum(a * (a + b) + b * b for a, b in ends) / 3)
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


class PotentialSolver:
    """Maximises Σ mass·φ over the nodes, with a slope of at most 1 at each corner of each cell."""

    def __init__(self, mesh: Mesh, masses: Floats, ground: str) -> None:
        self.mesh, self._ground, self._masses, d = mesh, ground, masses, mesh.dimension
        corners = list(product((0, 1), repeat=d))
        self._sides = [[at_corner(corner, axis) for corner in corners] for axis in range(d)]
        self._poisson = Poisson(mesh.widths, on_nodes=True, dtype=mesh.dtype)
        self._over_width = [mesh.along(1 / width, axis) for axis, width in enumerate(mesh.widths)]
        self._over_volume = (1 / reduce(np.multiply.outer, mesh.spans)).astype(mesh.dtype)
        self._weight = mesh.volumes / len(corners)
        self.state = np.zeros((d, len(corners), *mesh.shape), dtype=mesh.dtype)
        self.values = np.zeros(masses.shape, dtype=mesh.dtype)

    def _slopes(self) -> list[Floats]:
        steps = ((part(self.values, axis, 1) - part(self.values, axis, 0, -1)) for axis in range(self.mesh.dimension))
        return [step * over for step, over in zip(steps, self._over_width, strict=True)]

    def advance(self, steps: int, stiffness: float) -> None:
        """`stiffness` is about the typical speed of the flux; a larger one favours the constraints."""
        load, slopes = (self._masses / stiffness).astype(self.mesh.dtype), self._slopes()
        for _ in range(steps):
            allowed = _projected(self.state, self._ground)
            wanted = allowed - self.state
            wanted += allowed
            wanted *= self._weight
            source = load.copy()
            for axis, sides in enumerate(self._sides):
                pull = np.zeros_like(slopes[axis])
                for side, share in zip(sides, wanted[axis], strict=True):
                    pull[side] += share
                pull *= self._over_width[axis]
                part(source, axis, 1)[...] += pull
                part(source, axis, 0, -1)[...] -= pull
            self.values = self._poisson(source * self._over_volume)
            slopes = self._slopes()
            for axis, sides in enumerate(self._sides):
                for side, target in zip(sides, allowed[axis], strict=True):
                    target -= slopes[axis][side]
            allowed *= _RELAXATION
            self.state -= allowed

    def restiffen(self, factor: float) -> None:
        """Keep the multipliers when the stiffness is multiplied by `factor`."""
        allowed = _projected(self.state, self._ground)
        self.state = allowed + (self.state - allowed) / factor

    def integral(self) -> float:
        return float(np.vdot(self._masses, self.values))

    def steepest(self) -> float:
        slopes = self._slopes()
        corners = zip(
            *([slope[side] for side in sides] for slope, sides in zip(slopes, self._sides, strict=True)), strict=True
        )
        return max(float(_dual_norms(np.array(corner), self._ground).max()) for corner in corners)
