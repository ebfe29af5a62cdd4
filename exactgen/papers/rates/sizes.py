"""The network classes of Theorem 2 and Corollary 1, with a stated constant in place of each O(·).

The support is the unit cube, so B = 1, and targets are taken to be Lipschitz, so α = 1.
"""

from fractions import Fraction
from math import ceil, log
from typing import NamedTuple

SMOOTHNESS = 2  # α + 1, that of the transport map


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


def latent_rate(dimension: int) -> Fraction:
    """The power of m in Corollary 1."""
    return rate(dimension, SMOOTHNESS)


def minimax_rate(dimension: int, beta: int) -> Fraction:
    """The best power that any estimator can reach, as the paper cites it."""
    alpha = SMOOTHNESS - 1
    return min(Fraction(1, 2), Fraction(alpha + beta, 2 * alpha + dimension))


def generator_limits(dimension: int, accuracy: float) -> Limits:
    """Theorem 1(b) at ε = `accuracy`: L = 4·ln(1/ε), p = 3·d·ε^(−d/2), K = 16·d·ε^(−d/2)·ln(1/ε)."""
    pieces, digits = dimension * accuracy ** (-dimension / SMOOTHNESS), -log(accuracy)
    return Limits(1, 1, ceil(4 * digits), ceil(3 * pieces), ceil(16 * pieces * digits))


def critic_limits(dimension: int, beta: int, n: int) -> Limits:
    """Theorem 2: L = 4·r·ln n, p = 8·n^(d/(2β+d)), K = 32·r·n^(d/(2β+d))·ln n."""
    pieces, digits = n ** (dimension / (2 * beta + dimension)), float(rate(dimension, beta)) * log(n)
    return Limits(dimension, dimension, ceil(4 * digits), ceil(8 * pieces), ceil(32 * pieces * digits))


def generator_ramps(dimension: int, limits: Limits) -> int:
    """As many ramps as the width and the sparsity budget allow, beside the linear path and the clipping."""
    fixed = dimension * dimension + 6 * dimension
    return min(limits.width - dimension, (limits.nonzeros - fixed) // (2 * dimension + 1))


def critic_cells(dimension: int, limits: Limits) -> tuple[int, int]:
    """Directions, and cells along each, that the width and the budget allow; a cell takes two neurons."""
    cells = min(limits.width // 2, (limits.nonzeros - 6) // (2 * dimension + 6))
    directions = 1 if dimension == 1 else ceil((cells / 2) ** 0.5)
    return directions, cells // directions
