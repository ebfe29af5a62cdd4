"""The strips of a histogram, and combs: parts of a curve, each translate of which is assigned to one strip.

Write a point as (x, y), y being the last coordinate. A block is a column of the histogram, or a cell. Each is cut into
equal strips along every axis of x, numbered from 0; the numbers go on beyond its sides. Any assignment is sound.
"""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ZERO, Q, bits, round_up, sqrt
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.geometry.polylines import integral_of_square
from exactgen.kernel.geometry.profiles import Profile
from exactgen.kernel.geometry.rescaled import Rescaled
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import spend
from exactgen.kernel.records import Record

Move = tuple[int, int]  # a step of a run moves its strip along this axis, by this many strips
MAX_STRIDE = 8


class Teeth(NamedTuple):
    """On one axis, the intervals [left, left + width] + k·stride·width for 0 ≤ k < number."""

    left: Q
    width: Q
    stride: int
    number: int


class Comb(NamedTuple):
    run: Strand  # y rises strictly or is constant, and does not depend on k
    block: int
    lowest: list[int]  # per axis, the number of its leftmost strip
    teeth: tuple[Teeth, ...]
    offsets: list[Rescaled]  # per axis, x minus the middle of its strip at each vertex, averaged over k
    scatter: list[Q]  # per axis, the variance over k of that offset

    def profile(self) -> Profile:
        """The law of y, times the comb's mass."""
        return Profile(self.run.coordinates[-1], self.run.times).scaled(self.run.mass)


class Blocks:
    """Blocks are numbered with the last index running fastest."""

    def __init__(self, target: Histogram, counts: Sequence[int]) -> None:
        self.target, self.counts = target, counts
        self.are_cells = len(counts) > 1
        self.edges = target.edges if self.are_cells else target.edges[:-1]
        self.size = prod(len(cuts) - 1 for cuts in self.edges)

    def count(self, block: int) -> int:
        return self.counts[block if self.are_cells else 0]

    def first_strip(self, block: int) -> list[tuple[Q, Q]]:
        """The left end and the width of strip 0, on each axis of x."""
        count, sides = self.count(block), []
        for cuts in reversed(self.edges):
            block, index = divmod(block, len(cuts) - 1)
            sides.append((cuts[index], (cuts[index + 1] - cuts[index]) / count))
        return sides[::-1][: self.target.dimension - 1]

    def comb(self, run: Strand, block: int, firsts: Sequence[int], moves: Sequence[Move]) -> Comb:
        """Translate 0 goes to the strip `firsts`, and step i makes moves[i]. At most one moves along each axis."""
        lowest, teeth, offsets, scatter = [], [], [], []
        for axis, ((edge, width), first) in enumerate(zip(self.first_strip(block), firsts, strict=True)):
            spend(
                100 + 20 * len(moves) + len(run.times), bits(width) + bits(Q(first)) + bits(run.coordinates[axis][-1])
            )
            middle, variance, spacing, number = edge + first * width + width / 2, ZERO, 1, 1
            for (step, count), (along, stride) in zip(run.steps, moves, strict=True):
                drift = step[axis] - (stride * width if along == axis else 0)
                middle -= drift * (count - 1) / 2
                variance += drift * drift * (count * count - 1) / 12
                if along == axis and stride:
                    first, spacing, number = first + min(stride, 0) * (count - 1), abs(stride), count
            lowest.append(first)
            teeth.append(Teeth(edge + first * width, width, spacing, number))
            offsets.append(Rescaled(run.coordinates[axis], shift=-middle))
            scatter.append(variance)
        return Comb(run, block, lowest, tuple(teeth), offsets, scatter)


def read_blocks(target: Histogram, witness: Record) -> Blocks:
    if target.dimension < 2:
        raise Rejected(f"{witness.place}: strips need two dimensions or more")
    counts = witness.rationals("strips")
    if len(counts) not in (1, target.weights.size) or any(n < 1 or n.denominator != 1 for n in counts):
        raise Malformed(f"{witness.at('strips')}: expected one positive whole number, or one per cell")
    return Blocks(target, [int(count) for count in counts])


def redraw_moves(combs: Sequence[Comb]) -> tuple[Q, Q]:
    """Upper bounds on the mean l1 move and the mean squared move, when x is drawn afresh, uniformly in its strip.

    From offset v in a strip of width δ, the mean move is at most v²/δ + δ/4 (with equality inside the
    strip), and its mean square is v² + δ²/12.
    """
    along_axes = mean_square = ZERO
    for comb in combs:
        for teeth, offsets, scatter in zip(comb.teeth, comb.offsets, comb.scatter, strict=True):
            square = integral_of_square(comb.run.times, offsets) + scatter
            along_axes = tidy(along_axes + comb.run.mass * (square / teeth.width + teeth.width / 4))
            mean_square = tidy(mean_square + comb.run.mass * (square + teeth.width**2 / 12))
    return along_axes, mean_square


def redraw_cost(combs: Sequence[Comb], ground: str) -> Q:
    along_axes, mean_square = redraw_moves(combs)
    return along_axes if ground == "l1" else min(along_axes, sqrt(mean_square).upper)


def tidy(bound: Q) -> Q:
    """Keep a running upper bound exact while its numerator is short."""
    return round_up(bound) if bound.numerator.bit_length() > 4096 else bound
