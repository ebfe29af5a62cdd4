"""The mass that a point set shares with another law."""

from collections.abc import Mapping

import numpy as np

from exactgen.kernel.arithmetic.arrays import length
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, bits, total
from exactgen.kernel.geometry.polygons import Point
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import either_order
from exactgen.kernel.rules.lines.samples import on_one_scale, signed_masses
from exactgen.kernel.rules.variation import bounds_tv
from exactgen.kernel.rules.variation.flats import Piece, has_pieces, pieces_of, unsquashed


@bounds_tv
def between_points(one: Law, other: Law, witness: Record) -> Enclosure:
    first, second = either_order(one, other, Points, Points, witness)
    xs, ys, _ = on_one_scale(first, second)
    places, (masses, whole) = np.concatenate([xs, ys]), signed_masses(first, second)
    spend(2 * places.size + 100 * first.dimension)
    if places.dtype == object:
        spend(30 * places.size, length(places))
    order = np.lexsort(places.T)
    places = places[order]
    starts = np.flatnonzero(np.append(True, (places[1:] != places[:-1]).any(axis=1)))
    net = np.add.reduceat(masses[order], starts)
    return Enclosure.exactly(Q(int(net[net > 0].sum()), whole))


def _shared(points: Points, atoms: Mapping[Point, Q]) -> Enclosure:
    if not atoms:
        return Enclosure.exactly(0)
    spend(2 * points.coordinates.size + len(atoms) * points.dimension, points.denominator.bit_length())
    scaled = {tuple(x * points.denominator for x in place): mass for place, mass in atoms.items()}
    met: dict[Point, int] = {}
    for row, weight in zip(points.coordinates.tolist(), points.weights.tolist(), strict=True):
        if (place := tuple(map(Q, row))) in scaled:
            met[place] = met.get(place, 0) + weight
    return total(min(scaled[place], Q(weight, points.total)) for place, weight in met.items())


def _hit(piece: Piece, points: int) -> Q:
    """The most that so many points can hold of it: whatever the other steps do, one k at most hits each point."""
    return min(Q(points, max((count for step, count in piece.steps if any(step)), default=1)), Q(1))


def atoms_of(law: Law) -> list[tuple[Piece, Q]]:
    return [(piece, mass) for piece, mass in pieces_of(law).items() if len(set(piece.vertices)) == 1]


def atom_overlap(law: Law, points: Points, is_listed: bool = True) -> Enclosure:
    """The tanh of a rational other than 0 is irrational, so it meets no point."""
    core, squash = unsquashed(law)
    still = atoms_of(core)
    if not is_listed:
        return Enclosure(ZERO, min(Q(1), total(mass * _hit(piece, len(points.weights)) for piece, mass in still).upper))
    atoms: dict[Point, Q] = {}
    for piece, mass in still:
        for vertices in piece.translates():
            atoms[vertices[0]] = atoms.get(vertices[0], ZERO) + mass / piece.copies
            spend(4, bits(atoms[vertices[0]]))
    if squash:
        centre = tuple(squash.as_tanh(axis)[0] for axis in range(law.dimension))
        atoms = {centre: atoms.get((ZERO,) * law.dimension, ZERO)}
    return _shared(points, atoms)


@bounds_tv
def against_points(first: Law, second: Law, witness: Record) -> Enclosure:
    is_listed = witness.choice("listed", ("yes", "no")) == "yes"
    law, points = (first, second) if has_pieces(first) and second.offers(Points) else (second, first)
    return 1 - atom_overlap(law, points.view(Points), is_listed)
