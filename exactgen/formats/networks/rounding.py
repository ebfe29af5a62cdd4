"""A network with its weights rounded to floats, and whether floats can run it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.estimates.safety import runs_in_floats
from exactgen.formats import values
from exactgen.formats.networks.circuit import MAX_TENSOR
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.networks.network import Layer, Network, Squash
from exactgen.kernel.networks.noise import Noise

MAX_DENSE_WEIGHTS = 1 << 26  # of all layers together
COLLAPSE = 1 / 8  # the share of an output's spread that its worst float error may reach

Floats = NDArray[np.floating[Any]]


def _floats(numbers: Any, dtype: str) -> Floats:
    huge = Q(2) ** 1023
    with np.errstate(over="ignore"):
        return np.array([float(x) if abs(x) < huge else np.inf for x in numbers]).astype(dtype)


def _dense(layer: Layer, dtype: str) -> tuple[Floats, Floats]:
    weight = np.zeros((layer.outputs, layer.inputs), dtype)
    rows, columns, numbers = ([entry[part] for entry in layer.entries] for part in range(3))
    weight[np.array(rows, dtype=int), np.array(columns, dtype=int)] = _floats(numbers, dtype)
    return weight, _floats(layer.bias, dtype)


def _distinct_neurons(layer: Layer) -> int:
    rows: list[list[tuple[int, Q]]] = [[] for _ in layer.bias]
    for row, column, value in layer.entries:
        rows[row].append((column, value))
    return len(set(zip(map(tuple, rows), layer.bias, strict=True)))


@dataclass
class Rounded:
    original: Network
    dtype: str
    latent: Sequence[Noise] | None = None  # the inputs that it must work for; by default the unit cube

    def __post_init__(self) -> None:
        sizes = [layer.inputs * layer.outputs for layer in self.original.affine_maps]
        if max(sizes) > MAX_TENSOR or sum(sizes) > MAX_DENSE_WEIGHTS:
            raise LimitExceeded(
                f"written densely, the network has {sum(sizes):,} weights, {max(sizes):,} of them in one layer; the "
                f"limits are {MAX_DENSE_WEIGHTS:,} and {MAX_TENSOR:,}: save it as .json, which is sparse"
            )
        self.layers = [_dense(layer, self.dtype) for layer in self.original.affine_maps]
        squash = self.original.squash
        self.after_last = [_floats(part, self.dtype) for part in (squash.scale, squash.shift)] if squash else []

    @cached_property
    def network(self) -> Network:
        """Exactly what a file of these floats holds."""
        layers = [values.dense_layer(weight, bias, "a rounded layer") for weight, bias in self.layers]
        if not (squash := self.original.squash):
            return Network(layers, None, self.dtype, self.original.activations)
        scale, shift = (tuple(values.vector(part, "the output's scaling")) for part in self.after_last)
        return Network(layers, Squash(squash.function, scale, shift), self.dtype, self.original.activations)

    @cached_property
    def is_exact(self) -> bool:
        pairs = zip(self.original.affine_maps, self.network.affine_maps, strict=True)
        is_same = all((a.entries, a.bias) == (b.entries, b.bias) for a, b in pairs)
        return is_same and self.original.squash == self.network.squash

    @cached_property
    def collapse(self) -> str | None:
        """Why a file of these floats would not behave like the network, if it would not."""
        if not all(np.isfinite(part).all() for parts in (*self.layers, self.after_last) for part in parts):
            return "a weight is beyond its range"
        hidden = zip(self.original.affine_maps[:-1], self.network.affine_maps, strict=False)
        for number, pair in enumerate(hidden, 1):
            if _distinct_neurons(pair[1]) < _distinct_neurons(pair[0]):
                return f"two knots of layer {number} coincide after rounding"
        latent, step = self.latent or [(ZERO, ONE)] * self.original.inputs, np.finfo(self.dtype).eps
        is_swamped = self.after_last and (abs(self.after_last[1]) * step > COLLAPSE * abs(self.after_last[0])).any()
        if is_swamped or not runs_in_floats(self.original, latent, self.dtype, COLLAPSE, 0):
            return "rounding errors can grow until they swamp the output"
        return None
