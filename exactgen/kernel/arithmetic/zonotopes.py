"""Affine arithmetic in floats, on many boxes at once. docs/kernel/envelopes.md derives each rounding allowance.

Only +, −, ×, ÷ and √ are used, and each may be off by one part in 2^52 and by 2^−1022. Sums may run in any order.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.limits import spend

Floats = NDArray[np.float64]
HUGE, TINY = 2.0**200, 2.0**-500
_LARGEST = Q(1 << 200)
_TOO_LARGE = "a number is too large for envelopes: the limit is 2^200"


def rounding(operations: int) -> float:
    """Twice the relative error of so many operations in a row, and of 16 more."""
    return (operations + 16) * 2.0**-51


def floats(numbers: Iterable[Q]) -> Floats:
    """Python divides integers with a single rounding."""
    values = list(numbers)
    if max(map(abs, values), default=0) > _LARGEST:
        raise LimitExceeded(_TOO_LARGE)
    return np.array([int(value.numerator) / int(value.denominator) for value in values], dtype=np.float64)


def weighted(masses: Floats, values: Floats) -> Enclosure:
    """Σ masses·values, for masses from 0 to 1 that have been rounded at most 100 times."""
    error = rounding(len(masses) + 100) * float(masses @ np.abs(values)) + TINY * bool(values.any())
    return Enclosure.exactly(Q(float(masses @ values))).widened(Q(error))


class Zonotopes:
    """On box b, value j is centre[b, j] + Σ_k rows[k, b, j]·e_k, give or take slack[b, j], where each |e_k| ≤ 1.

    The first `free` symbols e_k are the place in the box, so they are independent and uniform. The others stand for
    errors, which all the values share.
    """

    def __init__(self, boxes: int, free: int) -> None:
        """The values are the symbols themselves."""
        self.free, self.centre, self.slack = free, np.zeros((boxes, free)), np.zeros((boxes, free))
        self.rows = np.repeat(np.eye(free)[:, None], boxes, axis=1)
        self._spread = np.ones((boxes, free))  # Σ|rows|, up to rounding

    @property
    def _rounding(self) -> float:
        return rounding(4 * len(self.rows) + self.centre.shape[1])

    @property
    def size(self) -> Floats:
        return np.abs(self.centre) + self._spread + self.slack

    def reach(self) -> Floats:
        """Each value lies between centre − reach and centre + reach, also as those are rounded."""
        return self._spread + self.slack + self._rounding * self.size

    def error(self) -> Floats:
        """A bound on the distance of each value from its affine part."""
        found: Floats = np.abs(self.rows[self.free :]).sum(axis=0) + self.slack + self._rounding * self.size
        return found

    def _measure(self) -> None:
        self._spread = np.abs(self.rows).sum(axis=0)
        if not (self.size <= HUGE).all():
            raise LimitExceeded(_TOO_LARGE)

    def map(self, matrix: Floats, bias: Floats) -> None:
        """Replace the values by values·matrix + bias. Each entry may be a rounded rational."""
        size, share, (symbols, boxes, _) = self.size, self._rounding, self.rows.shape
        width = matrix.shape[1]
        used = np.flatnonzero(size.any(axis=0))  # for speed: a neuron that is zero on every box is left out
        rows, matrix = self.rows if len(used) == len(matrix) else self.rows.take(used, axis=2), matrix[used]
        spend(500 + (symbols + 20) * boxes * width * (len(used) + 100) // 5000)
        self.slack = (self.slack + share * size)[:, used] @ np.abs(matrix) + (share * np.abs(bias) + TINY)
        self.centre = self.centre[:, used] @ matrix + bias
        if len(used) == width and np.count_nonzero(matrix) == np.count_nonzero(matrix.diagonal()):  # for speed
            self.rows = rows * matrix.diagonal()
        else:
            self.rows = (rows.reshape(symbols * boxes, len(used)) @ matrix).reshape(symbols, boxes, width)
        self._measure()

    def bend(self, slope: Floats, offset: Floats, error: Floats, *, as_slack: bool = False) -> None:
        """Replace each value x by one within `error` of slope·x + offset. A `map` must follow.

        Each error gets a symbol of its own, unless it is kept `as_slack`.
        """
        gain, symbols = np.abs(slope), len(self.rows)
        self.slack = gain * self.slack + self._rounding * (gain * self.size + np.abs(offset) + error)
        if as_slack:
            self.slack, error = self.slack + error, np.zeros_like(error)
        self.centre, self._spread = slope * self.centre + offset, gain * self._spread + error
        boxes, columns = np.nonzero(error)
        places = np.arange(len(boxes)) - np.searchsorted(boxes, boxes)  # each box numbers its new symbols from 0
        rows = np.empty((symbols + places.max(initial=-1) + 1, *error.shape))
        np.multiply(self.rows, slope, out=rows[:symbols])
        rows[symbols:] = 0
        rows[symbols + places, boxes, columns] = error[boxes, columns]
        self._grow(rows, symbols + places, boxes, columns)

    def _grow(self, rows: Floats, *_: NDArray[Any]) -> None:
        """A search may watch here which symbol is made on which box, and for which value."""
        self.rows = rows

    def subtract(self, other: "Zonotopes") -> None:
        """Take away values on the same boxes that have error symbols of their own."""
        self.slack = self.slack + other.slack + self._rounding * (self.size + other.size) + TINY
        self.centre = self.centre - other.centre
        self.rows = np.concatenate([self.rows, -other.rows[self.free :]])
        self.rows[: self.free] -= other.rows[: self.free]
        self._measure()

    def multiply(self, left: list[int], right: list[int]) -> None:
        """Append products of values: (a + x)(b + y) = ab + bx + ay + xy. A `map` must follow."""
        spend(500 + (len(self.rows) + 20) * len(self.centre) * (self.centre.shape[1] + len(left)) // 20)
        a, b, size, reach = self.centre[:, left], self.centre[:, right], self.size, self.reach()
        slack = np.abs(b) * self.slack[:, left] + np.abs(a) * self.slack[:, right] + reach[:, left] * reach[:, right]
        slack += 4 * self._rounding * size[:, left] * size[:, right] + TINY
        self.centre, self.slack = np.hstack([self.centre, a * b]), np.hstack([self.slack, slack])
        self.rows = np.dstack([self.rows, b * self.rows[:, :, left] + a * self.rows[:, :, right]])
        self._measure()
