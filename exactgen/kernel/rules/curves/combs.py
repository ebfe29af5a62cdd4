"""A curve against a histogram, where the witness lists the curve as combs, and gives each its strips."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from math import prod
from operator import itemgetter
from typing import Any

from exactgen.kernel.arithmetic.numbers import HALF, ZERO, Enclosure, Q, bits
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.geometry.polylines import Polyline
from exactgen.kernel.geometry.profiles import Profile, combined
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import MAX_FAMILIES, MAX_VERTICES, spend, within
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record, rationals
from exactgen.kernel.rules.curves.blocks import MAX_STRIDE, Blocks, Comb, Move, Teeth, read_blocks, redraw_cost, tidy
from exactgen.kernel.rules.curves.columns import Column, histogram_columns, transport_cost
from exactgen.kernel.rules.curves.zigzag import zigzag_bound
from exactgen.kernel.rules.distances import between, bounds_w1, either_order
from exactgen.kernel.views import Curve

Parts = dict[tuple[Teeth, ...], list[Profile]]


def _read_comb(record: Record, blocks: Blocks) -> Comb:
    d, steps = blocks.target.dimension, []
    moves: list[Move] = []
    with record:
        mass, times, firsts = record.rational("mass"), record.rationals("times"), record.rationals("first", d - 1)
        path = [rationals(values, record.at("path"), len(times)) for values in record.sequence("path", d)]
        if mass <= 0 or len(times) < 2 or any(first.denominator != 1 for first in firsts):
            raise Malformed(f"{record.place}: expected a positive mass, two vertices or more, and whole strip numbers")
        for step in record.records("steps"):
            with step:
                by, count = tuple(step.rationals("by", d)), step.rational("count")
                axis, stride = step.integer("axis", 0, d - 2), step.integer("stride", -MAX_STRIDE, MAX_STRIDE)
            if by[-1] or count < 2 or count.denominator != 1:
                raise Malformed(f"{step.place}: a step must leave the last coordinate alone, and count from 2 up")
            if stride and any(along == axis and other for along, other in moves):
                raise Malformed(f"{step.place}: only one step may move the strip along each axis")
            steps.append((by, int(count)))
            moves.append((axis, stride))
        block = record.integer("block", 0, blocks.size - 1)
    return blocks.comb(Strand(mass, times, path, steps), block, list(map(int, firsts)), moves)


def _net(entries: Sequence[Any], key: Callable[[Any], Any], mass: Callable[[Any], Q]) -> list[tuple[Any, Q]]:
    """One entry for each key whose masses do not cancel, with their sum."""
    groups = (list(group) for _, group in groupby(sorted(entries, key=key), key))
    return [(group[0], net) for group in groups if (net := sum(map(mass, group), ZERO))]


def _shape(run: Strand) -> tuple[Any, ...]:
    return list(map(list, run.coordinates)), list(run.times), sorted(run.steps)


def _cancels(signed: list[Strand]) -> bool:
    """Is this signed mixture shown to be zero? Steps that the two signs hold in unequal mass are listed."""
    while True:
        within(len(signed), 2 * MAX_FAMILIES, "families of segments")
        for run in signed:
            run.pay(20)
        alike = _net(signed, _shape, lambda run: run.mass)
        signed = [replace(run, mass=net) for run, net in alike]
        held = [(step, run.mass) for run in signed for step in run.steps]
        uneven = [step for (step, _), _ in _net(held, itemgetter(0), itemgetter(1))]
        if not uneven:
            return not signed
        spend(len(held) * len(uneven))
        kept = [[index for index, step in enumerate(run.steps) if step not in uneven] for run in signed]
        listed = (
            run.copies // prod(run.steps[i][1] for i in keep) * run.size for run, keep in zip(signed, kept, strict=True)
        )
        within(sum(listed), 2 * MAX_VERTICES, "pieces to list one by one")
        signed = [part for run, keep in zip(signed, kept, strict=True) for part in run.unfolded(keep)]


def _read_ridges(witness: Record, blocks: Blocks) -> list[Polyline | None]:
    if blocks.target.dimension > 2 or blocks.are_cells:
        raise Malformed(f"{witness.at('ridges')}: ridges are for the plane, and a single number of strips")
    ridges: list[Polyline | None] = [None] * blocks.size
    for record in witness.records("ridges"):
        with record:
            block, heights = record.integer("block", 0, blocks.size - 1), record.rationals("heights")
            values, ((_, width),) = record.rationals("values", len(heights)), blocks.first_strip(block)
        if ridges[block] or len(heights) < 2 or any(low >= high for low, high in pairwise(heights)):
            raise Malformed(f"{record.place}: a column has at most one ridge, of two or more increasing heights")
        if 2 * max(map(abs, values)) > width:
            raise Rejected(f"{record.place}: the ridge leaves its strip")
        ridges[block] = Polyline(heights, values)
    return ridges


def _aligned(parts: Parts, axis: int) -> dict[tuple[Teeth, ...], Profile]:
    """Cut the combs that may interlace at the same periods, and add up those that then have the same teeth."""
    groups: dict[tuple[object, Q, int], list[tuple[Teeth, ...]]] = {}
    for teeth in sorted(parts):
        _, width, stride, number = teeth[axis]
        elsewhere = (teeth[:axis], teeth[axis + 1 :])
        groups.setdefault((elsewhere, width, stride if number > 1 else 2), []).append(teeth)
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
        parts.setdefault(comb.teeth, []).append(comb.profile())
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
                cost = tidy(cost + profile.mass * (stride - 1) * width * HALF)
            solid = Teeth(left, width * stride * number, 1, 1)
            parts.setdefault((*before, solid, *after), []).append(profile)
    columns = [
        Column(tuple((row.left, row.left + row.width) for row in teeth), combined(profiles))
        for teeth, profiles in parts.items()
    ]
    return columns, cost


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    curve, target = either_order(first, second, Curve, Histogram, witness)
    blocks = read_blocks(target, witness)
    combs = [_read_comb(record, blocks) for record in witness.records("combs")]
    # This also shows that each comb's times increase from 0 to 1, and that its y rises strictly or is constant.
    own = [replace(run, mass=-run.mass) for strand in curve.strands for run in strand.monotone_runs()]
    if not _cancels([*own, *(comb.run for comb in combs)]):
        raise Rejected(f"{witness.at('combs')}: these are not shown to make up the law of the curve")
    (solid, stretching), columns = redrawn(combs), histogram_columns(target)
    upper = redraw_cost(combs, ground) + stretching + transport_cost(solid, columns, ground)
    if "ridges" not in witness:
        return between(ZERO, upper)
    wanted = [profile for _, profile in columns]
    return between(
        zigzag_bound([[comb] for comb in combs], _read_ridges(witness, blocks), wanted, blocks, ground), upper
    )
