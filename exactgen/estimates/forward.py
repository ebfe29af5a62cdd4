"""Running a network in floats."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.networks.noise import Noise, Normal

Floats = NDArray[np.float64]
Draw = Callable[[int, np.random.Generator], Floats]  # so many samples, one per row
NUMBERS_AT_ONCE = 1 << 18
LARGEST_DENSE = 1 << 22


def float_layer(layer: Layer) -> tuple[Any, Floats]:
    """The matrix that multiplies rows of inputs from the right, sparse if it is huge, and the bias."""
    rows, columns, numbers = np.array(layer.entries, dtype=float).reshape(-1, 3).T
    places, shape = (columns.astype(int), rows.astype(int)), (layer.inputs, layer.outputs)
    if layer.inputs * layer.outputs > LARGEST_DENSE:
        from scipy.sparse import csr_array

        matrix = csr_array((numbers, places), shape)
    else:
        matrix = np.zeros(shape)
        matrix[places] = numbers
    return matrix, np.array(layer.bias, dtype=float)


def squashed(network: Network, values: Floats) -> Floats:
    """The last layer's values, through the final tanh or sigmoid if there is one.

    Each is measured from the nearest of the two limits and the centre, so that a tail keeps its digits.
    """
    if not network.squash:
        return values
    forms = map(network.squash.as_tanh, range(network.outputs))
    centre, radius, rate, first, last = np.array([(c, r, k, c - r, c + r) for c, r, k in forms], dtype=float).T
    values = rate * values
    decay = np.exp(-2 * np.abs(values))
    rest = radius * (2 * decay / (1 + decay))
    tails = np.where(values < 0, first + rest, last - rest)
    result: Floats = np.where(np.abs(values) > 0.5, tails, centre + radius * np.tanh(values))
    return result


def draw_noise(latent: Sequence[Noise], count: int, rng: np.random.Generator) -> Floats:
    return np.column_stack(
        [
            rng.normal(float(noise.mean), float(noise.deviation), count)
            if isinstance(noise, Normal)
            else rng.uniform(float(noise[0]), float(noise[1]), count)
            for noise in latent
        ]
    )


def _activated(values: Floats, names: Sequence[str]) -> Floats:
    from scipy.special import erfc, expit, ndtr

    functions: dict[str, Callable[[Floats], Floats]] = {
        "relu": lambda x: np.maximum(x, 0),
        "tanh": np.tanh,
        "sigmoid": expit,
        "elu": lambda x: np.maximum(x, 0) + np.expm1(np.minimum(x, 0)),
        "silu": lambda x: x * expit(x),
        "gelu": lambda x: x * ndtr(x),
        "gelu_tanh": lambda x: x * expit((8 / np.pi) ** 0.5 * x * (1 + 0.044715 * x * x)),
        "erf_gated": lambda x: x * erfc(-x) / 2,
    }
    for name in (kinds := set(names)):
        columns = np.array(names) == name if len(kinds) > 1 else slice(None)
        values[:, columns] = functions[name](values[:, columns])
    return values


def through(layers: Sequence[tuple[Any, Floats]], values: Floats, network: Network) -> Floats:
    """`layers` are the network's affine maps in floats. Any final tanh or sigmoid is left out."""
    for depth, (matrix, bias) in enumerate(layers):
        if depth and network.smooth:
            values = _activated(values, network.activations[depth - 1])
        elif depth:
            np.maximum(values, 0, out=values)
        values = values @ matrix
        values += bias
    return values


def runner(network: Network, latent: Sequence[Noise], at_once: int = NUMBERS_AT_ONCE) -> Draw:
    layers, batch = list(map(float_layer, network.affine_maps)), at_once // network.width + 1

    def draw(count: int, rng: np.random.Generator) -> Floats:
        points = np.empty((count, network.outputs))
        for start in range(0, count, batch):
            points[start : start + batch] = through(layers, draw_noise(latent, min(batch, count - start), rng), network)
        return squashed(network, points)

    return draw
