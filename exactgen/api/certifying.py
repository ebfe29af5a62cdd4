"""The main job: from a target to a network, its exact law, and a certificate of their distance."""

from dataclasses import dataclass
from typing import Any, cast

from exactgen.api.objects import Network, Source, public
from exactgen.constructions.plans import Generator, generator_for
from exactgen.drafting import Certificate, Draft
from exactgen.formats import sources, values
from exactgen.formats.latent import as_law
from exactgen.kernel.errors import BadInput
from exactgen.kernel.numbers import Enclosure, Q
from exactgen.kernel.objects import Law
from exactgen.kernel.objects.pushforward import Pushforward
from exactgen.search.generators import generator_evidence
from exactgen.search.w1 import w1_evidence


@dataclass(frozen=True)
class Certified:
    """What `certify` finds, before it is written down."""

    target: Law
    law: Pushforward
    generator: Generator | None  # None for the user's own network
    w1: Enclosure
    draft: Draft


def accuracy(eps: Any) -> Q | None:
    return None if eps is None else values.positive(eps, "eps")


def build(
    target: Source,
    *,
    s: int | None = None,
    eps: Any = None,
    n: int | None = None,
    construction: str | None = None,
) -> Network:
    """A network that turns one uniform number into `target`, up to a small W1 distance.

    Give the sawtooth order `s` or the distance `eps`. With n cells across, a 2-D histogram is matched to within
    1/(3·n·2^s) (after Perekrestenko, Müller and Bölcskei, Theorem 4.4).

    >>> build("uniform:2", s=10).depth
    15
    """
    generator = generator_for(as_law(sources.load(target)), s, accuracy(eps), n, construction)
    return cast(Network, public(generator.network))


def run_certify(
    target: Source,
    *,
    s: int | None = None,
    eps: Any = None,
    n: int | None = None,
    construction: str | None = None,
    network: Source | None = None,
    latent: Any = None,
) -> Certified:
    goal = as_law(sources.load(target))
    if network is None:
        if latent is not None:
            raise BadInput("latent describes the noise of your own network: give the network too")
        generator = generator_for(goal, s, accuracy(eps), n, construction)
        law = Pushforward(generator.network, [(Q(0), Q(1))])
        evidence = generator_evidence(law, generator, goal)
    else:
        if (s, n, construction) != (None, None, None):
            raise BadInput("s, n and construction choose a network to build, so they cannot go with your own")
        generator, law = None, cast(Pushforward, as_law(sources.load_network(network), latent))
        evidence = w1_evidence(law, goal)
    draft = Draft(network=law.network, law=law, target=goal)
    w1 = draft.record("w1", [law, goal], evidence.enclosure, evidence.witnesses, ground="l2")
    for size in ("depth", "connectivity", "width"):
        draft.claim(size, [law.network])
    return Certified(goal, law, generator, w1, draft)


def certify(
    target: Source,
    *,
    s: int | None = None,
    eps: Any = None,
    n: int | None = None,
    construction: str | None = None,
    network: Source | None = None,
    latent: Any = None,
) -> Certificate:
    """Build a generator as `build` does, or take `network`, and certify its size and its W1 distance to `target`.

    >>> certify("uniform:2", s=10).bounds("w1")[1]
    Fraction(1, 3072)
    """
    found = run_certify(target, s=s, eps=eps, n=n, construction=construction, network=network, latent=latent)
    return found.draft.certificate()
