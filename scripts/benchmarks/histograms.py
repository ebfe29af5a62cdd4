"""W1 between pictures at a gap of 1%, exact check included, against POT's float solver on 64×64 cells.

The pictures are the square photographs in $EXACTGEN_CORPUS/images if that is set, and smooth random ones otherwise.
"""

import os
from fractions import Fraction
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import ot
from scipy.ndimage import gaussian_filter

import exactgen as eg

from timing import best_time, compare, peak_bytes

SIDE, COARSE = 512, 64


def pictures():
    if "EXACTGEN_CORPUS" in os.environ:
        paths = sorted(Path(os.environ["EXACTGEN_CORPUS"], "images").glob("*.png"))
        tables = {path.stem: eg.load(path).weights for path in paths}
        return {name: table for name, table in tables.items() if table.shape == (SIDE, SIDE)}
    noises = np.random.default_rng(0).normal(size=(3, SIDE, SIDE))
    fields = (gaussian_filter(noise, 40) for noise in noises)
    return {f"random {k}": np.rint(255 * (f - f.min()) / np.ptp(f)).astype(int) for k, f in enumerate(fields)}


def coarse(table):
    return table.reshape(COARSE, SIDE // COARSE, COARSE, -1).sum(axis=(1, 3))


def ours(first, second):
    result = eg.w1(eg.Histogram(first), eg.Histogram(second))
    assert result.upper - result.lower <= Fraction(1, 100) * result.upper
    return result


def main():
    centres = (np.indices((COARSE, COARSE)).reshape(2, -1).T + 0.5) / COARSE
    costs = ot.dist(centres, centres, "euclidean")
    for (one, first), (other, second) in pairwise(pictures().items()):
        small = coarse(first), coarse(second)
        masses = [table.ravel() / table.sum() for table in small]
        peer, _ = best_time(partial(ot.emd2, *masses, costs, numItermax=10**8), 1)
        compare(f"{one}, {other}, 64×64", best_time(partial(ours, *small))[0], "ot.emd2", peer, 10)
        large = partial(ours, first, second)
        compare(f"{one}, {other}, 512×512", best_time(large, 1)[0], "ot.emd2 at 64×64", peer, 1 / 5)
        print(f"  peak memory: {peak_bytes(large) / 2**20:.0f} MiB (target 2048)")


if __name__ == "__main__":
    main()
