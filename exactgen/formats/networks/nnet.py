"""The `.nnet` text format of Kyle Julian: comments, seven header lines, then each layer's rows and biases."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from exactgen.formats import values
from exactgen.formats.files import Location, read_text
from exactgen.formats.networks.circuit import Circuit, Tensor, elementwise, matmul
from exactgen.formats.origins import foreign
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import work_budget
from exactgen.kernel.networks.network import Network
from exactgen.kernel.words import counted


class _Lines:
    def __init__(self, path: Location) -> None:
        lines = ((number, line.strip()) for number, line in enumerate(read_text(path).splitlines(), 1))
        self._lines: Iterator[tuple[int, str]] = (entry for entry in lines if entry[1][:2] not in ("", "//"))
        self.path, self.place = path, str(path)

    def cells(self) -> list[str]:
        if (entry := next(self._lines, None)) is None:
            raise BadInput(f"{self.path} ends before its last layer")
        self.place = f"{self.path}, line {entry[0]}"
        return re.split(r"\s*,\s*|\s+", entry[1].rstrip(", \t"))

    def numbers(self, count: int | None = None) -> list[Q]:
        numbers = [values.exact(cell, self.place) for cell in self.cells()]
        if count is not None and len(numbers) != count:
            raise BadInput(f"{self.place}: expected {counted(count, 'number')}, found {len(numbers)}")
        return numbers

    def sizes(self) -> list[int]:
        numbers = self.numbers()
        if any(number.denominator != 1 or not 1 <= number < 1 << 62 for number in numbers):
            raise BadInput(f"{self.place}: sizes must be positive whole numbers")
        return list(map(int, numbers))

    def finish(self) -> None:
        if entry := next(self._lines, None):
            raise BadInput(f"{self.path}, line {entry[0]}: there are more numbers than the layer sizes call for")


def _sizes(lines: _Lines) -> list[int]:
    """The first line is the number of layers, perhaps with those of the inputs and the outputs."""
    counts, sizes = lines.sizes(), lines.sizes()
    layers = counts[0]
    # Some writers repeat the last size.
    if len(sizes) <= layers or set(sizes[layers:]) != {sizes[layers]}:
        raise BadInput(f"{lines.place}: {counted(layers, 'layer')}: expected {layers + 1} sizes, not {len(sizes)}")
    if counts[1:3] not in ([], [sizes[0], sizes[layers]]):
        raise BadInput(f"{lines.place}: the sizes contradict the numbers of inputs and outputs on the line before")
    return sizes[: layers + 1]


def _scaling(lines: _Lines, inputs: int) -> list[Tensor] | None:
    """The inputs' minima and maxima, then means and ranges with one more entry for all outputs; or four zeros."""
    rows = [lines.numbers() for _ in range(4)]
    if not any(map(any, rows)):
        return None
    if list(map(len, rows)) != [inputs, inputs, inputs + 1, inputs + 1]:
        raise BadInput(
            f"{lines.place}: the header needs {inputs} minima, {inputs} maxima, {inputs + 1} means and "
            f"{inputs + 1} ranges, or a single 0 on each of these four lines"
        )
    if not all(rows[3]) or any(low > high for low, high in zip(rows[0], rows[1], strict=True)):
        raise BadInput(f"{lines.place}: the header has a range of zero, or a minimum above its maximum")
    return [np.array(row, dtype=object) for row in rows]


def read_nnet(path: Location) -> Network:
    lines = _Lines(path)
    sizes = _sizes(lines)
    lines.cells()  # a flag that the format no longer uses
    scaling = _scaling(lines, sizes[0])
    layers = [
        ([lines.numbers(inputs) for _ in range(outputs)], [lines.numbers(1)[0] for _ in range(outputs)])
        for inputs, outputs in pairwise(sizes)
    ]
    lines.finish()
    with work_budget():
        circuit = Circuit(sizes[0])
        x = circuit.inputs
        if scaling:
            lows, highs, means, ranges = scaling
            x = (elementwise(circuit.clip, x, lows, highs) - means[:-1]) * (1 / ranges[:-1])
        for number, (weight, bias) in enumerate(layers):
            x = matmul(np.array(weight, dtype=object), elementwise(circuit.relu, x) if number else x) + bias
        return foreign(circuit.network(x * ranges[-1:] + means[-1:] if scaling else x))
