"""ReLU networks with rational weights: Definition 1.1 of Perekrestenko, Müller and Bölcskei."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.arrays import over_one_denominator
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, longest_bits
from exactgen.kernel.errors import BadInput, Malformed, NotExact, Rejected
from exactgen.kernel.limits import MAX_BITS, MAX_LAYERS, MAX_WIDTH, spend, within
from exactgen.kernel.networks.squashing import FUNCTIONS
from exactgen.kernel.networks.squashing import Squash as Squash
from exactgen.kernel.objects import Known, Object
from exactgen.kernel.records import Json, Record, integer, rationals, sequence, shown
from exactgen.kernel.words import counted

Entry = tuple[int, int, Q]  # row, column, value
Vector = dict[int, Q]  # sparse: no stored zeros
ROUNDINGS = {
    "batchnorm": "each BatchNorm factor 1/√(variance + ε) rounded to a rational",
    "float32": "its weights rounded to float32",
    "float64": "its weights rounded to float64",
}
ACTIVATIONS = ("relu", "tanh", "sigmoid", "elu", "silu", "gelu", "gelu_tanh", "erf_gated")
FLOAT_TYPES = {"float32": (24, 149, 128), "float64": (53, 1074, 1024)}  # see `_is_float`
MAX_BUILT_WEIGHTS = 1 << 23  # a weight counts once more for each 1024 bits


def room_for_weights(count: int, longest: int) -> None:
    """Ask before building layers that can be far larger than those they are made from."""
    within(count * (1 + longest // 1024), MAX_BUILT_WEIGHTS, "weights in a network that is built from others")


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
                raise BadInput(f"entry ({shown(row)}, {shown(column)}) is outside a {self.outputs}×{inputs} layer")
            if row == previous_row and column == previous_column:
                raise BadInput(f"entry ({row}, {column}) of a layer is given twice")
            previous_row, previous_column = row, column
        self.entries = tuple(filter(itemgetter(2), ordered))

    @cached_property
    def columns(self) -> Mapping[int, Sequence[Entry]]:
        """The entries that each input feeds."""
        columns: dict[int, list[Entry]] = {}
        for entry in self.entries:
            columns.setdefault(entry[1], []).append(entry)
        return columns

    def integers(self, columns: NDArray[np.bool_]) -> tuple[NDArray[Any], int]:
        """The chosen columns of A, then b as a last column: whole numerators, and their denominator."""
        matrix = values = np.fromiter(map(itemgetter(2), self.entries), object, len(self.entries))
        if len(values) < self.inputs * self.outputs:
            matrix = np.full(self.outputs * self.inputs, ZERO, dtype=object)
            matrix[[row * self.inputs + column for row, column, _ in self.entries]] = values
        table = np.column_stack([matrix.reshape(self.outputs, -1)[:, columns], np.fromiter(self.bias, object)])
        whole, denominator = over_one_denominator(table.ravel().tolist())
        return whole.reshape(table.shape), denominator

    def numbers(self) -> Iterable[Q]:
        return chain(self.bias, map(itemgetter(2), self.entries))

    @cached_property
    def bits(self) -> int:
        """The length of the longest number."""
        return longest_bits(self.numbers())

    @cached_property
    def texts(self) -> Sequence[str]:
        """`numbers`, written once for both the certificate and the fingerprint."""
        return ["1" if value == ONE else str(value) for value in self.numbers()]

    def linear(self, vector: Vector) -> Vector:
        """A·x for a sparse x."""
        image: Vector = {}
        columns = self.columns
        for column, value in vector.items():
            for row, _, weight in columns.get(column, ()):
                term = value if weight == ONE else weight * value
                image[row] = image[row] + term if row in image else term
        return image if all(image.values()) else {row: value for row, value in image.items() if value}

    def __call__(self, point: Sequence[Q]) -> list[Q]:
        vector = {index: value for index, value in enumerate(point) if value}
        longest = longest_bits(vector.values())
        within(longest, MAX_BITS, "bits in a neuron's value")
        spend(2 * len(self.entries) + self.outputs, longest + self.bits)
        result = list(self.bias)
        for row, value in self.linear(vector).items():
            result[row] += value
        return result


def relu(values: Iterable[Q]) -> list[Q]:
    return [value if value > ZERO else ZERO for value in values]


def _is_float(value: Q, digits: int, finest: int, largest: int) -> bool:
    """Is it a multiple of 2^−finest, below 2^largest in size, with at most so many significant binary digits?"""
    top, bottom = abs(value.numerator), value.denominator
    is_in_range = bottom.bit_length() <= finest + 1 and top < bottom << largest
    return is_in_range and bottom & (bottom - 1) == 0 and top <= (top & -top) << digits


class Network(Object):
    """Affine layers, with an activation after each but the last, and after the last perhaps a tanh or sigmoid.

    `activations` names one for each hidden neuron; without it all are ReLUs. Only code that heeds it may read
    `affine_maps`. All other code reads `layers`, which refuses a network with any activation but ReLU.
    Claims are about the weights as they stand; `rounded` only tells the reader that they are not the original ones.
    """

    def __init__(
        self,
        layers: Iterable[Layer],
        squash: Squash | None = None,
        rounded: str | None = None,
        activations: Iterable[Iterable[str]] | None = None,
    ) -> None:
        self.affine_maps = layers = tuple(layers)
        self.squash, self.rounded = squash, rounded
        if not layers:
            raise BadInput("a network needs at least one layer")
        within(len(layers), MAX_LAYERS, "layers")
        for number, (before, after) in enumerate(pairwise(layers), 1):
            if before.outputs != after.inputs:
                raise BadInput(
                    f"layer {number} has {before.outputs} outputs, but layer {number + 1} has {after.inputs} inputs"
                )
        self.inputs, self.outputs = layers[0].inputs, layers[-1].outputs
        self.smooth: tuple[str, ...] = ()  # the names of the activations besides ReLU
        if activations is not None:
            self.activations = tuple(map(tuple, activations))
            names = set(chain(*self.activations))
            if list(map(len, self.activations)) != [one.outputs for one in layers[:-1]] or names - {*ACTIVATIONS}:
                raise BadInput(f"each hidden neuron needs one activation of {', '.join(ACTIVATIONS)}")
            self.smooth = tuple(sorted(names - {"relu"}))
        if squash and len(squash.scale) != self.outputs:
            raise BadInput(
                f"the network has {counted(self.outputs, 'output')}, but its {squash.function} has {len(squash.scale)}"
            )
        weights = chain(*(layer.numbers() for layer in layers), squash.scale + squash.shift if squash else ())
        if rounded in FLOAT_TYPES and not all(_is_float(value, *FLOAT_TYPES[rounded]) for value in weights):
            raise BadInput(f"the network is marked as rounded to {rounded}, but has a weight that is not")

    @cached_property
    def activations(self) -> tuple[tuple[str, ...], ...]:
        return tuple(("relu",) * layer.outputs for layer in self.affine_maps[:-1])

    @property
    def layers(self) -> tuple[Layer, ...]:
        """The affine maps, where a ReLU stands between each two."""
        if self.smooth:
            raise NotExact(f"this needs a ReLU network, and not one with {' and '.join(self.smooth)} inside")
        return self.affine_maps

    def is_relu(self, inputs: int, outputs: int) -> bool:
        """Is it a network of this shape as the papers define one: ReLUs inside, and nothing after its last layer?"""
        return (self.inputs, self.outputs) == (inputs, outputs) and not (self.smooth or self.squash)

    @cached_property
    def core(self) -> "Network":
        """The layers without the final tanh or sigmoid."""
        return Network(self.affine_maps, None, self.rounded, self.activations) if self.squash else self

    @property
    def depth(self) -> int:
        return len(self.affine_maps)

    @property
    def width(self) -> int:
        return max(self.inputs, *(layer.outputs for layer in self.affine_maps))

    @cached_property
    def connectivity(self) -> int:
        return sum(len(layer.entries) + sum(map(bool, layer.bias)) for layer in self.affine_maps)

    def _checked(self, point: Sequence[Q]) -> Sequence[Q]:
        if len(point) != self.inputs:
            raise BadInput(f"the network takes {counted(self.inputs, 'input')}, but the point has {len(point)}")
        return point

    def evaluate(self, point: Sequence[Q]) -> list[Q]:
        if self.squash:
            raise Rejected(f"a network that ends in {self.squash.function} has no exact rational outputs")
        point = self._checked(point)
        for layer in self.layers[:-1]:
            point = relu(layer(point))
        return self.layers[-1](point)

    def enclose(self, point: Sequence[Q]) -> list[Enclosure]:
        """The outputs of any network; exact if it has only ReLUs."""
        if not self.smooth:
            return self.finished(self.core.evaluate(point))
        from exactgen.kernel.networks.activations import last_layer

        values = last_layer(self.affine_maps, self.activations, self._checked(point))
        ends = self.finished([y.lower for y in values]), self.finished([y.upper for y in values])
        return list(map(Enclosure.hull, *ends))

    def finished(self, values: Sequence[Q]) -> list[Enclosure]:
        """The outputs, from the values of the last layer."""
        return [self.squash.image(axis, y) if self.squash else Enclosure.exactly(y) for axis, y in enumerate(values)]

    def describe(self) -> str:
        words = f"a {'ReLU ' * (not self.smooth)}network from {counted(self.inputs, 'input')}"
        words += f" to {counted(self.outputs, 'output')} in {counted(self.depth, 'layer')}"
        if self.smooth:
            words += f", with {' and '.join(sorted(set(chain(*self.activations))))} inside"
        if self.squash:
            words += f", ending in {self.squash.describe()}"
        if self.rounded:
            words += f", with {ROUNDINGS[self.rounded]}"
        return words

    def to_json(self, name_of: Callable[[Object], str]) -> dict[str, Json]:
        layers: list[dict[str, Json]] = [
            {
                "shape": [layer.outputs, layer.inputs],
                "entries": [
                    [i, j, text] for (i, j, _), text in zip(layer.entries, layer.texts[layer.outputs :], strict=True)
                ],
                "bias": layer.texts[: layer.outputs],
            }
            for layer in self.affine_maps
        ]
        for written, names in zip(layers, self.activations if self.smooth else (), strict=False):
            written["activation"] = names[0] if len(set(names)) == 1 else list(names)
        record: dict[str, Json] = {"kind": "network", "layers": layers}
        if self.squash:
            scale, shift = list(map(str, self.squash.scale)), list(map(str, self.squash.shift))
            record["squash"] = {"function": self.squash.function, "scale": scale, "shift": shift}
        if self.rounded:
            record["rounded"] = self.rounded
        return record


def read_activations(records: Sequence[Record], layers: Sequence[Layer]) -> list[list[str]] | None:
    """Each layer but the last may name one activation, or one for each neuron."""
    if not any("activation" in record for record in records):
        return None
    if "activation" in records[-1]:
        raise Malformed(f"{records[-1].place}: the last layer takes no activation; a final one is the network's squash")
    given = [record.raw("activation") if "activation" in record else "relu" for record in records[:-1]]
    found = [names if type(names) is list else [names] * one.outputs for names, one in zip(given, layers, strict=False)]
    if any(type(name) is not str for name in chain(*found)):
        raise Malformed(f"{records[0].place}: an activation is a name, or a list of names")
    return found


def _read_layer(record: Record) -> Layer:
    with record:
        if "activation" in record:
            record.raw("activation")
        outputs, inputs = (integer(size, record.at("shape"), 1) for size in record.sequence("shape", 2))
        place = record.at("entries")
        given = [sequence(entry, place, 3) for entry in record.sequence("entries")]
        rows, columns, values = (list(map(itemgetter(field), given)) for field in range(3))
        if set(map(type, rows + columns)) - {int}:
            raise Malformed(f"{place}: a row and a column must be integers")
        entries = zip(rows, columns, rationals(values, place), strict=True)
        return Layer(inputs, entries, record.rationals("bias", outputs))


def _read_squash(record: Record) -> Squash:
    with record:
        function = record.choice("function", FUNCTIONS)
        return Squash(function, tuple(record.rationals("scale")), tuple(record.rationals("shift")))


def read(record: Record, known: Known) -> Network:
    squash = _read_squash(record.record("squash")) if "squash" in record else None
    rounded = record.choice("rounded", ROUNDINGS) if "rounded" in record else None
    layers = list(map(_read_layer, records := record.records("layers")))
    return Network(layers, squash, rounded, read_activations(records, layers))
