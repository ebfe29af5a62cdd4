"""Which columns of a table are coordinates, masses, labels or an index: one rule for files and for frames."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.formats import values, words
from exactgen.formats.bulk import Scaled
from exactgen.formats.readings import listed
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.records import shown


class Table(ABC):
    """Columns are counted from 0. `names` is empty if there is no header."""

    def __init__(self, source: str, rows: int, width: int, names: list[str], *, is_file: bool) -> None:
        self.source, self.rows, self.width, self.names, self.is_file = source, rows, width, names, is_file
        self.texts: set[int] = set()  # columns of words
        self.blank: set[int] = set()  # columns with neither a name nor a cell
        self.units: dict[int, str] = {}
        self.skipped: list[int] = []  # lines
        self.commented_names: list[str] = []
        self.takes_options = True

    @abstractmethod
    def numbers(self, chosen: list[int]) -> Scaled:
        """An array with one row for each row, and its denominator. Floats may stand for themselves, over 1."""

    @abstractmethod
    def place(self, row: int, column: int | None = None) -> str: ...

    @abstractmethod
    def row_names(self) -> list[str]:
        """The words that head the rows, if there are any."""

    def labels(self, column: int) -> list[Hashable]:
        numerators, denominator = self.numbers([column])
        return [Q(x) / denominator for x in numerators.ravel().tolist()]

    def written(self, row: int, column: int) -> str:
        return str(self.labels(column)[row])

    def name(self, column: int) -> str:
        return self.names[column] if self.names else ""

    def title(self, column: int) -> str:
        return self.name(column) or str(column + 1)

    def option(self, name: str) -> str:
        if not self.takes_options:
            return "a labelled Series" if name == "weights" else "frame[columns].to_numpy()"
        return f"--{name}" if self.is_file else f"{name}="

    def left_out(self, used: Iterable[int | None]) -> tuple[str, ...]:
        unused = sorted(set(range(self.width)) - set(used) - self.blank)
        return (*(self.name(k) or f"column {k + 1}" for k in unused), *(f"line {line}" for line in self.skipped))

    def masses(self, chosen: list[int]) -> NDArray[Any]:
        """Integers in the proportions of these columns."""
        table = self.numbers(chosen)[0]
        if table.size and table.min() < 0:
            row, k = np.argwhere(table < 0)[0].tolist()
            raise BadInput(f"{self.place(row, chosen[k])}: the mass {shown(self.written(row, chosen[k]))} is negative")
        return values.masses(table)


def find(table: Table, choice: Any, option: str) -> int:
    """The column with this name, in any letter case if need be, or else with this number from 1."""
    text = str(choice).strip()
    is_number = isinstance(choice, Integral) and not isinstance(choice, bool)
    exact = [k for k, name in enumerate(table.names) if name == text]
    found = exact or [k for k, name in enumerate(table.names) if name.casefold() == text.casefold()]
    numbered = int(text) - 1 if text.isdecimal() and len(text) < 10 and 1 <= int(text) <= table.width else None
    if len(found) > 1:
        raise BadInput(f"{table.source} has several columns named {shown(text)}: give {table.option(option)} a number")
    if found and numbered not in (None, found[0]) and not (is_number and table.is_file):
        raise BadInput(
            f"{text} is the name of one column of {table.source} and the number of another: rename the columns"
        )
    if numbered is not None:
        return numbered
    if found and text:
        return found[0]
    known = f"its columns are {listed(map(table.title, range(table.width)))}"
    raise BadInput(f"{table.option(option)}: {table.source} has no column {shown(text)}; {known}")


def find_all(table: Table, choices: Any, weights: int | None) -> list[int]:
    if isinstance(choices, str):
        choices = [choices] if choices in table.names else choices.split(",")
    found = [find(table, one, "columns") for one in values.in_order(choices, table.option("columns"))]
    if not found or len({*found, weights}) <= len(found):
        raise BadInput(f"{table.option('columns')} must name one or more columns, each once, and not that of weights")
    return found


def _is_index(table: Table, column: int, is_first: bool) -> bool:
    """Its name must say so, and its numbers must be whole. Where they leave a doubt, the table is refused."""
    name = table.name(column)
    if table.names and words.is_unnamed(name):
        return is_first or bool(name)
    if not (words.is_id(name) or words.is_index(name) or words.may_be_id(name)):
        return False
    if {"col", "column"} & set(map(str.lower, table.names)) and name.lower() == "row":
        return False
    numerators, denominator = table.numbers([column])
    if denominator != 1 or (numerators % 1).any():
        return False
    ordered = np.sort(numerators.ravel())
    steps = np.diff(ordered)
    counts = (steps == 1).all() and (table.rows > 2 or ordered[0] in (0, 1))
    is_excerpt = steps.all() and ordered[0] >= 0 and ordered[-1] < max(1000, 10 * table.rows)
    is_plain = name.lower() in ("index", "nr") or ordered[0] in (0, 1)
    if words.is_id(name) or (words.is_index(name) and (counts or (is_excerpt and is_plain))):
        return True
    raise BadInput(
        f"{table.source}: the column {shown(name)} may number the rows, or be data; "
        f"name the columns to use with {table.option('columns')}"
    )


def data_columns(table: Table, weights: int | None) -> list[int]:
    """Those that are used unless the user chooses: all but words and an index."""
    filled = [k for k in range(table.width) if k not in table.blank and k != weights]
    numeric = [k for k in filled if k not in table.texts]
    if len(numeric) < 2:
        return numeric
    chosen = [k for k in numeric if not _is_index(table, k, k == filled[0])] or numeric
    for k in chosen if len(chosen) > 1 else ():
        if words.is_total(name := table.name(k)) or (k == chosen[-1] and words.is_margin(name)):
            raise BadInput(
                f"{table.source}: the column {shown(name)} may hold totals; remove it, "
                f"or name the columns to use with {table.option('columns')}"
            )
    return chosen


def check_totals(table: Table) -> None:
    """A row is refused by its name. A name that occurs twice is a category, and All or Mean only counts at an end."""
    names = table.row_names()
    for row in (row for row, name in enumerate(names) if words.is_total(name)):
        raise BadInput(
            f"{table.place(row)}: remove this row of totals, {shown(names[row])}, or rename it if it is data"
        )
    for row in {0, len(names) - 1} if len(names) > 1 else ():
        is_summary = words.is_margin(names[row]) or (row and words.is_statistic(names[row]))
        if is_summary and names.count(names[row]) == 1:
            raise BadInput(
                f"{table.place(row)}: remove the summary row {shown(names[row])}, or rename it if it is data"
            )


def check_sums(table: Table, numbers: NDArray[Any]) -> None:
    """Under any name, a last row that adds up four or more numbers is hardly chance. Under none, two are enough."""
    if len(names := table.row_names()) < 3:
        return
    if names[-1] and (np.count_nonzero(numbers[:-1]) < 4 or numbers[-1].sum() < 12):
        return
    if all(sum(column[:-1].tolist()) == column[-1] for column in numbers.T):
        raise BadInput(
            f"{table.place(table.rows - 1)}: the row {shown(names[-1])} is the sum of those above it; "
            f"remove it, or, if it is data, name the columns to use with {table.option('columns')}"
        )
