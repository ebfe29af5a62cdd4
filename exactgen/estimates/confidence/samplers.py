"""What the bounds need to know of a law: how to draw from it, how far floats are off, and what clipping costs."""

from collections.abc import Callable, Iterator
from functools import partial, singledispatch
from math import hypot, inf, pi, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from exactgen.estimates import sampling
from exactgen.estimates.confidence.inequalities import SLACK, chance_at_most
from exactgen.estimates.confidence.rounds import BEYOND_RANGE
from exactgen.estimates.forward import NUMBERS_AT_ONCE, Draw, Floats, float_layer, runner
from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws import normal
from exactgen.kernel.laws.family import Family
from exactgen.kernel.laws.mixture import Mixture
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import work_budget
from exactgen.kernel.networks.noise import REACH, Normal, extent
from exactgen.kernel.objects import Bounds, Law
from exactgen.kernel.progress import tracked
from exactgen.kernel.views import Levels

ROUNDING = 2.0**-44  # relative, for a few hundred roundings or a library's function
STEEP = 1e4  # beyond this Lipschitz bound, a network is sampled from its exact pieces if it has them
SMOOTH_SLOPE = 1.13  # the steepest activation is GELU, at 1.129
_UNIT, _TINY = 2.0**-53, 1e-300
_BATCH, _BATCH_NUMBERS, _PILOT_NUMBERS = 1 << 16, 1 << 20, 1 << 23
_MARGIN = 0.05  # of the pilot's range, on each side of the box
_LARGEST_FACTORED = 1 << 20  # entries of a matrix whose singular values are computed


class Box(NamedTuple):
    low: Floats
    high: Floats

    def clip(self, points: Floats) -> int:
        """Move the points into the box, and count those that lay outside."""
        outside = ((points < self.low) | (points > self.high)).any(axis=1)
        points[outside] = np.clip(points[outside], self.low, self.high)
        return int(outside.sum())

    def farthest(self, other: "Box") -> float:
        """From any point of the other box to this one."""
        return hypot(*np.maximum(np.maximum(self.low - other.low, other.high - self.high), 0))


Excess = Callable[[Box, float], float]


class Sampler(NamedTuple):
    """Lengths are Euclidean."""

    dimension: int
    draw: Draw
    error: float  # from each float sample to the true sample that it stands for
    excess: Excess  # a bound on the mean distance to a box, which the law leaves with at most this chance
    cost: float  # of a sample; a unit is about a nanosecond

    def batches(self, count: int, rng: np.random.Generator) -> Iterator[Floats]:
        size = min(_BATCH, _BATCH_NUMBERS // self.dimension + 1)
        for start in tracked(range(0, count, size), f"Drawing {count:,} samples"):
            if not np.isfinite(points := self.draw(min(size, count - start), rng)).all():
                raise BadInput(BEYOND_RANGE)
            yield points

    def pilot(self, count: int, rng: np.random.Generator) -> tuple[Floats, Box]:
        """Samples that only serve to make choices, and a box that few further ones will leave."""
        points = np.concatenate(list(self.batches(min(count, 2 * _BATCH, _PILOT_NUMBERS // self.dimension + 2), rng)))
        low, high = points.min(axis=0), points.max(axis=0)
        return points, Box(low - _MARGIN * (high - low), high + _MARGIN * (high - low))

    def clipping(self, box: Box, outside: int, count: int, risk: float) -> float:
        """A bound on the mean distance from a true sample to the clipped float one, if so many floats lay outside."""
        wider = Box(box.low - self.error, box.high + self.error)
        excess = self.excess(wider, chance_at_most(outside, count, risk))
        return (excess + (1 + 2 * sqrt(self.dimension)) * self.error) * (1 + SLACK)


def gaussian_excess(slope: float, centre: Floats, inputs: int) -> Excess:
    """For a map of standard normal inputs with this Lipschitz constant, which sends 0 to `centre`."""

    def excess(box: Box, chance: float) -> float:
        crude = box.farthest(Box(centre, centre)) + slope * sqrt(inputs)
        return min(crude, slope * chance / -float(ndtri(chance))) if chance < 0.5 else crude

    return excess


def _inside(law: Law, draw: Draw) -> Sampler:
    hull = Box(*np.array(law.bounding_box(), dtype=float).T)
    error = ROUNDING * hypot(*np.maximum(abs(hull.low), abs(hull.high))) + _TINY
    return Sampler(law.dimension, draw, error, lambda box, chance: chance * box.farthest(hull), 40 * law.dimension)


def _norms(matrix: Any) -> tuple[float, float]:
    """Bounds on the spectral norms of a matrix and of the sizes of its entries."""
    sizes = abs(matrix)
    crude = sqrt(sizes.sum(axis=0).max()) * sqrt(sizes.sum(axis=1).max()) * (1 + SLACK) + _TINY
    if not isinstance(matrix, np.ndarray) or matrix.size > _LARGEST_FACTORED or crude == inf:
        return crude, crude
    return float(np.linalg.norm(matrix, 2)) + SLACK * crude, crude


def _through_floats(law: Pushforward) -> tuple[Sampler, float]:
    """Layer by layer: a Lipschitz constant in standard normal noise, and bounds on the values' length and error.

    Uniform noise is the normal distribution function of normal noise, which has slope at most 1/√(2π).
    """
    network = law.network
    slopes = [float(z.deviation) if isinstance(z, Normal) else float(z[1] - z[0]) / sqrt(2 * pi) for z in law.latent]
    size = hypot(*(float(max(map(abs, extent(noise)))) for noise in law.latent))
    slope, error = 1.0, ROUNDING * size
    for depth, (matrix, bias) in enumerate(map(float_layer, network.affine_maps)):
        if depth and network.smooth:
            size = size + sqrt(matrix.shape[0]) / 2  # every activation has |σ(x)| ≤ |x| + 1/2
            slope, error = slope * SMOOTH_SLOPE, error * SMOOTH_SLOPE + ROUNDING * (size + error)
        norm, crude = _norms(matrix)
        slope *= norm if depth else _norms(matrix * np.array(slopes)[:, None])[0]
        error = norm * error + 2 * (matrix.shape[0] + 3) * _UNIT * (crude * (size + error) + hypot(*bias)) + _TINY
        size = norm * size + hypot(*bias)
    if squash := network.squash:
        centre, radius, rate = abs(np.array(list(map(squash.as_tanh, range(law.dimension))), dtype=float).T)
        steepest = float((radius * rate).max())
        slope, error = slope * steepest, error * steepest + ROUNDING * hypot(*(centre + radius))
    if not slope + error < inf:
        raise OverflowError
    middle = [((low + high) / 2,) * 2 for low, high in law.box]
    excess = gaussian_excess(slope, runner(network, middle)(1, np.random.default_rng(0))[0], len(law.free))
    cost = 10 * network.inputs + sum(2 * layer.outputs + len(layer.entries) / 16 for layer in network.affine_maps)
    cost += 15 * bool(network.smooth) * sum(layer.outputs for layer in network.affine_maps)
    draw = runner(network, law.latent, min(512 * network.width, NUMBERS_AT_ONCE))  # small enough for the cache
    return Sampler(law.dimension, draw, error, lambda box, chance: excess(box, chance) + error, cost), slope


@singledispatch
def _sampler(law: Law) -> Sampler:
    if not law.offers(Bounds):
        raise BadInput(f"bounds from samples need a bound on the tails, and none is known for {law.describe()}")
    return _inside(law, sampling.drawer(law))


@_sampler.register
def _(law: Pushforward) -> Sampler:
    try:
        found, slope = _through_floats(law)
        if slope <= STEEP or not law.is_piecewise_affine:
            return found
    except OverflowError:
        if not law.is_piecewise_affine:
            raise
    return _inside(law, sampling.on_pieces(law))


def _tails(law: Law, box: Box, chance: float) -> float:
    """The mean excess below and above the box on each axis, from the integral of the distribution function."""
    if not law.offers(Levels):
        raise BadInput(f"{law.describe()} has no mean, and so no finite W1 distance")
    total = ZERO
    with work_budget():
        for axis, (low, high, mean) in enumerate(zip(map(Q, box.low), map(Q, box.high), law.mean(), strict=True)):
            below, above = law.view(Levels).along(axis, [low, high])
            total += (below.shortfall + above.shortfall + mean - high).upper
    return float(total)


@_sampler.register
def _(law: normal.Normal) -> Sampler:
    """Correlations are factored in floats, and the root of their rounding may show where they are nearly singular."""
    size = REACH * hypot(*(float(line.scale.upper) for line in law.marginals))
    error = ROUNDING * (hypot(*map(float, law.centre)) + size) + _TINY
    error += 0 if law.is_diagonal else law.dimension * sqrt(ROUNDING) * size
    return Sampler(law.dimension, sampling.drawer(law), error, partial(_tails, law), 30 * law.dimension)


@_sampler.register
def _(law: Family) -> Sampler:
    """Farther out the error is relative, and within what each bound sets aside for rounding."""
    error = ROUNDING * float(abs(law.loc) + REACH * law.scale) + _TINY
    return Sampler(1, sampling.drawer(law), error, partial(_tails, law), 50)


@_sampler.register
def _(law: Mixture) -> Sampler:
    shares, parts = [float(share) for share, _ in law.parts], [_sampler(part) for _, part in law.parts]
    shared = [(max(share, _TINY), part) for share, part in zip(shares, parts, strict=True)]

    def excess(box: Box, chance: float) -> float:
        return sum(share * part.excess(box, min(chance / share, 1.0)) for share, part in shared)

    draw = sampling.mixed(np.array(shares), [part.draw for part in parts])
    cost = 30 + sum(share * part.cost + 1 for share, part in shared)
    return Sampler(law.dimension, draw, max(part.error for part in parts), excess, cost)


def sampler(law: Law) -> Sampler:
    try:
        with np.errstate(all="ignore"):
            return _sampler(law)
    except OverflowError:
        raise BadInput(BEYOND_RANGE) from None
