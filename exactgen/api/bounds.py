"""A real number between two fractions, which behaves like a number wherever they decide the answer."""

import math
import numbers
import operator
import re
from collections.abc import Callable, Hashable
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any, TypeVar

from exactgen.kernel.arithmetic.decimals import in_words
from exactgen.kernel.arithmetic.numbers import Enclosure, Q, to_fraction
from exactgen.kernel.errors import Undecided

Answer = TypeVar("Answer")
Operation = Callable[[Any, Any], Any]
_PRECISION = re.compile(r"\.([0-9]+)[a-zA-Z%]?$").search
_FLOAT_DIGITS, _FLOAT_RANGE = 15, Fraction(10) ** 300


def _ends(value: Any) -> tuple[Any, Any] | None:
    """Those of any real number, exactly; an infinity or NaN stays a float."""
    if isinstance(value, Bounds):
        return value.lower, value.upper
    if isinstance(value, numbers.Rational):
        return (Fraction(int(value.numerator), int(value.denominator)),) * 2
    if not isinstance(value, numbers.Real | Decimal):
        return None
    try:
        return (Fraction(*value.as_integer_ratio()),) * 2  # type: ignore[union-attr]
    except (OverflowError, ValueError):
        return (float(value),) * 2


def formatted(value: Fraction, spec: str) -> str:
    """As a float is formatted, but with true digits where a float has none."""
    digits = int(match[1]) if (match := _PRECISION(spec)) else 6
    if spec.endswith("d") and value.denominator == 1:
        return format(value.numerator, spec)
    fits = not value or 1 / _FLOAT_RANGE < abs(value) < _FLOAT_RANGE
    if fits and digits <= _FLOAT_DIGITS and not spec.endswith(("f", "F", "%")):
        return format(float(value), spec)
    context = Context(prec=digits + (value.numerator.bit_length() + value.denominator.bit_length()) // 3 + 20)
    return format(context.divide(value.numerator, value.denominator), spec)


def _arithmetic(operation: Operation) -> tuple[Operation, Operation]:
    """An operation that is monotone in each operand, and its reflection."""

    def apply(left: Any, right: Any) -> Any:
        ours, theirs = _ends(left), _ends(right)
        if ours is None or theirs is None:
            return NotImplemented
        if operation is operator.truediv and theirs[0] <= 0 <= theirs[1] and theirs[0] < theirs[1]:
            raise Undecided(f"a divisor is not known to differ from zero: it is {Bounds(*theirs)}")
        corners = [operation(a, b) for a in ours for b in theirs]
        low, high = min(corners), max(corners)
        if low < high and not isinstance(low, float):
            return Bounds(low, high)
        if low < high:
            raise Undecided("the sign of an infinite result is not known")
        are_exact = all(isinstance(side, Bounds | numbers.Rational) for side in (left, right))
        return low if are_exact else float(low)

    return apply, lambda right, left: apply(left, right)


class Bounds:
    """A real number that lies between the fractions `lower` and `upper`, which are equal if it is known exactly.

    Comparisons, `round`, `format` and `bool` answer where both bounds give one answer, and else raise `Undecided`.
    Arithmetic gives a plain number if it is exact, and otherwise bounds. `float` is the middle, rounded.

    >>> f"{Bounds(Fraction(1499, 1000), Fraction(1501, 1000)) * 2:.2f}"
    '3.00'
    """

    def __init__(self, lower: Fraction, upper: Fraction, subject: Hashable = None) -> None:
        """Two with the same bounds and the same `subject`, other than None, are one number."""
        self.lower, self.upper, self._subject = lower, upper, subject

    @staticmethod
    def of(found: Enclosure, subject: Hashable = None) -> "Bounds":
        return Bounds(to_fraction(found.lower), to_fraction(found.upper), subject)

    @property
    def is_exact(self) -> bool:
        return self.lower == self.upper

    def in_words(self) -> str:
        return in_words(Enclosure(Q(self.lower), Q(self.upper)))

    def to_sympy(self) -> Any:
        """A `Rational` if the number is known exactly, and else the closed `Interval` that holds it."""
        from exactgen.show.symbolic import between

        return between(self.lower, self.upper)

    def latex(self) -> str:
        from exactgen.show.symbolic import latex

        return latex(self.to_sympy())

    def __str__(self) -> str:
        return self.in_words()

    def __repr__(self) -> str:
        return f"<{self}>"

    def __float__(self) -> float:
        return float((self.lower + self.upper) / 2)

    def _undecided(self, question: str) -> Undecided:
        return Undecided(
            f"a number {self.in_words()} does not decide {question}: "
            "use its .lower and .upper, or float() for their middle, or ask for a smaller gap"
        )

    def _decided(self, monotone: Callable[[Fraction], Answer], question: str) -> Answer:
        if (answer := monotone(self.lower)) != monotone(self.upper):
            raise self._undecided(question)
        return answer

    def __format__(self, spec: str) -> str:
        return self._decided(lambda end: formatted(end, spec), f"its digits in {spec!r}") if spec else str(self)

    def __round__(self, digits: int | None = None) -> Any:
        """A float, if it is to so many digits, so that `round(result, 1) == 0.1` can hold."""
        found = self._decided(lambda end: round(end, digits), "how it is rounded")
        return found if digits is None else float(found)

    def __floor__(self) -> int:
        return self._decided(math.floor, "its floor")

    def __ceil__(self) -> int:
        return self._decided(math.ceil, "its ceiling")

    def __trunc__(self) -> int:
        return self._decided(math.trunc, "its whole part")

    __int__ = __trunc__

    def __bool__(self) -> bool:
        return self != 0

    def _identity(self) -> Hashable:
        return id(self) if self._subject is None else (self._subject, self.lower, self.upper)

    def _is_same_number(self, other: Any) -> bool:
        return self is other or (isinstance(other, Bounds) and self._identity() == other._identity())

    def _compared(self, other: Any, relation: Operation, sign: str) -> Any:
        if (theirs := _ends(other)) is None:
            return NotImplemented
        surely, perhaps = relation(self.upper, theirs[0]), relation(self.lower, theirs[1])
        if surely == perhaps:
            return surely
        if self._is_same_number(other):
            return relation(0, 0)
        raise self._undecided(f"whether it is {sign} {other!r}")

    def __lt__(self, other: Any) -> Any:
        return self._compared(other, operator.lt, "<")

    def __le__(self, other: Any) -> Any:
        return self._compared(other, operator.le, "≤")

    def __gt__(self, other: Any) -> Any:
        return self._compared(other, operator.gt, ">")

    def __ge__(self, other: Any) -> Any:
        return self._compared(other, operator.ge, "≥")

    def __eq__(self, other: Any) -> Any:
        if (theirs := _ends(other)) is None:  # such as a tolerance, which must then admit both bounds
            if hasattr(other, "__array__"):
                return NotImplemented
            return self._decided(lambda end: bool(end == other), f"whether it equals {other!r}")
        if not (self.lower <= theirs[1] and theirs[0] <= self.upper):
            return False
        if (self.is_exact and theirs[0] == theirs[1]) or self._is_same_number(other):
            return True
        raise self._undecided(f"whether it equals {other!r}")

    def __hash__(self) -> int:
        return hash(self.lower if self.is_exact else self._identity())

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv)

    real, imag = property(lambda self: self), 0

    def __pos__(self) -> "Bounds":
        return self

    def __neg__(self) -> Any:
        return 0 - self

    def __abs__(self) -> Any:
        if self.lower >= 0:
            return self
        return -self if self.upper <= 0 else Bounds(Fraction(0), max(-self.lower, self.upper))

    def __pow__(self, power: Any) -> Any:
        if self.is_exact:
            return self.lower**power
        if not isinstance(power, numbers.Integral):
            raise TypeError("bounds take only whole powers: use float() for their middle")
        if int(power) <= 0:
            return 1 / self ** -int(power) if power else Fraction(1)
        base = self if int(power) % 2 else abs(self)
        return Bounds(base.lower ** int(power), base.upper ** int(power))

    def as_integer_ratio(self) -> tuple[int, int]:
        return self._decided(Fraction.as_integer_ratio, "its exact value")


numbers.Real.register(Bounds)
