"""Histograms that stand in for normal laws, for the other families, and for mixtures."""

from statistics import NormalDist

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.facts import Fact, derive
from exactgen.kernel.geometry.edges import Edges
from exactgen.kernel.geometry.tallies import BITS
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.normal import Normal
from exactgen.kernel.limits import work_budget
from exactgen.kernel.objects import Box, Law
from exactgen.kernel.rules.binned import flattened
from exactgen.kernel.views import Mixed

MASS_BITS = 36  # lighter cells are left empty


def bulk(law: Law, chance: float = 1e-7) -> Box:
    """A box with short ends, that misses about so much of the mass on each side."""
    if law.offers(Mixed):
        sides = zip(*(bulk(part, chance) for _, part in law.view(Mixed).parts), strict=True)
        return tuple((min(low for low, _ in side), max(high for _, high in side)) for side in sides)
    if not law.offers(Normal):
        return law.bounding_box()
    box = []
    for line in law.view(Normal).marginals:
        reach = line.scale.upper * Q(-NormalDist().inv_cdf(chance))
        unit = Q(2) ** (reach.numerator.bit_length() - reach.denominator.bit_length() - 4)
        box.append(((line.loc - reach) // unit * unit, -((-line.loc - reach) // unit) * unit))
    return tuple(box)


def binned_fact(law: Law, edges: Edges, ground: str = "l2", mass_bits: int = MASS_BITS) -> Fact:
    """W1 from the law to its histogram on this grid, which is the fact's second object. Its tails are charged."""
    with work_budget():
        masses = flattened(law, tuple(map(tuple, edges)))[0] >> BITS - mass_bits
    masses.flat[0] += not masses.any()
    return derive("binned", [law, Histogram(masses.astype("int64"), edges)], {"ground": ground})
