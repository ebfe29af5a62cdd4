"""Solving −Δu = f on a rectangular grid, with no flow through the boundary, by diagonalising each axis."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import count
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


def quick_length(cells: int) -> int:
    """The least number of equal cells, from this one on, that is quick to transform."""
    return next(n for n in count(cells) if n < _LONG or 30030**12 % n == 0)  # no prime factor above 13


def _modes(size: Floats, distance: Floats, axis: int, dtype: Any) -> _Modes:
    cells, root = len(size), np.sqrt(size)
    if np.ptp(np.append(size, distance)) <= 1e-14 * size[0]:
        angles = np.pi * np.arange(cells) / cells
        values = (2 * np.sin(angles / 2) / size[0]) ** 2
        if cells >= _LONG and quick_length(cells) == cells:
            from scipy.fft import dct, idct

            return _Modes(values, partial(dct, axis=axis), partial(idct, overwrite_x=True, axis=axis))
        vectors: Floats = np.cos(np.outer(np.arange(cells) + 0.5, angles))
        vectors /= np.linalg.norm(vectors, axis=0)
    else:
        diagonal = (np.append(1 / distance, 0) + np.append(0, 1 / distance)) / size
        values, vectors = np.linalg.eigh(np.diag(diagonal) - np.diag(1 / (distance * root[1:] * root[:-1]), -1))
        values[0] = 0
        vectors[np.abs(vectors) < 1e-15] = 0  # subnormal floats are slow
    forward, backward = (vectors.T * root).astype(dtype), (vectors / root[:, None]).astype(dtype)
    return _Modes(values, partial(_product, forward, axis), partial(_product, backward, axis))


class Poisson:
    """Each axis has the sizes of its cells, and the distances between neighbours."""

    def __init__(self, sizes: Sequence[Floats], distances: Sequence[Floats], dtype: type) -> None:
        self._axes = [_modes(size, distances[axis], axis, dtype) for axis, size in enumerate(sizes)]
        spectrum = reduce(np.add.outer, (modes.values for modes in self._axes))
        self._inverse: Floats = (1 / np.where(spectrum > 0, spectrum, np.inf)).astype(dtype)

    def __call__(self, values: Floats) -> Floats:
        for modes in self._axes:
            values = modes.forward(values)
        values *= self._inverse
        for modes in self._axes:
            values = modes.backward(values)
        return values
