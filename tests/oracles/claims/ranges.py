"""What an oracle answers."""

from fractions import Fraction
from math import isfinite
from typing import NamedTuple

from oracles.flows import distance


class OutOfReach(Exception):
    """The question is too large for brute force, or for floats."""


class Range(NamedTuple):
    """The value lies from low to high, give or take the noise of the oracle's own arithmetic."""

    low: Fraction
    high: Fraction
    noise: Fraction = Fraction(0)


def at_most(count, limit):
    if count > limit:
        raise OutOfReach


def exactly(value):
    return Range(Fraction(value), Fraction(value))


def roughly(value, below=0, above=0, size=1):
    """From a computation in floats, on numbers of about that size."""
    if not all(map(isfinite, (value, below, above, size))):
        raise OutOfReach
    return Range(Fraction(value - below), Fraction(value + above), Fraction(size + abs(value)) / 10**9)


def longest(vectors, ground):
    value = max(distance(vector, [0] * len(vector), ground) for vector in vectors)
    return Range(value, value, Fraction(ground == "l2", 10**59))


def ends(pair):
    return tuple(None if end is None else Fraction(end) for end in pair)
