"""First and second moments of a piecewise-affine network's output."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from math import prod
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, bits, round_up, total
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.outputs import Output

MAX_EXACT_BITS = 1 << 21  # in the triangles' different denominators together; past it, moments are rounded outward
FIXED_BITS = 160


def _simplex_product(xs: Sequence[Any], ys: Sequence[Any]) -> Any:
    """n·(n + 1)·E[X·Y], for two affine functions with these values at the n corners of a simplex."""
    return sum(map(mul, xs, ys)) + sum(xs) * sum(ys)


class _Triangles:
    """A law with two free inputs as arrays: exact rationals, or when those are too long, integers in a fixed point.

    Rounding down moves a mass by at most ε = 2^−FIXED_BITS and a value by at most ε·R, where the output is within ±R.
    Over n triangles, that moves the mean of a product of one or two outputs by at most (n + 2)·ε times their R's.
    """

    def __init__(self, law: Output) -> None:
        masses: NDArray[Any] = np.array([mass for mass, _ in law.simplices], dtype=object)
        corners: NDArray[Any] = np.array([(vertices * 3)[:3] for _, vertices in law.simplices], dtype=np.object_).T
        self._bits = max(*map(bits, masses), *(region.longest for region in law.regions))
        spend(4 * corners.size, self._bits)
        self._is_exact = sum(d.bit_length() for d in {mass.denominator for mass in masses}) <= MAX_EXACT_BITS
        if not self._is_exact:
            self._bits, self._step = 3 * FIXED_BITS, Q(1, 1 << FIXED_BITS)
            self._radii = [round_up(max(-low, high), 8) for low, high in law.bounding_box()]
            units = np.array([(radius or ONE) * self._step for radius in self._radii], dtype=np.object_)
            masses, corners = masses // self._step, corners // units[:, None, None]
        self._masses, self._corners = masses, corners

    def moment(self, *axes: int) -> Enclosure:
        spend(8 * len(axes) * len(self._masses), self._bits)
        rows = [self._corners[axis] for axis in axes]
        terms, divisor = (sum(*rows), 3) if len(axes) == 1 else (_simplex_product(*rows), 12)
        if self._is_exact:
            return total(self._masses * terms / divisor)
        size = prod((self._radii[axis] for axis in axes), start=self._step)
        middle, error = (self._masses @ terms) * size * self._step ** len(axes) / divisor, (len(terms) + 2) * size
        return Enclosure(middle - error, middle + error).shortened(FIXED_BITS)


_triangles = lru_cache(maxsize=1)(_Triangles)


def _strand_products(strand: Strand, a: int, b: int) -> Iterator[Q]:
    """Terms of E[X·Y]. Each k is independent of t, with mean (m − 1)/2 and variance (m² − 1)/12."""
    strand.pay(12)
    spend(12 * len(strand.steps), sum(count.bit_length() for _, count in strand.steps))
    across, up = (sum((step[axis] * (m - 1) / 2 for step, m in strand.steps), ZERO) for axis in (a, b))
    xs, ys = pairwise(x + across for x in strand.coordinates[a]), pairwise(y + up for y in strand.coordinates[b])
    for (start, end), x, y in zip(pairwise(strand.times), xs, ys, strict=True):
        yield strand.mass * (end - start) * _simplex_product(x, y) / 6
    for step, count in strand.steps:
        yield strand.mass * step[a] * step[b] * (count * count - 1) / 12


def means(law: Output) -> list[Enclosure]:
    axes = range(law.dimension)
    if law.is_curve:
        return [total(strand.mass * strand.mean(axis) for strand in law.strands) for axis in axes]
    return list(map(_triangles(law).moment, axes))


def product(law: Output, a: int, b: int) -> Enclosure:
    """E[X·Y], for outputs a and b."""
    if law.is_curve:
        return total(term for strand in law.strands for term in _strand_products(strand, a, b))
    return _triangles(law).moment(a, b)


def centred(both: Enclosure, first: Enclosure, second: Enclosure) -> Enclosure:
    """The covariance, from the mean of the product and the two means."""
    return (both - first * second).shortened()
