"""The best potential on the triangles of `thread-potential`."""

from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.facts import Witness
from exactgen.kernel.rules.curves.thread_potential import CREST_STEPS
from exactgen.search.threads.banded import Floats
from exactgen.search.threads.cone_program import Triangles, iterates
from exactgen.search.threads.sketches import Sketch

_SLOPE_UNIT = 2.0**-36
_LEAN = 0.02
_WIDENING = 1e-5  # of the mean gap: the solver keeps nodes that far apart


def _nodes(sketch: Sketch, crests: Floats) -> Floats:
    """The x of the threads and crests in turn."""
    nodes = np.repeat(sketch.xs, 2, axis=1)[:, :-1]
    nodes[:, 1::2] += sketch.gaps * crests / CREST_STEPS
    return nodes


def _steadied(roots: Floats, sketch: Sketch) -> Floats:
    """A crest that leans far makes flat triangles, on which the potential cannot bend."""
    allowed = _LEAN * sketch.rows / (np.maximum(sketch.gaps[:-1], sketch.gaps[1:]) + _WIDENING * sketch.gaps.mean())
    upward, downward = roots.copy(), roots.copy()
    for j in range(1, len(roots)):
        upward[j] = np.clip(upward[j], upward[j - 1] - allowed[j - 1], upward[j - 1] + allowed[j - 1])
        downward[-j - 1] = np.clip(downward[-j - 1], downward[-j] - allowed[-j], downward[-j] + allowed[-j])
    return np.asarray((upward + downward) / 2)


def _triangles(nodes: Floats, rows: Floats) -> Triangles:
    """In the order [standing or hanging, row, half of a gap]. Nodes are numbered up each thread or crest in turn."""
    numbers, k = np.arange(nodes.size).reshape(nodes.shape[::-1]).T, np.arange(nodes.shape[1] - 1)
    widths, leans = np.diff(nodes), np.diff(nodes, axis=0) / rows
    barriers = widths + np.minimum(widths.mean() / 8, 16 * widths)  # a thin triangle needs more than its area
    corners, slopes, areas = [], [], []
    for base, other, side, up in (np.s_[:-1], np.s_[1:], k + 1 - k % 2, 1), (np.s_[1:], np.s_[:-1], k + k % 2, -1):
        corners.append([numbers[base, :-1], numbers[base, 1:], numbers[other, side]])
        across = np.array([-1, 1, 0])[:, None, None] / widths[base]
        along = up * np.array([-1.0 * (side == k), -1.0 * (side != k), np.ones(len(k))])[:, None] / rows
        slopes.append([across, along - across * leans[:, side]])
        areas.append(barriers[base] * (rows + rows.mean()))
    listed = np.moveaxis(np.array(corners), 0, 1).reshape(3, -1)
    return Triangles(listed, np.moveaxis(np.array(slopes), 0, 2).reshape(2, 3, -1), np.ravel(areas))


def _masses(sketch: Sketch, widths: Floats, triangles: Triangles) -> Floats:
    """What each node's value weighs in ∫φ d(histogram − threads)."""
    thirds = np.array([widths[:-1], widths[1:]]) * sketch.rows * np.repeat(sketch.densities, 2, axis=1) / 6
    masses: Floats = np.bincount(triangles.corners.ravel(), np.tile(thirds.ravel(), 3))
    on_threads = masses.reshape(-1, len(sketch.heights)).T[:, ::2]
    on_threads[:-1] -= sketch.masses / 2
    on_threads[1:] -= sketch.masses / 2
    return np.asarray(masses - masses.mean())


class Potential(NamedTuple):
    sketch: Sketch
    crests: Floats  # [line, gap]
    values: Floats  # [line, node]
    slopes: Floats  # [line, half of a gap]
    gain: float  # ∫φ d(histogram − threads)
    rising: Floats  # [row, gap]: the mass that the dual flow takes up through the middle of the row

    def witness(self) -> Witness:
        """What the solver's slopes miss on the true, narrower gaps is made up in the next wide one."""
        slopes = self.slopes.copy()
        for line, widths, values in zip(slopes, np.diff(_nodes(self.sketch, self.crests)), self.values, strict=True):
            missed, wide = values[1:] - values[0] - np.cumsum(line * widths), widths > widths.mean() / 16
            line[wide] += np.diff(missed[wide], prepend=0) / widths[wide]
        starts = [str(Q(start / _SLOPE_UNIT) * self.sketch.scale) for start in self.values[:, 0].tolist()]
        whole = {"crests": self.crests, "slopes": np.rint(slopes / _SLOPE_UNIT)}
        return {"starts": starts} | {name: table.astype(np.int64).ravel() for name, table in whole.items()}


def best_potential(sketch: Sketch, roots: Floats, accuracy: float) -> Potential | None:
    """The crests are at those shares of the gaps, where a flow is expected to turn."""
    crests = np.rint(CREST_STEPS * _steadied(np.clip(roots, 1 / 8, 7 / 8), sketch))
    nodes, found = _nodes(sketch, crests), None
    apart = nodes + _WIDENING * sketch.gaps.mean() * np.arange(nodes.shape[1])
    triangles = _triangles(apart, sketch.rows)
    masses = _masses(sketch, np.diff(nodes), triangles)
    for found in iterates(triangles, masses):
        if found.cost - found.gain <= accuracy * found.cost:
            break
    if found is None:
        return None
    values = found.values.reshape(nodes.shape[::-1]).T
    rising = (found.flows[1] * triangles.areas).reshape(2, len(sketch.rows), -1, 2).sum(axis=(0, 3)) / sketch.rows
    return Potential(sketch, crests, values, np.diff(values) / np.diff(apart), found.gain, rising)
