"""Choosing the method for W1 between two laws, by the views that they offer."""

from contextlib import suppress
from importlib import import_module

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import LimitExceeded, Rejected
from exactgen.kernel.facts import Fact, derive
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import Law, Means
from exactgen.kernel.rules.lines.lines import has_profile
from exactgen.kernel.rules.variation.extremes import are_alike
from exactgen.kernel.views import CellBounds, Enveloped, Mixed, Simplices, Stretch, Tallies
from exactgen.search.evidence import Evidence, check_dimensions, through
from exactgen.search.tv import Test, exact_tv, fits, offering

DEFAULT_GAP = Q(1, 100)


def _is_smooth(law: Law) -> bool:
    return law.offers(Pushforward) and not law.offers(Simplices)


def _needs_envelopes(law: Law) -> bool:
    parts = law.view(Mixed).parts if law.offers(Mixed) and law.offers(Enveloped) else ()
    return (_is_smooth(law) and not _takes_stand_in(law)) or any(_needs_envelopes(part) for _, part in parts)


def _is_folded(law: Law) -> bool:
    return law.dimension > 1 and law.offers(Pushforward) and law.view(Pushforward).is_folded


def _takes_stand_in(law: Law) -> bool:
    """On a line the exact rule then reaches any gap. Elsewhere envelopes are quicker."""
    return _is_smooth(law) and law.view(Pushforward).has_regions and law.dimension == 1


_is_target = offering(Tallies, Mixed, Stretch)


def _is_formula(law: Law) -> bool:
    if not law.offers(CellBounds):  # formulas are slow to import
        return False
    from exactgen.kernel.laws.density import Density

    return law.offers(Density)


# Each search is imported only when it is chosen: some load solvers that take a second to start.
# These replace a law by a simpler one, and are handed the search for what is left.
_REPLACING: dict[str, Test] = {"smooth.smooth_evidence": _takes_stand_in, "densities.density_evidence": _is_formula}
_DIRECT: dict[str, tuple[Test, Test]] = {
    "mixed.folded_evidence": (_needs_envelopes, _is_folded),
    "envelopes.distances.envelope_evidence": (_needs_envelopes, offering(Enveloped)),
    "line.line_evidence": (has_profile, has_profile),
    "plans.points_evidence": (offering(Points), offering(Points)),
    "semidiscrete.semidiscrete_evidence": (offering(Points), offering(Histogram, Pushforward)),
    "flux.histogram_evidence": (offering(Histogram), offering(Histogram)),
    "mixed.mixed_evidence": (offering(Pushforward), offering(Histogram, Pushforward)),
}


def _run(home: str, *given: object) -> Evidence:
    module, _, name = home.rpartition(".")
    evidence: Evidence = getattr(import_module(f"exactgen.search.{module}"), name)(*given)
    return evidence


def may_be_equal(first: Law, second: Law) -> bool:
    """A quick filter before an exact comparison. On a line the exact rule finds zero by itself."""
    if are_alike(first, second):
        return True
    is_plain = offering(Points, Histogram, Simplices)
    if first.dimension == 1 or not all(is_plain(law) and law.offers(Means) for law in (first, second)):
        return False
    means = zip(first.mean(), second.mean(), strict=True)
    return all(a.lower <= b.upper and b.lower <= a.upper for a, b in means)


def same_fact(first: Law, second: Law, ground: str) -> Fact:
    return derive("same", [first, second], {"ground": ground}, [exact_tv(first, second)])


def _to_view(law: Law, ground: str) -> Fact | None:
    """From a law of another kind to the points or the histogram that it offers, which is what searches take."""
    views = (law.view(kind) for kind in (Points, Histogram) if kind in law.views())
    return next((same_fact(law, view, ground) for view in views), None)


def w1_evidence(first: Law, second: Law, ground: str = "l2", gap: Q = DEFAULT_GAP) -> Evidence:
    """The best witnesses found, whether or not they reach the relative gap."""
    check_dimensions(first, second)
    if any(map(_is_target, (first, second))):
        from exactgen.search.targets import require_means

        require_means(first, second)
    evidence, laws = Evidence(first, second, ground), (first, second)
    with suppress(Rejected, LimitExceeded):
        if may_be_equal(first, second):
            evidence.keep(same_fact(first, second, ground))
            return evidence
    if any(moves := [_to_view(law, ground) for law in laws]):
        evidence.keep(through(laws, moves, lambda a, b: w1_evidence(a, b, ground, gap).fact))
        return evidence
    for home, test in _REPLACING.items():
        if any(map(test, laws)):
            return _run(home, first, second, ground, gap, w1_evidence)
    for home, tests in _DIRECT.items():
        if fits(first, second, *tests):
            return _run(home, first, second, ground, gap)
    if any(map(_is_target, laws)):
        return _run("targets.target_evidence", first, second, ground, gap, w1_evidence)
    evidence.add({"rule": "moments"})
    return evidence
