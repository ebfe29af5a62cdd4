"""The generators and the critic: their float parameters, and the exact ReLU networks that those stand for."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactgen.formats.values import layers
from exactgen.generators.nested import nested
from exactgen.generators.rescaling import with_small_weights
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.networks.network import Layer, Network

Array = NDArray[Any]
SPREAD = 2.0  # the log-mass of a trained cell lies within ±SPREAD, which bounds the slopes of the curve through it
CELL_POINTS = 512  # stand for a cell's uniform law in training
GOLDEN_ANGLE = np.pi * (3 - 5**0.5)


class Generator(NamedTuple):
    """Residual blocks x ↦ ρ(x + outerᵀ·ρ(inner·x + knots)), then clipping to the cube. Every parameter is in [−1, 1].

    In the first block, linear·x + offset stands for the lone x.
    """

    inner: Array  # (blocks, ramps, d)
    knots: Array  # (blocks, ramps)
    outer: Array  # (blocks, ramps, d)
    linear: Array  # (d, d)
    offset: Array


class Critic(NamedTuple):
    """x ↦ the mean over k of f_k(directions_k·x), where f_k has the slopes θ_k·mixing on equal cells.

    Only θ is trained, in [−1, 1]. No slope exceeds 1, so the critic is 1-Lipschitz: it lies in a subclass of the
    paper's, the case that the repaired Lemma 4 covers.
    """

    directions: Array  # (directions, d)
    lows: Array  # where the cube begins along each
    widths: Array  # of a cell along each
    mixing: Array  # (cells, cells)

    def node_masses(self, points: Array) -> Array:
        """All that a critic sees of a sample: each point shared between the ends of its cell, along each direction."""
        cells, masses = len(self.mixing), []
        for place in (self.directions @ points.T - self.lows[:, None]) / self.widths[:, None]:
            cell = place.astype(int).clip(0, cells - 1)
            share = place - cell
            masses.append(np.bincount(cell, 1 - share, cells + 1) + np.bincount(cell + 1, share, cells + 1))
        return np.array(masses) / len(points)


def initial_generator(dimension: int, blocks: int, ramps: int, rng: np.random.Generator) -> Generator:
    """Close to the uniform law on [1/4, 3/4]^d, which is wrong for every target, with bends spread over the cube."""
    count, shape = blocks * ramps, (blocks, ramps, dimension)
    inner = rng.normal(size=shape)
    inner /= np.abs(inner).sum(axis=2, keepdims=True)
    anchors = np.column_stack([rng.permutation(count) + rng.random(count) for _ in range(dimension)]) / max(count, 1)
    knots = -(inner * anchors.reshape(shape)).sum(axis=2)
    return Generator(inner, knots, rng.normal(scale=0.01, size=shape), np.eye(dimension) / 2, np.full(dimension, 0.25))


def _spread_directions(dimension: int, count: int) -> Array:
    """Unit vectors spread over half a circle, or in space along a golden spiral over half the sphere."""
    index = np.arange(count)
    heights, angles = (0 * index, np.pi * index / count) if dimension < 3 else (index / count, GOLDEN_ANGLE * index)
    radii = np.sqrt(1 - heights**2)
    found: Array = np.column_stack([radii * np.cos(angles), radii * np.sin(angles), heights])[:, :dimension].round(12)
    return found


def ridge_critic(dimension: int, directions: int, cells: int, beta: int) -> Critic:
    """For β = 2, θ is the curvature, so that |f′| and |f″| are ≤ 1."""
    axes, mixing = _spread_directions(dimension, directions), np.eye(cells)
    if beta == 2:
        joints, middles = np.arange(cells)[:, None] / cells, (np.arange(cells) + 0.5) / cells
        mixing = ((middles > joints) * 1.0 - (joints < 0.5)) / cells
        mixing[0] = 0.5
    return Critic(axes, np.minimum(axes, 0).sum(axis=1), np.abs(axes).sum(axis=1) / cells, mixing)


def latent_points(dimension: int, strata: int, steps: int, m: int | None, rng: np.random.Generator) -> Array:
    """[step, axis, point]: one point in each stratum. With `m`, on a line, all come from one sample of that size."""
    corners = np.indices((strata,) * dimension, dtype=np.float32).reshape(dimension, -1)
    z: Array = (corners + rng.random((steps, *corners.shape), dtype=np.float32)) / strata
    return z if m is None else np.sort(rng.random(m, dtype=np.float32))[np.minimum((z * m).astype(int), m - 1)]


def cell_points(dimension: int, side: int) -> Array:
    """[cell, point, axis]: the midpoints of a finer grid, in each of the cube's equal cells."""
    finer = round(CELL_POINTS ** (1 / dimension))
    corners, inside = (np.indices((count,) * dimension).reshape(dimension, -1).T for count in (side, finer))
    points: Array = (corners[:, None] + (inside + 0.5) / finer) / side
    return points


def _in_cube(maps: Sequence[Layer]) -> Network:
    """Followed by clip(y, 0, 1) = 1 − ρ(1 − ρ(y))."""
    reflection = (-np.eye(maps[-1].outputs), np.ones(maps[-1].outputs))
    return Network([*maps, *layers([reflection, reflection])])


def generator_network(generator: Generator) -> Network:
    """A block takes two layers. The first carries x beside the ramps, which it can since x ≥ 0."""
    identity, zeros = np.eye(len(generator.offset)), np.zeros(len(generator.offset))
    maps: list[tuple[Array, Array]] = []
    for inner, knots, outer in zip(generator.inner, generator.knots, generator.outer, strict=True):
        linear, offset = (identity, zeros) if maps else (generator.linear, generator.offset)
        maps += [(np.vstack([inner, identity]), np.append(knots, zeros)), (np.hstack([outer.T, linear]), offset)]
    return _in_cube(layers(maps))


def cell_histogram(log_masses: Array) -> Histogram:
    weights = np.rint(np.exp(log_masses) * 2**12).astype(np.int64)
    return Histogram(weights.astype(object), [equal_edges(side) for side in weights.shape])


def cell_network(histogram: Histogram, folds: int) -> Network:
    """The curve of Perekrestenko, Müller and Bölcskei through these cells, with no weight above 1."""
    return _in_cube(with_small_weights(nested(histogram, folds)).layers)


def critic_network(critic: Critic, theta: Array) -> Network:
    """The critic, clipped to the range [−d, d] that it never leaves: ρ(f) and ρ(−f) are each capped at d."""
    (directions, d), cells = critic.directions.shape, len(critic.mixing)
    slopes = (theta @ critic.mixing).clip(-1, 1).ravel() / directions  # a rounded sum may pass 1
    cuts = critic.lows[:, None] + critic.widths[:, None] * np.arange(cells + 1)
    hidden = (np.tile(critic.directions.repeat(cells, axis=0), (2, 1)), -np.append(cuts[:, :-1], cuts[:, 1:]))
    signs = (np.outer([1, -1], np.append(slopes, -slopes)), np.zeros(2))
    return Network(layers([hidden, signs, (-np.eye(2), np.full(2, float(d))), ([[-1, 1]], [0])]))
