"""Choosing the method for W1 between two laws."""

from contextlib import suppress

from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.numbers import Q
from exactgen.kernel.objects import Law
from exactgen.kernel.objects.histogram import Histogram
from exactgen.kernel.objects.pushforward import Pushforward
from exactgen.search.evidence import Evidence
from exactgen.search.strips import guess_histogram, guess_strips, strip_evidence

DEFAULT_GAP = Q(1, 100)


def _curve_against_histogram(law: Pushforward, target: Histogram, ground: str, gap: Q) -> Evidence:
    evidence = Evidence(law, target, ground)
    with suppress(LimitExceeded):
        evidence = strip_evidence(law, target, guess_strips(law, target), ground)
    if not evidence.meets(gap):
        evidence.add({"rule": "moments"})
        with suppress(LimitExceeded):
            if middle := guess_histogram(law):
                near = strip_evidence(law, middle, guess_strips(law, middle), ground)
                evidence.add_via(near, w1_evidence(middle, target, ground, gap))
    return evidence


def w1_evidence(first: Law, second: Law, ground: str = "l2", gap: Q = DEFAULT_GAP) -> Evidence:
    """The best witnesses found, whether or not they reach the relative gap."""
    if first.dimension != second.dimension:
        raise BadInput(f"the laws have different dimensions: {first.dimension} and {second.dimension}")
    evidence = Evidence(first, second, ground)
    if first.dimension == 1:
        evidence.add({"rule": "line"})
        return evidence
    if isinstance(first, Pushforward) and isinstance(second, Histogram):
        return _curve_against_histogram(first, second, ground, gap)
    if isinstance(first, Histogram) and isinstance(second, Histogram):
        evidence.add({"rule": "columns"})
    evidence.add({"rule": "moments"})
    return evidence
