"""Choosing the method for W2 between two laws, by the views that they offer."""

from contextlib import suppress

from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.errors import BadInput, LimitExceeded, NotExact, Rejected, Undecided
from exactgen.kernel.facts import Fact, Subject, derive
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import Bounds, Law
from exactgen.kernel.rules.lines.lines import has_profile
from exactgen.kernel.views import Covariances, Curve, Enveloped, Levels, Mixed, Simplices, Tallies
from exactgen.search.anytime import best_in_time
from exactgen.search.costs import coupling_fact
from exactgen.search.evidence import Evidence, check_dimensions, through
from exactgen.search.tv import Test
from exactgen.search.w1 import may_be_equal, same_fact, w1_evidence
from exactgen.search.w2.steps import SQUARED, rooted, square_of

ROUGH_GAP, ROUNDS = Q(1, 8), 3


def circle_fact(first: Law, second: Law, cost: str, period: Q) -> Fact:
    for law in (first, second):
        if law.dimension != 1 or not isinstance(law, Points):
            raise BadInput(
                f"a period needs points or grids with one coordinate, not {law.describe()}; "
                "for counts in bins, give the bins' centres as points and the counts as their weights"
            )
    return coupling_fact([first, second], {"cost": cost, "period": str(period)})


def _parts(law: Law) -> list[Law]:
    return [leaf for _, part in law.view(Mixed).parts for leaf in _parts(part)] if law.offers(Mixed) else [law]


def _has_levels(law: Law) -> bool:
    return all(part.offers(Levels) or has_profile(part) for part in _parts(law))


def _is_plain(law: Law) -> bool:
    from exactgen.search.w2.nearby import MOST_LISTED, is_folded

    return any(map(law.offers, (Points, Histogram, Simplices))) and not is_folded(law, MOST_LISTED)


def _is_enveloped(law: Law) -> bool:
    return _is_plain(law) or (law.offers(Enveloped) and not law.offers(Curve))


def _sketched_as_is(first: Law, second: Law) -> Test:
    """On a line, stand-ins with one free input reach any gap; and a family can be compared only with stand-ins."""
    parts = [*_parts(first), *_parts(second)]
    rest = [part.view(Pushforward) for part in parts if part.offers(Pushforward) and not part.offers(Simplices)]
    has_family = any(part.offers(Levels) and not part.offers(Enveloped) for part in parts)
    is_short = all(part.has_regions and len(part.free) < 2 for part in rest)
    return _is_plain if first.dimension == 1 and (has_family or is_short) else _is_enveloped


def _add_replaced(evidence: Evidence, gap: Q, stays: Test) -> None:
    """Coarse stand-ins show the size of the distance. A third of the gap then goes to finer ones."""
    from exactgen.search.w2.nearby import near

    laws, allowed, before = [evidence.first, evidence.second], None, None
    for _ in range(1 + ROUNDS):
        moves = [near(law, allowed, stays) for law in laws]
        error = sum((move.enclosure.upper for move in moves if move), ZERO)
        if not any(moves) or (before is not None and 5 * error > 4 * before):
            return
        share = max(gap, ROUGH_GAP)
        if allowed:  # bounds much closer than the errors would gain nothing
            size = evidence.enclosure.upper
            share, before = max(gap * 3 / 5, gap * 9 / 10 - 2 * error / size, error / size), error
        evidence.keep(through(laws, moves, lambda a, b: w2_evidence(a, b, share).fact))  # noqa: B023
        if evidence.meets(gap):
            return
        allowed = gap * (evidence.enclosure.lower + evidence.enclosure.upper) / (12 * sum(map(bool, moves)))


def _add_best(evidence: Evidence, gap: Q) -> None:
    laws = first, second = evidence.first, evidence.second
    if all(map(has_profile, laws)):
        from exactgen.search.w2.line import add_quantiles

        return add_quantiles(evidence, gap)
    if all(law.offers(Points) for law in laws):
        evidence.keep(derive("root", laws, premises=[coupling_fact(laws, SQUARED)]))
        return None
    if all(law.offers(Tallies) for law in laws):
        from exactgen.kernel.laws.normal import Normal
        from exactgen.search.w2.normals import add_normals

        if first.offers(Normal) and second.offers(Normal):
            return add_normals(evidence)
    if first.dimension == 1 and all(map(_has_levels, laws)):
        from exactgen.search.w2.line import add_levels

        return add_levels(evidence, gap)
    from exactgen.search.w2.nearby import is_folded

    stays, parts = _sketched_as_is(first, second), _parts(first) + _parts(second)
    if any(stays(part) and is_folded(part) for part in parts):  # its histogram is quicker, and often near enough
        with suppress(LimitExceeded):
            _add_replaced(evidence, gap, lambda law: stays(law) and not is_folded(law))
        if evidence.meets(gap):
            return None
    if not all(map(stays, parts)):
        return _add_replaced(evidence, gap, stays)
    from exactgen.search.w2.sketches import add_sketches

    return add_sketches(evidence, gap)


def w2_evidence(first: Law, second: Law, gap: Q) -> Evidence:
    """The best witnesses found, whether or not they reach the relative gap."""
    evidence, laws, failure = Evidence(first, second), (first, second), None
    with suppress(Rejected, LimitExceeded):
        if not all(law.offers(Points) for law in laws) and may_be_equal(first, second):
            evidence.keep(derive("from-w1", laws, premises=[same_fact(first, second, "l2")]))
            return evidence
    try:
        _add_best(evidence, gap)
    except (LimitExceeded, NotExact) as error:
        failure = error
    if not evidence.meets(gap):
        with suppress(Rejected, LimitExceeded, NotExact):
            evidence.keep(rooted("spreads", first, second))
    if not evidence.meets(max(gap, Q(1, 2))) and all(law.offers(Bounds) for law in laws):
        with suppress(Rejected, LimitExceeded, NotExact):
            evidence.keep(
                derive("from-w1", laws, premises=[w1_evidence(first, second, "l2", max(gap, ROUGH_GAP)).fact])
            )
    try:
        _ = evidence.fact
    except Undecided as error:
        raise failure or error from None
    return evidence


def check_second_moments(*laws: Law) -> None:
    for part in (part for law in laws for part in _parts(law)):
        if part.offers(Tallies) and not part.offers(Covariances):
            raise BadInput(f"W2 needs a finite second moment, and {part.describe()} has none")


def w2_facts(first: Law, second: Law, gap: Q, period: Q | None = None) -> tuple[Fact, Fact]:
    """W2 and its square."""
    check_dimensions(first, second)
    check_second_moments(first, second)
    if period:
        square = circle_fact(first, second, "squared", period)
        return derive("root", [first, second], {"period": str(period)}, [square]), square
    subject, crude = Subject.of("w2", [first, second], {}), lambda: rooted("spreads", first, second)
    fact = best_in_time(subject, "W2", lambda: w2_evidence(first, second, gap).fact, crude)
    return fact, square_of(fact, first, second)
