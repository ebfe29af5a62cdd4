"""The greatest ∫φ dσ over piecewise-linear φ whose gradients have length at most 1, by an interior-point method.

The dual unknown is a flow on each triangle. Both go along the central path, with the scaling of Nesterov and Todd and
the corrector of Mehrotra. A point of the second-order cone is held as three rows, with a column for each triangle.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import LinAlgError

from exactgen.kernel.progress import checkpoint
from exactgen.search.threads.banded import Floats, solver

_MOST_STEPS = 30


class Triangles(NamedTuple):
    """The gradient on triangle t is Σ slopes[:, c, t]·φ[corners[c, t]]. Corners have close numbers."""

    corners: NDArray[Any]
    slopes: Floats
    areas: Floats  # any positive weights would do: they shape the barrier, and are the unit of the flows

    def gradients(self, values: Floats) -> Floats:
        return np.asarray(np.einsum("act,ct->at", self.slopes, values[self.corners]))

    def arrivals(self, flows: Floats) -> Floats:
        """What a flow on each triangle brings to each node."""
        return np.bincount(self.corners.ravel(), np.einsum("act,at->ct", self.slopes, flows * self.areas).ravel())

    def solver(self, weights: Floats, directions: Floats) -> Callable[[Floats], Floats]:
        """For the form Σ area·weight·(|∇φ|² + 2·(direction·∇φ)²), with φ held at the first node."""
        (xs, ys), along = self.slopes, np.einsum("act,at->ct", self.slopes, directions)
        weights, held = weights * self.areas, np.arange(self.corners.max() + 1) == 0
        return solver(
            self.corners, lambda a, b: weights * (xs[a] * xs[b] + ys[a] * ys[b] + 2 * along[a] * along[b]), held
        )


class Iterate(NamedTuple):
    values: Floats  # of φ at the nodes
    flows: Floats  # on the triangles
    gain: float
    cost: float


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("at,at->t", a, b))


def _determinant(point: Floats) -> Floats:
    return np.asarray(point[0] ** 2 - _dot(point[1:], point[1:]))


def _boosted(by: Floats, point: Floats, sign: int) -> Floats:
    """The hyperbolic rotation that takes (1, 0, 0) to `by`, or its inverse."""
    along = sign * _dot(by[1:], point[1:])
    return np.vstack([by[0] * point[0] + along, point[1:] + sign * (point[0] + along / (1 + by[0])) * by[1:]])


def _reach(point: Floats, move: Floats) -> float:
    """The longest step that stays in the cone."""
    size = np.sqrt(_determinant(point))
    seen = _boosted(point / size, move, -1)
    return 1 / max(float(((np.sqrt(_dot(seen[1:], seen[1:])) - seen[0]) / size).max()), 1e-9)


def _step(mesh: Triangles, masses: Floats, values: Floats, dual: Floats) -> tuple[Floats, Floats]:
    """`dual` is a bound on the flow's length, then minus the flow."""
    ones = np.ones_like(mesh.areas)
    primal = np.vstack([ones, mesh.gradients(values)])
    primal_size, dual_size = np.sqrt(_determinant(primal)), np.sqrt(_determinant(dual))
    middle = primal / primal_size + dual / dual_size * np.array([[1], [-1], [-1]])
    middle /= np.sqrt(2 + 2 * _dot(primal, dual) / (primal_size * dual_size))
    scale = np.sqrt(primal_size / dual_size)
    solve, centre = mesh.solver(scale**-2, middle[1:]), _boosted(middle, dual, 1) * scale

    def moves(wanted: Floats) -> tuple[Floats, Floats, Floats]:
        """Of φ, and of the two scaled points, whose moves add up to `wanted`."""
        load = masses + mesh.arrivals((dual + _boosted(middle, wanted, -1) / scale)[1:])
        change = solve(load)
        scaled = _boosted(middle, np.vstack([0 * ones, mesh.gradients(change)]), -1) / scale
        return change, scaled, wanted - scaled

    _, first, second = moves(-centre)
    length = min(1.0, _reach(centre, first), _reach(centre, second))
    goal = max(1 - length, 0.3) ** 2 * float(_dot(centre, centre) @ mesh.areas / mesh.areas.sum())
    head, tail = goal - _dot(first, second), -first[0] * second[1:] - second[0] * first[1:]
    head = (centre[0] * head - _dot(centre[1:], tail)) / (primal_size * dual_size)
    change, first, second = moves(np.vstack([head, (tail - head * centre[1:]) / centre[0]]) - centre)
    forward, backward = (min(1.0, 0.9 * _reach(centre, move)) for move in (first, second))
    return values + forward * change, dual + backward * _boosted(middle, second, -1) / scale


def iterates(mesh: Triangles, masses: Floats) -> Iterator[Iterate]:
    """Each φ is feasible and each flow carries `masses`. They end when floats no longer serve."""
    ones, values = np.ones_like(mesh.areas), np.zeros_like(masses)
    try:
        flows = mesh.gradients(mesh.solver(ones, np.zeros((2, len(ones))))(masses))
        lengths = np.hypot(*flows)
        dual = np.vstack([1.2 * lengths + lengths @ mesh.areas / mesh.areas.sum(), -flows])
        for _ in range(_MOST_STEPS):
            checkpoint()
            with np.errstate(divide="raise", over="raise", invalid="raise"):
                values, dual = _step(mesh, masses, values, dual)
            yield Iterate(values, -dual[1:], float(masses @ values), float(np.hypot(*dual[1:]) @ mesh.areas))
    except (LinAlgError, FloatingPointError):
        return
