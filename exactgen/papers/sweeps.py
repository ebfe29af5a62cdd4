"""Checking one statement for every combination of some ranges of its parameters."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

from exactgen.kernel.arithmetic.decimals import briefly
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import within
from exactgen.papers.checking import CheckTask, Outcome, run_task, statement_named, task_for
from exactgen.statements.cases import BrokenHypothesis, Clause
from exactgen.statements.definition import Rational, Whole

MAX_COMBINATIONS = 4096
_RANGE = re.compile(r"\s*(-?[0-9]{1,18})\s*\.\.\s*(-?[0-9]{1,18})\s*").fullmatch


class Row(NamedTuple):
    settings: dict[str, int]  # those that are swept
    outcome: Outcome | None  # None if the statement says nothing about this combination
    reason: str = ""

    @property
    def verdict(self) -> str:
        return self.outcome.verdict if self.outcome else "not covered"

    @property
    def conclusions(self) -> list[Clause]:
        instances = self.outcome.judgement.instances if self.outcome and self.outcome.judgement else []
        return [clause for instance in instances for clause in instance.clauses if clause.role == "conclusion"]

    @property
    def bound(self) -> Clause | None:
        """The conclusion to show: the last one that fails, or else the last inequality."""
        compared = [clause for clause in self.conclusions if clause.left is not None]
        return max(compared[::-1], key=lambda clause: (not clause.holds, clause.relation != "="), default=None)


def ranges_in(identifier: str, settings: Mapping[str, Any]) -> dict[str, range]:
    """The numbers that are set to `1..6`, or to a Python range."""
    kinds, found = statement_named(identifier).parameters, {}
    for name, value in settings.items():
        if isinstance(kinds.get(name), Whole | Rational):
            if isinstance(value, str) and ".." in value:
                if not (match := _RANGE(value)):
                    raise BadInput(f"a range runs between two whole numbers, as in {name}=1..6, not {value}")
                value = range(int(match[1]), int(match[2]) + 1)
            if isinstance(value, range):
                if not value:
                    raise BadInput(f"the range of {name} is empty: it must run from low to high")
                found[name] = value
    return found


def tasks_for(identifier: str, settings: Mapping[str, Any], **options: Any) -> list[tuple[dict[str, int], CheckTask]]:
    """Files are read once, and every setting is refused or accepted before any work."""
    ranges = ranges_in(identifier, settings)
    within(prod(len(values[: MAX_COMBINATIONS + 1]) for values in ranges.values()), MAX_COMBINATIONS, "combinations")
    fixed = task_for(identifier, {name: value for name, value in settings.items() if name not in ranges}, **options)
    combinations = (dict(zip(ranges, values, strict=True)) for values in product(*ranges.values()))
    return [
        (own, fixed._replace(settings=task_for(identifier, {**fixed.settings, **own}).settings)) for own in combinations
    ]


def run_row(entry: tuple[dict[str, int], CheckTask]) -> Row:
    try:
        return Row(entry[0], run_task(entry[1]))
    except BrokenHypothesis as error:
        return Row(entry[0], None, str(error).partition(": ")[2])


def covered(rows: list[Row]) -> list[Row]:
    if not any(row.outcome for row in rows):
        raise BrokenHypothesis(f"the statement covers none of the combinations: {rows[0].reason}")
    return rows


def table(rows: Sequence[Row]) -> Iterator[str]:
    """The value against the printed bound. A row names its conclusion if that is not the one in the heading."""
    names = [row.bound.name for row in rows if row.bound]
    usual = max(names, key=names.count, default="")
    cells = [[*rows[0].settings, "verdict", "value", "bound", ""]]
    for row in rows:
        sides, remark = ["", ""], row.reason or (row.outcome.reason if row.outcome else "")
        if (clause := row.bound) and clause.left is not None and clause.right is not None:
            sides, remark = [briefly(clause.left), briefly(clause.right)], clause.name * (clause.name != usual)
        cells.append([*map(str, row.settings.values()), row.verdict, *sides, remark])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    yield from [f"Conclusion: {usual}"] * bool(usual)
    yield from ("  ".join(map(str.ljust, line, widths)).rstrip() for line in cells)
