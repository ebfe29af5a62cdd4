"""Certified W1 between point sets, exact check included, against POT's float solver on a ready cost matrix.

Two images may be named on the command line; without them the grids hold random textures.
"""

import sys
from fractions import Fraction
from functools import partial

import numpy as np
import ot
from PIL import Image
from scipy.ndimage import gaussian_filter

import exactgen as eg
from exactgen.kernel.laws.grid import Grid

from timing import best_time, peak_bytes, spread

METRICS = {"l2": "euclidean", "l1": "cityblock"}
rng = np.random.default_rng(31415)


def grids(side):
    if sys.argv[1:]:
        return [Grid(np.array(Image.open(path).convert("L").resize((side, side)))) for path in sys.argv[1:3]]
    fields = [sum(gaussian_filter(rng.normal(size=(side, side)), side / k) / k for k in (6, 16, 64)) for _ in range(2)]
    return [Grid((100 * np.exp(field / field.std())).astype(np.int64)) for field in fields]


def race(case, inputs, ground="l2", gap=Fraction(1, 100), repeats=2):
    """Each input is two point sets. With a third law, ours takes that in place of the second, as the peer cannot."""
    times = []
    for first, second, *law in inputs:
        ours, result = best_time(partial(eg.w1, first, *law or [second], ground=ground, gap=gap), repeats)
        costs = ot.dist(*(eg.load(side).coordinates.astype(float) for side in (first, second)), METRICS[ground])
        masses = [side.weights / side.total for side in (first, second)]
        peer, value = best_time(partial(ot.emd2, *masses, costs, numItermax=10**9), repeats)
        assert result.meets_gap and (law or result.lower - 1e-8 <= value <= result.upper + 1e-8)
        times.append((ours, peer, peer / ours))
    ours, peer, ratio = map(spread, zip(*times, strict=True))
    print(f"{case}, {len(times)} inputs: {ours} s; ot.emd2: {peer} s; {ratio}x", flush=True)


def alone(case, laws):
    seconds, result = best_time(lambda: eg.w1(*laws), repeats=1)
    megabytes = peak_bytes(lambda: eg.w1(*laws)) >> 20
    print(f"{case}: {seconds:.3g} s, {megabytes} MB, gap {float(1 - result.lower / result.upper):.2g}", flush=True)


def clouds(count, shift=0, dimension=2):
    size = (count, dimension)
    return [eg.Points(rng.normal(size=size)), eg.Points(rng.laplace(size=size) + shift)]


def samples(count):
    return [eg.Points(rng.random((count, 2))) for _ in range(2)]


def several(make, *arguments, count=3, **options):
    return [make(*arguments, **options) for _ in range(count)]


eg.w1("uniform:2", samples(300)[0])  # compiles the solvers
race("64x64 grids, l2, gap 1e-6", several(grids, 64), gap=Fraction(1, 10**6), repeats=1)
race("64x64 grids, l1, exact", several(grids, 64), "l1", repeats=1)
race("2,000 points, l2, gap 1e-9", several(clouds, 2000), gap=Fraction(1, 10**9))
race("2,000 points far apart, l2, gap 1e-9", several(clouds, 2000, 5), gap=Fraction(1, 10**9))
race("250 points", several(clouds, 250, count=9), repeats=5)
race("3,000 points in 40 dimensions", several(clouds, 3000, dimension=40), repeats=1)
race("5,000 samples against the uniform square", [[*samples(5000), "uniform:2"] for _ in range(5)], repeats=1)
alone("10,000 points in 64 dimensions", clouds(10_000, dimension=64))
alone("20,000 points", clouds(20_000))
alone("512x512 grids", grids(512))
alone("the uniform cube against 400 samples", [eg.load("uniform:3"), eg.Points(rng.random((400, 3)))])
