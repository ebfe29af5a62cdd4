"""Networks from networks: one after another, or side by side. The function computed is exactly the one named."""

from collections.abc import Sequence
from itertools import groupby

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.errors import BadInput, Rejected
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.network import Entry, Layer, Network, room_for_weights
from exactgen.kernel.words import counted


def _plain_layers(network: Network) -> tuple[Layer, ...]:
    if network.squash:
        raise Rejected(f"this needs a piecewise-linear network, and not one that ends in {network.squash.function}")
    spend(sum(40 * (len(layer.entries) + layer.outputs) for layer in network.layers))
    return network.layers


def affine(rows: Sequence[Sequence[Q | int]], bias: Sequence[Q | int] | None = None) -> Network:
    entries = [(i, j, ZERO + weight) for i, row in enumerate(rows) for j, weight in enumerate(row)]
    return Network([Layer(len(rows[0]), entries, [ZERO + b for b in bias or [0] * len(rows)])])


def _fused(inner: Layer, outer: Layer) -> Layer:
    if inner.outputs != outer.inputs:
        raise BadInput(
            f"a network with {counted(inner.outputs, 'output')} cannot feed one with {counted(outer.inputs, 'input')}"
        )
    products = sum(len(outer.columns.get(row, ())) for row, _, _ in inner.entries)
    room_for_weights(min(products, inner.inputs * outer.outputs), inner.bits + outer.bits)
    spend(3 * products, inner.bits + outer.bits)
    images = {j: outer.linear({i: weight for i, _, weight in column}) for j, column in inner.columns.items()}
    return Layer(inner.inputs, [(i, j, w) for j in images for i, w in images[j].items()], outer(inner.bias))


def chained(first: Network, *later: Network) -> Network:
    """Apply `first`, then each of the others. The two affine layers at each joint become one."""
    layers = list(_plain_layers(first))
    for network in later:
        head, *rest = _plain_layers(network)
        layers[-1:] = [_fused(layers[-1], head), *rest]
    return Network(layers)


def padded(network: Network, depth: int) -> Network:
    """The same function at a depth that is no smaller: each output y is carried on as ρ(y) and ρ(−y)."""
    *layers, last = _plain_layers(network)
    if depth == network.depth:
        return network
    size = last.outputs
    room_for_weights(2 * size * (depth - network.depth), 0)
    spend(20 * size * (depth - network.depth))
    negated = [(size + row, column, -weight) for row, column, weight in last.entries]
    both = Layer(last.inputs, [*last.entries, *negated], [*last.bias, *(-b for b in last.bias)])
    carry = Layer(2 * size, [(i, i, ONE) for i in range(2 * size)], [ZERO] * (2 * size))
    join = Layer(2 * size, [(i % size, i, ONE if i < size else -ONE) for i in range(2 * size)], [ZERO] * size)
    return Network([*layers, both, *[carry] * (depth - network.depth - 1), join])


def side_by_side(*networks: Network) -> Network:
    """All of them on the same inputs, with their outputs one after another."""
    if len({network.inputs for network in networks}) != 1:
        raise BadInput("networks side by side need the same number of inputs")
    depth, layers = max(network.depth for network in networks), []
    for level, parts in enumerate(zip(*(padded(network, depth).layers for network in networks), strict=True)):
        entries: list[Entry] = []
        rows = columns = 0
        for part in parts:
            entries += [(rows + row, columns + column, weight) for row, column, weight in part.entries]
            rows, columns = rows + part.outputs, columns + part.inputs * (level > 0)
        layers.append(Layer(columns or parts[0].inputs, entries, [b for part in parts for b in part.bias]))
    return Network(layers)


def _end_of_folds(network: Network) -> int:
    """Where its longest run of like layers ends; 0 if it has no run."""
    longest = end = position = 0
    for _, run in groupby((layer.inputs, layer.outputs, len(layer.entries)) for layer in network.layers):
        position += (length := len(list(run)))
        if length > max(longest, 1):
            longest, end = length, position
    return end


def subtracted(first: Network, second: Network) -> Network:
    """first − second. One of them is delayed so that two sawtooths fold in step, which changes only the cost."""
    if (size := first.outputs) != second.outputs:
        raise BadInput(f"one network has {counted(size, 'output')}, and the other has {second.outputs}")
    minus = Layer(2 * size, [(i % size, i, ONE if i < size else -ONE) for i in range(2 * size)], [ZERO] * size)
    if first.inputs == 1 and all(ends := [_end_of_folds(first), _end_of_folds(second)]):
        first, second = (
            chained(padded(affine([[1]]), 1 + max(ends) - end), network)
            for network, end in zip((first, second), ends, strict=True)
        )
    return chained(side_by_side(first, second), Network([minus]))
