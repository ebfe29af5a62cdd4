"""Evidence for a network that exactgen has just built."""

from contextlib import suppress
from functools import lru_cache

from exactgen.generators.plans import Generator, generator_for
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.facts import Fact
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import Law
from exactgen.kernel.views import Mixed, Stretch, Tallies
from exactgen.search.evidence import Evidence, through
from exactgen.search.strips import strip_evidence
from exactgen.search.w1 import w1_evidence

_REGRIDDING_GAP = Q(1, 10)
_TWO_SIDED_CELLS = 1 << 8  # on a line, a lower bound needs a grid some fifteen times finer than the generator's


@lru_cache(maxsize=2)
def _from_histogram(histogram: Histogram, target: Law, *, is_searched: bool) -> Evidence:
    if is_searched:
        return w1_evidence(histogram, target, "l2", _REGRIDDING_GAP)
    evidence = Evidence(histogram, target)
    if isinstance(target, Histogram):
        evidence.add({"rule": "columns"})
    else:
        from exactgen.generators.binning import witness_for
        from exactgen.kernel.laws.density import Density

        evidence.add(witness_for(target.view(Density), histogram.shape))
    return evidence


def _to_target(histogram: Histogram, target: Law, sweep_error: Q) -> Evidence:
    """Two histograms are worth a search only if the direct bound is not small beside the sweeps' error."""
    is_coarser = isinstance(target, Histogram) and 4 * histogram.weights.size <= target.weights.size
    with suppress(LimitExceeded):
        direct = None if is_coarser else _from_histogram(histogram, target, is_searched=False)
        if direct and (not isinstance(target, Histogram) or direct.enclosure.upper <= _REGRIDDING_GAP * sweep_error):
            return direct
    return _from_histogram(histogram, target, is_searched=True)


def planned(target: Law, s: int | None, eps: Q | None, n: int | None, construction: str | None) -> Generator:
    if not any(map(target.offers, (Tallies, Mixed, Stretch))):
        return generator_for(target, s, eps, n, construction)
    from exactgen.search.planning import target_generator

    return target_generator(target, s, eps, n, construction)


def generator_evidence(law: Pushforward, generator: Generator, target: Law) -> Evidence:
    histogram, is_line = generator.histogram, target.dimension == 1
    if is_line and isinstance(target, Histogram):
        return w1_evidence(law, target)
    is_built = law.network is generator.network
    near = w1_evidence(law, histogram) if is_line else strip_evidence(law, histogram, generator.strips, "l2", is_built)
    if histogram is target:
        return near
    evidence = Evidence(law, target)

    def far(*_: Law) -> Fact:
        return generator.to_target or _to_target(histogram, target, near.enclosure.upper).fact

    evidence.keep(through([law, target], [near.fact, None], far))
    if is_line and histogram.weights.size <= _TWO_SIDED_CELLS:
        evidence.adopt(w1_evidence(law, target))
    return evidence
