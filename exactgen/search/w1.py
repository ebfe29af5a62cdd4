"""Choosing the method for W1 between two laws."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput, LimitExceeded, Rejected
from exactgen.kernel.facts import derive
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.variation.pairs import written_alike
from exactgen.search.evidence import Evidence

DEFAULT_GAP = Q(1, 100)


def check_dimensions(first: Law, second: Law) -> None:
    if first.dimension != second.dimension:
        raise BadInput(f"the laws have different dimensions: {first.dimension} and {second.dimension}")


def _method(*laws: Law) -> Callable[[Any, Any, str, Q], Evidence]:
    """Each search is imported only when it is chosen: some load solvers that take a second to start."""
    if any(isinstance(law, Pushforward) and not law.is_piecewise_affine for law in laws):
        from exactgen.search.smooth import smooth_evidence

        return smooth_evidence
    if not all(isinstance(law, Points | Histogram | Pushforward) for law in laws):
        from exactgen.search.densities import density_evidence

        return density_evidence
    if laws[0].dimension == 1:
        from exactgen.search.line import line_evidence

        return line_evidence
    if all(isinstance(law, Points) for law in laws):
        from exactgen.search.plans import points_evidence

        return points_evidence
    if any(isinstance(law, Points) for law in laws):
        from exactgen.search.semidiscrete import semidiscrete_evidence

        return semidiscrete_evidence
    if all(isinstance(law, Histogram) for law in laws):
        from exactgen.search.flux import histogram_evidence

        return histogram_evidence
    from exactgen.search.mixed import mixed_evidence

    return mixed_evidence


def _may_be_equal(first: Law, second: Law) -> bool:
    """A quick filter before an exact comparison. On a line the exact rule finds zero by itself."""
    if written_alike(first, second):
        return True
    pair = (first, second)
    if first.dimension == 1 or not all(
        law.is_piecewise_affine if isinstance(law, Pushforward) else isinstance(law, Points | Histogram) for law in pair
    ):
        return False
    means = zip(first.mean(), second.mean(), strict=True)
    return all(a.lower <= b.upper and b.lower <= a.upper for a, b in means)


def w1_evidence(first: Law, second: Law, ground: str = "l2", gap: Q = DEFAULT_GAP) -> Evidence:
    """The best witnesses found, whether or not they reach the relative gap."""
    check_dimensions(first, second)
    with suppress(Rejected, LimitExceeded):
        if _may_be_equal(first, second):
            evidence = Evidence(first, second, ground)
            evidence.add({"rule": "same"}, derive("tv-parts", [first, second]))
            return evidence
    return _method(first, second)(first, second, ground, gap)
