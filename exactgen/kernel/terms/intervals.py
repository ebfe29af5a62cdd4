"""The range of a formula on one box, by interval arithmetic with exact rational ends.

Unlike a ball, an interval can end exactly at zero, so sqrt(x) is seen to be defined on [0, 1]. None means
that the formula was not shown to be defined and bounded.
"""

import operator
from collections.abc import Callable, Mapping

from flint import arb

from exactgen.kernel.arithmetic.balls import precise, real
from exactgen.kernel.arithmetic.numbers import (
    ONE,
    ZERO,
    Enclosure,
    Q,
    bits,
    greatest,
    least,
    root,
    round_down,
    round_up,
)
from exactgen.kernel.limits import spend
from exactgen.kernel.terms.balls import BITS, MAX_MAGNITUDE, ends
from exactgen.kernel.terms.formula import Formula

Region = Mapping[str, tuple[Q, Q]]
_LONG = 3 * MAX_MAGNITUDE
_HUGE = Q(2) ** MAX_MAGNITUDE
_SIGNS = Enclosure(-ONE, ONE)


def _shortened(u: Enclosure | None) -> Enclosure | None:
    if u is None or (size := bits(u.lower) + bits(u.upper)) < 512:
        return u
    spend(20, size)
    if not -_HUGE < u.lower <= u.upper < _HUGE:
        return None
    if size < _LONG:
        return u
    return Enclosure(round_down(u.lower, BITS) * _HUGE // 1 / _HUGE, -(-round_up(u.upper, BITS) * _HUGE // 1) / _HUGE)


def _has_sign(u: Enclosure) -> bool:
    return u.lower > 0 or u.upper < 0


def _quotient(u: Enclosure, v: Enclosure) -> Enclosure | None:
    return u / v if _has_sign(v) else None


def _between_ends(function: Callable[[arb], arb], u: Enclosure) -> Enclosure | None:
    """The range of a monotone function."""
    spend(40)
    first = ends(function(real(u.lower)))
    if first is None or u.is_exact:
        return first
    return (last := ends(function(real(u.upper)))) and first.hull(last)


def _wave(function: Callable[[arb], arb], peak: Q, u: Enclosure) -> Enclosure:
    """The range of sin or cos, which is 1 at peak·π and turns every π."""
    turns, values = _between_ends(lambda t: t / arb.pi() - real(peak), u), _between_ends(function, u)
    if turns is None or values is None:
        return _SIGNS
    first, last = -(-turns.lower // 1), turns.upper // 1
    parities = {turn % 2 for turn in range(first, min(first + 1, last) + 1)}
    return _SIGNS.meet(Enclosure(-ONE if 1 in parities else values.lower, ONE if 0 in parities else values.upper))


def _whole_power(u: Enclosure, exponent: int) -> Enclosure | None:
    if abs(exponent) * max(bits(u.lower), bits(u.upper)) <= _LONG:
        power: Enclosure | None = u ** abs(exponent)
    else:
        power = _between_ends(lambda t: t ** abs(exponent), u if exponent % 2 else abs(u))
    return power if exponent >= 0 or power is None else _quotient(Enclosure(ONE, ONE), power)


def _power(u: Enclosure, v: Enclosure) -> Enclosure | None:
    """u^v for u > 0, for u ≥ 0 and v > 0, or for whole v. It is monotone in each of u and v."""
    if v.is_exact and v.lower.denominator == 1:
        return _whole_power(u, int(v.lower)) if bits(v.lower) < 64 else None
    if not (u.lower > 0 or (u.lower == 0 and v.lower > 0)):
        return None
    first, last = _between_ends(lambda t: t ** real(v.lower), u), _between_ends(lambda t: t ** real(v.upper), u)
    return first and last and first.hull(last)


_OPERATIONS: dict[str, Callable[..., Enclosure | None]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "^": _power,
    "neg": operator.neg,
    "abs": abs,
    "min": least,
    "max": greatest,
    "exp": lambda u: _between_ends(arb.exp, u),
    "log": lambda u: _between_ends(arb.log, u) if u.lower > 0 else None,
    "sqrt": lambda u: root(u) if u.lower >= 0 else None,
    "sin": lambda u: _wave(arb.sin, Q(1, 2), u),
    "cos": lambda u: _wave(arb.cos, ZERO, u),
    "sign": lambda u: Enclosure(ONE if u.lower > 0 else -ONE, -ONE if u.upper < 0 else ONE),
    "kink": lambda u: Enclosure(ZERO, ZERO) if _has_sign(u) else None,
}


def enclose(formula: Formula, region: Region) -> Enclosure | None:
    spend(20 * len(formula.steps))
    results: list[Enclosure] = []
    with precise(BITS):
        for head, places in formula.steps:
            if isinstance(head, Q):
                found: Enclosure | None = Enclosure(head, head)
            elif places:
                found = _shortened(_OPERATIONS[head](*map(results.__getitem__, places)))
            else:
                found = ends(arb.pi()) if head == "pi" else _shortened(Enclosure(*region[head]))
            if found is None:
                return None
            results.append(found)
    return results[-1]
