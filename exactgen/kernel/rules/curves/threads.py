"""A mesh that follows a plane curve which goes from left to right.

Horizontal lines cut the plane into rows. A thread runs from the bottom line to the top one: along a part of the curve
that rises or falls, and vertically beyond it. A post is a vertical thread without mass. Two neighbouring threads and a
row enclose a trapezoid, in which the histogram's density is constant.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ZERO, Q, distinct, longest_bits, total
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.polylines import Polyline, differences
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import MAX_BITS, room_for, spend, within
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import either_order
from exactgen.kernel.views import Segments

Point = tuple[Q, Q]
Piece = tuple[Point, Point, Q]  # from left to right, and its mass
MAX_TRAPEZOIDS = 1 << 20


class Mesh(NamedTuple):
    heights: Sequence[Q]
    xs: Sequence[Sequence[Q]]  # xs[j][i] is where thread i meets line j; it never decreases with i
    masses: Sequence[Sequence[Q]]  # masses[j][i] lies evenly on thread i in row j
    densities: Sequence[Sequence[Q]]  # densities[j][i] is the histogram's, between threads i and i + 1 in row j
    moved: Q  # at least W1 from the curve to the masses on the threads
    longest: int  # about the most bits in a product of its numbers


def pieces_between(curve: Segments, posts: Sequence[Q]) -> list[Piece]:
    """The curve from left to right, cut at the posts."""
    pieces: list[Piece] = []
    segments = ((min(ends), max(ends), mass) for mass, ends in curve.segments)
    for x, right, y, last, mass in sorted((a[0], b[0], a[1], b[1], mass) for a, b, mass in segments):
        if pieces and x < pieces[-1][1][0]:
            raise Rejected("two parts of the curve lie above one another")
        cuts = posts[bisect_right(posts, x) : bisect_left(posts, right)]
        spend(40 * (1 + len(cuts)), longest_bits([x, y, right, last, mass, *cuts]))
        line = Polyline([x, right], [y, last])
        for start, end in pairwise([(x, y), *((cut, line(cut)) for cut in cuts), (right, last)]):
            pieces.append((start, end, mass * (end[0] - start[0]) / (right - x) if cuts else mass))
    return pieces


def _snapped(pieces: Sequence[Piece], heights: Sequence[Q]) -> Iterator[tuple[Piece, Q]]:
    """Each piece with its ends on two different lines, and at least what that move costs."""
    borders = [(low + high) / 2 for low, high in pairwise(heights)]
    for (left, a), (right, b), mass in pieces:
        first, last = bisect_right(borders, a), bisect_right(borders, b)
        if first == last:  # the right end goes to the next nearest line
            last = min((j for j in (first - 1, first + 1) if 0 <= j < len(heights)), key=lambda j: abs(heights[j] - b))
        start, end = heights[first], heights[last]
        yield ((left, start), (right, end), mass), mass * (abs(start - a) + abs(end - b)) / 2


def _threads(pieces: Sequence[Piece], posts: Sequence[Q]) -> list[list[Piece]]:
    """A piece continues the thread before it if it starts at its end, and goes the same way."""
    waiting = [[((x, ZERO), (x, ZERO), ZERO)] for x in reversed(posts)]
    threads: list[list[Piece]] = []
    for start, end, mass in pieces:
        while waiting and waiting[-1][0][0][0] <= start[0]:
            threads.append(waiting.pop())
        before, reached, _ = threads[-1][-1]
        if reached == start and (reached[1] - before[1]) * (end[1] - start[1]) > 0:
            threads[-1].append((start, end, mass))
        else:
            threads.append([(start, end, mass)])
    return threads + waiting[::-1]


def _sampled(thread: Sequence[Piece], heights: Sequence[Q]) -> tuple[Sequence[Q], list[Q]]:
    """Its x on each line, and its mass in each row."""
    xs, ys = zip(thread[0][0], *(end for _, end, _ in thread), strict=True)
    order = 1 if ys[0] < ys[-1] else -1
    levels = list(accumulate((mass for _, _, mass in thread[::order]), initial=ZERO))
    places, below = (Polyline(ys[::order], values).at(heights) for values in (xs[::order], levels))
    return places, list(differences(below))


def mesh_of(curve: Segments, target: Histogram, heights: Sequence[Q], posts: Sequence[Q]) -> Mesh:
    """The histogram's edges are lines and posts too, and there is a post at each end of the curve."""
    across, up = target.edges
    reach = [x for _, ends in curve.segments for x, _ in ends]
    heights, posts = distinct(heights, up), distinct(posts, across, [min(reach), max(reach)])
    pieces, moves = zip(*_snapped(pieces_between(curve, posts), heights), strict=True)
    threads = _threads(pieces, posts)
    within(size := len(threads) * len(heights), MAX_TRAPEZOIDS, "trapezoids")
    numbers = [number for start, end, mass in pieces for number in (*start, *end, mass)]
    within(longest := 4 * longest_bits([*numbers, *heights, *posts, Q(target.total)]), MAX_BITS, "bits in a mesh")
    room_for(2 * size, longest)
    xs, masses = zip(*(_sampled(thread, heights) for thread in threads), strict=True)
    columns, densities = [bisect_right(across, thread[0][0][0]) for thread in threads[:-1]], []
    for low in heights[:-1]:
        cells = [ZERO] * (len(across) + 1)  # the first and the last are outside
        if 0 < (row := bisect_right(up, low)) < len(up):
            scale, weights = target.total * (up[row] - up[row - 1]), target.weights[:, row - 1].tolist()
            cells[1:-1] = [weight / (scale * side) for weight, side in zip(weights, differences(across), strict=True)]
        densities.append([cells[column] for column in columns])
    lines, rows = list(zip(*xs, strict=True)), list(zip(*masses, strict=True))
    return Mesh(heights, lines, rows, densities, total(moves).upper, longest)


def read_mesh(first: Law, second: Law, ground: str, witness: Record) -> Mesh:
    if first.dimension != 2 or ground != "l2":
        raise Rejected(f"{witness.place}: this rule is for the plane, under l2")
    curve, target = either_order(first, second, Segments, Histogram, witness)
    return mesh_of(curve, target, witness.rationals("heights"), witness.rationals("posts"))
