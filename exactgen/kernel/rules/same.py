"""Two descriptions of one law are at distance zero."""

from exactgen.kernel.errors import Rejected
from exactgen.kernel.numbers import ZERO
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules import Bounds
from exactgen.kernel.variation import written_alike


def bound(first: Law, second: Law, ground: str, witness: Record) -> Bounds:
    if not written_alike(first, second):
        raise Rejected(f"{witness.place}: the two laws are not shown to be the same")
    return Bounds(ZERO, ZERO)
