"""The network classes of Theorem 2 and Corollary 1, with a stated constant in place of each O(·).

The support is the unit cube, so B = 1. The target's density is α-Hölder, and so its transport map (α + 1)-Hölder.
"""

from fractions import Fraction
from math import ceil, log, log2
from typing import NamedTuple


class Limits(NamedTuple):
    """(R, κ, L, p, K): bounds on the output, each weight, the depth, the width and the non-zero weights."""

    output: int
    weight: int
    depth: int
    width: int
    nonzeros: int


def rate(dimension: int, beta: int) -> Fraction:
    """r in Theorem 2's n^−r."""
    return Fraction(beta, 2 * beta + dimension)


def latent_rate(dimension: int, alpha: Fraction) -> Fraction:
    """The power of m in Corollary 1."""
    return (alpha + 1) / (2 * (alpha + 1) + dimension)


def minimax_rate(dimension: int, beta: int, alpha: Fraction) -> Fraction:
    """The best power that any estimator can reach, as the paper cites it."""
    return min(Fraction(1, 2), (alpha + beta) / (2 * alpha + dimension))


def _generator_limits(dimension: int, depth: int, width: int) -> Limits:
    """Theorem 1(b) has L of order ln(1/ε), p of order ε^(−d/(α+1)), and K of order p·L."""
    return Limits(1, 1, depth, width, (dimension + 1) * width * depth)


class Blocks(NamedTuple):
    """The size of a residual generator."""

    blocks: int
    ramps: int  # in each

    @staticmethod
    def at(accuracy: float, dimension: int, alpha: Fraction) -> "Blocks":
        ramps = dimension * accuracy ** float(-dimension / (alpha + 1))
        return Blocks(max(round(-2 * log(accuracy)), 1), ceil(round(ramps, 6)))

    def limits(self, dimension: int) -> Limits:
        return _generator_limits(dimension, 2 * self.blocks + 2, self.ramps + dimension)


class Cells(NamedTuple):
    """The size of a curve that sweeps through the cells of a histogram."""

    side: int  # cells along each axis
    folds: int  # of the sawtooth between each axis and the next

    @staticmethod
    def at(accuracy: float, dimension: int, alpha: Fraction) -> "Cells":
        return Cells(round(2 * accuracy ** float(-1 / (alpha + 1))), round(-3 * log2(accuracy)) + 2)

    def limits(self, dimension: int) -> Limits:
        """A fold takes one layer, and two more to do without its weight of 4. The rest is for the cells' slopes."""
        return _generator_limits(dimension, 6 * self.folds + 36, self.side**dimension + dimension)


def critic_limits(dimension: int, beta: int, n: int) -> Limits:
    """Theorem 2: L = max(4·r·ln n, 4), p = 8·n^(d/(2β+d)), K = 32·r·n^(d/(2β+d))·ln n."""
    pieces, digits = n ** (dimension / (2 * beta + dimension)), float(rate(dimension, beta)) * log(n)
    return Limits(dimension, dimension, max(ceil(4 * digits), 4), ceil(8 * pieces), ceil(32 * pieces * digits))


def critic_cells(dimension: int, limits: Limits) -> tuple[int, int]:
    """Directions, and cells along each, that the width and the budget allow; a cell takes two neurons."""
    cells = min(limits.width // 2, (limits.nonzeros - 6) // (2 * dimension + 6))
    directions = ceil((cells / 2) ** (1 - 1 / dimension))
    return directions, cells // directions
