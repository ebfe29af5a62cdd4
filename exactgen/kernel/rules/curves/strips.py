"""A curve against a histogram: redraw it across narrow strips, then compare what results with the histogram.

A point's strip depends on its place and on the curve's direction there. So the bounds are integrals over the curve,
and how it was folded or is cut here affects only the time taken.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, product
from math import lcm, prod

from exactgen.kernel.arithmetic.numbers import HALF, ONE, ZERO, Enclosure, Q, bits
from exactgen.kernel.geometry.polylines import Polyline
from exactgen.kernel.geometry.profiles import Profile
from exactgen.kernel.geometry.rescaled import Rescaled
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import MAX_FAMILIES, spend, within
from exactgen.kernel.objects import Box, Law
from exactgen.kernel.records import Record, integer, sequence
from exactgen.kernel.rules.curves.blocks import MAX_STRIDE, Blocks, Comb, Move, read_blocks, redraw_cost
from exactgen.kernel.rules.curves.columns import Column, carrying_cost, diameter, histogram_columns
from exactgen.kernel.rules.curves.zigzag import zigzag_bound
from exactgen.kernel.rules.distances import between, bounds_w1, either_order
from exactgen.kernel.views import Curve

Falling = Sequence[set[int]]  # per axis, the blocks in whose even strips the next coordinate falls


def _reach(run: Strand, axis: int, drifts: Sequence[Q]) -> tuple[Q, Q]:
    """The range of a monotone coordinate, if step i moves it by drifts[i]."""
    low, high = sorted((run.coordinates[axis][0], run.coordinates[axis][-1]))
    reaches = [(count - 1) * drift for drift, (_, count) in zip(drifts, run.steps, strict=True)]
    return low + sum(r for r in reaches if r < 0), high + sum(r for r in reaches if r > 0)


def _parted(run: Strand, axis: int, drifts: Sequence[Q], border: Q) -> list[Strand]:
    """Smaller runs, if that coordinate starts below the border and some mass lies at or beyond it."""
    (low, high), xs = _reach(run, axis, drifts), run.coordinates[axis]
    if high < border or (high == border and xs[0] != xs[-1]):
        return []
    if not any(drifts):
        return run.cut_at(axis, border)
    index = max(range(len(drifts)), key=lambda i: abs(drifts[i]) * (run.steps[i][1] - 1))
    return run.cut_step(index, drifts[index], low - border, high - border)


def _moves(run: Strand, widths: Sequence[Q]) -> dict[int, Move]:
    """The steps that can stay folded: each leaves y alone and goes a few pairs of strips along an axis of its own."""
    moves: dict[int, Move] = {}
    for index in sorted(range(len(run.steps)), key=lambda index: -run.steps[index][1]):
        *across, rise = run.steps[index][0]
        strides = [2 * int((x + width) // (2 * width)) for x, width in zip(across, widths, strict=True)]
        (axis, stride), *others = [move for move in enumerate(strides) if move[1]] or [(0, 0)]
        is_taken = stride and any(along == axis and by for along, by in moves.values())
        if not (rise or others or is_taken or abs(stride) > MAX_STRIDE):
            moves[index] = (axis, stride)
    return moves


def _assigned(run: Strand, blocks: Blocks, falling: Falling) -> Comb | list[Strand]:
    """The comb of a run whose coordinates are all monotone; or, if it is none, smaller runs to try again."""
    spend((100 + 40 * len(run.steps)) * len(run.coordinates), bits(run.mass) + bits(run.coordinates[0][-1]))
    block = 0
    for axis, cuts in enumerate(blocks.edges):
        drifts = [step[axis] for step, _ in run.steps]
        after = bisect_right(cuts, _reach(run, axis, drifts)[0], 1, len(cuts) - 1)
        if after < len(cuts) - 1 and (parts := _parted(run, axis, drifts, cuts[after])):
            return parts
        block = block * (len(cuts) - 1) + after - 1
    sides = blocks.first_strip(block)
    kept = _moves(run, [width for _, width in sides])
    if len(kept) < len(run.steps):
        return list(run.unfolded(keep=sorted(kept)))
    moves, firsts = [kept[index] for index in sorted(kept)], []
    changes = [values[-1] - values[0] for values in run.coordinates]
    for axis, (edge, width) in enumerate(sides):
        parity = int((changes[axis] * changes[axis + 1] < 0) != (block in falling[axis]))
        steps = zip(run.steps, moves, strict=True)
        drifts = [step[axis] - (stride * width if along == axis else 0) for (step, _), (along, stride) in steps]
        first = 2 * int(((_reach(run, axis, drifts)[0] - edge) / width - parity + HALF) // 2) + parity
        if parts := _parted(run, axis, drifts, edge + (first + 1 + HALF) * width):
            return parts
        firsts.append(first)
    return blocks.comb(run, block, firsts, moves)


def _combs(curve: Curve, blocks: Blocks, falling: Falling) -> Iterator[Comb]:
    pending = [run for strand in curve.strands for run in strand.monotone_runs(everywhere=True)]
    made = len(pending)
    while pending:
        within(made, MAX_FAMILIES, "families of segments")
        if isinstance(outcome := _assigned(pending.pop(), blocks, falling), list):
            pending += outcome
            made += len(outcome) - 1
        else:
            yield outcome


def _residues(rows: Sequence[tuple[int, int, int]]) -> list[list[tuple[Q, tuple[Q, Q]]]]:
    """Renumber the strips of one axis, so that each row (lowest, stride, number) is a few intervals with their shares.

    Strip q·period + r gets the number r·span + q, and `span` exceeds the range of q.
    """
    period = lcm(*(stride for _, stride, _ in rows))
    span = max(low + stride * number for low, stride, number in rows) - min(low for low, _, _ in rows) + 1
    spend(20 * period * len(rows), span.bit_length())
    found: list[list[tuple[Q, tuple[Q, Q]]]] = [[] for _ in rows]
    for intervals, (low, stride, number) in zip(found, rows, strict=True):
        for k in range(min(number, period // stride)):
            (q, r), length = divmod(low + k * stride, period), -((k - number) // (period // stride))
            intervals.append((Q(length, number), (Q(r * span + q), Q(r * span + q + length))))
    return found


def _mismatch(combs: Sequence[Comb], count: int, wanted: Profile, axes: int) -> Iterator[tuple[Q, Column]]:
    """The combs of one block minus its share of the histogram, as signed columns over the renumbered strips."""
    rows = (
        [(0, 1, count), *((comb.lowest[axis], comb.teeth[axis].stride, comb.teeth[axis].number) for comb in combs)]
        for axis in range(axes)
    )
    signed = [(-ONE, wanted), *((comb.run.mass, Profile(comb.run.coordinates[-1], comb.run.times)) for comb in combs)]
    for (factor, profile), *sides in zip(signed, *map(_residues, rows), strict=True):
        within(boxes := prod(map(len, sides)), MAX_FAMILIES, "families of strips")
        spend(20 * axes * boxes)
        for box in product(*sides):
            yield prod((share for share, _ in box), start=factor), Column(tuple(side for _, side in box), profile)


def _ridge(column: Profile, width: Q, is_falling: bool) -> Polyline | None:
    """Where a curve that matches the column crosses each height, measured from the middle of an even strip."""
    if not column.mass:
        return None
    spend(3 * len(column.levels), bits(column.mass) + bits(width))
    half = -width / 2 if is_falling else width / 2
    return Polyline(column.knots, Rescaled(column.levels, 2 * half / column.mass, -half))


def _read_falling(witness: Record, blocks: Blocks) -> Falling:
    axes, place = blocks.target.dimension - 1, witness.at("falling")
    lists = [sequence(row, place) for row in witness.sequence("falling", axes)] if "falling" in witness else [[]] * axes
    spend(sum(map(len, lists)))
    return [{integer(block, place, 0, blocks.size - 1) for block in row} for row in lists]


def matched(
    curve: Curve, target: Histogram, witness: Record, ground: str
) -> tuple[list[Comb], Sequence[Box], Q, Callable[[], Q]]:
    """The combs and their bases; W1 from the redrawn curve to the target, or more; and W1 from the curve, or less."""
    blocks = read_blocks(target, witness)
    falling, axes = _read_falling(witness, blocks), target.dimension - 1
    combs, wanted = list(_combs(curve, blocks, falling)), [profile for _, profile in histogram_columns(target)]
    if blocks.are_cells:
        cells = (
            cell for column in wanted for cell in zip(pairwise(column.knots), pairwise(column.levels), strict=True)
        )
        wanted = [Profile(heights, [ZERO, above - below]) for heights, (below, above) in cells]
    groups: list[list[Comb]] = [[] for _ in wanted]
    for comb in combs:
        groups[comb.block].append(comb)
    bases = [tuple((t.left, t.left + t.width * (t.stride * (t.number - 1) + 1)) for t in comb.teeth) for comb in combs]
    across = diameter([*bases, target.bounding_box()[:-1]], ground)
    ceiling = max(target.edges[-1][-1], *(comb.run.coordinates[-1][-1] for comb in combs))
    carried = ZERO
    for block, (group, profile) in enumerate(zip(groups, wanted, strict=True)):
        carried += carrying_cost(list(_mismatch(group, blocks.count(block), profile, axes)), ceiling, across)

    def lower() -> Q:
        if axes > 1 or blocks.are_cells:
            return ZERO
        ridges = [_ridge(column, blocks.first_strip(i)[0][1], i in falling[0]) for i, column in enumerate(wanted)]
        return zigzag_bound(list(filter(None, groups)), ridges, wanted, blocks, ground)

    return combs, bases, carried, lower


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    combs, _, carried, lower = matched(*either_order(first, second, Curve, Histogram, witness), witness, ground)
    return between(lower(), redraw_cost(combs, ground) + carried)
