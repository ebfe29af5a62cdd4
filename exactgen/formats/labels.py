"""What tells a reader which model an object is: its fingerprint, and the names that its author gave."""

import json
from typing import NamedTuple

from exactgen.formats.readings import Reading, listed
from exactgen.kernel.certificate import Checked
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

    def __str__(self) -> str:
        parts = [_quoted(self.label["source"][:255])] if "source" in self.label else []
        if "columns" in self.label:
            parts.append(f"columns {listed(_quoted(name[:36]) for name in self.label['columns'])}")
        label = f"; labelled by the author, unchecked: {', '.join(parts)}" if parts else ""
        return f"{self.description}; fingerprint {self.fingerprint}{label}"


def described_objects(checked: Checked, digests: Digests) -> tuple[Described, ...]:
    """Those that the claims are about. A law names its network, which may not be the one of the other claims."""
    names = {id(found): name for name, found in checked.objects.items()}
    claimed = {id(part) for fact in checked.facts for found in fact.subject.objects for part in with_network(found)}
    return tuple(
        Described(
            name,
            "; that network is ".join([found.describe(), *(f"'{names[id(own)]}'" for own in with_network(found)[1:])]),
            digests.fingerprint(found),
            checked.labels.get(name, {}),
        )
        for name, found in checked.objects.items()
        if id(found) in claimed
    )
