"""A condition on y1, y2, ... as a combination, by and and or, of signs of polynomials. Atom i is coordinate i."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from itertools import product
from operator import add, mul, neg, sub
from typing import Any

import numpy as np

from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.lemmas.polynomials import (
    FALSE,
    MAX_DEGREE,
    TRUE,
    UNIT,
    Condition,
    Polynomial,
    Sign,
    all_of,
    any_of,
    compared,
    negated,
)
from exactgen.kernel.lemmas.terms import read_condition
from exactgen.kernel.limits import spend, within
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.views import Limits

MAX_SIGNS = 1024  # with repeats; also the most cases of one term
WRITTEN = r"[A-Za-z0-9_+*/()., <>=!-]{1,10000}"
_RING: dict[str, Callable[..., Polynomial]] = {"+": add, "-": sub, "*": mul, "neg": neg}
_MIRRORED = str.maketrans("<>", "><")
Cases = list[tuple[Condition, Polynomial]]  # exactly one condition holds at each point


def _applied(head: str, *values: Polynomial) -> Cases:
    if head in _RING:
        return [(TRUE, _RING[head](*values))]
    if head in ("abs", "min", "max"):
        a, b = values if head != "abs" else (values[0], -values[0])
        is_first = compared(a, "<=" if head == "min" else ">=", b)
        return [(is_first, a), (negated(is_first), b)]
    if head == "/" and (divisor := values[1].value):
        return [(TRUE, values[0].scaled(1 / divisor))]
    if head == "^" and (power := values[1].value) is not None and 0 <= power <= MAX_DEGREE and power.denominator == 1:
        return [(TRUE, reduce(mul, [values[0]] * int(power), UNIT))]
    raise BadInput("an event may use + - *, / by a non-zero number, ** with a power from 0 to 256, abs, relu, min, max")


def _cases(term: Formula, axes: Mapping[str, int]) -> Cases:
    if not term.operands:
        return [(TRUE, Polynomial.of(1, axes[str(term.head)]) if term.value is None else Polynomial.of(term.value))]
    found: Cases = []
    if term.head == "if":
        test = _holds(term.operands[0], axes)
        for guard, branch in zip((test, negated(test)), term.operands[1:], strict=True):
            found += [(all_of(guard, case), value) for case, value in _cases(branch, axes)]
    else:
        for chosen in product(*(_cases(operand, axes) for operand in term.operands)):
            guards, values = zip(*chosen, strict=True)
            found += [(all_of(*guards, case), value) for case, value in _applied(str(term.head), *values)]
            within(len(found), MAX_SIGNS, "cases in an event")
    within(sum(1 for case, _ in found for _ in signs(case)), 16 * MAX_SIGNS, "comparisons in an event's cases")
    return [(case, value) for case, value in found if case != FALSE]


def _compared(left: Formula, relation: str, right: Formula, axes: Mapping[str, int]) -> Condition:
    """A maximum is small just if both its operands are, which needs no cases."""
    for one, way, other in ((left, relation, right), (right, relation.translate(_MIRRORED), left)):
        if one.head in ("abs", "min", "max") and way[0] in "<>":
            operands = one.operands if one.head != "abs" else (one.operands[0], Formula("neg", one.operands))
            join = all_of if (way[0] == ">") == (one.head == "min") else any_of
            return _small(join(*(_compared(operand, way, other, axes) for operand in operands)))
    cases = _cases(Formula("-", (left, right)), axes)
    return any_of(*(all_of(case, compared(value, relation)) for case, value in cases))


def _holds(formula: Formula, axes: Mapping[str, int]) -> Condition:
    if formula.head not in ("and", "or", "not"):
        return _small(_compared(formula.operands[0], str(formula.head), formula.operands[1], axes))
    parts = [_holds(part, axes) for part in formula.operands]
    return _small(negated(*parts) if formula.head == "not" else (all_of if formula.head == "and" else any_of)(*parts))


def _small(condition: Condition) -> Condition:
    within(sum(1 for _ in signs(condition)), MAX_SIGNS, "comparisons in an event")
    return condition


def read_event(text: str, dimension: int) -> Condition:
    spend(20 * dimension)
    axes = {f"y{axis + 1}": axis for axis in range(dimension)} | ({"y": 0} if dimension == 1 else {})
    formula = read_condition(text, axes)
    if not re.fullmatch(WRITTEN, text):
        raise BadInput("an event is one line of at most 10,000 characters, without comments")
    try:
        return _holds(formula, axes)
    except RecursionError:
        raise LimitExceeded("the event is nested too deeply") from None


def in_box(box: Limits) -> Condition:
    return all_of(
        *(
            compared(Polynomial.of(1, axis), relation, Polynomial.of(end))
            for axis, ends in enumerate(box)
            for relation, end in zip((">=", "<="), ends, strict=True)
            if end is not None
        )
    )


def signs(condition: Condition) -> Iterator[Sign]:
    spend(2)
    if isinstance(condition, Sign):
        yield condition
    else:
        for part in condition.parts:
            yield from signs(part)


def polynomials(condition: Condition) -> list[Polynomial]:
    """Each once, in the order of their first use."""
    return list(dict.fromkeys(sign.polynomial for sign in signs(condition)))


def is_linear(condition: Condition) -> bool:
    return all(len(monomial) < 2 for polynomial in polynomials(condition) for monomial in polynomial.terms)


def value_at(polynomial: Polynomial, point: Any) -> Any:
    """The coordinates may be numbers, arrays of them, or polynomials."""
    terms = polynomial.terms.items()
    return sum(reduce(mul, (point[axis] for axis in monomial), weight) for monomial, weight in terms)


def settled(condition: Condition, sign_of: Callable[[Polynomial], int | None]) -> Condition:
    """What is left once the signs that are known, as −1, 0 or 1, are put in."""
    spend(4)
    if not isinstance(condition, Sign):
        return (all_of if condition.relation == "and" else any_of)(*(settled(x, sign_of) for x in condition.parts))
    if (sign := sign_of(condition.polynomial)) is None:
        return condition
    return TRUE if sign in {">": (1,), ">=": (0, 1), "==": (0,)}[condition.relation] else FALSE


def combined(condition: Condition, shares: Callable[[Sign], Any]) -> Any:
    """Fréchet's bounds, from a least and a greatest share for each sign. Both are along the first axis."""
    if isinstance(condition, Sign):
        return shares(condition)
    is_and = condition.relation == "and"
    low, high = np.float64(is_and), np.float64(is_and)
    for least, most in (combined(part, shares) for part in condition.parts):
        if is_and:
            low, high = np.maximum(low + least - 1, 0), np.minimum(high, most)
        else:
            low, high = np.maximum(low, least), np.minimum(high + most, 1)
    return low, high
