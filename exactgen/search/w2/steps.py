"""What the searches for W2 share. They hold facts on W2 itself, and some rules bound its square."""

from collections.abc import Iterator

from exactgen.kernel.facts import Fact, Witness, derive
from exactgen.kernel.objects import Law

SQUARED: Witness = {"cost": "squared"}


def rooted(rule: str, first: Law, second: Law, witness: Witness | None = None) -> Fact:
    """W2, by a rule for its square."""
    return derive("root", [first, second], premises=[derive(rule, [first, second], SQUARED | (witness or {}))])


def square_of(fact: Fact, first: Law, second: Law) -> Fact:
    """The square of W2, which takes its laws in order."""
    if fact.rule == "root" and fact.subject.objects == (first, second):
        return fact.premises[0]
    return derive("square", [first, second], SQUARED, [fact])


def steps_by(fact: Fact, rule: str) -> Iterator[Fact]:
    if fact.rule == rule:
        yield fact
    for premise in fact.premises:
        yield from steps_by(premise, rule)
