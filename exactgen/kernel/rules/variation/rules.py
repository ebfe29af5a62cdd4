"""The total variation distance: the largest |μ(A) − ν(A)|, which is 1 minus the mass that the laws share."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure
from exactgen.kernel.errors import Malformed
from exactgen.kernel.facts import Measured
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import two_laws
from exactgen.kernel.rules.variation.pairs import by_cells, by_parts


def _measured(found: Enclosure) -> Measured:
    return Measured(Enclosure(max(found.lower, ZERO), min(found.upper, ONE)), "the total variation between {0} and {1}")


def any_laws(about: Sequence[Object], witness: Record) -> Measured:
    two_laws(about, witness)
    return _measured(Enclosure(ZERO, ONE))


def parts(about: Sequence[Object], witness: Record) -> Measured:
    return _measured(by_parts(*two_laws(about, witness)))


def cells(about: Sequence[Object], witness: Record) -> Measured:
    count, tolerance = witness.integer("cells", 1), witness.rational("tolerance")
    if tolerance <= 0:
        raise Malformed(f"{witness.at('tolerance')}: expected a positive number")
    return _measured(by_cells(*two_laws(about, witness), count, tolerance))
