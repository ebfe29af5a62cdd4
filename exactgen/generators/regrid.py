"""The histograms that a generator is built for: on another grid, or with no empty cell."""

from bisect import bisect_right
from collections.abc import Sequence
from math import lcm, prod

import numpy as np

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.limits import MAX_CELLS, within


def regridded(target: Histogram, edges: Sequence[Sequence[Q]]) -> Histogram:
    """The target's exact mass in each cell of another grid that covers it."""
    within(prod(len(cuts) - 1 for cuts in edges), MAX_CELLS, "cells")
    weights = target.weights.astype(object)
    for old, new in zip(target.edges, edges, strict=True):
        places = [min(max(cut, old[0]), old[-1]) for cut in new]
        cells = [bisect_right(old, place, 1, len(old) - 1) - 1 for place in places]
        shares = [(old[i + 1] - place) / (old[i + 1] - old[i]) for i, place in zip(cells, places, strict=True)]
        scale = lcm(*(int(share.denominator) for share in shares))
        beyond = np.array([int(share * scale) for share in shares], dtype=object)
        weights = np.moveaxis(weights, 0, -1)
        weights = np.diff(np.cumsum(weights, axis=-1)[..., cells] * scale - weights[..., cells] * beyond)
    return Histogram(weights, edges)


def on_equal_cells(target: Histogram, shape: Sequence[int]) -> Histogram:
    within(prod(shape), MAX_CELLS, "cells")
    edges = tuple(equal_edges(cells, *ends) for cells, ends in zip(shape, target.bounding_box(), strict=True))
    return target if edges == target.edges else regridded(target, edges)


def filled(target: Histogram, share: Q) -> Histogram:
    """The target with at most `share` of all mass given to its empty cells: a continuous curve cannot jump them."""
    empty = target.weights == 0
    if not empty.any():
        return target
    scale = 1 << int(int(empty.sum()) // (share * target.total)).bit_length()
    return Histogram(target.weights.astype(object) * scale + empty.astype(int).astype(object), target.edges)
