"""The largest weight or bias of a network, in absolute value."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.objects import Object
from exactgen.kernel.quantities import Measured, exactly_these, no_witness
from exactgen.kernel.records import Record
from exactgen.kernel.rules.classes import largest_weight, plain_network


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    no_witness(claim, witnesses)
    network = plain_network(exactly_these(about, 1, claim)[0], claim.at("of"))
    return Measured(Enclosure.exactly(largest_weight(network.layers)), "the largest weight or bias of {0}")
