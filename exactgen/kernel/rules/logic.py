"""The rules that serve any quantity. What they conclude has the quantity and the options of the first premise."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.errors import Rejected
from exactgen.kernel.facts import Fact, Measured
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Record
from exactgen.kernel.rules import exactly_these
from exactgen.kernel.table import QUANTITIES


def _all_about(about: Sequence[Object], fields: Record, *premises: Fact) -> None:
    subject = premises[0].subject._replace(objects=tuple(about))
    if not all(subject.is_same(premise.subject) for premise in premises):
        raise Rejected(f"{fields.place}: a premise is about another number")


def loosen(about: Sequence[Object], fields: Record, premise: Fact) -> Measured:
    """Wider bounds are true too."""
    _all_about(about, fields, premise)
    lower, upper, found = fields.rational("lower"), fields.rational("upper"), premise.enclosure
    for end, is_proved in (("lower", lower <= found.lower), ("upper", found.upper <= upper)):
        if not is_proved:
            raise Rejected(f"{fields.place}: the {end} bound is not proved")
    return Measured(Enclosure(lower, upper), premise.wording)


def meet(about: Sequence[Object], fields: Record, one: Fact, other: Fact) -> Measured:
    """A number lies in both of its enclosures."""
    _all_about(about, fields, one, other)
    return Measured(one.enclosure.meet(other.enclosure), one.wording)


def via(about: Sequence[Object], fields: Record, before: Fact, after: Fact) -> Measured:
    """The triangle inequality: `before` joins the first law to a third, and `after` joins that to the second."""
    first, second = exactly_these(about, 2, fields)
    if not QUANTITIES[before.subject.quantity].is_metric:
        raise Rejected(f"{fields.place}: {before.subject.quantity} is not a metric")
    start, end = before.subject.objects
    middle = end if start is first else start
    _all_about([first, middle], fields, before)
    if not after.subject.is_same(before.subject._replace(objects=(middle, second))):
        raise Rejected(f"{fields.place}: the premises do not join the two laws in one metric")
    a, b = before.enclosure, after.enclosure
    return Measured(Enclosure(abs(a - b).lower, a.upper + b.upper), before.wording)
