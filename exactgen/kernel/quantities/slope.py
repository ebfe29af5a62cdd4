"""The Lipschitz constant of a one-input network, on an interval or the whole line, under a norm on its outputs."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.norms import GROUNDS
from exactgen.kernel.networks.graphs import Graph, interval_in_words, read_interval
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Object
from exactgen.kernel.quantities import Measured, no_witness, only
from exactgen.kernel.records import Record


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    no_witness(claim, witnesses)
    on, ground = read_interval(claim), claim.choice("ground", GROUNDS)
    found = Graph(only(about, Network, claim), on).slope(ground)
    return Measured(found, f"the Lipschitz constant ({ground}) of {{0}} {interval_in_words(on)}")
