"""Normal laws, in any dimension. The covariance is positive definite, so there is a density."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from math import prod

import numpy as np
from flint import acb, arb

from exactgen.kernel.arithmetic.balls import enclosed, precise, real
from exactgen.kernel.arithmetic.decimals import spelled
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, longest_bits, sqrt
from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.geometry.edges import Edges
from exactgen.kernel.geometry.tallies import Block, Tally, from_block, independent
from exactgen.kernel.laws.family import NORMAL, Scaled
from exactgen.kernel.limits import spend, within
from exactgen.kernel.networks import noise
from exactgen.kernel.networks.gaussian import INTEGRAL_BITS, integral
from exactgen.kernel.networks.noise import BEYOND_ROOT, REACH
from exactgen.kernel.objects import Known, Law, Means, Object, Views
from exactgen.kernel.records import Json, Record, rationals
from exactgen.kernel.views import BoxMasses, Continuous, Covariances, Enveloped, Levels, Limits, Recipe, Tallies

MAX_NORMAL_DIMENSION = 256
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


def _listed(entries: Sequence[Q | str]) -> str:
    words = [entry if isinstance(entry, str) else spelled(entry) for entry in entries]
    return words[0] if len(words) == 1 else f"({', '.join(words)})"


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
        from exactgen.kernel.laws.correlated import STEEPEST, WINDOW, cells

        corner, windows, units = [], [], [line.scale.upper for line in self.marginals]
        for mean, unit, cuts in zip(self.centre, units, edges, strict=True):
            corner.append(max(bisect_right(cuts, mean - WINDOW * unit) - 1, 0))
            windows.append([(x - mean) / unit for x in cuts[corner[-1] : bisect_left(cuts, mean + WINDOW * unit) + 1]])
        inverse = [[x * units[i] * units[j] for j, x in enumerate(row)] for i, row in enumerate(self._inverse)]
        if min(map(len, windows)) < 2 or max(map(max, inverse)) > STEEPEST:
            return Tally()
        return from_block(edges, Block(tuple(corner), *cells(inverse, self._determinant / prod(units) ** 2, windows)))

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


def read(record: Record, known: Known) -> Normal:
    place = record.at("covariance")
    return Normal(record.rationals("mean"), [rationals(row, place) for row in record.sequence("covariance")])
