"""Masses and moments of one law."""

from collections.abc import Sequence
from itertools import pairwise, product
from math import prod

from exactgen.kernel.arithmetic.decimals import spelled
from exactgen.kernel.arithmetic.numbers import Enclosure, Q, longest_bits, total
from exactgen.kernel.errors import Malformed
from exactgen.kernel.facts import Measured
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law, Means, Object, expect_law
from exactgen.kernel.records import Json, Record, integer, rational, sequence
from exactgen.kernel.rules import exactly_these
from exactgen.kernel.views import BoxMasses, Covariances, Curve, Limits


def _law(about: Sequence[Object], claim: Record) -> Law:
    return expect_law(exactly_these(about, 1, claim)[0], claim.at("of"))


def _side(entry: Json, place: str) -> tuple[Q | None, Q | None]:
    low, high = (None if end is None else rational(end, place) for end in sequence(entry, place, 2))
    if low is not None and high is not None and low > high:
        raise Malformed(f"{place}: each side of a box must run from low to high")
    return low, high


def read_limits(claim: Record, dimension: int) -> Limits:
    return [_side(entry, claim.at("box")) for entry in claim.sequence("box", dimension)]


def box_to_json(box: Limits) -> Json:
    return [[None if end is None else str(end) for end in side] for side in box]


def box_in_words(box: Limits) -> str:
    return "×".join(
        ("(−∞" if low is None else f"[{spelled(low)}") + (", ∞)" if high is None else f", {spelled(high)}]")
        for low, high in box
    )


def mass(about: Sequence[Object], claim: Record) -> Measured:
    """The mass that a law gives to a closed box. An end may be null, for no limit; equal ends ask for an atom."""
    law = _law(about, claim)
    box = read_limits(claim, law.dimension)
    return Measured(law.view(BoxMasses, claim).of(box), f"the mass of {box_in_words(box)} under {{0}}")


def mean(about: Sequence[Object], claim: Record) -> Measured:
    """The mean of one coordinate of a law."""
    law = _law(about, claim)
    axis = claim.integer("axis", 0, law.dimension - 1)
    return Measured(law.view(Means, claim).values[axis], f"the mean of coordinate {axis + 1} of {{0}}")


def covariance_of(about: Sequence[Object], claim: Record) -> Measured:
    """The covariance of two coordinates of a law."""
    law = _law(about, claim)
    a, b = (integer(axis, claim.at("axes"), 0, law.dimension - 1) for axis in claim.sequence("axes", 2))
    return Measured(
        law.view(Covariances, claim).of(a, b), f"the covariance of coordinates {a + 1} and {b + 1} of {{0}}"
    )


def atoms(about: Sequence[Object], claim: Record) -> Measured:
    """The total mass of the atoms of a curve's law: the share of the noise on which the network is constant."""
    masses = []
    for strand in _law(about, claim).view(Curve).strands:
        strand.pay(3)
        masses += [mass for mass, here, there in strand.segments() if here == there]
    return Measured(total(masses), "the mass of the atoms of {0}")


def least_density(about: Sequence[Object], claim: Record) -> Measured:
    """The least value of a histogram's density on its cells."""
    histogram = _law(about, claim).view(Histogram)
    longest = sum(longest_bits(cuts) for cuts in histogram.edges) + histogram.total.bit_length()
    spend(histogram.weights.size * (histogram.dimension + 3), longest)
    sides = product(*([right - left for left, right in pairwise(cuts)] for cuts in histogram.edges))
    cells = zip(histogram.weights.ravel().tolist(), sides, strict=True)
    least = min(mass / prod(lengths, start=Q(histogram.total)) for mass, lengths in cells)
    return Measured(Enclosure.exactly(least), "the least density of {0}")
