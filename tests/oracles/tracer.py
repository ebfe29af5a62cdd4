"""One-input networks on plain Fractions: every linear piece, listed."""

from collections import Counter
from fractions import Fraction
from itertools import pairwise


def layers_of(record):
    """(rows, bias) per layer, from a network in sparse JSON; a row is a list of (column, weight)."""
    layers = []
    for layer in record["layers"]:
        rows = [[] for _ in layer["bias"]]
        for row, column, value in layer["entries"]:
            rows[row].append((column, Fraction(value)))
        layers.append((rows, [Fraction(value) for value in layer["bias"]]))
    return layers


def affine(layer, values):
    return [b + sum(w * values[j] for j, w in row if values[j]) for row, b in zip(*layer, strict=True)]


def forward(layers, point):
    for layer in layers[:-1]:
        point = [max(value, 0) for value in affine(layer, point)]
    return affine(layers[-1], point)


def vertices(layers, low=Fraction(0), high=Fraction(1)):
    """(t, output) at the ends of every linear piece, t running from 0 to 1."""
    points = [(Fraction(0), affine(layers[0], [low])), (Fraction(1), affine(layers[0], [high]))]
    for layer in layers[1:]:
        cut = [points[0]]
        for (t0, a), (t1, b) in pairwise(points):
            for share in sorted({x / (x - y) for x, y in zip(a, b, strict=True) if x < 0 < y or y < 0 < x}):
                cut.append((t0 + share * (t1 - t0), [x + share * (y - x) for x, y in zip(a, b, strict=True)]))
            cut.append((t1, b))
        points = [(t, affine(layer, [max(value, 0) for value in values])) for t, values in cut]
    return points


def segments(points):
    """(mass, one end, the other end) of each piece."""
    return [(t1 - t0, tuple(a), tuple(b)) for (t0, a), (t1, b) in pairwise(points)]


def canonical(pieces):
    """A form that two mixtures of segments share exactly when they are the same law.

    Atoms are summed; along each line the density is recorded by its jumps.
    """
    found = Counter()
    for mass, a, b in pieces:
        if a == b:
            found["atom", a] += mass
            continue
        a, b = sorted((a, b))
        run = next(y - x for x, y in zip(a, b, strict=True) if x != y)
        direction = tuple((y - x) / run for x, y in zip(a, b, strict=True))
        found[direction, a] += mass / run
        found[direction, b] -= mass / run
    return {key: value for key, value in found.items() if value}
