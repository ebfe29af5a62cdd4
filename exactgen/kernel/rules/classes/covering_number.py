"""N(δ, F_NN(R, κ, L, p, K), ‖·‖∞): the least number of balls of radius δ, centred anywhere, that cover the class."""

from collections.abc import Sequence
from itertools import combinations
from math import comb

from exactgen.kernel.arithmetic.numbers import Enclosure, Q, bits
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.facts import Measured
from exactgen.kernel.limits import MAX_BITS, spend, within
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Record
from exactgen.kernel.rules import exactly_these
from exactgen.kernel.rules.classes.architectures import Architecture, positive
from exactgen.kernel.rules.classes.norms import sup_norm


def _packing(family: Architecture, size: Q, nonzero: int, radius: Q, witness: Record) -> int:
    """Members that are pairwise more than 2δ apart need a ball each. The class always holds the zero function."""
    points = [family.point(point, witness.at("points")) for point in witness.sequence("points")]
    values = []
    for record in witness.records("packing"):
        network = family.member(record)
        if network.connectivity > nonzero:
            raise Rejected(f"{record.place}: the network has more than {nonzero} non-zero parameters")
        if sup_norm(network, family.cube).upper > size:
            raise Rejected(f"{record.place}: the network is not shown to stay within {size}")
        spend(20 * len(points))
        values.append([network.evaluate(point)[0] for point in points])
    spend(len(values) ** 2 * (len(points) + 1), max((bits(y) for row in values for y in row), default=0))
    for one, other in combinations(values, 2):
        if not any(abs(a - b) > 2 * radius for a, b in zip(one, other, strict=True)):
            raise Rejected(f"{witness.at('packing')}: two networks are not more than {2 * radius} apart at any point")
    return max(len(values), 1)


def _cover(family: Architecture, nonzero: int, radius: Q, witness: Record) -> Q:
    """Choose K slots, and in each the centre of one of `steps` equal parts of [−κ, κ]; the other slots hold 0."""
    steps, chosen = witness.rational("steps"), min(nonzero, family.slots)
    if steps < 1 or steps.denominator != 1:
        raise Malformed(f"{witness.at('steps')}: expected a positive whole number")
    if family.sensitivity(family.weight / steps) > radius:
        raise Rejected(f"{witness.at('steps')}: the grid is too coarse to come within {radius}")
    within(chosen * (bits(steps) + family.slots.bit_length()), MAX_BITS, "bits in a covering number")
    spend(100, chosen * (bits(steps) + family.slots.bit_length()))
    return steps**chosen * comb(family.slots, chosen)


def covering_number(about: Sequence[Object], claim: Record) -> Measured:
    exactly_these(about, 0, claim)
    family, size, nonzero = Architecture.read(claim), positive(claim, "R"), claim.integer("K")
    radius = positive(claim, "delta")
    found = Enclosure(Q(_packing(family, size, nonzero, radius, claim)), _cover(family, nonzero, radius, claim))
    members = f"{family}, at most {nonzero} of them non-zero, and outputs at most {size}"
    return Measured(found, f"the {radius}-covering number of the {members}")
