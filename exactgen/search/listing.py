"""How many translates of a folded curve are worth listing one by one."""

from collections.abc import Iterable

from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.objects import Law
from exactgen.kernel.views import Curve

MAX_LISTED = 1 << 19


def listed_pieces(strands: Iterable[Strand]) -> int:
    """How many more pieces there are once the translates are listed."""
    return sum((strand.copies - 1) * (len(strand.times) - 1) for strand in strands)


def is_listable(*laws: Law) -> bool:
    """True unless some are curves that, together, fold too often."""
    return sum(listed_pieces(law.view(Curve).strands) for law in laws if law.offers(Curve)) <= MAX_LISTED
