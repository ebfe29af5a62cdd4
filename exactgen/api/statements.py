"""Checking the papers' statements, and lemmas of one's own about networks with one input."""

from fractions import Fraction
from typing import Any, NamedTuple

from exactgen.api.certificates import Certificate
from exactgen.api.objects import Source
from exactgen.formats import sources, values
from exactgen.kernel.arithmetic.numbers import to_fraction
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import work_budget
from exactgen.kernel.networks.graphs import Graph, Interval
from exactgen.kernel.networks.wiring import subtracted
from exactgen.papers.checking import Outcome, check_statement
from exactgen.statements import catalogue

__all__ = ["Difference", "Outcome", "catalogue", "check", "find_difference"]


def check(identifier: str, /, *, gap: Any = None, activation: str | None = None, **settings: Any) -> Outcome:
    """Check one statement of `catalogue()`, on its default instances or on the one that the keywords describe.

    An instance that breaks a hypothesis raises `BadInput`, with the name of that hypothesis.

    >>> check("relu/thm-4.4", n=3, s=7)
    <relu/thm-4.4: certified>
    """
    outcome = check_statement(identifier, settings, gap=gap, activation=activation)
    return outcome._replace(certificate=outcome.certificate and Certificate(outcome.certificate))


class Difference(NamedTuple):
    at: Fraction
    first: list[Fraction]  # the outputs of each network there
    second: list[Fraction]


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
    networks = sources.load_network(first), sources.load_network(second)
    if any(network.inputs != 1 or network.squash for network in networks):
        raise BadInput("both networks must have one input, and no final tanh or sigmoid")
    with work_budget():
        graph = Graph(subtracted(*networks), _interval(on))
        size, point = max(graph.peak(1), graph.peak(-1))
        outputs = (list(map(to_fraction, network.evaluate([point]))) for network in networks)
        return Difference(to_fraction(point), *outputs) if size else None
