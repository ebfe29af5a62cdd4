"""Rules that bound W1. Each module is one `rule`, and has `bound(first, second, ground, witness) -> Bounds`.

A rule takes nothing from its witness on trust: a poor witness gives wide bounds, never false ones.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q
from exactgen.kernel.errors import Rejected
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record

A = TypeVar("A", bound=Law)
B = TypeVar("B", bound=Law)


class Bounds(NamedTuple):
    lower: Q = ZERO
    upper: Q | None = None


def either_order(first: Law, second: Law, one: type[A], other: type[B], witness: Record) -> tuple[A, B]:
    """The two laws in the order of the kinds that a rule needs; W1 is symmetric."""
    for a, b in ((first, second), (second, first)):
        if isinstance(a, one) and isinstance(b, other):
            return a, b
    kinds = f"a {one.__name__.lower()} and a {other.__name__.lower()}"
    raise Rejected(f"{witness.place}: this rule is about {kinds}")


def apply_rule(first: Law, second: Law, ground: str, witness: Record) -> Bounds:
    if first.dimension != second.dimension:
        raise Rejected(f"{witness.place}: the laws have dimensions {first.dimension} and {second.dimension}")
    with witness.dispatched("rule", "rules") as rule:
        bounds: Bounds = rule.bound(first, second, ground, witness)
    return bounds


def tightest(found: Sequence[Bounds]) -> Enclosure:
    uppers = [bounds.upper for bounds in found if bounds.upper is not None]
    if not uppers:
        raise Rejected("no witness gives an upper bound on W1")
    return Enclosure(max(ZERO, *(bounds.lower for bounds in found)), min(uppers))


def enclose(first: Law, second: Law, ground: str, witnesses: Sequence[Record]) -> Enclosure:
    """The tightest bounds that any of the witnesses gives."""
    return tightest([apply_rule(first, second, ground, witness) for witness in witnesses])
