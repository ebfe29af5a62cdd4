"""Adversarial training in JAX, for a batch of replicates at once."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from exactgen.papers.rates.models import Array, Critic, Generator

LEARNING_RATE = 0.01  # the generator's, decaying as (1 − t/T)²
KNOT_SHARE = 0.1  # of that rate, for the hidden layer: at full speed, bends drift off the cube and stay there
CRITIC_GAIN, CRITIC_MEMORY = 5.0, 0.9
STRATA = {1: 64, 2: 12}  # latent points per step and axis


def _generate(generator: Any, z: jax.Array) -> jax.Array:
    bent = jax.nn.relu(z @ generator.inner + generator.knots) @ generator.outer
    return jnp.clip(z @ generator.linear + bent + generator.offset, 0, 1)


def _train_one(
    generator: Any, data: jax.Array, key: jax.Array, pool: jax.Array | None, critic: Any, m: Any, best: Any, steps: int
) -> tuple[Any, jax.Array]:
    d = len(generator.offset)
    corners = jnp.indices((STRATA[d],) * d).reshape(d, -1).T
    optimiser = optax.rmsprop(optax.polynomial_schedule(LEARNING_RATE, 0.0, 2, steps), decay=0.99)
    reach = jnp.maximum(jnp.abs(critic.mixing) @ critic.widths, 1e-12)

    def step(state: Any, jitter: jax.Array) -> tuple[Any, None]:
        generator, moments, theta = state
        z = (corners + jitter) / STRATA[d]
        if pool is not None:
            z = pool[jnp.minimum((z * m).astype(int), m - 1)]
        generated, pull_back = jax.vjp(lambda weights: critic.ramps(_generate(weights, z)).mean(axis=0), generator)
        ascent = critic.mixing @ (data - generated)
        learned = jnp.clip(CRITIC_MEMORY * theta + CRITIC_GAIN * ascent / reach, -1, 1)
        theta = jnp.where(best, jnp.sign(ascent), learned)
        updates, moments = optimiser.update(pull_back(-theta @ critic.mixing)[0], moments)
        updates = updates._replace(inner=KNOT_SHARE * updates.inner, knots=KNOT_SHARE * updates.knots)
        generator = jax.tree.map(lambda weights: weights.clip(-1, 1), optax.apply_updates(generator, updates))
        return (generator, moments, theta), None

    start = (generator, optimiser.init(generator), jnp.zeros_like(data))
    (generator, _, theta), _ = jax.lax.scan(step, start, jax.random.uniform(key, (steps, *corners.shape)))
    return generator, theta


@partial(jax.jit, static_argnames="steps")
def _train_all(generators: Any, data: Any, seeds: Any, pools: Any, critic: Any, m: Any, best: Any, steps: int) -> Any:
    one = partial(_train_one, critic=critic, m=m, best=best, steps=steps)
    return jax.vmap(one)(generators, data, jax.vmap(jax.random.key)(seeds), pools)


def _padded(array: Array, shape: tuple[int, ...]) -> Array:
    return np.pad(array, [(0, want - have) for want, have in zip(shape, array.shape, strict=True)]).astype(np.float32)


def _capacity(size: int, least: int) -> int:
    """Compiling costs more than training, so sizes are padded with idle zeros to a few shared shapes."""
    return max(least, 1 << (size - 1).bit_length())


def train(
    generators: list[Generator],
    critic: Critic,
    samples: list[Array],
    seeds: Array,
    *,
    steps: int,
    best_response: bool,
    noise: list[Array] | None,
) -> list[tuple[Generator, Array]]:
    """Each trained generator, with its critic's θ.

    With `best_response` the critic jumps to its optimum at every step, which makes this the minimum-distance
    estimator. With `noise`, each generator sees only that fixed latent sample, as in Corollary 1.
    """
    (d, ramps), cells = generators[0].inner.shape, len(critic.starts)
    wide, fine = _capacity(ramps, 16), _capacity(cells, 64)
    shapes = [(d, wide), (wide,), (wide, d), (d, d), (d,)]
    stacked = [
        np.stack([_padded(array, shape) for array in arrays])
        for arrays, shape in zip(zip(*generators, strict=True), shapes, strict=True)
    ]
    padded = Critic(*map(_padded, critic, [(d, fine), (fine,), (fine,), (fine, fine)]))
    data = np.stack([_padded(critic.ramps(points).mean(axis=0), (fine,)) for points in samples])
    m = len(noise[0]) if noise else 0
    pools = np.stack([_padded(np.sort(z), (_capacity(m, 1 << 15),)) for z in noise]) if noise else None
    trained, thetas = _train_all(Generator(*stacked), data, seeds, pools, padded, m, best_response, steps)
    inner, knots, outer, linear, offset = map(np.asarray, trained)
    return [
        (Generator(inner[i, :, :ramps], knots[i, :ramps], outer[i, :ramps], linear[i], offset[i]), theta[:cells])
        for i, theta in enumerate(np.asarray(thetas))
    ]
