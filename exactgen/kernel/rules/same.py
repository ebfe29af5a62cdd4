"""Laws at total variation zero are one law, so W1 is zero."""

from exactgen.kernel.arithmetic.numbers import ZERO
from exactgen.kernel.errors import Rejected
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules import Bounds
from exactgen.kernel.rules.variation.pairs import by_parts


def bound(first: Law, second: Law, ground: str, witness: Record) -> Bounds:
    if by_parts(first, second).upper != 0:
        raise Rejected(f"{witness.place}: the two laws are not shown to be the same")
    return Bounds(ZERO, ZERO)
