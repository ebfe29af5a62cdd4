"""The tally of a network with one output, region by region.

The noise has a log-concave density on each linear region, so the density of its affine image is log-concave too
(Prékopa). Between two places it therefore lies above the geometric interpolation of its values there.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Sequence
from functools import reduce
from itertools import pairwise

import numpy as np
from flint import arb

from exactgen.kernel.arithmetic.balls import enclosed, precise, real
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.geometry.regions import Region
from exactgen.kernel.geometry.tallies import Tally, from_cells
from exactgen.kernel.laws.atoms import affine_atoms
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.noise import Noise, Normal

SATURATED = 1000  # a final tanh is followed only while its argument is this small


def _height(region: Region, noises: Sequence[Noise]) -> Callable[[arb], arb]:
    """The density at y of the region's part of the law, for y within its image.

    In standard units u, the output is y on the line u = slope·η/‖slope‖² + t·across, where η = y − offset. There the
    squares of the normal inputs add up to a·t² + 2·b·η·t + c·η², and each edge of the region limits t.
    """
    region.pay(60)
    frames = [(n.mean, n.deviation) if isinstance(n, Normal) else (n[0], n[1] - n[0]) for n in noises]
    slope = [s * unit for s, (_, unit) in zip(region.slopes[0], frames, strict=True)]
    offset, square = real(region.output(0, tuple(origin for origin, _ in frames))), sum(s * s for s in slope)
    normal = [k for k, noise in enumerate(noises) if isinstance(noise, Normal)]
    peak, c = (2 * arb.pi()).rsqrt() ** len(normal), sum(((slope[k] / square) ** 2 for k in normal), ZERO)
    if len(noises) == 1:
        top, fall = peak / real(abs(slope[0])), real(-c / 2)
        return lambda y: top * (fall * (y - offset) * (y - offset)).exp()
    across = (-slope[1], slope[0])
    a, b = sum((across[k] ** 2 for k in normal), ZERO), sum((across[k] * slope[k] / square for k in normal), ZERO)
    corners = [[(x - origin) / unit for x, (origin, unit) in zip(at, frames, strict=True)] for at in region.corners]
    limits: tuple[list[tuple[arb, arb]], ...] = [], []  # t ≥ p·η + q, and t ≤ p·η + q
    for (x, y), (far_x, far_y) in pairwise([*corners, corners[0]]):
        run, rise = far_x - x, far_y - y
        if rate := run * across[1] - rise * across[0]:
            p, q = (rise * slope[0] - run * slope[1]) / (square * rate), (run * y - rise * x) / rate
            limits[rate < 0].append((real(p), real(q)))
    shift, fall, root = real(b / a if a else ZERO), real(((b * b / a if a else ZERO) - c) / 2), real(a / 2).sqrt()
    top = peak * (arb.pi() / real(2 * a)).sqrt() if a else peak

    def height(y: arb) -> arb:
        eta = y - offset
        low, high = ([p * eta + q for p, q in side] for side in limits)
        start, end = reduce(arb.max, low) + shift * eta, reduce(arb.min, high) + shift * eta
        length = (root * end).erf() - (root * start).erf() if a else end - start
        return top * (fall * eta * eta).exp() * length

    return height


def _atoms(law: Pushforward, centre: Q, radius: Q, rate: Q) -> dict[Hashable, Q]:
    """By Lindemann, c + r·tanh(x) with rational r ≠ 0 and x > 0 is irrational, and tells c, r and x."""

    def key(y: Q) -> Hashable:
        if not (law.network.squash and y):
            return (centre + y,)
        return f"{centre} + {radius if y > 0 else -radius}·tanh({abs(rate * y)})"

    return {key(y): mass.lower for (y,), mass in affine_atoms(law.core).items()}


def network_tally(law: Pushforward, cuts: Sequence[Q]) -> Tally:
    squash, noises = law.network.squash, [law.latent[index] for index in law.free]
    centre, radius, rate = squash.as_tanh(0) if squash else (ZERO, ONE, ONE)
    ordered, regions = cuts if radius > 0 else cuts[::-1], [region for region in law.core.regions if region.rank]
    spend(200 * len(cuts))
    with precise():
        far = real(SATURATED / rate)

        def source(t: Q) -> arb:
            """The core's output, where the law's is centre + radius·t."""
            if not squash:
                return real(t)
            return (
                (real((1 + t) / (1 - t)).log() / real(2 * rate)).min(far).max(-far)
                if abs(t) < 1
                else far * real(t / abs(t))
            )

        shares = [(x - centre) / radius for x in ordered]
        places = list(map(source, shares))
        guides = [enclosed(place).lower for place in places]
        sums = [[arb(0)] * 3 for _ in cuts[1:]]  # of the mass, and of the least and the greatest density of the core
        for region in regions:
            (low,), (high,) = min(region.images), max(region.images)
            first, last = max(bisect_right(guides, low) - 1, 0), min(bisect_left(guides, high), len(sums))
            spend(100 * len(region.corners) * (last - first + 1))
            start, end, height = real(low), real(high), _height(region, noises)
            ys = [y.max(start).min(end) for y in places[first : last + 1]]
            values = [value if (value := height(y).lower()) > 0 else arb(0) for y in ys]
            for k, (a, b), (f, g) in zip(range(first, last), pairwise(ys), pairwise(values), strict=False):
                if b > a:
                    mass, least, most = sums[k]
                    covers = start <= places[k] and places[k + 1] <= end
                    sums[k] = [mass + (b - a) * (f * g).sqrt(), least + f.min(g) if covers else least, most + f.max(g)]
        cells = []
        for (mass, least, most), (s, t), (a, b) in zip(sums, pairwise(shares), pairwise(places), strict=True):
            gentle = steep = real(t - s)  # the cell's length, times the least and the greatest dy/dx on it
            if squash:
                near = arb(0) if s < 0 < t else abs(a).min(abs(b))
                gentle, steep = (steep * (real(rate) * y).cosh() ** 2 / real(rate) for y in (near, abs(a).max(abs(b))))
                gentle *= int(abs(a) < far and abs(b) < far)
            cells.append((enclosed(mass).lower, enclosed(least * gentle).lower, enclosed(most * steep).upper))
    table = np.array(cells if radius > 0 else cells[::-1], dtype=object)
    return from_cells([cuts], [0], table)._replace(atoms=_atoms(law, centre, radius, rate))
