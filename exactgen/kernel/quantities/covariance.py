"""The covariance of two outputs of a network."""

from collections.abc import Sequence

from exactgen.kernel.laws.averages import covariance
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import Object
from exactgen.kernel.quantities import Measured, no_witness, only
from exactgen.kernel.records import Record, integer


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    no_witness(claim, witnesses)
    law = only(about, Pushforward, claim)
    a, b = (integer(axis, claim.at("axes"), 0, law.dimension - 1) for axis in claim.sequence("axes", 2))
    return Measured(covariance(law, a, b), f"the covariance of coordinates {a + 1} and {b + 1} of {{0}}")
