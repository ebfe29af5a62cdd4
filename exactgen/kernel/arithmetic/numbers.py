"""Exact rationals, and enclosures of the numbers that are not rational."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, groupby
from operator import attrgetter

from gmpy2 import is_square, isqrt, mpq

from exactgen.kernel.errors import Rejected

Q = mpq
ZERO, HALF, ONE = Q(0), Q(1, 2), Q(1)
PRECISION = 96  # significant bits kept where a value is rounded outward
LONG = 1 << 16  # an exact sum longer than this many bits is rounded outward


def bits(value: Q) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length()


def longest_bits(values: Sequence[Q]) -> int:
    """At least `bits` of each value, and at most twice the largest."""
    numerators, denominators = map(attrgetter("numerator"), values), map(attrgetter("denominator"), values)
    return int(max(map(abs, numerators), default=0).bit_length() + max(denominators, default=0).bit_length())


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


@dataclass(frozen=True)
class Enclosure:
    """A real number known to lie in [lower, upper]."""

    lower: Q
    upper: Q

    def __post_init__(self) -> None:
        if type(self.lower) is not Q or type(self.upper) is not Q:
            raise Rejected("the ends of an enclosure must be exact rationals")
        if not self.lower <= self.upper:
            raise Rejected("the lower bound is above the upper bound")

    def __repr__(self) -> str:
        from exactgen.kernel.arithmetic.decimals import in_words

        return f"<{in_words(self)}>"

    @staticmethod
    def exactly(value: Q | int) -> "Enclosure":
        return Enclosure(ZERO + value, ZERO + value)

    @property
    def is_exact(self) -> bool:
        return self.lower == self.upper

    def __add__(self, other: "Enclosure") -> "Enclosure":
        return Enclosure(self.lower + other.lower, self.upper + other.upper)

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
    root = isqrt(value // (unit * unit))
    return Enclosure(root * unit, (root + 1) * unit)
