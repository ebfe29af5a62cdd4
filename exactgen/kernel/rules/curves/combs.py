"""A curve placed in vertical strips, and the redraw that spreads it evenly across them.

Write a point as (x, y), y being the last coordinate. Each cell of a histogram is cut into equal strips along
every axis of x. A comb is a strand whose translate k is assigned to the strip first + k·stride on each axis.
Any assignment is sound: a poor one only costs more.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import HALF, ZERO, Q, bits, round_up, sqrt
from exactgen.kernel.geometry.profiles import Profile, combined, integral_of_square
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import MAX_FAMILIES, spend, within
from exactgen.kernel.rules.curves.columns import Column

MAX_STRIDE = 4
SWEEP = 2  # the stride of a curve that goes up one strip and down the next
FEW = 8  # a longer stride is listed if it has at most this many translates: its combs may interlace with any others


class Teeth(NamedTuple):
    """On one axis, the intervals [left, left + width] + k·stride·width for 0 ≤ k < number."""

    left: Q
    width: Q
    stride: int
    number: int


Parts = dict[tuple[Teeth, ...], list[Profile]]


class Comb(NamedTuple):
    run: Strand  # y is monotone, and does not depend on k
    cell: tuple[int, ...]
    teeth: tuple[Teeth, ...]
    offsets: list[list[Q]]  # per axis, x minus the middle of its strip at each vertex, averaged over k
    scatter: list[Q]  # per axis, the variance over k of that offset


def cell_of(run: Strand, grid: Histogram) -> tuple[int, ...]:
    """The cell nearest to the point halfway between the ends of the first translate."""
    places = zip(run.coordinates, grid.edges, strict=True)
    return tuple(bisect_right(cuts, (x[0] + x[-1]) / 2, 1, len(cuts) - 1) - 1 for x, cuts in places)


def _strides(run: Strand, widths: Sequence[Q]) -> dict[int, tuple[int, int]]:
    """For each step that can stay folded, its axis and its signed stride there (0 if it keeps its strip)."""
    strides: dict[int, tuple[int, int]] = {}
    taken = set()
    for index in sorted(range(len(run.steps)), key=lambda index: -run.steps[index][1]):
        (*across, rise), count = run.steps[index]
        shifts = [int((4 * abs(x) + width) // (4 * width)) for x, width in zip(across, widths, strict=True)]
        axis = shifts.index(max(shifts))
        longest = MAX_STRIDE if count > FEW else SWEEP
        if rise or sum(shifts) > shifts[axis] or shifts[axis] > longest or (shifts[axis] and axis in taken):
            continue
        strides[index] = (axis, shifts[axis] if across[axis] > 0 else -shifts[axis])
        if shifts[axis]:
            taken.add(axis)
    return strides


def _combs(run: Strand, grid: Histogram, strips: Sequence[int]) -> Iterator[Comb]:
    cell, flat = cell_of(run, grid), 0
    for index, cells in zip(cell, grid.shape, strict=True):
        flat = flat * cells + index
    count = strips[flat % len(strips)]
    widths = [(cuts[i + 1] - cuts[i]) / count for cuts, i in zip(grid.edges[:-1], cell, strict=False)]
    spend(200 + 20 * len(widths) * len(run.steps), bits(widths[0]))
    strides = _strides(run, widths)
    if len(strides) < len(run.steps):
        for part in run.unfolded(keep=sorted(strides)):
            yield from _combs(part, grid, strips)
        return
    teeth, offsets, scatter = [], [], []
    for axis, width in enumerate(widths):
        xs, edge = run.coordinates[axis], grid.edges[axis][cell[axis]]
        left = edge + ((xs[0] + xs[-1]) / 2 - edge) // width * width
        middle, variance, row = left + width / 2, ZERO, Teeth(left, width, 1, 1)
        for index, (step, number) in enumerate(run.steps):
            stride = strides[index][1] if strides[index][0] == axis else 0
            drift = step[axis] - stride * width
            middle -= drift * (number - 1) / 2
            variance += drift * drift * (number * number - 1) / 12
            if stride:
                row = Teeth(left + min(stride, 0) * (number - 1) * width, width, abs(stride), number)
        teeth.append(row)
        offsets.append([x - middle for x in xs])
        scatter.append(variance)
    yield Comb(run, cell, tuple(teeth), offsets, scatter)


def place(strands: Sequence[Strand], grid: Histogram, strips: Sequence[int]) -> list[Comb]:
    """`strips` is one count for all cells, or one per cell with the last index running fastest."""
    combs = []
    for strand in strands:
        for run in strand.monotone_runs():
            for comb in _combs(run, grid, strips):
                combs.append(comb)
                within(len(combs), MAX_FAMILIES, "families of segments")
    return combs


def redraw_cost(combs: Sequence[Comb], ground: str) -> Q:
    """An upper bound on the mean distance moved when x is drawn afresh, uniformly in its strip.

    From offset v in a strip of width δ, the mean move is at most v²/δ + δ/4 (with equality inside the
    strip), and its mean square is v² + δ²/12.
    """
    along_axes = mean_square = ZERO
    for comb in combs:
        for teeth, offsets, scatter in zip(comb.teeth, comb.offsets, comb.scatter, strict=True):
            square = integral_of_square(comb.run.times, offsets) + scatter
            along_axes = _tidy(along_axes + comb.run.mass * (square / teeth.width + teeth.width / 4))
            mean_square = _tidy(mean_square + comb.run.mass * (square + teeth.width**2 / 12))
    return along_axes if ground == "l1" else min(along_axes, sqrt(mean_square).upper)


def _tidy(bound: Q) -> Q:
    """Keep a running upper bound exact while its numerator is short."""
    return round_up(bound) if bound.numerator.bit_length() > 4096 else bound


def _aligned(parts: Parts, axis: int) -> dict[tuple[Teeth, ...], Profile]:
    """Cut the combs that may interlace at the same periods, and add up those that then have the same teeth."""
    groups: dict[tuple[object, Q, int], list[tuple[Teeth, ...]]] = {}
    for teeth in sorted(parts):
        _, width, stride, number = teeth[axis]
        elsewhere = (teeth[:axis], teeth[axis + 1 :])
        groups.setdefault((elsewhere, width, stride if number > 1 else SWEEP), []).append(teeth)
    pieces: Parts = {}
    for (_, width, stride), group in groups.items():
        origin = group[0][axis].left
        starts = [(teeth[axis].left - origin) // (stride * width) for teeth in group]
        cuts = sorted({*starts, *(start + teeth[axis].number for start, teeth in zip(starts, group, strict=True))})
        for start, teeth in zip(starts, group, strict=True):
            left, _, _, number = teeth[axis]
            for first, end in pairwise(cuts[bisect_left(cuts, start) : bisect_right(cuts, start + number)]):
                spend(100, bits(width))
                row = Teeth(
                    left + (first - start) * stride * width, width, stride if end - first > 1 else 1, end - first
                )
                shares = (profile.scaled(Q(end - first, number)) for profile in parts[teeth])
                pieces.setdefault((*teeth[:axis], row, *teeth[axis + 1 :]), []).extend(shares)
    return {teeth: combined(profiles) for teeth, profiles in pieces.items()}


def redrawn(combs: Sequence[Comb]) -> tuple[list[Column], Q]:
    """The law after the redraw as solid columns, and the cost of making it solid.

    Combs that interlace and have the same profile are solid already. Any other has each tooth stretched
    over its whole period, which moves its mass by (stride − 1)·width/2 on average.
    """
    parts: Parts = {}
    for comb in combs:
        profile = Profile(comb.run.coordinates[-1], comb.run.times).scaled(comb.run.mass)
        parts.setdefault(comb.teeth, []).append(profile)
    cost = ZERO
    for axis in range(len(combs[0].teeth)):
        waiting, parts = _aligned(parts, axis), {}
        for teeth in sorted(waiting):
            if teeth not in waiting:
                continue
            profile = waiting.pop(teeth)
            before, (left, width, stride, number), after = teeth[:axis], teeth[axis], teeth[axis + 1 :]
            others = [(*before, Teeth(left + i * width, width, stride, number), *after) for i in range(1, stride)]
            if all(waiting.get(other) == profile for other in others):
                profile = profile.scaled(stride)
                for other in others:
                    del waiting[other]
            else:
                cost = _tidy(cost + profile.mass * (stride - 1) * width * HALF)
            solid = Teeth(left, width * stride * number, 1, 1)
            parts.setdefault((*before, solid, *after), []).append(profile)
    columns = [
        Column(tuple((row.left, row.left + row.width) for row in teeth), combined(profiles))
        for teeth, profiles in parts.items()
    ]
    return columns, cost
