"""Facts, and the one way to make one. Every number that exactgen calls certified or exact is read from a `Fact`."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, NamedTuple, NoReturn

from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.limits import spend, work_budget
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Json, Record, shown
from exactgen.kernel.table import QUANTITIES, RULES

Witness = dict[str, Json]


class Subject(NamedTuple):
    """A real number: a quantity of some objects. Its options are JSON text, in which `true` is not `1`."""

    quantity: str
    objects: tuple[Object, ...]
    written_options: str

    @staticmethod
    def of(quantity: str, objects: Sequence[Object], fields: Mapping[str, Json]) -> "Subject":
        """The fields that are no options of the quantity have no part in it."""
        options = {key: value for key, value in fields.items() if key in QUANTITIES[quantity].option_names}
        if not options:
            return Subject(quantity, tuple(objects), "{}")
        with suppress(TypeError, ValueError):
            if json.loads(written := json.dumps(options, sort_keys=True)) == options:
                return Subject(quantity, tuple(objects), written)
        raise Malformed(f"the options of {quantity} must be plain JSON")

    @property
    def options(self) -> dict[str, Json]:
        return dict(json.loads(self.written_options))

    def is_same(self, other: "Subject") -> bool:
        """A metric takes its two laws in either order."""
        return self == other or (
            QUANTITIES[self.quantity].is_metric and self == other._replace(objects=other.objects[::-1])
        )


class Measured(NamedTuple):
    """What a rule finds."""

    enclosure: Enclosure
    wording: str  # names the quantity with all its options; {0}, {1}, ... stand for the objects


class Fact:
    """`subject` lies in `enclosure`, by `rule` from `witness` and `premises`. Only `derive` makes one."""

    __slots__ = ("enclosure", "premises", "rule", "steps", "subject", "witness", "wording")
    subject: Subject
    enclosure: Enclosure
    wording: str
    rule: str
    witness: Witness
    premises: tuple["Fact", ...]
    steps: int  # the work that its own rule spent

    def __init__(self) -> None:
        raise TypeError("only `derive` makes a fact")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise TypeError("a fact cannot be changed")

    def about(self, quantity: str, *objects: Object, **options: Json) -> "Fact":
        """Itself, if it is about this very number. Ask `Fact.about(found, ...)` before showing what a search found."""
        if type(self) is not Fact or not self.subject.is_same(Subject.of(quantity, objects, options)):
            raise Rejected(f"the fact that was found is not about this {quantity}")
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is derived again."""
        return derive, (self.rule, self.subject.objects, self.witness, self.premises)


def derive(
    rule: str, objects: Sequence[Object], witness: Witness | None = None, premises: Sequence[Fact] = (), place: str = ""
) -> Fact:
    """Apply a rule of the table. `witness` holds the options of its quantity, and whatever was chosen.

    Nothing in a witness is trusted: a poor one gives wide bounds or is rejected. `place` names the step in messages.
    """
    objects, witness, premises, place = tuple(objects), dict(witness or {}), tuple(premises), place or rule
    if rule not in RULES:
        raise Malformed(f"{place}: unknown rule {shown(rule)}")
    row = RULES[rule]
    count = len(premises) if row.premises is None else row.premises
    if len(premises) != count or any(type(premise) is not Fact for premise in premises):
        raise Malformed(f"{place}: the rule {rule} takes {count} facts as premises")
    if unknown := witness.keys() - row.field_names:
        raise Malformed(f"{place}: unknown field {shown(min(unknown, key=str))}")
    module, _, function = row.home.rpartition(".")
    with work_budget() as left, Record(witness, place) as fields:
        before = left[0]
        spend(1000)
        found: Measured = getattr(import_module(f"exactgen.kernel.rules.{module}"), function)(
            objects, fields, *premises
        )
    subject = (
        Subject.of(row.quantity, objects, witness) if row.quantity else premises[0].subject._replace(objects=objects)
    )
    fact = object.__new__(Fact)
    for name, value in {
        **found._asdict(),
        "subject": subject,
        "rule": rule,
        "witness": witness,
        "premises": premises,
        "steps": before - left[0],
    }.items():
        object.__setattr__(fact, name, value)
    return fact
