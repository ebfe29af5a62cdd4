"""The total mass of the atoms of a curve's law: the share of the noise on which the network is constant."""

from collections.abc import Sequence
from itertools import pairwise

from exactgen.kernel.arithmetic.numbers import total
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import Object
from exactgen.kernel.quantities import Measured, no_witness, only
from exactgen.kernel.records import Record


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    no_witness(claim, witnesses)
    masses = []
    for strand in only(about, Pushforward, claim).strands:
        strand.pay(3)
        pieces = zip(pairwise(strand.times), pairwise(zip(*strand.coordinates, strict=True)), strict=True)
        masses += [strand.mass * (end - start) for (start, end), (here, there) in pieces if here == there]
    return Measured(total(masses), "the mass of the atoms of {0}")
