"""A mixture of segments in the one form that depends on its law alone, however it was folded, cut or retraced."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter, sub

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, bits, longest_bits
from exactgen.kernel.geometry.simplices import Simplex
from exactgen.kernel.limits import spend

_Point = tuple[Q, ...]
_Placed = tuple[list[Q], int, _Point, _Point, Q]  # the line, its first moving axis, the two ends in order, the mass


def _placed(segment: Simplex) -> _Placed:
    """A line is named by its direction, with 1 on its first moving axis, and its point with 0 there."""
    start, end = sorted(segment.vertices)
    direction, base = list(map(sub, end, start)), list(start)
    for axis, run in enumerate(direction):
        if run:
            direction[axis], base[axis] = ONE, ZERO
            for later in range(axis + 1, len(base)):
                direction[later] /= run
                base[later] -= start[axis] * direction[later]
            return direction + base, axis, start, end, segment.mass
    return direction + base, 0, start, end, segment.mass


def _on_one_line(parts: Sequence[_Placed]) -> Iterator[Simplex]:
    _, axis, start, end, mass = parts[0]
    if len(parts) == 1 or start == end:
        for part in parts[1:]:
            spend(1, bits(mass := mass + part[-1]))
        yield Simplex(mass, (start, end))
        return
    jumps, density, before = [], ZERO, ZERO
    for _, _, start, end, mass in parts:
        jump = mass / (end[axis] - start[axis])
        jumps += [(start[axis], start, jump), (end[axis], end, -jump)]
    for place, here in groupby(sorted(jumps, key=itemgetter(0)), itemgetter(0)):
        for _, end, jump in here:  # noqa: B007
            spend(4, bits(density := density + jump))
        if density != before:
            if before:
                yield Simplex(before * (place - start[axis]), (start, end))
            start, before = end, density


def maximal(segments: Sequence[Simplex]) -> list[Simplex]:
    """The atoms, and the longest segments of constant positive density, line by line. Masses must be positive."""
    numbers = [x for mass, (start, end) in segments for x in (mass, *start, *end)]
    spend(12 * len(numbers), 2 * longest_bits(numbers))
    lines = groupby(sorted(map(_placed, segments), key=itemgetter(0)), itemgetter(0))
    return [segment for _, parts in lines for segment in _on_one_line(list(parts))]
