"""Checking a certificate: every claim's bounds must contain the enclosure that the kernel finds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from exactgen.kernel.arithmetic.decimals import in_words
from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import spend, work_budget
from exactgen.kernel.objects import Known, Object, named, read_object
from exactgen.kernel.quantities import Measured
from exactgen.kernel.records import Json, Record, shown

FORMAT, VERSION = "exactgen-certificate", 1
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}").fullmatch
_FRAME = ("quantity", "of", "lower", "upper", "witness")


@dataclass(frozen=True)
class Claim:
    """A claim that the kernel has checked."""

    quantity: str
    about: tuple[str, ...]
    options: dict[str, Json]
    bounds: Enclosure
    subject: str  # the quantity in words

    def __str__(self) -> str:
        return f"{self.subject} is {in_words(self.bounds)}"


@dataclass(frozen=True)
class Checked:
    objects: Known
    claims: tuple[Claim, ...]
    statement: Json  # as written, or None; the kernel says nothing about it

    def descriptions(self) -> tuple[tuple[str, str], ...]:
        """Each object's name and meaning. A law names its network, which may not be the one of the other claims."""
        owners = {id(found): f"; that network is '{name}'" for name, found in self.objects.items()}
        return tuple(
            (name, found.describe() + (owners[id(found.network)] if isinstance(found, Pushforward) else ""))
            for name, found in self.objects.items()
        )


def measure(claim: Record, about: Sequence[Object], witnesses: Sequence[Record]) -> Measured:
    """Enclose the quantity that the record names, using the fields of it that are still unread."""
    with work_budget(), claim.dispatched("quantity", "quantities") as quantity:
        spend(1000)
        measured: Measured = quantity.measure(about, claim, witnesses)
    return measured


def _check_names(table: Record) -> None:
    for name in table:
        if type(name) is not str or not _NAME(name):
            raise Malformed(f"{table.place}: the name {shown(name)} is not a letter and up to 63 of A-Z a-z 0-9 _ -")


def _read_objects(records: Record) -> Known:
    """Pushforwards name their networks, so they are read last: the order of JSON keys must not matter."""
    unread = {name: records.record(name) for name in records}
    known: dict[str, Object] = {}
    for name in sorted(unread, key=lambda name: unread[name].text("kind") == "pushforward"):
        known[name] = read_object(unread[name], known)
    return {name: known[name] for name in unread}


def _check_claim(claim: Record, known: Known, witnesses: Record) -> Claim:
    names = claim.sequence("of")
    about = [named(name, known, claim.at("of")) for name in names]
    lower, upper = claim.rational("lower"), claim.rational("upper")
    found, wording = measure(claim, about, witnesses.records(claim.text("witness")) if "witness" in claim else [])
    subject = re.sub(r"\{([0-9]+)\}", lambda slot: f"'{names[int(slot[1])]}'", wording)
    if not lower <= found.lower:
        raise Rejected(f"{claim.place}: the lower bound is not proved: {subject} is {in_words(found)}")
    if not found.upper <= upper:
        raise Rejected(f"{claim.place}: the upper bound is not proved: {subject} is {in_words(found)}")
    options = {key: claim.raw(key) for key in claim if key not in _FRAME}
    return Claim(claim.text("quantity"), tuple(names), options, Enclosure(lower, upper), subject)


def check(certificate: Json) -> Checked:
    """The certificate's objects and claims, if every claim is proved. Otherwise raise."""
    with Record(certificate, "certificate") as top:
        top.choice("format", [FORMAT])
        if top.integer("version") != VERSION:
            raise Malformed(f"certificate: unknown version {top.raw('version')}; this release reads {VERSION}")
        statement = top.raw("statement") if "statement" in top else None
        if "statement" in top:
            top.record("statement")
        objects, claims, witnesses = top.record("objects"), top.records("claims"), top.record("witnesses")
    if not claims:
        raise Rejected("the certificate makes no claim")
    _check_names(objects)
    _check_names(witnesses)
    with work_budget(), witnesses:
        known = _read_objects(objects)
        return Checked(known, tuple(_check_claim(claim, known, witnesses) for claim in claims), statement)
