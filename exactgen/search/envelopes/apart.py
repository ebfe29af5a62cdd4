"""Laws that lie far apart, beside their spread. A few groups of leaves then meet the gap, however thin the laws are.

A raster would need cells as small as the thinnest part, all over their box.
"""

from contextlib import suppress

import numpy as np

from exactgen.generators.landmarks import leaves
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.arithmetic.zonotopes import Floats
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.normal import Normal
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import Law
from exactgen.kernel.views import Enveloped
from exactgen.search.envelopes.trees import Cover
from exactgen.search.evidence import Evidence

_MOST_ROOTS, _LEAVES = 1 << 13, 128
_MOST_SPREAD = 400  # the variances, over the squared distance and the gap; the groups grow in proportion
_ALIKE = 2  # a raster suits two even laws whose deviations are within this factor, and needs no compiled solver


def _suits(law: Law) -> bool:
    is_folded = any(part.offers(Pushforward) and part.view(Pushforward).is_folded for _, part in leaves(law))
    is_long = law.offers(Histogram) and law.view(Histogram).weights.size > _MOST_ROOTS
    return law.offers(Enveloped) and not (is_folded or is_long or law.offers(Points))


def _moments(law: Law) -> tuple[Floats, Floats]:
    """About the mean and the deviation of each coordinate."""
    cover = Cover(law.view(Enveloped).cubes, "l2")
    while len(cover) < _LEAVES and cover.grow(cover.errors + cover.spreads):
        pass
    mean = cover.masses @ cover.found[0]
    return mean, np.sqrt(cover.masses @ (np.square(cover.found[0] - mean) + cover.found[1]))


def _are_apart(first: Law, second: Law, gap: Q) -> bool:
    (mean, deviation), (other_mean, other_deviation) = _moments(first), _moments(second)
    deviations = np.append(deviation, other_deviation)
    is_even = all(law.offers(Histogram) or law.offers(Normal) for law in (first, second))
    if is_even and deviations.max() < _ALIKE * deviations.min():
        return False
    square = np.square(mean - other_mean).sum() + np.square(deviation - other_deviation).sum()
    return bool(deviations @ deviations < _MOST_SPREAD * float(min(gap, Q(1))) * square)


def add_if_apart(evidence: Evidence, gap: Q) -> None:
    laws = evidence.first, evidence.second
    with suppress(LimitExceeded):
        if not evidence.meets(gap) and all(map(_suits, laws)) and _are_apart(*laws, gap):
            from exactgen.search.envelopes.distances import envelope_evidence

            evidence.adopt(envelope_evidence(*laws, evidence.ground, gap))
