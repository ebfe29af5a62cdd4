"""Arithmetic on networks. Each result computes exactly the function named, and keeps the marks of its parts."""

from collections.abc import Sequence

from exactgen.formats.origins import Foreign, foreign
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import MAX_BITS, MAX_LAYERS, within
from exactgen.kernel.networks.network import Layer, Network, room_for_weights
from exactgen.kernel.networks.wiring import chained, side_by_side, subtracted
from exactgen.kernel.words import counted


def _check(*parts: Network) -> None:
    for part in parts:
        if part.smooth:
            raise BadInput(f"only ReLU networks can be combined, and this one has {' and '.join(part.smooth)} inside")
        if part.squash:
            raise BadInput(
                f"only ReLU networks can be combined, and this one ends in {part.squash.function}: use .core"
            )


def _check_inputs(parts: Sequence[Network]) -> None:
    _check(*parts)
    if other := next((part for part in parts if part.inputs != parts[0].inputs), None):
        raise BadInput(f"one network has {counted(parts[0].inputs, 'input')}, and another has {other.inputs}")


def _marked(result: Network, fed: Sequence[Network], *later: Network) -> Network:
    """Its inputs are those of the networks in `fed`, so it has a default noise only if they all have one."""
    if any(part.rounded == "batchnorm" for part in (*fed, *later)):
        result = Network(result.layers, None, "batchnorm")
    return foreign(result, any(isinstance(part, Foreign) for part in fed))


def _diagonal(size: int, factor: Q, shift: Q = ZERO) -> Network:
    return Network([Layer(size, [(i, i, factor) for i in range(size)], [shift] * size)])


def composed(outer: Network, inner: Network) -> Network:
    _check(outer, inner)
    return _marked(chained(inner, outer), [inner], outer)


def rescaled(network: Network, factor: Q, shift: Q = ZERO) -> Network:
    return composed(_diagonal(network.outputs, factor, shift), network)


def difference(first: Network, second: Network) -> Network:
    _check_inputs([first, second])
    return _marked(subtracted(first, second), [first, second])


def stacked(parts: Sequence[Network]) -> Network:
    _check_inputs(parts)
    return _marked(side_by_side(*parts), parts)


def iterated(network: Network, times: int) -> Network:
    _check(network)
    if network.inputs != network.outputs:
        sizes = f"{counted(network.inputs, 'input')} and {counted(network.outputs, 'output')}"
        raise BadInput(f"a network with {sizes} cannot be iterated: it needs as many of each")
    result = _diagonal(network.inputs, ONE)
    if network.depth == 1:  # an affine map stays one layer, so square and multiply
        for digit in f"{times:b}":
            result = chained(result, result, *[network] * int(digit))
            within(result.layers[0].bits, MAX_BITS, "bits in a weight")
    elif times:
        within(times * (network.depth - 1) + 1, MAX_LAYERS, "layers")
        period = chained(network, network).layers[1 : network.depth]  # its last layer is the joint
        room_for_weights(times * sum(len(layer.entries) for layer in period), max(layer.bits for layer in period))
        result = Network([network.layers[0], *period * (times - 1), *network.layers[1:]])
    return _marked(result, [network])
