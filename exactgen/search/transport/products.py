"""The lowest l2 cones in many dimensions, where no box rules out a pair and a matrix product is quickest."""

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers, safe_bits
from exactgen.search.transport.compiled import Floats, lowest_of_squares

_ROWS, _PAIRS = 64, 1 << 19  # in a block, at least


def lowest_both_ways(
    xs: Floats, x_heights: Floats, ys: Floats, y_heights: Floats, keep: int
) -> tuple[Integers, Integers]:
    """For each x the `keep` lowest of the cones on the ys, and for each y of those on the xs.

    The points are rounded so far that the products are exact, so they do not depend on the library's order of sums.
    """
    origin = np.minimum(xs.min(axis=0), ys.min(axis=0))
    span = (np.maximum(xs.max(axis=0), ys.max(axis=0)) - origin).max()
    scale = 2.0 ** safe_bits(xs.shape[1], "l2") / max(span, 1)
    xs, ys = (np.floor((part - origin) * scale) for part in (xs, ys))
    left = np.column_stack([xs, (xs * xs).sum(axis=1), np.ones(len(xs))])
    right = np.vstack([-2 * ys.T, np.ones(len(ys)), (ys * ys).sum(axis=1)])
    ones, others = (
        (heights * scale, np.full((len(heights), keep), 1e100), np.zeros((len(heights), keep), np.int64))
        for heights in (x_heights, y_heights)
    )
    for start in range(0, len(xs), step := max(_ROWS, _PAIRS // len(ys))):
        lowest_of_squares(left[start : start + step] @ right, start, ones, others)
    return ones[2], others[2]
