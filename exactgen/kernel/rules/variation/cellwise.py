"""The overlap ∫min(f, g) of two densities, cell by cell of a grid. Singular mass is left out: it overlaps neither."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import (
    ONE,
    ZERO,
    Enclosure,
    Q,
    bits,
    distinct,
    round_down,
    summed,
    total,
)
from exactgen.kernel.geometry.edges import MAX_OVERLAY_CELLS, Edges, shape_of, volumes
from exactgen.kernel.geometry.halvings import Tree, Trees
from exactgen.kernel.geometry.patches import absolute_integral
from exactgen.kernel.geometry.polygons import Patch, volume
from exactgen.kernel.geometry.profiles import Profile, combined
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.limits import spend, within
from exactgen.kernel.objects import Bounds, Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import either_order
from exactgen.kernel.rules.grids.difference import overlaid
from exactgen.kernel.rules.lines.lines import line_profile
from exactgen.kernel.rules.variation import bounds_tv
from exactgen.kernel.views import Cell, CellBounds, Polygons


def _covering(law: Polygons, edges: Edges) -> tuple[NDArray[Any], dict[tuple[int, int], list[Patch]]]:
    """In the plane: the summed density of the polygons that cover each cell, and the parts of those that cut it."""
    xs, ys = edges
    covered, partial = np.full(shape_of(edges), ZERO), dict[tuple[int, int], list[Patch]]()
    for patch in law.patches:
        for i in patch.slabs(0, xs):
            strip = patch.within(0, xs[i], xs[i + 1])
            left, right = ([y for x, y in strip.corners if x == end] for end in xs[i : i + 2])
            floor, roof = (max(min(left), min(right)), min(max(left), max(right))) if left and right else (ONE, ZERO)
            for j in strip.slabs(1, ys):
                if floor <= ys[j] and ys[j + 1] <= roof:
                    spend(5, bits(covered[i, j]))
                    covered[i, j] += patch.density
                else:
                    partial.setdefault((i, j), []).append(strip.within(1, ys[j], ys[j + 1]))
    return covered, partial


def _mass(patches: Sequence[Patch]) -> Enclosure:
    return total(density * volume(corners) for density, corners in patches)


def cell_bounds(law: Law, edges: Edges, sizes: NDArray[Any], tree: Tree) -> Iterator[Cell]:
    if law.offers(CellBounds):
        yield from law.view(CellBounds).on(edges, tree)
    elif law.offers(Histogram):
        for height, size in zip(law.view(Histogram).heights(edges).flat, sizes.flat, strict=True):
            yield (mass := height * size), mass, height, height
    elif law.offers(Polygons):
        covered, partial = _covering(law.view(Polygons), edges)
        for (i, j), height in np.ndenumerate(covered):
            if not (patches := partial.get((i, j))):
                yield (mass := height * sizes[i, j]), mass, height, height
                continue
            inside = _mass(patches) + Enclosure.exactly(height * sizes[i, j])
            yield inside.lower, inside.upper, height, height + total(patch.density for patch in patches).upper
    else:
        (cuts,) = edges
        for left, right, a, b in combined([line_profile(law), Profile(cuts, [ZERO] * len(cuts))]).densities():
            if cuts[0] <= left < cuts[-1]:
                yield (mass := (a + b) * (right - left) / 2), mass, min(a, b), max(a, b)


def _overlap(first: Iterable[Cell], second: Iterable[Cell], sizes: NDArray[Any]) -> Enclosure:
    """Where h = f − g lies in [low, high], its positive part is below the chord high·(h − low)/(high − low)."""
    lowers, uppers = [], []
    for (f0, f1, least_f, most_f), (g0, g1, least_g, most_g), size in zip(first, second, sizes.flat, strict=True):
        if least_f >= most_g:
            lower, upper = g0, g1
        elif least_g >= most_f:
            lower, upper = f0, f1
        else:
            spend(20, bits(f0) + bits(g0))
            low, high = least_f - most_g, most_f - least_g
            chord = (high * g0 - low * f0 + high * low * size) / (high - low)
            lower, upper = round_down(max(chord, min(least_f, least_g) * size)), min(f1, g1)
        lowers.append(lower)
        uppers.append(upper)
    return total(lowers) if lowers == uppers else Enclosure(total(lowers).lower, total(uppers).upper)


def own_edges(law: Law) -> Edges:
    """The cuts that `cell_bounds` needs. It asks for the views in the same order."""
    if law.offers(CellBounds):
        return [()] * law.dimension
    if law.offers(Histogram):
        return law.view(Histogram).edges
    return [(), ()] if law.offers(Polygons) else [line_profile(law).knots]


def _overlay(frame: Edges, first: Law, second: Law) -> Edges:
    """The box of `frame` holds all of one law."""
    return [
        distinct(cuts, (x for x in (*own, *other) if cuts[0] < x < cuts[-1]))
        for cuts, own, other in zip(frame, own_edges(first), own_edges(second), strict=True)
    ]


def _overlap_on(edges: Edges, first: Law, second: Law, trees: Sequence[Tree]) -> Enclosure:
    sizes = volumes(edges)
    return _overlap(cell_bounds(first, edges, sizes, trees[0]), cell_bounds(second, edges, sizes, trees[1]), sizes)


def grid_overlap(frame: Edges, first: Law, second: Law) -> Enclosure:
    """Exact for two histograms."""
    return _overlap_on(_overlay(frame, first, second), first, second, [Tree()] * 2)


def polygon_overlap(law: Polygons, histogram: Histogram) -> Enclosure:
    """In the plane, exactly: min(f, g) = (f + g − |f − g|)/2."""
    sizes, heights = volumes(histogram.edges), histogram.heights(histogram.edges)
    covered, partial = _covering(law, histogram.edges)
    xs, ys = (list(pairwise(cuts)) for cuts in histogram.edges)
    parts = [total((np.minimum(covered, heights) * sizes).flat)]
    for (i, j), patches in partial.items():
        if (room := heights[i, j] - covered[i, j]) <= 0:
            continue
        if total(patch.density for patch in patches).upper <= room:
            parts.append(_mass(patches))
            continue
        (left, right), (bottom, top) = xs[i], ys[j]
        apart = absolute_integral(
            [*patches, Patch(-room, [(left, bottom), (right, bottom), (right, top), (left, top)])]
        )
        both = _mass(patches) + Enclosure.exactly(room * sizes[i, j])
        parts.append((both - apart) / 2)
    return summed(parts)


@bounds_tv
def histograms(one: Law, other: Law, witness: Record) -> Enclosure:
    first, second = either_order(one, other, Histogram, Histogram, witness)
    spend(first.weights.size + second.weights.size + 10 * sum(first.shape + second.shape))
    edges = list(map(distinct, first.edges, second.edges))
    if (difference := overlaid(first, second, edges)) is None:
        return 1 - grid_overlap(first.edges, first, second)
    numerators, denominator = difference
    return Enclosure.exactly(Q(int(numerators[numerators > 0].sum()), denominator))


@bounds_tv
def polygons(first: Law, second: Law, witness: Record) -> Enclosure:
    return 1 - polygon_overlap(*either_order(first, second, Polygons, Histogram, witness))


def _density_first(first: Law, second: Law) -> tuple[Law, Law]:
    law, other = (first, second) if first.offers(CellBounds) and first.offers(Bounds) else (second, first)
    law.view(CellBounds)
    return law, other


def density_grid(first: Law, second: Law, count: int) -> Edges:
    """So many equal cells a side, cut again at the other law's own edges."""
    law, other = _density_first(first, second)
    within(count**law.dimension, MAX_OVERLAY_CELLS, "cells in the overlay of two laws")
    return _overlay([equal_edges(count, *side) for side in law.bounding_box()], law, other)


@bounds_tv
def cells(first: Law, second: Law, witness: Record) -> Enclosure:
    edges, laws = density_grid(first, second, witness.integer("cells", 1)), _density_first(first, second)
    with Trees(witness) as trees:
        return 1 - _overlap_on(edges, *laws, [trees.take() if law.offers(CellBounds) else Tree() for law in laws])
