"""ReLU networks with rational weights: Definition 1.1 of Perekrestenko, Müller and Bölcskei."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise

from exactgen.kernel.errors import BadInput, Malformed
from exactgen.kernel.limits import MAX_BITS, MAX_LAYERS, MAX_WIDTH, spend, within
from exactgen.kernel.numbers import ZERO, Q, bits
from exactgen.kernel.objects import Known, Object
from exactgen.kernel.records import Json, Record, integer, rational, sequence

Entry = tuple[int, int, Q]  # row, column, value
Vector = dict[int, Q]  # sparse: no stored zeros


class Layer:
    """The affine map x ↦ A·x + b, with A held as its non-zero entries in row order."""

    def __init__(self, inputs: int, entries: Iterable[Entry], bias: Iterable[Q]) -> None:
        self.bias = tuple(bias)
        self.inputs, self.outputs = inputs, len(self.bias)
        if min(self.inputs, self.outputs) < 1:
            raise BadInput("a layer needs at least one input and one output")
        within(max(self.inputs, self.outputs), MAX_WIDTH, "neurons in a layer")
        ordered = sorted(entries)
        previous_row = previous_column = -1
        for row, column, _ in ordered:
            if not (0 <= row < self.outputs and 0 <= column < inputs):
                raise BadInput(f"entry ({row}, {column}) is outside a {self.outputs}×{inputs} layer")
            if row == previous_row and column == previous_column:
                raise BadInput(f"entry ({row}, {column}) of a layer is given twice")
            previous_row, previous_column = row, column
        self.entries = tuple(entry for entry in ordered if entry[2])

    @cached_property
    def columns(self) -> Mapping[int, Sequence[Entry]]:
        """The entries that each input feeds."""
        columns: dict[int, list[Entry]] = {}
        for entry in self.entries:
            columns.setdefault(entry[1], []).append(entry)
        return columns

    @cached_property
    def bits(self) -> int:
        """The length of the longest number."""
        return max(map(bits, chain(self.bias, (entry[2] for entry in self.entries))))

    def linear(self, vector: Vector) -> Vector:
        """A·x for a sparse x."""
        image: Vector = {}
        columns = self.columns
        for column, value in vector.items():
            for row, _, weight in columns.get(column, ()):
                image[row] = image[row] + weight * value if row in image else weight * value
        return {row: value for row, value in image.items() if value}

    def __call__(self, point: Sequence[Q]) -> list[Q]:
        vector = {index: value for index, value in enumerate(point) if value}
        longest = max(map(bits, vector.values()), default=0)
        within(longest, MAX_BITS, "bits in a neuron's value")
        spend(2 * len(self.entries) + self.outputs, longest + self.bits)
        result = list(self.bias)
        for row, value in self.linear(vector).items():
            result[row] += value
        return result


def relu(values: Iterable[Q]) -> list[Q]:
    return [value if value > 0 else ZERO for value in values]


class Network(Object):
    """Affine layers, with a ReLU after each but the last."""

    def __init__(self, layers: Iterable[Layer]) -> None:
        self.layers = tuple(layers)
        if not self.layers:
            raise BadInput("a network needs at least one layer")
        within(len(self.layers), MAX_LAYERS, "layers")
        for number, (before, after) in enumerate(pairwise(self.layers), 1):
            if before.outputs != after.inputs:
                raise BadInput(
                    f"layer {number} has {before.outputs} outputs, but layer {number + 1} has {after.inputs} inputs"
                )
        self.inputs, self.outputs = self.layers[0].inputs, self.layers[-1].outputs

    @property
    def depth(self) -> int:
        return len(self.layers)

    @property
    def width(self) -> int:
        return max(self.inputs, *(layer.outputs for layer in self.layers))

    @cached_property
    def connectivity(self) -> int:
        return sum(len(layer.entries) + sum(map(bool, layer.bias)) for layer in self.layers)

    def evaluate(self, point: Sequence[Q]) -> list[Q]:
        if len(point) != self.inputs:
            raise BadInput(f"the network takes {self.inputs} input(s), but the point has {len(point)}")
        for layer in self.layers[:-1]:
            point = relu(layer(point))
        return self.layers[-1](point)

    def describe(self) -> str:
        return f"a ReLU network from {self.inputs} input(s) to {self.outputs} output(s) in {self.depth} layers"

    def to_json(self, name_of: Callable[[Object], str]) -> dict[str, Json]:
        layers = [
            {
                "shape": [layer.outputs, layer.inputs],
                "entries": [[row, column, str(value)] for row, column, value in layer.entries],
                "bias": list(map(str, layer.bias)),
            }
            for layer in self.layers
        ]
        return {"kind": "network", "layers": layers}


def _read_layer(record: Record) -> Layer:
    with record:
        outputs, inputs = (integer(size, record.at("shape"), 1) for size in record.sequence("shape", 2))
        place = record.at("entries")
        entries = []
        for entry in record.sequence("entries"):
            row, column, value = sequence(entry, place, 3)
            if type(row) is not int or type(column) is not int:
                raise Malformed(f"{place}: a row and a column must be integers")
            entries.append((row, column, rational(value, place)))
        return Layer(inputs, entries, record.rationals("bias", outputs))


def read(record: Record, known: Known) -> Network:
    return Network(map(_read_layer, record.records("layers")))
