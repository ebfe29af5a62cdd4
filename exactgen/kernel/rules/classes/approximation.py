"""The largest gap between a formula in x, or in x and y, and a function that is affine on each of many simplices.

On a simplex, f differs from the affine function through its corner values by at most Σ |∂i∂j f|·w_i·w_j/8, where w are
the sides of the bounding box. For some polynomials the gap on a simplex is found exactly.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain, combinations, pairwise, product, repeat
from math import comb
from operator import mul
from typing import Any

from flint import arb_poly, fmpq, fmpq_poly

from exactgen.kernel.arithmetic.balls import enclosed, precise, real
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, bits, greatest
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.halvings import Tree
from exactgen.kernel.geometry.polygons import Point
from exactgen.kernel.geometry.regions import Region
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Box
from exactgen.kernel.terms.derivatives import derivative
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.intervals import enclose
from exactgen.kernel.terms.polynomials import coefficients

MAX_EXACT_DEGREE = 16
MAX_ROOT_BITS = 2048  # degree times height; past it, roots can be so close that isolating them takes hours
VARIABLES = ("x", "y")  # what a formula calls a network's inputs


def _flint(value: Q) -> fmpq:
    return fmpq(int(value.numerator), int(value.denominator))


def _rational(value: fmpq) -> Q:
    return Q(int(value.p), int(value.q))


def _turning_values(gap: fmpq_poly, low: Q, high: Q) -> list[Enclosure] | None:
    """|gap| at each zero of its derivative in the interval. A rational value is a constant remainder: exact."""
    size = gap.degree() + 1
    spend(200 + 10 * size**4, size * (gap.numer().height_bits() + gap.denom().bit_length()))
    factors, found = [factor for factor, _ in gap.derivative().factor()[1]], []
    if any(each.degree() > 1 and each.degree() * each.numer().height_bits() > MAX_ROOT_BITS for each in factors):
        return None
    for factor in factors:
        remainder = gap % factor
        if factor.degree() == 1:
            if low <= _rational(-factor[0] / factor[1]) <= high:
                found.append(Enclosure.exactly(abs(_rational(remainder[0]))))
            continue
        for value, place in _at_real_roots(remainder, factor):
            if place.lower <= high and low <= place.upper:
                is_inside = low <= place.lower and place.upper <= high
                found.append(value if is_inside else Enclosure(ZERO, value.upper))
    return found


def _at_real_roots(polynomial: fmpq_poly, factor: fmpq_poly) -> list[tuple[Enclosure, Enclosure]]:
    """|polynomial| at each real root of the factor, and that root. FLINT gives real roots no imaginary part."""
    with precise():
        found: list[Any] = factor.complex_roots()
        roots = [root.real for root, _ in found if root.imag.is_zero()]
        balls = arb_poly([real(_rational(c)) for c in polynomial.coeffs()])
        constant = Enclosure.exactly(_rational(polynomial[0]))
        return [(abs(enclosed(balls(x)) if polynomial.degree() > 0 else constant), enclosed(x)) for x in roots]


class Gap:
    """What is known of the formula alone."""

    def __init__(self, formula: Formula, dimension: int) -> None:
        self._formula, self._names = formula, VARIABLES[:dimension]
        self._values: dict[Point, Enclosure] = {}
        self._second = [derivative(derivative(formula, a), b) for a, b in product(self._names, repeat=2)]
        table = coefficients(formula, self._names)
        terms = {} if table is None else {k: table[k] for k in product(*map(range, table.shape)) if table[k]}
        most = MAX_EXACT_DEGREE if dimension == 1 else 2
        self.terms = terms if table is not None and max(map(sum, terms), default=0) <= most else None

    def _around(self, corners: Sequence[Point]) -> dict[str, tuple[Q, Q]]:
        sides = zip(self._names, zip(*corners, strict=True), strict=True)
        return {name: (min(side), max(side)) for name, side in sides}

    def over(self, corners: Sequence[Point]) -> Enclosure | None:
        return enclose(self._formula, self._around(corners))

    def at(self, point: Point) -> Enclosure:
        if point not in self._values:
            if (value := self.over([point])) is None:
                raise Rejected(f"the formula is not defined at ({', '.join(map(str, point))})")
            self._values[point] = value
        return self._values[point]

    def curvature(self, corners: Sequence[Point]) -> list[Q] | None:
        box = self._around(corners)
        found = [enclose(formula, box) for formula in (self._formula, *self._second)]
        return None if not all(found) else [abs(value).upper for value in found[1:] if value]


class Piece:
    """A segment or triangle, and an affine function on it. `curvature` bounds each |∂i∂j f| on a box around it."""

    def __init__(
        self, gap: Gap, corners: tuple[Point, ...], slopes: Point, offset: Q, curvature: Sequence[Q] | None
    ) -> None:
        spend(200, sum(bits(x) for x in (*corners[0], *corners[-1], *slopes, offset)))
        self._gap, self.corners, self.slopes, self.offset = gap, corners, slopes, offset
        self._halves: dict[int, list[Piece]] = {}
        self.at_corners = greatest(*map(self._at, corners))
        self.ceiling = self._ceiling(curvature)

    def _level(self, point: Point) -> Q:
        return sum(map(mul, self.slopes, point), self.offset)

    def _at(self, point: Point) -> Enclosure:
        return abs(self._gap.at(point) - self._level(point))

    def _ceiling(self, curvature: Sequence[Q] | None) -> Q | None:
        """An upper bound on the gap. Across a kink there is no curvature, and the two ranges are compared."""
        if curvature is not None:
            sides = [max(side) - min(side) for side in zip(*self.corners, strict=True)]
            return self.at_corners.upper + sum(map(mul, curvature, (a * b for a in sides for b in sides)), ZERO) / 8
        values, levels = self._gap.over(self.corners), list(map(self._level, self.corners))
        return None if values is None else abs(values - Enclosure(min(levels), max(levels))).upper

    @cached_property
    def turning_values(self) -> list[Enclosure] | None:
        """For a polynomial that allows it, the gap at each point but the corners where it can be largest."""
        if (terms := self._gap.terms) is None:
            return None
        if len(self.slopes) == 1:
            f = fmpq_poly([_flint(terms.get((k,), ZERO)) for k in range(MAX_EXACT_DEGREE + 1)])
            (low,), (high,) = sorted(self.corners)
            return _turning_values(f - fmpq_poly([_flint(self.offset), _flint(self.slopes[0])]), low, high)
        xx, xy, yy, x, y = (terms.get(k, ZERO) for k in ((2, 0), (1, 1), (0, 2), (1, 0), (0, 1)))
        x, y, points = x - self.slopes[0], y - self.slopes[1], []
        for (p, q), (r, s) in combinations(self.corners, 2):
            u, v = r - p, s - q
            if bend := xx * u * u + xy * u * v + yy * v * v:
                t = -(u * (2 * xx * p + xy * q + x) + v * (xy * p + 2 * yy * q + y)) / (2 * bend)
                points += [(p + t * u, q + t * v)] * (0 < t < 1)
        if (determinant := 4 * xx * yy - xy * xy) > 0:  # otherwise an edge does as well as the inside
            a, b = (xy * y - 2 * yy * x) / determinant, (xy * x - 2 * xx * y) / determinant
            edges = pairwise([*self.corners, self.corners[0]])
            turns = [(r - p) * (b - q) - (s - q) * (a - p) for (p, q), (r, s) in edges]
            points += [(a, b)] * (min(turns) > 0 or max(turns) < 0)
        return [self._at(point) for point in points]

    def halves(self, edge: int) -> list["Piece"]:
        if edge not in self._halves:
            a, b = list(combinations(self.corners, 2))[edge]
            middle = tuple((p + q) / 2 for p, q in zip(a, b, strict=True))
            parts = (tuple(middle if corner == end else corner for corner in self.corners) for end in (a, b))
            self._halves[edge] = [
                Piece(self._gap, corners, self.slopes, self.offset, self._gap.curvature(corners)) for corners in parts
            ]
        return self._halves[edge]


@lru_cache(maxsize=1)  # a search has often just asked
def linear_regions(network: Network, box: Box) -> Sequence[Region]:
    return Pushforward(network, box).regions


def simplices(region: Region, apex: int) -> list[tuple[Point, ...]]:
    """A segment, or a fan of triangles from the corner that is `apex`-th in size, counterclockwise."""
    if len(region.corners[0]) == 1:
        return [tuple(region.corners)]
    start = region.corners.index(sorted(region.corners)[apex % len(region.corners)])
    first, *others = *region.corners[start:], *region.corners[:start]
    return [(first, b, c) for b, c in pairwise(others)]


@lru_cache(maxsize=2)
def first_pieces(formula: Formula, network: Network, box: Box, output: int, apexes: tuple[int, ...]) -> Sequence[Piece]:
    regions = sorted(linear_regions(network, box), key=lambda region: sorted(region.corners))
    if len(apexes) > len(regions):
        raise Rejected("there are more apexes than linear regions")
    spend(20 * len(regions))
    gap = Gap(formula, len(box))
    curvature = gap.curvature(list(zip(*box, strict=True)))
    return [
        Piece(gap, corners, region.slopes[output], region.offsets[output], curvature)
        for region, apex in zip(regions, chain(apexes, repeat(0)), strict=False)
        for corners in simplices(region, apex)
    ]


def formula_error(roots: Sequence[Piece], tree: Tree) -> Enclosure:
    """sup |formula − one output|. A leaf is solved only while its ceiling could matter."""

    def halve(pieces: list[Piece], edges: list[int]) -> Iterable[Piece]:
        return chain.from_iterable(map(Piece.halves, pieces, edges))

    leaves = tree.leaves_of(roots, comb(len(roots[0].corners), 2), halve)
    found = greatest(*(piece.at_corners for piece in leaves))
    for piece in sorted(leaves, key=lambda piece: (piece.ceiling is not None, -(piece.ceiling or ZERO))):
        if piece.ceiling is not None and piece.ceiling <= found.upper:
            break
        if piece.turning_values is not None:
            found = greatest(found, *piece.turning_values)
        elif piece.ceiling is None:
            raise Rejected("the formula is not shown to be defined and bounded on the whole box")
        else:
            return Enclosure(found.lower, piece.ceiling).shortened(256)
    return found
