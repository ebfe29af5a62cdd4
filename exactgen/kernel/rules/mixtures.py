"""W1 is convex: two mixtures with the same weights are no further apart than their parts are, on average."""

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure
from exactgen.kernel.errors import Rejected
from exactgen.kernel.facts import Fact
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import bounds_w1
from exactgen.kernel.views import Mixed


@bounds_w1
def part(first: Law, second: Law, ground: str, witness: Record, premise: Fact) -> Enclosure:
    """The mixtures differ only by having one law of the premise in the place of the other."""
    ours, theirs, share = first.view(Mixed).parts, second.view(Mixed).parts, ZERO
    if [weight for weight, _ in ours] != [weight for weight, _ in theirs]:
        raise Rejected(f"{witness.place}: the two mixtures have different weights")
    for (weight, one), (_, other) in zip(ours, theirs, strict=True):
        if one is not other:
            share += weight * Fact.about(premise, "w1", one, other, ground=ground).enclosure.upper
    return Enclosure(ZERO, share)
