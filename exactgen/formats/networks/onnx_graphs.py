"""Reading an ONNX model: its graph is run once, on symbolic inputs."""

from contextlib import suppress
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from onnx import GraphProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from exactgen.formats.files import Location, read_bytes
from exactgen.formats.networks import onnx_arithmetic, onnx_shapes
from exactgen.formats.networks.circuit import Circuit, Tensor, check_length, check_size, is_constant
from exactgen.formats.networks.onnx_nodes import Node, exactly
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import spend, work_budget
from exactgen.kernel.networks.network import Network
from exactgen.kernel.records import shown

OPERATORS = onnx_shapes.OPERATORS | onnx_arithmetic.OPERATORS
# What NumPy and onnx raise when a file's shapes, types or attributes do not fit together.
MISFITS = (ValueError, LookupError, TypeError, ArithmeticError, AttributeError, onnx.checker.ValidationError)


def _name(node: NodeProto) -> str:
    return str(node.op_type) if node.domain in ("", "ai.onnx") else f"{node.domain}.{node.op_type}"


def _needed(graph: GraphProto) -> list[NodeProto]:
    """The nodes that the outputs depend on, in order."""
    wanted, nodes = {output.name for output in graph.output}, []
    for node in reversed(graph.node):
        if wanted.intersection(filter(None, node.output)):
            wanted.update(node.input)
            nodes.append(node)
    if unknown := sorted(set(map(_name, nodes)) - OPERATORS.keys()):
        raise BadInput(
            f"the operator {', '.join(name[:60] for name in unknown[:8])} is not supported: a network must be "
            "piecewise affine, up to a final Tanh or Sigmoid"
        )
    return nodes[::-1]


def _input_shape(value: ValueInfoProto) -> list[int]:
    """A first axis of unknown length is the batch, which gets one row."""
    kind = value.type.tensor_type
    if kind.elem_type not in onnx_shapes.FLOATS:
        raise BadInput(f"the input {shown(value.name)} is not a tensor of floats")
    sizes = [axis.dim_value for axis in kind.shape.dim]
    if not kind.HasField("shape") or min(sizes[1:], default=1) < 1:
        raise BadInput(f"the input {shown(value.name)} has no fixed shape; only its first axis may vary")
    check_size(sizes)
    return [max(1, size) for size in sizes]


class _Reader:
    def __init__(self, model: onnx.ModelProto, folder: Path | None) -> None:
        self.graph, self.folder, self.side_files = model.graph, folder, dict[Path, bytes]()
        self.nodes = _needed(model.graph)
        self.opsets = {"" if entry.domain == "ai.onnx" else entry.domain: entry.version for entry in model.opset_import}
        self.context = onnx.checker.C.CheckerContext()
        self.context.ir_version, self.context.opset_imports = onnx.IR_VERSION, self.opsets
        self.weights = {tensor.name: self._tensor(tensor) for tensor in model.graph.initializer}
        self.shapes = {value.name: _input_shape(value) for value in self.graph.input if value.name not in self.weights}

    def _side_bytes(self, fields: dict[str, str]) -> bytes:
        location = fields["location"]
        if self.folder is None or not (place := (self.folder / location).resolve()).is_relative_to(self.folder):
            raise BadInput(f"the side file {shown(location)} is outside the model's folder")
        if not place.is_file():
            raise BadInput(f"the side file {shown(location)}, which holds the weights, is not beside the model")
        if place not in self.side_files:
            self.side_files[place] = read_bytes(place)
        data, start = self.side_files[place], int(fields.get("offset", 0))
        end = start + int(fields["length"]) if "length" in fields else len(data)
        if not 0 <= start <= end <= len(data):
            raise BadInput(f"the side file {shown(location)} is shorter than the model says")
        spend(end - start)
        return data[start:end]

    def _tensor(self, tensor: TensorProto) -> Tensor:
        check_size(tensor.dims)
        if tensor.data_location == TensorProto.EXTERNAL:
            tensor.raw_data = self._side_bytes({entry.key: entry.value for entry in tensor.external_data})
            tensor.data_location = TensorProto.DEFAULT
        array = numpy_helper.to_array(tensor)
        if tensor.data_type == TensorProto.BFLOAT16:
            return array.astype(np.float32)
        if array.dtype.kind not in "iubf":
            raise BadInput(f"the tensor {shown(tensor.name)} does not hold real numbers")
        return array

    def _attribute(self, attribute: onnx.AttributeProto) -> Any:
        value = helper.get_attribute_value(attribute)
        return self._tensor(value) if isinstance(value, TensorProto) else value

    def _run(self, proto: NodeProto, circuit: Circuit, known: dict[str, Tensor]) -> bool:
        """Add a node's results to what is known. Does it keep the rows of a batch apart?"""
        if missing := [name for name in proto.input if name and name not in known]:
            raise BadInput(f"nothing before it computes its input {shown(missing[0])}")
        if known.keys() & set(proto.output):
            raise BadInput("its output has the name of an earlier value")
        attributes = {attribute.name: self._attribute(attribute) for attribute in proto.attribute}
        proto.domain = "" if proto.domain == "ai.onnx" else proto.domain
        onnx.checker.check_node(proto, self.context)
        inputs = [known[name] if name else None for name in proto.input]
        node = Node(circuit, self.opsets[proto.domain], inputs, attributes, len(proto.output))
        found = OPERATORS[_name(proto)](node)
        results = found if isinstance(found, list) else [found]
        for name, tensor in zip(proto.output, results, strict=False):
            spend(tensor.size)
            check_length(tensor)
            if name:
                known[name] = tensor
        return all(is_constant(x) or (x.shape[:1] == (1,) and not node.mixes_rows) for x in results)

    def _lower(self, shapes: dict[str, list[int]], *, by_rows: bool) -> Network:
        sizes = list(map(prod, shapes.values()))
        if not sizes or not self.graph.output:
            raise BadInput("the graph has no input or no output")
        circuit = Circuit(sum(sizes))
        parts = zip(shapes.items(), np.split(circuit.inputs, np.cumsum(sizes)[:-1]), strict=True)
        known = self.weights | {name: part.reshape(shape) for (name, shape), part in parts}
        for proto in self.nodes:
            place = f"the {_name(proto)} node {shown(proto.name or proto.output[0])}"
            try:
                if not self._run(proto, circuit, known) and by_rows:
                    raise BadInput("it mixes the rows of a batch")
            except BadInput as error:
                raise type(error)(f"{place}: {error}") from None
            except MISFITS as error:
                raise BadInput(f"{place} is malformed: {_first_line(error)}") from None
        result = np.concatenate([exactly(known[output.name]).ravel() for output in self.graph.output])
        has_roots = any(node.op_type == "BatchNormalization" for node in self.nodes)
        return circuit.network(result, "batchnorm" if has_roots else None)

    def _with_rows(self, rows: int) -> dict[str, list[int]]:
        return {name: [rows, *shape[1:]] for name, shape in self.shapes.items()}

    def network(self) -> Network:
        """A first axis of fixed length is a batch too, if the graph treats its rows one by one."""
        lengths = {shape[0] if len(shape) > 1 else 1 for shape in self.shapes.values()}
        if len(lengths) == 1 and lengths != {1}:
            with suppress(BadInput):
                single = self._lower(self._with_rows(1), by_rows=True)
                if self._lower(self._with_rows(2), by_rows=False).outputs == 2 * single.outputs:
                    return single
        return self._lower(self.shapes, by_rows=False)


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:200]


def parse_onnx(data: bytes, name: str, folder: Path | None = None) -> Network:
    try:
        with work_budget(), np.errstate(all="ignore"):
            return _Reader(onnx.load_model_from_string(data), folder).network()
    except DecodeError:
        raise BadInput(f"{name} is not an ONNX model, or is cut short") from None
    except BadInput as error:
        raise type(error)(f"{name}: {error}") from None
    except (*MISFITS, OSError, RuntimeError) as error:
        raise BadInput(f"{name} is a malformed ONNX model: {_first_line(error)}") from None


def read_onnx(path: Location) -> Network:
    return parse_onnx(read_bytes(path), str(path), Path(path).parent.resolve())
