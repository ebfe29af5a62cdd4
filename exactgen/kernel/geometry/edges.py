"""The rectangular grid of a witness."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import Q, bits, longest_bits
from exactgen.kernel.errors import Malformed
from exactgen.kernel.limits import room_for, spend, within
from exactgen.kernel.records import Record, rationals

Edges = Sequence[Sequence[Q]]
MAX_GRID_DIMENSION = 5
MAX_GRID_CELLS = 1 << 25  # of any array made on the way
MAX_OVERLAY_CELLS = 1 << 22


def widths(cuts: Sequence[Q]) -> list[Q]:
    return [right - left for left, right in pairwise(cuts)]


def shape_of(edges: Edges) -> tuple[int, ...]:
    return tuple(len(cuts) - 1 for cuts in edges)


def volumes(edges: Edges) -> NDArray[Any]:
    cells = prod(shape_of(edges))
    within(cells, MAX_OVERLAY_CELLS, "cells in the overlay of two laws")
    sides = list(map(widths, edges))
    room_for(cells, longest := sum(map(longest_bits, sides)))
    spend(30 * cells, longest)
    return reduce(np.multiply.outer, (np.array(side, dtype=object) for side in sides))


def pay_for_cells(cells: int, passes: int) -> None:
    """A hundred operations on int64 entries cost about one step."""
    within(cells, MAX_GRID_CELLS, "cells in a grid")
    spend(cells * passes // 100)


def pay_for_cuts(cuts: Sequence[Q]) -> None:
    spend(40 * len(cuts), 2 * max(map(bits, cuts)))


def read_edges(witness: Record, dimension: int) -> Edges:
    within(dimension, MAX_GRID_DIMENSION, "dimensions for a grid")
    place = witness.at("edges")
    edges = [rationals(cuts, place) for cuts in witness.sequence("edges", dimension)]
    if any(len(cuts) < 2 or any(left >= right for left, right in pairwise(cuts)) for cuts in edges):
        raise Malformed(f"{place}: each axis needs two edges or more, increasing strictly")
    for cuts in edges:
        pay_for_cuts(cuts)
    pay_for_cells(prod(map(len, edges)), 10 * dimension << dimension)
    return edges
