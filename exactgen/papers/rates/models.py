"""The generator and the critic: their float parameters, and the exact ReLU networks that those stand for."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactgen.formats.values import layers
from exactgen.kernel.networks.network import Network

Array = NDArray[Any]


class Generator(NamedTuple):
    """z ↦ clip(z·linear + ρ(z·inner + knots)·outer + offset, 0, 1), with every parameter in [−1, 1]."""

    inner: Array  # (d, ramps)
    knots: Array
    outer: Array  # (ramps, d)
    linear: Array  # (d, d)
    offset: Array


class Critic(NamedTuple):
    """x ↦ Σ_j slope_j·clip(x·directions_j − starts_j, 0, widths_j), where slopes = θ·mixing and θ is in [−1, 1].

    Only θ is trained. The slopes along each direction are at most 1/(number of directions), so the critic is
    1-Lipschitz: it lies in a subclass of the paper's, the case that the repaired Lemma 4 covers.
    """

    directions: Array  # (d, cells)
    starts: Array
    widths: Array
    mixing: Array  # (cells, cells)

    def ramps(self, points: Array) -> Array:
        result: Array = (points @ self.directions - self.starts).clip(0, self.widths)
        return result


def initial_generator(dimension: int, ramps: int, rng: np.random.Generator) -> Generator:
    """Close to the uniform law on [1/4, 3/4]^d, which is wrong for every target, with bends spread over the cube."""
    inner = rng.normal(size=(dimension, ramps))
    inner /= np.abs(inner).sum(axis=0)
    anchors = np.stack([rng.permutation(ramps) + rng.random(ramps) for _ in range(dimension)]) / max(ramps, 1)
    outer = rng.normal(scale=0.01, size=(ramps, dimension))
    return Generator(inner, -(inner * anchors).sum(axis=0), outer, np.eye(dimension) / 2, np.full(dimension, 0.25))


def ridge_critic(dimension: int, directions: int, cells: int, beta: int) -> Critic:
    """Equal cells along evenly spread directions. For β = 2, θ is the curvature, so that |f′| and |f″| are ≤ 1."""
    angles = np.pi * np.arange(directions) / directions
    axes = np.stack([np.cos(angles), np.sin(angles)])[:dimension].round(12)
    low, width = np.minimum(axes, 0).sum(axis=0), np.abs(axes).sum(axis=0) / cells
    mixing = np.eye(directions * cells) / directions
    if beta == 2:
        joints, middles = np.arange(cells)[:, None] / cells, (np.arange(cells) + 0.5) / cells
        mixing = ((middles > joints) * 1.0 - (joints < 0.5)) / cells
        mixing[0] = 0.5
    starts = low[:, None] + width[:, None] * np.arange(cells)
    return Critic(axes.repeat(cells, axis=1), starts.ravel(), width.repeat(cells), mixing)


def generator_network(generator: Generator) -> Network:
    inner, knots, outer, linear, offset = generator
    d = len(offset)
    hidden = (np.vstack([inner.T, np.eye(d)]), np.concatenate([knots, np.zeros(d)]))
    reflection = (-np.eye(d), np.ones(d))  # clip(y, 0, 1) = 1 − ρ(1 − ρ(y))
    return Network(layers([hidden, (np.hstack([outer.T, linear.T]), offset), reflection, reflection]))


def critic_network(critic: Critic, theta: Array) -> Network:
    """The critic, clipped to the range [−d, d] that it never leaves: ρ(f) and ρ(−f) are each capped at d."""
    slopes, d = theta @ critic.mixing, len(critic.directions)
    hidden = (np.tile(critic.directions.T, (2, 1)), -np.concatenate([critic.starts, critic.starts + critic.widths]))
    signs = (np.outer([1, -1], np.concatenate([slopes, -slopes])), np.zeros(2))
    return Network(layers([hidden, signs, (-np.eye(2), np.full(2, float(d))), ([[-1, 1]], [0])]))
