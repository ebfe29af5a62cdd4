"""The mean of an output from the means of the last hidden layer, which may be far narrower."""

from collections.abc import Sequence
from functools import lru_cache

from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.errors import Rejected
from exactgen.kernel.facts import Measured
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Record
from exactgen.kernel.rules import only

_LONGEST = 512  # bits; a longer mean is rounded outward


@lru_cache(maxsize=1)
def _means(law: Pushforward) -> Sequence[Enclosure]:
    """E[A·h + b] = A·E[h] + b."""
    last, hidden = law.network.layers[-1], [one.shortened(_LONGEST) for one in law.hidden.mean()]
    spend(12 * len(last.entries), _LONGEST + last.bits)
    means = list(map(Enclosure.exactly, last.bias))
    for row, column, weight in last.entries:
        means[row] += hidden[column] * weight
    return means


def mean(about: Sequence[Object], claim: Record) -> Measured:
    law = only(about, Pushforward, claim)
    axis = claim.integer("axis", 0, law.dimension - 1)
    if law.network.squash:
        raise Rejected(f"{claim.place}: the last layer is not affine, since {law.network.squash.function} follows it")
    return Measured(_means(law)[axis], f"the mean of coordinate {axis + 1} of {{0}}")
