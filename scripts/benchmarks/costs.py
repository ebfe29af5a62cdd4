"""Exact W2² and exact transport under a matrix, reading and the kernel's check included, against POT's float solver.

Times are processor seconds. With `large`, 256×256 grids are solved too.
"""

import resource
import sys
import time

import numpy as np
import ot
from scipy.ndimage import gaussian_filter

import exactgen as eg

from timing import best_time, compare

rng = np.random.default_rng(2718)


def timed(action, repeats=3):
    return best_time(action, repeats, time.process_time)


def race(case, ours, peer, target):
    (seconds, result), (others, value) = timed(ours), timed(peer, 1 if target == 10 else 3)
    assert result.is_exact
    assert abs(float(result) - value) < 1e-9
    compare(case, seconds, "ot.emd2", others, target)


def emd2(a, b, cost):
    return ot.emd2(a / a.sum(), b / b.sum(), cost, numItermax=10**9)


def clouds(case, x, y):
    ones = np.ones(len(x))
    race(case, lambda: eg.w2(eg.Points(x), eg.Points(y)).squared, lambda: emd2(ones, ones, ot.dist(x, y)), 2)


def textures(side):
    fields = [sum(gaussian_filter(rng.normal(size=(side, side)), side / k) / k for k in (6, 16, 64)) for _ in range(2)]
    return [100 * np.exp(field / field.std()) for field in fields]


def grids(case, a, b):
    x = eg.Grid(a).coordinates.astype(float)
    race(case, lambda: eg.w2(eg.Grid(a), eg.Grid(b)).squared, lambda: emd2(a.ravel(), b.ravel(), ot.dist(x, x)), 10)


def matrix(case, a, b, cost):
    race(case, lambda: eg.transport(a, b, cost, total=1), lambda: emd2(a, b, cost), 1)


if "large" in sys.argv[1:]:
    laws = [eg.Grid(table.astype(np.int64)) for table in textures(256)]
    seconds, result = timed(lambda: eg.w2(*laws), 1)
    assert result.squared.is_exact
    print(f"256x256 grids: {seconds:.3g} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB in all")
clouds("2,000 points, normal against Laplace", rng.normal(size=(2000, 2)), rng.laplace(size=(2000, 2)) + 1)
clouds("2,000 points, both uniform", *rng.random((2, 2000, 2)))
clouds("2,000 points in 32 dimensions", *rng.normal(size=(2, 2000, 32)))
grids("64x64 grids, whole masses", *(table.astype(np.int64) for table in textures(64)))
grids("64x64 grids, float masses", *textures(64))
grids("64x64 grids, white noise", *rng.integers(1, 256, (2, 64, 64)))
matrix("1000x1200, random costs and masses", rng.random(1000), rng.random(1200), rng.random((1000, 1200)))
matrix("1000x1200, whole costs, equal masses", np.ones(1000), np.ones(1200), rng.integers(0, 100, (1000, 1200)) * 1.0)
matrix(
    "1000x1200, from points", rng.random(1000), rng.random(1200), ot.dist(rng.random((1000, 2)), rng.random((1200, 2)))
)
