"""Least costs: exact between few points, and otherwise from clouds of points."""

from fractions import Fraction

import numpy as np
import ot
from scipy.linalg import sqrtm

from oracles import flows
from oracles.claims.mixtures import cloud, is_discrete, simplices
from oracles.claims.ranges import OutOfReach, at_most, ends, exactly, roughly


def _between_points(claim, first, second, matrix=None):
    (a, xs), (b, ys) = (zip(*((mass, x) for mass, (x,) in simplices(law)), strict=True) for law in (first, second))
    at_most(len(a) * len(b), 100)
    if matrix:
        rows = [row for _, (row,) in simplices(matrix | {"kind": "points"})]
        costs = [[rows[int(x)][int(y)] for (y,) in ys] for (x,) in xs]
    elif "period" in claim:
        period, power = Fraction(claim["period"]), 1 if claim["cost"] == "arc" else 2
        costs = [[flows.around(x, y, period) ** power for (y,) in ys] for (x,) in xs]
    else:
        costs = [[flows.squared(x, y) for y in ys] for x in xs]
    return exactly(flows.least_cost(a, b, costs) * Fraction(claim.get("total", 1)))


def _between_normals(*laws):
    m, n = (np.array(ends(law["mean"]), float) for law in laws)
    a, b = (np.array(list(map(ends, law["covariance"])), float) for law in laws)
    size = np.trace(a + b)
    return roughly(((m - n) ** 2).sum() + size - 2 * np.trace(sqrtm(a @ b)).real, size=1000 * size)


def transport(claim, *objects):
    if all(map(is_discrete, objects[:2])):
        return _between_points(claim, *objects)
    if all(law["kind"] == "normal" for law in objects):
        return _between_normals(*objects)
    if any(law["kind"] in ("normal", "family", "mixture") for law in objects):
        raise OutOfReach
    (x, a, moved), (y, b, more) = (cloud(law, 200, "l2") for law in objects)
    at_most(len(a) * len(b), 400_000)
    reach = np.linalg.norm(np.ptp(np.concatenate([x, y]), axis=0)) + 8 * (moved + more) + 1e-100
    at_most(np.abs(x).max(), 1e4 * reach)
    value = reach * max(ot.emd2(a, b * a.sum() / b.sum(), ot.dist(x / reach, y / reach)), 0) ** 0.5
    doubt = (reach * moved) ** 0.5 + (reach * more) ** 0.5
    low, high = max(value - doubt, 0) ** 2, (value + doubt) ** 2
    return roughly(low, 0, high - low, 100 * reach**2)


def w2(claim, *laws):
    low, high, noise = transport(claim | {"cost": "squared"}, *laws)
    return roughly(
        float(max(low - noise, 0)) ** 0.5, 0, float(high + noise) ** 0.5 - float(max(low - noise, 0)) ** 0.5, 0
    )


QUANTITIES = {"transport": transport, "w2": w2}
