"""The linear regions of a network with one or two free inputs, found layer by layer in integers.

Each cell carries the affine functions that are the current layer's pre-activations on it: a table with one column per
neuron, over a denominator that all cells share. The neurons cut the cells; then the active columns of many tables go
through the next layer in one matrix product.
"""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import pairwise
from operator import mul, or_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.arrays import masked_product, over_one_denominator
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.geometry.cells import Cell, Whole, cut, whole_box
from exactgen.kernel.geometry.polygons import Point
from exactgen.kernel.geometry.regions import Region
from exactgen.kernel.limits import MAX_BITS, spend, within
from exactgen.kernel.networks.foresight import crossings, folded_pieces
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.objects import Box
from exactgen.kernel.progress import tracked

MAX_REGIONS = 500_000
MAX_TABLE_BYTES = 1 << 31  # of one layer's weights, or of all cells' tables
MANY = 4096  # regions, past which it pays to look ahead
BATCH = 512  # cells per matrix product
FEW = 3  # rank-one terms that are quicker than a matrix product

Integers = NDArray[Any]  # of Python integers, which cannot overflow
Piece = tuple[Cell, Integers]
Signs = tuple[int, int]  # bit sets of the neurons that are positive, and negative, at a point


class _Part(NamedTuple):
    cell: Cell
    table: Integers
    active: int  # the bit set of the neurons that are positive inside it


def _within_memory(numbers: int, bits: int) -> None:
    within(numbers * (40 + bits // 8), MAX_TABLE_BYTES, "bytes for the linear regions of one layer")


def _bit_set(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def _members(bit_set: int) -> list[int]:
    spend(bit_set.bit_count() * (1 + bit_set.bit_length() // 4096))
    found = []
    while bit_set:
        found.append(last := bit_set.bit_length() - 1)
        bit_set ^= 1 << last
    return found


def _flags(bit_sets: Sequence[int], width: int) -> NDArray[np.bool_]:
    packed = np.frombuffer(b"".join(each.to_bytes(width // 8 + 1, "little") for each in bit_sets), np.uint8)
    return np.unpackbits(packed.reshape(len(bit_sets), -1), axis=1, count=width, bitorder="little").astype(bool)


class _Cutter:
    """Cuts cells until no neuron of one layer changes sign on any."""

    def __init__(self, bits: int, numbers_per_part: int) -> None:
        self._bits, self._numbers_per_part, self._count = bits, numbers_per_part, 0
        self._signs: dict[Whole, Signs] = {}  # pre-activations are continuous, so cells agree at a shared corner

    def allow(self, parts: int) -> None:
        within(parts, MAX_REGIONS, "linear regions")
        _within_memory(parts * self._numbers_per_part, self._bits)

    def _signs_at(self, corner: Whole, table: Integers) -> Signs:
        if corner not in self._signs:
            spend(table.size, 2 * self._bits)
            values = np.array(corner, dtype=object) @ table
            self._signs[corner] = _bit_set(values > 0), _bit_set(values < 0)
        return self._signs[corner]

    def parts(self, cell: Cell, table: Integers) -> Iterator[_Part]:
        signs = [self._signs_at(corner, table) for corner in cell]
        positive, negative = _anywhere(signs)
        lines = {neuron: tuple(table[:, neuron]) for neuron in _members(positive & negative)}
        pending = [(cell, signs, positive | negative, 0)]  # with the neurons still in doubt, and those found active
        while pending:
            cell, signs, doubtful, active = pending.pop()
            positive, negative = _anywhere(signs)
            active |= doubtful & positive & ~negative
            doubtful &= positive & negative
            if not doubtful:
                self._count += 1
                self.allow(self._count)
                yield _Part(cell, table, active)
                continue
            crossing = _members(doubtful)
            spend(100 + 5 * len(signs) + len(crossing) * (10 + table.size // 1024), 2 * self._bits)
            neuron, known = crossing[len(crossing) // 2], dict(zip(cell, signs, strict=True))
            for part in cut(cell, lines[neuron], [(up >> neuron & 1) - (down >> neuron & 1) for up, down in signs]):
                for corner in part:
                    if corner not in known:
                        known[corner] = _signs_among(crossing, lines, corner)
                pending.append((part, [known[corner] for corner in part], doubtful, active))


class _WholeLayer:
    """A layer in integers, for tables over the denominator `scale` whose entries have at most `bits` bits.

    Only the `live` neurons, those that are active somewhere, get their weights.
    """

    def __init__(self, layer: Layer, live: int, scale: int, bits: int) -> None:
        _within_memory(layer.inputs * layer.outputs, 0)
        spend(layer.inputs * layer.outputs + len(layer.entries))
        self._live = _flags([live], layer.inputs)[0]
        self._places = np.cumsum(self._live) - 1
        whole, common = layer.integers(self._live)
        self._weights, self._bias = whole.T[:-1].copy(), whole.T[-1].astype(object) * scale
        self.scale = scale * common
        growth = (max(int(whole.max()), -int(whole.min()), common) * (layer.inputs + 1)).bit_length()
        self.bits = max(bits, scale.bit_length()) + growth
        within(self.bits, MAX_BITS, "bits in a neuron's value")

    def _products(self, parts: Sequence[_Part]) -> Iterator[Integers]:
        _within_memory(len(parts) * parts[0].table.size, 0)
        tables = np.concatenate([part.table for part in parts])[:, self._live]
        active = _flags([part.active for part in parts], len(self._live))[:, self._live]
        images = masked_product(tables, active.repeat(len(parts[0].table), axis=0), self._weights)
        images = images.reshape(len(parts), -1, len(self._bias))
        images[:, -1] += self._bias
        return iter(images)

    def __call__(self, parts: Sequence[_Part]) -> Iterator[Piece]:
        """A part that differs from the one before it by a few neurons needs only their rank-one terms."""
        changes = [
            _members(part.active ^ before.active) if part.table is before.table else None
            for before, part in pairwise(parts)
        ]
        changes = [None, *(few if few is not None and len(few) <= FEW else None for few in changes)]
        products = self._products([part for part, few in zip(parts, changes, strict=True) if few is None])
        for (cell, table, active), few in zip(parts, changes, strict=True):
            if few is None:
                image = next(products)
            for neuron in few or ():
                spend(image.size, self.bits)
                term = table[:, neuron, None] * self._weights[self._places[neuron]].astype(object)
                image = image + term if active >> neuron & 1 else image - term
            yield cell, image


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
    entries, scale = over_one_denominator(numbers + layer([ZERO if low < high else low for low, high in box]))
    return entries.astype(object).reshape(len(free) + 1, -1), scale


def split(network: Network, box: Box) -> list[Region]:
    """The linear regions of the layers on a box with one or two sides of positive length. They tile it."""
    first, *later = network.layers
    table, scale = _first_table(first, box)
    bits = max(map(abs, table.flat)).bit_length()
    pieces = [(whole_box(tuple((low, high) for low, high in box if low < high)), table)]
    bits = max(bits, *(abs(x).bit_length() for corner in pieces[0][0] for x in corner))
    neurons, may_fold = 0, len(table) == 2
    for number, layer in enumerate(later, 1):
        task, cutter = (
            f"Layer {number} of {len(later)}",
            _Cutter(bits, len(table) * layer.outputs + layer.inputs // 256),
        )
        if number == 1 and len(table) == 3 and layer.inputs**2 > 2 * MANY:
            cutter.allow(crossings(*pieces[0]))
        if may_fold and len(pieces) > max(MANY, 4 * (neurons := neurons + layer.inputs)):
            within(folded_pieces(network, box), MAX_REGIONS, "linear regions")
            may_fold = False
        parts = [part for piece in tracked(pieces, f"{task}: cutting regions") for part in cutter.parts(*piece)]
        whole = _WholeLayer(layer, reduce(or_, (part.active for part in parts)), scale, bits)
        scale, bits = whole.scale, whole.bits
        _within_memory(len(parts) * len(table) * layer.outputs, bits)
        batches = tracked(range(0, len(parts), BATCH), f"{task}: their affine maps")
        pieces = [piece for start in batches for piece in whole(parts[start : start + BATCH])]

    @cache
    def rational(corner: Whole) -> Point:
        return tuple([Q(x, corner[-1]) for x in corner[:-1]])

    _within_memory(2 * len(pieces) * pieces[0][1].size, bits)  # a rational is two integers
    spend(4 * len(pieces) * pieces[0][1].size, bits)
    regions = []
    for cell, table in pieces:
        *slopes, offsets = (tuple([Q(x, scale) for x in row]) for row in table.tolist())
        regions.append(Region(tuple(map(rational, cell)), tuple(zip(*slopes, strict=True)), offsets))
    return regions
