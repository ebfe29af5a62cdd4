"""The ONNX operators that onnx's reference code runs: those on constants alone, and those that only move entries."""

from collections.abc import Callable
from functools import partial
from math import ceil

import numpy as np
from onnx import helper

from exactgen.formats.networks.circuit import Tensor, check_size, is_constant
from exactgen.formats.networks.onnx_nodes import Node, as_type
from exactgen.kernel.arithmetic.numbers import ZERO
from exactgen.kernel.errors import BadInput

ON_CONSTANTS = (
    "And Ceil Cos DequantizeLinear Equal Exp Floor Greater GreaterOrEqual Less LessOrEqual Log LpNormalization Mod Not "
    "Or Pow QuantizeLinear Range Reciprocal ReduceL2 ReduceProd Round Sign Sin Softplus Sqrt"
)
# With the inputs whose entries they move. The other inputs say where to.
MOVES = {
    "DepthToSpace": [0],
    "GatherElements": [0],
    "GatherND": [0],
    "ScatterElements": [0, 2],
    "ScatterND": [0, 2],
    "SpaceToDepth": [0],
    "Trilu": [0],
    "Where": [1, 2],
}


def _run(node: Node, inputs: list[Tensor | None]) -> Tensor:
    from onnx.reference import ReferenceEvaluator

    names = [f"input{index}" if tensor is not None else "" for index, tensor in enumerate(inputs)]
    call = helper.make_node(node.operator, names, ["output"], **node.attributes)
    # The reference code has only the later forms of these two, which extend the earlier ones.
    opset = max(node.opset, 21) if node.operator.endswith("uantizeLinear") else node.opset
    feeds = {name: tensor for name, tensor in zip(names, inputs, strict=True) if name}
    (result,) = ReferenceEvaluator(call, opsets={"": opset}).run(None, feeds)
    return np.asarray(result)


def _on_constants(node: Node) -> Tensor:
    """The result is a weight or a shape, in the type that the graph gives it."""
    given = [tensor for tensor in node.inputs if tensor is not None]
    if not all(map(is_constant, given)):
        raise BadInput("it is read only on constants; on a value that depends on the input it is not piecewise affine")
    if node.operator == "Range":
        start, end, step = (node.exact(index).item() for index in range(3))
        check_size([max(0, int(ceil((end - start) / step)))])
    elif len(given) == 2 and not node.operator.startswith(("Reduce", "Quantize", "Dequantize")):
        check_size(np.broadcast_shapes(given[0].shape, given[1].shape))
    return _run(node, [x if x is None else as_type(x, kind) for x, kind in zip(node.inputs, node.types, strict=True)])


def _move(moved: list[int], node: Node) -> Tensor:
    """Run the operator on the entries' numbers in one list, where 0 stands for zero."""
    node.word("reduction", "none")
    entries, inputs = [ZERO], list(node.inputs)
    for index in moved:
        inputs[index] = np.arange(len(entries), len(entries) + node[index].size).reshape(node[index].shape)
        entries += node.exact(index).ravel().tolist()
    if node.operator == "Where":
        check_size(np.broadcast_shapes(*(node[index].shape for index in range(3))))
    elif node.operator == "GatherND":
        check_size([*node[1].shape[:-1], *node[0].shape[node[1].shape[-1] :]])
    node.dtype, node.mixes_rows = node.types[moved[0]], node.operator.startswith(("Gather", "Scatter", "Trilu"))
    return np.asarray(np.array(entries, dtype=object)[_run(node, inputs).astype(np.int64)], dtype=object)


OPERATORS: dict[str, Callable[[Node], Tensor]] = {
    **dict.fromkeys(ON_CONSTANTS.split(), _on_constants),
    **{name: partial(_move, moved) for name, moved in MOVES.items()},
}
