"""The largest difference between two one-input networks, in any output, on an interval or the whole line."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.errors import Rejected
from exactgen.kernel.networks.graphs import Graph, interval_in_words, read_interval
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.wiring import subtracted
from exactgen.kernel.objects import Object, expect
from exactgen.kernel.quantities import Measured, exactly_these, no_witness
from exactgen.kernel.records import Record


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    no_witness(claim, witnesses)
    first, second = (expect(found, Network, claim.at("of")) for found in exactly_these(about, 2, claim))
    if (first.inputs, first.outputs) != (second.inputs, second.outputs):
        raise Rejected(f"{claim.place}: the networks differ in their numbers of inputs or outputs")
    graph = Graph(subtracted(first, second), on := read_interval(claim))
    largest = max(graph.supremum(1), graph.supremum(-1))
    return Measured(
        Enclosure.exactly(largest), f"the largest difference between {{0}} and {{1}} {interval_in_words(on)}"
    )
