"""The cost of a move from each of n places to each of m, as whole multiples of a unit. No table of them is kept."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from math import lcm, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.arrays import Integers, length, taken_apart, times
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import MAX_CELLS, room_for, spend
from exactgen.kernel.progress import tracked
from exactgen.kernel.rules.transport.cones import near_least

Rough = tuple[Callable[[slice], NDArray[Any]], int]
ROUGH_BITS = 50  # float64 adds a few whole numbers of this length without rounding
_BLOCK = 1 << 16  # pairs that are compared at once


class Cost(ABC):
    shape: tuple[int, int]
    unit: Q
    highest: int  # no cost is greater in size

    @abstractmethod
    def at(self, rows: Integers, columns: Integers) -> Integers:
        """The costs of these pairs, as Python integers."""

    @abstractmethod
    def rough(self, shift: int) -> Rough:
        """Any rows of a table of whole numbers, and how far at most they are from cost/2^shift if shift > 0.

        The shift is even, and leaves at most ROUGH_BITS bits of `highest`. If it is 0, the table is exact.
        """

    def lowest(self, prices: Integers) -> tuple[Integers, Integers]:
        """min_j (cost_ij − price_j) for each i, and a j that gives it. Leading bits rule out most pairs."""
        (count, width), size = self.shape, max(self.highest.bit_length(), length(prices))
        spend(count * width // 16)
        shift = max(0, size - ROUGH_BITS + size % 2)
        (table_of, error), leading = self.rough(shift), (prices >> shift).astype(np.float64)
        values, best, step = np.zeros(count, dtype=object), np.zeros(count, dtype=np.int64), 1 + _BLOCK // width
        for start in tracked(range(0, count, step), "Checking a potential"):
            table = table_of(block := slice(start, start + step)) - leading
            if not shift:
                values[block], best[block] = table.min(axis=1).astype(np.int64), table.argmin(axis=1)
                continue
            rows, near, starts = near_least(table, np.array(2 * error + 1))
            exact = self.at(rows + start, near) - prices[near]
            values[block] = least = np.minimum.reduceat(exact, starts)
            attained = exact == least[rows]
            best[start + rows[attained]] = near[attained]
        return values, best


class Listed(Cost):
    """The entries of a matrix over a denominator. Floats are whole multiples of 2^−`places`."""

    def __init__(self, entries: NDArray[Any], denominator: int) -> None:
        spend(entries.size)
        self.entries, self.shape, self.places = entries, entries.shape, 0
        # NumPy's abs leaves −2^63 negative
        largest = max(Q(entries.max(keepdims=True).item()), -Q(entries.min(keepdims=True).item()))
        if entries.dtype == np.float64:
            sizes = np.abs(entries)
            sizes[sizes == 0] = 0.5  # which has the exponent of 0
            self.places = max(0, 53 - int(np.frexp(sizes.min())[1]))
        self.unit, self.highest = Q(1, denominator << self.places), int(largest * 2**self.places)

    def at(self, rows: Integers, columns: Integers) -> Integers:
        spend(4 * len(rows), self.highest.bit_length())
        if (chosen := self.entries[rows, columns]).dtype != np.float64:
            return np.asarray(chosen, dtype=object)
        mantissas, exponents = taken_apart(chosen)
        return np.asarray(mantissas.astype(object) << (exponents + (self.places - 53)).astype(object))

    def rough(self, shift: int) -> Rough:
        if self.entries.dtype == np.float64:  # scaling by a power of 2 is exact, but for what falls below 2^−1022
            half, rest = (np.ldexp(1.0, (self.places - shift + odd) // 2) for odd in (0, 1))
            return lambda rows: np.floor(self.entries[rows] * half * rest), 1
        spend(self.entries.size * (self.entries.dtype == object), self.highest.bit_length())
        return lambda rows: (self.entries[rows] >> shift).astype(np.float64), 1


def _on_one_lattice(first: Points, second: Points, multiple: int = 1) -> tuple[Integers, Integers, int]:
    denominator = lcm(first.integers[1], second.integers[1], multiple)
    xs, ys = (times(law.integers[0], denominator // law.integers[1]).astype(object) for law in (first, second))
    spend(4 * (xs.size + ys.size), size := max(length(xs), length(ys)))
    room_for(3 * (xs.size + ys.size), 2 * size)
    return xs, ys, denominator


class Arcs(Cost):
    """A power of the distance on a circle whose length is the period."""

    def __init__(self, first: Points, second: Points, period: Q, power: int) -> None:
        xs, ys, denominator = _on_one_lattice(first, second, int(period.denominator))
        self.period, self.power = int(period * denominator), power
        self.xs, self.ys, self.shape = xs[:, 0] % self.period, ys[:, 0] % self.period, (len(xs), len(ys))
        self.unit, self.highest = Q(1, denominator**power), self.period**power

    def _around(self, moves: Integers, period: int) -> Integers:
        return np.asarray(np.minimum(abs(moves), period - abs(moves)) ** self.power)

    def at(self, rows: Integers, columns: Integers) -> Integers:
        spend(6 * len(rows), self.highest.bit_length())
        return self._around(self.xs[rows] - self.ys[columns], self.period)

    def rough(self, shift: int) -> Rough:
        """Cutting off bits changes an arc by less than 2, and two arcs add up to at most the period."""
        cut = shift // self.power
        (xs, ys), period = ((part >> cut).astype(np.int64) for part in (self.xs, self.ys)), self.period >> cut
        return lambda rows: self._around(xs[rows, None] - ys, period), 2 * (period + 1) ** (self.power - 1)


class Squares(Cost):
    """The squared Euclidean distance."""

    def __init__(self, first: Points, second: Points) -> None:
        xs, ys, denominator = _on_one_lattice(first, second)
        origin = np.minimum(xs.min(axis=0), ys.min(axis=0))
        self.xs, self.ys, self.shape = xs - origin, ys - origin, (len(xs), len(ys))
        self.spans = np.maximum(self.xs.max(axis=0), self.ys.max(axis=0))
        self.unit, self.highest = Q(1, denominator**2), int(self.spans @ self.spans)

    def at(self, rows: Integers, columns: Integers) -> Integers:
        spend(3 * len(rows) * len(self.spans), self.highest.bit_length())
        return np.asarray(sum(((x[rows] - y[columns]) ** 2 for x, y in zip(self.xs.T, self.ys.T, strict=True)), 0))

    def rough(self, shift: int) -> Rough:
        """‖x‖² − 2x·y + ‖y‖² as one product, whose sums are whole and below 2^53. Each x − y is off by less than 1."""
        spend(self.xs.size * len(self.ys) // 512)
        xs, ys = ((part >> shift // 2).astype(np.float64) for part in (self.xs, self.ys))
        left = np.column_stack([xs, (xs * xs).sum(axis=1), np.ones(len(xs))])
        right = np.vstack([-2 * ys.T, np.ones(len(ys)), (ys * ys).sum(axis=1)])
        return lambda rows: left[rows] @ right, int((2 * (self.spans >> shift // 2) + 1).sum())

    def lowest(self, prices: Integers) -> tuple[Integers, Integers]:
        """Where the points have few distinct coordinates, as on grids, the minimum is taken one axis at a time."""
        if len(self.spans) > 4:
            return super().lowest(prices)
        size = max(self.highest.bit_length(), length(prices)) + 2
        kind = np.int64 if size <= 62 else object
        (xs, here), (ys, there) = (
            zip(*(np.unique(axis, return_inverse=True) for axis in part.astype(kind).T), strict=True)
            for part in (self.xs, self.ys)
        )
        cells = [prod(map(len, xs[:axis] + ys[axis:])) for axis in range(len(xs) + 1)]
        work = sum(count * len(x) for count, x in zip(cells, xs, strict=False))
        if 8 * work > prod(self.shape) or max(cells) > MAX_CELLS:
            return super().lowest(prices)
        spend(work if kind is object else work // 16, size)
        room_for(3 * max(cells), size)
        table, heights = np.full(tuple(map(len, ys)), 1 << size - 1, dtype=kind), -prices.astype(kind)
        np.minimum.at(table, there, heights)  # a cell without a point stays too high to be the least
        best, is_least = np.zeros(table.shape, dtype=np.int64), table[there] == heights
        best[tuple(index[is_least] for index in there)] = np.flatnonzero(is_least)
        for x, y in zip(xs, ys, strict=True):  # the first axis of the table, a y, gives way to a last one, an x
            table = np.ascontiguousarray(np.moveaxis(table, 0, -1))
            chosen = np.stack([(table + (y - place) ** 2).argmin(axis=-1) for place in x], axis=-1)
            table = np.take_along_axis(table, chosen, -1) + (y[chosen] - x) ** 2
            best = np.take_along_axis(np.moveaxis(best, 0, -1), chosen, -1)
        return table[here].astype(object), best[here]
