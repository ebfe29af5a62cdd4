"""The rules for W2 between laws that are not both point sets. Each bounds W2 or its square, in Euclidean space."""

from collections.abc import Callable, Sequence

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, root
from exactgen.kernel.facts import Fact, Measured
from exactgen.kernel.objects import Box, Object
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import between, two_laws


def bounds_w2(bound: Callable[..., Enclosure]) -> Callable[..., Measured]:
    """A rule, from a function of (first, second, witness, *premises)."""

    def rule(about: Sequence[Object], fields: Record, *premises: Fact) -> Measured:
        return Measured(bound(*two_laws(about, fields), fields, *premises), "W2 between {0} and {1}")

    return rule


def bounds_square(bound: Callable[..., Enclosure]) -> Callable[..., Measured]:
    """The same for the square of W2."""

    def rule(about: Sequence[Object], fields: Record) -> Measured:
        fields.choice("cost", ["squared"])
        found = bound(*two_laws(about, fields), fields)
        return Measured(between(found.lower, found.upper), "the square of W2 between {0} and {1}")

    return rule


def at_most(*squares: Q) -> Enclosure:
    """For moves that are made one after another, with at most these mean squares."""
    return Enclosure(ZERO, sum((root(square).upper for square in squares), ZERO))


def squared_diameter(*boxes: Box) -> Q:
    """Of the least box that holds them all."""
    sides = zip(*boxes, strict=True)
    return sum(((max(high for _, high in side) - min(low for low, _ in side)) ** 2 for side in sides), ZERO)
