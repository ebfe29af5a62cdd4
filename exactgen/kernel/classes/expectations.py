"""The mean of a one-output network under a law."""

from itertools import pairwise, product

from exactgen.kernel.errors import Undecided
from exactgen.kernel.limits import spend
from exactgen.kernel.numbers import ONE, ZERO, Enclosure, Q, bits, total
from exactgen.kernel.objects import Law
from exactgen.kernel.objects.density import Density
from exactgen.kernel.objects.histogram import Histogram
from exactgen.kernel.objects.network import Network
from exactgen.kernel.objects.points import Points
from exactgen.kernel.objects.pushforward import MAX_FREE_INPUTS, Pushforward
from exactgen.kernel.wiring import chained


def atoms(law: Points) -> list[tuple[list[Q], int]]:
    """Each point with a positive mass, and its weight out of law.total."""
    spend(10 * law.coordinates.size, law.denominator.bit_length())
    rows = zip(law.coordinates.tolist(), law.weights.tolist(), strict=True)
    return [([Q(x) / law.denominator for x in row], weight) for row, weight in rows if weight]


def polynomial_density(law: Law) -> list[Q] | None:
    """The coefficients of a density on [0, 1] that is shown to be a non-negative polynomial."""
    if isinstance(law, Density) and law.dimension == 1 and law.coefficients is not None:
        return list(law.coefficients)
    return None


def _on_histogram(network: Network, law: Histogram) -> Enclosure:
    spend(1000 * law.weights.size)
    lowers, uppers = [], []
    for weight, cell in zip(law.weights.ravel().tolist(), product(*map(pairwise, law.edges)), strict=True):
        if weight:
            (mean,) = Pushforward(network, cell).mean()
            lowers.append(mean.lower * weight / law.total)
            uppers.append(mean.upper * weight / law.total)
    return Enclosure(total(lowers).lower, total(uppers).upper)


def _on_polynomial(network: Network, coefficients: list[Q]) -> Enclosure:
    terms = []
    for region in Pushforward(network, [(ZERO, ONE)]).regions:
        (a,), (b,) = sorted(region.corners)
        offset, slope = region.offsets[0], region.slopes[0][0]
        spend(20 * len(coefficients), len(coefficients) * (bits(a) + bits(b)) + bits(offset) + bits(slope))
        for k, coefficient in enumerate(coefficients, 1):
            terms.append(coefficient * (offset * (b**k - a**k) / k + slope * (b ** (k + 1) - a ** (k + 1)) / (k + 1)))
    return total(terms)


def expectation(network: Network, law: Law) -> Enclosure:
    if isinstance(law, Points):
        return total(network.evaluate(point)[0] * weight / law.total for point, weight in atoms(law))
    if isinstance(law, Pushforward) and law.is_piecewise_affine:
        return Pushforward(chained(law.network, network), law.latent).mean()[0]
    if isinstance(law, Histogram) and law.dimension <= MAX_FREE_INPUTS:
        return _on_histogram(network, law)
    if (coefficients := polynomial_density(law)) is not None:
        return _on_polynomial(network, coefficients)
    raise Undecided(f"no rule gives the mean of a network under {law.describe()}")
