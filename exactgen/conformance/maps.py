"""The papers' transport maps at a point. Unlike a network, which is continuous, a map jumps over an empty cell."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput

DIMENSIONS = {"thm-3.3": 1, "thm-4.3": 2, "thm-4.4": 2, "thm-5.1": 3, "snake": 2}


def _place(masses: Sequence[int], level: Q) -> tuple[int, Q]:
    """The first cell with mass at whose end the distribution function reaches the level, and how far through it."""
    ends = np.cumsum(masses).tolist()
    cell = next(index for index, end in enumerate(ends) if masses[index] and end >= level * ends[-1])
    return cell, 1 - (ends[cell] - level * ends[-1]) / masses[cell]


def _wave(sweeps: Q) -> Q:
    """From 0 up to 1 in one sweep, and down again in the next. The sawtooth g_s makes 2^s of them."""
    return 1 - abs(sweeps % 2 - 1)


def _snake(weights: Any, s: int, t: Q) -> list[Q]:
    n, rows = len(weights), weights.T.copy()
    rows[1::2] = rows[1::2, ::-1]
    visit, share = _place(rows.ravel().tolist(), t)
    row, passed = divmod(visit, n)
    across = (passed + share) / n
    return [1 - across if row % 2 else across, (row + _wave(share * (2**s + (passed == n - 1)))) / n]


def value_at(name: str, table: Any, s: int, t: Q) -> list[Q]:
    weights, n, point = np.array(table, dtype=object), len(table), []
    if not weights.any() or (name == "thm-4.3" and (weights != weights[0]).any()):
        raise BadInput(f"the map {name} is not defined for these weights")
    if name == "snake":
        return _snake(weights, s, t)
    if name == "thm-4.3":
        point, weights, t = [t], weights[0], _wave(t * 2**s)
    for _ in weights.shape:
        cell, share = _place(weights.reshape(n, -1).sum(axis=1).tolist(), t)
        point, weights, t = [*point, (cell + share) / n], weights[cell], _wave(share * 2**s)
    return point
