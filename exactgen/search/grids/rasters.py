"""Drawing piecewise-affine laws on finer and finer rasters, until the move costs little beside their distance."""

from collections.abc import Sequence
from math import floor, prod
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.facts import Fact, Witness
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import MAX_CELLS
from exactgen.kernel.objects import Box, Law
from exactgen.kernel.rules.grids.difference import difference
from exactgen.kernel.rules.grids.lattice import MAX_SIDE
from exactgen.kernel.views import Simplices
from exactgen.search.evidence import Evidence, through
from exactgen.search.grids.drawing import Drawing, drawn
from exactgen.search.grids.refinement import proposed

_FIRST_BITS = 14  # the first raster has about 2^14 cells
_LAST_BITS = 40  # and no cell is shorter than 2^-40 of the whole


class _Drawing(NamedTuple):
    drawn: Drawing
    side: Q  # of a cell


def _frame(box: Box, side: Q) -> tuple[Box, list[int]]:
    """Whole cells around a box, aligned so that round numbers are edges; a flat axis gets one thin cell."""
    frame, shape = [], []
    for low, high in box:
        step = side / 16 if high - low < side / 16 else side
        first, last = floor(low / step), max(-floor(-high / step), floor(low / step) + 1)
        frame.append((first * step, last * step))
        shape.append(last - first)
    return tuple(frame), shape


def _fits(box: Box, side: Q) -> bool:
    shape = _frame(box, side)[1]
    return max(shape) <= MAX_SIDE and prod(shape) <= MAX_CELLS


def _drawn(law: Law, box: Box, side: Q, ground: str) -> _Drawing:
    return _Drawing(drawn(law, *_frame(box, side), ground), side)


def _redrawn(law: Law, box: Box, drawing: _Drawing, wanted: Q, ground: str) -> _Drawing:
    """Halve the cells until the move is as cheap as wanted. It falls like the side, or at best like its square."""
    while drawing.drawn.moved > wanted:
        halvings = max(1, int(drawing.drawn.moved // max(wanted, drawing.drawn.moved / 2**24)).bit_length() // 2)
        sides = (drawing.side / 2**count for count in range(halvings, 0, -1))
        if (side := next((side for side in sides if _fits(box, side)), None)) is None:
            break
        try:
            drawing = _drawn(law, box, side, ground)
        except LimitExceeded:
            break
    return drawing


def _joined(laws: Sequence[Law], drawings: Sequence[_Drawing], witnesses: Sequence[Witness], ground: str) -> Fact:
    def inner(first: Law, second: Law) -> Fact:
        evidence = Evidence(first, second, ground)
        for witness in witnesses:
            evidence.add(witness)
        return evidence.fact

    unused = iter(drawings)
    moves = [next(unused).drawn.fact(law) if law.offers(Simplices) else None for law in laws]
    return through(laws, moves, inner)


def through_rasters(first: Law, second: Law, ground: str, gap: Q, slack: Q, narrowest: Q) -> Fact:
    """For two networks' laws, or one and a histogram; the two must not be one and the same point.

    If the gap asks for bounds closer than `narrowest`, it is out of reach, and the dearest rasters are spared.
    """
    laws = [(law, law.bounding_box()) for law in (first, second) if law.offers(Simplices)]
    given = [law.view(Histogram) for law in (first, second) if not law.offers(Simplices)]
    sides = zip(*(box for _, box in laws), *(law.bounding_box() for law in given), strict=True)
    extent = max(max(a[1], b[1]) - min(a[0], b[0]) for a, b in sides)
    side = Q(2) ** (extent.numerator.bit_length() - extent.denominator.bit_length() - _FIRST_BITS // first.dimension)
    drawings = [_drawn(law, box, side, ground) for law, box in laws]
    resolution = 0
    while True:
        a, b = *(drawing.drawn.histogram for drawing in drawings), *given
        moved = sum((drawing.drawn.moved for drawing in drawings), ZERO)
        proposal = proposed(
            difference(a, b),
            ground,
            gap,
            slack + 2 * moved,
            resolution,
            lambda witnesses: [_joined([first, second], drawings, witnesses, ground)],  # noqa: B023
        )
        upper = proposal.upper + moved
        if upper - (proposal.lower - moved) + slack <= gap * upper:
            return _joined([first, second], drawings, proposal.witnesses, ground)
        if gap * proposal.upper < narrowest:
            slack = max(slack, 3 * narrowest)
        wanted = max(gap * max(proposal.upper, moved), slack, extent / 2**_LAST_BITS) / (4 * len(laws))
        finer = [_redrawn(*law, drawing, wanted, ground) for law, drawing in zip(laws, drawings, strict=True)]
        if all(new is old for new, old in zip(finer, drawings, strict=True)):
            return _joined([first, second], drawings, proposal.witnesses, ground)
        drawings, resolution = finer, proposal.resolution
