"""Evidence for a network that exactgen has just built."""

from functools import lru_cache

from exactgen.constructions.plans import Generator
from exactgen.kernel.objects import Law
from exactgen.kernel.objects.histogram import Histogram
from exactgen.kernel.objects.pushforward import Pushforward
from exactgen.search.evidence import Evidence
from exactgen.search.strips import strip_evidence
from exactgen.search.w1 import w1_evidence

_TWO_SIDED_CELLS = 1 << 8  # on a line, a lower bound needs a grid some fifteen times finer than the generator's


@lru_cache(maxsize=1)
def _from_histogram(histogram: Histogram, target: Law) -> Evidence:
    if isinstance(target, Histogram):
        return w1_evidence(histogram, target)
    from exactgen.constructions.binning import witness_for

    evidence = Evidence(histogram, target)
    evidence.add(witness_for(histogram.shape))
    return evidence


def generator_evidence(law: Pushforward, generator: Generator, target: Law) -> Evidence:
    histogram, is_line = generator.histogram, target.dimension == 1
    if is_line and isinstance(target, Histogram):
        return w1_evidence(law, target)
    near = w1_evidence(law, histogram) if is_line else strip_evidence(law, histogram, generator.strips)
    if histogram is target:
        return near
    evidence = Evidence(law, target)
    evidence.add_via(near, _from_histogram(histogram, target))
    if is_line and histogram.weights.size <= _TWO_SIDED_CELLS:
        for witness in w1_evidence(law, target).witnesses:
            evidence.add(witness)
    return evidence
