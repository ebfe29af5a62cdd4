"""W1 on a line: the exact rule, at the precision that the gap needs."""

from exactgen.kernel.numbers import Q
from exactgen.kernel.objects import Law
from exactgen.search.evidence import Evidence


def line_evidence(first: Law, second: Law, ground: str, gap: Q) -> Evidence:
    evidence = Evidence(first, second, ground)
    evidence.add({"rule": "line"})
    return evidence
