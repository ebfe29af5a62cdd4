"""Two readings in the same terms: equal names in equal places, one code for each category, one cell for each label."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import pairwise
from numbers import Rational
from typing import Any

import numpy as np

from exactgen.formats.readings import Axis, Reading, listed
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.grid import Grid
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import MAX_CELLS, within
from exactgen.kernel.objects import Law

Pair = tuple[Reading, Reading]
Labels = tuple[Hashable, ...]
UNIT = r"[kcmµμunp]?(?:m|g|s|l|v|a|w|j|hz|pa)|min|h|hr|sec|days?|years?|in|ft|mi|lbs?|oz|°[cf]|deg|rad|%|usd|eur|[$€£]"
_WITH_UNIT = re.compile(rf"(.+?)(?:\s*[(\[]|_| in )({UNIT})[)\]]?").fullmatch


def _axes(reading: Reading) -> tuple[Axis, ...]:
    return reading.axes or (Axis(),) * (reading.found.dimension if isinstance(reading.found, Law) else 0)


def _with_axis(reading: Reading, index: int, found: Law, **changes: Any) -> Reading:
    axes = list(_axes(reading))
    axes[index] = replace(axes[index], **changes)
    return replace(reading, found=found, axes=tuple(axes))


def _masses(law: Any) -> Any:
    return law.weights.reshape(law.shape)


def _permuted(reading: Reading, order: list[int]) -> Reading:
    law: Any = reading.found
    if isinstance(law, Grid):
        law = Grid(_masses(law).transpose(order))
    elif isinstance(law, Histogram):
        law = Histogram(law.weights.transpose(order), [law.edges[k] for k in order])
    else:
        law = Points(law.coordinates[:, order], law.denominator, law.weights)
        reading = replace(reading, columns=tuple(reading.columns[k] for k in order if reading.columns))
    return replace(reading, found=law, axes=tuple(reading.axes[k] for k in order))


def _name_and_unit(axis: Axis) -> tuple[str, str | None]:
    name = (axis.name or "").strip().casefold()
    return (match[1], match[2]) if (match := _WITH_UNIT(name)) else (name, None)


def _by_name(first: Reading, second: Reading) -> Reading:
    """The second, with its columns in the order of the first. Columns that share no name go by position."""
    shown = [listed(axis.name or "?" for axis in side.axes) for side in (first, second)]
    exact = [[axis.name or "" for axis in side.axes] for side in (first, second)]
    folded = [[name.strip().casefold() for name in side] for side in exact]
    stems = [[_name_and_unit(axis)[0] for axis in side.axes] for side in (first, second)]
    for ours, theirs in (exact, folded, stems):
        if ours == theirs:
            return second
        if sorted(ours) == sorted(theirs) and len(set(ours)) == len(ours):
            return _permuted(second, list(map(theirs.index, ours)))
    shared = {name for name in set(ours) & set(theirs) if name and not name.isdigit()}
    if any(one != other and {one, other} & shared for one, other in zip(ours, theirs, strict=False)):
        raise BadInput(
            f"the columns {shown[0]} and the columns {shown[1]} share only some names, in different places: "
            "choose the same ones with --columns (in Python, columns=), or rename them"
        )
    return second


def _check_units(one: Axis, other: Axis) -> None:
    (name, unit), (other_name, other_unit) = _name_and_unit(one), _name_and_unit(other)
    if name == other_name and unit and other_unit and unit != other_unit:
        raise BadInput(
            f"the columns {listed([one.name])} and {listed([other.name])} name different units: "
            "convert one, and give both the same name"
        )
    if one.unit != other.unit:
        units = " and ".join(axis.unit or "plain numbers" for axis in (one, other))
        raise BadInput(f"the two sides have different units, {units}: convert one to the unit of the other")


def _union(ours: Labels, theirs: Labels) -> Labels:
    union = tuple(dict.fromkeys(ours + theirs))
    if ours != theirs and any("\ufffd" in label for label in union if isinstance(label, str)):
        raise BadInput("some labels are not UTF-8 text, so they cannot be matched: save the files as UTF-8")
    return union


def _places(labels: Labels, among: Labels) -> Any:
    place = {label: k for k, label in enumerate(among)}
    return np.array([place[label] for label in labels])


def _recoded(reading: Reading, index: int, categories: Labels) -> Reading:
    law: Any = reading.found
    numerators, denominator = law.integers
    numerators = numerators.astype(
        np.int64 if len(categories) * denominator < 1 << 62 and law.dimension == 1 else object
    )
    codes = _places(reading.axes[index].categories or (), categories).astype(numerators.dtype)
    numerators[:, index] = codes[(numerators[:, index] // denominator).astype(np.intp)] * denominator
    return _with_axis(reading, index, Points(numerators, denominator, law.weights), categories=categories)


def _by_category(pair: Pair, index: int) -> Pair:
    ours, theirs = (_axes(side)[index].categories for side in pair)
    if ours == theirs:
        return pair
    if ours is None or theirs is None:
        raise BadInput(
            f"one side holds categories ({listed(ours or theirs or ())}) where the other holds numbers: "
            "give both as points of the same type, with weights for counts"
        )
    union = _union(ours, theirs)
    return _recoded(pair[0], index, union), _recoded(pair[1], index, union)


def _relabelled(reading: Reading, index: int, labels: Labels) -> Reading:
    law: Any = reading.found
    old = np.moveaxis(_masses(law), index, 0)
    within(len(labels) * old[0].size, MAX_CELLS, "cells")
    new = np.zeros((len(labels), *old.shape[1:]), dtype=old.dtype)
    new[_places(reading.axes[index].labels or (), labels)] = old
    new = np.moveaxis(new, 0, index)
    if isinstance(law, Grid):
        return _with_axis(reading, index, Grid(new), labels=labels)
    edges = [*law.edges[:index], equal_edges(len(labels)), *law.edges[index + 1 :]]
    return _with_axis(reading, index, Histogram(new, edges), labels=labels)


def _is_numbered(labels: Labels) -> bool:
    """V1, V2, ... or bin0, bin1, ...: such labels say no more than the position does."""
    stem = str(labels[0])[:-1]
    return any(all(str(label) == f"{stem}{k}" for k, label in enumerate(labels, start)) for start in (0, 1))


def _has_own_edges(reading: Reading, index: int) -> bool:
    law = reading.found
    return isinstance(law, Histogram) and law.edges[index] != equal_edges(law.shape[index])


def _are_uneven(labels: Sequence[Any]) -> bool:
    are_numbers = all(isinstance(label, Rational | float) for label in labels)
    steps = [float(b - a) for a, b in pairwise(labels)] if are_numbers else []
    return bool(steps) and max(steps) - min(steps) > 1e-6 * abs(steps[0])


def _by_label(pair: Pair, index: int, by_place: bool) -> Pair:
    one, other = (_axes(side)[index] for side in pair)
    for side, axis in zip(pair, (one, other), strict=True):
        if by_place and not (axis.are_headings or _has_own_edges(side, index)) and _are_uneven(axis.labels or ()):
            raise BadInput(
                f"the labels {listed(axis.labels or ())} are unevenly spaced, but the cells are equal: give the "
                "labels as points and the counts as their weights (samples:FILE --weights), or the counts alone"
            )
    ours, theirs = one.labels, other.labels
    if ours is None or theirs is None or ours == theirs:
        return pair
    if one.are_headings and other.are_headings:
        is_table = len(pair[0].axes) > 1
        if (_is_numbered(ours) and _is_numbered(theirs)) or (is_table and set(ours).isdisjoint(theirs)):
            return pair
    repeat = len(set(ours)) < len(ours) or len(set(theirs)) < len(theirs)
    if by_place or repeat or any(_has_own_edges(side, index) for side in pair):
        raise BadInput(
            f"the masses are labelled {listed(ours)} on one side and {listed(theirs)} on the other: "
            "give both the same labels in the same order, or remove the labels to compare by position"
        )
    union = _union(ours, theirs)
    return _relabelled(pair[0], index, union), _relabelled(pair[1], index, union)


def aligned(first: Reading, second: Reading, *, by_place: bool = True) -> Pair:
    """Reorder, match or refuse. `by_place` is false for TV alone, which asks only whether two outcomes are the same."""
    if by_place:
        first.numeric(), second.numeric()
    if not (first.axes or second.axes):
        return first, second
    if not isinstance(first.found, Law) or not isinstance(second.found, Law):  # a network's outputs are bare numbers
        first.numeric(), second.numeric()
        for axis in first.axes + second.axes:
            _check_units(axis, Axis())
        return first, second
    if first.found.dimension != second.found.dimension:
        sides = (f"{len(_axes(side))}-D{side.remark()}" for side in (first, second))
        raise BadInput(f"the laws have different dimensions: {' against '.join(sides)}")
    pair = first, _by_name(first, second) if first.axes and second.axes else second
    for index, (one, other) in enumerate(zip(*map(_axes, pair), strict=True)):
        _check_units(one, other)
        pair = _by_label(_by_category(pair, index), index, by_place)
    return pair
