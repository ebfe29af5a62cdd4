"""The arrays of other libraries as NumPy arrays, with no number rounded and no mask or unit lost."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import chain
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import MAX_CELLS, MAX_NESTING, within

_ROWS = (list, tuple, np.ndarray)


def is_pandas(data: Any) -> bool:
    return hasattr(type(data), "iloc") and hasattr(type(data), "to_numpy")


def is_mapping(data: Any) -> bool:
    return isinstance(data, Mapping) and not hasattr(data, "todense")  # one kind of sparse array is a dict


def columns_of(data: Any) -> tuple[list[Any], list[Any]] | None:
    """The names and columns of a frame from pandas, polars, Arrow or astropy, or of a structured array."""
    if is_pandas(data):
        if data.ndim != 2:
            return None
        is_block = (
            len(kinds := set(data.dtypes)) == 1 and isinstance(kind := kinds.pop(), np.dtype) and kind.kind in "iuf"
        )
        return list(data.columns), list(data.to_numpy().T) if is_block else [column for _, column in data.items()]
    if hasattr(data, "get_columns"):
        return data.columns, data.get_columns()
    if hasattr(data, "column_names") and hasattr(data, "columns"):
        return data.column_names, data.columns
    names = getattr(data, "colnames", None) or getattr(getattr(data, "dtype", None), "names", None)
    return (list(names), [data[name] for name in names]) if names and getattr(data, "shape", None) != () else None


def unit_of(data: Any) -> str | None:
    """Of a quantity from astropy, pint, unyt or xarray. The unit of a time is part of its type instead."""
    holder = data.dtype if is_pandas(data) and data.ndim == 1 else data
    if is_pandas(holder) or getattr(getattr(data, "dtype", None), "kind", "") in ("m", "M"):
        return None
    unit = getattr(holder, "unit", None) or getattr(holder, "units", None)
    return None if unit is None or str(unit) in ("", "dimensionless") else str(unit)


def _dense(data: Any, what: str) -> NDArray[Any]:
    if hasattr(data, "toarray") or hasattr(data, "detach") or hasattr(data, "todense"):
        within(prod(data.shape), MAX_CELLS if hasattr(data, "nnz") else 64 * MAX_CELLS, f"numbers in {what}")
    if hasattr(data, "detach"):
        data = (data.dequantize() if data.is_quantized else data).detach().cpu().to_dense()
        data = data.float() if data.is_floating_point() and data.element_size() < 4 else data
    elif hasattr(data, "todense"):
        data = data.todense()
    if not callable(mask := getattr(data, "mask", False)) and not is_pandas(data) and np.any(mask):
        raise BadInput(f"{what} has masked entries: fill them or drop them")
    result = np.asarray(data.magnitude if hasattr(type(data), "magnitude") else data)
    return result.astype(np.float32) if result.dtype.name.startswith(("bfloat", "float8")) else result


def _is_array(kind: type) -> bool:
    return any(hasattr(kind, name) for name in ("__array__", "todense")) and not issubclass(kind, np.generic)


def _innermost_types(data: Any) -> set[type]:
    """At the first depth where nested lists hold anything but lists."""
    level = [data]
    for _ in range(MAX_NESTING):
        kinds = set(map(type, level))
        if not kinds or not all(issubclass(kind, list | tuple) for kind in kinds):
            return kinds
        level = list(chain.from_iterable(level))
    return set()


def _nested(data: Any, what: str) -> Any:
    """As lists of single values, each of its own type."""
    if isinstance(data, list | tuple):
        return [_nested(entry, what) for entry in data]
    if not _is_array(type(data)):
        return data
    if unit := unit_of(data):
        raise BadInput(f"{what}: a list holds quantities in {unit}; join them into one array, with one unit")
    table = _dense(data, what)
    if table.dtype.kind in "mM":
        return [_nested(entry, what) for entry in table] if table.ndim else table[()]
    return table.tolist()


def as_array(data: Any, what: str) -> NDArray[Any]:
    """Arrays as they are; lists and frames as arrays of their own objects. The caller sees to `unit_of(data)`."""
    try:
        if (frame := columns_of(data)) is not None:
            return np.array([_nested(column, what) for column in frame[1]], dtype=object).T
        if _is_array(type(data)) or isinstance(data, np.generic):
            table = _dense(data, what)
            if table.dtype != object or table.ndim != 1 or not any(isinstance(row, _ROWS) for row in table[:1]):
                return table
            data = list(table)  # a column that holds a vector in each row
        if (kinds := _innermost_types(data)) in ({float}, {int}):
            with suppress(ValueError, OverflowError):
                return np.array(data, dtype=np.float64 if float in kinds else np.int64)
        holds_arrays = any(_is_array(kind) or issubclass(kind, list | tuple) for kind in kinds)
        return np.array(_nested(data, what) if holds_arrays else data, dtype=object)
    except (ValueError, TypeError, RuntimeError) as error:
        raise BadInput(f"{what} is not a table of numbers: {error}") from None
