"""The loops that Numba compiles. Points are float64, costs are rounded down to whole numbers, and norms go by order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.arrays import Integers
from exactgen.runtime.compiling import Compiled
from exactgen.search.transport import simplex

Floats = NDArray[Any]
ORDERS = {"l1": 1, "l2": 2, "linf": 0, "squared": 3}  # the last is l2 without its root
_BLOCK = 32


def _lengths(points: Floats, tails: Integers, heads: Integers, order: int) -> Integers:
    result = np.empty(len(tails), np.int64)
    for arc in range(len(tails)):
        size = 0.0
        for axis in range(points.shape[1]):
            side = abs(points[tails[arc], axis] - points[heads[arc], axis])
            size = size + side * side if order >= 2 else size + side if order == 1 else max(size, side)
        result[arc] = np.sqrt(size) if order == 2 else size
    return result


def _lowest_cones(
    points: Floats, apexes: Floats, heights: Floats, order: int, keep: int
) -> tuple[Floats, Integers, int]:
    """At each point, the `keep` lowest of the cones height + ‖x − apex‖: the least value, their indices, and the work.

    Neighbours in both lists should be near in space: a block of apexes is skipped when its box is too far.
    """
    dimension, blocks = points.shape[1], -(-len(apexes) // _BLOCK)
    tiles, floors = np.empty((blocks, dimension, _BLOCK)), np.full((blocks, _BLOCK), 1e300)
    for index in range(blocks * _BLOCK):
        tiles[index // _BLOCK, :, index % _BLOCK] = apexes[min(index, len(apexes) - 1)]
    floors.reshape(-1)[: len(heights)] = heights
    lows, highs, bases = np.empty((dimension, blocks)), np.empty((dimension, blocks)), np.empty(blocks)
    for block in range(blocks):
        bases[block] = floors[block].min()
        for axis in range(dimension):
            lows[axis, block], highs[axis, block] = tiles[block, axis].min(), tiles[block, axis].max()

    least, chosen = np.empty(len(points)), np.zeros((len(points), keep), np.int64)
    best, sizes, reach = np.empty(keep), np.empty(_BLOCK), np.empty(blocks)
    block, work = 0, len(points) * blocks
    for row in range(len(points)):
        best[:], reach[:] = 1e299, 0.0
        for axis in range(dimension):
            x = points[row, axis]
            for box in range(blocks):
                side = max(lows[axis, box] - x, x - highs[axis, box], 0.0)
                size = reach[box]
                reach[box] = size + side * side if order >= 2 else size + side if order == 1 else max(size, side)
        for box in range(blocks):
            reach[box] = bases[box] + (np.sqrt(reach[box]) if order == 2 else reach[box])
        for _ in range(blocks):
            bar = best[keep - 1]
            if reach[block] < bar:
                sizes[:] = 0.0
                work += _BLOCK // 4
                for axis in range(dimension):
                    x = points[row, axis]
                    for slot in range(len(sizes)):
                        side, size = abs(x - tiles[block, axis, slot]), sizes[slot]
                        sizes[slot] = (
                            size + side * side if order >= 2 else size + side if order == 1 else max(size, side)
                        )
                hits = 0
                for slot in range(len(sizes)):
                    sizes[slot] = floors[block, slot] + (np.sqrt(sizes[slot]) if order == 2 else sizes[slot])
                    hits += sizes[slot] < bar
                for slot in range(_BLOCK if hits else 0):
                    if sizes[slot] < best[keep - 1]:
                        place = keep - 1
                        while place and best[place - 1] > sizes[slot]:
                            best[place], chosen[row, place] = best[place - 1], chosen[row, place - 1]
                            place -= 1
                        best[place], chosen[row, place] = sizes[slot], block * _BLOCK + slot
            block = block + 1 if block + 1 < blocks else 0
        least[row], block = best[0], chosen[row, 0] // _BLOCK
    return least, chosen, work * dimension // 2


def _lowest_of_squares(
    squares: Floats, first: int, ones: tuple[Floats, Floats, Integers], others: tuple[Floats, Floats, Integers]
) -> None:
    """Update the lowest cones at both ends of a block of squared lengths, whose rows are numbered from `first`.

    Each side has the heights of its own cones, and the values and indices of the other's lowest at its points.
    """
    (heights, values, chosen), (other_heights, other_values, other_chosen) = ones, others
    bars, width, keep = other_values[:, -1].copy(), squares.shape[1], values.shape[1]

    for row in range(first, first + len(squares)):
        height, line = heights[row], squares[row - first]
        for start in range(0, width, _BLOCK):
            stop, bar, hits = min(start + _BLOCK, width), values[row, -1], 0
            part, floors, tops = line[start:stop], other_heights[start:stop], bars[start:stop]
            for slot in range(len(part)):
                room = max(bar - floors[slot], tops[slot] - height)
                hits += part[slot] < room * abs(room)
            for slot in range(len(part) if hits else 0):
                room, column = max(bar - floors[slot], tops[slot] - height), start + slot
                if part[slot] >= room * abs(room):
                    continue
                for side in range(2):
                    best, indices = (other_values, other_chosen) if side else (values, chosen)
                    at, index, place = (column, row, keep) if side else (row, column, keep)
                    value = np.sqrt(part[slot]) + (height if side else floors[slot])
                    while place and best[at, place - 1] > value:
                        place -= 1
                        if place + 1 < keep:
                            best[at, place + 1], indices[at, place + 1] = best[at, place], indices[at, place]
                        best[at, place], indices[at, place] = value, index
                tops[slot], bar = other_values[column, -1], values[row, -1]


def _cheapest(table: Integers, potential: Integers, keep: int) -> Integers:
    """The `keep` arcs of least slack at each row and column, as row·nodes + column; none if no slack is negative."""
    height, width = table.shape
    count = height + width
    slacks, arcs = np.full((count, keep), 1 << 62), np.full((count, keep), height)
    bars, levels = np.full(width, 1 << 62), potential[height:]

    def offer(node: int, slack: int, arc: int) -> int:
        place = keep - 1
        while place and slacks[node, place - 1] > slack:
            slacks[node, place], arcs[node, place] = slacks[node, place - 1], arcs[node, place - 1]
            place -= 1
        slacks[node, place], arcs[node, place] = slack, arc
        return slacks[node, keep - 1]  # type: ignore[no-any-return]

    for row in range(height):
        bar, level, first = 1 << 62, potential[row], row * 7919 % width  # ties then fall to different columns
        for start, stop in ((first, width), (0, first)):
            for column in range(start, stop):
                slack = table[row, column] + levels[column] - level
                if slack < bar:
                    bar = offer(row, slack, row * count + height + column)
                if slack < bars[column]:
                    bars[column] = offer(height + column, slack, row * count + height + column)
    return arcs.reshape(-1)[: arcs.size * (slacks.min() < 0)]


hang, pivot = Compiled(simplex.hang), Compiled(simplex.pivot)
lengths, lowest_cones, cheapest = Compiled(_lengths), Compiled(_lowest_cones), Compiled(_cheapest)
lowest_of_squares = Compiled(_lowest_of_squares)
