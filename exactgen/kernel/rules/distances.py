"""What the rules about two laws share, and the two rules for W1 that serve laws of every kind."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from exactgen.kernel.arithmetic.norms import GROUNDS, norm
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, sqrt
from exactgen.kernel.errors import Rejected
from exactgen.kernel.facts import Fact, Measured
from exactgen.kernel.objects import Bounds, Law, Means, Object, expect_law
from exactgen.kernel.records import Record
from exactgen.kernel.rules import exactly_these, require
from exactgen.kernel.views import NOUNS, Covariances

A = TypeVar("A")
B = TypeVar("B")


def two_laws(about: Sequence[Object], fields: Record) -> tuple[Law, Law]:
    first, second = (expect_law(law, fields.at("of")) for law in exactly_these(about, 2, fields))
    if first.dimension != second.dimension:
        raise Rejected(f"{fields.place}: the laws have dimensions {first.dimension} and {second.dimension}")
    return first, second


def either_order(first: Law, second: Law, one: type[A], other: type[B], witness: Record) -> tuple[A, B]:
    """The two views that a rule needs, from whichever law offers each."""
    for a, b in ((first, second), (second, first)):
        if a.offers(one) and b.offers(other):
            return a.view(one), b.view(other)
    nouns = (NOUNS.get(view, view.__name__.lower()) for view in (one, other))
    raise Rejected(f"{witness.place}: this rule is about a {' and a '.join(nouns)}")


def bounds_w1(bound: Callable[..., Enclosure]) -> Callable[..., Measured]:
    """A rule, from a function of (first, second, ground, witness, *premises)."""

    def rule(about: Sequence[Object], fields: Record, *premises: Fact) -> Measured:
        laws, ground = two_laws(about, fields), fields.choice("ground", GROUNDS)
        return Measured(bound(*laws, ground, fields, *premises), f"W1 ({ground}) between {{0}} and {{1}}")

    return rule


def between(lower: Q, upper: Q) -> Enclosure:
    """No distance is negative."""
    return Enclosure(max(lower, ZERO), upper)


def at_least(first: Law, second: Law, ground: str, lower: Q) -> Enclosure:
    """A lower bound on W1, beside the upper one that always holds: no mass moves further than across both boxes."""
    boxes = zip(first.bounding_box(), second.bounding_box(), strict=True)
    return between(lower, norm((max(a[1] - b[0], b[1] - a[0]) for a, b in boxes), ground).upper)


def _means(law: Law, witness: Record, key: str) -> Sequence[Enclosure]:
    with witness.record(key) if key in witness else Record({}, witness.at(key)) as choices:
        return law.view(Means, choices).values


def _variances(law: Law) -> list[Q]:
    """At least the variance of each coordinate."""
    if law.offers(Bounds):
        return [(high - low) ** 2 / 4 for low, high in law.bounding_box()]
    return [law.view(Covariances).of(axis, axis).upper for axis in range(law.dimension)]


@bounds_w1
def moments(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    """Mass moves at least as far as the mean does, and at most as far as between independent draws."""
    means = zip(_means(first, witness, "first"), _means(second, witness, "second"), strict=True)
    shifts = [abs(a - b) for a, b in means]
    nearest = norm((shift.lower for shift in shifts), ground)
    if first.offers(Bounds) and second.offers(Bounds):
        return at_least(first, second, ground, nearest.lower)
    axes = zip(shifts, _variances(first), _variances(second), strict=True)
    roots = (sqrt(shift.upper**2 + a + b).upper for shift, a, b in axes)  # of the mean squared difference
    return between(nearest.lower, norm(roots, "l1" if ground == "l1" else "l2").upper)


@bounds_w1
def same(first: Law, second: Law, ground: str, witness: Record, tv: Fact) -> Enclosure:
    """Laws at total variation zero are one law."""
    require(tv, "tv", [first, second], witness)
    if tv.enclosure.upper != 0:
        raise Rejected(f"{witness.place}: the two laws are not shown to be the same")
    return Enclosure.exactly(0)
