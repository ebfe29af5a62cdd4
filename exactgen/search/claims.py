"""Choosing the bounds to claim: a little wider than those found, so that another sound checker can meet them."""

from collections.abc import Sequence
from math import ceil, floor

from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.facts import Fact, derive
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Json
from exactgen.search.witnesses import found_fact

_SHARE = Q(1, 1 << 20)  # of the width
_NARROW = Q(1, 1 << 50)  # a width below this share of the value is rounding alone, which libraries do differently
_NARROW_SHARE = Q(1, 8)
_FLOATS = Q(1, 1 << 20)  # the same for a rule that computes in floats
_SIMPLE_BITS = 16  # an end with so short a numerator, such as 1/3072, comes from a formula and stays


def _lowered(end: Q, margin: Q) -> Q:
    """Down by one to four margins, to a short binary fraction. It passes no integer, so 0 and 1 stay limits."""
    if end.numerator.bit_length() <= _SIMPLE_BITS:
        return end
    unit = Q(2) ** (margin.numerator.bit_length() - margin.denominator.bit_length())
    return max((end - margin) // unit * unit, Q(floor(end)))


def padded(found: Enclosure) -> Enclosure:
    if found.is_exact:
        return found.shortened()
    width = found.upper - found.lower
    margin = width * (_NARROW_SHARE if width < _NARROW * abs(found.upper) else _SHARE)
    return Enclosure(_lowered(found.lower, margin), -_lowered(-found.upper, margin)).shortened()


def claimed(fact: Fact, objects: Sequence[Object] | None = None, *, is_padded: bool = True) -> Fact:
    """The fact to show and to write down. `objects` gives the order of a metric's two laws."""
    bounds = padded(fact.enclosure) if is_padded else fact.enclosure.shortened()
    if objects is None and bounds == fact.enclosure:
        return fact
    return derive(
        "loosen", objects or fact.subject.objects, {"lower": str(bounds.lower), "upper": str(bounds.upper)}, [fact]
    )


def with_room_for_floats(fact: Fact, scale: Q) -> Fact:
    """Where a width is mostly the allowance for rounding, other machines find slightly other bounds."""
    found = fact.enclosure
    if found.is_exact or found.width > _FLOATS * max(abs(found).upper, scale):
        return fact
    wider = found.widened(found.width * _NARROW_SHARE)
    lower, upper = max(wider.lower, Q(floor(found.lower))), min(wider.upper, Q(ceil(found.upper)))
    return derive("loosen", fact.subject.objects, {"lower": str(lower), "upper": str(upper)}, [fact])


def measured(rule: str, *objects: Object, **witness: Json) -> Fact:
    """The claim from a single step. What its witness lacks is searched for."""
    return claimed(found_fact(rule, objects, witness))


def meets(found: Enclosure, gap: Q) -> bool:
    """Is (upper − lower)/upper at most `gap`?"""
    return found.upper - found.lower <= gap * found.upper
