"""Inequalities that hold at every sample size. Each bound fails with chance at most `risk`."""

from dataclasses import dataclass
from math import log, sqrt

import numpy as np
from scipy.special import betainccinv, betaincinv

from exactgen.estimates.forward import Floats

SLACK = 2.0**-30  # of a bound's range: far above the rounding of these formulas, and of the masses that are drawn from


def chance_at_least(hits: int, count: int, risk: float) -> float:
    """Clopper and Pearson's bound."""
    return max(float(betaincinv(hits, count - hits + 1, risk)) - SLACK, 0.0) if hits else 0.0


def chance_at_most(hits: int, count: int, risk: float) -> float:
    return min(float(betainccinv(hits + 1, count - hits, risk)) + SLACK, 1.0) if hits < count else 1.0


def mcdiarmid(diameters: list[float], count: int, risk: float) -> float:
    """How far below its mean a function may fall, if each of `count` samples per set moves it by diameter/count."""
    return sqrt(sum(size * size for size in diameters) * log(1 / risk) / (2 * count))


@dataclass
class Averages:
    """Of independent numbers in [−1, 1], column by column."""

    count: int = 0
    sums: Floats | float = 0.0
    squares: Floats | float = 0.0

    def add(self, values: Floats) -> None:
        self.count += len(values)
        self.sums += values.sum(axis=0)
        self.squares += (values * values).sum(axis=0)

    @property
    def mean(self) -> Floats:
        return np.asarray(self.sums / self.count)

    @property
    def variance(self) -> Floats:
        return np.asarray((self.squares / self.count - self.mean**2 + SLACK) * self.count / (self.count - 1))

    def margin(self, risk: float) -> Floats:
        """On one side of the mean: Theorem 4 of Maurer and Pontil, for a range of 2."""
        level = log(2 / risk)
        return np.asarray(np.sqrt(2 * self.variance * level / self.count) + 14 * level / (3 * (self.count - 1)) + SLACK)
