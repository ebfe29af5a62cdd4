"""What is known of a law on a grid: a measure that lies below it, and has a bounded density on each cell."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import reduce
from itertools import pairwise
from math import prod
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import ZERO, Q, longest_bits, round_up
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.edges import Edges
from exactgen.kernel.limits import spend, within

BITS = 64
WHOLE = 1 << BITS  # masses are counted in units of 1/WHOLE
MAX_TALLY_CELLS = 1 << 21
Table = NDArray[Any]  # of Python integers, one for each cell of a window


class Block(NamedTuple):
    """A measure on a window of cells. On each, it has at least `mass`, and volume × density is in [least, most]."""

    corner: tuple[int, ...]  # the window's first cell
    mass: Table
    least: Table
    most: Table

    @property
    def window(self) -> tuple[slice, ...]:
        return tuple(slice(start, start + size) for start, size in zip(self.corner, self.mass.shape, strict=True))

    def scaled(self, factor: Q) -> "Block":
        spend(2 * self.mass.size, longest_bits([factor]))
        top, bottom = int(factor.numerator), int(factor.denominator)
        return Block(self.corner, self.mass * top // bottom, self.least * top // bottom, -(self.most * -top // bottom))


class Tally(NamedTuple):
    """The law is at least the sum of the blocks, the atoms, and a measure of mass `thin` on a set of no volume."""

    blocks: Sequence[Block] = ()
    moved: Q = ZERO  # flattening the blocks within each cell costs at most this, in W1 under any ground norm
    atoms: Mapping[Hashable, Q] = MappingProxyType({})  # different keys are different places; a tuple is the place
    thin: Q = ZERO


def checked_shape(edges: Edges, dimension: int) -> tuple[int, ...]:
    if len(edges) != dimension or not all(len(cuts) > 1 and all(a < b for a, b in pairwise(cuts)) for cuts in edges):
        raise Rejected("a grid needs two or more edges on each axis, which increase strictly")
    within(prod(shape := tuple(len(cuts) - 1 for cuts in edges)), MAX_TALLY_CELLS, "cells in a grid")
    return shape


def from_cells(edges: Edges, corner: Sequence[int], cells: NDArray[Any]) -> Tally:
    """From rationals (mass, least, most) along the last axis, for a window."""
    spend(6 * cells.size)
    whole = np.frompyfunc(lambda value: max(int(value * WHOLE // 1), 0), 1, 1)
    above = np.frompyfunc(lambda value: -int(-value * WHOLE // 1), 1, 1)
    return from_block(edges, Block(tuple(corner), whole(cells[..., 0]), whole(cells[..., 1]), above(cells[..., 2])))


def from_block(edges: Edges, block: Block) -> Tally:
    """A density that varies by v on an interval of length h is within v·h²/8 of its mean, in W1; so on each axis."""
    swings, moved = block.most - block.least, ZERO
    for axis, (cuts, window) in enumerate(zip(edges, block.window, strict=True)):
        slabs = swings.sum(axis=tuple(set(range(len(edges))) - {axis}))
        moved += sum(round_up(swing * (cuts[k + 1] - cuts[k])) for k, swing in enumerate(slabs, window.start))
    return Tally([block], moved / (8 * WHOLE))


def independent(factors: Sequence[Tally]) -> Tally:
    """The product of tallies on a line, each of one block or none."""

    def product(one: Block, other: Block) -> Block:
        spend(one.mass.size * other.mass.size)
        mass, least, most = map(np.multiply.outer, one[1:], other[1:])
        return Block(one.corner + other.corner, mass >> BITS, least >> BITS, -(-most >> BITS))

    if not all(factor.blocks for factor in factors):
        return Tally()
    return Tally([reduce(product, (factor.blocks[0] for factor in factors))], sum((f.moved for f in factors), ZERO))


def mixed(parts: Iterable[tuple[Q, Tally]], shape: tuple[int, ...]) -> Tally:
    """The parts' blocks are added up as they come, so that only one is held."""
    spend(prod(shape))
    atoms: dict[Hashable, Q] = {}
    tables, moved, thin = np.zeros((3, *shape), dtype=object), ZERO, ZERO
    for weight, part in parts:
        moved, thin = moved + weight * part.moved, thin + weight * part.thin
        for block in part.blocks:
            for table, field in zip(tables, block.scaled(weight)[1:], strict=True):
                table[block.window] += field
        spend(10 * len(part.atoms), longest_bits([weight]))
        for place, mass in part.atoms.items():
            atoms[place] = atoms.get(place, ZERO) + weight * mass
    return Tally([Block((0,) * len(shape), *tables)], round_up(moved), atoms, thin)


def added(tally: Tally, shape: tuple[int, ...], field: str) -> Table:
    """One field of all the blocks, on the whole grid."""
    spend(prod(shape) + sum(block.mass.size for block in tally.blocks))
    table = np.zeros(shape, dtype=object)
    for block in tally.blocks:
        table[block.window] += getattr(block, field)
    return table
