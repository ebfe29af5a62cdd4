"""The exact law of dense networks with random float32 weights, against a plain splitter on gmpy2 rationals.

With --large, also 2-128-128-128-2, which the plain splitter is not given.
"""

import resource
import sys
from itertools import pairwise, product

import numpy as np
from gmpy2 import mpq

import exactgen as eg
from exactgen.cli.progress import showing_progress

from timing import best_time, compare

GAINS = {"PyTorch": 1, "He": 6**0.5}
CASES = [((1, 64, 64, 64, 1), 5), ((1, 256, 256, 256, 2), 50), ((2, 64, 64, 2), 5)]


def random_layers(widths, seed, scheme="PyTorch"):
    """Uniform weights and biases, in PyTorch's default range or in He's, which keeps more neurons active."""
    rng, gain = np.random.default_rng(seed), GAINS[scheme]
    return [
        tuple(
            (rng.uniform(-size, size, shape) / inputs**0.5).astype(np.float32)
            for size, shape in ((gain, (outputs, inputs)), (1, outputs))
        )
        for inputs, outputs in pairwise(widths)
    ]


def value(line, point):
    return sum(a * x for a, x in zip(line, point, strict=False)) + line[-1]


def halves(corners, values):
    """The negative and the positive part of an interval or a convex polygon."""
    parts = [], []
    following = list(zip(corners[1:] + corners[:1], values[1:] + values[:1], strict=True))
    for index, (a, here) in enumerate(zip(corners, values, strict=True)):
        b, there = following[index]
        for part, keeps in zip(parts, (here <= 0, here >= 0), strict=True):
            part += [a] * keeps
        if here * there < 0 and (len(a) == 2 or index == 0):
            crossing = tuple(x + here / (here - there) * (y - x) for x, y in zip(a, b, strict=True))
            for part in parts:
                part.append(crossing)
    return parts


def plain_splitter(layers, corners):
    """Each piece keeps its affine map, is cut neuron by neuron, and multiplies only its active neurons."""
    (weight, bias), *later = layers
    pieces = [(corners, [[*row, b] for row, b in zip(weight, bias, strict=True)])]
    for weight, bias in later:
        finished = []
        for corners, lines in pieces:
            parts = [(corners, [])]
            for neuron, line in enumerate(lines):
                following = []
                for part, active in parts:
                    values = [value(line, corner) for corner in part]
                    if min(values) < 0 < max(values):
                        negative, positive = halves(part, values)
                        following += [(negative, active), (positive, [*active, neuron])]
                    else:
                        following.append((part, [*active, neuron] if max(values) > 0 else active))
                parts = following
            for part, active in parts:
                table = [[sum(row[j] * lines[j][k] for j in active) for k in range(len(lines[0]))] for row in weight]
                finished.append((part, [[*line[:-1], line[-1] + b] for line, b in zip(table, bias, strict=True)]))
        pieces = finished
    return pieces


def ours(layers, repeats=3):
    """A fresh network for each run, so that nothing is remembered."""
    networks = [eg.Network(layers) for _ in range(repeats)]
    return best_time(lambda: eg.pushforward(networks.pop(), [(-1, 1)] * layers[0][0].shape[1]), repeats)


def against_the_splitter(widths, target, scheme):
    layers, name = random_layers(widths, 1, scheme), "-".join(map(str, widths))
    rational = [([list(map(mpq, row)) for row in w.tolist()], list(map(mpq, b.tolist()))) for w, b in layers]
    box = [(-1,), (1,)] if widths[0] == 1 else [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    seconds, law = ours(layers)
    peer, pieces = best_time(lambda: plain_splitter(rational, [tuple(map(mpq, corner)) for corner in box]), 1)
    assert {frozenset(region.corners) for region in law.regions} == {frozenset(corners) for corners, _ in pieces}
    compare(f"{name}, {scheme} weights, {len(pieces):,} pieces", seconds, "plain splitter", peer, target)


def floats_against_exact(widths):
    network, latent = eg.Network(random_layers(widths, seed=1)), [(-1, 1)] * widths[0]

    def look(push):
        law = push(network, latent)
        return law.mean(), law.covariance(), law.atoms(), law.cdf([0] * widths[-1])

    floats, exact = (best_time(lambda push=push: look(push), 2)[0] for push in (eg.float_pushforward, eg.pushforward))
    compare(f"{'-'.join(map(str, widths))}, moments and a CDF in floats", floats, "exact", exact, 5)


if __name__ == "__main__":
    for case, scheme in product(CASES, GAINS):
        against_the_splitter(*case, scheme)
    floats_against_exact((2, 64, 64, 2))
    if "--large" in sys.argv:
        with showing_progress():
            seconds, law = ours(random_layers((2, 128, 128, 128, 2), 1, "He"), repeats=1)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(f"2-128-128-128-2, {len(law.regions):,} pieces: {seconds:.3g} s, {peak:.2g} GB at most (target 4 GB)")
