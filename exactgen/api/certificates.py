"""Certificates as users hold them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from os import PathLike

from exactgen.formats.certificates import certificate_of, cost_of
from exactgen.formats.files import json_bytes, write_files
from exactgen.formats.labels import label_of
from exactgen.formats.readings import Reading
from exactgen.kernel import limits
from exactgen.kernel.arithmetic.numbers import Q, to_fraction
from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.facts import Fact
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.records import Json


class Certificate(dict[str, Json]):
    """A certificate, as the JSON object that it is. Only `verify` says whether it is valid."""

    def bounds(self, quantity: str) -> tuple[Fraction, Fraction]:
        """The bounds of the first claim about `quantity`."""
        for claim in self["claims"]:
            if claim["quantity"] == quantity:
                return to_fraction(Q(claim["lower"])), to_fraction(Q(claim["upper"]))
        raise BadInput(f"the certificate makes no claim about {quantity}")

    def save(self, path: str | PathLike[str]) -> None:
        write_files({path: json_bytes(self)})

    def _repr_html_(self) -> str:
        from exactgen.show.cards import certificate_card

        return certificate_card(self)

    def __repr__(self) -> str:
        return f"<a certificate of {', '.join(claim['quantity'] for claim in self['claims'])}>"


def _try_out(certificate: Certificate) -> None:
    from exactgen.verifying import verify

    try:
        verify(certificate)
    except LimitExceeded as error:
        raise LimitExceeded(f"`verify` would give up on this certificate, so there is none: {error}") from None


def written(facts: Sequence[Fact], named: Mapping[str, Reading]) -> Certificate:
    """A claim for each fact. A law's network is named after the law, and objects carry their readings' labels."""
    readings: dict[str, Reading] = {}
    for name, reading in named.items():
        if isinstance(reading.found, Pushforward):
            own = name.removesuffix("law") if name.endswith("law") else f"{name}-"
            readings[f"{own}network"] = Reading(reading.found.network, source=reading.source)
            reading = replace(reading, source=None)
        readings[name] = reading
    objects = {name: reading.found for name, reading in readings.items()}
    labels = {name: label for name, reading in readings.items() if (label := label_of(reading))}
    certificate = Certificate(certificate_of(facts, objects))
    if labels := {name: label for name, label in labels.items() if name in certificate["objects"]}:
        certificate["labels"] = labels
    if cost_of(facts) > limits.MAX_STEPS // 3:  # `verify` also pays for what the search had left in caches
        _try_out(certificate)
    return certificate
