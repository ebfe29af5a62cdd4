"""The cells of a correlated normal law, in floats. docs/kernel/targets.md derives the rounding allowance."""

from collections.abc import Sequence
from itertools import pairwise
from math import factorial, prod

import numpy as np
from flint import arb

from exactgen.kernel.arithmetic.balls import enclosed, precise, real
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.arithmetic.zonotopes import Floats, floats, rounding
from exactgen.kernel.geometry.edges import Edges
from exactgen.kernel.geometry.tallies import BITS, Table
from exactgen.kernel.limits import spend

WINDOW = 7  # deviations: only cells that come this near the mean on every axis are tallied
STEEPEST = 1 << 200  # a law with a greater entry in its inverse is too nearly singular to be tallied
_FAR, _LARGEST, _RANGE = Q(1 << 60), 2.0**40, 64
_LOG_2 = 0.6931471805599453
_SERIES = [1 / factorial(k) for k in reversed(range(16))]


def _exp(t: Floats) -> Floats:
    """2^BITS·e^t, for t cut to ±_RANGE: a power of two, times a Taylor polynomial on [−0.35, 0.35]."""
    t = np.clip(t, -_RANGE, _RANGE)
    powers = np.rint(t / _LOG_2)
    return np.asarray(np.ldexp(np.polyval(_SERIES, t - powers * _LOG_2), powers.astype(np.int32) + BITS))


def _axis(cuts: Sequence[Q]) -> Floats:
    """The cells' middles, sides, and the logarithms of the sides."""
    spend(100 * len(cuts))
    rows = (((a + b) / 2, b - a, enclosed(real(b - a).log()).lower) for a, b in pairwise(cuts))
    return np.array([floats(min(max(x, -_FAR), _FAR) for x in row) for row in rows]).T


def cells(inverse: Sequence[Sequence[Q]], determinant: Q, edges: Edges) -> list[Table]:
    """The mass, least and most of a block. The mean is 0, and no variance is above 1.

    At middle + u the density is its middle value times exp(−g·u − q(u)), with 0 ≤ q ≤ bend.
    Over u and −u that factor averages cosh(g·u)·exp(−q) ≥ exp(−q) + (1 − bend)·(g·u)²/2; and exp is convex.
    """
    shape, d, matrix = [len(cuts) - 1 for cuts in edges], len(edges), np.array(list(map(floats, inverse)))
    spend(3 * prod(shape) * d * d)
    with precise():
        (peak,) = floats([enclosed((real(determinant) * (2 * arb.pi()) ** d).log() / -2).lower])
        places = zip(map(_axis, edges), np.indices(shape).reshape(d, -1), strict=True)
        middles, sides, logs = np.stack([axis[:, index] for axis, index in places], axis=1)
    slopes, far = matrix @ middles, np.abs(middles) + sides
    size = (np.abs(matrix) @ far * far + np.abs(logs)).sum(axis=0) + abs(peak)
    exponent, rises, room = -(slopes * middles).sum(axis=0) / 2, np.abs(slopes) * sides, peak + logs.sum(axis=0)
    rise, bend = rises.sum(axis=0) / 2, (np.abs(matrix) @ sides * sides).sum(axis=0) / 8
    slack = rounding(2 * d) * (size + 4)
    top = np.minimum(exponent + rise, 0) + room + slack
    kept = np.flatnonzero((size < _LARGEST) & (top < _RANGE) & (exponent + rise >= -WINDOW * WINDOW / 2))
    low, rises, rise, bend = (exponent + room - slack)[kept], rises[:, kept], rise[kept], bend[kept]
    gain = _exp(matrix.diagonal() @ sides[:, kept] ** 2 / -24) / 2.0**BITS
    gain += (1 - bend) * (rises * rises).sum(axis=0) / 24
    gain -= slack[kept] * (1 + 2 * rise) ** 2 * (1 + bend)
    least = _exp(low - rise - bend)
    tables = np.zeros((3, prod(shape)), dtype=object)
    found = np.floor(np.maximum(_exp(low) * gain * (low > -_RANGE), least)), np.floor(least), np.ceil(_exp(top[kept]))
    tables[:, kept] = np.frompyfunc(int, 1, 1)(found)
    return list(tables.reshape(3, *shape))
