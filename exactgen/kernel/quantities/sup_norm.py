"""The largest output of a network on a box, in absolute value."""

from collections.abc import Sequence

from exactgen.kernel.objects import Object
from exactgen.kernel.quantities import Measured, exactly_these, no_witness
from exactgen.kernel.records import Record
from exactgen.kernel.rules.classes import plain_network, read_box, sup_norm


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    no_witness(claim, witnesses)
    network = plain_network(exactly_these(about, 1, claim)[0], claim.at("of"))
    box, where = read_box(claim, network.inputs)
    return Measured(sup_norm(network, box), f"the sup norm of {{0}} on {where}")
