"""The ONNX operators that compute, each in exact arithmetic."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from exactgen.formats.networks.circuit import GELUS, Tensor, Value, check_size, divide, elementwise, matmul
from exactgen.formats.networks.onnx_nodes import Node, exactly
from exactgen.formats.networks.windows import along, from_axis
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.errors import BadInput

_SELU = 1.67326319217681884765625, 1.05070102214813232421875  # the defaults of alpha and gamma


def _binary(function: Callable[[Any, Any], Value], node: Node) -> Tensor:
    first, second = node.exact(0), node.exact(1)
    if node.attributes.get("broadcast") and "axis" in node.attributes:  # before opset 7
        second = from_axis(second, node.axis(node.attributes["axis"]), first.ndim)
    return elementwise(function, first, second)


def _fold(function: Callable[[Any, Any], Value], node: Node) -> Tensor:
    return reduce(partial(elementwise, function), map(node.exact, range(len(node.inputs))))


def _scaled(tensor: Tensor, factor: Q) -> Tensor:
    return tensor if factor == 1 else elementwise(lambda x: x * factor, tensor)


def _gemm(node: Node) -> Tensor:
    first, second = node.exact(0), node.exact(1)
    if first.ndim > 2 and first[0].size == max(first.shape[1:]):  # MATLAB leaves out the Flatten of such a row
        first = first.reshape(len(first), -1)
    first, second = (x.T if node.attributes.get(f"trans{n}") else x for x, n in ((first, "A"), (second, "B")))
    if (first.ndim, second.ndim) != (2, 2):
        raise BadInput(f"it needs two matrices, but has shapes {first.shape} and {second.shape}")
    product = _scaled(matmul(first, second), node.number("alpha", 1))
    if node.optional(2) is None:
        return product
    addend = np.broadcast_to(_scaled(node.exact(2), node.number("beta", 1)), product.shape)
    return elementwise(operator.add, product, addend)


def _einsum(node: Node) -> Tensor:
    operands, equation = [node.exact(index) for index in range(len(node.inputs))], node.attributes["equation"].decode()
    check_size([operand.size for operand in operands])
    node.mixes_rows = True
    return np.asarray(np.einsum(equation, *operands), dtype=object)


def _batch_normalization(node: Node) -> Tensor:
    is_old_training = node.opset < 7 and not node.attributes.get("is_test")
    if node.attributes.get("training_mode") or node.outputs > 1 or is_old_training:
        raise BadInput("it is in training mode; export the model in evaluation mode")
    epsilon = node.number("epsilon", 1e-5)
    return elementwise(
        lambda x, scale, shift, mean, variance: node.circuit.normalised(x, scale, shift, mean, variance + epsilon),
        node.exact(0),
        *(from_axis(node.constant(index), 1, node[0].ndim) for index in range(1, 5)),
    )


def _scaler(node: Node) -> Tensor:
    offset, scale = (exactly(np.array(node.attributes[name])) for name in ("offset", "scale"))
    return elementwise(lambda x, offset, scale: (x - offset) * scale, node.exact(0), offset, scale)


def _prelu(node: Node) -> Tensor:
    slope = from_axis(node.constant(1), 1, node[0].ndim) if node.opset < 7 else node.constant(1)
    return elementwise(node.circuit.leaky, node.exact(0), np.broadcast_to(slope, node[0].shape))


def _clip(node: Node) -> Tensor:
    ends = node.optional(1, "min"), node.optional(2, "max")
    low, high = (
        None if end is None or end.item() == far else exactly(end).item()
        for end, far in zip(ends, (-np.inf, np.inf), strict=True)
    )
    return _each(node, node.circuit.clamp, low, high)


def _hard_sigmoid(node: Node) -> Tensor:
    alpha, beta = node.number("alpha", 0.2), node.number("beta", 0.5)
    return _each(node, lambda x: node.circuit.clip(x * alpha + beta, ZERO, ONE))


def _celu(node: Node) -> Tensor:
    alpha = node.number("alpha", 1)
    return _each(node, node.circuit.elu, alpha, ONE, divide(ONE, alpha))


def _swish(node: Node) -> Tensor:
    alpha = node.number("alpha", 1)
    return _each(node, lambda x: divide(node.circuit.smooth(x * alpha, "silu"), alpha))


def _reduce(function: Callable[[Node, Tensor], Tensor], node: Node, x: Tensor | None = None) -> Tensor:
    """`function` removes the last axis."""
    x, listed = node.exact(0) if x is None else x, node.integers(1, "axes")
    if not listed and node.attributes.get("noop_with_empty_axes"):
        return x
    for axis in (axes := tuple(map(node.axis, listed or range(x.ndim)))):
        x = np.expand_dims(function(node, np.moveaxis(x, axis, -1)), axis)
    return x if node.attributes.get("keepdims", 1) else x.squeeze(axes)


def _sum(_: Node, x: Tensor) -> Tensor:
    return matmul(x, np.full(x.shape[-1], ONE, dtype=object))


def _extreme(is_max: bool, node: Node, x: Tensor) -> Tensor:
    return along(x, -1, [range(x.shape[-1])], node.circuit.greatest if is_max else node.circuit.least)[..., 0]


def _cumulative_sum(node: Node) -> Tensor:
    axis, own = node.axis((node.integers(1) or [])[0]), 1 - node.attributes.get("exclusive", 0)
    size, is_reversed = node[0].shape[axis], node.attributes.get("reverse")
    places = [range(k + 1 - own, size) if is_reversed else range(k + own) for k in range(size)]
    return along(node.exact(0), axis, places, lambda entries: sum(entries, ZERO))


def _each(node: Node, function: Callable[..., Value], *parameters: Any) -> Tensor:
    return elementwise(lambda x: function(x, *parameters), node.exact(0))


OPERATORS: dict[str, Callable[[Node], Tensor]] = {
    "Abs": lambda node: _each(node, node.circuit.leaky, -ONE),
    "Add": partial(_binary, operator.add),
    "BatchNormalization": _batch_normalization,
    "Celu": _celu,
    "Clip": _clip,
    "CumSum": _cumulative_sum,
    "Div": partial(_binary, divide),
    "Einsum": _einsum,
    "Elu": lambda node: _each(node, node.circuit.elu, node.number("alpha", 1)),
    "Erf": lambda node: _each(node, node.circuit.smooth, "erf"),
    "Gelu": lambda node: _each(node, node.circuit.smooth, GELUS[node.word("approximate", *GELUS)]),
    "Gemm": _gemm,
    "HardSigmoid": _hard_sigmoid,
    "LeakyRelu": lambda node: _each(node, node.circuit.leaky, node.number("alpha", 0.01)),
    "MatMul": lambda node: matmul(node.exact(0), node.exact(1)),
    "Max": lambda node: _fold(node.circuit.maximum, node),
    "Mean": lambda node: _scaled(_fold(operator.add, node), Q(1, len(node.inputs))),
    "Min": lambda node: _fold(node.circuit.minimum, node),
    "Mul": lambda node: _binary(node.circuit.product, node),
    "Neg": lambda node: _each(node, operator.neg),
    "PRelu": _prelu,
    "ReduceL1": lambda node: _reduce(_sum, node, _each(node, node.circuit.leaky, -ONE)),
    "ReduceMax": partial(_reduce, partial(_extreme, True)),
    "ReduceMean": partial(_reduce, lambda node, x: _scaled(_sum(node, x), Q(1, x.shape[-1]))),
    "ReduceMin": partial(_reduce, partial(_extreme, False)),
    "ReduceSum": partial(_reduce, _sum),
    "Relu": lambda node: _each(node, node.circuit.relu),
    "Selu": lambda node: _each(node, node.circuit.elu, *map(node.number, ("alpha", "gamma"), _SELU)),
    "Sigmoid": lambda node: _each(node, node.circuit.smooth, "sigmoid"),
    "Sub": partial(_binary, operator.sub),
    "Sum": partial(_fold, operator.add),
    "Swish": _swish,
    "Tanh": lambda node: _each(node, node.circuit.smooth, "tanh"),
    "ai.onnx.ml.Scaler": _scaler,
}
