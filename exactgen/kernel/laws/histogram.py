"""Histograms: laws with a constant density on each cell of a grid."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.decimals import spelled
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, bits, longest_bits, total
from exactgen.kernel.errors import BadInput
from exactgen.kernel.geometry.edges import Edges, shape_of, volumes
from exactgen.kernel.laws.masses import checked_masses, masses_to_json, read_masses, read_runs
from exactgen.kernel.limits import MAX_CELLS, MAX_DIMENSION, room_for, spend, within
from exactgen.kernel.objects import Bounds, Known, Law, Means, Object, Views
from exactgen.kernel.records import Json, Record, rationals, sequence
from exactgen.kernel.views import BoxMasses, Continuous, Covariances, Enveloped, Limits


def equal_edges(cells: int, low: Q = Q(0), high: Q = Q(1)) -> tuple[Q, ...]:  # noqa: B008
    return tuple(low + (high - low) * Q(index, cells) for index in range(cells + 1))


class Histogram(Law):
    """Cell (i, j, ...) has mass weights[i, j, ...] / total. Without edges, equal cells fill the unit cube."""

    def __init__(self, weights: NDArray[Any], edges: Sequence[Sequence[Q]] | None = None) -> None:
        if weights.ndim < 1:
            raise BadInput("a histogram needs a table of masses, not a single number")
        within(weights.ndim, MAX_DIMENSION, "dimensions")
        within(weights.size, MAX_CELLS, "cells")
        self.weights, self.total = checked_masses(weights)
        self.shape: tuple[int, ...] = weights.shape
        self.edges = tuple(map(equal_edges, self.shape) if edges is None else map(tuple, edges))
        if len(self.edges) != len(self.shape):
            raise BadInput(f"a {len(self.shape)}-D histogram has edges for {len(self.edges)} axes")
        for axis, (cells, cuts) in enumerate(zip(self.shape, self.edges, strict=True), 1):
            if len(cuts) != cells + 1:
                raise BadInput(f"axis {axis} has {cells} cells and needs {cells + 1} edges, not {len(cuts)}")
            if not all(left < right for left, right in pairwise(cuts)):
                raise BadInput(f"the edges of axis {axis} must increase strictly")

    @property
    def dimension(self) -> int:
        return len(self.shape)

    @cached_property
    def is_standard(self) -> bool:
        """Do equal cells fill the unit cube?"""
        return self.edges == tuple(map(equal_edges, self.shape))

    def views(self) -> Views:
        return {
            Bounds: lambda: Bounds(tuple((cuts[0], cuts[-1]) for cuts in self.edges)),
            Means: self._means,
            Covariances: lambda: Covariances(self._covariance),
            BoxMasses: lambda: BoxMasses(self._mass),
            Enveloped: lambda: self._enveloped,
            Continuous: Continuous,
        }

    def _mass(self, box: Limits) -> Enclosure:
        table = self.weights.astype(object)
        for cuts, (low, high) in zip(self.edges, box, strict=True):
            low, high = cuts[0] if low is None else low, cuts[-1] if high is None else high
            spend(2 * table.size + 6 * len(cuts), bits(low) + bits(high) + self.total.bit_length())
            shares = [max(min(right, high) - max(left, low), ZERO) / (right - left) for left, right in pairwise(cuts)]
            table = np.tensordot(np.array(shares, dtype=object), table, 1)
        return Enclosure.exactly(table.item() / self.total)

    def heights(self, edges: Edges) -> NDArray[Any]:
        """The density on each cell of a grid that has all of the histogram's edges within its own range."""
        room_for(self.weights.size, self.total.bit_length())
        spend(4 * self.weights.size, self.total.bit_length())
        own = self.weights.astype(object) / (volumes(self.edges) * self.total)
        holders = [
            [bisect_right(cuts, x) - 1 for x in finer[:-1]] for cuts, finer in zip(self.edges, edges, strict=True)
        ]
        inside = [[0 <= cell < count for cell in cells] for cells, count in zip(holders, self.shape, strict=True)]
        heights = np.full(shape_of(edges), ZERO)
        heights[np.ix_(*inside)] = own[np.ix_(*map(np.compress, inside, holders))]
        return heights

    def _means(self) -> Means:
        spend(self.weights.size * self.dimension + 20 * sum(self.shape), self.total.bit_length())
        means = []
        for axis, cuts in enumerate(self.edges):
            marginal = np.moveaxis(self.weights, axis, 0).reshape(self.shape[axis], -1).sum(axis=1).tolist()
            cells = zip(marginal, pairwise(cuts), strict=True)
            means.append(total(mass * (left + right) / (2 * self.total) for mass, (left, right) in cells))
        return Means(means)

    def _covariance(self, a: int, b: int) -> Enclosure:
        """Within a cell the axes are independent, and on [l, r] the mean of x² is (l² + l·r + r²)/3."""
        spend(
            4 * self.weights.size + 20 * sum(self.shape),
            self.total.bit_length() + longest_bits(self.edges[a]) + longest_bits(self.edges[b]),
        )
        marginal = self.weights.sum(axis=tuple(set(range(self.dimension)) - {a, b}))
        if a == b:
            cells = zip(marginal.tolist(), pairwise(self.edges[a]), strict=True)
            moment = total(mass * (left * left + left * right + right * right) / 3 for mass, (left, right) in cells)
        else:
            xs, ys = ([(left + right) / 2 for left, right in pairwise(self.edges[axis])] for axis in sorted((a, b)))
            moment = total(
                x * y * mass
                for x, row in zip(xs, marginal.tolist(), strict=True)
                for y, mass in zip(ys, row, strict=True)
            )
        means = self.view(Means).values
        return moment / self.total - means[a] * means[b]

    @cached_property
    def _enveloped(self) -> Enveloped:
        from exactgen.kernel.networks.envelopes import CellCubes

        return Enveloped(CellCubes(self.weights, self.total, self.edges))

    def describe(self) -> str:
        cells = "×".join(map(str, self.shape))
        are_equal = self.is_standard or all(
            cuts == equal_edges(len(cuts) - 1, cuts[0], cuts[-1]) for cuts in self.edges
        )
        shape = "uniform law" if prod(self.shape) == 1 else f"histogram of {cells} {'unequal ' * (not are_equal)}cells"
        return f"a {shape} on " + "×".join(f"[{spelled(low)}, {spelled(high)}]" for low, high in self.bounding_box())

    def to_json(self, name_of: Callable[[Object], str]) -> dict[str, Json]:
        record = {"kind": "histogram", "weights": masses_to_json(self.weights)}
        if not self.is_standard:
            record["edges"] = [list(map(str, cuts)) for cuts in self.edges]
        return record


def read(record: Record, known: Known) -> Histogram:
    weights = read_runs(record.record("runs")) if "runs" in record else read_masses(record, "weights")
    if "edges" not in record:
        return Histogram(weights)
    place = record.at("edges")
    return Histogram(weights, [rationals(cuts, place) for cuts in sequence(record.raw("edges"), place)])
