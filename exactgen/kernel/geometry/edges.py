"""The rectangular grid of a witness."""

from collections.abc import Sequence
from itertools import pairwise
from math import prod

from exactgen.kernel.arithmetic.numbers import Q, bits
from exactgen.kernel.errors import Malformed
from exactgen.kernel.limits import spend, within
from exactgen.kernel.records import Record, rationals

Edges = Sequence[Sequence[Q]]
MAX_GRID_DIMENSION = 5
MAX_GRID_CELLS = 1 << 25  # of any array made on the way


def widths(cuts: Sequence[Q]) -> list[Q]:
    return [right - left for left, right in pairwise(cuts)]


def shape_of(edges: Edges) -> tuple[int, ...]:
    return tuple(len(cuts) - 1 for cuts in edges)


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
