"""The sizes of a network, as in Definition 1.1 of Perekrestenko, Müller and Bölcskei."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.facts import Measured
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Record
from exactgen.kernel.rules import only


def depth(about: Sequence[Object], claim: Record) -> Measured:
    """The number of affine layers of a network."""
    return Measured(Enclosure.exactly(only(about, Network, claim).depth), "the depth of {0}")


def width(about: Sequence[Object], claim: Record) -> Measured:
    """The most neurons in any layer of a network, its input and output included."""
    return Measured(Enclosure.exactly(only(about, Network, claim).width), "the width of {0}")


def connectivity(about: Sequence[Object], claim: Record) -> Measured:
    """The number of non-zero weights and biases of a network."""
    return Measured(Enclosure.exactly(only(about, Network, claim).connectivity), "the connectivity of {0}")
