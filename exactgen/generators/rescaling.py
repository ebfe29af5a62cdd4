"""Bringing a network into a class G_NN or F_NN: its domain, its output range and the size of its weights."""

from exactgen.kernel.arithmetic.numbers import ONE, Q
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.networks.wiring import chained
from exactgen.kernel.rules.classes.norms import largest_weight
from exactgen.statements.builder import Builder


def clip_network(low: Q, high: Q, inputs: int = 1) -> Network:
    """ρ(t − low) − ρ(t − high) + low in each coordinate."""
    net = Builder(inputs)
    outputs = [net.relu(form - low) - net.relu(form - high) + low for form in net.inputs]
    net.next_layer()
    return net.finish(outputs)


def clipped(network: Network, low: Q, high: Q) -> Network:
    return chained(network, clip_network(low, high, network.outputs))


def on_centred_cube(network: Network, radius: Q) -> Network:
    """A network on [0, 1]^d, moved to [−radius, radius]^d."""
    axes = range(network.inputs)
    move = Layer(len(axes), [(axis, axis, 1 / (2 * radius)) for axis in axes], [ONE / 2 for _ in axes])
    return chained(Network([move]), network)


def _scaled(layer: Layer, weights: Q, biases: Q) -> Layer:
    entries = [(row, column, value * weights) for row, column, value in layer.entries]
    return Layer(layer.inputs, entries, [value * biases for value in layer.bias])


def with_small_weights(network: Network) -> Network:
    """The same function with no weight or bias above 1.

    ρ commutes with positive factors, so each layer is halved as often as it needs. The last layers win the lost
    factor 2^j back, one doubling each: two copies of a neuron are added up.
    """
    layers, halvings = [], 0
    for layer in network.layers:
        layer = _scaled(layer, ONE, Q(1, 2**halvings))
        needed = max(int(-(-largest_weight([layer]) // 1)) - 1, 0).bit_length()
        layers.append(_scaled(layer, Q(1, 2**needed), Q(1, 2**needed)))
        halvings += needed
    if not halvings:
        return network
    net = Builder(network.outputs)
    parts = [form * sign for form in net.inputs for sign in (1, -1)]
    for _ in range(halvings):
        parts = [net.relu(part) + net.relu(part) for part in parts]
        net.next_layer()
    doubling = net.finish([plus - minus for plus, minus in zip(parts[::2], parts[1::2], strict=True)])
    return chained(Network(layers), doubling)
