"""A lower bound on W1 in the plane, from a potential that vanishes on a zigzag curve.

In a column of N strips of width δ, let z(x) be the triangle wave of slope ±1 that runs from −δ/2 to δ/2 over
the even strips and back over the odd ones. For any γ with |γ| ≤ δ/2 and slope at most G,

    φ(x, y) = min(c·|z(x) − γ(y)|, distance from x to the column's sides),      c = 1/‖(1, G)‖ in the dual norm,

is 1-Lipschitz, lies in [0, δ] and vanishes on the sides. So these add up, over any choice of columns, to one
1-Lipschitz function, and W1 ≥ ∫φ d(target) − ∫φ d(curve).
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from exactgen.kernel.columns import histogram_columns
from exactgen.kernel.combs import Comb
from exactgen.kernel.norms import DUAL, norm
from exactgen.kernel.numbers import ONE, PRECISION, ZERO, Q, round_down, round_up
from exactgen.kernel.objects.histogram import Histogram
from exactgen.kernel.profiles import Profile, integral_of_square, interpolated

Graph = tuple[list[Q], list[Q]]  # heights, strictly increasing, and z at each


def _graph(comb: Comb, target: Histogram, strips: int) -> Graph | None:
    """The graph z = γ(y) that every translate follows, if there is one and they stay in their column."""
    (teeth,), (offsets,), (scatter,) = comb.teeth, comb.offsets, comb.scatter
    heights = list(comb.run.coordinates[1])
    first = (teeth.left - target.edges[0][comb.cell[0]]) // teeth.width
    in_column = first >= 0 and first + teeth.stride * (teeth.number - 1) < strips
    in_strip = scatter == 0 and 2 * max(max(offsets), -min(offsets)) <= teeth.width
    same_parity = teeth.number == 1 or teeth.stride % 2 == 0
    if not (in_column and in_strip and same_parity and heights[0] < heights[-1]):
        return None
    return heights, [-offset for offset in offsets] if first % 2 else offsets


def _joined(graphs: list[Graph]) -> Graph | None:
    """One graph that contains all these, if they agree where they overlap: mirror images do."""
    if all(graph == graphs[0] for graph in graphs):
        return graphs[0]
    places = sorted({height for heights, _ in graphs for height in heights})
    joined: dict[int, Q] = {}
    for heights, values in graphs:
        first, last = bisect_left(places, heights[0]), bisect_left(places, heights[-1])
        for index, value in enumerate(interpolated(heights, values, places[first : last + 1]), first):
            if joined.setdefault(index, value) != value:
                return None
    return places, [joined[index] for index in range(len(places))]


def _integral(graph: Graph, profile: Profile, width: Q, ground: str, precision: int) -> Q:
    """∫ c·|z − γ| against a column, γ being constant beyond its ends: across a strip, |z − γ| averages γ²/δ + δ/4."""
    heights, values = graph
    bottom, top = profile.knots[0], profile.knots[-1]
    if heights[0] > bottom:
        heights, values = [bottom, *heights], [values[0], *values]
    if heights[-1] < top:
        heights, values = [*heights, top], [*values, values[-1]]
    pieces = zip(pairwise(heights), pairwise(values), strict=True)
    steepest = max(abs(b - a) / (high - low) for (low, high), (a, b) in pieces)
    levels = profile.levels
    if heights != profile.knots:
        places = sorted({*profile.knots, *(height for height in heights if bottom < height < top)})
        levels, values = interpolated(profile.knots, levels, places), interpolated(heights, values, places)
    integral = integral_of_square(levels, values) / width + profile.mass * width / 4
    return integral / norm([ONE, steepest], DUAL[ground], precision).upper


def zigzag_bound(combs: Sequence[Comb], target: Histogram, strips: int, ground: str) -> Q:
    widths = [(right - left) / strips for left, right in pairwise(target.edges[0])]
    graphs: list[list[Graph]] = [[] for _ in widths]
    astray = ZERO  # mass of the curve on which φ is only known to be at most δ
    for comb in combs:
        if graph := _graph(comb, target, strips):
            graphs[comb.cell[0]].append(graph)
        else:
            astray += round_up(comb.run.mass)
    bound, precision = ZERO, PRECISION + strips.bit_length()  # the two bounds differ by a share of 2/N
    for found, column, width in zip(graphs, histogram_columns(target), widths, strict=True):
        if found and (graph := _joined(found)):
            bound += round_down(_integral(graph, column.profile, width, ground, precision), precision)
    # The cap acts only on the two outer strips, and φ ≥ 0 there.
    return max(ZERO, bound * Q(max(strips - 2, 0), strips) - astray * max(widths))
