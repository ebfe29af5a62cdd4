"""For a curve whose distance to a histogram is not far above the spacing of its sweeps.

No raster is fine enough there, and the cost of crossing a strip cannot be added to the rest: the two are the legs of a
triangle. So a potential and a flow are found on a mesh that follows the curve, and rows are cut where they disagree.
"""

from collections.abc import Iterator
from itertools import groupby, pairwise
from math import inf

import numpy as np

from exactgen.kernel.arithmetic.numbers import Q, round_down
from exactgen.kernel.facts import Witness
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.rules.curves.threads import mesh_of, pieces_between
from exactgen.kernel.views import Segments
from exactgen.runtime.threads import single_threaded
from exactgen.search.anytime import meanwhile
from exactgen.search.evidence import Evidence
from exactgen.search.threads.flows import Flow, best_flow
from exactgen.search.threads.potentials import best_potential
from exactgen.search.threads.sketches import first_lines, first_posts, refined, sketch_of

_MOST_TRAPEZOIDS = 250_000  # they take up to 0.9 GB
_MOST_LINES = 96
_FIRST_ROWS = 8  # beyond those that the vertices need


def _rounds(
    curve: Segments, target: Histogram, spacing: Q, gap: Q, least: Q
) -> Iterator[tuple[list[Witness], float, float]]:
    """Witnesses on more and more rows, with the bounds that floats expect. The distance is about `least` or more."""
    pieces, tolerance = pieces_between(curve, target.edges[0]), round_down(least * gap / 10, 4)
    thin = max(spacing / 4, 8 * tolerance)
    heights, posts = first_lines(pieces, target, thin, tolerance), first_posts(pieces, target, spacing, tolerance)
    rising = [a[1] < b[1] for a, b, _ in pieces if a[1] != b[1]]
    threads = sum(1 for _ in groupby(rising)) + 2 * (len(pieces) - len(rising) + len(posts) + len(target.edges[0]))
    most = min(_MOST_LINES, _MOST_TRAPEZOIDS // threads)
    if len(heights) > most:
        return
    finer = refined(
        heights, [float(b - a) ** 2 for a, b in pairwise(heights)], thin, min(len(heights) + _FIRST_ROWS, most)
    )
    flow: Flow | None = None
    missed = 4 * float(gap)  # the last round's gap
    while flow is None or len(finer) > len(heights):
        heights = finer
        sketch = sketch_of(mesh_of(curve, target, heights, posts))
        coarser = flow if flow and flow.crossed.shape[1] == sketch.xs.shape[1] else None
        roots = coarser.roots(sketch.heights) if coarser else np.full_like(sketch.gaps, 0.5)
        with single_threaded():
            if not (
                potential := best_potential(sketch, roots, float(np.clip(missed / 2, float(gap), 3 * float(gap))) / 8)
            ):
                return
            flow = best_flow(potential, float(gap) / 100, coarser)
        mesh: Witness = {"heights": list(map(str, heights)), "posts": list(map(str, posts))}
        steps = [
            {"rule": "thread-potential"} | mesh | potential.witness(),
            {"rule": "thread-flux"} | mesh | flow.witness(),
        ]
        lower, upper = potential.gain - sketch.moved, flow.cost + flow.small_terms + sketch.moved
        yield steps, lower * float(sketch.scale), upper * float(sketch.scale)
        before, missed = missed, 1 - lower / upper
        if len(heights) > _MOST_LINES / 2 and missed > 0.85 * before:  # the small terms do not fall with the rows
            return
        growth = min(max(1.1 * missed / float(gap), 1.25), 1.6)
        finer = refined(heights, flow.losses(potential).tolist(), thin, min(int(growth * len(heights)), most))


def add_threads(evidence: Evidence, curve: Segments, target: Histogram, spacing: Q, gap: Q) -> None:
    """`spacing` is the mean distance between sweeps. Nothing is added if the mesh would be too large."""
    unchecked: list[Witness] = []
    narrowest, share = inf, 0.94
    for steps, lower, upper in _rounds(curve, target, spacing, gap, max(evidence.enclosure.lower, spacing / 4)):
        if upper - lower < narrowest:
            unchecked, narrowest = steps, upper - lower
        if upper - lower > share * float(gap) * upper:
            meanwhile(lambda: map(evidence.derived, steps), upper - lower)  # noqa: B023
            continue
        for step in steps:
            evidence.add(step)
        if evidence.meets(gap):
            return
        unchecked, share = [], share * 0.9
    for step in unchecked:
        evidence.add(step)
