"""Witnesses for a curve that sweeps across narrow strips, read off its law alone."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from itertools import pairwise
from math import prod

import numpy as np

from exactgen.formats.values import masses
from exactgen.kernel.arithmetic.numbers import ZERO, Q, round_down, round_up, sqrt, total
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.facts import Witness
from exactgen.kernel.geometry.polylines import Polyline
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.limits import MAX_CELLS
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.curves.blocks import Blocks
from exactgen.kernel.rules.curves.tube import covering_length
from exactgen.kernel.views import Curve
from exactgen.search.combs import FEW, Placed, cell_of, combs_witness, place, written_counts
from exactgen.search.evidence import Evidence

_NEAR = Q(1, 100)


def _strip(run: Strand, axis: int) -> tuple[Q, int]:
    """The width of the run's strips along one axis, and how many it spans with its mirror image."""
    across = [(abs(step[axis]) / 2, 2 * count) for step, count in run.steps if _main_axis(step) == axis]
    if across:
        return min(across)
    return abs(run.coordinates[axis][-1] - run.coordinates[axis][0]), 2


def _main_axis(step: Sequence[Q]) -> int:
    return max(range(len(step)), key=lambda axis: abs(step[axis]))


def _runs(law: Law) -> list[Strand]:
    """Monotone runs, the heaviest last."""
    return sorted(
        (run for strand in law.view(Curve).strands for run in strand.monotone_runs()), key=lambda run: run.mass
    )


def _interlaced(runs: Sequence[Strand], grid: Histogram, count: int) -> int:
    """By what factor the curve has more sweeps than its steps suggest: families that were not merged may interlace."""
    climbed = total(run.copies * (run.coordinates[-1][-1] - run.coordinates[-1][0]) for run in runs).upper
    factor = climbed / ((grid.edges[-1][-1] - grid.edges[-1][0]) * grid.shape[0] * count)
    return int(round(factor)) if grid.dimension == 2 and factor > 1 and abs(factor - round(factor)) < _NEAR else 1


def guess_strips(law: Law, grid: Histogram) -> list[int]:
    """For each cell, the number of strips that its heaviest run suggests."""
    axis, counts = grid.dimension - 2, {}
    for run in (runs := _runs(law)):
        cell, width = cell_of(run, grid), _strip(run, axis)[0]
        cuts = grid.edges[axis]
        counts[cell] = max(1, int(round((cuts[cell[axis] + 1] - cuts[cell[axis]]) / width))) if width else 1
    (usual, votes), *_ = Counter(counts.values()).most_common()
    if len(counts) < grid.weights.size or votes == len(counts):
        return [usual * _interlaced(runs, grid, usual)]
    return [counts[cell] for cell in np.ndindex(grid.shape)]


def guess_histogram(law: Law) -> Histogram | None:
    """The histogram that a folded curve seems to be built for, if its columns are equal."""
    runs, box = _runs(law), law.bounding_box()
    if not runs[-1].steps or any(low == high for low, high in box):
        return None
    edges = []
    for axis, (low, high) in enumerate(box[:-1]):
        width, number = _strip(runs[-1], axis)
        if not width or not 1 <= (cells := int(round((high - low) / (width * number)))) <= len(runs):
            return None
        edges.append(equal_edges(cells, low, high))
    heights = sorted({height for run in runs for height in run.coordinates[-1]})
    shape = (*(len(cuts) - 1 for cuts in edges), len(heights) - 1)
    if prod(shape) > min(MAX_CELLS, 4 * sum(len(run.times) for run in runs)):
        return None
    grid = Histogram(np.ones(shape, dtype=np.int64), [*edges, heights])
    weights = np.full(shape, ZERO, dtype=object)
    for run, *_ in place(law.view(Curve).strands, Blocks(grid, guess_strips(law, grid))):
        ys = run.coordinates[-1]
        if ys[0] < ys[-1]:
            times = Polyline(ys, run.times).at(heights)
            weights[cell_of(run, grid)[:-1]] += [run.mass * (end - start) for start, end in pairwise(times)]
    return Histogram(masses(weights), grid.edges) if weights.any() else None


def tube_witness(law: Law, target: Histogram) -> Witness:
    """The level λ that makes the tube bound largest, among quantiles of the density, and its radius."""
    d, volume = target.dimension, prod(high - low for low, high in target.bounding_box())
    sides = [np.array([(b - a) / (cuts[-1] - cuts[0]) for a, b in pairwise(cuts)], float) for cuts in target.edges]
    shares = np.maximum(reduce(np.multiply.outer, sides).ravel(), 1e-300)
    mass = (target.weights.ravel() / target.total).astype(float)
    levels = np.quantile((mass / shares)[mass > 0], np.linspace(0, 1, 17))
    covered = np.array([np.minimum(mass, level * shares).sum() for level in levels])
    best = int(np.argmax(covered * (covered / levels) ** (1 / (d - 1))))
    level, room = Q(float(levels[best])) / volume, Q(float(covered[best]))
    length = covering_length(law.view(Curve).strands)
    # The radius at which the tube can hold all the mass below the level: λ·((2r)^d + ℓ·(2r)^(d−1)) = room.
    side = min([_root(room / level, d), *([_root(room / (level * length), d - 1)] if length else [])])
    while level * (side**d + length * side ** (d - 1)) > room * Q(33, 32):
        side *= Q(31, 32)
    chosen = {"level": round_down(level, 24), "radius": round_down(side / 2, 24), "length": round_up(length, 64)}
    return {"rule": "tube"} | {name: str(value) for name, value in chosen.items()}


def _root(value: Q, degree: int) -> Q:
    shift = (value.numerator.bit_length() - value.denominator.bit_length()) // degree
    return Q(float(value / Q(2) ** (shift * degree)) ** (1 / degree)) * Q(2) ** shift


def _keeps_to_strips(part: Placed, blocks: Blocks) -> bool:
    """Does no point stray half a strip from its own? Otherwise the rule `strips` may have to list translates."""
    for axis, ((edge, width), first) in enumerate(zip(blocks.first_strip(part.block), part.firsts, strict=True)):
        steps = zip(part.run.steps, part.moves, strict=True)
        drift = sum(
            (count - 1) * abs(by[axis] - (along == axis) * stride * width) for (by, count), (along, stride) in steps
        )
        xs, middle = part.run.coordinates[axis], edge + first * width + width / 2
        if max(max(xs) - middle, middle - min(xs)) + drift >= width:
            return False
    return all(
        stride % 2 == 0 or count <= FEW for (_, count), (_, stride) in zip(part.run.steps, part.moves, strict=True)
    )


def _falling(placed: Sequence[Placed], blocks: Blocks) -> list[list[int]]:
    """Per axis, the blocks where most of the mass falls in the even strips and rises in the odd ones."""
    votes: list[dict[int, Q]] = [{} for _ in blocks.target.edges[1:]]
    for run, block, firsts, _ in placed:
        changes = [values[-1] - values[0] for values in run.coordinates]
        for tally, first, (a, b) in zip(votes, firsts, pairwise(changes), strict=True):
            tally[block] = tally.get(block, ZERO) + (run.mass if (a * b < 0) != first % 2 else -run.mass)
    return [sorted(block for block, lead in tally.items() if lead > 0) for tally in votes]


def _even_sweep(blocks: Blocks, ground: str) -> Q:
    """The upper bound for a curve that sweeps every strip evenly, and matches the histogram."""
    masses = blocks.target.weights.reshape(blocks.size, -1).sum(axis=1).tolist()
    widths = [
        (Q(mass, blocks.target.total), width) for i, mass in enumerate(masses) for _, width in blocks.first_strip(i)
    ]
    along_axes = total(mass * width / 3 for mass, width in widths).upper
    return along_axes if ground == "l1" else min(along_axes, sqrt(total(m * w * w / 6 for m, w in widths).upper).upper)


def _add_sweeps(evidence: Evidence, law: Law, blocks: Blocks) -> None:
    """By `strips`, whose witness is tiny. The curve is written out for `combs` only where that gains something."""
    placed, upper = place(law.view(Curve).strands, blocks), None
    if all(_keeps_to_strips(part, blocks) for part in placed):
        falling = {"falling": lists} if any(lists := _falling(placed, blocks)) else {}
        with suppress(LimitExceeded):
            upper = evidence.add({"rule": "strips", "strips": written_counts(blocks.counts), **falling}).upper
    if upper is None:
        evidence.add({"rule": "combs", **combs_witness(placed, blocks)})
    elif not evidence.meets(Q(1, 4)) and upper > (1 + _NEAR) * _even_sweep(blocks, evidence.ground):
        listed = Evidence(law, blocks.target, evidence.ground)
        found = listed.add({"rule": "combs", **combs_witness(placed, blocks)})
        if found.upper < (1 - _NEAR) * upper or found.lower > evidence.enclosure.lower + _NEAR * upper:
            evidence.adopt(listed)


def strip_evidence(
    law: Law, target: Histogram, strips: Sequence[int], ground: str = "l2", is_built: bool = False
) -> Evidence:
    """`is_built` tells that the network is an exact generator for this target, with these strips."""
    evidence = Evidence(law, target, ground)
    if is_built and len(strips) == 1:
        evidence.add({"rule": "strips", "strips": written_counts(strips)})
    else:
        _add_sweeps(evidence, law, Blocks(target, strips))
    if not evidence.meets(Q(1, 8)):
        evidence.add(tube_witness(law, target))
    return evidence
