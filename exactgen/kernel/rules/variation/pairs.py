"""Which argument gives the total variation of which pair of laws."""

import numpy as np

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, distinct
from exactgen.kernel.geometry.profiles import absolute_mass, combined
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.grids.difference import overlaid
from exactgen.kernel.rules.lines.lines import is_listable, line_profile, linear_slope
from exactgen.kernel.rules.variation.atoms import atom_overlap, points_variation
from exactgen.kernel.rules.variation.cellwise import density_overlap, grid_overlap, polygon_overlap
from exactgen.kernel.rules.variation.flats import flats_variation

SAME, APART, UNKNOWN = Enclosure.exactly(0), Enclosure.exactly(1), Enclosure(ZERO, ONE)
_ORDER = (Pushforward, Density, Histogram, Points)


def _ordered(*laws: Law) -> list[Law]:
    return sorted(laws, key=lambda law: [isinstance(law, kind) for kind in _ORDER], reverse=True)


def _parameters(network: Network) -> object:
    spend(sum(len(layer.entries) + layer.outputs for layer in network.layers))
    return network.squash, [(layer.entries, layer.bias) for layer in network.layers]


def written_alike(first: Law, second: Law) -> bool:
    """One object; or equal networks under equal noise; or equal formulas, or polynomials once scaled."""
    if first is second:
        return True
    if isinstance(first, Pushforward) and isinstance(second, Pushforward):
        return first.latent == second.latent and _parameters(first.network) == _parameters(second.network)
    if isinstance(first, Density) and isinstance(second, Density) and first.names == second.names:
        one, other = first.coefficients, second.coefficients
        return first.formula == second.formula or (one is not None and other is not None and np.array_equal(one, other))
    return False


def _histograms(first: Histogram, second: Histogram) -> Enclosure:
    spend(first.weights.size + second.weights.size + 10 * sum(first.shape + second.shape))
    edges = list(map(distinct, first.edges, second.edges))
    if (difference := overlaid(first, second, edges)) is None:
        return 1 - grid_overlap(first.edges, first, second)
    numerators, denominator = difference
    return Enclosure.exactly(Q(int(numerators[numerators > 0].sum()), denominator))


def _networks(first: Pushforward, second: Pushforward) -> Enclosure:
    """A final tanh or sigmoid is one to one, so the same one on both sides changes nothing."""
    if first.has_normal_noise or second.has_normal_noise or first.network.squash != second.network.squash:
        return UNKNOWN
    return flats_variation(first.core, second.core)


def by_parts(first: Law, second: Law) -> Enclosure:
    """The exact value where a method needs no grid to be chosen, and [0, 1] where there is none."""
    if written_alike(first, second):
        return SAME
    first, second = _ordered(first, second)
    if isinstance(second, Points):
        if isinstance(first, Points):
            return Enclosure.exactly(points_variation(first, second))
        if isinstance(first, Pushforward):
            return UNKNOWN if first.has_normal_noise else 1 - atom_overlap(first, second)
        return APART
    if isinstance(first, Histogram) and isinstance(second, Histogram):
        return _histograms(first, second)
    if isinstance(first, Pushforward):
        if isinstance(second, Pushforward):
            return _networks(first, second)
        if len(first.free) < first.dimension:  # a Lipschitz image of fewer dimensions has no volume
            return APART
        if not is_listable(first):
            return UNKNOWN
        if first.dimension == 2 and isinstance(second, Histogram):
            return 1 - polygon_overlap(first, second)
    if first.dimension > 1 or any(isinstance(law, Density) and linear_slope(law) is None for law in (first, second)):
        return UNKNOWN
    twice = absolute_mass(combined([line_profile(first), line_profile(second).scaled(-1)]))
    return twice / 2


def by_cells(first: Law, second: Law, cells: int, tolerance: Q) -> Enclosure:
    """A density formula against any law that has a density to compare, on `cells` equal cells a side."""
    for density, other in ((first, second), (second, first)):
        is_thin = isinstance(other, Points) or (isinstance(other, Pushforward) and len(other.free) < other.dimension)
        if isinstance(density, Density) and not is_thin and is_listable(other):
            return 1 - density_overlap(density, other, cells, tolerance)
    return UNKNOWN
