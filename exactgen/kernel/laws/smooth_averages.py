"""Enclosures of means and covariances under normal noise or a final tanh or sigmoid."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product
from math import factorial, prod

from flint import acb, arb

from exactgen.kernel.arithmetic.balls import enclosed, precise, real
from exactgen.kernel.arithmetic.numbers import ONE, Enclosure, Q, bits
from exactgen.kernel.laws import averages
from exactgen.kernel.laws.standins import global_slopes, stand_in, with_uniform_noise, without_squash
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.gaussian import INTEGRAL_BITS, Weighing
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.networks.noise import BEYOND_ROOT
from exactgen.kernel.networks.outputs import Output
from exactgen.kernel.networks.squashing import Squash
from exactgen.kernel.progress import tracked

PIECES_ON_A_LINE, PIECES_IN_A_PLANE = 256, 48  # of a stand-in; in a plane, the noise and the squash share them
SHORT = 160  # bits in the ends of an enclosure that is not exact anyway


def _pieces(law: Output) -> int:
    return PIECES_ON_A_LINE if len(law.free) < 2 else PIECES_IN_A_PLANE // (1 + law.has_normal_noise)


def _widened(found: Enclosure, error: Q) -> Enclosure:
    return Enclosure(found.lower - error, found.upper + error).shortened(SHORT)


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
    return _widened(found, prod((4 * max(growth[axis] for growth in growths) for axis in axes), start=BEYOND_ROOT))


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


def smooth_means(law: Output) -> list[Enclosure]:
    axes, pieces = range(law.dimension), _pieces(law)
    if (squash := law.network.squash) is None:
        return [normal_moment(law, (axis,)) for axis in axes]
    uniform = with_uniform_noise(law, pieces)
    if uniform.law.core.is_folded:
        affine = without_squash(uniform.law, pieces)
        return [_widened(mean, uniform.error(i) + affine.error(i)) for i, mean in enumerate(averages.means(affine.law))]
    found = []
    for axis, (centre, radius, rate) in enumerate(map(squash.as_tanh, axes)):
        unit = _mean_tanh(uniform.law.core, axis, rate)
        ends = sorted([centre + radius * unit.lower, centre + radius * unit.upper])
        found.append(_widened(Enclosure(*ends), uniform.error(axis)))
    return found


def _outputs(network: Network, squash: Squash, axes: Sequence[int]) -> Network:
    """The network with only these outputs."""
    *earlier, last = network.layers
    spend(2 * len(last.entries))
    entries = [(axes.index(row), column, value) for row, column, value in last.entries if row in axes]
    kept = Squash(squash.function, tuple(squash.scale[i] for i in axes), tuple(squash.shift[i] for i in axes))
    return Network([*earlier, Layer(last.inputs, entries, [last.bias[i] for i in axes])], kept)


def squashed_covariance(law: Output, squash: Squash, a: int, b: int) -> Enclosure:
    """Cov(X, Y) − Cov(X', Y') = Cov(X − X', Y) + Cov(X', Y − Y'), and |Cov(D, Y)| ≤ E|D|·(max Y − min Y)."""
    axes, pieces = list(dict.fromkeys([a, b])), _pieces(law)
    near = stand_in(Output(_outputs(law.network, squash, axes), law.latent), pieces, pieces)
    (low, high), (bottom, top), last = near.law.bounding_box()[0], law.bounding_box()[b], len(axes) - 1
    error = near.error(0) * (top - bottom) + near.error(last) * (high - low)
    means = averages.means(near.law)
    return _widened(averages.centred(averages.product(near.law, 0, last), means[0], means[last]), error)
