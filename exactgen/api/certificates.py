"""Certificates as users hold them."""

from fractions import Fraction
from os import PathLike

from exactgen.formats.files import json_bytes, write_files
from exactgen.kernel.arithmetic.numbers import Q, to_fraction
from exactgen.kernel.errors import BadInput
from exactgen.kernel.facts import Fact
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Json
from exactgen.search.claims import measured


def stated(quantity: str, *objects: Object, **options: Json) -> Fact:
    """The claim on a quantity whose rule needs no witness."""
    return measured(quantity, *objects, **options).about(quantity, *objects, **options)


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
