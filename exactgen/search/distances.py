"""The searches for a distance as users ask for it: they can be stopped, and then have a first bound at least."""

from collections.abc import Callable
from functools import partial

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.facts import Fact, Subject, derive
from exactgen.kernel.objects import Law
from exactgen.kernel.views import Enveloped
from exactgen.search.anytime import best_in_time
from exactgen.search.tv import tv_fact
from exactgen.search.w1 import w1_evidence


def _by_envelopes(first: Law, second: Law, ground: str) -> Fact:
    from exactgen.search.envelopes.distances import rough_fact

    return rough_fact(first, second, ground)


def w1_in_time(first: Law, second: Law, ground: str, search: Callable[[], Fact]) -> Fact:
    """A network's mean takes its linear regions, and its envelope does not."""
    ways = [partial(derive, "moments", [first, second], {"ground": ground})]
    if first.offers(Enveloped) and second.offers(Enveloped):
        ways.append(partial(_by_envelopes, first, second, ground))
    return best_in_time(Subject.of("w1", [first, second], {"ground": ground}), "W1", search, *ways)


def best_w1(first: Law, second: Law, ground: str, gap: Q) -> Fact:
    return w1_in_time(first, second, ground, lambda: w1_evidence(first, second, ground, gap).fact)


def best_tv(first: Law, second: Law, gap: Q) -> Fact:
    laws = [first, second]
    return best_in_time(
        Subject.of("tv", laws, {}), "TV", lambda: tv_fact(first, second, gap), lambda: derive("tv-range", laws)
    )
