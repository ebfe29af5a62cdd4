"""Ball arithmetic on whole arrays of boxes at once. A ball that is not finite says nothing."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.balls import real
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.limits import spend, within
from exactgen.kernel.terms.formula import Formula

Balls = NDArray[Any]
BITS = 128  # working precision: callers enter precise(BITS)
MAX_MAGNITUDE = 4096  # a value beyond 2^this counts as unbounded, and one below 2^−this is rounded outward
MAX_BALLS = 1 << 24  # held at once
_UNKNOWN = arb("nan")


def _rounded(point: arb, direction: int) -> Q | None:
    mantissa, exponent = map(int, point.man_exp())
    magnitude = exponent + mantissa.bit_length()
    if magnitude < -MAX_MAGNITUDE:
        return Q(direction * (mantissa * direction > 0), 1 << MAX_MAGNITUDE)
    if magnitude > MAX_MAGNITUDE:
        return None
    return Q(mantissa << exponent) if exponent >= 0 else Q(mantissa, 1 << -exponent)


def ends(value: arb) -> Enclosure | None:
    if not value.is_finite():
        return None
    lower, upper = _rounded(value.lower(), -1), _rounded(value.upper(), 1)
    return None if lower is None or upper is None else Enclosure(lower, upper)


def _power(base: arb, exponent: arb) -> arb:
    return base**exponent if base > 0 else _UNKNOWN


def _whole_power(base: arb, exponent: int) -> arb:
    if not base.is_finite():
        return _UNKNOWN
    if base > 0 or base < 0 or exponent <= 0:
        return base**exponent
    return (base.lower() ** exponent).union(base.upper() ** exponent).union(arb(0))


def _guarded(function: Callable[..., arb]) -> Callable[..., arb]:
    """Arb may answer with a finite ball for an argument that is undefined."""
    return lambda *values: function(*values) if all(map(arb.is_finite, values)) else _UNKNOWN


def _elementwise(function: Callable[..., arb], arity: int = 1) -> Callable[..., Any]:
    vectorised: Callable[..., Any] = np.frompyfunc(_guarded(function), arity, 1)
    return vectorised


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "neg": operator.neg,
    "/": _elementwise(operator.truediv, 2),
    "^": _elementwise(_power, 2),
    "min": _elementwise(arb.min, 2),
    "max": _elementwise(arb.max, 2),
    "abs": _elementwise(abs),
    "sign": _elementwise(lambda u: u.sgn() if u > 0 or u < 0 else arb(0, 1)),
    "kink": _elementwise(lambda u: arb(0) if u > 0 or u < 0 else _UNKNOWN),
    **{name: _elementwise(getattr(arb, name)) for name in ("exp", "log", "sqrt", "sin", "cos")},
}


def evaluate(formula: Formula, arguments: Mapping[str, Balls]) -> Balls:
    """Balls that hold the formula's values; the arguments' arrays are broadcast against each other."""
    results: list[Any] = []
    last_use = {place: user for user, (_, places) in enumerate(formula.steps) for place in places}
    held: dict[int, int] = {}
    for user, (head, places) in enumerate(formula.steps):
        operands = [results[place] for place in places]
        held[user] = np.broadcast(*operands).size if operands else 0
        spend(20 + 3 * held[user] + len(held))
        within(sum(held.values()), MAX_BALLS, "intermediate values of a formula")
        for place in {place for place in places if last_use[place] == user}:
            results[place] = None
            del held[place]
        if isinstance(head, Q):
            results.append(real(head))
        elif not operands:
            results.append(arb.pi() if head == "pi" else arguments[head])
        elif head == "^" and isinstance(exponent := formula.steps[places[1]][0], Q) and exponent.denominator == 1:
            results.append(np.frompyfunc(_whole_power, 2, 1)(operands[0], int(exponent)))
        else:
            results.append(_OPERATIONS[head](*(np.asarray(operand, dtype=object) for operand in operands)))
    return np.asarray(results[-1], dtype=object)
