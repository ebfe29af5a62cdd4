"""Histograms and grids from a table, an array or labelled counts."""

import re
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial, reduce
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.formats import containers, frames, values, words
from exactgen.formats.columns import Table, check_sums, check_totals, data_columns, find, find_all
from exactgen.formats.readings import Axis, Reading, listed
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.grid import Grid
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.records import shown

_INTERVAL = re.compile(r"[(\[]([^,]+),([^,]+)[)\]]").fullmatch
_INFINITE = {"-inf": -np.inf, "inf": np.inf}


@dataclass(frozen=True)
class Counts:
    """Masses, before they are given a place. Most other fields are those of a `Reading`."""

    masses: NDArray[Any]
    axes: tuple[Axis, ...] = ()
    rows: int | None = None
    columns: tuple[str, ...] = ()
    weights: str | None = None
    left_out: tuple[str, ...] = ()
    total: Callable[[], float | None] = lambda: None  # of the numbers as written, unless they are plainly counts

    def reading(self, law: Histogram | Grid, axes: tuple[Axis, ...]) -> Reading:
        return Reading(law, axes, self.rows, self.columns, self.weights, self.left_out)


def _total(table: NDArray[Any]) -> float | None:
    """Whole numbers are counts, unless they are written as floats."""
    if table.dtype.kind == "f":
        return float(table.sum(dtype=float))
    numerators, denominator = values.scaled(table, "the masses")
    if denominator == 1 and not any(isinstance(x, float | np.floating) or "." in str(x) for x in table.flat[:100]):
        return None
    return float(sum(numerators.ravel().tolist()) / denominator)


def _total_of_columns(table: Table, chosen: list[int]) -> float | None:
    numerators, denominator = table.numbers(chosen)
    return _total(numerators) if denominator == 1 else float(sum(numerators.ravel().tolist()) / denominator)


def counts_of_array(table: NDArray[Any]) -> Counts:
    return Counts(values.masses(table), total=partial(_total, table))


def _bins(labels: tuple[Hashable, ...] | None) -> list[tuple[Any, Any]] | None:
    """The ends of labels such as (0, 1], which `cut` makes."""
    bins = []
    for label in labels or ():
        if isinstance(label, tuple) or not (match := _INTERVAL(str(label))):
            return None
        low, high = (_INFINITE.get(end.strip()) or values.from_text(end) for end in match.groups())
        if low is None or high is None:
            return None
        bins.append((low, high))
    return bins or None


def _have_an_order(labels: tuple[Hashable, ...]) -> bool:
    kinds = {(type(label), getattr(label, "tzinfo", None) is None) for label in labels}
    are_times = len(kinds) == 1 and isinstance(labels[0], date | timedelta | np.datetime64)
    return are_times or all(isinstance(label, Real) for label in labels)


def _in_order(counts: Counts) -> Counts:
    """Counts come in any order, so bins are sorted, and so are the numbers that label a single axis."""
    for index, axis in enumerate(counts.axes):
        labels: Any = axis.labels or ()
        are_values = len(counts.axes) == 1 and _have_an_order(labels)
        if keys := _bins(labels) or (are_values and labels):
            order = sorted(range(len(keys)), key=keys.__getitem__)
            axis = replace(axis, labels=tuple(labels[k] for k in order), are_headings=False)
            axes = (*counts.axes[:index], axis, *counts.axes[index + 1 :])
            counts = replace(counts, masses=counts.masses.take(order, index), axes=axes)
    return counts


def _column_of_counts(table: Table) -> int | None:
    """In a table of masses, a column named `count` means that the others are not masses."""
    filled = [k for k in range(table.width) if k not in table.blank]
    named = [k for k in filled if words.is_count(table.name(k))]
    if frames.axis_names(table)[1]:  # the columns of a cross table are labels, whatever they say
        return None
    if len(named) == 1 and (len(filled) > 1 or frames.index_labels(table)):
        return named[0]
    numeric = [k for k in filled if k not in table.texts and not words.is_unnamed(table.name(k))]
    doubtful = [
        k
        for k in numeric
        if words.may_be_mass(table.name(k)) or (k == numeric[-1] and words.may_be_count(table.name(k)))
    ]
    if len(doubtful) == 1 and (len(numeric) == 2 or (len(numeric) == 3 and doubtful == numeric[-1:])):
        if any(words.is_id(table.name(k)) or words.is_index(table.name(k)) for k in numeric):
            return None
        raise BadInput(
            f"{table.source}: the column {shown(table.name(doubtful[0]))} may hold the masses of the values beside it; "
            f"name it with {table.option('weights')}, or name all columns of masses with {table.option('columns')}"
        )
    return None


def _beside_labels(table: Table, column: int, columns: Any) -> Counts:
    if columns is None:
        others = [k for k in range(table.width) if k != column and k not in table.blank]
        numbering = (words.is_id, words.is_index, words.is_unnamed)
        others = [k for k in others if not any(test(table.name(k)) for test in numbering)] or others[-1:]
    else:
        others = find_all(table, columns, column)
    if len(others) > 1:
        raise BadInput(
            f"{table.source}: the masses in {shown(table.title(column))} have several labels, "
            f"{listed(map(table.title, others))}; choose one with {table.option('columns')}, "
            f"or read the table as points with {table.option('weights')}"
        )
    labels = tuple(table.labels(others[0])) if others else frames.index_labels(table)
    masses = table.masses([column])
    if columns is None:
        check_sums(table, masses)
    axis = Axis(labels=labels, are_headings=bool(others) and others[0] in table.texts)
    left_out, total = table.left_out([column, *others]), partial(_total_of_columns, table, [column])
    return Counts(masses.ravel(), (axis,), table.rows, (), table.title(column), left_out, total)


def counts_of_table(table: Table, columns: Any = None, weights: Any = None) -> Counts:
    """Either one column of masses beside its labels, or a block whose rows and columns are two axes."""
    check_totals(table)
    column = find(table, weights, "weights") if weights is not None else None if columns else _column_of_counts(table)
    if column is not None:
        return _in_order(_beside_labels(table, column, columns))
    chosen = data_columns(table, None) if columns is None else find_all(table, columns, None)
    if not chosen:
        raise BadInput(f"{table.source} holds no row of numbers")
    masses = table.masses(chosen)
    if columns is None:
        check_sums(table, masses)
    heading = min((k for k in table.texts if k < chosen[0] or len(chosen) == 1), default=None)
    down = frames.index_labels(table) if heading is None else tuple(table.labels(heading))
    across = frames.column_labels(table, chosen)
    names = frames.axis_names(table)
    axes = [
        Axis(name, labels=labels, are_headings=name is None) for name, labels in zip(names, (down, across), strict=True)
    ]
    if (table.is_file and 1 in masses.shape) or (heading is not None and len(chosen) == 1):
        axes, masses = [axes[0 if len(chosen) == 1 else 1]], masses.ravel()
    left_out = table.left_out([*chosen, heading])
    titles = tuple(map(table.title, chosen)) if left_out or columns else ()
    return _in_order(
        Counts(masses, tuple(axes), table.rows, titles, None, left_out, partial(_total_of_columns, table, chosen))
    )


def _labelled(labels: tuple[Hashable, ...] | None, amounts: Any) -> Counts:
    table = frames.amounts(amounts, "the masses")
    counts = counts_of_array(table)
    masses = counts.masses
    if labels is None:
        return counts
    if masses.ndim != 1:
        raise BadInput("labelled masses must be one number for each label")
    for label, mass in zip(labels, masses.tolist(), strict=True):
        is_named = isinstance(label, str) and (words.is_total(label) or words.is_margin(label))
        if is_named and abs(2 * mass - (total := sum(masses.tolist()))) * 10**9 <= total:
            raise BadInput(f"the mass labelled {shown(label)} is the total of the others: remove it")
    return _in_order(replace(counts, axes=(Axis(labels=labels),)))


def counts_of(data: Any) -> Counts:
    """From a Python value."""
    frames.check_not_unique_counts(data)
    if containers.is_mapping(data) and not any(isinstance(x, list | tuple) or np.ndim(x) for x in data.values()):
        return _labelled(frames.as_labels(data), list(data.values()))
    if (index := frames.pandas_index(data)) is not None and data.ndim == 1:
        if str(index.dtype) == "category":
            data = data.sort_index()
        is_plain = frames.is_default(data.index) and not frames.are_value_counts(data)
        return _labelled(None if is_plain else frames.as_labels(data.index), data)
    if frames.is_frame(data) and (table := frames.frame_of(data, "the masses")):
        table.takes_options = False
        return counts_of_table(table)
    return _labelled(None, data)


def _volumes(law: Histogram) -> tuple[NDArray[Any], int]:
    widths = [values.common_denominator([b - a for a, b in pairwise(cuts)]) for cuts in law.edges]
    volumes = reduce(np.multiply.outer, [numerators.astype(object) for numerators, _ in widths])
    return volumes, reduce(int.__mul__, [denominator for _, denominator in widths])


def _check_not_heights(law: Histogram, counts: Counts) -> None:
    """The heights of a density integrate to 1. On equal bins, rounding apart, they are as good as masses."""
    with suppress(OverflowError), np.errstate(all="ignore"):  # floats will do, since this can only refuse
        widths = [np.diff(np.fromiter(cuts, object)).astype(float) for cuts in law.edges]
        if all(side.max() <= side.min() * (1 + 1e-6) for side in widths) or (total := counts.total()) is None:
            return
        area = total * (reduce(np.multiply.outer, widths) * (law.weights / law.total).astype(float)).sum()
        if not (abs(area - 1) < 1e-3 and abs(total - 1) > abs(area - 1) + 1e-6):
            return
        raise BadInput(
            "these look like densities, not masses: heights × widths sum to 1, and the heights do not. "
            'Say which they are with density=True or False (in JSON, "density": true or false), or give masses'
        )


def histogram(counts: Counts, edges: Any = None, density: Any = None) -> Reading:
    """Bins that label the counts are their edges, unless others are given.

    With `density` the numbers are heights, and a cell's mass is its height times its volume.
    """
    if not isinstance(density, bool | np.bool_ | None):
        raise BadInput(f"density must be true or false, not {shown(density)}")
    bins = [_bins(axis.labels) for axis in counts.axes]
    are_edges = [
        found is not None
        and all(a[1] == b[0] for a, b in pairwise(found))
        and all(isinstance(end, Q) for end in (found[0][0], found[-1][1]))
        for found in bins
    ]
    axes = counts.axes or (Axis(),) * counts.masses.ndim
    cuts, units = None, [None] * len(axes)
    if edges is not None:
        cuts, units = frames.edges_of(edges)
    elif bins and all(are_edges):
        cuts = [[found[0][0], *(high for _, high in found)] for found in bins if found]
    law = Histogram(counts.masses, cuts)
    if cuts and density:
        law = Histogram(law.weights * _volumes(law)[0], cuts)
    elif cuts and density is None:
        _check_not_heights(law, counts)
    if cuts and any(are_edges):
        axes = tuple(replace(axis, labels=None) if own else axis for axis, own in zip(axes, are_edges, strict=True))
    axes = tuple(replace(axis, unit=unit) for axis, unit in zip(axes, units, strict=True))
    return counts.reading(law, axes if set(axes) != {Axis()} else ())


def histogram_of(data: Any, edges: Any = None, density: Any = None) -> Reading:
    """From a Python value."""
    return histogram(counts_of(data), edges, density)


def grid_of(data: Any) -> Reading:
    """From a Python value."""
    return grid(counts_of(data))


def grid(counts: Counts) -> Reading:
    return counts.reading(Grid(counts.masses), counts.axes)
