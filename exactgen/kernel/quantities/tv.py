"""The total variation distance: the largest |μ(A) − ν(A)|, which is 1 minus the mass that the laws share."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.objects import Law, Object, expect_law
from exactgen.kernel.quantities import Measured, exactly_these
from exactgen.kernel.records import Record
from exactgen.kernel.rules.variation.pairs import by_cells, by_parts


def _enclose(first: Law, second: Law, witness: Record) -> Enclosure:
    with witness:
        if witness.choice("method", ("parts", "cells")) == "parts":
            return by_parts(first, second)
        cells, tolerance = witness.integer("cells", 1), witness.rational("tolerance")
        if tolerance <= 0:
            raise Malformed(f"{witness.at('tolerance')}: expected a positive number")
        return by_cells(first, second, cells, tolerance)


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    first, second = (expect_law(law, claim.at("of")) for law in exactly_these(about, 2, claim))
    if first.dimension != second.dimension:
        raise Rejected(f"{claim.place}: the laws have dimensions {first.dimension} and {second.dimension}")
    found = [Enclosure(ZERO, ONE), *(_enclose(first, second, witness) for witness in witnesses)]
    tightest = Enclosure(max(one.lower for one in found), min(one.upper for one in found))
    return Measured(tightest, "the total variation between {0} and {1}")
