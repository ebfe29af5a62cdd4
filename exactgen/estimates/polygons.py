"""Many convex cells at once, in arrays of shape (cells, corners, free inputs), padded with their first corner."""

import numpy as np

from exactgen.estimates.forward import Floats, float_layer
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.networks.network import Network
from exactgen.kernel.progress import tracked

MAX_NUMBERS = 1 << 28  # in the affine maps of all cells
MAX_CELLS = 1_000_000
NOISE = 1e-13  # a value this small beside the others on its cell counts as zero


def values_on(cells: Floats, lines: Floats) -> Floats:
    """One affine function per cell, with its constant last, at that cell's corners."""
    values: Floats = (cells @ lines[:, :-1, None])[..., 0] + lines[:, -1:]
    return values


def clipped(cells: Floats, values: Floats) -> Floats:
    """Each cell's part where the affine function with these corner values is ≥ 0; a single point if it has none."""
    if cells.shape[2] == 1:
        (a, b), (here, there) = cells.transpose(1, 0, 2), values.T[..., None]
        root = np.where(here * there < 0, a + (b - a) * here / np.where(here == there, 1, here - there), a)
        root = np.where((here < 0) & (there == 0), b, root)
        return np.stack([np.where(here >= 0, a, root), np.where(there >= 0, b, root)], axis=1)
    following, there = np.roll(cells, -1, axis=1), np.roll(values, -1, axis=1)
    crosses = np.sign(values) * np.sign(there) < 0
    share = values / np.where(crosses, values - there, 1)
    candidates = np.stack([cells, cells + share[..., None] * (following - cells)], axis=2).reshape(len(cells), -1, 2)
    is_padding = (cells == cells[:, :1]).all(axis=2) & (np.arange(cells.shape[1]) > 0)
    kept = np.stack([(values >= 0) & ~is_padding, crosses], axis=2).reshape(len(cells), -1)
    order = np.argsort(~kept, axis=1, kind="stable")[:, : max(kept.sum(axis=1).max(), 3)]
    order = np.where(np.take_along_axis(kept, order, axis=1), order, order[:, :1])
    return np.take_along_axis(candidates, order[..., None], axis=1)


def _padded(cells: Floats, corners: int) -> Floats:
    missing = corners - cells.shape[1]
    return np.concatenate([cells, cells[:, :1].repeat(missing, axis=1)], axis=1) if missing else cells


def cut(cells: Floats, tables: Floats) -> tuple[Floats, Floats]:
    """Cut each cell along the zero sets of its table's columns. Each part comes with its parent's table."""
    done, parents, owners = [], [], np.arange(len(cells))
    count, is_open = 0, np.ones((len(cells), tables.shape[2]), dtype=bool)  # a column cuts a cell's parts only once
    while len(cells):
        table = tables[owners]
        values = cells @ table[:, :-1] + table[:, -1:]
        low, high = values.min(axis=1), values.max(axis=1)
        depth = np.minimum(-low, high) - NOISE * (np.abs(table[:, -1]) + high - low)
        depth[~is_open] = 0
        best = (depth / (high - low + 1e-300)).argmax(axis=1)  # the most even cut
        rows = np.flatnonzero(is_cut := depth[np.arange(len(cells)), best] > 0)
        done.append(cells[~is_cut])
        parents.append(owners[~is_cut])
        count += len(parents[-1])
        if count + 2 * len(rows) > min(MAX_CELLS, MAX_NUMBERS // tables[0].size // 4):
            raise LimitExceeded("too many linear regions to list in floats; the exact law may fold them")
        if not len(rows):
            break
        chosen = values[rows, :, best[rows]]
        is_open[rows, best[rows]] = False
        is_open = np.tile(is_open[rows], (2, 1))
        cells, owners = clipped(np.tile(cells[rows], (2, 1, 1)), np.r_[chosen, -chosen]), np.tile(owners[rows], 2)
    corners = max(part.shape[1] for part in done)
    return np.concatenate([_padded(part, corners) for part in done]), tables[np.concatenate(parents)]


def linear_regions(network: Network, cells: Floats, inputs: Floats) -> tuple[Floats, Floats]:
    """Cut the cells until the layers are affine on each. `inputs` maps a point, with a final 1, to the first layer.

    A cell's table has one column per output: the slopes in the free inputs, then the constant.
    """
    tables = np.repeat(inputs[None], len(cells), axis=0)
    for depth, layer in enumerate(tracked(network.layers, "Linear regions, in floats")):
        if depth:
            cells, tables = cut(cells, tables)
            tables *= cells.mean(axis=1, keepdims=True) @ tables[:, :-1] + tables[:, -1:] > 0
        matrix, bias = float_layer(layer)
        tables = (tables.reshape(-1, layer.inputs) @ matrix).reshape(len(cells), -1, layer.outputs)
        tables[:, -1] += bias
    return cells, tables
