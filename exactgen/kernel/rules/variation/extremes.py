"""Total variation lies between 0, for one law, and 1, for laws that share no mass."""

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure
from exactgen.kernel.errors import Rejected
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import either_order
from exactgen.kernel.rules.variation import bounds_tv
from exactgen.kernel.views import Continuous, Recipe, Singular


def are_alike(first: Law, second: Law) -> bool:
    return first is second or (
        first.offers(Recipe) and second.offers(Recipe) and first.view(Recipe) == second.view(Recipe)
    )


@bounds_tv
def any_laws(first: Law, second: Law, witness: Record) -> Enclosure:
    return Enclosure(ZERO, ONE)


@bounds_tv
def alike(first: Law, second: Law, witness: Record) -> Enclosure:
    if not are_alike(first, second):
        raise Rejected(f"{witness.place}: the two laws are not written alike")
    return Enclosure.exactly(0)


@bounds_tv
def singular(first: Law, second: Law, witness: Record) -> Enclosure:
    """A set of no volume holds all of one law and none of the other."""
    either_order(first, second, Singular, Continuous, witness)
    return Enclosure.exactly(1)
