"""Two piecewise-affine laws. Pieces that span different points, lines or planes share no mass."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, bits, longest_bits, summed, total
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.patches import absolute_integral
from exactgen.kernel.geometry.polygons import Patch, Point, volume
from exactgen.kernel.geometry.profiles import absolute_mass, combined, tent
from exactgen.kernel.geometry.strands import Step
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.squashing import Squash
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record, rationals, sequence
from exactgen.kernel.rules.variation import bounds_tv
from exactgen.kernel.views import Curve, Simplices, Squashed

Basis = tuple[tuple[int, Point], ...]  # (pivot, row) in reduced echelon form, which is unique to its span
Vertices = tuple[Point, ...]


def _moved(point: Point, factor: Q | int, vector: Point) -> Point:
    return tuple(x + factor * y for x, y in zip(point, vector, strict=True))


class Piece(NamedTuple):
    """A simplex with a lattice of its translates, as in a strand."""

    vertices: Vertices
    steps: tuple[Step, ...]

    @property
    def copies(self) -> int:
        return prod(count for _, count in self.steps)

    def pay(self, operations: int) -> None:
        numbers = [x for vector in (*self.vertices, *(step for step, _ in self.steps)) for x in vector]
        spend(operations * len(numbers), longest_bits(numbers))

    def translates(self) -> Iterator[Vertices]:
        self.pay(20 * self.copies)
        for ks in product(*(range(count) for _, count in self.steps)):
            shift = (ZERO,) * len(self.vertices[0])
            for k, (step, _) in zip(ks, self.steps, strict=True):
                shift = _moved(shift, k, step)
            yield tuple(_moved(vertex, 1, shift) for vertex in self.vertices)


def unsquashed(law: Law) -> tuple[Law, Squash | None]:
    return law.view(Squashed) if law.offers(Squashed) else (law, None)


def has_pieces(law: Law) -> bool:
    """Is it a mixture of simplices, or the image of one under a squash?"""
    return any(map(unsquashed(law)[0].offers, (Curve, Simplices)))


def pieces_of(law: Law) -> dict[Piece, Q]:
    """The law as a mixture, still folded."""
    if law.offers(Curve):
        strands = law.view(Curve).strands
        parts = [(mass, (a, b), tuple(sorted(one.steps))) for one in strands for mass, a, b in one.segments()]
    else:
        parts = [(mass, vertices, ()) for mass, vertices in law.view(Simplices).simplices]  # type: ignore[misc]
    pieces: dict[Piece, Q] = {}
    for mass, vertices, steps in parts:
        piece = Piece(tuple(sorted(vertices)), steps)
        pieces[piece] = pieces.get(piece, ZERO) + mass
        piece.pay(10)
        spend(2, bits(pieces[piece]))
    return pieces


def _reduced(point: Point, basis: Basis) -> Point:
    """Slide along the basis until every pivot coordinate is zero."""
    for pivot, row in basis:
        point = _moved(point, -point[pivot], row)
    return point


def _directions(vertices: Vertices) -> Basis:
    basis: Basis = ()
    for vertex in vertices[1:]:
        side = _reduced(_moved(vertex, -1, vertices[0]), basis)
        if any(side):
            pivot = next(axis for axis, x in enumerate(side) if x)
            new = (pivot, tuple(x / side[pivot] for x in side))
            basis = tuple(sorted([*((own, _reduced(row, (new,))) for own, row in basis), new]))
    return basis


def _on_one_flat(parts: Sequence[tuple[Q, Vertices]], pivots: Sequence[int]) -> Enclosure:
    """The absolute mass. The pivot coordinates tell a flat's points apart, so the others can be dropped."""
    if len({mass > 0 for mass, _ in parts}) == 1 or not pivots:
        return abs(total(mass for mass, _ in parts))
    if len(pivots) == 1:
        return absolute_mass(combined([tent(mass, [v[pivots[0]] for v in vertices]) for mass, vertices in parts]))
    shadows = ((mass, [tuple(v[pivot] for pivot in pivots) for v in vertices]) for mass, vertices in parts)
    return absolute_integral([Patch.of(mass / abs(volume(corners)), corners) for mass, corners in shadows])


def parallel_pieces(first: Law, second: Law) -> dict[Basis, dict[Piece, Q]]:
    """The signed mixture μ − ν, by direction."""
    signed = pieces_of(first)
    for piece, mass in pieces_of(second).items():
        signed[piece] = signed.get(piece, ZERO) - mass
    parallel: dict[Basis, dict[Piece, Q]] = {}
    for piece, mass in signed.items():
        if mass:
            piece.pay(10)
            parallel.setdefault(_directions(piece.vertices), {})[piece] = mass
    return parallel


def _read_directions(witness: Record, dimension: int) -> set[Vertices]:
    place = witness.at("folded")
    written = witness.sequence("folded") if "folded" in witness else []
    spend(len(written) ** 2)  # a set of rationals can take quadratic time
    return {tuple(tuple(rationals(row, place, dimension)) for row in sequence(rows, place)) for rows in written}


@bounds_tv
def bound(first: Law, second: Law, witness: Record) -> Enclosure:
    """A squash is one to one, so the same one on both sides changes nothing."""
    (one, squash), (other, same) = unsquashed(first), unsquashed(second)
    if squash != same:
        raise Rejected(f"{witness.place}: the two laws do not end in the same tanh or sigmoid")
    sizes, folded = [], _read_directions(witness, first.dimension)
    for basis, pieces in parallel_pieces(one, other).items():
        if len({mass > 0 for mass in pieces.values()}) == 1 or tuple(row for _, row in basis) in folded:
            sizes.append(Enclosure(abs(total(pieces.values())).lower, total(map(abs, pieces.values())).upper))
            continue
        flats: dict[Point, list[tuple[Q, Vertices]]] = {}
        for piece, mass in pieces.items():
            for vertices in piece.translates():
                flats.setdefault(_reduced(vertices[0], basis), []).append((mass / piece.copies, vertices))
        sizes += [_on_one_flat(parts, [pivot for pivot, _ in basis]) for parts in flats.values()]
    return summed(sizes) / 2
