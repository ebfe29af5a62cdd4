"""Evidence for a network that exactgen has just built."""

from exactgen.constructions.plans import Generator
from exactgen.kernel.objects import Law
from exactgen.kernel.objects.pushforward import Pushforward
from exactgen.search.evidence import Evidence
from exactgen.search.strips import strip_evidence
from exactgen.search.w1 import w1_evidence


def generator_evidence(law: Pushforward, generator: Generator, target: Law) -> Evidence:
    if target.dimension == 1:
        return w1_evidence(law, target)
    near = strip_evidence(law, generator.histogram, generator.strips)
    if generator.histogram is target:
        return near
    evidence = Evidence(law, target)
    evidence.add_via(near, w1_evidence(generator.histogram, target))
    return evidence
