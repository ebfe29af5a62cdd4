"""Exact products of integer matrices, quickly.

Each integer is cut into 16-bit limbs, and the matrices of limbs are multiplied as float64. Nothing is rounded: a sum of
up to 2^21 products of two limbs is a whole number below 2^53, in whatever order it is added up.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.sums import length
from exactgen.kernel.limits import room_for, spend

MAX_TERMS, MAX_LIMBS = 1 << 16, 1 << 5  # rows of the right factor, and limbs in an entry of it: 2^21 products at most

Integers = NDArray[Any]  # int64, or Python integers


def _limbs(integers: Integers, count: int) -> NDArray[np.float64]:
    """Arrays d_0, ..., d_(count − 1) with Σ d_k·2^(16k) = integers. Only the last can be negative."""
    if integers.dtype == object:
        data = b"".join([x.to_bytes(2 * count, "little", signed=True) for x in integers.ravel().tolist()])
    else:
        data = integers.astype("<i8").tobytes()
    digits = np.frombuffer(data, "<u2").reshape(integers.size, -1).T[:count]
    limbs = digits.astype(np.float64, order="C")
    limbs[-1] = digits[-1].view("<i2")
    return limbs.reshape(count, *integers.shape)


def _joined(sums: NDArray[np.int64]) -> Integers:
    """Σ sums[k]·2^(16k) as Python integers, if it fits so many limbs with its sign."""
    for k in range(len(sums) - 1):
        sums[k + 1] += sums[k] >> 16
    digits = np.moveaxis(sums, 0, -1).astype("<u2", order="C")  # keeps the lowest 16 bits
    chunks = digits.view(f"V{2 * len(sums)}").ravel().tolist()
    read = int.from_bytes
    return np.fromiter([read(chunk, "little", signed=True) for chunk in chunks], object).reshape(sums.shape[1:])


def masked_product(left: Integers, mask: NDArray[np.bool_], right: Integers) -> Integers:
    """left·right in Python integers, where the entries of `left` outside the mask count as 0."""
    (rows, terms), columns, kept = left.shape, right.shape[1], left[mask]
    if not kept.size:
        return np.zeros((rows, columns), dtype=object)
    many, few = length(kept) // 16 + 1, length(right) // 16 + 1
    size = many + few + 1  # limbs in the result; the last has room for the sum of MAX_TERMS terms
    room_for(rows * columns, 16 * size)
    if terms > MAX_TERMS or few > MAX_LIMBS:
        spend(left.size + kept.size * columns, 16 * size)
        right = right.astype(object)
        return np.stack([row[on] @ right[on] for row, on in zip(left.astype(object), mask, strict=True)])
    room_for(rows * (terms + 2 * columns) + right.size, 64 * size)
    spend(left.size + right.size + rows * columns * (4 + terms // 32), 16 * size)
    limbs, sums = np.zeros((many, rows * terms)), np.zeros((size * rows, columns))
    limbs[:, np.flatnonzero(mask)] = _limbs(kept, many)
    for place, factor in enumerate(_limbs(right, few)):
        sums[place * rows : (place + many) * rows] += limbs.reshape(-1, terms) @ factor
    return _joined(sums.astype(np.int64).reshape(size, rows, columns))
