"""What the built-in operations of lemma terms mean on rational numbers."""

import operator
from collections.abc import Callable
from typing import Any

from exactgen.kernel.arithmetic.numbers import Q, bits
from exactgen.kernel.errors import Rejected
from exactgen.kernel.limits import MAX_BITS, spend, within

COMPARISONS: dict[str, Callable[[Q, Q], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
CONNECTIVES = ("and", "or", "not")


class Unknown(Rejected):
    """A term has no value that its text fixes."""


def _power(base: Q, exponent: Q) -> Q:
    if exponent.denominator != 1:
        raise Unknown("an exponent is not an integer")
    within(int(abs(exponent)) * (bits(base) - 2), MAX_BITS, "bits in a number")
    within(int(abs(exponent)), 1 << 30, "factors in a power")
    return base ** int(exponent)


OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "^": _power,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
    "floor": lambda value: value // 1,
}


def exactly(head: str, *values: Q) -> Q:
    """The value of an operation, or `Unknown`."""
    try:
        result = Q(OPERATIONS[head](*values))
    except ZeroDivisionError:
        raise Unknown("it divides by zero") from None
    if (length := bits(result)) > 512:
        within(length, MAX_BITS, "bits in a number")
        spend(10, length)
    return result
