"""Finitely many atoms."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.arrays import dot, floats_as_integers, length, over_one_denominator
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.errors import BadInput, Malformed
from exactgen.kernel.geometry.lattices import faces_of
from exactgen.kernel.laws.masses import are_moderate, checked_masses, masses_to_json, read_masses
from exactgen.kernel.limits import MAX_CELLS, spend, within
from exactgen.kernel.objects import Bounds, Known, Law, Means, Object, Views
from exactgen.kernel.records import Json, Record, rationals, sequence
from exactgen.kernel.views import BoxMasses, Covariances, Enveloped, Limits, Singular
from exactgen.kernel.words import counted

MAX_SPELLED_OUT = 1000  # more coordinates than this are written in a packed form
_PACKED = {"float64": "<f8", "int64": "<i8"}


class Points(Law):
    """Point i is coordinates[i] / denominator, and has mass weights[i] / total. Points may repeat.

    The coordinates, of shape (n, d), are integers, or float64 standing for the rationals that they store.
    """

    def __init__(self, coordinates: NDArray[Any], denominator: int = 1, weights: NDArray[Any] | None = None) -> None:
        if coordinates.ndim != 2 or coordinates.size == 0:
            raise BadInput("points need one row each, with at least one point and one coordinate")
        within(len(coordinates), MAX_CELLS, "points")
        self.coordinates, self.denominator = coordinates.copy(), denominator
        self.coordinates.setflags(write=False)
        if self.coordinates.dtype == np.float64 and not np.isfinite(self.coordinates).all():
            place = ", ".join(map(str, np.argwhere(~np.isfinite(self.coordinates))[0]))
            raise BadInput(f"the coordinate at index [{place}] is not a finite number")
        is_exact = coordinates.dtype in (np.float64, np.int64) or set(map(type, coordinates.flat)) == {int}
        if not is_exact or denominator < 1:
            raise BadInput("coordinates must be float64 or integers, over a positive denominator")
        self.float_weights: NDArray[np.float64] | None = None
        if weights is None:
            self._masses = np.broadcast_to(np.int64(1), len(coordinates)), len(coordinates)
        elif weights.shape != (len(coordinates),):
            raise BadInput(f"there are {len(coordinates)} points but {weights.size} weights, in a flat list")
        elif are_moderate(weights):
            self.float_weights = weights.copy()
            self.float_weights.setflags(write=False)
        else:
            self._masses = checked_masses(weights)

    @cached_property
    def _masses(self) -> tuple[NDArray[Any], int]:
        """Float weights become long integers only when these are asked for."""
        return checked_masses(floats_as_integers(np.asarray(self.float_weights))[0])

    @property
    def weights(self) -> NDArray[Any]:
        return self._masses[0]

    @property
    def total(self) -> int:
        return self._masses[1]

    @property
    def dimension(self) -> int:
        return int(self.coordinates.shape[1])

    @cached_property
    def integers(self) -> tuple[NDArray[Any], int]:
        """The points as integer numerators of shape (n, d), and one denominator."""
        if self.coordinates.dtype != np.float64:
            return self.coordinates, self.denominator
        numerators, denominator = floats_as_integers(self.coordinates)
        return numerators, denominator * self.denominator

    def views(self) -> Views:
        return {
            Bounds: self._bounds,
            Means: self._means,
            Covariances: lambda: Covariances(self._covariance),
            BoxMasses: lambda: BoxMasses(self._mass),
            Enveloped: lambda: self._enveloped,
            Singular: Singular,
        }

    def _covariance(self, a: int, b: int) -> Enclosure:
        (numerators, denominator), means = self.integers, self.view(Means).values
        xs, ys = (numerators[:, axis].astype(object) for axis in (a, b))
        spend(3 * len(xs), length(xs) + length(ys) + self.total.bit_length())
        return Q((self.weights.astype(object) * xs) @ ys, denominator**2 * self.total) - means[a] * means[b]

    def _mass(self, box: Limits) -> Enclosure:
        numerators, denominator = self.integers
        inside = np.ones(len(numerators), dtype=bool)
        for axis, sign, end in faces_of(box):
            spend(len(numerators), denominator.bit_length())
            inside &= sign * numerators[:, axis].astype(object) >= int(-(-sign * end * denominator // 1))
        return Enclosure.exactly(Q(sum(self.weights[inside].tolist()), self.total))

    def _bounds(self) -> Bounds:
        spend(self.coordinates.size + 20 * self.dimension)
        ends = zip(self.coordinates.min(axis=0).tolist(), self.coordinates.max(axis=0).tolist(), strict=True)
        return Bounds(tuple((Q(low) / self.denominator, Q(high) / self.denominator) for low, high in ends))

    def _means(self) -> Means:
        scale = self.denominator * self.total
        return Means([Enclosure.exactly(dot(self.weights, column) / scale) for column in self.coordinates.T])

    @property
    def is_weighted(self) -> bool:
        """Do the masses differ? They have no common factor, so equal ones are all 1."""
        return self.total != len(self.weights) or not self.weights.all()

    @cached_property
    def _enveloped(self) -> Enveloped:
        from exactgen.kernel.networks.envelopes import AtomCubes

        return Enveloped(AtomCubes(*self.integers, self.weights, self.total))

    def describe(self) -> str:
        return (
            f"a law on {counted(len(self.coordinates), 'point')} in {self.dimension}-D"
            + ", with unequal masses" * self.is_weighted
        )

    def to_json(self, name_of: Callable[[Object], str]) -> dict[str, Json]:
        record: dict[str, Json] = {"kind": "points"}
        if self.coordinates.size <= MAX_SPELLED_OUT:
            record["points"] = [[str(Q(x) / self.denominator) for x in row] for row in self.coordinates.tolist()]
        else:
            record |= {"dimension": self.dimension, "denominator": str(Q(self.denominator))}
            if self.coordinates.dtype == object:
                record["numerators"] = [str(Q(x)) for x in self.coordinates.flat]
            else:
                name = self.coordinates.dtype.name
                record[name] = b64encode(self.coordinates.astype(_PACKED[name]).tobytes()).decode()
        return record | {"weights": masses_to_json(self.weights)} if self.is_weighted else record


def _flat_coordinates(record: Record) -> NDArray[Any]:
    for name, layout in _PACKED.items():
        if name in record:
            try:
                flat = np.frombuffer(b64decode(record.text(name), validate=True), layout).astype(name)
            except ValueError:
                raise Malformed(f"{record.at(name)}: expected 8-byte numbers in base64") from None
            return flat.astype(object) if name == "int64" and flat.size and length(flat) > 62 else flat
    numerators, denominator = over_one_denominator(record.rationals("numerators"))
    if denominator != 1:
        raise Malformed(f"{record.at('numerators')}: expected whole numbers")
    return numerators


def read(record: Record, known: Known) -> Points:
    weights = read_masses(record, "weights") if "weights" in record else None
    if "dimension" in record:
        dimension, scale = record.integer("dimension", 1), record.rational("denominator")
        flat = _flat_coordinates(record)
        if scale.denominator != 1 or len(flat) % dimension or not len(flat):
            raise Malformed(
                f"{record.place}: expected a whole denominator, and {counted(dimension, 'number')} for each point"
            )
        return Points(flat.reshape(-1, dimension), int(scale), weights)
    place, rows = record.at("points"), record.sequence("points")
    dimension = len(sequence(rows[0], place)) if rows else 0
    numerators, denominator = over_one_denominator([x for row in rows for x in rationals(row, place, dimension)])
    return Points(numerators.reshape(len(rows), dimension), denominator, weights)
