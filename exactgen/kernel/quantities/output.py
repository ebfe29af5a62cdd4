"""One output of a network at a point."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.errors import Rejected
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Object
from exactgen.kernel.quantities import Measured, no_witness, only
from exactgen.kernel.records import Record


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    no_witness(claim, witnesses)
    network = only(about, Network, claim)
    if network.squash:
        raise Rejected(f"{claim.place}: a network that ends in {network.squash.function} has no rational outputs")
    point, index = claim.rationals("at", network.inputs), claim.integer("output", 0, network.outputs - 1)
    value = network.evaluate(point)[index]
    return Measured(Enclosure.exactly(value), f"output {index} of {{0}} at ({', '.join(map(str, point))})")
