"""Points from a table, an array or a frame."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.formats import containers, frames, values, words
from exactgen.formats.columns import Table, check_sums, check_totals, data_columns, find, find_all
from exactgen.formats.readings import Axis, Reading, listed
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.masses import are_moderate
from exactgen.kernel.laws.points import Points
from exactgen.kernel.records import shown


def _coded(labels: list[Hashable]) -> tuple[NDArray[np.int64], tuple[Hashable, ...]]:
    categories = tuple(sorted(set(labels), key=str))
    code = {label: k for k, label in enumerate(categories)}
    return np.fromiter(map(code.__getitem__, labels), np.int64, len(labels)), categories


def _is_tally(table: Table, column: int) -> bool:
    """Whole numbers under `n`, or shares of 1 or 100."""
    if column in table.texts:
        return False
    numerators, denominator = table.numbers([column])
    if table.name(column).lower() in ("n", "len"):
        return denominator == 1 and not (numerators % 1).any()
    total = Q(sum(numerators.ravel().tolist())) / denominator
    return bool(min(abs(total - 1), abs(total / 100 - 1)) * 1000 < 1)


def _check_no_masses(table: Table, chosen: list[int]) -> None:
    """Beside a height or an age, a weight is one more measurement."""
    names = [table.name(k) for k in chosen]
    are_measures = any(map(words.is_body_measure, names)) or {"z", "v"} & set(map(str.lower, names))
    for name in names if len(names) > 1 else ():
        is_measure = are_measures and name.lower() in ("weight", "mass", "w", "wt", "gewicht")
        is_tally = len(names) == 2 and name == names[1] and words.may_be_count(name) and _is_tally(table, chosen[1])
        if (words.is_count(name) or words.may_be_mass(name) or is_tally) and not is_measure:
            raise BadInput(
                f"{table.source}: the column {listed([name])} may hold masses or a coordinate; name it with "
                f"{table.option('weights')}, or name the coordinates with {table.option('columns')}"
            )


def _usual_columns(table: Table, weights: int | None, has_weights: bool) -> list[int]:
    """A file's words are left out. A frame's are categories, since its owner chose its columns."""
    chosen = data_columns(table, weights)
    if not table.is_file or (not chosen and has_weights):
        chosen = sorted({*chosen, *table.texts} - {weights})
    if not chosen:
        raise BadInput(
            f"{table.source} holds no row of numbers; to compare words by TV, name their column with "
            f"{table.option('columns')}"
        )
    if not has_weights:
        is_counted = len(chosen) == 1 and words.is_count(table.name(chosen[0]))
        _check_no_masses(table, chosen + sorted(table.texts - set(chosen)) if is_counted else chosen)
    letters = [table.name(k).lower() for k in chosen]
    if sorted(letters) == list("xyz"[: len(chosen)]):
        return [k for _, k in sorted(zip(letters, chosen, strict=True))]
    return chosen


def points_of_table(table: Table, columns: Any, weights: Any, masses: NDArray[Any] | None = None) -> Reading:
    """`weights` names a column; `masses` are given from outside instead."""
    table.names = table.names or table.commented_names
    column = None if weights is None else find(table, weights, "weights")
    has_weights = column is not None or masses is not None
    chosen = _usual_columns(table, column, has_weights) if columns is None else find_all(table, columns, column)
    numeric = [k for k in chosen if k not in table.texts]
    if numeric or column is not None:
        check_totals(table)
    numerators, denominator = table.numbers(numeric) if numeric else (np.zeros((table.rows, 0), np.int64), 1)
    if columns is None and numeric:
        check_sums(table, numerators)
    categories = {}
    if numeric != chosen and numerators.dtype == np.float64:
        numerators, denominator = values.scaled(numerators, table.source)
    for position, k in enumerate(chosen):
        if k in table.texts:
            codes, categories[k] = _coded(table.labels(k))
            if len(categories[k]) * denominator >= 1 << 62:
                codes, numerators = codes.astype(object), numerators.astype(object)
            numerators = np.insert(numerators, position, codes * denominator, axis=1)
    law = Points(numerators, denominator, masses if column is None else table.masses([column]).ravel())
    axes = tuple(Axis(table.name(k) or None, table.units.get(k), categories.get(k)) for k in chosen)
    left_out = table.left_out([*chosen, column])
    if not (table.is_file or table.names or left_out or weights):
        return Reading(law, axes)
    titles = tuple(map(table.title, chosen)) if table.names or left_out or weights or columns else ()
    return Reading(law, axes, table.rows, titles, None if column is None else table.title(column), left_out)


def _weights_for(data: Any, weights: Any) -> NDArray[Any]:
    """Where both have a pandas index, it says which weight belongs to which point."""
    ours, theirs = frames.pandas_index(data), frames.pandas_index(weights)
    if ours is not None and theirs is not None and not ours.equals(theirs):
        if not (len(ours) == len(theirs) and ours.is_unique and theirs.is_unique and ours.isin(theirs).all()):
            raise BadInput(
                f"the points have the index {listed(ours)}, and the weights the index {listed(theirs)}: "
                "give both the same index, or pass weights.to_numpy() to pair them by position"
            )
        weights = weights.reindex(ours)
    masses = values.array(frames.amounts(weights, "the weights"), "the masses")
    if masses.dtype in (np.float16, np.float32):
        masses = masses.astype(np.float64)
    masses = masses if are_moderate(masses) else values.masses(masses)
    if masses.ndim == 2 and 1 in masses.shape:
        return masses.ravel()
    if masses.ndim != 1:
        raise BadInput(f"the weights must be one number for each point, not an array of shape {masses.shape}")
    return masses


def points_of(data: Any, weights: Any = None, columns: Any = None) -> Reading:
    """From a Python value. `weights` are masses, or the name or number of a column."""
    if isinstance(data, Counter) and weights is None:
        data, weights = list(data), list(data.values())
    if frames.are_value_counts(data) or (containers.is_mapping(data) and not all(map(np.iterable, data.values()))):
        raise BadInput("these look like counts: give the labels as points and the counts as weights=, or use Histogram")
    frames.check_not_unique_counts(data)
    is_named = isinstance(weights, str | int | np.integer)
    masses = None if weights is None or is_named else _weights_for(data, weights)
    table = frames.frame_of(data, "the points")
    if table is None:
        array, unit = frames.numbers_of(data, "the points")
        if array.ndim == 0:
            raise BadInput(f"the points must be a list, an array or a frame, not {shown(data)}")
        if array.ndim > 2:
            raise BadInput(
                f"the points have the shape {array.shape}, but need (n,) or (n, d): "
                "make each item of a batch one row, as with x.reshape(len(x), -1)"
            )
        if columns is None and not is_named and not frames.may_hold_words(array):
            law = Points(*values.coordinates(array), masses)
            return Reading(law, (Axis(unit=unit),) * law.dimension if unit else ())
        table = frames.frame_of_array(array, unit, "the points")
    return points_of_table(table, columns, weights if is_named else None, masses)
