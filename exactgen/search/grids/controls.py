"""The Bernstein coefficients of a quadratic spline's gradient, as a linear map of the spline's coefficients.

Along an axis of n cells there are n + 2 coefficients, and 2n + 1 controls: at edges and in cells, in turn.
The map is banded, and is applied a block at a time, by matrix products.
"""

from collections.abc import Iterator
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from exactgen.search.grids.mesh import Mesh
from exactgen.search.grids.poisson import Floats

_BLOCK_CELLS = 16
_SLAB_NUMBERS = 1 << 18  # so that a slab of controls stays in the cache


class Block(NamedTuple):
    controls: slice
    coefficients: slice
    forward: Floats  # a matrix for each entry of the gradient
    backward: Floats  # their transposes, times the length that each control stands for


def _blocks(mesh: Mesh, axis: int, cells: int) -> Iterator[Block]:
    sides, n = np.pad(mesh.widths[axis], 1, "edge"), mesh.shape[axis]
    for first in range(0, n, cells):
        h = sides[first : first + cells + 2, None]
        spans, each = (h[:-1] + h[1:]) / 2, np.eye(len(h))
        values, slopes, lengths = np.empty((3, 2 * len(h) - 3, len(h)))
        values[::2], values[1::2] = (h[1:] * each[:-1] + h[:-1] * each[1:]) / (2 * spans), each[1:-1]
        slopes[::2] = (each[1:] - each[:-1]) / spans
        slopes[1::2] = (slopes[:-2:2] + slopes[2::2]) / 2
        lengths[::2], lengths[1::2] = spans / 2, h[1:-1] / 2
        count = len(values) - (first + cells < n)  # the last edge is the next block's first
        forward = np.array([slopes if entry == axis else values for entry in range(mesh.dimension)])
        backward = (forward * lengths)[:, :count].transpose(0, 2, 1)
        matrices = (matrix.astype(mesh.dtype, order="C") for matrix in (forward[:, :count], backward))
        yield Block(slice(2 * first, 2 * first + count), slice(first, first + len(h)), *matrices)


def _lines(table: Floats, axis: int) -> Floats:
    """Tables, one for each entry of the gradient, as stacks of matrices whose rows run over the axis."""
    if axis == table.ndim - 2:
        return table.reshape(len(table), 1, -1, table.shape[-1]).swapaxes(2, 3)
    return table.reshape(len(table), -1, table.shape[axis + 1], prod(table.shape[axis + 2 :]))


class Controls:
    """The first axis is mapped last and in slabs, so that the largest table is never held whole."""

    def __init__(self, mesh: Mesh) -> None:
        d, sizes = mesh.dimension, [2 * n + 1 for n in mesh.shape]
        self.shape = d, sizes[0], prod(sizes[1:])  # entry of the gradient, first axis, other axes
        self.slabs = list(_blocks(mesh, 0, min(max(2, _SLAB_NUMBERS // (2 * d * prod(sizes[1:]))), _BLOCK_CELLS)))
        self._axes = {axis: list(_blocks(mesh, axis, _BLOCK_CELLS)) for axis in range(1, d)}
        self._mesh = mesh

    @cached_property
    def _stages(self) -> list[Floats]:
        """Stage k has coefficients on the axes up to k, and controls on the others."""
        cells, d = self._mesh.shape, self._mesh.dimension
        shapes = ([n + 2 if axis <= k else 2 * n + 1 for axis, n in enumerate(cells)] for k in range(d))
        return [np.empty((d, *shape), self._mesh.dtype) for shape in shapes]

    @cached_property
    def _pulled(self) -> Floats:
        return np.zeros_like(self._stages[0])

    def release(self) -> None:
        """Give up the working tables until they are next needed."""
        del self._stages, self._pulled

    def gradients(self, values: Floats) -> Iterator[tuple[Block, Floats]]:
        """Each slab, with its controls."""
        self._stages[-1][...] = values
        for axis, blocks in reversed(self._axes.items()):
            source, target = _lines(self._stages[axis], axis), _lines(self._stages[axis - 1], axis)
            for block in blocks:
                np.matmul(block.forward[:, None], source[:, :, block.coefficients], out=target[:, :, block.controls])
        rows = self._stages[0].reshape(*self._stages[0].shape[:2], -1)
        for slab in self.slabs:
            yield slab, slab.forward @ rows[:, slab.coefficients]

    def pull(self, slab: Block, forces: Floats) -> None:
        self._pulled.reshape(*self._pulled.shape[:2], -1)[:, slab.coefficients] += slab.backward @ forces

    def pulled(self) -> Floats:
        """The adjoint map, of all the forces given to `pull` since the last call."""
        table = self._pulled
        for axis, blocks in self._axes.items():
            self._stages[axis].fill(0)
            source, target = _lines(table, axis), _lines(self._stages[axis], axis)
            for block in blocks:
                target[:, :, block.coefficients] += block.backward[:, None] @ source[:, :, block.controls]
            table = self._stages[axis]
        total: Floats = table.sum(axis=0)
        self._pulled.fill(0)
        return total
