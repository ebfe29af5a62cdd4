"""Exact rationals, and enclosures of the numbers that are not rational."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, groupby
from typing import NamedTuple, NoReturn, TypeAlias

from gmpy2 import is_square, isqrt, mpq

from exactgen.kernel.errors import Rejected, Undecided
from exactgen.kernel.limits import MAX_BITS, within

Q = mpq
ZERO, HALF, ONE = Q(0), Q(1, 2), Q(1)
PRECISION = 96  # significant bits kept where a value is rounded outward
LONG = 1 << 16  # an exact sum longer than this many bits is rounded outward


def bits(value: Q) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length()


def longest_bits(values: Iterable[Q]) -> int:
    return max([value.numerator.bit_length() + value.denominator.bit_length() for value in values], default=0)


def distinct(*values: Iterable[Q]) -> list[Q]:
    """In increasing order, each once. A set would take quadratic time on multiples of the hash modulus."""
    return [value for value, _ in groupby(sorted(chain(*values)))]


def to_fraction(value: Q) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))


def _unit(value: Q, precision: int) -> Q:
    """A power of two near |value|·2^−precision."""
    return Q(2) ** (value.numerator.bit_length() - value.denominator.bit_length() - precision)


def round_down(value: Q, precision: int = PRECISION) -> Q:
    unit = _unit(value, precision)
    return value // unit * unit


def round_up(value: Q, precision: int = PRECISION) -> Q:
    return -round_down(-value, precision)


Number: TypeAlias = "Enclosure | Q | int"


class Comparison(NamedTuple):
    left: "Enclosure"
    relation: str
    right: "Enclosure"
    holds: bool | None  # None if the enclosures are too wide to tell

    def __bool__(self) -> NoReturn:
        raise TypeError("a comparison of enclosures may be open: read `holds`, or use `assume` or `conclude`")


def _decided(surely: bool, surely_not: bool) -> bool | None:
    return True if surely else False if surely_not else None


@dataclass(frozen=True)
class Enclosure:
    """A real number known to lie in [lower, upper]. An operation's result holds the truth whenever its operands do."""

    lower: Q
    upper: Q

    def __post_init__(self) -> None:
        if type(self.lower) is not Q or type(self.upper) is not Q:
            raise Rejected("the ends of an enclosure must be exact rationals")
        if not self.lower <= self.upper:
            raise Rejected("the lower bound is above the upper bound")

    @staticmethod
    def exactly(value: Q | int) -> "Enclosure":
        return Enclosure(end := ZERO + value, end)

    @staticmethod
    def of(number: Number) -> "Enclosure":
        return number if isinstance(number, Enclosure) else Enclosure.exactly(number)

    @property
    def is_exact(self) -> bool:
        return self.lower == self.upper

    @property
    def width(self) -> Q:
        return self.upper - self.lower

    def __add__(self, other: Number) -> "Enclosure":
        other = Enclosure.of(other)
        return Enclosure(self.lower + other.lower, self.upper + other.upper)

    def __neg__(self) -> "Enclosure":
        return Enclosure(-self.upper, -self.lower)

    def __sub__(self, other: Number) -> "Enclosure":
        other = Enclosure.of(other)
        return Enclosure(self.lower - other.upper, self.upper - other.lower)

    def __rsub__(self, other: Number) -> "Enclosure":
        return -self + other

    def __mul__(self, other: Number) -> "Enclosure":
        other = Enclosure.of(other)
        if self.lower >= 0 and other.lower >= 0:
            return Enclosure(self.lower * other.lower, self.upper * other.upper)
        ends = self.lower * other.lower, self.lower * other.upper, self.upper * other.lower, self.upper * other.upper
        return Enclosure(min(ends), max(ends))

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Number) -> "Enclosure":
        divisor = Enclosure.of(other)
        if divisor.lower <= 0 <= divisor.upper:
            raise Undecided("a divisor is not known to differ from zero")
        return self * Enclosure(ONE / divisor.upper, ONE / divisor.lower)

    def __rtruediv__(self, other: Number) -> "Enclosure":
        return Enclosure.of(other) / self

    def __abs__(self) -> "Enclosure":
        return Enclosure(max(self.lower, -self.upper, ZERO), max(-self.lower, self.upper))

    def __pow__(self, exponent: int) -> "Enclosure":
        if exponent < 0:
            return 1 / self**-exponent
        within(exponent * max(bits(self.lower), bits(self.upper)), MAX_BITS, "bits in a power")
        base = self if exponent % 2 else abs(self)
        return Enclosure(base.lower**exponent, base.upper**exponent)

    def __le__(self, other: Number) -> Comparison:
        right = Enclosure.of(other)
        return Comparison(self, "≤", right, _decided(self.upper <= right.lower, self.lower > right.upper))

    def __lt__(self, other: Number) -> Comparison:
        right = Enclosure.of(other)
        return Comparison(self, "<", right, _decided(self.upper < right.lower, self.lower >= right.upper))

    def __ge__(self, other: Number) -> Comparison:
        return Comparison(self, "≥", Enclosure.of(other), (Enclosure.of(other) <= self).holds)

    def __gt__(self, other: Number) -> Comparison:
        return Comparison(self, ">", Enclosure.of(other), (Enclosure.of(other) < self).holds)

    def equals(self, other: Number) -> Comparison:
        right = Enclosure.of(other)
        is_apart = self.upper < right.lower or right.upper < self.lower
        return Comparison(self, "=", right, _decided(self.is_exact and self == right, is_apart))

    def meet(self, other: "Enclosure") -> "Enclosure":
        """For a number that lies in both."""
        return Enclosure(max(self.lower, other.lower), min(self.upper, other.upper))

    def hull(self, other: "Enclosure") -> "Enclosure":
        """For a number that lies in either, or between them."""
        return Enclosure(min(self.lower, other.lower), max(self.upper, other.upper))

    def widened(self, error: Q) -> "Enclosure":
        return Enclosure(self.lower - error, self.upper + error)

    def shortened(self, longest: int = LONG) -> "Enclosure":
        """The same enclosure, with each end that is longer than `longest` bits rounded outward."""
        return Enclosure(
            round_down(self.lower) if bits(self.lower) > longest else self.lower,
            round_up(self.upper) if bits(self.upper) > longest else self.upper,
        )


def total(values: Iterable[Q]) -> Enclosure:
    """The sum, taken in a tree so that denominators grow evenly; exact unless it outgrows LONG bits."""
    terms = list(values) or [ZERO]
    slack = ZERO
    while len(terms) > 1:
        terms = [a + b for a, b in zip(terms[::2], [*terms[1::2], ZERO], strict=False)]
        for index, term in enumerate(terms):
            if bits(term) > LONG:
                terms[index] = round_down(term, 4 * PRECISION)
                slack += _unit(term, 4 * PRECISION)
    return Enclosure(terms[0], terms[0] + slack)


def sqrt(value: Q, precision: int = PRECISION) -> Enclosure:
    """The square root of a non-negative rational; exact when it is rational."""
    if is_square(value.numerator) and is_square(value.denominator):
        return Enclosure.exactly(Q(isqrt(value.numerator), isqrt(value.denominator)))
    unit = Q(2) ** ((value.numerator.bit_length() - value.denominator.bit_length()) // 2 - precision)
    units = isqrt(value // (unit * unit))
    return Enclosure(units * unit, (units + 1) * unit)


def summed(values: Iterable[Enclosure]) -> Enclosure:
    """`total`, of enclosures."""
    terms = list(values)
    return Enclosure(total(term.lower for term in terms).lower, total(term.upper for term in terms).upper)


def root(number: Number) -> Enclosure:
    """The square root of a number that is known not to be negative."""
    found = Enclosure.of(number)
    return Enclosure(sqrt(max(found.lower, ZERO)).lower, sqrt(found.upper).upper)


def greatest(*numbers: Number) -> Enclosure:
    found = list(map(Enclosure.of, numbers))
    return Enclosure(max([each.lower for each in found]), max([each.upper for each in found]))


def least(*numbers: Number) -> Enclosure:
    found = list(map(Enclosure.of, numbers))
    return Enclosure(min([each.lower for each in found]), min([each.upper for each in found]))
