"""Total variation: 1 minus the mass that two laws share, on atoms, lines, planes and solid cells."""

from collections.abc import Callable, Sequence

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure
from exactgen.kernel.facts import Measured
from exactgen.kernel.objects import Law, Object
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import two_laws


def bounds_tv(bound: Callable[[Law, Law, Record], Enclosure]) -> Callable[[Sequence[Object], Record], Measured]:
    """A rule, from a function of (first, second, witness)."""

    def rule(about: Sequence[Object], witness: Record) -> Measured:
        found = bound(*two_laws(about, witness), witness)
        return Measured(
            Enclosure(max(found.lower, ZERO), min(found.upper, ONE)), "the total variation between {0} and {1}"
        )

    return rule
