"""What the searches for W2 share. They hold facts on W2 itself, and some rules bound its square."""

from collections.abc import Iterator

from exactgen.kernel.facts import Fact, Witness, derive
from exactgen.kernel.objects import Law

SQUARED: Witness = {"cost": "squared"}


def rooted(rule: str, first: Law, second: Law, witness: Witness | None = None) -> Fact:
    """W2, by a rule for its square."""
    return derive("root", [first, second], premises=[derive(rule, [first, second], SQUARED | (witness or {}))])


def square_of(fact: Fact) -> Fact:
    return fact.premises[0] if fact.rule == "root" else derive("square", fact.subject.objects, SQUARED, [fact])


def steps_by(fact: Fact, rule: str) -> Iterator[Fact]:
    if fact.rule == rule:
        yield fact
    for premise in fact.premises:
        yield from steps_by(premise, rule)
