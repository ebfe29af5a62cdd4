"""Witnesses for a curve that sweeps across narrow strips, read off its law alone."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from math import prod

import numpy as np

from exactgen.formats.values import masses
from exactgen.kernel.arithmetic.numbers import ZERO, Q, round_down, total
from exactgen.kernel.facts import Witness
from exactgen.kernel.geometry.profiles import interpolated
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import MAX_CELLS
from exactgen.kernel.rules.curves.combs import cell_of, place
from exactgen.search.evidence import Evidence


def _strip(run: Strand, axis: int) -> tuple[Q, int]:
    """The width of the run's strips along one axis, and how many it spans with its mirror image."""
    across = [(abs(step[axis]) / 2, 2 * count) for step, count in run.steps if _main_axis(step) == axis]
    if across:
        return min(across)
    return abs(run.coordinates[axis][-1] - run.coordinates[axis][0]), 2


def _main_axis(step: Sequence[Q]) -> int:
    return max(range(len(step)), key=lambda axis: abs(step[axis]))


def _runs(law: Pushforward) -> list[Strand]:
    """Monotone runs, the heaviest last."""
    return sorted((run for strand in law.strands for run in strand.monotone_runs()), key=lambda run: run.mass)


def guess_strips(law: Pushforward, grid: Histogram) -> list[int]:
    """For each cell, the number of strips that its heaviest run suggests."""
    axis, counts = grid.dimension - 2, {}
    for run in _runs(law):
        cell, width = cell_of(run, grid), _strip(run, axis)[0]
        cuts = grid.edges[axis]
        counts[cell] = max(1, int(round((cuts[cell[axis] + 1] - cuts[cell[axis]]) / width))) if width else 1
    (usual, votes), *_ = Counter(counts.values()).most_common()
    if len(counts) < grid.weights.size or votes == len(counts):
        return [usual]
    return [counts[cell] for cell in np.ndindex(grid.shape)]


def guess_histogram(law: Pushforward) -> Histogram | None:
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
    for run, cell, *_ in place(law.strands, grid, guess_strips(law, grid)):
        ys = run.coordinates[-1]
        if ys[0] < ys[-1]:
            times = interpolated(ys, run.times, [min(max(height, ys[0]), ys[-1]) for height in heights])
            weights[cell[:-1]] += [run.mass * (end - start) for start, end in pairwise(times)]
    return Histogram(masses(weights), grid.edges) if weights.any() else None


def tube_witness(law: Pushforward, target: Histogram) -> Witness:
    """The level λ that makes the tube bound largest, among quantiles of the density, and its radius."""
    d, volume = target.dimension, prod(high - low for low, high in target.bounding_box())
    sides = [np.array([(b - a) / (cuts[-1] - cuts[0]) for a, b in pairwise(cuts)], float) for cuts in target.edges]
    shares = np.maximum(reduce(np.multiply.outer, sides).ravel(), 1e-300)
    mass = (target.weights.ravel() / target.total).astype(float)
    levels = np.quantile((mass / shares)[mass > 0], np.linspace(0, 1, 17))
    covered = np.array([np.minimum(mass, level * shares).sum() for level in levels])
    best = int(np.argmax(covered * (covered / levels) ** (1 / (d - 1))))
    level, room = Q(float(levels[best])) / volume, Q(float(covered[best]))
    length = total(strand.length() for strand in law.strands).upper
    # The radius at which the tube can hold all the mass below the level: λ·((2r)^d + ℓ·(2r)^(d−1)) = room.
    side = min([_root(room / level, d), *([_root(room / (level * length), d - 1)] if length else [])])
    while level * (side**d + length * side ** (d - 1)) > room * Q(33, 32):
        side *= Q(31, 32)
    return {"rule": "tube", "level": str(round_down(level, 24)), "radius": str(round_down(side / 2, 24))}


def _root(value: Q, degree: int) -> Q:
    shift = (value.numerator.bit_length() - value.denominator.bit_length()) // degree
    return Q(float(value / Q(2) ** (shift * degree)) ** (1 / degree)) * Q(2) ** shift


def strip_evidence(law: Pushforward, target: Histogram, strips: Sequence[int], ground: str = "l2") -> Evidence:
    evidence = Evidence(law, target, ground)
    evidence.add({"rule": "strips", "strips": [str(Q(count)) for count in strips]})
    if not evidence.meets(Q(1, 8)):
        evidence.add(tube_witness(law, target))
    return evidence
