"""What tells a reader which model an object is: its fingerprint, and the names that its author gave."""

import json
from typing import Any, NamedTuple

from exactgen.formats.readings import Reading, listed
from exactgen.kernel.certificate import Checked
from exactgen.kernel.facts import Fact
from exactgen.kernel.fingerprints import Digests
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Json


def label_of(reading: Reading) -> dict[str, Json]:
    """As a certificate holds it; empty if the source had no names."""
    columns = [axis.name or "" for axis in reading.axes]
    return ({"source": reading.source} if reading.source else {}) | ({"columns": columns} if any(columns) else {})


def with_network(found: Object) -> list[Object]:
    return [found, found.network] if isinstance(found, Pushforward) else [found]


def parts_of(fact: Fact) -> list[Object]:
    """The objects that a fact is about, with their networks: of a text, only those in the statement of the lemma."""
    if fact.subject.quantity == "lemma":
        text: Any = fact.subject.objects[0]
        return [text, *text.networks_in(fact.subject.options["lemma"])]
    return [part for found in fact.subject.objects for part in with_network(found)]


def _statements(text: Any, checked: Checked, names: dict[int, str]) -> tuple[str, ...]:
    """What the lemmas of a text that are claimed say, with their definitions and givens."""
    facts = [fact for fact in checked.facts if fact.subject.quantity == "lemma" and fact.subject.objects[0] is text]
    if not facts:
        return ()
    stated = [name for fact in facts for name in (fact.subject.options["lemma"], *fact.subject.options["givens"])]
    files = [f"# network({_quoted(file)}) is '{names[id(network)]}'" for file, network in text.networks.items()]
    return (*files, *text.wording(stated))


def fingerprint_in_words(found: Object) -> str:
    return "fingerprint " + ", of the network ".join(map(Digests().fingerprint, with_network(found)))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


class Described(NamedTuple):
    """An object of a certificate. The label is its author's, and nothing checks it."""

    name: str
    description: str
    fingerprint: str
    label: dict[str, Json]
    statements: tuple[str, ...] = ()  # of a text of lemmas

    def __str__(self) -> str:
        parts = [_quoted(self.label["source"][:255])] if "source" in self.label else []
        if "columns" in self.label:
            parts.append(f"columns {listed(_quoted(name[:36]) for name in self.label['columns'])}")
        label = f"; labelled by the author, unchecked: {', '.join(parts)}" if parts else ""
        return f"{self.description}; fingerprint {self.fingerprint}{label}"


def described_objects(checked: Checked, digests: Digests) -> tuple[Described, ...]:
    """Those that the claims are about. A law names its network, which may not be the one of the other claims."""
    names = {id(found): name for name, found in checked.objects.items()}
    claimed = {id(part) for fact in checked.facts for part in parts_of(fact)}
    return tuple(
        Described(
            name,
            "; that network is ".join([found.describe(), *(f"'{names[id(own)]}'" for own in with_network(found)[1:])]),
            digests.fingerprint(found),
            checked.labels.get(name, {}),
            _statements(found, checked, names),
        )
        for name, found in checked.objects.items()
        if id(found) in claimed
    )
