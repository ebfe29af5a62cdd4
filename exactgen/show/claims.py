"""What a verified certificate shows: a picture of its first claim that has one, and the paper's bounds for it."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from exactgen.formats.readings import Axis, Reading
from exactgen.generators.promises import promise
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q
from exactgen.kernel.certificate import Checked, Claim
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Law
from exactgen.show.captions import NO_CAPTIONS, Captions
from exactgen.show.figures import distance_picture, law_picture
from exactgen.show.latents import graphs, has_graph
from exactgen.show.pictures import Picture, preparing
from exactgen.show.runs import source_of

_WHOLE_LINE = (-3, 3)  # the part of it that is drawn


def _about(checked: Checked, claim: Claim) -> list[Any]:
    return [checked.objects[name] for name in claim.about]


def _graphs(checked: Checked, claim: Claim, captions: Captions) -> Picture | None:
    low, high = map(Q, claim.options.get("on", _WHOLE_LINE))
    laws = [Pushforward(network, [(low, high)]) for network in _about(checked, claim)]
    if not all(law.dimension == 1 and has_graph(law) for law in laws):
        return None
    names = captions.laws if len(captions.laws) == len(laws) else claim.about
    panel = partial(graphs, laws=laws, names=names, title=" and ".join(names))
    return Picture("", [panel], size=(5, 3.2), captions=captions)


def _labelled(checked: Checked, names: Sequence[str], captions: Captions) -> Captions:
    """With the names of files and columns that the author gave."""
    laws: list[Any] = [checked.objects[name] for name in names]
    readings = []
    for name, law in zip(names, laws, strict=True):
        columns = checked.labels.get(name, {}).get("columns", ())
        axes = tuple(map(Axis, columns)) if len(columns) == law.dimension else ()
        source = source_of(checked, name) or (name if len(names) > 1 else None)
        readings.append(Reading(law, axes, source=source))
    return captions.of(readings, laws[0].dimension)


@preparing()
def certificate_picture(checked: Checked, captions: Captions = NO_CAPTIONS) -> Picture | None:
    """A distance comes before two functions that are compared, and those before a network's law."""
    for fact, claim in zip(checked.facts, checked.claims, strict=True):
        if claim.quantity in ("w1", "w2", "tv"):
            metric = claim.quantity.upper() + (f" ({claim.options['ground']})" if claim.quantity == "w1" else "")
            metric += " on a circle" * ("period" in claim.options)
            return distance_picture(_about(checked, claim), _labelled(checked, claim.about, captions), metric, fact)
    for claim in checked.claims:
        if claim.quantity == "difference" and (picture := _graphs(checked, claim, captions)):
            return picture
    for claim in checked.claims:
        if claim.about and isinstance(law := _about(checked, claim)[0], Pushforward):
            return law_picture(law, _labelled(checked, claim.about[:1], captions))
    return None


class Beside(NamedTuple):
    """A certified number, and the paper's bound on it."""

    subject: str
    ours: Enclosure
    printed: Enclosure
    source: str


def _promised(law: Law, target: Law) -> tuple[Network, str, int] | None:
    """The network, and the construction and order that the paper has for this target at that network's depth."""
    if not (isinstance(law, Pushforward) and law.latent == ((ZERO, ONE),) and isinstance(target, Histogram)):
        return None
    if target.dimension == 1 or len(set(target.shape)) > 1 or not target.is_standard or not target.weights.all():
        return None
    s, rest = divmod(law.network.depth - 2, target.dimension - 1)
    if s <= 3 or rest or law.network.squash:
        return None
    return law.network, "paper" if target.dimension == 2 else "thm-5.1", s - 3


def beside_the_paper(checked: Checked) -> Iterator[Beside]:
    """For each claim that a network is near a histogram of the kind that the paper treats."""
    for claim in checked.claims:
        if claim.quantity != "w1" or claim.options["ground"] != "l2":
            continue
        law, target = _about(checked, claim)
        if found := _promised(law, target):
            network, construction, s = found
            printed = promise(construction, target.shape, s)
            source = f"Theorem {printed.theorem}, for n = {target.shape[0]} and s = {s}, which gives this depth"
            yield Beside(claim.subject, claim.bounds, Enclosure.exactly(printed.w1), source)
            sizes = map(Enclosure.exactly, (network.connectivity, printed.connectivity))
            yield Beside("that network's connectivity", next(sizes), next(sizes), source)
