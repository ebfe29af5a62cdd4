"""Certified W1 between point sets, exact check included, against POT's float solver on a ready cost matrix.

Two images may be named on the command line; without them the grids hold random textures.
"""

import sys
from fractions import Fraction

import numpy as np
import ot
from PIL import Image
from scipy.ndimage import gaussian_filter

import exactgen as eg
from exactgen.kernel.laws.grid import Grid

from timing import best_time, compare, peak_bytes

METRICS = {"l2": "euclidean", "l1": "cityblock"}
rng = np.random.default_rng(2718)


def grids(side):
    if sys.argv[1:]:
        return [Grid(np.array(Image.open(path).convert("L").resize((side, side)))) for path in sys.argv[1:3]]
    fields = [sum(gaussian_filter(rng.normal(size=(side, side)), side / k) / k for k in (6, 16, 64)) for _ in range(2)]
    return [Grid((100 * np.exp(field / field.std())).astype(np.int64)) for field in fields]


def race(case, laws, ground, gap, target):
    ours, result = best_time(lambda: eg.w1(*laws, ground=ground, gap=gap))
    costs = ot.dist(*(eg.load(law).coordinates.astype(float) for law in laws), METRICS[ground])
    masses = [law.weights / law.total for law in laws]
    peer, value = best_time(lambda: ot.emd2(*masses, costs, numItermax=10**9), repeats=2)
    assert result.upper - result.lower <= gap * result.upper
    assert result.lower - 1e-8 <= value <= result.upper + 1e-8
    compare(case, ours, "ot.emd2", peer, target)


def alone(case, laws):
    seconds, result = best_time(lambda: eg.w1(*laws), repeats=1)
    megabytes = peak_bytes(lambda: eg.w1(*laws)) >> 20
    print(f"{case}: {seconds:.3g} s, {megabytes} MB, gap {float(1 - result.lower / result.upper):.2g}", flush=True)


def clouds(count, shift=0, dimension=2):
    size = (count, dimension)
    return [eg.Points(rng.normal(size=size)), eg.Points(rng.laplace(size=size) + shift)]


def against_the_square(count):
    """The peer has as many samples again in place of the square."""
    xs, ys = rng.random((2, count, 2))
    ours, result = best_time(lambda: eg.w1("uniform:2", eg.Points(xs)), repeats=1)
    costs = ot.dist(xs, ys, "euclidean")
    assert result.meets_gap
    peer, _ = best_time(lambda: ot.emd2([], [], costs, numItermax=10**9), repeats=1)
    compare(f"the uniform square against {count:,} samples", ours, "ot.emd2", peer, 1)


race("64x64 grids, l2, gap 1e-6", grids(64), "l2", Fraction(1, 10**6), 2)
race("64x64 grids, l1, exact", grids(64), "l1", Fraction(1, 10**6), 2)
race("2,000 points, l2, gap 1e-9", clouds(2000), "l2", Fraction(1, 10**9), 1 / 1.5)
race("2,000 points far apart, l2, gap 1e-9", clouds(2000, 5), "l2", Fraction(1, 10**9), 1 / 1.5)
race("2,000 points, l1, exact", clouds(2000), "l1", Fraction(1, 10**9), 1 / 1.5)
race("250 points, l2", clouds(250), "l2", Fraction(1, 100), 1)
race("3,000 points in 40 dimensions", clouds(3000, dimension=40), "l2", Fraction(1, 100), 2)
alone("10,000 points in 64 dimensions", clouds(10_000, dimension=64))
alone("20,000 points", clouds(20_000))
alone("512x512 grids", grids(512))
alone("the uniform square against 500 samples", [eg.load("uniform:2"), eg.Points(rng.random((500, 2)))])
against_the_square(5000)
alone("the uniform cube against 400 samples", [eg.load("uniform:3"), eg.Points(rng.random((400, 3)))])
