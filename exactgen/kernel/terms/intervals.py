"""The range of a formula on one box, by interval arithmetic with exact rational ends.

Unlike a ball, an interval can end exactly at zero, so sqrt(x) is seen to be defined on [0, 1]. None means
that the formula was not shown to be defined and bounded.
"""

from collections.abc import Callable, Mapping

from flint import arb

from exactgen.kernel.arithmetic.balls import precise, real
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, bits, round_down, round_up, sqrt
from exactgen.kernel.limits import spend
from exactgen.kernel.terms.balls import BITS, MAX_MAGNITUDE, Interval, ends
from exactgen.kernel.terms.formula import Formula

Region = Mapping[str, Interval]
_LONG = 3 * MAX_MAGNITUDE
_HUGE = Q(2) ** MAX_MAGNITUDE


def _shortened(found: Interval | None) -> Interval | None:
    if found is None or (size := bits(found[0]) + bits(found[1])) < 512:
        return found
    spend(20, size)
    if not -_HUGE < found[0] <= found[1] < _HUGE:
        return None
    if size < _LONG:
        return found
    return round_down(found[0], BITS) * _HUGE // 1 / _HUGE, -(-round_up(found[1], BITS) * _HUGE // 1) / _HUGE


def _product(u: Interval, v: Interval) -> Interval:
    corners = (u[0] * v[0], u[0] * v[1], u[1] * v[0], u[1] * v[1])
    return min(corners), max(corners)


def _quotient(u: Interval, v: Interval) -> Interval | None:
    return _product(u, (1 / v[1], 1 / v[0])) if v[0] > 0 or v[1] < 0 else None


def _size(u: Interval) -> Interval:
    return max(u[0], -u[1], ZERO), max(-u[0], u[1])


def _between_ends(function: Callable[[arb], arb], u: Interval) -> Interval | None:
    """The range of a monotone function."""
    spend(40)
    first, last = (ends(function(real(end))) for end in u)
    return first and last and (min(first[0], last[0]), max(first[1], last[1]))


def _wave(function: Callable[[arb], arb], peak: Q, u: Interval) -> Interval:
    """The range of sin or cos, which is 1 at peak·π and turns every π."""
    turns, values = _between_ends(lambda t: t / arb.pi() - real(peak), u), _between_ends(function, u)
    if turns is None or values is None:
        return -ONE, ONE
    first, last = -(-turns[0] // 1), turns[1] // 1
    parities = {turn % 2 for turn in range(first, min(first + 1, last) + 1)}
    return -ONE if 1 in parities else max(values[0], -ONE), ONE if 0 in parities else min(values[1], ONE)


def _whole_power(u: Interval, exponent: int) -> Interval | None:
    base = u if exponent % 2 else _size(u)
    if abs(exponent) * max(map(bits, u)) <= _LONG:
        power: Interval | None = (base[0] ** abs(exponent), base[1] ** abs(exponent))
    else:
        power = _between_ends(lambda t: t ** abs(exponent), base)
    return power if exponent >= 0 or power is None else _quotient((ONE, ONE), power)


def _power(u: Interval, v: Interval) -> Interval | None:
    """u^v for u > 0, for u ≥ 0 and v > 0, or for whole v. It is monotone in each of u and v."""
    if v[0] == v[1] and v[0].denominator == 1:
        return _whole_power(u, int(v[0])) if bits(v[0]) < 64 else None
    if not (u[0] > 0 or (u[0] == 0 and v[0] > 0)):
        return None
    first, last = (_between_ends(lambda t, power=power: t ** real(power), u) for power in v)  # type: ignore[misc]
    return first and last and (min(first[0], last[0]), max(first[1], last[1]))


_OPERATIONS: dict[str, Callable[..., Interval | None]] = {
    "+": lambda u, v: (u[0] + v[0], u[1] + v[1]),
    "-": lambda u, v: (u[0] - v[1], u[1] - v[0]),
    "*": _product,
    "/": _quotient,
    "^": _power,
    "neg": lambda u: (-u[1], -u[0]),
    "abs": _size,
    "min": lambda u, v: (min(u[0], v[0]), min(u[1], v[1])),
    "max": lambda u, v: (max(u[0], v[0]), max(u[1], v[1])),
    "exp": lambda u: _between_ends(arb.exp, u),
    "log": lambda u: _between_ends(arb.log, u) if u[0] > 0 else None,
    "sqrt": lambda u: (sqrt(u[0]).lower, sqrt(u[1]).upper) if u[0] >= 0 else None,
    "sin": lambda u: _wave(arb.sin, Q(1, 2), u),
    "cos": lambda u: _wave(arb.cos, ZERO, u),
    "sign": lambda u: (ONE if u[0] > 0 else -ONE, -ONE if u[1] < 0 else ONE),
    "kink": lambda u: (ZERO, ZERO) if u[0] > 0 or u[1] < 0 else None,
}


def enclose(formula: Formula, region: Region) -> Enclosure | None:
    def rule(head: str | Q, *operands: Interval | None) -> Interval | None:
        if isinstance(head, Q):
            return head, head
        if not operands:
            return ends(arb.pi()) if head == "pi" else _shortened(region[head])
        return None if None in operands else _shortened(_OPERATIONS[head](*operands))

    with precise(BITS):
        found = formula.fold(rule)
    return found and Enclosure(*found)
