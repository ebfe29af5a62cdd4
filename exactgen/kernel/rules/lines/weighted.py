"""W1 between point sets on a line whose weights are floats, with long integers only where F − G may change sign."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.arrays import Integers, block_sums
from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.limits import spend

_DIGIT = 23  # bits; `block_sums` then takes a float's 53 in two limbs
_LEVEL = 30  # bits of a rough distribution function


def _digits(weights: NDArray[np.float64]) -> Iterator[Integers]:
    """Arrays d_0, d_1, ... with Σ d_k·2^(−_DIGIT·k) proportional to the weights.

    Scaling by a power of 2 and taking off the whole part are exact: `Points` keeps no weights that would underflow.
    """
    rest = np.ldexp(weights, -np.frexp(weights.max())[1])
    while rest.any():
        spend(len(rest) // 4)
        rest *= 1 << _DIGIT
        digit = rest.astype(np.int64)
        rest -= digit
        yield digit


class _Side:
    """One law's points in order."""

    def __init__(self, places: NDArray[Any], weights: NDArray[np.float64]) -> None:
        order = np.argsort(places)
        self.places, self.weights = places[order], weights[order]

    def rough_steps(self) -> tuple[Integers, Q]:
        """Whole numbers whose running sums are within some error of 2^_LEVEL·F, and that error.

        With n weights rounded down, each running sum A is short by less than n, and so is the total T. So
        |F − A/T| < n/T. With u = ⌊T/2^_LEVEL⌋, ⌊A/u⌋ is within 1 + 2^_LEVEL/u of 2^_LEVEL·A/T.
        """
        count = len(self.weights)
        scale = 62 - count.bit_length() - np.frexp(self.weights.max())[1]
        running = np.ldexp(self.weights, scale).astype(np.int64).cumsum()
        unit = (total := int(running[-1])) >> _LEVEL
        running //= unit
        return np.diff(running, prepend=0), Q(count << _LEVEL, total) + 1 + Q(1 << _LEVEL, unit)

    def integrals(self, ends: NDArray[Any]) -> list[Q]:
        """∫F up to each end z, which is z·(the mass before z) − (the moment before z). The ends are in order."""
        before = np.searchsorted(self.places, ends)
        starts = np.union1d([0], before[before < len(self.places)])
        masses, moments = np.zeros((2, len(starts)), dtype=object)
        for digit in _digits(self.weights):
            masses = (masses << _DIGIT) + np.add.reduceat(digit, starts).astype(object)
            moments = moments * (1 << _DIGIT) + block_sums(digit, self.places, starts.tolist())
        mass, moment = (list(accumulate(part, initial=ZERO)) for part in (masses, moments))
        blocks = np.searchsorted(starts, before).tolist()
        return [(Q(z) * mass[k] - moment[k]) / mass[-1] for z, k in zip(ends.tolist(), blocks, strict=True)]


def weighted_distance(xs: NDArray[Any], us: NDArray[np.float64], ys: NDArray[Any], vs: NDArray[np.float64]) -> Q | None:
    """Σ |∫F − ∫G| over stretches on which F − G keeps one sign; or None if they are too many to save any work."""
    first, second = _Side(xs, us), _Side(ys, vs)
    (rises, error), (falls, more) = first.rough_steps(), second.rough_steps()
    order = np.argsort(places := np.concatenate([first.places, second.places]), kind="stable")
    levels, margin = np.concatenate([rises, -falls])[order].cumsum(), int(error + more)
    above, below = levels > margin, levels < -margin
    goes_on = (above[1:] & above[:-1]) | (below[1:] & below[:-1])
    ends = places[order[np.concatenate([[0], np.flatnonzero(~goes_on) + 1, [-1]])]]
    if len(ends) > 64 + len(places) // 16:
        return None
    spend(40 * len(ends))
    differences = (f - g for f, g in zip(first.integrals(ends), second.integrals(ends), strict=True))
    return sum((abs(after - before) for before, after in pairwise(differences)), ZERO)
