"""The test: is the slope of log mean error against log n below the theorem's exponent?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 4000
FLOOR = 1e-300  # stands for an error of zero


class Fit(NamedTuple):
    slope: float
    interval: tuple[float, float]  # 95%, by the bootstrap over replicates


def fit(sizes: Sequence[int], errors: NDArray[np.float64], *, favourable: bool, seed: int) -> Fit:
    """`errors[i, k]` encloses replicate k at sizes[i].

    The slope rises with the errors at large n and falls with those at small n. Unless `favourable`, each
    enclosure counts at the end that raises it.
    """
    centred = np.log(sizes) - np.log(sizes).mean()
    weights = centred / (centred @ centred)
    ends = np.where(((weights > 0) != favourable)[:, None], errors[..., 1], errors[..., 0])
    rng = np.random.default_rng(seed)
    means = np.stack([rng.choice(row, (RESAMPLES, len(row))).mean(axis=1) for row in ends])
    low, high = np.quantile(weights @ np.log(np.maximum(means, FLOOR)), [0.025, 0.975])
    return Fit(float(weights @ np.log(np.maximum(ends.mean(axis=1), FLOOR))), (float(low), float(high)))


class Judgement(NamedTuple):
    verdict: str
    whole: Fit
    tail: Fit  # without the smallest n: a curve that flattens out can still pass on the whole range


def judge(sizes: Sequence[int], errors: NDArray[np.float64], exponent: float, *, control: bool, seed: int) -> Judgement:
    """Enclosures count against the hoped-for outcome: against passing, and for a control against failing."""
    whole, tail = (fit(sizes[first:], errors[first:], favourable=control, seed=seed) for first in (0, 1))
    passes = whole.interval[1] < exponent and tail.interval[1] < exponent
    return Judgement("supported" if passes else "unsupported", whole, tail)
