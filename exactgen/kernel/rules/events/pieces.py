"""Exact chances: of any condition under points, and of a linear one under a mixture of simplices."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from math import factorial

import numpy as np

from exactgen.kernel.arithmetic.numbers import ONE, Enclosure, Q, longest_bits, total
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.dyadic import Boxes
from exactgen.kernel.geometry.simplices import Simplex
from exactgen.kernel.laws.boxes import noise_mass
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.lemmas.polynomials import FALSE, TRUE, Condition, Sign
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.events.conditions import combined, is_linear, polynomials, settled, signs, value_at
from exactgen.kernel.rules.events.shares import Event
from exactgen.kernel.views import Enveloped, Simplices


def _inside(whole: Simplex, condition: Condition) -> Iterator[Simplex]:
    """The parts where the condition holds, but for a null set. A cut at t of an edge leaves the shares t and 1 − t."""
    waiting = [(whole, condition)]
    while waiting:
        (mass, vertices), left = waiting.pop()
        values = {one: [value_at(one, vertex) for vertex in vertices] for one in polynomials(left)}
        spend(
            4 * len(vertices) * len(vertices[0]) * (len(values) + 2), longest_bits([mass, *vertices[0], *vertices[-1]])
        )
        known = {
            one: int(max(row) > 0) - int(min(row) < 0) for one, row in values.items() if not min(row) < 0 < max(row)
        }
        if (left := settled(left, known.get)) == TRUE:
            yield Simplex(mass, vertices)
        elif left != FALSE:
            row = values[next(signs(left)).polynomial]
            i, j = row.index(max(row)), row.index(min(row))
            t = row[i] / (row[i] - row[j])
            cut = tuple(a + t * (b - a) for a, b in zip(vertices[i], vertices[j], strict=True))
            waiting += [
                (Simplex(mass * share, (*vertices[:k], cut, *vertices[k + 1 :])), left)
                for k, share in ((j, t), (i, 1 - t))
            ]


def _of_points(law: Points, condition: Condition) -> Enclosure:
    numerators, denominator = law.integers
    axes = {axis for one in polynomials(condition) for monomial in one.terms for axis in monomial}
    columns = {axis: numerators[:, axis].astype(object) / Q(denominator) for axis in axes}
    longest = max((longest_bits(column.tolist()) for column in columns.values()), default=0)

    def holds(sign: Sign) -> list[np.ndarray]:
        terms = sign.polynomial.terms
        size = longest * max(map(len, terms)) + longest_bits(list(terms.values()))
        spend(len(numerators) * sum(len(monomial) + 2 for monomial in terms), size)
        values = value_at(sign.polynomial, columns)
        return [{">": np.greater, ">=": np.greater_equal, "==": np.equal}[sign.relation](values, 0).astype(float)] * 2

    is_inside = np.broadcast_to(combined(condition, holds)[0] == 1, len(numerators))
    return Enclosure.exactly(Q(sum(law.weights[is_inside].tolist()), law.total))


def _cell_parts(ends: Sequence[Sequence[Q]], axes: Sequence[int], mass: Q) -> Iterator[Simplex]:
    """Along these axes a box is k! simplices of one volume: one for each order in which to cross them."""
    for order in permutations(axes):
        corners = (tuple(pair[axis in order[:k]] for axis, pair in enumerate(ends)) for k in range(len(axes) + 1))
        yield Simplex(mass / factorial(len(axes)), tuple(corners))


def _of_histogram(law: Histogram, condition: Condition) -> Enclosure:
    """For speed, envelopes settle the cells that lie wholly on one side."""
    cubes, cells = law.view(Enveloped).cubes, np.argwhere(law.weights)
    low, high = Event(condition, law.dimension).on(cubes, Boxes.whole(len(cells), law.dimension))
    axes = sorted({axis for one in polynomials(condition) for monomial in one.terms for axis in monomial})
    masses, open_ = [Q(sum(law.weights[tuple(cells[low == 1].T)].tolist()))], cells[(low < 1) & (high > 0)]
    spend(100 * len(open_) * factorial(len(axes)))
    for cell in open_.tolist():
        ends = [cuts[index : index + 2] for cuts, index in zip(law.edges, cell, strict=True)]
        parts = _cell_parts(ends, axes, Q(int(law.weights[tuple(cell)])))
        masses += [part.mass for whole in parts for part in _inside(whole, condition)]
    return total(masses) / law.total


def _of_regions(law: Pushforward, condition: Condition) -> Enclosure:
    """Under normal noise. Each vertex carries its input after its output, and a cut keeps a triangle's orientation."""
    parts = []
    for region in law.regions:
        first, *rest = (image + corner for image, corner in zip(region.images, region.corners, strict=True))
        fan = [(first, *rest[k : k + 2]) for k in range(max(len(rest) - 1, 1))]
        inside = [part for vertices in fan for part in _inside(Simplex(ONE, vertices), condition)]
        if sum(part.mass for part in inside) == len(fan):
            parts.append(region.corners)
        else:
            parts += [tuple(vertex[law.dimension :] for vertex in part.vertices) for part in inside]
    return noise_mass(law, parts)


def has_pieces(law: Law, condition: Condition) -> bool:
    is_affine = law.offers(Pushforward) and (found := law.view(Pushforward)).has_regions and not found.network.squash
    return law.offers(Points) or (
        is_linear(condition) and (law.offers(Histogram) or law.offers(Simplices) or is_affine)
    )


def by_pieces(law: Law, condition: Condition) -> Enclosure:
    if not has_pieces(law, condition):
        raise Rejected("an exact chance needs points, or a linear condition and a piecewise-affine law")
    if law.offers(Points):
        return _of_points(law.view(Points), condition)
    if law.offers(Histogram):
        return _of_histogram(law.view(Histogram), condition)
    if law.offers(Simplices):
        return total(part.mass for whole in law.view(Simplices).simplices for part in _inside(whole, condition))
    return _of_regions(law.view(Pushforward), condition)
