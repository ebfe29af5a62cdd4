"""W1 on a line: the exact rule, with the precision that the gap needs, or a coarser law where that is out of reach."""

from collections.abc import Iterator
from contextlib import suppress

from exactgen.kernel.arithmetic.numbers import LONG, PRECISION, Q, round_down
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.facts import Witness
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.lines.area import MAX_PRECISION
from exactgen.kernel.rules.lines.lines import with_fewer_copies
from exactgen.kernel.views import Curve, Simplices
from exactgen.search.evidence import Evidence
from exactgen.search.listing import MAX_LISTED, is_listable, listed_pieces

FINEST = 400  # a spacing is at least 2^−FINEST of the law's width


def _has_long_numbers(law: Law) -> bool:
    """Are its triangles' denominators so many that the sum would be rounded in any case?"""
    denominators = (
        set() if law.offers(Curve) else {simplex.mass.denominator for simplex in law.view(Simplices).simplices}
    )
    return sum(denominator.bit_length() for denominator in denominators) > LONG


def _spacings(networks: list[Law], powers: range) -> Iterator[Witness]:
    """Ever finer, while the translates that are left can be listed."""
    width = max(high - low for law in networks for low, high in law.bounding_box())
    strands = [strand for law in networks if law.offers(Curve) for strand in law.view(Curve).strands]
    for power in powers:
        spacing = round_down(width or Q(1), 1) / 2**power
        if listed_pieces(with_fewer_copies(strand, spacing)[0] for strand in strands) > MAX_LISTED // 4:
            return
        yield {"rule": "line", "spacing": str(spacing)}


def line_witnesses(first: Law, second: Law) -> Iterator[Witness]:
    networks = [law for law in (first, second) if law.offers(Curve) or law.offers(Simplices)]
    if not all(map(is_listable, networks)):
        yield {"rule": "moments"}
        yield from _spacings(networks, range(1, FINEST, 3))
        return
    if any(map(_has_long_numbers, networks)):
        yield from _spacings(networks, range(32, 33))
    yield {"rule": "line"}
    precision = PRECISION
    while (precision := 4 * precision) <= MAX_PRECISION:
        yield {"rule": "line", "bits": precision}


def line_evidence(first: Law, second: Law, ground: str, gap: Q) -> Evidence:
    evidence = Evidence(first, second, ground)
    with suppress(LimitExceeded):
        for witness in line_witnesses(first, second):
            evidence.add(witness)
            if evidence.meets(gap):
                return evidence
    evidence.add({"rule": "moments"})
    return evidence
