"""A network's law in floats, for a quick look. Nothing here is certified."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise, product
from math import log, log1p

import numpy as np
from numpy.typing import NDArray

from exactgen.estimates.forward import Floats, squashed
from exactgen.estimates.polygons import clipped, linear_regions, values_on
from exactgen.estimates.safety import runs_in_floats
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.noise import Normal
from exactgen.kernel.views import Limits

REACH = 7  # deviations of normal noise that are followed
GRID = 14  # cells per side that make the quadrature accurate when the integrand is smooth but not a polynomial
NUMBERS_AT_ONCE = 1 << 21


def _inverse_tanh(value: Q) -> float:
    """From the exact distance to ±1, which a float of the value itself would lose."""
    if abs(value) >= 1:
        return 1e100 if value > 0 else -1e100
    ratio = (1 + value) / (1 - value)
    return (
        log1p(float(ratio - 1)) if 2 * abs(value) < 1 else log(int(ratio.numerator)) - log(int(ratio.denominator))
    ) / 2


class FloatLaw:
    """`cells` are the linear regions, in the free inputs standardised to U[0, 1] or N(0, 1); `tables` their maps."""

    def __init__(self, law: Pushforward) -> None:
        self.network, self.dimension = law.network, law.dimension
        if not runs_in_floats(law.network, law.latent):
            raise BadInput("the precision or range of floats may give this network wrong outputs: use its exact law")
        free = law.free or (0,)
        self._is_normal = [isinstance(law.latent[index], Normal) for index in free]
        self._order = 2 if law.is_piecewise_affine else 5
        frames = [(n.mean, n.deviation) if isinstance(n, Normal) else (n[0], n[1] - n[0]) for n in law.latent]
        origins, units = np.array(frames, dtype=float).T
        inputs = np.vstack([*(units * (np.arange(len(units)) == index) for index in free), origins])
        count = 2 if law.is_piecewise_affine else GRID + 1
        sides = [pairwise(np.linspace(*((-REACH, REACH) if normal else (0, 1)), count)) for normal in self._is_normal]
        grid = np.array([list(product(*cell)) for cell in product(*sides)])
        self.cells, self.tables = linear_regions(law.network, grid[:, [0, 2, 3, 1]] if len(free) == 2 else grid, inputs)

    def _quadrature(self, cells: Floats) -> Iterator[tuple[NDArray[np.intp], Floats, Floats]]:
        """Batches of simplices: the cell of each, its Gauss points, and their masses under the noise."""
        nodes, weights = np.polynomial.legendre.leggauss(self._order)
        nodes, weights = (nodes + 1) / 2, weights / 2
        if cells.shape[2] == 1:
            edges, shares = (cells[:, 1:] - cells[:, :1])[:, None], nodes[:, None]
        else:  # a fan of triangles, each the image of a square
            edges = np.stack([cells[:, 1:-1], cells[:, 2:]], axis=2) - cells[:, :1, None]
            shares = np.array([(s * (1 - t), s * t) for s, t in product(nodes, nodes)])
            weights = np.outer(weights * nodes, weights).ravel()
        sizes = np.abs(np.linalg.det(edges))
        owners, fans = np.nonzero(sizes)
        batch = NUMBERS_AT_ONCE // (len(weights) * self.dimension) + 1
        for start in range(0, len(owners), batch):
            chosen = owners[start : start + batch], fans[start : start + batch]
            points = cells[chosen[0], :1] + shares @ edges[chosen]
            densities = np.exp(-(points[..., self._is_normal] ** 2) / 2) / np.sqrt(2 * np.pi)
            yield chosen[0], points, sizes[chosen][:, None] * weights * densities.prod(axis=2)

    def _masses(self, cells: Floats) -> Floats:
        masses = np.zeros(len(cells))
        for owners, _, weights in self._quadrature(cells):
            np.add.at(masses, owners, weights.sum(axis=1))
        return masses

    def _outputs(self) -> Iterator[tuple[Floats, Floats]]:
        for owners, points, weights in self._quadrature(self.cells):
            outputs = points @ self.tables[owners, :-1] + self.tables[owners, -1:]
            yield weights.ravel(), squashed(self.network, outputs.reshape(-1, self.dimension))

    @cached_property
    def _mean(self) -> Floats:
        return sum((weights @ outputs for weights, outputs in self._outputs()), np.zeros(self.dimension))

    def mean(self) -> Floats:
        return self._mean.copy()

    def covariance(self) -> Floats:
        centred = ((weights, outputs - self._mean) for weights, outputs in self._outputs())
        return sum(((weights * rows.T) @ rows for weights, rows in centred), np.zeros((self.dimension,) * 2))

    def atoms(self) -> list[tuple[list[float], float]]:
        """The place and the mass of each."""
        still = ~self.tables[:, :-1].any(axis=(1, 2))
        places, owners = np.unique(self.tables[still, -1], axis=0, return_inverse=True)
        masses = np.bincount(owners.ravel(), self._masses(self.cells[still]))
        return list(zip(squashed(self.network, places).tolist(), masses.tolist(), strict=True))

    def box_mass(self, box: Limits) -> float:
        cells = self.cells
        for (axis, ends), side in product(enumerate(box), (0, 1)):
            if (end := ends[side]) is None:
                continue
            level, sign = float(end), 1 - 2 * side
            if self.network.squash:
                centre, radius, rate = self.network.squash.as_tanh(axis)
                level, sign = _inverse_tanh((end - centre) / radius) / float(rate), sign if radius > 0 else -sign
            cells = clipped(cells, sign * (values_on(cells, self.tables[..., axis]) - level))
        return float(self._masses(cells).sum())
