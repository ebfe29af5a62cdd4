"""The least value that any output of a one-input network takes, on an interval or the whole line."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.networks.graphs import Graph, interval_in_words, read_interval
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Object
from exactgen.kernel.quantities import Measured, no_witness, only
from exactgen.kernel.records import Record


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    no_witness(claim, witnesses)
    graph = Graph(only(about, Network, claim), on := read_interval(claim))
    return Measured(Enclosure.exactly(-graph.supremum(-1)), f"the least output of {{0}} {interval_in_words(on)}")
