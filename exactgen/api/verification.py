"""Verified claims and judgements as users meet them."""

from collections.abc import Mapping
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple, Unpack

from exactgen import verifying
from exactgen.api.bounds import Bounds
from exactgen.formats.labels import described_objects
from exactgen.formats.options import Options
from exactgen.kernel.fingerprints import Digests
from exactgen.kernel.records import Json
from exactgen.statements.judging import Judgement


class Claim(NamedTuple):
    quantity: str
    about: tuple[str, ...]  # the objects' names
    options: dict[str, Json]
    bounds: Bounds
    subject: str  # the quantity in words

    def __str__(self) -> str:
        return f"{self.subject} is {self.bounds}"


def with_bounds(judgement: Judgement | None) -> Judgement | None:
    """The same, with the two sides of each clause as `Bounds`."""

    def shown(clause: Any, *place: str) -> Any:
        sides = () if clause.left is None else ("left", "right")
        return clause._replace(
            **{side: Bounds.of(getattr(clause, side), (*place, clause.name, side)) for side in sides}
        )

    if judgement is None:
        return None
    instances = [
        one._replace(clauses=[shown(clause, judgement.id, *one.values.values()) for clause in one.clauses])
        for one in judgement.instances
    ]
    return judgement._replace(instances=instances)


class Verified:
    """A valid certificate's `claims`, and its `judgement` if it names a statement."""

    def __init__(self, checked: verifying.Verified) -> None:
        self._checked, self.judgement = checked, with_bounds(checked.judgement)
        self.claims = tuple(
            Claim(c.quantity, c.about, c.options, Bounds.of(c.bounds, c.subject), c.subject) for c in checked.claims
        )
        self.labels = checked.labels  # by object; the author's words, which nothing checks

    @cached_property
    def objects(self) -> dict[str, Any]:
        """The laws and networks, by name. A formula is given as its text."""
        from exactgen.api.objects import public

        return {name: public(found) for name, found in self._checked.objects.items()}

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        """Of the objects that the claims are about, by name."""
        return {one.name: one.fingerprint for one in described_objects(self._checked, Digests())}

    def __repr__(self) -> str:
        return repr(self._checked)


def verify(
    certificate: Mapping[str, Json] | str | PathLike[str],
    *,
    about: Any = None,
    latent: Any = None,
    **options: Unpack[Options],
) -> Verified:
    """The checked claims of a certificate, or of the file that holds one. Raises `Rejected` if any is unproved.

    `about` is a source, or a list of them: it is also rejected unless some claim is about each very network or law.
    A network matches under any noise, unless `latent` names one.

    >>> from exactgen import Points, w1
    >>> verify(w1(Points([0]), Points([3])).certificate, about=Points([3]))
    <valid: W1 (l2) between 'first' and 'second' is exactly 3>
    """
    given = [] if about is None else list(about) if isinstance(about, list | tuple) else [about]
    ways = verifying.read_about(given, latent, **options)
    checked = verifying.verify(certificate)
    verifying.matches(checked, ways, Digests())
    return Verified(checked)
