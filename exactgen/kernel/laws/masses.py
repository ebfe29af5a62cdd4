"""Arrays of masses up to scale: non-negative integers without a common factor."""

from contextlib import suppress
from math import gcd, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput, Malformed
from exactgen.kernel.limits import MAX_CELLS, MAX_DIMENSION, spend, within
from exactgen.kernel.records import Json, Record, integer, rational, sequence

_PLAIN = 1 << 53  # larger integers are written as strings, which every JSON reader keeps exact


def are_moderate(weights: NDArray[Any]) -> bool:
    """Are they floats, not all 0, and otherwise between 2^−200 and 2^200? Such can be scaled without underflow."""
    if weights.dtype != np.float64 or not 0 < weights.max(initial=0) < 2.0**200:
        return False
    return not weights[weights < 2.0**-200].any()


def checked_masses(weights: NDArray[Any]) -> tuple[NDArray[Any], int]:
    """A read-only reduced copy, and its total. It is int64 if the total is below 2^62, else Python integers."""
    if weights.size == 0:
        raise BadInput("there are no masses")
    if weights.dtype.kind not in "iu" and (weights.dtype != object or set(map(type, weights.flat)) != {int}):
        raise BadInput("masses must be integers")
    if weights.min() < 0:
        place = ", ".join(map(str, np.argwhere(weights < 0)[0]))
        raise BadInput(f"the mass at index [{place}] is negative")
    largest = int(weights.max())
    if largest == 0:
        raise BadInput("every mass is zero")
    if largest * weights.size < 1 << 62:
        reduced = weights.astype(np.int64)
        reduced //= np.gcd.reduce(reduced, axis=None)
    else:
        reduced = weights.astype(object)
        reduced //= gcd(*reduced.flat)
    whole = int(reduced.sum())
    reduced = reduced.astype(np.int64 if whole < 1 << 62 else object, copy=False)
    reduced.setflags(write=False)
    return reduced, whole


def masses_to_json(weights: NDArray[Any]) -> Json:
    if weights.max() < _PLAIN:
        return weights.tolist()
    return np.array([str(Q(int(mass))) for mass in weights.flat], dtype=object).reshape(weights.shape).tolist()


def _whole_number(value: Json, place: str) -> int:
    mass = rational(value, place)
    if mass.denominator != 1:
        raise Malformed(f"{place}: masses are whole numbers, up to scale")
    return int(mass.numerator)


def read_runs(runs: Record) -> NDArray[Any]:
    """A table in row-major order, as weights that each repeat for some length."""
    with runs:
        shape = [integer(side, runs.at("shape"), 1, MAX_CELLS) for side in runs.sequence("shape")]
        weights = runs.int64s("weights")
        lengths = runs.int64s("lengths", len(weights), MAX_CELLS)
    within(len(shape), MAX_DIMENSION, "dimensions")
    within(prod(shape), MAX_CELLS, "cells")
    if lengths.min(initial=1) < 1 or lengths.sum() != prod(shape):
        raise Malformed(f"{runs.at('lengths')}: expected positive lengths that add up to {prod(shape)}")
    spend(16 * prod(shape))
    return np.repeat(weights, lengths).reshape(shape)


def read_masses(record: Record, key: str) -> NDArray[Any]:
    """Nested lists of equal lengths, holding integers or strings of digits."""
    place, level = record.at(key), record.sequence(key)
    shape = [len(level)]
    while level and type(level[0]) is list:
        shape.append(len(level[0]))
        within(len(shape), MAX_DIMENSION, "dimensions")
        within(len(level) * shape[-1], MAX_CELLS, "cells")
        level = [entry for row in level for entry in sequence(row, place, shape[-1])]
    spend(8 * len(level))
    if set(map(type, level)) == {int}:
        with suppress(OverflowError):
            return np.array(level, dtype=np.int64).reshape(shape)
    masses = [entry if type(entry) is int else _whole_number(entry, place) for entry in level]
    return np.array(masses, dtype=object).reshape(shape)
