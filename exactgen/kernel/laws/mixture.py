"""Mixtures of any laws. A mixture offers the views that all its parts do."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from math import lcm, prod
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.arrays import over_one_denominator, times
from exactgen.kernel.arithmetic.decimals import spelled
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, distinct, summed
from exactgen.kernel.errors import BadInput
from exactgen.kernel.geometry.edges import volumes
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.masses import checked_masses, masses_to_json, read_masses
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import MAX_CELLS, MAX_NESTING, spend, within
from exactgen.kernel.objects import Bounds, Known, Law, Means, Object, Views, expect_law, named
from exactgen.kernel.records import Json, Record
from exactgen.kernel.views import (
    BoxMasses,
    Continuous,
    Covariances,
    Enveloped,
    Limits,
    Mixed,
    Recipe,
    Simplices,
    Singular,
)
from exactgen.kernel.words import counted

MAX_PARTS = 10_000  # with those of inner mixtures, each time that one occurs
View = TypeVar("View")
Answer = TypeVar("Answer")


class Mixture(Law):
    """Law i has the share weights[i] / total. One of weight 0 is kept in the record, and has no other effect."""

    def __init__(self, laws: Sequence[Law], weights: NDArray[Any] | None = None) -> None:
        self.laws = tuple(laws)
        if not laws:
            raise BadInput("a mixture needs at least one law")
        if len(dimensions := {law.dimension for law in laws}) > 1:
            raise BadInput(f"the mixed laws have different dimensions: {', '.join(map(str, sorted(dimensions)))}")
        if weights is not None and weights.shape != (len(laws),):
            raise BadInput(f"there are {counted(len(laws), 'law')} but {weights.size} weights, in a flat list")
        self.weights, total = checked_masses(np.ones(len(laws), dtype=np.int64) if weights is None else weights)
        self.parts = [(Q(w, total), law) for w, law in zip(self.weights.tolist(), self.laws, strict=True) if w]
        inner = [law for law in laws if isinstance(law, Mixture)]
        self._size: int = len(laws) + sum(law._size for law in inner)
        self._depth: int = 1 + max((law._depth for law in inner), default=0)
        within(self._size, MAX_PARTS, "laws in a mixture")
        within(self._depth, MAX_NESTING, "mixtures within mixtures")

    @property
    def dimension(self) -> int:
        return self.laws[0].dimension

    def views(self) -> Views:
        return self._views

    @cached_property
    def _views(self) -> Views:
        views: Views = {
            Recipe: lambda: Recipe("mixture", self._each(Recipe)),
            Bounds: self._bounds,
            Points: lambda: self._points,
            Histogram: lambda: self._histogram,
            Simplices: self._simplices,
            Continuous: Continuous,
            Singular: Singular,
            Enveloped: lambda: self._enveloped,
            **self.guided(Record({}, "a mixture")),
        }
        shared = {kind: make for kind, make in views.items() if all(law.offers(kind) for _, law in self.parts)}
        return shared | {Mixed: lambda: Mixed(self.parts)}

    def guided(self, witness: Record) -> Views:
        return {
            Means: partial(self._means, witness),
            BoxMasses: lambda: BoxMasses(partial(self._mass, witness)),
            Covariances: lambda: Covariances(partial(self._covariance, witness)),
        }

    def _each(self, kind: type[View]) -> list[tuple[Q, View]]:
        spend(100 * len(self.parts))
        return [(weight, law.view(kind)) for weight, law in self.parts]

    def _asked(self, witness: Record, key: str, ask: Callable[[Law, Record], Answer]) -> Iterator[tuple[Q, Answer]]:
        """The optional field `key` holds a witness for each part."""
        if key in witness:
            witness.sequence(key, len(self.parts))
        records = witness.records(key) if key in witness else [Record({}, witness.at(key)) for _ in self.parts]
        for (weight, law), record in zip(self.parts, records, strict=True):
            with record:
                yield weight, ask(law, record)

    def _bounds(self) -> Bounds:
        sides = zip(*(bounds.box for _, bounds in self._each(Bounds)), strict=True)
        return Bounds(tuple((min(low for low, _ in side), max(high for _, high in side)) for side in sides))

    def _mass(self, witness: Record, box: Limits) -> Enclosure:
        masses = self._asked(witness, "parts", lambda law, record: law.view(BoxMasses, record).of(box))
        return summed(mass * weight for weight, mass in masses).meet(Enclosure(ZERO, ONE))

    def _means_of_parts(self, witness: Record, key: str) -> list[tuple[Q, Sequence[Enclosure]]]:
        return list(self._asked(witness, key, lambda law, record: law.view(Means, record).values))

    def _means(self, witness: Record) -> Means:
        means = self._means_of_parts(witness, "parts")
        return Means([summed(mean[axis] * weight for weight, mean in means) for axis in range(self.dimension)])

    def _covariance(self, witness: Record, a: int, b: int) -> Enclosure:
        """The mean of the covariances, plus the covariance of the means."""
        means = self._means_of_parts(witness, "means")
        x, y = (summed(mean[axis] * weight for weight, mean in means) for axis in (a, b))
        between = summed((mean[a] - x) * (mean[b] - y) * weight for weight, mean in means)
        inside = self._asked(witness, "parts", lambda law, record: law.view(Covariances, record).of(a, b))
        return between + summed(covariance * weight for weight, covariance in inside)

    def _simplices(self) -> Simplices:
        parts = self._each(Simplices)
        spend(10 * sum(len(part.simplices) for _, part in parts))
        return Simplices([one._replace(mass=w * one.mass) for w, part in parts for one in part.simplices])

    @cached_property
    def _points(self) -> Points:
        parts = self._each(Points)
        within(sum(len(part.weights) for _, part in parts), MAX_CELLS, "points")
        denominator = lcm(*(part.integers[1] for _, part in parts))
        places = [times(part.integers[0], denominator // part.integers[1]) for _, part in parts]
        factors = over_one_denominator([weight / part.total for weight, part in parts])[0].tolist()
        weights = [times(part.weights, factor) for factor, (_, part) in zip(factors, parts, strict=True)]
        return Points(np.concatenate(places), denominator, np.concatenate(weights))

    @cached_property
    def _histogram(self) -> Histogram:
        parts = self._each(Histogram)
        edges = [distinct(*cuts) for cuts in zip(*(part.edges for _, part in parts), strict=True)]
        within(cells := prod(len(cuts) - 1 for cuts in edges), MAX_CELLS, "cells")
        spend(20 * cells * len(parts), max(part.total for _, part in parts).bit_length())
        masses = volumes(edges) * sum(part.heights(edges) * weight for weight, part in parts)
        return Histogram(over_one_denominator(np.ravel(masses).tolist())[0].reshape(np.shape(masses)), edges)

    @cached_property
    def _enveloped(self) -> Enveloped:
        from exactgen.kernel.networks.envelopes import MixedCubes

        return Enveloped(MixedCubes([(weight, part.cubes) for weight, part in self._each(Enveloped)]))

    def describe(self) -> str:
        return (
            f"a mixture of {counted(len(self.parts), 'law')} ["
            + "; ".join(f"{spelled(weight)} of {law.describe()}" for weight, law in self.parts)
            + "]"
        )

    def to_json(self, name_of: Callable[[Object], str]) -> dict[str, Json]:
        return {"kind": "mixture", "weights": masses_to_json(self.weights), "laws": list(map(name_of, self.laws))}


def read(record: Record, known: Known) -> Mixture:
    place = record.at("laws")
    laws = [expect_law(named(name, known, place), place) for name in record.sequence("laws")]
    return Mixture(laws, read_masses(record, "weights"))
