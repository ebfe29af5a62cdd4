"""Small random inputs, with many ties, and disguises for a network."""

import random
from fractions import Fraction
from itertools import pairwise

import numpy as np
from hypothesis import strategies as st

import inner as eg
from oracles import tracer

small_numbers = st.builds(Fraction, st.integers(-4, 4), st.sampled_from([1, 1, 2, 3]))


@st.composite
def networks(draw, outputs=None, folds=True):
    """One input. Some layers fold their first neuron, so that families gain steps."""
    widths = [1, *draw(st.lists(st.integers(1, 4), max_size=4)), outputs or draw(st.integers(1, 3))]
    layers = []
    for inputs, width in pairwise(widths):
        rows = st.lists(st.lists(small_numbers, min_size=inputs, max_size=inputs), min_size=width, max_size=width)
        layers.append((draw(rows), draw(st.lists(small_numbers, min_size=width, max_size=width))))
    if folds and (order := draw(st.integers(0, 4))):
        mix = [[draw(small_numbers) for _ in range(2)] for _ in layers[0][0]]
        layers[0] = ([[2 * a, -4 * a, b] for a, b in mix], layers[0][1])
        fold = ([[2, -4, 0], [2, -4, 0], [0, 0, 1]], [0, Fraction(-1, 2), 0])
        layers = [([[1], [1], [1]], [0, Fraction(-1, 2), 0]), *[fold] * (order - 1), *layers]
    return eg.Network(layers)


@st.composite
def tables(draw, shape=None, least=1):
    shape = shape or (draw(st.integers(1, 4)), draw(st.integers(1, 4)))
    cells, most = int(np.prod(shape)), draw(st.sampled_from([1, 2, 3, 200]))
    masses = st.lists(st.integers(least, most), min_size=cells, max_size=cells).filter(any)
    return np.array(draw(masses)).reshape(shape)


def pieces_of(network):
    return tracer.segments(tracer.vertices(tracer.layers_of(network.to_json(str))))


def disguised(network, seed):
    """The same function, with each hidden layer's neurons shuffled and rescaled."""
    rng, layers = random.Random(seed), []
    order, scales = [0], [1]
    for depth, (rows, bias) in enumerate(tracer.layers_of(network.to_json(str)), 1):
        before, unscale = order, scales
        order, scales = list(range(len(bias))), [1] * len(bias)
        if depth < network.depth:
            rng.shuffle(order)
            scales = [Fraction(rng.randint(1, 30), rng.randint(1, 30)) for _ in bias]
        weight = [[dict(rows[i]).get(j, Fraction(0)) * scales[i] / unscale[j] for j in before] for i in order]
        layers.append((weight, [bias[i] * scales[i] for i in order]))
    return eg.Network(layers)
