"""Running a network in floats, and noticing when that gives wrong outputs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.networks.noise import Noise, Normal

Floats = NDArray[np.float64]
NUMBERS_AT_ONCE = 1 << 18
LARGEST_DENSE = 1 << 22
PROBES = 6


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


def tanh_forms(network: Network) -> Floats:
    """The rows centre, radius and rate of the final activation; none if there is none."""
    forms = map(network.squash.as_tanh, range(network.outputs)) if network.squash else ()
    return np.array(list(forms), dtype=float).T


def squashed(network: Network, values: Floats) -> Floats:
    """The last layer's values, through the final tanh or sigmoid if there is one."""
    if not network.squash:
        return values
    centre, radius, rate = tanh_forms(network)
    result: Floats = centre + radius * np.tanh(rate * values)
    return result


def _noise(latent: Sequence[Noise], count: int, rng: np.random.Generator) -> Floats:
    return np.column_stack(
        [
            rng.normal(float(noise.mean), float(noise.deviation), count)
            if isinstance(noise, Normal)
            else rng.uniform(float(noise[0]), float(noise[1]), count)
            for noise in latent
        ]
    )


def _through(layers: Sequence[tuple[Any, Floats]], values: Floats) -> Floats:
    for depth, (matrix, bias) in enumerate(layers):
        values = (np.maximum(values, 0, out=values) if depth else values) @ matrix
        values += bias
    return values


def run_on_noise(network: Network, latent: Sequence[Noise], count: int, rng: np.random.Generator) -> Floats:
    layers, points = list(map(float_layer, network.layers)), np.empty((count, network.outputs))
    batch = NUMBERS_AT_ONCE // network.width + 1
    for start in range(0, count, batch):
        points[start : start + batch] = _through(layers, _noise(latent, min(batch, count - start), rng))
    return squashed(network, points)


def collapses(network: Network, latent: Sequence[Noise]) -> bool:
    """Do floats visibly miss the exact outputs at a few inputs, which like real noise have digits beyond a float's?"""
    rng = np.random.default_rng(0)
    inputs = _noise(latent, PROBES, rng)
    beyond = np.spacing(inputs) * rng.uniform(-0.5, 0.5, inputs.shape)
    rows = zip(inputs.tolist(), beyond.tolist(), strict=True)
    points = ([Q(x) + Q(extra) for x, extra in zip(*row, strict=True)] for row in rows)
    exact = np.array([network.core.evaluate(point) for point in points], dtype=float)
    with np.errstate(all="ignore"):
        errors = np.abs(_through(list(map(float_layer, network.layers)), inputs) - exact)
        return not np.all(errors <= 1e-6 * np.ptp(exact, axis=0).max() + 1e-11 * np.abs(exact).max() + 1e-300)
