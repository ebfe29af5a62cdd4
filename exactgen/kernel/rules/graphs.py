"""A network as a function: its values, and with one input its extremes and slope."""

from collections.abc import Sequence
from functools import lru_cache

from exactgen.kernel.arithmetic.norms import GROUNDS
from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.errors import Rejected
from exactgen.kernel.facts import Measured
from exactgen.kernel.networks.graphs import Graph, Interval, interval_in_words, read_interval
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.wiring import subtracted
from exactgen.kernel.objects import Object, expect
from exactgen.kernel.records import Record
from exactgen.kernel.rules import exactly_these, only


def output(about: Sequence[Object], claim: Record) -> Measured:
    """One output of a network at a point."""
    network = only(about, Network, claim)
    if network.squash:
        raise Rejected(f"{claim.place}: a network that ends in {network.squash.function} has no rational outputs")
    point, index = claim.rationals("at", network.inputs), claim.integer("output", 0, network.outputs - 1)
    value = network.evaluate(point)[index]
    return Measured(Enclosure.exactly(value), f"output {index} of {{0}} at ({', '.join(map(str, point))})")


def highest(about: Sequence[Object], claim: Record) -> Measured:
    """The greatest value that any output of a one-input network takes, on an interval or the whole line."""
    graph = Graph(only(about, Network, claim), on := read_interval(claim))
    return Measured(Enclosure.exactly(graph.supremum(1)), f"the greatest output of {{0}} {interval_in_words(on)}")


def lowest(about: Sequence[Object], claim: Record) -> Measured:
    """The least value that any output of a one-input network takes, on an interval or the whole line."""
    graph = Graph(only(about, Network, claim), on := read_interval(claim))
    return Measured(Enclosure.exactly(-graph.supremum(-1)), f"the least output of {{0}} {interval_in_words(on)}")


def slope(about: Sequence[Object], claim: Record) -> Measured:
    """The Lipschitz constant of a one-input network, on an interval or the whole line, under a norm on its outputs."""
    on, ground = read_interval(claim), claim.choice("ground", GROUNDS)
    found = Graph(only(about, Network, claim), on).slope(ground)
    return Measured(found, f"the Lipschitz constant ({ground}) of {{0}} {interval_in_words(on)}")


@lru_cache(maxsize=1)
def difference_graph(first: Network, second: Network, on: Interval) -> Graph:
    return Graph(subtracted(first, second), on)


def difference(about: Sequence[Object], claim: Record) -> Measured:
    """The largest difference between two one-input networks, in any output, on an interval or the whole line."""
    first, second = (expect(found, Network, claim.at("of")) for found in exactly_these(about, 2, claim))
    if (first.inputs, first.outputs) != (second.inputs, second.outputs):
        raise Rejected(f"{claim.place}: the networks differ in their numbers of inputs or outputs")
    graph = difference_graph(first, second, on := read_interval(claim))
    largest = max(graph.supremum(1), graph.supremum(-1))
    return Measured(
        Enclosure.exactly(largest), f"the largest difference between {{0}} and {{1}} {interval_in_words(on)}"
    )
