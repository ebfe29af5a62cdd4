"""How large a network is: its weights, and its outputs on a box."""

from collections.abc import Iterable

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.networks.outputs import MAX_FREE_INPUTS
from exactgen.kernel.objects import Box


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
