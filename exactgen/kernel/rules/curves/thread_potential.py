"""A lower bound on W1 from a potential that is linear on four triangles in each trapezoid of a mesh of threads.

Between two threads runs a crest, where the potential may bend. Each half of the trapezoid is cut by a diagonal into a
triangle that stands on the lower line and one that hangs from the upper line. Both diagonals end at the crest's top.
"""

from collections.abc import Sequence
from itertools import pairwise, starmap
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, bits, longest_bits, round_down, sqrt
from exactgen.kernel.errors import Malformed
from exactgen.kernel.geometry.polylines import differences
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.curves.threads import read_mesh
from exactgen.kernel.rules.distances import at_least, bounds_w1

CREST_STEPS = 64  # across a gap
SUM_UNIT = Q(1, 1 << 128)


class _Line(NamedTuple):
    """The potential along one line, whose nodes are the threads and crests in turn."""

    xs: Sequence[Q]
    values: Sequence[Q]
    widths: Sequence[Q]
    slopes: Sequence[int]


def _line(threads: Sequence[Q], crests: Sequence[int], start: Q, slopes: Sequence[int]) -> _Line:
    xs = [threads[0]]
    for (left, right), crest in zip(pairwise(threads), crests, strict=True):
        xs += [left + (right - left) * crest / CREST_STEPS, right]
    widths, values = list(differences(xs)), [start]
    for width, slope in zip(widths, slopes, strict=True):
        spend(20, bits(values[-1]))  # the sum gathers the widths' denominators
        values.append(values[-1] + width * slope)
    return _Line(xs, values, widths, slopes)


def _row(lines: tuple[_Line, _Line], height: Q, masses: Sequence[Q], densities: Sequence[Q]) -> tuple[Q, Q]:
    """∫φ d(histogram − threads) over the row, or less; and the greatest squared gradient there."""
    (lower, upper), units, steepest = lines, 0, ZERO
    leans = [(b - a) / height for a, b in zip(lower.xs, upper.xs, strict=True)]
    rises = [(b - a) / height for a, b in zip(lower.values, upper.values, strict=True)]
    for k in range(len(lower.widths)):
        thread, crest, moment = k + k % 2, k + 1 - k % 2, ZERO
        for base, side, apex in (lower, crest, upper.values[crest]), (upper, thread, lower.values[thread]):
            if width := base.widths[k]:
                slope = base.slopes[k]
                steepest = max(steepest, (rises[side] - slope * leans[side]) ** 2 + slope * slope)
                moment += width * (base.values[k] + base.values[k + 1] + apex)
        units += int(moment * densities[k // 2] * height / 6 // SUM_UNIT)
    for mass, a, b in zip(masses, lower.values[::2], upper.values[::2], strict=True):
        units += int(-mass * (a + b) / 2 // SUM_UNIT)
    return units * SUM_UNIT, steepest


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    mesh = read_mesh(first, second, ground, witness)
    lines, gaps = len(mesh.heights), len(mesh.xs[0]) - 1
    crests = witness.int64s("crests", lines * gaps, CREST_STEPS).reshape(lines, -1)
    if crests.min() < 0:
        raise Malformed(f"{witness.at('crests')}: a crest lies between its threads")
    starts, slopes = witness.rationals("starts", lines), witness.int64s("slopes", 2 * lines * gaps).reshape(lines, -1)
    spend(110 * lines * gaps, mesh.longest + longest_bits(starts))
    along = map(_line, mesh.xs, crests.tolist(), starts, slopes.tolist())
    rows = zip(pairwise(along), differences(mesh.heights), mesh.masses, mesh.densities, strict=True)
    gains, squares = zip(*starmap(_row, rows), strict=True)
    if (gain := sum(gains, ZERO)) <= 0:
        return at_least(first, second, ground, ZERO)
    return at_least(first, second, ground, round_down(gain / sqrt(max(squares)).upper - mesh.moved))
