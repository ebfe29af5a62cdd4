"""Means and covariances of a network's law: exact when it is piecewise affine, and enclosed otherwise."""

from collections.abc import Iterator
from itertools import pairwise
from operator import mul

from exactgen.kernel.limits import spend
from exactgen.kernel.numbers import ZERO, Enclosure, Q, bits, total
from exactgen.kernel.objects.pushforward import Pushforward
from exactgen.kernel.strands import Strand


def _simplex_product(xs: tuple[Q, ...], ys: tuple[Q, ...]) -> Q:
    """E[X·Y] for two affine functions with these values at the corners of a simplex."""
    return (sum(map(mul, xs, ys), ZERO) + sum(xs, ZERO) * sum(ys, ZERO)) / (len(xs) * (len(xs) + 1))


def _strand_products(strand: Strand, a: int, b: int) -> Iterator[Q]:
    """Terms of E[X·Y]. Each k is independent of t, with mean (m − 1)/2 and variance (m² − 1)/12."""
    strand.pay(12)
    spend(12 * len(strand.steps), sum(count.bit_length() for _, count in strand.steps))
    across, up = (sum((step[axis] * (m - 1) / 2 for step, m in strand.steps), ZERO) for axis in (a, b))
    xs, ys = pairwise(x + across for x in strand.coordinates[a]), pairwise(y + up for y in strand.coordinates[b])
    for (start, end), x, y in zip(pairwise(strand.times), xs, ys, strict=True):
        yield strand.mass * (end - start) * _simplex_product(x, y)
    for step, count in strand.steps:
        yield strand.mass * step[a] * step[b] * (count * count - 1) / 12


def means(law: Pushforward) -> list[Enclosure]:
    axes = range(law.dimension)
    if not law.is_piecewise_affine:
        from exactgen.kernel.smooth_averages import smooth_means

        return smooth_means(law)
    if law.is_curve:
        return [total(strand.mass * strand.mean(axis) for strand in law.strands) for axis in axes]
    spend(8 * len(law.simplices) * law.dimension, max(bits(mass) for mass, _ in law.simplices))
    return [total(m * sum((v[axis] for v in vs), ZERO) / len(vs) for m, vs in law.simplices) for axis in axes]


def _product(law: Pushforward, a: int, b: int) -> Enclosure:
    if law.has_normal_noise:
        from exactgen.kernel.smooth_averages import normal_moment

        return normal_moment(law, (a, b))
    if law.is_curve:
        return total(term for strand in law.strands for term in _strand_products(strand, a, b))
    spend(20 * len(law.simplices), max(bits(mass) for mass, _ in law.simplices))
    return total(m * _simplex_product(tuple(v[a] for v in vs), tuple(v[b] for v in vs)) for m, vs in law.simplices)


def _covariance(law: Pushforward, a: int, b: int) -> Enclosure:
    if law.network.squash:
        from exactgen.kernel.smooth_averages import squashed_covariance

        return squashed_covariance(law, law.network.squash, a, b)
    first, second, product = law.mean()[a], law.mean()[b], _product(law, a, b)
    corners = [x * y for x in (first.lower, first.upper) for y in (second.lower, second.upper)]
    return Enclosure(product.lower - max(corners), product.upper - min(corners)).shortened()


def covariance(law: Pushforward, a: int, b: int) -> Enclosure:
    """Of outputs a and b."""
    found = _covariance(law, a, b)
    return Enclosure(max(found.lower, ZERO), found.upper) if a == b else found
