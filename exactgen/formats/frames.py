"""Arrays and data frames as people hold them. Each column keeps its own type, and no library is imported for it."""

import datetime
import re
from collections.abc import Hashable, Iterable, Mapping
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.formats import containers, values, words
from exactgen.formats.bulk import Scaled
from exactgen.formats.columns import Table
from exactgen.kernel.arithmetic.arrays import times
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput

_TIMES = (np.datetime64, np.timedelta64, datetime.date, datetime.timedelta)
_TEXT_TYPES = ("categor", "enum", "dictionary", "str", "large_string")
_is_code = re.compile(r"0[0-9]+").fullmatch
Labels = tuple[Hashable, ...]


def pandas_index(data: Any) -> Any:
    return data.index if containers.is_pandas(data) else None


def is_default(index: Any) -> bool:
    return type(index).__name__ == "RangeIndex" and (index.start, index.step, index.name) == (0, 1, None)


def are_value_counts(data: Any) -> bool:
    index = pandas_index(data)
    if index is None or data.ndim != 1 or data.name not in ("count", "proportion"):
        return False
    return bool(type(index).__name__ != "RangeIndex" and data.is_monotonic_decreasing)


def check_not_unique_counts(data: Any) -> None:
    """The pair that `numpy.unique` returns would pass for a table of two rows."""
    if isinstance(data, tuple) and [getattr(part, "ndim", 0) for part in data] == [1, 1]:
        found, tally = data
        is_tally = isinstance(found, np.ndarray) and tally.dtype == np.intp and len(found) == len(tally) > 0
        if is_tally and tally.min() > 0 and (found[1:] > found[:-1]).all():
            raise BadInput(
                "this pair looks like values and their counts: use Points(values, weights=counts), "
                "or numpy.array(pair) for a table of two rows"
            )


def as_labels(keys: Iterable[Any]) -> Labels:
    single = (key[0] if isinstance(key, tuple) and len(key) == 1 else key for key in keys)
    plain = (key.item() if isinstance(key, np.number | np.str_ | np.bool_) else key for key in single)
    return tuple("NaN" if isinstance(key, float) and key != key else key for key in plain)


def _type_of(data: Any) -> Any:
    return data.dtype if hasattr(data, "dtype") else getattr(data, "type", None)


def _is_plain(data: Any) -> bool:
    return type(data) is np.ndarray and data.dtype.kind in "iuf"


def _as_numpy_time(time: Any) -> Any:
    if hasattr(time, "to_numpy"):
        return time.to_numpy()
    if isinstance(time, datetime.datetime) and time.tzinfo:
        time = time.astimezone(datetime.UTC).replace(tzinfo=None)
    if isinstance(time, datetime.date):
        return np.datetime64(time)
    return np.timedelta64(time) if isinstance(time, datetime.timedelta) else time


def _of_times(table: NDArray[Any], is_zoned: bool, what: str) -> tuple[NDArray[Any], str]:
    """Counts of the array's own unit; dates are counted from 1970, in UTC if they have a time zone."""
    if table.dtype == object:
        moments = list(map(_as_numpy_time, table.flat))
        kinds = {str(getattr(moment, "dtype", "other values")) for moment in moments}
        zones = {getattr(moment, "tzinfo", None) is not None for moment in table.flat}
        if len(kinds) > 1 or len(zones) > 1:
            mixed = ", ".join(sorted(kinds)) if len(kinds) > 1 else "times with and without a time zone"
            raise BadInput(f"{what} mix units, {mixed}: convert them to one")
        table, is_zoned = np.array(moments).reshape(table.shape), zones.pop()
    if np.isnat(table).any():
        raise BadInput(f"{what}: a time is missing (NaT); fill it or drop it")
    unit, step = np.datetime_data(table.dtype)
    kind = "durations" if table.dtype.kind == "m" else "UTC dates" if is_zoned else "dates"
    return table.astype(np.int64), f"{kind} in {step if step > 1 else ''}{unit}"


def numbers_of(data: Any, what: str) -> tuple[NDArray[Any], str | None]:
    """An array in which times and truth values have become numbers, and its unit. Words stay as they are."""
    if _is_plain(data):
        return data, None
    kind, unit = _type_of(data), containers.unit_of(data)
    if str(kind).endswith("Int128"):  # polars would round these to floats
        data = data.to_list()
    table = values.array(data, what, with_units=True)
    kinds = set(map(type, table.flat)) if table.dtype == object else set()
    if table.dtype.kind in "mM" or any(issubclass(one, _TIMES) for one in kinds):
        return _of_times(table, bool(getattr(kind, "time_zone", None) or getattr(kind, "tz", None)), what)
    if kinds & {bool, np.bool_}:
        table = np.frompyfunc(lambda x: int(x) if isinstance(x, bool | np.bool_) else x, 1, 1)(table)
    return (table.astype(np.uint8) if table.dtype.kind == "b" else table), unit


def amounts(data: Any, what: str) -> NDArray[Any]:
    """Masses count only up to scale, so their unit is of no account."""
    table, unit = numbers_of(data, what)
    if unit and "dates" in unit:
        raise BadInput(f"{what} must be numbers, not dates")
    return table


def edges_of(data: Any) -> tuple[list[list[Q]], list[Any]]:
    """A list of edges per axis, and the unit of each; a flat list stands for the only axis."""
    if isinstance(data, str | dict) or not np.iterable(data):
        raise BadInput("the edges must be a list of numbers for each axis")
    data = data if hasattr(data, "__len__") else list(data)
    is_flat = getattr(data, "ndim", 0) == 1 and str(_type_of(data)) != "object"
    is_flat = is_flat or not any(np.iterable(axis) and not isinstance(axis, str) for axis in data)
    if any(isinstance(edge, bool) for axis in ([data] if is_flat else data) if isinstance(axis, list) for edge in axis):
        raise BadInput("the edges must be numbers, not truth values")
    found = [numbers_of(axis, "the edges") for axis in ([data] if is_flat else data)]
    return [values.vector(axis, "the edges") for axis, _ in found], [unit for _, unit in found]


def may_hold_words(table: NDArray[Any]) -> bool:
    first = table[0].tolist() if table.ndim == 2 and len(table) else table[:1].tolist()
    return any(isinstance(cell, str) and values.from_text(cell) is None for cell in first)


class Frame(Table):
    """Columns are converted only when they are used, so one that is left out may hold anything."""

    def __init__(self, source: str, names: list[Any], columns: list[Any], *, is_file: bool = False) -> None:
        lengths = {len(column) for column in columns}
        if len(lengths) != 1 or lengths == {0}:
            raise BadInput(f"{source}: there must be one or more columns, of one length that is not zero")
        super().__init__(source, lengths.pop(), len(columns), list(map(str, names)), is_file=is_file)
        self.columns, self.keys = columns, names
        self.index: Any = None
        self.across: Any = None
        self.texts = {k for k in range(self.width) if self._is_text(k)}

    def _what(self, column: int) -> str:
        return f"{self.source}, column {self.title(column)}" if self.width > 1 or self.is_file else self.source

    def _is_text(self, column: int) -> bool:
        """Text that spells numbers is numbers, unless its type, or a leading zero, says that it is categories."""
        if _is_plain(self.columns[column]):
            return False
        kind = str(_type_of(self.columns[column])).lower()
        if kind.startswith(("int", "uint", "float", "double", "bool")) and not kind.startswith("interval"):
            return False
        if self.is_file and kind.startswith(("date", "timestamp")):
            return True
        cells = (
            np.asarray(self.columns[column], dtype=object).ravel().tolist() if kind[:4] not in ("date", "time") else []
        )
        texts = {cell for cell in cells if isinstance(cell, str)}
        if kind.startswith(("categor", "enum", "dictionary", "interval")):
            return bool(texts) or hasattr(cells[0], "left")
        if any(map(_is_code, texts)):
            return True
        has_number = any(values.from_text(text) is not None for text in texts)
        has_number = has_number or any(isinstance(cell, int | float) and cell == cell for cell in cells)
        return not has_number and any(map(words.is_word, texts))

    def place(self, row: int, column: int | None = None) -> str:
        return f"{self.source if column is None else self._what(column)}, row {row + 1}"

    def labels(self, column: int) -> list[Hashable]:
        if column not in self.texts:
            return super().labels(column)
        cells = values.array(self.columns[column], self._what(column), with_units=True).tolist()
        for row, cell in enumerate(cells):
            if cell is None or isinstance(cell, float | list) or type(cell).__name__ == "NAType":
                raise BadInput(f"{self.place(row, column)}: the label is missing; fill it or drop it")
        return list(map(str, cells))

    def row_names(self) -> list[str]:
        if self.index is not None and self.index.dtype.kind == "O":
            return [str(key[0] if isinstance(key, tuple) else key) for key in self.index]
        return list(map(str, np.asarray(self.columns[0], dtype=object))) if 0 in self.texts else []

    def numbers(self, chosen: list[int]) -> Scaled:
        arrays = []
        for k in chosen:
            array, unit = numbers_of(self.columns[k], self._what(k))
            if array.ndim != 1:
                raise BadInput(f"{self._what(k)} must hold one number in each row")
            if unit:
                self.units[k] = unit
            arrays.append(array)
        are_floats = all(map(_fits_floats, arrays)) and any(array.dtype.kind == "f" for array in arrays)
        if are_floats and np.isfinite(floats := np.array(arrays, dtype=np.float64).T).all():
            return floats, 1
        parts = [values.scaled(array, self._what(k)) for array, k in zip(arrays, chosen, strict=True)]
        common = lcm(*(denominator for _, denominator in parts))
        return np.column_stack([times(numerators, common // denominator) for numerators, denominator in parts]), common


def _fits_floats(array: NDArray[Any]) -> bool:
    if array.dtype.kind in "iu":
        return max(-int(array.min()), int(array.max())) <= 1 << 53
    return array.dtype.kind == "f" and array.dtype.itemsize <= 8


def _records(data: Any) -> tuple[list[Any], list[Any]] | None:
    """Rows that name their cells: dictionaries, named tuples, or the rows of a pandas frame."""
    if not (isinstance(data, list | tuple) and data):
        return None
    first = data[0]
    if not (isinstance(first, Mapping) or hasattr(first, "_asdict") or containers.is_pandas(first)):
        return None
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in data]
    names = list(rows[0].keys())
    if not all(hasattr(row, "keys") and set(row.keys()) == set(names) for row in rows):
        raise BadInput("rows that name their cells must all have the same names; for bare numbers, pass arrays")
    return names, [[row[name] for row in rows] for name in names]


def is_frame(data: Any) -> bool:
    return containers.columns_of(data) is not None or containers.is_mapping(data)


def frame_of(data: Any, source: str, *, is_file: bool = False) -> Frame | None:
    """None for an array whose columns have no names or types of their own."""
    found = containers.columns_of(data) or _records(data)
    if containers.is_mapping(data):
        found = list(data), list(data.values())
    elif found is None and str(_type_of(data)).lower().startswith(_TEXT_TYPES):
        found = [name] if (name := getattr(data, "name", None)) else [], [data]
    if found is None:
        return None
    if not all(hasattr(column, "__len__") and not isinstance(column, str | Mapping) for column in found[1]):
        raise BadInput(f"{source}: each column must be a list or an array")
    frame = Frame(source, *found, is_file=is_file)
    if (index := pandas_index(data)) is not None and data.ndim == 2:
        frame.index, frame.across = index, data.columns
    return frame


def frame_of_array(table: NDArray[Any], unit: str | None, source: str, *, is_file: bool = False) -> Frame:
    if table.ndim not in (1, 2):
        raise BadInput(f"{source} has the shape {table.shape}, so it has no columns to choose")
    frame = Frame(source, [], list(table.T) if table.ndim == 2 else [table], is_file=is_file)
    frame.units = dict.fromkeys(range(frame.width), unit) if unit else {}
    return frame


def index_labels(table: Table) -> Labels | None:
    index = getattr(table, "index", None)
    return None if index is None or is_default(index) else as_labels(index)


def column_labels(table: Table, chosen: list[int]) -> Labels | None:
    if (across := getattr(table, "across", None)) is not None:
        return None if is_default(across) else as_labels(across[chosen])
    names = tuple(map(table.name, chosen))
    return names if any(names) and names[0] != "column_0" else None


def axis_names(table: Table) -> list[str | None]:
    """What a cross table counts down its rows and across its columns."""
    names = (getattr(getattr(table, side, None), "name", None) for side in ("index", "across"))
    return [None if name is None else str(name) for name in names]
