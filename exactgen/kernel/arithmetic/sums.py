"""Exact sums over arrays of integers or of float64. A float is taken apart, and never added or rounded."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.limits import room_for, spend

_RUN_BITS = 12  # at most 2^12 products are added in one int64


def length(integers: NDArray[Any]) -> int:
    """The bit length of the largest integer, whatever its sign."""
    return max(int(integers.max()), -int(integers.min())).bit_length()


def times(integers: NDArray[Any], factor: int) -> NDArray[Any]:
    """The products, as Python integers unless they are sure to fit int64."""
    if factor == 1:
        return integers
    size = length(integers) + factor.bit_length()
    room_for(integers.size, size)
    spend(integers.size if size > 62 else integers.size // 16, size)
    products: NDArray[Any] = integers.astype(np.int64 if size <= 62 else object, copy=False) * factor
    return products


def _taken_apart(floats: NDArray[np.float64]) -> tuple[NDArray[np.int64], NDArray[np.intc]]:
    """Integers m and e with each float equal to m·2^(e − 53). Both operations are exact."""
    fractions, exponents = np.frexp(floats)
    fractions *= 1 << 53
    return fractions.astype(np.int64), exponents


def floats_as_integers(floats: NDArray[np.float64]) -> tuple[NDArray[Any], int]:
    """Numerators (int64 if all are below 2^62, else Python integers) and their least common denominator."""
    mantissas, exponents = _taken_apart(floats)
    zeros = np.bitwise_count((mantissas & -mantissas) - 1).astype(np.int64)
    powers = np.where(mantissas == 0, 0, exponents + zeros - 53)
    shift = max(0, -int(powers.min()))
    size = shift + int(np.where(mantissas == 0, -shift, exponents).max())
    room_for(floats.size, size)
    spend(floats.size, size)
    kind = np.int64 if size <= 62 else object
    return (mantissas >> zeros).astype(kind) << (powers + shift).astype(kind), 1 << shift


def _run_sums(weights: NDArray[Any], integers: NDArray[Any], starts: NDArray[np.intp]) -> NDArray[Any]:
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


def block_sums(weights: NDArray[Any], values: NDArray[Any], starts: list[int]) -> list[Q]:
    """Σ weight·value from each start to the next; starts increase from 0. Quick when the floats are sorted."""
    spend(500 + 4 * len(starts))
    cuts = np.union1d(starts, np.arange(0, len(values), 1 << _RUN_BITS))
    if values.dtype == np.float64:
        mantissas, exponents = _taken_apart(values)
        cuts = np.union1d(cuts, np.flatnonzero(exponents[1:] != exponents[:-1]) + 1)
        least = int(exponents[cuts].min())
        sums = _run_sums(weights, mantissas, cuts) << (exponents[cuts] - least).astype(object)
        unit = Q(2) ** (least - 53)
    else:
        sums, unit = _run_sums(weights, values, cuts), Q(1)
    return [unit * value for value in np.add.reduceat(sums, np.searchsorted(cuts, starts))]


def dot(weights: NDArray[Any], values: NDArray[Any]) -> Q:
    """Σ weight·value, for values in any order."""
    if values.dtype == np.float64:
        order = np.argsort(np.frexp(values)[1].astype(np.int16), kind="stable")
        weights, values = weights[order], values[order]
    return sum(block_sums(weights, values, [0]), ZERO)
