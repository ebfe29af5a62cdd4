"""Normal laws, in any dimension. The covariance is positive definite, so there is a density."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise, product
from math import prod
from operator import mul

import numpy as np
from flint import acb, arb

from exactgen.kernel.arithmetic.balls import enclosed, precise, real
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, longest_bits, sqrt
from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.geometry.edges import Edges
from exactgen.kernel.geometry.tallies import Tally, from_cells, independent
from exactgen.kernel.laws.family import NORMAL, Scaled
from exactgen.kernel.limits import spend, within
from exactgen.kernel.networks import noise
from exactgen.kernel.networks.gaussian import INTEGRAL_BITS, integral
from exactgen.kernel.networks.noise import BEYOND_ROOT, REACH
from exactgen.kernel.objects import Known, Law, Means, Object, Views
from exactgen.kernel.records import Json, Record, rationals
from exactgen.kernel.views import BoxMasses, Continuous, Covariances, Enveloped, Levels, Limits, Recipe, Tallies

MAX_NORMAL_DIMENSION = 256
WINDOW = 7  # deviations: a correlated law is tallied only on cells that come this near its mean on every axis
Matrix = tuple[tuple[Q, ...], ...]


def _inverted(matrix: Matrix) -> tuple[Matrix, Q]:
    """The inverse and the determinant. A symmetric matrix is positive definite just if every pivot is positive."""
    size, determinant = len(matrix), ONE
    rows = [[*row, *(Q(int(i == j)) for j in range(size))] for i, row in enumerate(matrix)]
    for k in range(size):
        if (pivot := rows[k][k]) <= 0:
            raise BadInput(
                "the covariance must be positive definite; a law with no spread in some direction is "
                "a point, or a one-layer network under normal noise"
            )
        determinant, rows[k] = determinant * pivot, [x / pivot for x in rows[k]]
        for i, row in enumerate(rows):
            if i != k and (factor := row[k]):
                spend(4 * size, longest_bits(rows[k]))
                rows[i] = [x - factor * y for x, y in zip(row, rows[k], strict=True)]
    return tuple(tuple(row[size:]) for row in rows), determinant


def _listed(numbers: Sequence[object]) -> str:
    return str(numbers[0]) if len(numbers) == 1 else f"({', '.join(map(str, numbers))})"


class Normal(Law):
    def __init__(self, centre: Sequence[Q], covariance: Sequence[Sequence[Q]]) -> None:
        self.centre, self.covariance, size = tuple(centre), tuple(map(tuple, covariance)), len(centre)
        within(size, MAX_NORMAL_DIMENSION, "dimensions for a normal law")
        if not size or [len(row) for row in self.covariance] != [size] * size:
            raise BadInput(f"the mean has {size} coordinates, so the covariance must be {size}×{size}, and not empty")
        if self.covariance != tuple(zip(*self.covariance, strict=True)):
            raise BadInput("the covariance must be symmetric")
        self._inverse, self._determinant = _inverted(self.covariance)

    @property
    def dimension(self) -> int:
        return len(self.centre)

    @cached_property
    def marginals(self) -> list[Scaled]:
        return [Scaled(NORMAL, (), mean, self.covariance[k][k]) for k, mean in enumerate(self.centre)]

    @cached_property
    def is_diagonal(self) -> bool:
        return not any(any(row[:k]) for k, row in enumerate(self.covariance))

    def views(self) -> Views:
        return {
            Recipe: lambda: Recipe("normal", (self.centre, self.covariance)),
            Means: lambda: Means(list(map(Enclosure.exactly, self.centre))),
            Covariances: lambda: Covariances(lambda a, b: Enclosure.exactly(self.covariance[a][b])),
            BoxMasses: lambda: BoxMasses(self._mass),
            Levels: lambda: Levels(
                lambda axis, places: list(map(self.marginals[axis].level, places)),
                lambda axis, a, b: self.marginals[axis].density(a, b),
            ),
            Tallies: lambda: Tallies(self._tally),
            Continuous: Continuous,
            Enveloped: lambda: self._enveloped,
        }

    def _mass(self, box: Limits) -> Enclosure:
        """A product, over the limited axes that are correlated with no other such axis, and over pairs."""
        limited, mass = [k for k, ends in enumerate(box) if tuple(ends) != (None, None)], Enclosure.exactly(1)
        for k in limited:
            group = [j for j in limited if self.covariance[k][j]]
            if len(group) > 2:
                raise LimitExceeded("a box may limit at most two correlated coordinates of a normal law")
            if group[0] == k:
                mass *= self._pair_mass(box, *group) if group[1:] else self.marginals[k].mass(*box[k])
        return mass.shortened(512)

    def _pair_mass(self, box: Limits, a: int, b: int) -> Enclosure:
        """In standard units, the second coordinate given the first, x, is normal with mean ρ·x and variance 1 − ρ²."""
        spend(1_000_000)
        with precise(2 * INTEGRAL_BITS):
            units = {k: real(self.covariance[k][k]).sqrt() for k in (a, b)}
            (start, end), (low, high) = (
                [
                    arb(far) if x is None else (real(x - self.centre[k]) / units[k]).max(-REACH).min(REACH)
                    for x, far in zip(box[k], (-REACH, REACH), strict=True)
                ]
                for k in (a, b)
            )
            rho = real(self.covariance[a][b]) / (units[a] * units[b])
            spread = (2 - 2 * rho * rho).sqrt()

            def integrand(t: acb) -> acb:
                x = start + t * (end - start)
                return (-x * x / 2).exp() * (((high - rho * x) / spread).erf() - ((low - rho * x) / spread).erf())

            found = enclosed(integral(integrand) * (end - start) / (8 * arb.pi()).sqrt())
        return Enclosure(max(found.lower, ZERO), min(found.upper + BEYOND_ROOT**2, ONE))

    def _tally(self, edges: Edges) -> Tally:
        if self.is_diagonal:
            return independent([line.tally(cuts) for line, cuts in zip(self.marginals, edges, strict=True)])
        corner, windows = [], []
        for line, cuts in zip(self.marginals, edges, strict=True):
            reach = WINDOW * line.scale.upper
            corner.append(max(bisect_right(cuts, line.loc - reach) - 1, 0))
            windows.append([x - line.loc for x in cuts[corner[-1] : bisect_left(cuts, line.loc + reach) + 1]])
        if not (count := prod(shape := [len(window) - 1 for window in windows])):
            return Tally()
        spend(100 * count * self.dimension**2)
        with precise(INTEGRAL_BITS):
            inverse = [list(map(real, row)) for row in self._inverse]
            peak = (real(self._determinant) * (2 * arb.pi()) ** self.dimension).rsqrt()
            sides = ([(real((a + b) / 2), real(b - a)) for a, b in pairwise(window)] for window in windows)
            cells = [_cell(inverse, peak, *zip(*cell, strict=True)) for cell in product(*sides)]
        return from_cells(edges, corner, np.array(cells, dtype=object).reshape(*shape, 3))

    @cached_property
    def _enveloped(self) -> Enveloped:
        """Cholesky's factor, on standard noise. Its roots are rounded by far less than the floats allow for."""
        from exactgen.kernel.networks.envelopes import NetworkCubes
        from exactgen.kernel.networks.network import Layer, Network
        from exactgen.kernel.networks.outputs import Output

        rest, entries = np.array(self.covariance, dtype=object), []
        for k in range(self.dimension):
            spend(3 * rest.size, longest_bits(rest[0].tolist()))
            entries += [(k + i, k, x / sqrt(rest[0, 0]).lower) for i, x in enumerate(rest[0])]
            rest = (rest - np.outer(rest[0], rest[0]) / rest[0, 0])[1:, 1:]
        network = Network([Layer(self.dimension, entries, self.centre)])
        return Enveloped(NetworkCubes(Output(network, [noise.Normal(ZERO, ONE)] * self.dimension)))

    def describe(self) -> str:
        scales = [line.scale for line in self.marginals]
        if self.is_diagonal and all(scale.is_exact for scale in scales):
            spread = "sd " + _listed([scale.lower for scale in (scales if len(set(scales)) > 1 else scales[:1])])
        else:
            spread = "co" * (self.dimension > 1) + "variance " + _listed(list(map(_listed, self.covariance)))
        return f"the normal law with mean {_listed(self.centre)} and {spread}"

    def to_json(self, name_of: Callable[[Object], str]) -> dict[str, Json]:
        rows = [list(map(str, row)) for row in self.covariance]
        return {"kind": "normal", "mean": list(map(str, self.centre)), "covariance": rows}


def _cell(inverse: list[list[arb]], peak: arb, middle: Sequence[arb], sides: Sequence[arb]) -> tuple[Q, Q, Q]:
    """At middle + u the density is its middle value times exp(−g·u − q(u)), with 0 ≤ q ≤ bend.

    Over u and −u that factor averages cosh(g·u)·exp(−q) ≥ (1 + (g·u)²/2)·(1 − q).
    """
    slopes = [sum(map(mul, row, middle), arb(0)) for row in inverse]
    exponent, rises = -sum(map(mul, slopes, middle), arb(0)) / 2, list(map(abs, map(mul, slopes, sides)))
    rise, room = sum(rises, arb(0)) / 2, peak * prod(sides, start=arb(1))
    if exponent + rise < -WINDOW * WINDOW / 2:
        return ZERO, ZERO, ZERO
    bend = sum(h * sum(map(mul, map(abs, row), sides), arb(0)) for row, h in zip(inverse, sides, strict=True)) / 8
    gain = 1 + sum(rises[k] * rises[k] * (1 - bend) - inverse[k][k] * h * h for k, h in enumerate(sides)) / 24
    mass, least, most = exponent.exp() * gain, (exponent - rise - bend).exp(), (exponent + rise).min(0).exp()
    return enclosed(room * mass.max(least)).lower, enclosed(room * least).lower, enclosed(room * most).upper


def read(record: Record, known: Known) -> Normal:
    place = record.at("covariance")
    return Normal(record.rationals("mean"), [rationals(row, place) for row in record.sequence("covariance")])
