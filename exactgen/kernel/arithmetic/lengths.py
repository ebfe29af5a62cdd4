"""Norms of many integer vectors at once. Arrays hold Python integers, or int64 within `safe_bits`."""

from collections.abc import Iterable
from functools import reduce
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.errors import Undecided

Integers = NDArray[Any]


def safe_bits(dimension: int, ground: str) -> int:
    """With entries below 2^this in size, a sum of squares stays below 2^52, and a sum of sizes below 2^60."""
    return (52 - dimension.bit_length()) // 2 if ground == "l2" else 60 - dimension.bit_length()


def _floor_roots(squares: Integers) -> Integers:
    """Integer square roots. For int64 the processor guesses them, and integers confirm the guess."""
    if squares.dtype == object:
        return np.asarray(np.frompyfunc(isqrt, 1, 1)(squares))
    roots: Integers = np.sqrt(squares).astype(np.int64)
    rest = squares - roots * roots
    if roots.size and (roots.max() >> 31 or rest.min() < 0 or (rest - roots > roots).any()):
        raise Undecided("a square root could not be confirmed")
    return roots


def square_roots(squares: Integers, round_up: bool) -> Integers:
    roots = _floor_roots(squares)
    return np.where(roots * roots < squares, roots + 1, roots) if round_up else roots


def lengths(axes: Iterable[Integers], ground: str, round_up: bool = False) -> Integers:
    """The norms of vectors given axis by axis, rounded to whole numbers: down, unless asked otherwise."""
    if ground != "l2":
        sizes: Integers = reduce(np.add if ground == "l1" else np.maximum, map(np.abs, axes))
        return sizes
    return square_roots(reduce(np.add, (axis * axis for axis in axes)), round_up)


def dot(weights: Integers, values: Integers) -> int:
    """In Python integers, which do not overflow."""
    return int(weights.astype(object) @ values.astype(object))
