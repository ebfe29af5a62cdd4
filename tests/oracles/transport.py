"""W1 between a curve and a histogram, by discretising both and solving a linear program in floats."""

from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import ot

METRICS = {"l2": "euclidean", "l1": "cityblock", "linf": "chebyshev"}
ORDERS = {"l2": 2, "l1": 1, "linf": np.inf}


def curve_points(pieces, spacing, ground):
    """Points, masses, and a bound on the W1 distance moved to reach them."""
    points, masses, moved = [], [], 0
    for mass, a, b in pieces:
        a, b = np.array(a, float), np.array(b, float)
        length = np.linalg.norm(b - a, ORDERS[ground])
        count = int(length / spacing) + 1
        points += [a + (b - a) * (k + 0.5) / count for k in range(count)]
        masses += [float(mass) / count] * count
        moved += float(mass) * length / count / 4
    return np.array(points), np.array(masses), moved


def histogram_points(record, spacing, ground):
    weights = np.array(record["weights"], float)
    edges = record.get("edges") or [np.linspace(0, 1, cells + 1) for cells in weights.shape]
    sides = [list(pairwise(float(Fraction(cut)) for cut in cuts)) for cuts in edges]
    points, masses, moved = [], [], 0
    for mass, box in zip(weights.ravel() / weights.sum(), product(*sides), strict=True):
        counts = [int((high - low) / spacing) + 1 for low, high in box]
        steps = np.array([(high - low) / n for (low, high), n in zip(box, counts, strict=True)])
        inside = (np.array(list(np.ndindex(*counts))) + 0.5) * steps + [low for low, _ in box]
        points += list(inside)
        masses += [mass / len(inside)] * len(inside)
        moved += mass * (steps.sum() / 4 if ground == "l1" else np.linalg.norm(steps) / 12**0.5)
    return np.array(points), np.array(masses), moved


def w1_range(pieces, histogram, spacing=1 / 32, ground="l2"):
    """An interval that holds the true distance, up to float rounding."""
    x, a, moved_a = curve_points(pieces, spacing, ground)
    y, b, moved_b = histogram_points(histogram, spacing, ground)
    value = ot.emd2(a / a.sum(), b / b.sum(), ot.dist(x, y, METRICS[ground]), numItermax=10**7)
    return value - moved_a - moved_b - 1e-9, value + moved_a + moved_b + 1e-9
