"""The boxes and points that claims about formulas name."""

from collections.abc import Mapping, Sequence

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import Malformed
from exactgen.kernel.limits import MAX_DIMENSION, within
from exactgen.kernel.records import Json, Record, rational, shown
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.syntax import NAME

Sides = dict[str, tuple[Q | None, Q | None]]  # None is an end at infinity


def _names(record: Record, formulas: Sequence[Formula]) -> list[str]:
    names = sorted(record, key=str)
    within(len(names), MAX_DIMENSION, "variables")
    for name in names:
        if type(name) is not str or not NAME(name) or name == "pi":
            raise Malformed(f"{record.place}: {shown(name)} is not the name of a variable")
    if missing := {name for formula in formulas for name in formula.variables} - set(names):
        raise Malformed(f"{record.place}: the variable {min(missing)} is missing")
    return names


def read_point(record: Record, *formulas: Formula) -> dict[str, tuple[Q, Q]]:
    """A point, as a box with equal ends."""
    with record:
        return {name: (record.rational(name),) * 2 for name in _names(record, formulas)}


def read_sides(record: Record, *formulas: Formula) -> Sides:
    sides: Sides = {}
    with record:
        for name in _names(record, formulas):
            low, high = (None if end is None else rational(end, record.at(name)) for end in record.sequence(name, 2))
            if low is not None and high is not None and not low < high:
                raise Malformed(f"{record.at(name)}: the first end must be below the second")
            sides[name] = low, high
    return sides


def read_box(record: Record, formula: Formula) -> dict[str, tuple[Q, Q]]:
    sides = read_sides(record, formula)
    box = {name: (low, high) for name, (low, high) in sides.items() if low is not None and high is not None}
    if len(box) < len(sides):
        raise Malformed(f"{record.place}: this quantity needs a bounded box")
    return box


def box_json(sides: Mapping[str, tuple[Q | int | None, Q | int | None]]) -> dict[str, Json]:
    return {name: [None if end is None else str(end) for end in side] for name, side in sides.items()}


def box_in_words(sides: Mapping[str, tuple[Q | None, Q | None]]) -> str:
    def side(name: str, low: Q | None, high: Q | None) -> str:
        if low is not None and low == high:
            return f"{name} = {low}"
        return f"{name} in {'(-∞' if low is None else f'[{low}'}, {'∞)' if high is None else f'{high}]'}"

    return ", ".join(side(name, *ends) for name, ends in sides.items()) or "no variables"
