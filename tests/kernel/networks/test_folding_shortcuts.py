"""With many segments, folding shares work between them and leaves out idle neurons. The law must not change."""

import random

import numpy as np
import pytest

from exactgen.generators.planar import lean
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.networks import folding
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.networks.stages import passenger

GENERATOR = lean(Histogram(np.arange(1, 69).reshape(34, 2)), 2)


def moments(network):
    """Of the outputs, up to the third: a sum over the listed pieces, by Simpson's rule."""
    found = np.full((4, 4), ZERO)
    for part in (part for strand in folding.trace(network, [ZERO], [ONE]) for part in strand.unfolded()):
        for i in range(len(part.times) - 1):
            mass = part.mass * (part.times[i + 1] - part.times[i])
            for share, weight in ((ZERO, 1), (ONE / 2, 4), (ONE, 1)):
                x, y = (values[i] + share * (values[i + 1] - values[i]) for values in part.coordinates)
                found += [[mass * weight * x**a * y**b if a + b < 4 else 0 for b in range(4)] for a in range(4)]
    return found.tolist()


def altered(depth, seed):
    """One weight or bias of that layer is changed, or one weight added."""
    draw, layers = random.Random(seed), list(GENERATOR.layers)
    layer, change = layers[depth], Q(draw.choice([-3, -1, 1, 2]), 4)
    weights, bias = {entry[:2]: entry[2] for entry in layer.entries}, list(layer.bias)
    row = layer.outputs - 1 if seed % 2 else draw.randrange(layer.outputs)
    if seed % 3:
        place = (row, layer.inputs - 1 if seed % 3 == 1 else draw.randrange(layer.inputs))
        weights[place] = weights.get(place, ZERO) + change
    else:
        bias[row] += change
    layers[depth] = Layer(layer.inputs, [(*place, weight) for place, weight in weights.items()], bias)
    return Network(layers)


@pytest.mark.parametrize("network", [GENERATOR, *(altered(1 + seed // 3 % 4, seed) for seed in range(15))])
def test_the_shortcuts_keep_the_law(network, monkeypatch):
    quick = moments(network)
    monkeypatch.setattr(folding, "passenger", lambda stages: [])
    assert moments(network) == quick


def test_a_generator_takes_the_shortcuts(monkeypatch):
    calls, narrowed = [], folding.narrowed
    monkeypatch.setattr(folding, "narrowed", lambda *given: calls.append(found := narrowed(*given)) or found)
    folding.trace(GENERATOR, [ZERO], [ONE])
    assert len(calls) == 3 and len(calls[-1][0][1].entries) < 15 < 60 < len(GENERATOR.layers[3].entries)


@pytest.mark.parametrize(
    ("rest", "entries", "bias", "chain"),
    [
        (0, [(1, 0, 1)], 0, [0, 1]),
        (-1, [(1, 0, 1)], 0, []),
        (0, [(1, 0, 2)], 0, []),
        (0, [(1, 0, 1)], -1, []),
        (0, [(1, 0, 1), (0, 0, 3)], 0, []),
        (0, [(1, 0, 1), (1, 1, 1)], 0, []),
    ],
)
def test_a_passenger_is_only_copied(rest, entries, bias, chain):
    layer = Layer(2, [(i, j, Q(weight)) for i, j, weight in entries], [ZERO, Q(bias)])
    assert passenger([([Q(rest), ZERO], layer)]) == chain
