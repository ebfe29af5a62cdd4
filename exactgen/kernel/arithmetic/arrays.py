"""The one exact array: integers in NumPy, as int64 while they are sure to fit and as Python integers after that.

Rationals are such an array over one denominator. A float is taken apart, and never added or rounded.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from math import isqrt, lcm
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import ZERO, Q, bits, longest_bits
from exactgen.kernel.errors import Undecided
from exactgen.kernel.limits import MAX_BITS, room_for, spend, within

Integers = NDArray[Any]

MAX_TERMS, MAX_LIMBS = 1 << 16, 1 << 5  # rows of a right factor, and limbs in an entry of it: 2^21 products at most
_RUN_BITS = 12  # at most 2^12 products are added in one int64


def length(integers: Integers) -> int:
    """The bit length of the largest integer, whatever its sign."""
    return max(int(integers.max(initial=0)), -int(integers.min(initial=0))).bit_length()


def times(integers: Integers, factor: int) -> Integers:
    """The products, as Python integers unless they are sure to fit int64."""
    if factor == 1:
        return integers
    size = length(integers) + factor.bit_length()
    room_for(integers.size, size)
    spend(integers.size if size > 62 else integers.size // 16, size)
    products: Integers = integers.astype(np.int64 if size <= 62 else object, copy=False) * factor
    return products


# From rationals and floats


def _integers(numbers: Sequence[Q], part: str) -> Integers:
    try:
        return np.fromiter(map(attrgetter(part), numbers), np.int64, len(numbers))
    except OverflowError:
        return np.fromiter(map(int, map(attrgetter(part), numbers)), object, len(numbers))


def over_one_denominator(numbers: Sequence[Q]) -> tuple[Integers, int]:
    """Numerators (int64 if all are below 2^62, else Python integers) and their least common denominator."""
    if not len(numbers):
        return np.zeros(0, dtype=np.int64), 1
    tops, bottoms, denominator = _integers(numbers, "numerator"), _integers(numbers, "denominator"), 1
    ordered = np.sort(bottoms)
    for factor in ordered[np.append(True, ordered[1:] != ordered[:-1])].tolist():
        denominator = lcm(denominator, factor)
        within(denominator.bit_length(), MAX_BITS, "bits in a common denominator")
    room_for(len(numbers), denominator.bit_length())
    spend(2 * len(numbers), denominator.bit_length())
    factors = denominator // bottoms.astype(np.int64 if denominator.bit_length() <= 62 else object)
    numerators = tops.astype(np.int64 if length(tops) + length(factors) <= 62 else object) * factors
    return numerators.astype(np.int64 if length(numerators) <= 62 else object, copy=False), denominator


def in_units(values: Sequence[Q], origin: Q, unit: Q) -> Integers:
    """⌊(value − origin)/unit⌋ for each value, where that is known to fit int64."""
    spend(100 + 6 * len(values), longest_bits(values) + bits(origin) + bits(unit))
    return np.array([int((value - origin) // unit) for value in values], dtype=np.int64)


def taken_apart(floats: NDArray[np.float64]) -> tuple[NDArray[np.int64], NDArray[np.intc]]:
    """Integers m and e with each float equal to m·2^(e − 53). Both operations are exact."""
    fractions, exponents = np.frexp(floats)
    fractions *= 1 << 53
    return fractions.astype(np.int64), exponents


def floats_as_integers(floats: NDArray[np.float64]) -> tuple[Integers, int]:
    """Numerators (int64 if all are below 2^62, else Python integers) and their least common denominator."""
    mantissas, exponents = taken_apart(floats)
    zeros = np.bitwise_count((mantissas & -mantissas) - 1).astype(np.int64)
    powers = np.where(mantissas == 0, 0, exponents + zeros - 53)
    shift = max(0, -int(powers.min()))
    size = shift + int(np.where(mantissas == 0, -shift, exponents).max())
    room_for(floats.size, size)
    spend(floats.size, size)
    kind = np.int64 if size <= 62 else object
    return (mantissas >> zeros).astype(kind) << (powers + shift).astype(kind), 1 << shift


# Products


def _run_sums(weights: Integers, integers: Integers, starts: NDArray[np.intp]) -> Integers:
    """Σ weight·integer from each start to the next, as Python integers. No run is longer than 2^_RUN_BITS."""
    heavy, size = length(weights), length(integers)
    limb = 62 - _RUN_BITS - heavy
    if limb < 8 or object in (weights.dtype, integers.dtype):
        room_for(len(integers), heavy + size)
        spend(2 * len(integers), heavy + size)
        return np.add.reduceat(weights.astype(object) * integers.astype(object), starts)
    spend(len(integers) // 4)
    sums = np.zeros(len(starts), dtype=object)
    for shift in range(0, size, limb):
        part = integers >> shift
        if shift + limb < size:  # the top limb keeps the sign
            part &= (1 << limb) - 1
        part *= weights
        sums += np.add.reduceat(part, starts).astype(object) << shift
    return sums


def block_sums(weights: Integers, values: NDArray[Any], starts: list[int]) -> list[Q]:
    """Σ weight·value from each start to the next; starts increase from 0. Quick when the floats are sorted."""
    spend(500 + 4 * len(starts))
    cuts = np.union1d(starts, np.arange(0, len(values), 1 << _RUN_BITS))
    if values.dtype == np.float64:
        mantissas, exponents = taken_apart(values)
        cuts = np.union1d(cuts, np.flatnonzero(exponents[1:] != exponents[:-1]) + 1)
        least = int(exponents[cuts].min())
        sums = _run_sums(weights, mantissas, cuts) << (exponents[cuts] - least).astype(object)
        unit = Q(2) ** (least - 53)
    else:
        sums, unit = _run_sums(weights, values, cuts), Q(1)
    return [unit * value for value in np.add.reduceat(sums, np.searchsorted(cuts, starts))]


def dot(weights: Integers, values: NDArray[Any]) -> Q:
    """Σ weight·value, for values in any order."""
    if not len(values):
        return ZERO
    if values.dtype == np.float64:
        order = np.argsort(np.frexp(values)[1].astype(np.int16), kind="stable")
        weights, values = weights[order], values[order]
    return sum(block_sums(weights, values, [0]), ZERO)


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
    """left·right in Python integers, where the entries of `left` outside the mask count as 0.

    Each integer is cut into 16-bit limbs, and the matrices of limbs are multiplied as float64. Nothing is rounded: a
    sum of up to 2^21 products of two limbs is a whole number below 2^53, in whatever order it is added up.
    """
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


# Norms


def safe_bits(dimension: int, ground: str) -> int:
    """With entries below 2^this in size, a sum of squares stays below 2^52, and a sum of sizes below 2^60."""
    return (52 - dimension.bit_length()) // 2 if ground == "l2" else 60 - dimension.bit_length()


def square_roots(squares: Integers, round_up: bool) -> Integers:
    """Whole roots. For int64, below 2^62, the processor guesses each to within 1, and integers confirm it."""
    if squares.dtype == object:
        roots = np.asarray(np.frompyfunc(isqrt, 1, 1)(squares))
    elif not _are_roots(roots := np.sqrt(squares).astype(np.int64), squares):
        roots -= roots * roots > squares
        roots += squares - roots * roots > 2 * roots
        if not _are_roots(roots, squares):
            raise Undecided("a square root could not be confirmed")
    return np.asarray(roots + (roots * roots < squares)) if round_up else roots


def _are_roots(roots: Integers, squares: Integers) -> bool:
    """Is r² ≤ s < (r + 1)² throughout, with no overflow?"""
    rest = squares - roots * roots
    return not (length(roots) > 31 or rest.min(initial=0) < 0 or (rest - roots > roots).any())


def lengths(axes: Iterable[Integers], ground: str, round_up: bool = False) -> Integers:
    """The norms of vectors given axis by axis, rounded to whole numbers: down, unless asked otherwise.

    Entries are Python integers, or int64 within `safe_bits`.
    """
    if ground != "l2":
        sizes: Integers = reduce(np.add if ground == "l1" else np.maximum, map(np.abs, axes))
        return sizes
    return square_roots(reduce(np.add, (axis * axis for axis in axes)), round_up)
