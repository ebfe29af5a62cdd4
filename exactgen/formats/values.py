"""Exact numbers from what users write: text as it reads, and binary floats as the rationals that they store."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from math import isfinite
from numbers import Integral, Rational
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.formats.bulk import Scaled, check_bits, from_decimals
from exactgen.formats.containers import as_array, unit_of
from exactgen.kernel.arithmetic.arrays import floats_as_integers, over_one_denominator
from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import MAX_DIGITS, within
from exactgen.kernel.networks.network import Layer
from exactgen.kernel.records import shown

MAX_EXPONENT = 10_000
_ROWS = (list, tuple, np.ndarray)
_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]{1,12}))?").fullmatch


def _decimal(text: str) -> Q | None:
    if not (match := _DECIMAL(text.strip())):
        return None
    sign, whole, fraction, exponent = match.groups(default="")
    within(abs(int(exponent or 0)), MAX_EXPONENT, "powers of ten in an exponent")
    return Q(sign.strip("+") + whole + fraction) * Q(10) ** (int(exponent or 0) - len(fraction))


def from_text(text: str) -> Q | None:
    """`0.1`, `1/3` or `2.5e-3`; None if the text is not a number."""
    within(len(text), MAX_DIGITS, "digits in a number")
    top, slash, bottom = text.replace("−", "-").partition("/")
    numerator, denominator = _decimal(top), _decimal(bottom) if slash else Q(1)
    return numerator / denominator if numerator is not None and denominator else None


def exact(value: Any, what: str) -> Q:
    if isinstance(value, Q):
        return value
    if isinstance(value, float | np.floating) and isfinite(value):
        return Q(*value.as_integer_ratio())
    if isinstance(value, Rational) and not isinstance(value, bool | np.timedelta64):
        return Q(int(value.numerator), int(value.denominator))
    if isinstance(value, str | Decimal) and (number := from_text(str(value))) is not None:
        return number
    raise BadInput(f"{what}: {shown(value)} is not a finite number")


def positive(value: Any, what: str) -> Q:
    if (number := exact(value, what)) <= 0:
        raise BadInput(f"{what} must be positive")
    return number


def whole(value: Any, what: str, least: int = 1) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise BadInput(f"{what} must be a whole number from {least} up, not {shown(value)}")
    return int(value)


def _at(index: int, table: NDArray[Any]) -> str:
    return f" (at index [{', '.join(map(str, np.unravel_index(index, table.shape)))}])" if table.ndim else ""


def array(data: Any, what: str, *, with_units: bool = False) -> NDArray[Any]:
    """A rectangular array in which no number is rounded. Times and quantities pass only `with_units`."""
    result = as_array(data, what)
    if not with_units and (unit := result.dtype.name if result.dtype.kind in "mM" else unit_of(data)):
        raise BadInput(f"{what} must be plain numbers, not {unit}")
    if result.dtype == object and any(issubclass(kind, _ROWS) for kind in set(map(type, result.flat))):
        lengths = [len(row) if isinstance(row, _ROWS) and np.iterable(row) else None for row in result.flat]
        odd = next((index for index, length in enumerate(lengths) if length != lengths[0]), 0)
        raise BadInput(f"the rows of {what} differ in length{_at(odd, result)}")
    return result


def _is_float(table: NDArray[Any]) -> bool:
    return table.dtype.kind == "f" and table.dtype.itemsize <= 8


def _flat(table: NDArray[Any], what: str) -> list[Q]:
    if table.dtype.kind in "iu" or (_is_float(table) and np.isfinite(table).all()):
        return list(map(Q, table.ravel().tolist()))
    numbers = []
    for index, entry in enumerate(table.ravel().tolist()):
        try:
            numbers.append(exact(entry, what))
        except BadInput as error:
            raise type(error)(f"{error}{_at(index, table)}") from None
    return numbers


def vector(data: Any, what: str) -> list[Q]:
    table = array(data, what)
    if table.ndim > 1:
        raise BadInput(f"{what} must be a flat list of numbers")
    return _flat(table, what)


def rationals(table: NDArray[Any], what: str) -> NDArray[Any]:
    if not (_is_float(table) and np.isfinite(table).all()):
        return np.fromiter(_flat(table, what), dtype=object).reshape(table.shape)
    result = np.full(table.shape, ZERO, dtype=object)  # a sparse layer saved densely is mostly zeros
    result[table != 0] = np.fromiter(_flat(table[table != 0], what), dtype=object)
    return result


def common_denominator(numbers: list[Q]) -> Scaled:
    longest = max((number.denominator.bit_length() for number in numbers), default=0)
    check_bits(len(numbers), longest)
    return over_one_denominator(numbers)


def scaled(table: NDArray[Any], what: str) -> Scaled:
    found = None
    if table.dtype.kind in "iu" and table.size and max(-int(table.min()), int(table.max())) < 1 << 62:
        found = table.astype(np.int64), 1
    elif _is_float(table) and table.size and np.isfinite(table).all():
        found = floats_as_integers(table.astype(np.float64).ravel())
    elif table.dtype == object and (kinds := set(map(type, table.flat))) in ({str}, {str, int}):
        found = from_decimals([cell if type(cell) is str else str(Q(cell)) for cell in table.flat])
    elif table.dtype == object and kinds == {float}:
        return scaled(table.astype(np.float64), what)
    numerators, denominator = found or common_denominator(_flat(table, what))
    return numerators.reshape(table.shape), denominator


def masses(data: Any) -> NDArray[Any]:
    """Integers in the same proportions as the data."""
    table = array(data, "the masses")
    if table.dtype.kind in "iub" or (table.dtype == object and set(map(type, table.flat)) == {int}):
        return table.astype(np.uint8) if table.dtype.kind == "b" else table
    return scaled(table, "the masses")[0]


def coordinates(data: Any) -> Scaled:
    """Points of shape (n,) or (n, d), as the array and the denominator that the kernel's Points take."""
    table = array(data, "the points")
    table = table[:, None] if table.ndim == 1 else table
    return (table.astype(np.float64, copy=False), 1) if _is_float(table) else scaled(table, "the points")


class _FloatLayer(Layer):
    """A layer that keeps the floats it was made from, since their integers come far quicker than the rationals'."""

    floats: NDArray[np.floating[Any]]  # the weights, then the bias as a last column

    def integers(self, columns: NDArray[np.bool_]) -> tuple[NDArray[Any], int]:
        return floats_as_integers(self.floats[:, np.append(columns, True)].astype(np.float64))


def dense_layer(weight: Any, bias: Any, name: str) -> Layer:
    table = array(weight, f"the weight of {name}")
    if table.ndim != 2:
        raise BadInput(f"the weight of {name} must be a matrix, with one row per output")
    outputs, inputs = table.shape
    bias = np.zeros(outputs) if bias is None else array(bias, f"the bias of {name}")
    offsets = vector(bias, f"the bias of {name}")
    if len(offsets) != outputs:
        raise BadInput(f"{name} has {outputs} rows of weights but {len(offsets)} biases")
    numbers = rationals(table, f"the weight of {name}")
    rows, columns = np.nonzero(table if _is_float(table) else numbers)
    entries = zip(rows.tolist(), columns.tolist(), numbers[rows, columns], strict=True)
    if not (_is_float(table) and _is_float(bias)):
        return Layer(inputs, entries, offsets)
    layer = _FloatLayer(inputs, entries, offsets)
    layer.floats = np.column_stack([table, bias.ravel()])
    return layer


def in_order(data: Any, what: str) -> list[Any]:
    """The entries of a list, or one entry alone. A dict would lose its values, and a set has no order."""
    if isinstance(data, Mapping | set | frozenset):
        raise BadInput(f"{what} must be a list, in order, not a {type(data).__name__}")
    return list(data) if isinstance(data, Iterable) else [data]


def layers(pairs: Any) -> list[Layer]:
    listed: list[Any] = list(pairs) if isinstance(pairs, Iterable) else [None]
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in listed):
        raise BadInput("a network is a list of (weight, bias) pairs")
    return [dense_layer(weight, bias, f"layer {number}") for number, (weight, bias) in enumerate(listed, 1)]
