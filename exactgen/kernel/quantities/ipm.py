"""The integral probability metric of finitely many networks and their negatives: max_i |E_μ f_i − E_ν f_i|."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.errors import Rejected
from exactgen.kernel.objects import Object, expect_law
from exactgen.kernel.quantities import Measured, exactly_these, no_witness
from exactgen.kernel.records import Record
from exactgen.kernel.rules.classes import critics, largest, listed, magnitude
from exactgen.kernel.rules.classes.expectations import expectation


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    no_witness(claim, witnesses)
    first, second = (expect_law(law, claim.at("of")) for law in exactly_these(about[:2], 2, claim))
    if first.dimension != second.dimension:
        raise Rejected(f"{claim.place}: the laws have dimensions {first.dimension} and {second.dimension}")
    gaps = []
    for network in critics(about[2:], claim.at("of"), first.dimension):
        one, other = expectation(network, first), expectation(network, second)
        gaps.append(magnitude(Enclosure(one.lower - other.upper, one.upper - other.lower)))
    return Measured(largest(gaps), f"the IPM of the class {listed(2, len(about))} between {{0}} and {{1}}")
