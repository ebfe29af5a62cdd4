"""Small random laws of every kind, each beside its pieces as the oracles take them."""

from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from hypothesis import strategies as st

import inner as eg
from oracles import plane
from strategies import networks, pieces_of, small_numbers, tables

SQUARE = [[(0, 0), (1, 0), (1, 1)], [(0, 0), (0, 1), (1, 1)]]


class Known(NamedTuple):
    law: Any
    pieces: list


def edges(cells):
    return st.lists(small_numbers, min_size=cells + 1, max_size=cells + 1, unique=True).map(sorted)


@st.composite
def line_points(draw):
    floats = st.floats(allow_nan=False, allow_infinity=False) | st.floats(-2, 2, width=16)
    numbers = draw(st.sampled_from([small_numbers, floats, st.fractions(), st.integers(-(2**64), 2**64)]))
    places = draw(st.lists(numbers, min_size=1, max_size=12))
    masses = st.integers(0, draw(st.sampled_from([2, 2**30, 2**45, 2**70])))
    weights = draw(st.none() | st.lists(masses, min_size=len(places), max_size=len(places)).filter(any))
    shares = weights or [1] * len(places)
    law = eg.Points(np.array(places) if numbers is floats else places, weights)
    return Known(law, [(Fraction(w, sum(shares)), [Fraction(x)]) for w, x in zip(shares, places, strict=True)])


@st.composite
def line_histograms(draw):
    weights = draw(tables((draw(st.integers(1, 5)),), least=0))
    cuts = draw(edges(len(weights)))
    cells = zip(weights.tolist(), pairwise(cuts), strict=True)
    return Known(eg.Histogram(weights, [cuts]), [(Fraction(w, int(weights.sum())), ends) for w, ends in cells])


def line_curves():
    def known(network):
        return Known(eg.pushforward(network), [(mass, [a, b]) for mass, (a,), (b,) in pieces_of(network)])

    return networks(outputs=1).map(known)


@st.composite
def sheets(draw, outputs):
    """Two inputs, and one crease along the diagonal of the square: two triangles."""
    weight = [[draw(small_numbers) for _ in range(3)] for _ in range(outputs)]
    bias = [draw(small_numbers) for _ in range(outputs)]

    def image(u, v):
        return tuple(a * u + b * v + c * max(u - v, 0) + shift for (a, b, c), shift in zip(weight, bias, strict=True))

    law = eg.pushforward(eg.Network([([[1, 0], [0, 1], [1, -1]], [0, 0, 0]), (weight, bias)]))
    triangles = [[image(*corner) for corner in triangle] for triangle in SQUARE]
    return Known(law, [(Fraction(1, 2), [x for (x,) in t] if outputs == 1 else t) for t in triangles])


@st.composite
def plane_histograms(draw):
    weights = draw(tables(least=0))
    cuts = [draw(edges(cells)) for cells in weights.shape]
    return Known(eg.Histogram(weights, cuts), plane.boxes(weights, cuts))


def plane_points():
    return st.lists(st.tuples(small_numbers, small_numbers), min_size=1, max_size=5).map(eg.Points)


def sawtooth(order, weight, bias):
    """Outputs weight·(z, g(z)) + bias, for g the sawtooth with 2^order pieces."""
    fold = ([[2, -4, 0], [2, -4, 0], [0, 0, 1]], [0, "-1/2", 0])
    last = ([[2 * b, -4 * b, a] for a, b in weight], bias)
    return eg.Network([([[1], [1], [1]], [0, "-1/2", 0]), *[fold] * (order - 1), last])


def affine(weight, bias):
    return eg.Network([(weight, bias)])


flat_line_laws = line_points() | line_histograms() | line_curves()
line_laws = flat_line_laws | sheets(1)
