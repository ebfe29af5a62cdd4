"""The difference of two histograms, on which alone W1 depends, as a sum of signed histograms in fixed point."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from math import gcd, prod
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import lcm
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import Q, distinct
from exactgen.kernel.geometry.edges import Edges, pay_for_cells, pay_for_cuts, shape_of
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import room_for, spend
from exactgen.kernel.objects import Box
from exactgen.kernel.rules.grids.fixed import SHARE_ERROR, Ints, along, fixed_point

_SIZE = 59  # the absolute masses of all terms add up to at most 2^60, plus their rounding
_EXACT_CELLS = 1 << 22  # different grids are overlaid exactly up to this many cells in int64,
_EXACT_BITS = 1 << 22  # or up to this many bits in all


class Term(NamedTuple):
    edges: Edges
    masses: Ints


class Difference(NamedTuple):
    """2^exponent·(first − second) is the sum of the terms and of a signed measure of absolute mass ≤ `error`.

    All of these live in `box`. There are no terms only if the two laws are equal.
    """

    terms: Sequence[Term]
    exponent: int
    error: int

    @property
    def box(self) -> Box:
        sides = zip(*(term.edges for term in self.terms), strict=True)
        return tuple((min(cuts[0] for cuts in side), max(cuts[-1] for cuts in side)) for side in sides)


def _shares(cuts: Sequence[Q], finer: Sequence[Q]) -> tuple[list[int], list[Q]]:
    """For each cell of a finer axis, the cell that holds it and its share of that cell; zero outside."""
    pay_for_cuts(finer)
    cells = [bisect_right(cuts, left, 1, len(cuts) - 1) - 1 for left in finer[:-1]]
    return cells, [
        (right - left) / (cuts[cell + 1] - cuts[cell]) * int(cuts[0] <= left < cuts[-1])
        for cell, (left, right) in zip(cells, pairwise(finer), strict=True)
    ]


def overlaid(first: Histogram, second: Histogram, edges: Edges) -> tuple[NDArray[Any], int] | None:
    """The exact difference on a common refinement, as numerators and a denominator; None if that is too large."""
    cells, is_shared = prod(shape_of(edges)), first.edges == second.edges
    if not is_shared and cells > _EXACT_CELLS:
        return None
    laws = first, second
    shares = [[_shares(own, cuts) for own, cuts in zip(law.edges, edges, strict=True) if not is_shared] for law in laws]
    longest = max(62, _EXACT_BITS // cells)
    units = [[distinct(Q(share.denominator) for share in axis) for _, axis in axes] for axes in shares]
    if any(sum(unit.numerator.bit_length() for unit in axis) > 8 * longest for axes in units for axis in axes):
        return None
    scales = [[int(reduce(lcm, (unit.numerator for unit in axis))) for axis in axes] for axes in units]
    totals = [law.total * prod(factors) for law, factors in zip(laws, scales, strict=True)]
    common = totals[0] // gcd(*totals) * totals[1]
    if not is_shared and common.bit_length() > longest:
        return None
    kind = np.int64 if common < 1 << 62 else object
    spend(cells * (0 if kind is np.int64 else 4 + 2 * len(edges)), common.bit_length())
    pay_for_cells(cells, 20 + 10 * len(edges))  # two small tables can have a large overlay
    room_for(3 * cells, common.bit_length())
    arrays = []
    for law, axes, factors, whole in zip(laws, shares, scales, totals, strict=True):
        masses = law.weights.astype(kind) * (common // whole)
        masses = masses[np.ix_(*(holders for holders, _ in axes))] if axes else masses
        for axis, ((_, parts), scale) in enumerate(zip(axes, factors, strict=True)):
            masses *= along(np.array([int(share * scale) for share in parts], dtype=kind), axis, len(edges))
        arrays.append(masses)
    return arrays[0] - arrays[1], common


def difference(first: Histogram, second: Histogram) -> Difference:
    """Subtract before rounding where that is affordable, so that nearly equal laws lose no precision."""
    spend(2000)
    pay_for_cells(first.weights.size + second.weights.size, 30)
    for cuts in (*first.edges, *second.edges):
        pay_for_cuts(cuts)
    edges = [distinct(own, other) for own, other in zip(first.edges, second.edges, strict=True)]
    if (exact := overlaid(first, second, edges)) is None:
        signed = ((first, 1), (second, -1))
        terms = [Term(law.edges, sign * fixed_point(law.weights, law.total, _SIZE)) for law, sign in signed]
        return Difference(terms, _SIZE, SHARE_ERROR * (first.weights.size + second.weights.size))
    numerators, denominator = exact
    occupied, axes = numerators != 0, range(len(edges))
    if not occupied.any():
        return Difference([], 0, 0)
    used = [np.flatnonzero(occupied.any(axis=tuple(other for other in axes if other != axis))) for axis in axes]
    numerators = numerators[tuple(slice(cells[0], cells[-1] + 1) for cells in used)]
    edges = [cuts[cells[0] : cells[-1] + 2] for cuts, cells in zip(edges, used, strict=True)]
    exponent = _SIZE + denominator.bit_length() - int(np.abs(numerators).sum()).bit_length()
    term = Term(edges, fixed_point(numerators, denominator, exponent))
    return Difference([term], exponent, SHARE_ERROR * numerators.size)
