"""Checking a certificate: its steps are derived again, and each claim must follow from the fact of one step."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from exactgen.kernel.arithmetic.decimals import in_words
from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.facts import Fact, Subject, derive
from exactgen.kernel.limits import MAX_NESTING, within, work_budget
from exactgen.kernel.objects import Known, Object, named, read_object
from exactgen.kernel.records import Json, Record, integer, shown
from exactgen.kernel.table import QUANTITIES

FORMAT, VERSION = "exactgen-certificate", 2

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}").fullmatch


@dataclass(frozen=True)
class Claim:
    """A fact in the certificate's own names, without its proof."""

    quantity: str
    about: tuple[str, ...]
    options: dict[str, Json]
    bounds: Enclosure
    subject: str  # the quantity in words

    @staticmethod
    def of(fact: Fact, names: Sequence[str]) -> "Claim":
        subject = re.sub(r"\{([0-9]+)\}", lambda slot: f"'{names[int(slot[1])]}'", fact.wording)
        return Claim(fact.subject.quantity, tuple(names), fact.subject.options, fact.enclosure, subject)

    def __str__(self) -> str:
        return f"{self.subject} is {in_words(self.bounds)}"


@dataclass(frozen=True)
class Checked:
    objects: Known
    facts: tuple[Fact, ...]  # one for each claim
    claims: tuple[Claim, ...]
    statement: Json  # as written, or None; the kernel says nothing about it
    labels: dict[str, dict[str, Json]]  # by object: its author's words, which no claim rests on
    version: int


class Proofs(Protocol):
    """Where the facts behind the claims come from. It need not be trusted, since it cannot make a false one."""

    def fact_for(self, claim: Record, subject: Subject) -> Fact: ...

    def close(self) -> None:
        """Refuse whatever no claim has used."""


def _objects_of(record: Record, known: Known) -> list[Object]:
    return [named(name, known, record.at("of")) for name in record.sequence("of")]


class Steps:
    """Each step may use those before it as premises."""

    def __init__(self, top: Record, known: Known) -> None:
        self._facts: list[Fact] = []
        self._used: set[int] = set()
        for step in top.records("steps"):
            listed = step.sequence("premises") if "premises" in step else []
            premises = [self._earlier(number, step.at("premises")) for number in listed]
            witness = {key: step.raw(key) for key in step if key not in ("rule", "of", "premises")}
            self._facts.append(derive(step.text("rule"), _objects_of(step, known), witness, premises, step.place))

    def _earlier(self, number: Json, place: str) -> Fact:
        self._used.add(integer(number, place, 0, len(self._facts) - 1))
        return self._facts[int(number)]

    def fact_for(self, claim: Record, subject: Subject) -> Fact:
        return self._earlier(claim.raw("step"), claim.at("step"))

    def close(self) -> None:
        if unused := set(range(len(self._facts))) - self._used:
            raise Malformed(f"certificate.steps[{min(unused)}]: nothing uses this step")


def check_names(table: Record) -> None:
    for name in table:
        if type(name) is not str or not _NAME(name):
            raise Malformed(f"{table.place}: the name {shown(name)} is not a letter and up to 63 of A-Z a-z 0-9 _ -")


def read_objects(records: Record) -> Known:
    """An object that names others is read after them: the order of JSON keys must not matter."""
    check_names(records)
    unread = {name: records.record(name) for name in records}
    known: dict[str, Object] = {}

    def read(name: str, depth: int) -> None:
        within(depth, MAX_NESTING, "mixtures within mixtures")  # a circle of them ends here too
        for part in unread[name].sequence("laws") if unread[name].text("kind") == "mixture" else ():
            if type(part) is str and part in unread and part not in known:
                read(part, depth + 1)
        if name not in known:
            known[name] = read_object(unread[name], known)

    for name in sorted(unread, key=lambda name: unread[name].text("kind") in ("pushforward", "lemmas", "mixture")):
        read(name, 0)
    return {name: known[name] for name in unread}


def _read_labels(records: Record, known: Known) -> dict[str, dict[str, Json]]:
    for name in records:
        named(name, known, records.place)
        with records.record(name) as label:
            texts = [label.raw("source")] if "source" in label else []
            if any(type(text) is not str for text in texts + (label.sequence("columns") if "columns" in label else [])):
                raise Malformed(f"{label.place}: a source and the names of columns are text")
    return {name: records.raw(name) for name in records}


def _claimed(claim: Record, known: Known, proofs: Proofs) -> Fact:
    with claim:
        quantity, objects = claim.choice("quantity", QUANTITIES), _objects_of(claim, known)
        options = {key: claim.raw(key) for key in claim if key in QUANTITIES[quantity].option_names}
        subject, bounds = Subject.of(quantity, objects, options), {end: claim.raw(end) for end in ("lower", "upper")}
        proof = proofs.fact_for(claim, subject)
    if not subject.is_same(proof.subject):
        raise Rejected(f"{claim.place}: its step is about another number")
    try:
        return derive("loosen", subject.objects, bounds, [proof], claim.place)
    except Rejected as error:
        raise type(error)(f"{error}: {Claim.of(proof, claim.raw('of'))}") from None


def check(certificate: Json, upgrade: Callable[[Record], Proofs]) -> Checked:
    """The certificate's objects and claims, if every claim is proved. Otherwise raise.

    `upgrade` finds the facts for a certificate of version 1, whose objects and claims are read here all the same.
    """
    with work_budget(), Record(certificate, "certificate") as top:
        if "kind" in top and "format" not in top:
            raise Malformed("it holds a law or a network, and not a certificate")
        top.choice("format", [FORMAT])
        if (version := top.integer("version")) not in (1, VERSION):
            raise Malformed(f"certificate: unknown version {version}; this release reads 1 and {VERSION}")
        statement = top.raw("statement") if "statement" in top else None
        if "statement" in top:
            top.record("statement")
        if not (claims := top.records("claims")):
            raise Rejected("the certificate makes no claim")
        known = read_objects(top.record("objects"))
        labels = _read_labels(top.record("labels"), known) if version == VERSION and "labels" in top else {}
        proofs = Steps(top, known) if version == VERSION else upgrade(top)
        facts = tuple(_claimed(claim, known, proofs) for claim in claims)
        proofs.close()
    stated = tuple(map(Claim.of, facts, (claim.raw("of") for claim in claims)))
    return Checked(known, facts, stated, statement, labels, version)
