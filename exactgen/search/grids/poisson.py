"""Solving −Δu = f on a rectangular grid, with no flow through the boundary, by diagonalising each axis."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]
_LONG = 400  # from this many equal cells on, a cosine transform beats a matrix product


class _Modes(NamedTuple):
    """The eigenvalues of one axis's second difference, and the maps to and from its eigenvectors."""

    values: Floats
    forward: Callable[[Floats], Floats]
    backward: Callable[[Floats], Floats]


def _product(matrix: Floats, axis: int, values: Floats) -> Floats:
    if axis == values.ndim - 1:
        result: Floats = values.reshape(-1, len(matrix)) @ matrix.T
    else:
        result = matrix @ values.reshape(*values.shape[: axis + 1], -1)
    return result.reshape(values.shape)


def _modes(widths: Floats, on_nodes: bool, axis: int, dtype: type) -> _Modes:
    cells, spans = len(widths), (np.append(widths, 0) + np.append(0, widths)) / 2
    size, distance = (spans, widths) if on_nodes else (widths, spans[1:-1])
    root = np.sqrt(size)
    if np.ptp(widths) == 0:
        angles = np.pi * np.arange(len(size)) / cells
        values = (2 * np.sin(angles / 2) / widths[0]) ** 2
        if cells >= _LONG and 30030**12 % cells == 0:  # no prime factor above 13
            from scipy.fft import dct, idct

            options = {"type": 1 if on_nodes else 2, "axis": axis}
            return _Modes(values, partial(dct, **options), partial(idct, overwrite_x=True, **options))
        vectors = np.cos(np.outer(np.arange(len(size)) + (0 if on_nodes else 0.5), angles)) * root[:, None]
        vectors /= np.linalg.norm(vectors, axis=0)
    else:
        diagonal = (np.append(1 / distance, 0) + np.append(0, 1 / distance)) / size
        values, vectors = np.linalg.eigh(np.diag(diagonal) - np.diag(1 / (distance * root[1:] * root[:-1]), -1))
        values[0] = 0
        vectors[np.abs(vectors) < 1e-15] = 0  # subnormal floats are slow
    forward, backward = (vectors.T * root).astype(dtype), (vectors / root[:, None]).astype(dtype)
    return _Modes(values, partial(_product, forward, axis), partial(_product, backward, axis))


class Poisson:
    """For values at the nodes, or in the cells."""

    def __init__(self, widths: Sequence[Floats], on_nodes: bool, dtype: type) -> None:
        self._axes = [_modes(width, on_nodes, axis, dtype) for axis, width in enumerate(widths)]
        spectrum = reduce(np.add.outer, (modes.values for modes in self._axes))
        self._inverse: Floats = (1 / np.where(spectrum > 0, spectrum, np.inf)).astype(dtype)

    def __call__(self, values: Floats) -> Floats:
        for modes in self._axes:
            values = modes.forward(values)
        values *= self._inverse
        for modes in self._axes:
            values = modes.backward(values)
        return values
