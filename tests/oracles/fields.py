"""W1 between laws given as plain lists, by sampling both on fine lattices and solving a linear program in floats."""

from itertools import pairwise

import numpy as np
import ot
from scipy.interpolate import BSpline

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


def quadratic_basis(cuts):
    """SciPy's B-splines on these edges, with two more cells at either end, as wide as their neighbour."""
    first, last = cuts[1] - cuts[0], cuts[-1] - cuts[-2]
    knots = np.array([cuts[0] - 2 * first, cuts[0] - first, *cuts, cuts[-1] + last, cuts[-1] + 2 * last], float)
    return BSpline(knots, np.eye(len(cuts) + 1), 2)


def contracted(table, matrices):
    """Each matrix applied along its own axis."""
    for matrix in matrices:
        table = np.tensordot(table, matrix, (0, 1))
    return table


def spline_mean(coefficients, grid, weights, edges):
    """The mean of a quadratic spline under a histogram."""
    ends = [np.array(own, float) for own in edges]
    integrals = (quadratic_basis(cuts).antiderivative()(own) for cuts, own in zip(grid, ends, strict=True))
    means = [np.diff(rows, axis=0) / np.diff(own)[:, None] for rows, own in zip(integrals, ends, strict=True)]
    return float((contracted(coefficients, means) * weights).sum() / weights.sum())


def spline_slopes(coefficients, grid, order):
    """The steepest gradient at many points, and the steepest Bernstein coefficient, from three points in each cell."""
    found = []
    for places, matrix in ((np.linspace(0, 1, 7), np.eye(7)), ([0, 0.5, 1], [[1, 0, 0], [-0.5, 2, -0.5], [0, 0, 1]])):
        maps = []
        for cuts in grid:
            basis, cells = quadratic_basis(cuts), list(pairwise(map(float, cuts)))
            points = [[a + (b - a) * u for u in places] for a, b in cells]
            maps.append([np.vstack([matrix @ basis(x, nu) for x in points]) for nu in (0, 1)])
        entries = [contracted(coefficients, [m[i == j] for j, m in enumerate(maps)]) for i in range(len(grid))]
        found.append(np.linalg.norm(entries, order, axis=0).max())
    return found
