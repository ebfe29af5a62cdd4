"""A lower bound on W1 in the plane, from a potential that vanishes on a zigzag curve.

In a column of N strips of width δ, let z(x) be the triangle wave of slope ±1 that runs from −δ/2 to δ/2 over
the even strips and back over the odd ones. For any γ with |γ| ≤ δ/2 and slope at most G,

    φ(x, y) = min(c·|z(x) − γ(y)|, distance from x to the column's sides),      c = 1/‖(1, G)‖ in the dual norm,

is 1-Lipschitz, lies in [0, δ] and vanishes on the sides. So these add up, over any choice of columns, to one
1-Lipschitz function, and W1 ≥ ∫φ d(target) − ∫φ d(curve).
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from exactgen.kernel.arithmetic.norms import DUAL, norm
from exactgen.kernel.arithmetic.numbers import ONE, PRECISION, ZERO, Q, bits, distinct, round_down, round_up, sqrt
from exactgen.kernel.geometry.profiles import integral_of_square, interpolated
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import spend
from exactgen.kernel.rules.curves.columns import histogram_columns
from exactgen.kernel.rules.curves.combs import Comb


class Graph(NamedTuple):
    """A function of y, linear between strictly increasing heights and constant beyond them."""

    heights: Sequence[Q]
    values: Sequence[Q]

    def at(self, places: Sequence[Q]) -> Sequence[Q]:
        if places == self.heights:
            return self.values
        bottom, top = self.heights[0], self.heights[-1]
        return interpolated(self.heights, self.values, [min(max(place, bottom), top) for place in places])


def _track(comb: Comb, target: Histogram, strips: int) -> Graph | None:
    """The comb's offsets as values of z, if it climbs and its strips are of one parity and in its column."""
    (teeth,), (offsets,), heights = comb.teeth, comb.offsets, comb.run.coordinates[1]
    first = (teeth.left - target.edges[0][comb.cell[0]]) // teeth.width
    in_column = first >= 0 and first + teeth.stride * (teeth.number - 1) < strips
    if not (in_column and (teeth.number == 1 or teeth.stride % 2 == 0) and heights[0] < heights[-1]):
        return None
    return Graph(heights, [-offset for offset in offsets] if first % 2 else offsets)


def _ridge(tracks: Sequence[Graph], width: Q) -> Graph:
    """γ: the first track, continued by the later ones where they reach further, and kept within ±δ/2."""
    vertices = list(zip(*tracks[0], strict=True))
    for track in tracks[1:]:
        bottom, top = vertices[0][0], vertices[-1][0]
        if track.heights[0] < bottom or track.heights[-1] > top:
            found = list(zip(*track, strict=True))
            vertices[:0] = [vertex for vertex in found if vertex[0] < bottom]
            vertices += [vertex for vertex in found if vertex[0] > top]
    low, high = -width / 2, width / 2
    return Graph([height for height, _ in vertices], [min(max(value, low), high) for _, value in vertices])


def _common_heights(over: Sequence[Q], ridge: Graph) -> Sequence[Q]:
    if over == ridge.heights:
        return over
    spend(20 * (len(over) + len(ridge.heights)), bits(over[-1]))
    return distinct(over, (height for height in ridge.heights if over[0] < height < over[-1]))


def _gain(ridge: Graph, distribution: Graph, width: Q, ground: str, precision: int) -> Q:
    """∫ c·|z − γ| against a column of the target: across a strip, |z − γ| averages γ²/δ + δ/4."""
    pieces = zip(pairwise(ridge.heights), pairwise(ridge.values), strict=True)
    steepest = max(abs(b - a) / (high - low) for (low, high), (a, b) in pieces)
    places = _common_heights(distribution.heights, ridge)
    square = integral_of_square(distribution.at(places), ridge.at(places))
    integral = square / width + distribution.values[-1] * width / 4
    return round_down(integral / norm([ONE, steepest], DUAL[ground], precision).upper, precision)


def _loss(ridge: Graph, track: Graph, comb: Comb) -> Q:
    """At least ∫φ over the comb: φ is zero where its strips meet γ, so at most the distance along x to there."""
    square = comb.scatter[0]
    if track != ridge:
        places = _common_heights(track.heights, ridge)
        gaps = [a - b for a, b in zip(track.at(places), ridge.at(places), strict=True)]
        square += integral_of_square(Graph(track.heights, comb.run.times).at(places), gaps)
    return round_up(comb.run.mass * sqrt(square).upper)


def zigzag_bound(combs: Sequence[Comb], target: Histogram, strips: int, ground: str) -> Q:
    widths = [(right - left) / strips for left, right in pairwise(target.edges[0])]
    tracked: list[list[tuple[Graph, Comb]]] = [[] for _ in widths]
    gain = loss = astray = ZERO
    for comb in sorted(combs, key=lambda comb: -comb.run.mass):
        if track := _track(comb, target, strips):
            tracked[comb.cell[0]].append((track, comb))
        else:
            astray += round_up(comb.run.mass)  # there φ is only known to be at most δ
    precision = PRECISION + strips.bit_length()  # the two bounds of the rule differ by a share of 2/N
    for found, column, width in zip(tracked, histogram_columns(target), widths, strict=True):
        if found:
            ridge = _ridge([track for track, _ in found], width)
            gain += _gain(ridge, Graph(column.profile.knots, column.profile.levels), width, ground, precision)
            loss += sum(_loss(ridge, track, comb) for track, comb in found)
    # The cap acts only on the two outer strips, and φ ≥ 0 there.
    return max(ZERO, gain * Q(max(strips - 2, 0), strips) - loss - astray * max(widths))
