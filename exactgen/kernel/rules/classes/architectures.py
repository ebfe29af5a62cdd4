"""All one-output networks of one depth, width and weight bound, as functions on a cube."""

from dataclasses import dataclass
from itertools import pairwise

from exactgen.kernel.arithmetic.numbers import ZERO, Q, bits
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.limits import MAX_BITS, MAX_LAYERS, MAX_WIDTH, spend, within
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Box, read_object
from exactgen.kernel.records import Json, Record, rationals
from exactgen.kernel.rules.classes.norms import largest_weight
from exactgen.kernel.rules.classes.reading import plain_network
from exactgen.kernel.words import counted

MAX_INPUTS = 1 << 16


def positive(claim: Record, key: str) -> Q:
    if (value := claim.rational(key)) <= 0:
        raise Malformed(f"{claim.at(key)}: expected a positive number")
    return value


@dataclass(frozen=True)
class Architecture:
    """Exactly `depth` layers, at most `width` neurons in each hidden one, on the cube [−radius, radius]^inputs."""

    inputs: int
    depth: int
    width: int
    weight: Q
    radius: Q

    @staticmethod
    def read(claim: Record) -> "Architecture":
        sizes = claim.integer("d", 1, MAX_INPUTS), claim.integer("L", 1, MAX_LAYERS), claim.integer("p", 1, MAX_WIDTH)
        return Architecture(*sizes, positive(claim, "kappa"), positive(claim, "B"))

    def __str__(self) -> str:
        cube = f"[-{self.radius}, {self.radius}]^{self.inputs}"
        return (
            f"networks on {cube} with {counted(self.depth, 'layer')}, width ≤ {self.width} and weights ≤ {self.weight}"
        )

    @property
    def cube(self) -> Box:
        return ((-self.radius, self.radius),) * self.inputs

    @property
    def widths(self) -> list[int]:
        return [self.inputs, *[self.width] * (self.depth - 1), 1]

    @property
    def slots(self) -> int:
        """The number of weights and biases at full width."""
        return sum((before + 1) * after for before, after in pairwise(self.widths))

    def member(self, record: Record) -> Network:
        """The network that a witness writes out, if it has this architecture."""
        spend(1000 + 20 * self.inputs)
        network = plain_network(read_object(record, {}), record.place, self.inputs, 1)
        if network.depth != self.depth:
            raise Rejected(f"{record.place}: the network has {counted(network.depth, 'layer')}, not {self.depth}")
        if max(layer.outputs for layer in network.layers) > self.width:
            raise Rejected(f"{record.place}: the network is wider than {self.width}")
        if largest_weight(network.layers) > self.weight:
            raise Rejected(f"{record.place}: the network has a weight above {self.weight}")
        return network

    def point(self, value: Json, place: str) -> list[Q]:
        point = rationals(value, place, self.inputs)
        if max(map(abs, point)) > self.radius:
            raise Rejected(f"{place}: the point is outside the cube")
        return point

    def sensitivity(self, step: Q) -> Q:
        """An upper bound on ‖f − f′‖∞ when the parameters of f and f′ differ by at most `step`.

        If a neuron's values a, a′ are at most A in size and e apart, then |w·a − w′·a′| ≤ step·A + (κ − step)·e for
        step ≤ κ: with |w| ≥ |w′| and w − w′ = t, it is at most |t|·A + (κ − |t|)·e, which grows with |t| as e ≤ A.
        For step > κ, a change of sign gives at most step·A.
        """
        size, apart = self.radius, ZERO
        for feeding in self.widths[:-1]:
            longest = bits(size) + bits(apart) + bits(step) + bits(self.weight)
            within(longest, MAX_BITS, "bits in a neuron's value")
            spend(10, longest)
            apart = feeding * (step * size + max(self.weight - step, ZERO) * apart) + step
            size = self.weight * (feeding * size + 1)
        return apart
