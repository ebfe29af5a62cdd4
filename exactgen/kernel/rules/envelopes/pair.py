"""Two laws that are images of one cube. One draw for both couples them, so ‖E(f − g)‖ ≤ W1 ≤ E‖f − g‖."""

import numpy as np

from exactgen.kernel.arithmetic.norms import norm
from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.arithmetic.zonotopes import Zonotopes, weighted
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.dyadic import Boxes
from exactgen.kernel.networks.envelopes import Cubes
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import between, bounds_w1, either_order
from exactgen.kernel.rules.envelopes import Leaves, allowance, length
from exactgen.kernel.views import Enveloped


class Differences(Cubes):
    """The law of f − g. The two share the place in a box, and none of their errors."""

    def __init__(self, first: Cubes, second: Cubes) -> None:
        if first.free != second.free or len(first.shares) + len(second.shares) > 2:
            raise Rejected("this rule needs two networks with equally many free inputs")
        self.first, self.second, self.free, self.shares = first, second, first.free, np.ones(1)
        self.drift = [a + b for a, b in zip(first.drift, second.drift, strict=True)]
        self.symbols, self.width = first.symbols + second.symbols, max(first.width, second.width)

    def enclose(self, boxes: Boxes, values: Zonotopes) -> None:
        self.first.enclose(boxes, values)
        self.second.enclose(boxes, other := type(values)(len(boxes.rows), self.free))
        values.subtract(other)


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    one, other = either_order(first, second, Enveloped, Enveloped, witness)
    moves = Leaves.read(Differences(one.cubes, other.cubes), witness)
    lengths = length(np.square(moves.means) + moves.variances, ground)
    if ground == "linf":
        lengths = np.minimum(lengths, np.abs(moves.means).max(axis=1) + length(moves.variances, ground))
    error = moves.charge(ground) + allowance(moves.size(), first.dimension + one.cubes.free)
    shift = norm((abs(weighted(moves.masses, column)).lower for column in moves.means.T), ground)
    return between(shift.lower - error, weighted(moves.masses, lengths).upper + error)
