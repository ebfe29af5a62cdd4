"""W1 between laws given as plain lists, by sampling both on fine lattices and solving a linear program in floats."""

from itertools import pairwise

import numpy as np
import ot

from oracles.transport import METRICS, ORDERS


def simplex_points(simplices, count, ground):
    """Centres of equal parts of each (mass, vertices), their masses, and a bound on the distance moved."""
    points, masses, moved = [], [], 0
    for mass, vertices in simplices:
        corners = np.array(vertices, float)
        if len(corners) == 3:
            upright = [(i + 1 / 3, j + 1 / 3) for i in range(count) for j in range(count - i)]
            shares = np.array(upright + [(i + 1 / 3, j + 1 / 3) for i, j in upright if i + j < count - 1]) / count
        else:
            shares = (np.arange(count)[:, None] + 0.5) / count
        sides = corners[1:] - corners[0] if len(corners) > 1 else 0 * corners
        points += list(corners[0] + shares @ sides)
        masses += [float(mass) / len(shares)] * len(shares)
        radii = np.linalg.norm(corners - corners.mean(axis=0), 1 if ground == "l1" else ORDERS["l2"], axis=1)
        moved += float(mass) * radii.mean() / count * (1 if ground == "l1" else 0.6)
    return np.array(points), np.array(masses), moved


def w1_between(first, second, ground):
    """An interval that holds W1, for two triples (points, masses, distance moved)."""
    (x, a, moved_a), (y, b, moved_b) = first, second
    value = ot.emd2(a / a.sum(), b / b.sum(), ot.dist(x, y, METRICS[ground]), numItermax=10**7)
    return value - moved_a - moved_b - 1e-9, value + moved_a + moved_b + 1e-9


def hat_integrals(edges, cuts):
    """[cell][node]: the mean over each cell of `edges` of each node's hat function on `cuts`, in exact rationals."""

    def hat(node, x):
        for other in (node - 1, node + 1):
            if 0 <= other < len(cuts) and min(cuts[node], cuts[other]) <= x <= max(cuts[node], cuts[other]):
                return (x - cuts[other]) / (cuts[node] - cuts[other])
        return 0

    rows = []
    for left, right in pairwise(edges):
        knots = [left, *(cut for cut in cuts if left < cut < right), right]
        parts = [(b - a, (a + b) / 2) for a, b in pairwise(knots)]
        rows.append([sum(size * hat(node, x) for size, x in parts) / (right - left) for node in range(len(cuts))])
    return np.array(rows, dtype=object)
