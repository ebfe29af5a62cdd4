"""Sums of constant densities on convex polygons, which may overlap."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, bits, longest_bits, round_down, total
from exactgen.kernel.geometry.polygons import Patch, volume
from exactgen.kernel.limits import spend

FEW = 12  # more polygons than this are first dealt into two half-planes


class Edge(NamedTuple):
    """The density rises by `jump` on crossing y = slope·x + height upward, for x between left and right."""

    left: Q
    right: Q
    slope: Q
    height: Q
    jump: Q


def _steps(changes: dict[Q, Q]) -> Iterator[tuple[Q, Q, Q]]:
    """A step function from its changes: (left, right, value)."""
    value = ZERO
    for left, right in pairwise(sorted(changes)):
        value += changes[left]
        spend(20, bits(value) + bits(left))
        yield left, right, value


def _edges(patches: Sequence[Patch]) -> list[Edge]:
    """In order of their left ends. Edges on one line are merged, so that none overlap."""
    lines: dict[tuple[Q, Q], dict[Q, Q]] = defaultdict(lambda: defaultdict(Q))
    for density, corners in patches:
        spend(30 * len(corners), longest_bits([density, *(x for corner in corners for x in corner)]))
        for (x, y), (u, v) in pairwise([*corners, corners[0]]):
            if x != u:
                slope = (v - y) / (u - x)
                changes = lines[slope, y - slope * x]
                changes[x] += density
                changes[u] -= density
    steps = ((line, step) for line, changes in lines.items() for step in _steps(changes))
    return sorted(Edge(left, right, *line, jump) for line, (left, right, jump) in steps if jump)


def _by_edges(patches: Sequence[Patch]) -> Iterator[Q]:
    """On each vertical, ∫|f| dy = Σ y·(|f below| − |f above|) over the edges; f below sums the jumps underneath."""
    edges = _edges(patches)
    under: list[dict[Q, Q]] = [defaultdict(Q, {edge.left: ZERO, edge.right: ZERO}) for edge in edges]
    for i, one in enumerate(edges):
        later = range(i + 1, bisect_left(edges, one.right, key=lambda edge: edge.left))
        spend(20 * len(later), bits(one.slope) + bits(one.height) + bits(one.jump))
        for j in later:
            two = edges[j]
            slope, height = one.slope - two.slope, one.height - two.height
            cuts = [two.left, min(one.right, two.right)]
            if slope and cuts[0] < (crossing := -height / slope) < cuts[1]:
                cuts.insert(1, crossing)
            for left, right in pairwise(cuts):
                top, jump = (i, two.jump) if slope * (left + right) > -2 * height else (j, one.jump)
                under[top][left] += jump
                under[top][right] -= jump
        for left, right, below in _steps(under[i]):
            middle = one.slope * (left + right) / 2 + one.height
            yield (abs(below) - abs(below + one.jump)) * middle * (right - left)


def _by_halves(patches: Sequence[Patch], depth: int) -> Iterator[Q]:
    if len(patches) <= FEW or depth == 0 or len({patch.density > 0 for patch in patches}) == 1:
        if len({patch.density > 0 for patch in patches}) > 1:
            yield from _by_edges(patches)
        else:
            spend(sum(20 * len(corners) for _, corners in patches), longest_bits([p.corners[0][0] for p in patches]))
            yield from (abs(density) * volume(corners) for density, corners in patches)
        return
    axis = depth % 2
    spans = [patch.span(axis) for patch in patches]
    cut = round_down(sorted(map(sum, spans))[len(spans) // 2] / Q(2), 30)
    for sign, end in ((-1, 0), (1, 1)):
        reaching = (patch for patch, span in zip(patches, spans, strict=True) if sign * (span[end] - cut) > 0)
        yield from _by_halves([patch.side(axis, cut, sign) for patch in reaching], depth - 1)


def absolute_integral(patches: Sequence[Patch]) -> Enclosure:
    """∫|f|, for f the sum of the patches."""
    return total(_by_halves(patches, (len(patches) // FEW).bit_length()))
