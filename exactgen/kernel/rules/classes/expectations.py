"""The mean of a one-output network under a law."""

from collections.abc import Iterator
from itertools import pairwise, product

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, summed, total
from exactgen.kernel.errors import Undecided
from exactgen.kernel.geometry.halvings import Trees
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.outputs import MAX_FREE_INPUTS
from exactgen.kernel.networks.wiring import chained
from exactgen.kernel.objects import Law
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.integrals import integral
from exactgen.kernel.terms.intervals import Region


def atoms(law: Points) -> list[tuple[list[Q], int]]:
    """Each point with a positive mass, and its weight out of law.total."""
    spend(10 * law.coordinates.size, law.denominator.bit_length())
    rows = zip(law.coordinates.tolist(), law.weights.tolist(), strict=True)
    return [([Q(x) / law.denominator for x in row], weight) for row, weight in rows if weight]


def _on_histogram(network: Network, law: Histogram) -> Enclosure:
    spend(1000 * law.weights.size)
    cells = zip(law.weights.ravel().tolist(), product(*map(pairwise, law.edges)), strict=True)
    return summed(Pushforward(network, cell).mean()[0] * Q(weight, law.total) for weight, cell in cells if weight)


def piece_integrals(network: Network, law: Density) -> Iterator[tuple[Q, Formula, Region]]:
    """The mass and the first moment of each linear piece, with their factors; x ≥ 0, so x·max(f, 0) = max(x·f, 0)."""
    for region in Pushforward(network, [(ZERO, ONE)]).regions:
        (a,), (b,) = sorted(region.corners)
        for factor, axes in ((region.offsets[0], ()), (region.slopes[0][0], (0,))):
            yield factor, law.integrand(axes), {law.names[0]: (a, b)}


def _on_density(network: Network, law: Density, trees: Trees) -> Enclosure:
    whole, clip = law.moment((), trees.take()), law.coefficients is None
    parts = piece_integrals(network, law)
    return summed(integral(formula, box, trees.take(), clip=clip) * factor for factor, formula, box in parts) / whole


def expectation(network: Network, law: Law, trees: Trees) -> Enclosure:
    if law.offers(Points):
        points = law.view(Points)
        return total(network.evaluate(point)[0] * weight / points.total for point, weight in atoms(points))
    if law.offers(Pushforward) and (inner := law.view(Pushforward)).is_piecewise_affine:
        return Pushforward(chained(inner.network, network), inner.latent).mean()[0]
    if law.offers(Histogram) and law.dimension <= MAX_FREE_INPUTS:
        return _on_histogram(network, law.view(Histogram))
    if law.offers(Density) and law.dimension == 1:
        return _on_density(network, law.view(Density), trees)
    raise Undecided(f"no rule gives the mean of a network under {law.describe()}")
