"""A law or network, and what its source said beside the numbers: names, labels and units. The kernel sees none."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from exactgen.kernel.errors import BadInput
from exactgen.kernel.objects import Object

MOST_LISTED = 8


def listed(names: Iterable[Hashable]) -> str:
    words = list(map(str, names))
    rest = f" and {len(words) - MOST_LISTED:,} more" if len(words) > MOST_LISTED else ""
    return ", ".join(word if len(word) <= 40 else word[:37] + "..." for word in words[:MOST_LISTED]) + rest


@dataclass(frozen=True)
class Axis:
    """One coordinate of a law."""

    name: str | None = None
    unit: str | None = None
    categories: tuple[Hashable, ...] | None = None  # of points: the coordinate k stands for categories[k]
    labels: tuple[Hashable, ...] | None = None  # of a table of masses: one for each cell along this axis
    are_headings: bool = False  # the labels may be mere names of rows or columns, rather than what was counted


@dataclass(frozen=True)
class Reading:
    found: Object
    axes: tuple[Axis, ...] = ()  # none, or one for each dimension
    rows: int | None = None  # of the table, if the source was one
    columns: tuple[str, ...] = ()  # those that were used, by name or else by number
    weights: str | None = None  # the column of masses
    left_out: tuple[str, ...] = ()  # columns, and lines that are neither data nor the header
    source: str | None = None  # the name of the file, without its folders

    def numeric(self) -> Object:
        """The law or network, for any use in which its coordinates count as numbers."""
        for axis in self.axes:
            if axis.categories is not None:
                holder = f"the column {listed([axis.name])} holds" if axis.name else "the points are"
                raise BadInput(
                    f"{holder} categories ({listed(axis.categories)}), which lie at no distance from each other: "
                    "compare them by TV, or choose columns of numbers with --columns (in Python, columns=)"
                )
        return self.found

    def to_json(self) -> dict[str, Any]:
        """What was read; empty if the source was bare numbers, all of which were used."""
        record: dict[str, Any] = {"rows": self.rows, "columns": list(self.columns), "weights": self.weights}
        for key, values in (
            ("units", [axis.unit for axis in self.axes]),
            ("categories", [axis.categories and list(map(str, axis.categories)) for axis in self.axes]),
            ("labels", [axis.labels and list(map(str, axis.labels)) for axis in self.axes]),
        ):
            record[key] = values if any(values) else None
        record = {key: value for key, value in (record | {"left_out": list(self.left_out)}).items() if value}
        return record if record.keys() - {"rows"} else {}

    def summary(self) -> str:
        """The same in words, such as `1,000 rows; columns x, y; left out: name`."""
        parts = [f"{self.rows:,} row{'s' * (self.rows != 1)}"] if self.rows else []
        if self.columns:
            parts.append(f"column{'s' * (len(self.columns) > 1)} {listed(self.columns)}")
        if self.weights:
            parts.append(f"masses from {listed([self.weights])}")
        if any(axis.unit for axis in self.axes):
            parts.append(f"units: {listed(axis.unit or 'none' for axis in self.axes)}")
        parts += [f"categories {listed(axis.categories)}" for axis in self.axes if axis.categories]
        parts += [f"labels {listed(axis.labels)}" for axis in self.axes if axis.labels]
        return "; ".join(parts + [f"left out: {listed(self.left_out)}"] * bool(self.left_out))

    def remark(self) -> str:
        """The summary in brackets, to follow the law's own description."""
        return f" ({summary})" if (summary := self.summary()) else ""

    def describe(self) -> str:
        return self.found.describe() + self.remark()
