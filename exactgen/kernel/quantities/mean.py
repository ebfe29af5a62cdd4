"""The mean of one coordinate of a law."""

from collections.abc import Sequence

from exactgen.kernel.objects import Object, expect_law
from exactgen.kernel.quantities import Measured, exactly_these, no_witness
from exactgen.kernel.records import Record


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    no_witness(claim, witnesses)
    law = expect_law(exactly_these(about, 1, claim)[0], claim.at("of"))
    axis = claim.integer("axis", 0, law.dimension - 1)
    return Measured(law.mean()[axis], f"the mean of coordinate {axis + 1} of {{0}}")
