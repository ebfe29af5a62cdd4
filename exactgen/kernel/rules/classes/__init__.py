"""Classes of functions: the networks G_NN and F_NN of Chen, Liao, Zha and Zhao, and the metrics that classes induce."""

from collections.abc import Iterable, Sequence

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.networks.outputs import MAX_FREE_INPUTS
from exactgen.kernel.objects import Box, Object, expect
from exactgen.kernel.records import Record, rationals

VARIABLES = ("x", "y")  # what a formula calls a network's inputs


def plain_network(found: Object, place: str, inputs: int | None = None, outputs: int | None = None) -> Network:
    """A network with ReLUs alone, and with these numbers of inputs and outputs where they are given."""
    network = expect(found, Network, place)
    if network.squash:
        raise Rejected(f"{place}: expected ReLUs alone, but the network ends in {network.squash.function}")
    for what, wanted, actual in (("input", inputs, network.inputs), ("output", outputs, network.outputs)):
        if wanted is not None and wanted != actual:
            raise Rejected(f"{place}: expected a network with {wanted} {what}(s), found {actual}")
    return network


def critics(found: Sequence[Object], place: str, inputs: int) -> list[Network]:
    if not found:
        raise Malformed(f"{place}: a class needs at least one network")
    return [plain_network(network, place, inputs, 1) for network in found]


def listed(first: int, end: int) -> str:
    """The wording of the symmetric class of these objects."""
    return ", ".join(f"±{{{index}}}" for index in range(first, end))


def read_box(claim: Record, inputs: int) -> tuple[Box, str]:
    """The field `box`, with a range for each input, and its wording."""
    ranges = [rationals(ends, claim.at("box"), 2) for ends in claim.sequence("box", inputs)]
    if any(low > high for low, high in ranges):
        raise Malformed(f"{claim.at('box')}: each range must run from low to high")
    return tuple((low, high) for low, high in ranges), "×".join(f"[{low}, {high}]" for low, high in ranges)


def largest_weight(layers: Iterable[Layer]) -> Q:
    """κ: the largest weight or bias in absolute value."""
    sizes = []
    for layer in layers:
        spend(len(layer.entries) + layer.outputs, layer.bits)
        sizes.append(max(map(abs, layer.numbers())))
    return max(sizes)


def interval_bound(network: Network, box: Box) -> Q:
    """An upper bound on every |output|, from carrying one interval per neuron."""
    for number, layer in enumerate(network.layers):
        box = tuple((max(low, ZERO), max(high, ZERO)) for low, high in box) if number else box
        sizes = Layer(layer.inputs, [(i, j, abs(value)) for i, j, value in layer.entries], [ZERO] * layer.outputs)
        centres, radii = layer([(low + high) / 2 for low, high in box]), sizes([(high - low) / 2 for low, high in box])
        box = tuple((centre - radius, centre + radius) for centre, radius in zip(centres, radii, strict=True))
    return max(max(-low, high) for low, high in box)


def sup_norm(network: Network, box: Box) -> Enclosure:
    """R: the largest |output| on the box; exact for up to two free inputs."""
    if sum(low < high for low, high in box) <= MAX_FREE_INPUTS:
        return Enclosure.exactly(max(max(-low, high) for low, high in Pushforward(network, box).bounding_box()))
    attained = max(abs(y) for corner in zip(*box, strict=True) for y in network.evaluate(corner))
    return Enclosure(attained, interval_bound(network, box))
