"""The largest gap between a formula in x, or in x and y, and a function that is affine on each of many simplices.

On a simplex, f differs from the affine function through its corner values by at most Σ |∂i∂j f|·w_i·w_j/8, where w are
the sides of the bounding box. The simplex with the largest bound is solved exactly if possible, and else halved.
"""

from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from itertools import combinations, count, pairwise, product
from operator import mul
from typing import Any, NamedTuple

from flint import arb_poly, fmpq, fmpq_poly

from exactgen.kernel.arithmetic.balls import enclosed, precise, real
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, bits, greatest
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.polygons import Point
from exactgen.kernel.geometry.regions import Region
from exactgen.kernel.limits import spend
from exactgen.kernel.rules.classes import VARIABLES
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.intervals import enclose
from exactgen.kernel.terms.polynomials import coefficients

MAX_EXACT_DEGREE = 16
MAX_ROOT_BITS = 2048  # degree times height; past it, roots can be so close that isolating them takes hours
RELATIVE_GAP = Q(1, 1024)
SPLITS, SPLITS_PER_PIECE = 1000, 4


class Piece(NamedTuple):
    corners: tuple[Point, ...]  # of a segment or a triangle
    slopes: Point
    offset: Q
    curvature: Sequence[Q] | None  # bounds on each |∂i∂j f|, over a box that holds the piece

    def at(self, point: Point) -> Q:
        return sum(map(mul, self.slopes, point), self.offset)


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


class _Gap:
    def __init__(self, formula: Formula, dimension: int) -> None:
        self._formula, self._names = formula, VARIABLES[:dimension]
        self._values: dict[Point, Enclosure] = {}
        self._second = [formula.derivative(a).derivative(b) for a, b in product(self._names, repeat=2)]
        table = coefficients(formula, self._names)
        terms = {} if table is None else {k: table[k] for k in product(*map(range, table.shape)) if table[k]}
        most = MAX_EXACT_DEGREE if dimension == 1 else 2
        self._terms = terms if table is not None and max(map(sum, terms), default=0) <= most else None

    def _over(self, formula: Formula, corners: Sequence[Point]) -> Enclosure | None:
        sides = zip(self._names, zip(*corners, strict=True), strict=True)
        return enclose(formula, {name: (min(side), max(side)) for name, side in sides})

    def at(self, piece: Piece, point: Point) -> Enclosure:
        if point not in self._values:
            if (value := self._over(self._formula, [point])) is None:
                raise Rejected(f"the formula is not defined at ({', '.join(map(str, point))})")
            self._values[point] = value
        return abs(self._values[point] - piece.at(point))

    def curvature(self, corners: Sequence[Point]) -> list[Q] | None:
        found = [self._over(formula, corners) for formula in (self._formula, *self._second)]
        return None if None in found else [abs(value).upper for value in found[1:] if value]

    def ceiling(self, piece: Piece, at_corners: Q) -> Q | None:
        """An upper bound on the piece. Across a kink there is no curvature, and the two ranges are compared."""
        if piece.curvature is not None:
            sides = [max(side) - min(side) for side in zip(*piece.corners, strict=True)]
            return at_corners + sum(map(mul, piece.curvature, (a * b for a in sides for b in sides)), ZERO) / 8
        values, levels = self._over(self._formula, piece.corners), list(map(piece.at, piece.corners))
        return None if values is None else max(values.upper - min(levels), max(levels) - values.lower)

    def turning_values(self, piece: Piece) -> list[Enclosure] | None:
        """For a polynomial that allows it, the gap at each point but the corners where it can be largest."""
        if (terms := self._terms) is None:
            return None
        if len(self._names) == 1:
            f = fmpq_poly([_flint(terms.get((k,), ZERO)) for k in range(MAX_EXACT_DEGREE + 1)])
            (low,), (high,) = sorted(piece.corners)
            return _turning_values(f - fmpq_poly([_flint(piece.offset), _flint(piece.slopes[0])]), low, high)
        xx, xy, yy, x, y = (terms.get(k, ZERO) for k in ((2, 0), (1, 1), (0, 2), (1, 0), (0, 1)))
        x, y, points = x - piece.slopes[0], y - piece.slopes[1], []
        for (p, q), (r, s) in combinations(piece.corners, 2):
            u, v = r - p, s - q
            if bend := xx * u * u + xy * u * v + yy * v * v:
                t = -(u * (2 * xx * p + xy * q + x) + v * (xy * p + 2 * yy * q + y)) / (2 * bend)
                points += [(p + t * u, q + t * v)] * (0 < t < 1)
        if (determinant := 4 * xx * yy - xy * xy) > 0:  # otherwise an edge does as well as the inside
            a, b = (xy * y - 2 * yy * x) / determinant, (xy * x - 2 * xx * y) / determinant
            edges = pairwise([*piece.corners, piece.corners[0]])
            turns = [(r - p) * (b - q) - (s - q) * (a - p) for (p, q), (r, s) in edges]
            points += [(a, b)] * (min(turns) > 0 or max(turns) < 0)
        return [self.at(piece, point) for point in points]

    def halves(self, piece: Piece) -> list[Piece]:
        a, b = max(
            combinations(piece.corners, 2), key=lambda ends: sum((p - q) ** 2 for p, q in zip(*ends, strict=True))
        )
        middle = tuple((p + q) / 2 for p, q in zip(a, b, strict=True))
        parts = (tuple(middle if corner == end else corner for corner in piece.corners) for end in (a, b))
        return [piece._replace(corners=corners, curvature=self.curvature(corners)) for corners in parts]


def _simplices(region: Region) -> Iterable[tuple[Point, ...]]:
    first, *others = region.corners
    return [region.corners] if len(first) == 1 else [(first, b, c) for b, c in pairwise(others)]


def formula_error(formula: Formula, regions: Sequence[Region], output: int) -> Enclosure:
    """sup |formula − one output| over the regions, which have one or two free inputs."""
    gap = _Gap(formula, len(regions[0].corners[0]))
    spend(20 * len(regions))
    curvature = gap.curvature([corner for region in regions for corner in region.corners])
    fresh = [
        Piece(corners, region.slopes[output], region.offsets[output], curvature)
        for region in regions
        for corners in _simplices(region)
    ]
    splits_left, order = SPLITS + SPLITS_PER_PIECE * len(fresh), count()
    found = Enclosure(ZERO, ZERO)  # the largest gap at the points seen so far
    heap: list[tuple[bool, Q, int, Piece]] = []
    while True:
        for piece in fresh:
            spend(200, sum(bits(x) for x in (*piece.corners[0], *piece.corners[-1], *piece.slopes, piece.offset)))
            at_corners = greatest(*(gap.at(piece, corner) for corner in piece.corners))
            found, ceiling = greatest(found, at_corners), gap.ceiling(piece, at_corners.upper)
            heappush(heap, (ceiling is not None, -(ceiling or ZERO), next(order), piece))
        if not heap:
            return found
        is_bounded, negated, _, piece = heappop(heap)
        if is_bounded and -negated <= found.upper:
            return found
        if (values := gap.turning_values(piece)) is not None:
            found, fresh = greatest(found, *values), []
        elif is_bounded and (not splits_left or -negated * (ONE - RELATIVE_GAP) <= found.lower):
            return Enclosure(found.lower, -negated).shortened(256)
        elif not splits_left:
            raise Rejected("the formula is not shown to be defined and bounded on the whole box")
        else:
            fresh, splits_left = gap.halves(piece), splits_left - 1
