"""A program for `conform` on plain Fractions. It is exact, unless an argument names a fault to commit."""

import json
import struct
import sys
from fractions import Fraction
from itertools import pairwise, product
from math import prod

import numpy as np

from oracles import flows, line, polygons, tracer

FAULT = sys.argv[1] if len(sys.argv) > 1 else None


def layers_of(network):
    return [([list(enumerate(row)) for row in layer["weight"]], layer["bias"]) for layer in network["layers"]]


def single(x):
    return Fraction(struct.unpack("f", struct.pack("f", x))[0]) if FAULT == "float32" else x


def forward(case):
    return tracer.forward(layers_of(case["network"]), list(map(single, case["input"])))


def sawtooth(t, s):
    for _ in range(s):
        t = 1 - abs(2 * t - 1)
    return t


def locate(masses, t):
    """The cell of the quantile t, and how far through it."""
    t *= sum(masses)
    for index, mass in enumerate(masses):
        if t <= mass and mass:
            return index, t / mass
        t -= mass


def transport(case):
    weights, s, t = np.array(case["weights"], dtype=object), case["s"], Fraction(single(case["t"]))
    n, point = len(weights), []
    if case["map"] == "snake":
        cells = [(i, j) for j in range(n) for i in range(n)[:: (-1) ** j]]
        index, share = locate([weights[cell] for cell in cells], t)
        (i, j), sweeps = cells[index], share * (2**s + (index % n == n - 1))
        return [(i + (1 - share if j % 2 else share)) / n, (j + 1 - abs(sweeps % 2 - 1)) / n]
    if case["map"] == "thm-4.3":
        point, weights, t = [t], weights[0], sawtooth(t, s)
    while np.ndim(weights):
        index, share = locate([np.sum(part) for part in weights], t)
        point, weights, t = [*point, (index + share) / n], weights[index], sawtooth(share, s)
    return point


def pushforward(case):
    layers = layers_of(case["network"])
    if len(layers[0][0][0]) == 2:
        return polygons.box_mass(polygons.cells(layers), case["box"])
    if case["kind"] == "deep sawtooth":  # each fold keeps the uniform law
        layers = [layers[0], layers[-1]]
    return polygons.segment_mass(tracer.segments(tracer.vertices(layers)), case["box"])


def masses(law):
    weights = np.ravel(law["weights"]).tolist()
    return [Fraction(1, len(weights)) if FAULT == "weights" else Fraction(w, sum(weights)) for w in weights]


def boxes(law):
    if law["kind"] == "points":
        return list(zip(masses(law), ([(x, x) for x in point] for point in law["points"]), strict=True))
    return list(zip(masses(law), product(*map(pairwise, law["edges"])), strict=True))


def w1_line(case):
    return line.w1(*([(mass, list(map(Fraction, box[0]))) for mass, box in boxes(case[side])] for side in "ab"))


def w1_points(case):
    a, b = case["a"], case["b"]
    if FAULT == "squared":
        return flows.least_cost(masses(a), masses(b), [[flows.squared(x, y) for y in b["points"]] for x in a["points"]])
    return flows.w1_range(a["points"], masses(a), b["points"], masses(b), case["ground"])[0]


def tv(case):
    signed = boxes(case["a"]) + [(-mass, box) for mass, box in boxes(case["b"])]
    cuts = [sorted({end for side in sides for end in side}) for sides in zip(*(box for _, box in signed), strict=True)]
    differences = {}
    for mass, box in signed:
        parts = [
            [((a, b), Fraction(b - a) / (high - low)) for a, b in pairwise(ends) if low <= a < high] or [(low, 1)]
            for ends, (low, high) in zip(cuts, box, strict=True)
        ]
        for cell in product(*parts):
            place, shares = zip(*cell, strict=True)
            differences[place] = differences.get(place, 0) + mass * prod(shares)
    return sum(map(abs, differences.values())) / 2


def plans(case):
    a, b = (masses({"weights": case[side]}) for side in "ab")
    return flows.cheapest_plan(a, b, case["cost"])


def costs(case):
    return (np.array(plans(case), dtype=object) * case["cost"]).sum()


def w2(case):
    xs, ys = (np.array(case[side]["points"], dtype=object) for side in "ab")
    squares = ((xs[:, None] - ys) ** 2).sum(axis=2).tolist()
    return costs({side: case[side]["weights"] for side in "ab"} | {"cost": squares})


ANSWERS = (forward, transport, pushforward, w1_line, w1_points, tv, w2, costs, plans)
SUITES = {f.__name__.replace("_", "-"): f for f in ANSWERS}

for text in sys.stdin:
    question = json.loads(text, parse_float=Fraction)
    answer = np.array(SUITES[question["suite"]](question), dtype=object)
    print(json.dumps({"id": question["id"], "answer": answer.astype(str).tolist()}))
