"""Checking the papers' statements, and lemmas of one's own about networks with one input."""

from fractions import Fraction
from typing import Any, NamedTuple, cast

from exactgen.api.certificates import Certificate, written
from exactgen.api.goals import aimed
from exactgen.api.networks import output_of
from exactgen.api.objects import Source
from exactgen.api.results import Exact, Result
from exactgen.api.verification import with_bounds
from exactgen.formats import sources, values
from exactgen.formats.readings import Reading
from exactgen.kernel.arithmetic.numbers import Q, to_fraction
from exactgen.kernel.errors import BadInput, Rejected
from exactgen.kernel.limits import work_budget
from exactgen.kernel.networks.graphs import Interval
from exactgen.kernel.rules.graphs import difference_graph
from exactgen.papers.checking import Outcome, check_statement
from exactgen.papers.sweeps import Row, covered, ranges_in, run_row, table, tasks_for
from exactgen.statements import catalogue

__all__ = ["Difference", "Outcome", "catalogue", "check", "find_difference"]


@aimed
def check(
    identifier: str, /, *, gap: Any = None, time: Any = None, activation: str | None = None, **settings: Any
) -> Any:
    """Check one statement of `catalogue()`, on its default instances or on the one that the keywords describe.

    An instance that breaks a hypothesis raises `BadInput`, with the name of that hypothesis. With a range,
    as in `s=range(1, 9)` or `s="1..8"`, the result is a `Sweep` over every combination.

    >>> check("relu/thm-4.4", n=3, s=7)
    <relu/thm-4.4: certified>
    """
    if ranges_in(identifier, settings):
        rows = covered(list(map(run_row, tasks_for(identifier, settings, gap=gap, activation=activation))))
        return Sweep(identifier, rows)
    return _public(check_statement(identifier, settings, gap=gap, activation=activation))


def _public(outcome: Outcome) -> Outcome:
    return outcome._replace(
        judgement=with_bounds(outcome.judgement), certificate=outcome.certificate and Certificate(outcome.certificate)
    )


class Sweep(list[Row]):
    """For each combination its `settings`, `verdict` and `outcome`, which is None if it breaks a hypothesis."""

    def __init__(self, identifier: str, rows: list[Row]) -> None:
        super().__init__(row._replace(outcome=row.outcome and _public(row.outcome)) for row in rows)
        self._identifier, self._rows = identifier, rows

    def __repr__(self) -> str:
        return "\n".join(table(self._rows))

    def plot(self) -> Any:
        """A `Picture` of the value against the printed bound."""
        from exactgen.show.sweeps import sweep_picture

        return sweep_picture(self._identifier, self._rows)


class Difference(NamedTuple):
    """A point at which two networks differ, and their outputs there."""

    at: Fraction
    first: list[Fraction]  # the outputs of each network there
    second: list[Fraction]

    @property
    def certificate(self) -> Certificate:
        """Of every output of both networks at the point."""
        sides = {"first": self.first, "second": self.second}
        results = {name: [cast(Exact, y).result for y in outputs] for name, outputs in sides.items()}
        named = {name: own[0].named["network"] for name, own in results.items()}
        return written([result.fact for own in results.values() for result in own], named)


def _interval(on: Any) -> Interval:
    if on is None:
        return None
    ends = values.vector(on, "the interval")
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise BadInput("the interval must be (low, high) with low < high, or None for the whole line")
    return ends[0], ends[1]


def find_difference(first: Source, second: Source, *, on: Any = (0, 1)) -> Difference | None:
    """A point at which two one-input networks differ, or None if they are the same function on the interval.

    On an interval it is a point where they differ most. `on=None` is the whole line. Sawtooths stay folded.

    >>> from exactgen import Network
    >>> find_difference(Network([([[1]], [0])]), Network([([[1]], [0]), ([[1]], [0])]), on=(-2, 1)).at
    Fraction(-2, 1)
    """
    readings = sources.read_all([first, second])
    networks = sources.load_network(readings[0]), sources.load_network(readings[1])
    if any(network.inputs != 1 or network.squash for network in networks):
        raise BadInput("both networks must have one input, and no final tanh or sigmoid")
    interval, named = _interval(on), dict(zip(("first", "second"), readings, strict=True))
    if interval is not None and not Result.stated("difference", named, on=list(map(str, interval))):
        return None
    with work_budget():
        graph = difference_graph(*networks, interval)
        size, point = max(graph.peak(1), graph.peak(-1))
    if not size and interval is None and not Result.stated("difference", named):
        return None
    one, other = ([_output(reading, point, k) for k in range(networks[0].outputs)] for reading in readings)
    if one == other:
        raise Rejected("the networks differ, but no point was found at which they do")
    return Difference(to_fraction(point), one, other)


def _output(network: Reading, point: Q, index: int) -> Fraction:
    return output_of(network, [point], index).exactly()
