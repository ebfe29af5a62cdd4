"""Collecting objects and kernel-checked claims, and writing them down as a certificate."""

from collections.abc import Sequence
from fractions import Fraction
from os import PathLike

import numpy as np

from exactgen.formats.files import json_bytes, write_files
from exactgen.kernel.arithmetic.numbers import Enclosure, Q, to_fraction
from exactgen.kernel.certificate import FORMAT, VERSION, measure
from exactgen.kernel.errors import BadInput
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Json, Record

Witness = dict[str, Json]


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


def _plain(value: Json) -> Json:
    """A witness with its arrays as lists."""
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict | np.ndarray):
        return list(map(_plain, value))
    return value.tolist() if isinstance(value, np.ndarray) else value


class Draft:
    """Objects get the names given here, or their kind and a number. Nothing is serialised until the end."""

    def __init__(self, **objects: Object) -> None:
        self._given = objects
        self._claims: list[tuple[str, Sequence[Object], Witness, Enclosure, Sequence[Witness]]] = []

    def claim(
        self, quantity: str, about: Sequence[Object], witnesses: Sequence[Witness] = (), **options: Json
    ) -> Enclosure:
        """Have the kernel enclose a quantity, and claim what it finds."""
        records = [Record(witness, "witness") for witness in witnesses]
        found = measure(Record({"quantity": quantity, **options}, "claim"), about, records)
        return self.record(quantity, about, found.enclosure, witnesses, **options)

    def record(
        self,
        quantity: str,
        about: Sequence[Object],
        found: Enclosure,
        witnesses: Sequence[Witness],
        **options: Json,
    ) -> Enclosure:
        """Claim an enclosure that the kernel has already found from these witnesses."""
        found = found.shortened()
        self._claims.append((quantity, about, options, found, witnesses))
        return found

    def certificate(self, statement: Json = None) -> Certificate:
        objects: dict[str, Json] = {}
        preferred = {id(found): name for name, found in reversed(self._given.items())}
        names: dict[int, str] = {}

        def name_of(found: Object) -> str:
            if id(found) not in names:
                record = found.to_json(name_of)
                names[id(found)] = preferred.get(id(found), f"{record['kind']}-{len(objects) + 1}")
                objects[names[id(found)]] = record
            return names[id(found)]

        for found in self._given.values():
            name_of(found)
        claims, witnesses = [], {}
        for number, (quantity, about, options, bounds, listed) in enumerate(self._claims, 1):
            claim = {"quantity": quantity, "of": list(map(name_of, about)), **options}
            claim |= {"lower": str(bounds.lower), "upper": str(bounds.upper)}
            if listed:
                claim["witness"] = f"claim-{number}"
                witnesses[claim["witness"]] = _plain(list(listed))
            claims.append(claim)
        head = {"format": FORMAT, "version": VERSION} | ({} if statement is None else {"statement": statement})
        return Certificate(head, claims=claims, objects=objects, witnesses=witnesses)
