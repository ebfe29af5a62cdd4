"""Interval arithmetic for the two sides of a clause, and comparisons that may be undecided."""

from typing import NamedTuple, NoReturn

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, bits, sqrt
from exactgen.kernel.errors import Undecided
from exactgen.kernel.limits import MAX_BITS, within

Number = Enclosure | Q | int


class Comparison(NamedTuple):
    left: "Real"
    relation: str
    right: "Real"
    holds: bool | None  # None if the enclosures are too wide to tell

    def __bool__(self) -> NoReturn:
        raise TypeError("a comparison of enclosures is for `assume` or `conclude`")


def _decided(surely: bool, surely_not: bool) -> bool | None:
    return True if surely else False if surely_not else None


class Real(Enclosure):
    """Every operation's result contains the true value whenever its operands do."""

    @staticmethod
    def of(number: Number) -> "Real":
        found = number if isinstance(number, Enclosure) else Enclosure.exactly(number)
        return Real(found.lower, found.upper)

    def __add__(self, other: Number) -> "Real":
        return Real.of(super().__add__(Real.of(other)))

    def __neg__(self) -> "Real":
        return Real(-self.upper, -self.lower)

    def __sub__(self, other: Number) -> "Real":
        return self + -Real.of(other)

    def __rsub__(self, other: Number) -> "Real":
        return -self + other

    def __mul__(self, other: Number) -> "Real":
        factor = Real.of(other)
        products = [a * b for a in (self.lower, self.upper) for b in (factor.lower, factor.upper)]
        return Real(min(products), max(products))

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Number) -> "Real":
        divisor = Real.of(other)
        if divisor.lower <= 0 <= divisor.upper:
            raise Undecided("a divisor is not known to differ from zero")
        return self * Real(ONE / divisor.upper, ONE / divisor.lower)

    def __rtruediv__(self, other: Number) -> "Real":
        return Real.of(other) / self

    def __abs__(self) -> "Real":
        return greatest(self, -self, ZERO)

    def __pow__(self, exponent: int) -> "Real":
        if exponent < 0:
            return 1 / self**-exponent
        within(exponent * max(bits(self.lower), bits(self.upper)), MAX_BITS, "bits in a power")
        base = self if exponent % 2 else abs(self)
        return Real(base.lower**exponent, base.upper**exponent)

    def __le__(self, other: Number) -> Comparison:
        right = Real.of(other)
        return Comparison(self, "≤", right, _decided(self.upper <= right.lower, self.lower > right.upper))

    def __lt__(self, other: Number) -> Comparison:
        right = Real.of(other)
        return Comparison(self, "<", right, _decided(self.upper < right.lower, self.lower >= right.upper))

    def __ge__(self, other: Number) -> Comparison:
        return Comparison(self, "≥", Real.of(other), (Real.of(other) <= self).holds)

    def __gt__(self, other: Number) -> Comparison:
        return Comparison(self, ">", Real.of(other), (Real.of(other) < self).holds)

    def equals(self, other: Number) -> Comparison:
        right = Real.of(other)
        is_apart = self.upper < right.lower or right.upper < self.lower
        return Comparison(self, "=", right, _decided(self.is_exact and self == right, is_apart))


def root(number: Number) -> Real:
    """The square root of a number that is known not to be negative."""
    found = Real.of(number)
    return Real(sqrt(max(found.lower, ZERO)).lower, sqrt(found.upper).upper)


def greatest(*numbers: Number) -> Real:
    found = list(map(Real.of, numbers))
    return Real(max(real.lower for real in found), max(real.upper for real in found))


def least(*numbers: Number) -> Real:
    return -greatest(*(-Real.of(number) for number in numbers))
