"""Closed boxes as users write them: `0:1/2,:3` or [(0, "1/2"), (None, 3)]."""

from math import inf
from typing import Any

from exactgen.formats import values
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.views import Limits
from exactgen.kernel.words import counted

_NO_LIMIT = ((None, "", "-inf", -inf), (None, "", "inf", "+inf", inf))


def _entries(data: Any, separator: str, what: str) -> list[Any]:
    if isinstance(data, str):
        return [entry.strip() for entry in data.split(separator)]
    return values.in_order(data, what)


def _end(value: Any, side: int, what: str) -> Q | None:
    return None if isinstance(value, str | float | None) and value in _NO_LIMIT[side] else values.exact(value, what)


def _per_output(data: Any, dimension: int, what: str) -> list[Any]:
    if len(entries := _entries(data, ",", what)) != dimension:
        raise BadInput(f"the law has {counted(dimension, 'dimension')}, but {what} has {len(entries)} entries")
    return entries


def _side(entry: Any) -> tuple[Q | None, Q | None]:
    if len(ends := _entries(entry, ":", "each side of a box")) not in (1, 2):
        raise BadInput("each side of a box is LO:HI or a single number; an end may be left out")
    low, high = _end(ends[0], 0, "the box"), _end(ends[-1], 1, "the box")
    if low is not None and high is not None and low > high:
        raise BadInput("each side of a box must run from low to high")
    return low, high


def read_box(data: Any, dimension: int) -> Limits:
    return list(map(_side, _per_output(data, dimension, "the box")))


def below(point: Any, dimension: int) -> Limits:
    """The box whose mass is the distribution function at the point."""
    return [(None, _end(x, 1, "the CDF's point")) for x in _per_output(point, dimension, "the CDF's point")]
