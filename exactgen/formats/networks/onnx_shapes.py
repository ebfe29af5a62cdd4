"""The ONNX operators that move numbers without changing them."""

from collections.abc import Callable
from math import prod

import numpy as np
from onnx import TensorProto, helper

from exactgen.formats.networks.circuit import Tensor, check_size, is_constant
from exactgen.formats.networks.onnx_nodes import Node, Type, as_type, exactly
from exactgen.kernel.errors import BadInput

FLOATS = (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.FLOAT16, TensorProto.BFLOAT16)


def _constant(node: Node) -> Tensor:
    ((name, value),) = node.attributes.items()
    if name not in ("value", "value_float", "value_floats", "value_int", "value_ints"):
        raise BadInput(f"a constant given as {name} is not supported")
    return np.asarray(value, np.float32 if "float" in name else None)


def _constant_of_shape(node: Node) -> Tensor:
    check_size(shape := node.integers(0) or [])
    return np.full(shape, node.attributes.get("value", np.zeros(1, np.float32)).reshape(()))


def _cast(node: Node, dtype: Type) -> Tensor:
    """A value that depends on the input stays exact in another float type, since a network means real arithmetic."""
    if dtype.kind in "OSUc" or "float8" in dtype.name or "float4" in dtype.name:
        raise BadInput(f"a cast to {dtype.name} is not supported")
    node.dtype = dtype
    if is_constant(node[0]):
        return node[0] if dtype == node.types[0] else as_type(node[0], dtype)
    if helper.np_dtype_to_tensor_dtype(dtype) not in FLOATS:
        raise BadInput("it casts to a type that is not a float, which is not continuous")
    return node[0]


def _dropout(node: Node) -> Tensor:
    training = node.optional(2)
    if (training is not None and training.any()) or (node.opset < 7 and not node.attributes.get("is_test")):
        raise BadInput("it is in training mode; export the model in evaluation mode")
    return node[0]


def _shape(node: Node) -> Tensor:
    return np.array(node[0].shape[node.attributes.get("start") : node.attributes.get("end")], dtype=np.int64)


def _reshape(node: Node) -> Tensor:
    shape = node.integers(1, "shape") or []
    node.flattens = shape[:1] not in ([0], [-1]) or len(shape) == 1
    if not node.attributes.get("allowzero"):
        shape = [size or node[0].shape[axis] for axis, size in enumerate(shape)]
    return node[0].reshape(shape)


def _flatten(node: Node) -> Tensor:
    node.flattens = node.attributes.get("axis", 1) in (0, -node[0].ndim)
    return node[0].reshape(prod(node[0].shape[: node.attributes.get("axis", 1)]), -1)


def _squeeze(node: Node) -> Tensor:
    axes = node.integers(1, "axes")
    return node[0].squeeze(tuple(axes) if axes else None)


def _transpose(node: Node) -> Tensor:
    order = node.attributes.get("perm", range(node[0].ndim)[::-1])
    node.mixes_rows = list(order[:1]) != [0]
    return node[0].transpose(tuple(order))


def _concat(node: Node) -> Tensor:
    parts = [node[index] for index in range(len(node.inputs))]
    check_size([sum(part.size for part in parts)])
    is_mixed = len({part.dtype for part in parts}) > 1
    return np.concatenate(list(map(exactly, parts)) if is_mixed else parts, node.axis(node.attributes.get("axis", 1)))


def _split(node: Node) -> list[Tensor]:
    axis = node.axis(node.attributes.get("axis", 0))
    sizes = node.integers(1, "split") or [-(-node[0].shape[axis] // node.outputs)] * node.outputs
    return np.split(node[0], np.cumsum(sizes)[:-1], axis)


def _slice(node: Node) -> Tensor:
    starts, ends = node.integers(1, "starts") or [], node.integers(2, "ends") or []
    axes, steps = node.integers(3, "axes") or range(len(starts)), node.integers(4) or [1] * len(starts)
    window = [slice(None)] * node[0].ndim
    for start, end, axis, step in zip(starts, ends, axes, steps, strict=True):
        # Going backwards, ONNX moves a start before the first element onto it; Python would select nothing.
        window[node.axis(axis)] = slice(max(start, -node[0].shape[axis]), end, step)
    return node[0][tuple(window)]


def _gather(node: Node) -> Tensor:
    axis, indices = node.axis(node.attributes.get("axis", 0)), node.integers(1) or []
    check_size([len(indices), *node[0].shape[:axis], *node[0].shape[axis + 1 :]])
    shape = node[0].shape[:axis] + node[1].shape + node[0].shape[axis + 1 :]
    return node[0].take(indices, axis).reshape(shape)


def _expand(node: Node) -> Tensor:
    check_size(shape := np.broadcast_shapes(node[0].shape, tuple(node.integers(1) or ())))
    return np.broadcast_to(node[0], shape)


def _tile(node: Node) -> Tensor:
    check_size([node[0].size, *(repeats := node.integers(1) or [])])
    return np.tile(node[0], repeats)


OPERATORS: dict[str, Callable[[Node], Tensor | list[Tensor]]] = {
    "Cast": lambda node: _cast(node, helper.tensor_dtype_to_np_dtype(node.attributes["to"])),
    "CastLike": lambda node: _cast(node, node.types[1]),
    "Concat": _concat,
    "Constant": _constant,
    "ConstantOfShape": _constant_of_shape,
    "Dropout": _dropout,
    "Expand": _expand,
    "Flatten": _flatten,
    "Gather": _gather,
    "Identity": lambda node: node[0],
    "Reshape": _reshape,
    "Shape": _shape,
    "Size": lambda node: np.array(node[0].size),
    "Slice": _slice,
    "Split": _split,
    "Squeeze": _squeeze,
    "Tile": _tile,
    "Transpose": _transpose,
    "Unsqueeze": lambda node: np.expand_dims(node[0], tuple(node.integers(1, "axes") or ())),
}
