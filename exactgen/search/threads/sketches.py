"""Choosing the lines and posts of a mesh, and the mesh in floats."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.numbers import ZERO, Q, bits, distinct
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.rules.curves.threads import Mesh, Piece
from exactgen.search.threads.banded import Floats

_SHORT = 64  # bits, in a height that is taken as it is


class Sketch(NamedTuple):
    """A mesh, moved to the origin and shrunk by `scale` to a height of 1."""

    heights: Floats
    xs: Floats
    masses: Floats
    densities: Floats
    moved: float
    scale: Q

    @property
    def rows(self) -> Floats:
        """Their heights, as a column."""
        return np.diff(self.heights)[:, None]

    @property
    def gaps(self) -> Floats:
        return np.diff(self.xs)


def sketch_of(mesh: Mesh) -> Sketch:
    scale, left = mesh.heights[-1] - mesh.heights[0], mesh.xs[0][0]
    area, heights = scale**2, np.array([float((y - mesh.heights[0]) / scale) for y in mesh.heights])
    xs = np.array([[float((x - left) / scale) for x in line] for line in mesh.xs])
    densities = np.array([[float(density * area) for density in row] for row in mesh.densities])
    return Sketch(
        heights,
        xs,
        np.array([list(map(float, row)) for row in mesh.masses]),
        densities,
        float(mesh.moved / scale),
        scale,
    )


def resampled(places: Floats, table: Floats, wanted: Floats) -> Floats:
    """A table that has a row for each place, at other places; linear between them."""
    after = np.clip(np.searchsorted(places, wanted), 1, len(places) - 1)
    share = ((wanted - places[after - 1]) / (places[after] - places[after - 1]))[:, None]
    return np.asarray(table[after - 1] * (1 - share) + table[after] * share)


def _nearest(heights: Sequence[Q], y: Q) -> Q:
    after = bisect_left(heights, y)
    return min(heights[max(after - 1, 0) : after + 1], key=lambda line: abs(line - y))


def first_lines(pieces: Sequence[Piece], target: Histogram, thin: Q, tolerance: Q) -> list[Q]:
    """One near each vertex, and a thin row beside each flat piece, which the kernel will tilt across it."""
    heights, unit = list(target.edges[1]), tolerance / 16
    for y, _ in Counter(y for start, end, _ in pieces for _, y in (start, end)).most_common():
        if abs(_nearest(heights, y) - y) > tolerance:
            insort(heights, y if bits(y) <= _SHORT else y // unit * unit)
    flats = distinct(_nearest(heights, a) for (_, a), (_, b), _ in pieces if abs(a - b) <= 2 * tolerance)
    for y in flats:
        if not any(0 < abs(line - y) < 2 * thin for line in heights):
            insort(heights, y + thin if y < heights[-1] else y - thin)
    return heights


def first_posts(pieces: Sequence[Piece], target: Histogram, spacing: Q, tolerance: Q) -> list[Q]:
    """Across flat pieces, and across the space beside the curve: at most about one for each four pieces."""
    flats = [(left, right) for (left, a), (right, b), _ in pieces if abs(a - b) <= 2 * tolerance]
    beside = [(target.edges[0][0], pieces[0][0][0]), (pieces[-1][1][0], target.edges[0][-1])]
    spans, posts = [(left, right) for left, right in flats + beside if left < right], []
    pitch = max(2 * spacing, 4 * sum((right - left for left, right in spans), ZERO) / len(pieces))
    for left, right in spans:
        parts = ceil((right - left) / pitch)
        posts += [left + (right - left) * k / parts for k in range(1, parts)]
    return distinct(posts)


def refined(heights: Sequence[Q], losses: Sequence[float], thinnest: Q, lines: int) -> list[Q]:
    """Halve the rows that lose most, until there are that many lines."""
    waiting = [(-loss, low, high) for loss, (low, high) in zip(losses, pairwise(heights), strict=True)]
    heapify(waiting)
    found = list(heights)
    while waiting and len(found) < lines:
        loss, low, high = heappop(waiting)
        if high - low > 2 * thinnest:
            found.append(middle := (low + high) / 2)
            heappush(waiting, (loss / 4, low, middle))
            heappush(waiting, (loss / 4, middle, high))
    return sorted(found)
