"""The number of non-zero weights and biases of a network."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Object
from exactgen.kernel.quantities import Measured, no_witness, only
from exactgen.kernel.records import Record


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    no_witness(claim, witnesses)
    return Measured(Enclosure.exactly(only(about, Network, claim).connectivity), "the connectivity of {0}")
