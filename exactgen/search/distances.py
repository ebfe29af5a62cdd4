"""The searches for a distance as users ask for it: they can be stopped, and then have a first bound at least."""

from functools import partial

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.facts import Fact, Subject, Witness, derive
from exactgen.kernel.objects import Law
from exactgen.kernel.views import Enveloped
from exactgen.search.anytime import best_in_time
from exactgen.search.tv import tv_fact
from exactgen.search.w1 import w1_evidence


def _by_envelopes(first: Law, second: Law, ground: str) -> Fact:
    """Each law is one group, of whole cubes."""
    from exactgen.kernel.rules.envelopes.plan import MASS_BITS

    witness: Witness = {
        "ground": ground,
        "unit": "1",
        "from": [0],
        "to": [0],
        "masses": [1 << MASS_BITS],
        "depths": [0],
    }
    for side, law in (("first", first), ("second", second)):
        groups = [0] * len(law.view(Enveloped).cubes.shares)
        witness[side] = {"splits": [], "groups": groups, "anchors": [0] * law.dimension}
    return derive("envelope-plan", [first, second], witness)


def best_w1(first: Law, second: Law, ground: str, gap: Q) -> Fact:
    """A network's mean takes its linear regions, and its envelope does not."""
    ways = [partial(derive, "moments", [first, second], {"ground": ground})]
    if first.offers(Enveloped) and second.offers(Enveloped):
        ways.append(partial(_by_envelopes, first, second, ground))
    return best_in_time(
        Subject.of("w1", [first, second], {"ground": ground}),
        "W1",
        lambda: w1_evidence(first, second, ground, gap).fact,
        *ways,
    )


def best_tv(first: Law, second: Law, gap: Q) -> Fact:
    laws = [first, second]
    return best_in_time(
        Subject.of("tv", laws, {}), "TV", lambda: tv_fact(first, second, gap), lambda: derive("tv-range", laws)
    )
