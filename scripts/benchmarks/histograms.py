"""W1 between pictures at a gap of 1%, exact check included, against POT's float solver. Times are processor seconds.

Every pair of a kind is timed, and each line gives the range. POT takes seconds on 64×64 cells, so there it solves only
our quickest and our slowest pair of each kind; on 18×18 cells it solves all. The square pictures in
$EXACTGEN_CORPUS/images join the random ones if that is set.
"""

import os
from fractions import Fraction
from functools import partial
from itertools import combinations
from pathlib import Path
from time import process_time

import numpy as np
import ot
from scipy.ndimage import gaussian_filter

import exactgen as eg

from timing import best_time, peak_bytes, spread

SIDE, COARSE, SMALL = 512, 64, 18
SIMILAR = Fraction(1, 50)  # pairs nearer than this need finer grids, and are reported apart


def random_pictures(blur):
    fields = (gaussian_filter(noise, blur) for noise in np.random.default_rng(blur).normal(size=(3, SIDE, SIDE)))
    return [np.rint(255 * (field - field.min()) / np.ptp(field)).astype(int) for field in fields]


def stored_pictures():
    paths = (
        sorted(Path(os.environ["EXACTGEN_CORPUS"], "images").glob("*.png")) if "EXACTGEN_CORPUS" in os.environ else []
    )
    return [table for path in paths if (table := eg.load(path).weights).shape == (SIDE, SIDE)]


def coarse(table):
    return table.reshape(COARSE, SIDE // COARSE, COARSE, -1).sum(axis=(1, 3))


def ours(first, second):
    result = eg.w1(eg.Histogram(first), eg.Histogram(second))
    assert result.upper - result.lower <= Fraction(1, 100) * result.upper
    return result


def our_time(pair, repeats=2):
    return best_time(partial(ours, *pair), repeats, process_time)[0]


def peer_time(pair):
    centres = (np.indices(pair[0].shape).reshape(2, -1).T + 0.5) / len(pair[0])
    masses, costs = [table.ravel() / table.sum() for table in pair], ot.dist(centres, centres, "euclidean")
    return best_time(partial(ot.emd2, *masses, costs, numItermax=10**8), 1, process_time)[0]


def report(case, pairs, compared):
    """`compared` lists the pairs that POT solves, by the rank of our time."""
    timed = sorted(((our_time(pair), pair) for pair in pairs), key=lambda entry: entry[0])
    both = [(timed[rank][0], peer_time(timed[rank][1])) for rank in compared]
    print(
        f"{case}, {len(pairs)} pairs: {spread([time for time, _ in timed])} s; ot.emd2 on {len(both)}: "
        f"{spread([peer for _, peer in both])} s; {spread([peer / time for time, peer in both])}x",
        flush=True,
    )


def main():
    kinds = {"Different pictures": [], "Similar textures": []}
    for group in (stored_pictures(), random_pictures(40), random_pictures(3)):
        for pair in combinations(group, 2):
            is_similar = ours(*map(coarse, pair)).upper < SIMILAR
            kinds["Similar textures" if is_similar else "Different pictures"].append(pair)
    for kind, pairs in kinds.items():
        report(f"{kind}, {COARSE}×{COARSE}", [tuple(map(coarse, pair)) for pair in pairs], (0, -1))
        times = [our_time(pair, 1) for pair in pairs]
        peak = peak_bytes(partial(ours, *pairs[np.argmax(times)])) / 2**20
        print(f"  {SIDE}×{SIDE}: {spread(times)} s, and {peak:.0f} MiB for the slowest", flush=True)
    counts = np.random.default_rng(0).integers(1, 100, (6, 2, SMALL, SMALL))
    report(f"Random counts, {SMALL}×{SMALL}", counts, range(len(counts)))


if __name__ == "__main__":
    main()
