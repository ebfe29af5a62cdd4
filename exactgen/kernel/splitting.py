"""The linear regions of a network with one or two free inputs, found layer by layer in integers.

Each cell carries the affine functions that are the current layer's pre-activations on it: a table with one column per
neuron, over a denominator that all cells share. The neurons that are active on a whole cell go through the next layer
in one matrix product for many cells; each of the others cuts the cell, and adds a rank-one term on its positive side.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from operator import mul
from typing import Any

import numpy as np
from flint import fmpz_mat
from numpy.typing import NDArray

from exactgen.kernel.cells import Cell, Whole, common_denominator, cut, homogeneous, whole_box
from exactgen.kernel.limits import MAX_BITS, spend, within
from exactgen.kernel.numbers import ONE, ZERO, Q
from exactgen.kernel.objects import Box
from exactgen.kernel.objects.network import Layer, Network
from exactgen.kernel.progress import tracked
from exactgen.kernel.regions import Point, Region

MAX_REGIONS = 500_000
MAX_TABLE_BYTES = 1 << 31  # of one layer's weights, or of all cells' tables
BATCH = 128  # cells per matrix product

Integers = NDArray[Any]  # of Python integers, which cannot overflow
Piece = tuple[Cell, Integers]
Signs = tuple[int, int]  # bit sets of the neurons that are positive, and negative, at a point


def _within_memory(numbers: int, bits: int) -> None:
    within(numbers * (40 + bits // 8), MAX_TABLE_BYTES, "bytes for the linear regions of one layer")


def _bit_set(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def _members(bit_set: int) -> list[int]:
    found = []
    while bit_set:
        found.append(last := bit_set.bit_length() - 1)
        bit_set ^= 1 << last
    return found


class _Stage:
    """A ReLU and the layer after it, applied to tables over the denominator `scale` with entries of `bits` bits."""

    def __init__(self, layer: Layer, scale: int, bits: int) -> None:
        common = common_denominator(layer.numbers())
        _within_memory(layer.inputs * layer.outputs, common.bit_length())
        spend(layer.inputs * layer.outputs + 4 * len(layer.entries), common.bit_length())
        columns = [[0] * layer.outputs for _ in range(layer.inputs)]
        for row, column, value in layer.entries:
            columns[column][row] = int(value * common)
        self.weights = np.array(columns, dtype=object)
        self.bias = np.array([int(value * common) * scale for value in layer.bias], dtype=object)
        self.scale = scale * common
        largest = max(max(map(abs, column)) for column in columns) * layer.inputs
        self.bits = max(bits + largest.bit_length(), max(map(abs, self.bias)).bit_length(), bits) + 1
        within(max(self.bits, self.scale.bit_length()), MAX_BITS, "bits in a neuron's value")
        self._signs: dict[Whole, Signs] = {}  # pre-activations are continuous, so cells agree at a shared corner
        self._count = 0

    def _signs_at(self, corner: Whole, table: Integers) -> Signs:
        if corner not in self._signs:
            values = np.array(corner, dtype=object) @ table
            self._signs[corner] = _bit_set(values > 0), _bit_set(values < 0)
        return self._signs[corner]

    def _product(self, tables: Integers, active: NDArray[np.bool_]) -> Integers:
        """The next layer's tables, counting the active neurons only."""
        cells, height, _ = tables.shape
        used = np.flatnonzero(active.any(axis=0))
        result = np.zeros((cells, height, len(self.bias)), dtype=object)
        spend(result.size * (4 + len(used) // 32), self.bits)
        if len(used):
            rows = np.where(active[:, None, used], tables[:, :, used], 0).reshape(cells * height, -1)
            product = fmpz_mat(rows.tolist()) * fmpz_mat(self.weights[used].tolist())
            result.reshape(-1)[:] = list(map(int, product.entries()))
        result[:, -1] += self.bias
        return result

    def _divided(self, cell: Cell, signs: list[Signs], open_: int, table: Integers, base: Integers) -> Iterator[Piece]:
        """Cut the cell by the neurons in the bit set `open_`, and add the term of each where it is positive."""
        lines = {neuron: tuple(table[:, neuron]) for neuron in _members(open_)}
        pending = [(cell, signs, open_, base)]
        while pending:
            cell, signs, open_, image = pending.pop()
            positive, negative = _anywhere(signs)
            for neuron in _members(open_ & positive & ~negative):
                spend(image.size, self.bits)
                image = image + table[:, neuron, None] * self.weights[neuron]
            if not (open_ := open_ & positive & negative):
                self._count += 1
                within(self._count, MAX_REGIONS, "linear regions")
                _within_memory(self._count * image.size, self.bits)
                yield cell, image
                continue
            crossing = _members(open_)
            spend(100 + 10 * len(crossing) + 5 * len(signs) + open_.bit_length() * len(crossing) // 512, 3 * self.bits)
            neuron = crossing[len(crossing) // 2]
            known = dict(zip(cell.corners, signs, strict=True))
            for part in cut(cell, lines[neuron], [(up >> neuron & 1) - (down >> neuron & 1) for up, down in signs]):
                for corner in part.corners:
                    if corner not in known:
                        known[corner] = _signs_among(crossing, lines, corner)
                pending.append((part, [known[corner] for corner in part.corners], open_, image))

    def __call__(self, pieces: Sequence[Piece]) -> Iterator[Piece]:
        spend(sum(len(cell.corners) * table.size for cell, table in pieces) // 2, 3 * self.bits)
        _within_memory(len(pieces) * len(pieces[0][1]) * len(self.bias), self.bits)
        width = len(self.weights)
        signs = [[self._signs_at(corner, table) for corner in cell.corners] for cell, table in pieces]
        seen = list(map(_anywhere, signs))
        packed = b"".join((up & ~down).to_bytes(width // 8 + 1, "little") for up, down in seen)
        flags = np.unpackbits(np.frombuffer(packed, np.uint8).reshape(len(pieces), -1), axis=1, bitorder="little")
        bases = self._product(np.stack([table for _, table in pieces]), flags[:, :width].astype(bool))
        for (cell, table), corner_signs, (up, down), base in zip(pieces, signs, seen, bases, strict=True):
            yield from self._divided(cell, corner_signs, up & down, table, base)


def _anywhere(signs: Sequence[Signs]) -> Signs:
    positive = negative = 0
    for up, down in signs:
        positive |= up
        negative |= down
    return positive, negative


def _signs_among(neurons: Sequence[int], lines: dict[int, Whole], point: Whole) -> Signs:
    positive = negative = 0
    for neuron in neurons:
        value = sum(map(mul, lines[neuron], point))
        if value > 0:
            positive |= 1 << neuron
        elif value < 0:
            negative |= 1 << neuron
    return positive, negative


def _first_table(layer: Layer, box: Box) -> tuple[Integers, int]:
    """The first layer as affine functions of the free inputs, and their denominator."""
    free = [index for index, (low, high) in enumerate(box) if low < high]
    slopes = [layer.linear({index: ONE}) for index in free]
    numbers = [column.get(row, ZERO) for column in slopes for row in range(layer.outputs)]
    *entries, scale = homogeneous(numbers + layer([ZERO if low < high else low for low, high in box]))
    return np.array(entries, dtype=object).reshape(len(free) + 1, -1), scale


def split(network: Network, box: Box) -> list[Region]:
    """The linear regions of the layers on a box with one or two sides of positive length. They tile it."""
    first, *later = network.layers
    table, scale = _first_table(first, box)
    bits = max(map(abs, table.flat)).bit_length()
    pieces = [(whole_box(tuple((low, high) for low, high in box if low < high)), table)]
    bits = max(bits, *(abs(x).bit_length() for corner in pieces[0][0].corners for x in corner))
    for number, layer in enumerate(later, 1):
        stage = _Stage(layer, scale, bits)
        batches = tracked(range(0, len(pieces), BATCH), f"Linear regions, layer {number} of {len(later)}")
        pieces = [piece for start in batches for piece in stage(pieces[start : start + BATCH])]
        scale, bits = stage.scale, stage.bits

    @cache
    def rational(corner: Whole) -> Point:
        return tuple([Q(x, corner[-1]) for x in corner[:-1]])

    spend(4 * len(pieces) * pieces[0][1].size, bits)
    regions = []
    for cell, table in pieces:
        *slopes, offsets = (tuple([Q(x, scale) for x in row]) for row in table.tolist())
        regions.append(Region(tuple(map(rational, cell.corners)), tuple(zip(*slopes, strict=True)), offsets))
    return regions
