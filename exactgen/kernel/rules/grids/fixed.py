"""Tables in fixed point: int64 arithmetic that rounds by a stated amount, and cannot overflow within stated sizes."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import Q, total
from exactgen.kernel.limits import spend

Ints = NDArray[np.int64]
LIMB = 30
SHARE_ERROR = 2 + 4  # what `scaled` drops, and a value below 2^62 times the 2^−60 by which its share is cut
_LOW = (1 << LIMB) - 1
_BLOCK = 1 << 13  # entries worked on at once, so that they stay in the cache


def along(values: Any, axis: int, dimension: int) -> Any:
    """A vector, shaped to broadcast along one axis."""
    return np.reshape(values, (-1,) + (1,) * (dimension - 1 - axis))


def part(values: Any, axis: int, start: int | None, stop: int | None = None) -> Any:
    """values[start:stop] along one axis."""
    return values[(slice(None),) * axis + (slice(start, stop),)]


def scaled(values: Ints, factors: Ints) -> Ints:
    """values·factors/2^60, off by less than 2. Needs |values| < 2^62 and |factors| ≤ 2^60."""
    high, coarse = values >> LIMB, factors >> LIMB
    result: Ints = high * coarse + ((high * (factors & _LOW) + (values & _LOW) * coarse) >> LIMB)
    return result


def shared_out(values: Ints, shares: Sequence[Q]) -> Ints:
    """Row k times shares[k], off by less than SHARE_ERROR. Needs |values| < 2^62 and shares in [0, 1]."""
    factors = np.array([int(share * (1 << 2 * LIMB)) for share in shares], dtype=np.int64)
    result, rows = np.empty(values.shape, dtype=np.int64), 1 + _BLOCK // prod(values.shape[1:])
    factors = np.broadcast_to(along(factors, 0, values.ndim), (len(values),) + (1,) * (values.ndim - 1))
    for first in range(0, len(values), rows):
        result[first : first + rows] = scaled(values[first : first + rows], factors[first : first + rows])
    return result


def fixed_point(numerators: NDArray[Any], denominator: int, exponent: int) -> Ints:
    """numerators·2^exponent/denominator, known to be at most 2^60 in size, and off by less than SHARE_ERROR."""
    if numerators.dtype != object:
        whole, rest = divmod(1 << exponent, denominator)
        return np.asarray(numerators * whole + shared_out(numerators, [Q(rest, denominator)]))
    spend(3 * numerators.size, exponent + denominator.bit_length())
    return np.array((numerators.astype(object) << exponent) // denominator, dtype=np.int64)


def running_sums(values: Ints) -> Ints:
    """Row k is the sum of the first k rows. NumPy's cumsum is slow across long rows."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]), dtype=np.int64)
    if values[0].size < 256:
        np.cumsum(values, axis=0, out=sums[1:])
    else:
        for index, row in enumerate(values):
            np.add(sums[index], row, out=sums[index + 1])
    return sums


def weighted_size(values: Ints, lengths: Sequence[Q]) -> Q:
    """An upper bound on the sum over k of lengths[k]·Σ|row k|. Needs |values| < 2^63, in rows shorter than 2^30."""
    sizes, others = np.abs(values), tuple(range(1, values.ndim))
    high, low = (sizes >> LIMB + 1).sum(axis=others).tolist(), (sizes & (2 * _LOW + 1)).sum(axis=others).tolist()
    return total(length * ((a << LIMB + 1) + b) for length, a, b in zip(lengths, high, low, strict=True)).upper
