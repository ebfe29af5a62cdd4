"""Adversarial training in JAX, for a batch of replicates at once."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from exactgen.papers.rates.models import SPREAD, Array, Critic, Generator, cell_points

LEARNING_RATE = 0.03  # the generator's, decaying as (1 − t/T)²
KNOT_SHARE = 0.1  # of that rate, for the ramps' own weights: at full speed, bends drift off the cube and stay there
CRITIC_GAIN, CRITIC_MEMORY = 5.0, 0.9
# A best response flips from step to step, and the generator stalls unless it averages those flips. A critic that
# learns lags already, and momentum on top of that makes the two circle each other.
MOMENTUM = {True: 0.9, False: 0.0}  # by whether the critic gives its best response
GRAIN = 2.0**-16  # of a trained weight: short numbers keep the exact law cheap
LINE_ROOM = 7, 6, 64  # blocks, ramps and cells. Compiling costs more than training there, so sizes share this shape


def _generate(generator: Any, z: jax.Array) -> jax.Array:
    """A column for each point."""

    def times(matrix: jax.Array, x: jax.Array) -> Any:  # compiles to faster code than so thin a matrix product
        return sum(column[:, None] * row for column, row in zip(matrix.T, x, strict=True))

    x, carried = z, times(generator.linear, z) + generator.offset[:, None]
    for inner, knots, outer in zip(generator.inner, generator.knots, generator.outer, strict=True):
        x = carried = jax.nn.relu(carried + outer.T @ jax.nn.relu(times(inner, x) + knots[:, None]))
    return jnp.minimum(x, 1)


def _node_masses(critic: Any, x: jax.Array) -> jax.Array:
    """`Critic.node_masses`, in a form that can be differentiated."""
    directions, cells = len(critic.directions), len(critic.mixing)
    place = (critic.directions @ x - critic.lows[:, None]) / critic.widths[:, None]
    rows, cell = jnp.arange(directions)[:, None], place.astype(int).clip(0, cells - 1)
    masses = jnp.zeros((directions, cells + 1)).at[rows, cell].add(1 - (place - cell))
    return masses.at[rows, cell + 1].add(place - cell) / x.shape[1]


def _play(
    seen: Callable[[Any, Any], jax.Array], start: Any, shares: Any, draws: Any, data: Any, critic: Any, best: Any
) -> tuple[Any, jax.Array]:
    """One step for each draw. `seen` gives the critic's view of the generator, as `data` does of the sample.

    Each parameter learns at its share of the rate, and stays in [−1, 1].
    """
    cells, schedule = len(critic.mixing), optax.polynomial_schedule(LEARNING_RATE, 0.0, 2, len(draws))
    optimiser = optax.adam(schedule, b1=jnp.where(best, MOMENTUM[True], MOMENTUM[False]), b2=0.99)
    heights = critic.mixing @ jnp.tri(cells + 1, cells, -1).T  # at the nodes, for each θ, in cells
    reach = jnp.maximum(jnp.abs(critic.mixing).sum(axis=1), 1e-12)

    def step(state: Any, draw: jax.Array) -> tuple[Any, None]:
        weights, moments, theta = state
        generated, pull_back = jax.vjp(lambda weights: seen(weights, draw), weights)
        ascent = (data - generated) @ heights.T / reach
        theta = jnp.where(best, jnp.sign(ascent), jnp.clip(CRITIC_MEMORY * theta + CRITIC_GAIN * ascent, -1, 1))
        updates, moments = optimiser.update(pull_back(-critic.widths[:, None] * (theta @ heights))[0], moments)
        weights = jax.tree.map(lambda old, move, share: (old + share * move).clip(-1, 1), weights, updates, shares)
        return (weights, moments, theta), None

    (weights, _, theta), _ = jax.lax.scan(step, (start, optimiser.init(start), jnp.zeros((len(data), cells))), draws)
    return jax.tree.map(lambda weight: jnp.round(weight / GRAIN) * GRAIN, weights), theta


@jax.jit
@partial(jax.vmap, in_axes=(0, 0, 0, None, None))
def _train_blocks(start: Any, latent: Any, data: Any, critic: Any, best: Any) -> Any:
    ramps = jnp.maximum(start.inner.any(axis=2).sum(), 1)  # every one moves the output, so each must move less
    shares = (KNOT_SHARE, KNOT_SHARE, ramps**-0.5, 1, 1)

    def seen(generator: Any, z: jax.Array) -> jax.Array:
        return _node_masses(critic, _generate(generator, z))

    return _play(seen, start, Generator._make(shares), latent, data, critic, best)


@partial(jax.jit, static_argnames="steps")
def _train_cells(views: Any, data: Any, critic: Any, best: Any, steps: int) -> Any:
    def seen(levels: jax.Array, _: jax.Array) -> jax.Array:
        return jnp.tensordot(jax.nn.softmax(SPREAD * levels), views, 1)

    return jax.vmap(partial(_play, seen, jnp.zeros(len(views)), 1, jnp.arange(steps), critic=critic, best=best))(data)


def _padded(array: Array, shape: Sequence[int]) -> Array:
    """With zeros, which stay idle: such a ramp or cell gets no gradient, and a block of such ramps is the identity."""
    return np.pad(array, [(0, want - have) for want, have in zip(shape, array.shape, strict=True)]).astype(np.float32)


def train_blocks(
    generators: Sequence[Generator], latent: Array, critic: Critic, data: Array, *, best_response: bool
) -> tuple[list[Generator], Array]:
    """The trained generators, and each one's critic's θ. `latent` and `data` have a row for each.

    With `best_response` the critic jumps to its optimum at every step, which makes this the minimum-distance estimator.
    """
    count, (blocks, ramps, d), cells = len(generators), generators[0].inner.shape, len(critic.mixing)
    deep, wide, fine = map(max, (blocks, ramps, cells), LINE_ROOM if d == 1 else (0, 0, 0))
    shapes = [(deep, wide, d), (deep, wide), (deep, wide, d), (d, d), (d,)]
    parts = map(np.stack, zip(*generators, strict=True))
    start = Generator._make(_padded(part, (count, *shape)) for part, shape in zip(parts, shapes, strict=True))
    data = _padded(data, (*data.shape[:2], fine + 1))
    critic = critic._replace(mixing=_padded(critic.mixing, (fine, fine)))
    trained, thetas = _train_blocks(start, latent, data, critic, best_response)
    (inner, knots, outer, linear, offset), used = map(np.asarray, trained), np.s_[:, :blocks, :ramps]
    return list(map(Generator, inner[used], knots[used], outer[used], linear, offset)), np.asarray(thetas)[..., :cells]


def train_cells(side: int, critic: Critic, data: Array, *, steps: int, best_response: bool) -> tuple[Array, Array]:
    """For each row of `data`, the trained log-masses of equal cells, and its critic's θ."""
    d = critic.directions.shape[1]
    views = np.stack(list(map(critic.node_masses, cell_points(d, side))))
    levels, thetas = map(np.asarray, _train_cells(views, data, critic, best_response, steps))
    return SPREAD * levels.reshape(-1, *(side,) * d), thetas
