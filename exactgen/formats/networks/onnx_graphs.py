"""Reading an ONNX model: its graph is run once, on symbolic inputs."""

from contextlib import suppress
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from onnx import GraphProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from exactgen.formats.files import Location, read_bytes
from exactgen.formats.networks import onnx_arithmetic, onnx_reference, onnx_shapes, onnx_windows
from exactgen.formats.networks.circuit import Circuit, Tensor, check_length, check_size, is_constant
from exactgen.formats.networks.onnx_nodes import Node, Type, as_type, exactly, is_whole
from exactgen.formats.origins import NOISE, foreign
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import spend, work_budget
from exactgen.kernel.networks.network import Network
from exactgen.kernel.records import shown

OPERATORS = onnx_shapes.OPERATORS | onnx_arithmetic.OPERATORS | onnx_windows.OPERATORS | onnx_reference.OPERATORS
# What NumPy and onnx raise when a file's shapes, types or attributes do not fit together.
MISFITS = (
    ValueError,
    LookupError,
    TypeError,
    ArithmeticError,
    AttributeError,
    RuntimeError,
    AssertionError,
    onnx.checker.ValidationError,
)


def _name(node: NodeProto) -> str:
    return str(node.op_type) if node.domain in ("", "ai.onnx") else f"{node.domain}.{node.op_type}"


def _needed(graph: GraphProto) -> list[NodeProto]:
    """The nodes that the outputs depend on, in order."""
    wanted, nodes = {output.name for output in graph.output}, []
    for node in reversed(graph.node):
        if wanted.intersection(filter(None, node.output)):
            if node.op_type in ("MaxPool", "Dropout") and wanted.intersection(filter(None, node.output[1:])):
                raise BadInput(f"the second output of {node.op_type} is not supported")
            wanted.update(node.input)
            nodes.append(node)
    if unknown := sorted(set(map(_name, nodes)) - OPERATORS.keys()):
        raise BadInput(
            f"the operator {', '.join(name[:60] for name in unknown[:8])} is not supported: a network must be "
            "piecewise affine, but for tanh, sigmoid, SiLU, GELU and ELU"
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


@dataclass
class _Run:
    """The graph's values on inputs of given shapes."""

    circuit: Circuit
    known: dict[str, Tensor]
    types: dict[str, Type]
    mixes_rows: bool = False  # has an operator worked along the first axis of a value that depends on the input?
    flattens: bool = False  # has one reshaped such a value in a way that may put the rows of a batch into one?


def _keeps_rows(one: _Run, two: _Run) -> bool:
    """Is a run on two rows just two runs on one? Only integers, which give shapes, may depend on their number."""

    def is_doubled(single: Tensor, double: Tensor) -> bool:
        if not is_constant(double):
            return single.shape[:1] == (1,) and double.shape == (2, *single.shape[1:])
        fits = single.shape == double.shape or (single.shape[:1] == (1,) and single.shape[1:] == double.shape[1:])
        return single is double or is_whole(single.dtype) or (fits and bool(np.all(single == double)))

    return not two.mixes_rows and all(is_doubled(x, two.known[name]) for name, x in one.known.items())


class _Reader:
    def __init__(self, model: onnx.ModelProto, folder: Path | None) -> None:
        self.graph, self.folder, self.side_files = model.graph, folder, dict[Path, bytes]()
        self.nodes = _needed(model.graph)
        self.opsets = {"" if entry.domain == "ai.onnx" else entry.domain: entry.version for entry in model.opset_import}
        self.context = onnx.checker.C.CheckerContext()
        self.context.ir_version, self.context.opset_imports = onnx.IR_VERSION, self.opsets
        self.weights = {tensor.name: self._tensor(tensor) for tensor in model.graph.initializer}
        inputs = {value.name: value.type.tensor_type for value in self.graph.input if value.name not in self.weights}
        self.shapes = {value.name: _input_shape(value) for value in self.graph.input if value.name in inputs}
        self.types = {name: helper.tensor_dtype_to_np_dtype(kind.elem_type) for name, kind in inputs.items()}
        self.has_free_rows = all(any(axis.dim_value < 1 for axis in kind.shape.dim) for kind in inputs.values())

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
        if array.dtype.kind in "OSUc":
            raise BadInput(f"the tensor {shown(tensor.name)} does not hold real numbers")
        return array

    def _attribute(self, attribute: onnx.AttributeProto) -> Any:
        value = helper.get_attribute_value(attribute)
        return self._tensor(value) if isinstance(value, TensorProto) else value

    def _step(self, proto: NodeProto, run: _Run) -> None:
        """Add a node's results to what is known."""
        known = run.known
        if missing := [name for name in proto.input if name and name not in known]:
            raise BadInput(f"nothing before it computes its input {shown(missing[0])}")
        if known.keys() & set(proto.output):
            raise BadInput("its output has the name of an earlier value")
        attributes = {attribute.name: self._attribute(attribute) for attribute in proto.attribute}
        proto.domain = "" if proto.domain == "ai.onnx" else proto.domain
        onnx.checker.check_node(proto, self.context)
        inputs = [known[name] if name else None for name in proto.input]
        types = [run.types.get(name, np.dtype(float)) for name in proto.input or [""]]
        opset, outputs = self.opsets[proto.domain], len(proto.output)
        node = Node(run.circuit, proto.op_type, opset, inputs, types, attributes, outputs, types[0])
        found = OPERATORS[_name(proto)](node)
        for name, tensor in zip(proto.output, found if isinstance(found, list) else [found], strict=False):
            spend(tensor.size)
            check_length(tensor)
            if not is_constant(tensor):
                run.mixes_rows |= node.mixes_rows
                run.flattens |= node.flattens
            elif tensor.dtype == object and (is_whole(node.dtype) or node.dtype.itemsize < 4):
                tensor = as_type(tensor, node.dtype)  # these types are too coarse to stand for real numbers
            if name:
                known[name], run.types[name] = tensor, node.dtype if tensor.dtype == object else tensor.dtype

    def _run(self, rows: int | None = None) -> _Run:
        """`rows` replaces the length of the first axis of each input."""
        shapes = {name: [rows, *shape[1:]] if rows else shape for name, shape in self.shapes.items()}
        sizes = list(map(prod, shapes.values()))
        circuit = Circuit(sum(sizes))
        parts = zip(shapes.items(), np.split(circuit.inputs, np.cumsum(sizes)[:-1]), strict=True)
        known = self.weights | {name: part.reshape(shape) for (name, shape), part in parts}
        run = _Run(circuit, known, self.types | {name: weight.dtype for name, weight in self.weights.items()})
        for proto in self.nodes:
            place = f"the {_name(proto)} node {shown(proto.name or proto.output[0])}"
            try:
                self._step(proto, run)
            except BadInput as error:
                raise type(error)(f"{place}: {error}") from None
            except MISFITS as error:
                raise BadInput(f"{place} is malformed: {_first_line(error)}") from None
        return run

    def _outputs(self, run: _Run) -> Tensor:
        return np.concatenate([exactly(run.known[output.name]).ravel() for output in self.graph.output])

    def _joins_free_rows(self) -> bool:
        try:
            two = self._run(2)
        except BadInput:  # the graph takes only one row
            return False
        groups = [row for shape in self.shapes.values() for row in (0, 1) for _ in range(prod(shape))]
        return two.circuit.joins(self._outputs(two), groups)

    def network(self) -> Network:
        """A first axis of fixed length is a batch too, if the graph treats its rows one by one."""
        if not self.shapes or not self.graph.output:
            raise BadInput("the graph has no input or no output")
        lengths = {shape[0] if len(shape) > 1 else 1 for shape in self.shapes.values()}
        if len(lengths) == 1 and lengths != {1}:
            with suppress(BadInput):
                one, two = self._run(1), self._run(2)
                if _keeps_rows(one, two) and len(self._outputs(two)) == 2 * len(self._outputs(one)):
                    return one.circuit.network(self._outputs(one))
        run = self._run()
        if self.has_free_rows and (run.mixes_rows or run.flattens) and self._joins_free_rows():
            raise BadInput(
                "it mixes the rows of its input, whose number is free, so its function is not settled; export it with "
                "a fixed shape"
            )
        return run.circuit.network(self._outputs(run))


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:200]


def parse_onnx(data: bytes, name: str, folder: Path | None = None) -> Network:
    try:
        with work_budget(), np.errstate(all="ignore"):
            model = onnx.load_model_from_string(data)
            is_foreign = model.producer_name != "exactgen" or any(entry.key == NOISE for entry in model.metadata_props)
            return foreign(_Reader(model, folder).network(), is_foreign)
    except DecodeError:
        raise BadInput(f"{name} is not an ONNX model, or is cut short") from None
    except BadInput as error:
        raise type(error)(f"{name}: {error}") from None
    except (*MISFITS, OSError) as error:
        raise BadInput(f"{name} is a malformed ONNX model: {_first_line(error)}") from None


def read_onnx(path: Location) -> Network:
    return parse_onnx(read_bytes(path), str(path), Path(path).parent.resolve())
