"""Two lists of masses and a matrix of costs, as users hold them."""

from typing import Any

import numpy as np

from exactgen.formats import containers, frames, values
from exactgen.formats.readings import listed
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.points import Points
from exactgen.kernel.matrix import Matrix


def _is_float(number: Any) -> bool:
    return type(number) is float or (type(number) is int and abs(number) < 1 << 53)


def matrix_of(cost: Any) -> Matrix:
    table = values.array(cost, "the cost")
    if table.ndim != 2 or not table.size:
        raise BadInput(f"the cost must be a matrix, with a row for each mass of a, not an array of shape {table.shape}")
    if table.dtype.kind == "b":
        table = table.astype(np.int64)
    elif table.dtype == object and all(map(_is_float, table.flat)):
        table = table.astype(np.float64)
    if table.dtype.kind != "f" or table.dtype.itemsize > 8:
        return Matrix(Points(*values.scaled(table, "the cost")))
    if not np.isfinite(table).all():
        row, column = np.argwhere(~np.isfinite(table))[0]
        remedy = "; to forbid a move, give it a large finite cost" * bool(table[row, column] > 0)
        raise BadInput(f"the cost at index [{row}, {column}] is {table[row, column]}, not a finite number{remedy}")
    table = table.astype(np.float64, copy=False)
    is_whole = all((part == np.floor(part)).all() for part in (table[0], table)) and abs(table).max() < 2.0**62
    return Matrix(Points(table.astype(np.int64) if is_whole else table))


def _check_labels(masses: Any, name: str, cost: Any, axis: int) -> None:
    """Masses go with rows and columns by position, so labels that say otherwise are refused."""
    if (ours := frames.pandas_index(masses)) is None or not containers.is_pandas(cost):
        return
    if not ours.equals(theirs := cost.axes[axis]) and ours.isin(theirs).any():
        raise BadInput(
            f"{name} has the index {listed(ours)}, and the cost's {('rows', 'columns')[axis]} are {listed(theirs)}: "
            f"give both the same labels in one order, or pass {name}.to_numpy() to pair them by position"
        )


def marginal_of(masses: Any, axis: int, cost: Any, matrix: Matrix) -> tuple[Points, Q | None]:
    """The law on the numbers of the rows or the columns, and the total as given. An empty list gives equal masses."""
    name, shape = "ab"[axis], matrix.rows.coordinates.shape
    table, places = values.array(masses, f"the masses {name}"), np.arange(shape[axis])[:, None]
    if table.shape == (0,):
        return Points(places), None
    if table.ndim != 1 and not (table.ndim == 2 and 1 in table.shape):
        raise BadInput(f"the masses {name} must be a flat list, not an array of shape {table.shape}")
    if table.size != shape[axis]:
        raise BadInput(
            f"{name} has {table.size} masses, but the cost has {shape[axis]} {('rows', 'columns')[axis]}: "
            f"its shape is {shape}, and must be (len(a), len(b))"
        )
    _check_labels(masses, name, cost, axis)
    table = table.astype(np.int64) if table.dtype.kind == "b" else table
    numerators, denominator = values.scaled(table.ravel(), f"the masses {name}")
    try:
        return Points(places, weights=numerators), Q(sum(numerators.tolist()), denominator)
    except BadInput as error:
        raise type(error)(f"the masses {name}: {error}") from None
