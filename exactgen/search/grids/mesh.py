"""A rectangular grid in floats, with the Poisson solves that both splitting methods need."""

from collections.abc import Sequence
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.grids.edges import Edges, shape_of, widths
from exactgen.kernel.grids.fixed import along

Floats = NDArray[Any]


class Poisson:
    """Solves −Δu = f with no flow through the boundary, by diagonalising each axis."""

    def __init__(self, sizes: Sequence[Floats], distances: Sequence[Floats], dtype: type) -> None:
        """Along each axis, the points have these sizes and lie these distances apart."""
        self._forward, self._backward, spectra = [], [], []
        for size, distance in zip(sizes, distances, strict=True):
            values, vectors = _modes(size, distance)
            root = np.sqrt(size)[:, None]
            self._forward.append((vectors * root).astype(dtype))
            self._backward.append((vectors / root).T.astype(dtype))
            spectra.append(np.concatenate([[0], values[1:]]))
        spectrum = reduce(np.add.outer, spectra)
        spectrum.flat[0] = np.inf
        self._inverse = (1 / spectrum).astype(dtype)

    def __call__(self, source: Floats) -> Floats:
        return _transformed(_transformed(source, self._forward) * self._inverse, self._backward)


def _modes(size: Floats, distance: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues and orthonormal eigenvectors of the symmetrised second difference."""
    root = np.sqrt(size)
    if len(size) > 3 and np.ptp(np.append(distance, size[1:-1])) == 0 and size[0] == size[-1]:  # equal cells
        frequencies = np.pi * np.arange(len(size)) / size.sum()
        places = np.concatenate([[0], np.cumsum(distance)]) + size[0] - distance[0] / 2
        vectors = np.cos(np.outer(places, frequencies)) * root[:, None]
        return (2 * np.sin(frequencies * distance[0] / 2) / distance[0]) ** 2, vectors / np.linalg.norm(vectors, axis=0)
    stiffness = 1 / distance
    diagonal = (np.append(stiffness, 0) + np.append(0, stiffness)) / size
    return np.linalg.eigh(np.diag(diagonal) - np.diag(stiffness / (root[1:] * root[:-1]), -1))


def _transformed(values: Floats, matrices: Sequence[Floats]) -> Floats:
    shape = values.shape
    for matrix in matrices:
        values = values.reshape(len(matrix), -1).T @ matrix
    return values.reshape(shape)


class Mesh:
    """Lengths are in units of the grid's longest side."""

    def __init__(self, edges: Edges) -> None:
        self.edges, self.shape, self.dimension = edges, shape_of(edges), len(edges)
        self.length = max(cuts[-1] - cuts[0] for cuts in edges)
        self.widths = [np.array([max(float(w / self.length), 1e-12) for w in widths(cuts)]) for cuts in edges]
        self.spans = [(np.append(width, 0) + np.append(0, width)) / 2 for width in self.widths]  # one per node
        everything = np.concatenate(self.widths)
        self.dtype = np.float32 if everything.max() < 32 * everything.min() else np.float64

    def along(self, values: Floats, axis: int) -> Floats:
        shaped: Floats = along(values, axis, self.dimension).astype(self.dtype)
        return shaped

    @cached_property
    def volumes(self) -> Floats:
        return reduce(np.multiply.outer, self.widths).astype(self.dtype)

    def cells_of(self, finer: "Mesh") -> list[NDArray[np.intp]]:
        """Along each axis, the cell here that holds the centre of each cell of another mesh of the same box."""
        pairs = zip(self.widths, finer.widths, strict=True)
        return [np.searchsorted(np.cumsum(own)[:-1], np.cumsum(other) - other / 2) for own, other in pairs]
