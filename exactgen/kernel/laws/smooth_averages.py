"""Enclosures of means and covariances under normal noise or a final tanh or sigmoid."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product
from math import factorial, prod

from flint import acb, arb

from exactgen.kernel.arithmetic.balls import enclosed, precise, real
from exactgen.kernel.arithmetic.numbers import ONE, Enclosure, Q, bits
from exactgen.kernel.errors import Rejected
from exactgen.kernel.laws import averages
from exactgen.kernel.laws.standins import global_slopes, read_polylines, stand_in
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.gaussian import INTEGRAL_BITS, Weighing
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.networks.noise import BEYOND_ROOT
from exactgen.kernel.networks.outputs import Output
from exactgen.kernel.networks.polylines import Approximation
from exactgen.kernel.networks.squashing import Squash
from exactgen.kernel.progress import tracked
from exactgen.kernel.records import Record

SHORT = 160  # bits in the ends of an enclosure that is not exact anyway


@lru_cache(maxsize=1)
def _weighing(law: Output) -> Weighing:
    """Kept between calls, since every output's moments need the same integrals."""
    return Weighing([law.latent[index] for index in law.free])


def normal_moment(law: Output, axes: Sequence[int]) -> Enclosure:
    """The mean of one output, or of a product of two, with normal noise and no squash.

    Everywhere |output| ≤ K·(1 + Σ|u_i|), in standardised inputs u. The L⁴ norm of that bracket is below 4, so by
    Cauchy–Schwarz the noise outside the box adds at most √chance times a factor 4K for each output.
    """
    free = range(len(law.free))
    with precise(INTEGRAL_BITS):
        weighing, result = _weighing(law), arb(0)
        for region in tracked(law.regions, "Weighing the linear regions"):
            region.pay(50)
            factors = [enumerate(weighing.standardised(region.slopes[axis], region.offsets[axis])) for axis in axes]
            for terms in product(*factors):
                if coefficient := prod((value for _, value in terms), start=ONE):
                    powers = tuple(sum(place == i + 1 for place, _ in terms) for i in free)
                    result += real(coefficient) * weighing.moment([region.corners], powers)
        found = enclosed(result)
    origin = [low for low, _ in law.box]
    growths = []
    for index, (start, unit) in zip(law.free, weighing.frames, strict=True):
        origin[index] = start
        growths.append([unit * slope for slope in global_slopes(law.network, index)])
    growths.append(list(map(abs, law.network.evaluate(origin))))
    outside = prod((4 * max(growth[axis] for growth in growths) for axis in axes), start=BEYOND_ROOT)
    return found.widened(outside).shortened(SHORT)


def _mean_tanh(law: Output, axis: int, rate: Q) -> Enclosure:
    """E tanh(rate·Y). Over a k-simplex it is k! times a divided difference of tanh's k-th primitive."""

    @cache
    def primitive(order: int, value: Q) -> arb:
        spend(1000, bits(value))
        if order == 0:
            return real(value).tanh()
        size = real(abs(value))
        decay = (-2 * size).exp()
        if order == 1:
            return size - arb.const_log2() + decay.log1p()
        odd = size * (size / 2 - arb.const_log2()) + acb(-decay).polylog(2).real / 2 + arb.pi() ** 2 / 24
        return odd if value >= 0 else -odd

    def divided(order: int, values: Sequence[Q]) -> arb:
        if values[0] == values[-1]:
            return primitive(order + 1 - len(values), values[0]) / factorial(len(values) - 1)
        return (divided(order, values[1:]) - divided(order, values[:-1])) / real(values[-1] - values[0])

    with precise():
        result = arb(0)
        for mass, vertices in tracked(law.simplices, "Averaging the final activation"):
            spend(100, bits(mass))
            values, order = sorted(rate * vertex[axis] for vertex in vertices), len(vertices) - 1
            hull = primitive(0, values[0]).union(primitive(0, values[-1]))  # better where the difference cancels
            result += real(mass) * hull.intersection(factorial(order) * divided(order, values))
        return enclosed(result, 64)


@lru_cache(maxsize=1)  # each axis is a claim of its own
def _squashed_means(
    law: Output, squash: Squash, quantile: Approximation | None, tanh: Approximation | None
) -> list[Enclosure]:
    near, axes = stand_in(law, quantile, tanh), range(law.dimension)
    if tanh:
        found = averages.means(near.law)
    else:
        forms = enumerate(map(squash.as_tanh, axes))
        found = [_mean_tanh(near.law.core, axis, rate) * radius + centre for axis, (centre, radius, rate) in forms]
    return [found[axis].widened(near.error(axis)).shortened(SHORT) for axis in axes]


def _polylines(law: Output, witness: Record, *, needs_tanh: bool) -> tuple[Approximation | None, Approximation | None]:
    quantile, tanh = read_polylines(law, witness)
    if (law.has_normal_noise and not quantile) or (needs_tanh and not tanh):
        raise Rejected(f"{witness.place}: a polyline that this moment needs is missing")
    return quantile, tanh


def squashed_means(law: Output, squash: Squash, witness: Record) -> Sequence[Enclosure]:
    return _squashed_means(law, squash, *_polylines(law, witness, needs_tanh=False))


def _outputs(network: Network, squash: Squash, axes: Sequence[int]) -> Network:
    """The network with only these outputs."""
    *earlier, last = network.layers
    spend(2 * len(last.entries))
    entries = [(axes.index(row), column, value) for row, column, value in last.entries if row in axes]
    kept = Squash(squash.function, tuple(squash.scale[i] for i in axes), tuple(squash.shift[i] for i in axes))
    return Network([*earlier, Layer(last.inputs, entries, [last.bias[i] for i in axes])], kept)


def squashed_covariance(law: Output, squash: Squash, a: int, b: int, witness: Record) -> Enclosure:
    """Cov(X, Y) − Cov(X', Y') = Cov(X − X', Y) + Cov(X', Y − Y'), and |Cov(D, Y)| ≤ E|D|·(max Y − min Y)."""
    axes = list(dict.fromkeys([a, b]))
    near = stand_in(Output(_outputs(law.network, squash, axes), law.latent), *_polylines(law, witness, needs_tanh=True))
    (low, high), (bottom, top), last = near.law.bounding_box()[0], law.bounding_box()[b], len(axes) - 1
    error = near.error(0) * (top - bottom) + near.error(last) * (high - low)
    means = averages.means(near.law)
    return averages.centred(averages.product(near.law, 0, last), means[0], means[last]).widened(error).shortened(SHORT)
