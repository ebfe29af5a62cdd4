"""Convolutions, and other maps that work along the axes of a tensor, in exact arithmetic."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from exactgen.formats.networks.circuit import STEP, Tensor, Value, check_size, matmul
from exactgen.kernel.arithmetic.numbers import ZERO
from exactgen.kernel.limits import spend

Pads = Sequence[tuple[int, int]]  # before and after, for each axis


def from_axis(tensor: Tensor, axis: int, rank: int) -> Tensor:
    """Line a tensor up with a larger one at `axis`, rather than at the last axis."""
    return tensor.reshape(tensor.shape + (1,) * (rank - axis - tensor.ndim))


def along(x: Tensor, axis: int, windows: Sequence[Sequence[int]], function: Callable[[list[Value]], Value]) -> Tensor:
    """Place k along the axis gets the function of the entries at the places `windows[k]`."""
    lines = np.moveaxis(x, axis, -1)
    check_size(shape := (*lines.shape[:-1], len(windows)))
    spend(STEP * prod(shape[:-1]) * sum(map(len, windows)))
    result = np.empty(shape, dtype=object)
    for index in np.ndindex(shape):
        result[index] = function([lines[index[:-1]][place] for place in windows[index[-1]]])
    return np.moveaxis(result, -1, axis)


def mixed(x: Tensor, axis: int, matrix: Tensor) -> Tensor:
    """A matrix with one row per new place, applied along an axis."""
    return np.moveaxis(matmul(np.moveaxis(x, axis, -1), matrix.T), -1, axis)


def padded(x: Tensor, pads: Pads, mode: Any = "constant", filler: Any = ZERO) -> Tensor:
    """As numpy.pad, but a negative width cuts."""
    check_size([size + abs(before) + abs(after) for size, (before, after) in zip(x.shape, pads, strict=True)])
    widths = [(max(before, 0), max(after, 0)) for before, after in pads]
    kept = tuple(slice(max(-before, 0), min(after, 0) or None) for before, after in pads)
    if mode == "constant":
        return np.pad(x, widths, constant_values=np.array(filler, dtype=x.dtype))[kept]
    return np.asarray(np.pad(x[kept], widths, mode))


def spans(sizes: Sequence[int], dilations: Sequence[int]) -> list[int]:
    return [(size - 1) * dilation + 1 for size, dilation in zip(sizes, dilations, strict=True)]


def convolution(
    x: Tensor, kernels: Tensor, strides: Sequence[int], pads: Pads, dilations: Sequence[int], groups: int
) -> Tensor:
    """The matrix of windows times the matrix of kernels, for each group of channels."""
    rank = x.ndim - 2
    windows: Any = sliding_window_view(
        padded(x, [(0, 0), (0, 0), *pads]), spans(kernels.shape[2:], dilations), tuple(range(2, x.ndim))
    )
    windows = windows[(..., *(slice(None, None, step) for step in (*strides, *dilations)))]
    check_size(windows.shape)
    places = windows.shape[2 : x.ndim]
    windows = np.moveaxis(windows, range(2, x.ndim), range(-rank, 0)).reshape(len(x), groups, -1, prod(places))
    return matmul(kernels.reshape(groups, len(kernels) // groups, -1), windows).reshape(len(x), -1, *places)


def transposed_convolution(
    x: Tensor, kernels: Tensor, strides: Sequence[int], cuts: Pads, dilations: Sequence[int], groups: int
) -> Tensor:
    """Spread the entries `strides` apart, and convolve with the mirrored kernels; `cuts` trims the full result."""
    check_size(shape := (*x.shape[:2], *spans(x.shape[2:], strides)))
    spread: Any = np.full(shape, ZERO, dtype=object)
    spread[(..., *(slice(None, None, stride) for stride in strides))] = x
    sizes = kernels.shape[2:]
    mirrored = np.flip(kernels, tuple(range(2, x.ndim))).reshape(groups, -1, *kernels.shape[1:]).swapaxes(1, 2)
    pads = [(span - 1 - a, span - 1 - b) for span, (a, b) in zip(spans(sizes, dilations), cuts, strict=True)]
    kernels = mirrored.reshape(-1, len(kernels) // groups, *sizes)
    return convolution(spread, kernels, [1] * len(sizes), pads, dilations, groups)
