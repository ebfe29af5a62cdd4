"""The ONNX operators that compute, each in exact arithmetic."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from math import prod
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from exactgen.formats.networks.circuit import Tensor, Value, check_size, elementwise, matmul
from exactgen.formats.networks.onnx_nodes import Node, exactly
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, sqrt
from exactgen.kernel.errors import BadInput

ROOT_BITS = 64


def _from_axis(tensor: Tensor, axis: int, rank: int) -> Tensor:
    """Line a tensor up with a larger one at `axis`, rather than at the last axis."""
    return tensor.reshape(tensor.shape + (1,) * (rank - axis - tensor.ndim))


def _divide(x: Value, y: Value) -> Value:
    if y == 0:
        raise BadInput("it divides by zero")
    return x * (ONE / y)


def _binary(function: Callable[[Any, Any], Value], node: Node) -> Tensor:
    first, second = node.exact(0), node.exact(1)
    if node.attributes.get("broadcast") and "axis" in node.attributes:  # before opset 7
        second = _from_axis(second, node.axis(node.attributes["axis"]), first.ndim)
    result = elementwise(function, first, second)
    if node[0].dtype.kind in "iu" and node[1].dtype.kind in "iu":  # shapes; division rounds towards zero
        return np.array([int(x) for x in result.flat], dtype=np.int64).reshape(result.shape)
    return result


def _fold(function: Callable[[Any, Any], Value], node: Node) -> Tensor:
    result = reduce(partial(elementwise, function), map(node.exact, range(len(node.inputs))))
    return result.astype(np.int64) if node[0].dtype.kind in "iu" else result


def _scaled(tensor: Tensor, factor: Q) -> Tensor:
    return tensor if factor == 1 else elementwise(lambda x: x * factor, tensor)


def _gemm(node: Node) -> Tensor:
    first, second = (node.exact(i).T if node.attributes.get(f"trans{n}") else node.exact(i) for i, n in enumerate("AB"))
    if (first.ndim, second.ndim) != (2, 2):
        raise BadInput(f"it needs two matrices, but has shapes {first.shape} and {second.shape}")
    product = _scaled(matmul(first, second), node.number("alpha", 1))
    if node.optional(2) is None:
        return product
    addend = np.broadcast_to(_scaled(node.exact(2), node.number("beta", 1)), product.shape)
    return elementwise(operator.add, product, addend)


def _padding(node: Node, spans: list[int], strides: list[int]) -> list[tuple[int, int]]:
    rank, mode = len(spans), node.attributes.get("auto_pad", b"NOTSET")
    if mode in (b"NOTSET", b"VALID"):
        pads = node.attributes.get("pads", [0] * 2 * rank)
        return list(zip(pads[:rank], pads[rank:], strict=True))
    axes = zip(node[0].shape[2:], spans, strides, strict=True)
    totals = [max(0, (size - 1) // stride * stride + span - size) for size, span, stride in axes]
    order = {b"SAME_UPPER": 1, b"SAME_LOWER": -1}[mode]
    return [(ends[0], ends[1]) for ends in ([total // 2, total - total // 2][::order] for total in totals)]


def _conv(node: Node) -> Tensor:
    """The matrix of windows times the matrix of kernels, for each group of channels."""
    x, kernels, groups = node.exact(0), node.constant(1), node.attributes.get("group", 1)
    rank = x.ndim - 2
    strides, dilations = (node.attributes.get(name, [1] * rank) for name in ("strides", "dilations"))
    spans = [(size - 1) * dilation + 1 for size, dilation in zip(kernels.shape[2:], dilations, strict=True)]
    pads = [(0, 0), (0, 0), *_padding(node, spans, strides)]
    check_size([size + before + after for size, (before, after) in zip(x.shape, pads, strict=True)])
    padded = np.pad(x, pads, constant_values=np.array(ZERO, dtype=object))
    windows: Any = sliding_window_view(padded, spans, tuple(range(2, x.ndim)))
    windows = windows[(..., *(slice(None, None, step) for step in (*strides, *dilations)))]
    check_size(windows.shape)
    places = windows.shape[2 : x.ndim]
    windows = np.moveaxis(windows, range(2, x.ndim), range(-rank, 0)).reshape(len(x), groups, -1, prod(places))
    result = matmul(kernels.reshape(groups, len(kernels) // groups, -1), windows).reshape(len(x), -1, *places)
    if node.optional(2) is None:
        return result
    return elementwise(operator.add, result, _from_axis(node.constant(2), 1, x.ndim))


def _inverse_root(variance: Q) -> Q:
    if variance <= 0:
        raise BadInput("a variance plus epsilon is not positive")
    return sqrt(1 / variance, ROOT_BITS).lower


def _batch_normalization(node: Node) -> Tensor:
    is_old_training = node.opset < 7 and not node.attributes.get("is_test")
    if node.attributes.get("training_mode") or node.outputs > 1 or is_old_training:
        raise BadInput("it is in training mode; export the model in evaluation mode")
    epsilon = node.number("epsilon", 1e-5)
    return elementwise(
        lambda x, scale, shift, mean, variance: (x - mean) * (scale * _inverse_root(variance + epsilon)) + shift,
        node.exact(0),
        *(_from_axis(node.constant(index), 1, node[0].ndim) for index in range(1, 5)),
    )


def _scaler(node: Node) -> Tensor:
    offset, scale = (exactly(np.array(node.attributes[name])) for name in ("offset", "scale"))
    return elementwise(lambda x, offset, scale: (x - offset) * scale, node.exact(0), offset, scale)


def _prelu(node: Node) -> Tensor:
    slope = _from_axis(node.constant(1), 1, node[0].ndim) if node.opset < 7 else node.constant(1)
    return elementwise(node.circuit.leaky, node.exact(0), np.broadcast_to(slope, node[0].shape))


def _clip(node: Node) -> Tensor:
    ends = node.optional(1, "min"), node.optional(2, "max")
    low, high = (
        None if end is None or end.item() == far else exactly(end).item()
        for end, far in zip(ends, (-np.inf, np.inf), strict=True)
    )
    if isinstance(low, Q) and isinstance(high, Q):
        return _each(node, node.circuit.clip, low, high)
    x = node.exact(0) if low is None else _each(node, node.circuit.maximum, low)
    return x if high is None else elementwise(lambda value: node.circuit.minimum(value, high), x)


def _hard_sigmoid(node: Node) -> Tensor:
    alpha, beta = node.number("alpha", 0.2), node.number("beta", 0.5)
    return _each(node, lambda x: node.circuit.clip(x * alpha + beta, ZERO, ONE))


def _reduce(is_mean: bool, node: Node) -> Tensor:
    x, listed = node.exact(0), node.integers(1, "axes")
    if not listed and node.attributes.get("noop_with_empty_axes"):
        return x
    for axis in (axes := tuple(map(node.axis, listed or range(x.ndim)))):
        weights = np.full(x.shape[axis], Q(1, x.shape[axis] if is_mean else 1), dtype=object)
        x = np.expand_dims(matmul(np.moveaxis(x, axis, -1), weights), axis)
    return x if node.attributes.get("keepdims", 1) else x.squeeze(axes)


def _each(node: Node, function: Callable[..., Value], *parameters: Any) -> Tensor:
    return elementwise(lambda x: function(x, *parameters), node.exact(0))


OPERATORS: dict[str, Callable[[Node], Tensor]] = {
    "Abs": lambda node: _each(node, node.circuit.leaky, -ONE),
    "Add": partial(_binary, operator.add),
    "BatchNormalization": _batch_normalization,
    "Clip": _clip,
    "Conv": _conv,
    "Div": partial(_binary, _divide),
    "Gemm": _gemm,
    "HardSigmoid": _hard_sigmoid,
    "LeakyRelu": lambda node: _each(node, node.circuit.leaky, node.number("alpha", 0.01)),
    "MatMul": lambda node: matmul(node.exact(0), node.exact(1)),
    "Max": lambda node: _fold(node.circuit.maximum, node),
    "Mean": lambda node: _scaled(_fold(operator.add, node), Q(1, len(node.inputs))),
    "Min": lambda node: _fold(node.circuit.minimum, node),
    "Mul": partial(_binary, operator.mul),
    "Neg": lambda node: _each(node, operator.neg),
    "PRelu": _prelu,
    "ReduceMean": partial(_reduce, True),
    "ReduceSum": partial(_reduce, False),
    "Relu": lambda node: _each(node, node.circuit.relu),
    "Sigmoid": lambda node: _each(node, node.circuit.squash, "sigmoid"),
    "Sub": partial(_binary, operator.sub),
    "Sum": partial(_fold, operator.add),
    "Tanh": lambda node: _each(node, node.circuit.squash, "tanh"),
    "ai.onnx.ml.Scaler": _scaler,
}
