"""A k-d tree that is fitted to some samples, and sums up any others cell by cell."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactgen.estimates.forward import Floats
from exactgen.runtime.compiling import Compiled

Indices = NDArray[np.int64]
_FLAT = 2.0**-40  # a smaller variance may be mere rounding, for points in [−1, 1]


def _tally(points: Floats, axes: Indices, cuts: Floats, children: Indices) -> Floats:
    dimension = points.shape[1]
    table = np.zeros((len(axes), 1 + 2 * dimension))
    for row in range(len(points)):
        node = 0
        while children[node]:
            node = children[node] + (points[row, axes[node]] > cuts[node])
        table[node, 0] += 1
        for axis in range(dimension):
            table[node, 1 + axis] += points[row, axis]
            table[node, 1 + dimension + axis] += points[row, axis] ** 2
    return table


_compiled_tally = Compiled(_tally)


class Clusters(NamedTuple):
    """The cells that hold any points."""

    nodes: Indices
    counts: Indices
    means: Floats
    variances: Floats  # along each axis

    @staticmethod
    def of(tally: Floats) -> "Clusters":
        nodes = np.flatnonzero(tally[:, 0])
        means, squares = np.hsplit(tally[nodes, 1:] / tally[nodes, :1], 2)
        return Clusters(nodes, tally[nodes, 0].astype(np.int64), means, np.maximum(squares - means**2, 0))


class Cells:
    """The cells whose points lie farthest from their mean, in sum, are cut there, across their widest axis."""

    def __init__(self, points: Floats, most: int) -> None:
        self._axes, self._children = np.zeros((2, 2 * most), dtype=np.int64)
        self._cuts, leaves = np.zeros(2 * most), 1
        while leaves < most:
            found = Clusters.of(self.tally(points))
            scores = found.counts * np.sqrt(found.variances.sum(axis=1)) * (found.variances.max(axis=1) > _FLAT)
            worst = np.argsort(-scores, kind="stable")[: min(leaves // 2 + 1, most - leaves, np.count_nonzero(scores))]
            if not len(worst):
                break
            nodes, axes = found.nodes[worst], found.variances[worst].argmax(axis=1)
            self._axes[nodes], self._cuts[nodes] = axes, found.means[worst, axes]
            self._children[nodes] = 2 * (leaves + np.arange(len(nodes))) - 1
            leaves += len(nodes)

    def tally(self, points: Floats) -> Floats:
        """For each node: the count of its points, the sums of their coordinates, and the sums of the squares."""
        return np.asarray(_compiled_tally(np.ascontiguousarray(points), self._axes, self._cuts, self._children))
