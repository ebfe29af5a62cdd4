"""The mass of a closed box, which may be unbounded or a single point, under each kind of law."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, bits, total
from exactgen.kernel.geometry.lattices import Face, masses_within
from exactgen.kernel.geometry.regions import Point, Region, clipped, volume
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.noise import BEYOND_ROOT
from exactgen.kernel.networks.squashing import Squash
from exactgen.kernel.objects import Law, expect

Limits = Sequence[tuple[Q | None, Q | None]]  # per axis; None is no limit


def _faces(box: Limits) -> list[Face]:
    ends = ((axis, sign, end) for axis, pair in enumerate(box) for sign, end in zip((1, -1), pair, strict=True))
    return [Face(axis, sign, end) for axis, sign, end in ends if end is not None]


def _histogram_mass(law: Histogram, box: Limits) -> Enclosure:
    table = law.weights.astype(object)
    for cuts, (low, high) in zip(law.edges, box, strict=True):
        low, high = cuts[0] if low is None else low, cuts[-1] if high is None else high
        spend(2 * table.size + 6 * len(cuts), bits(low) + bits(high) + law.total.bit_length())
        shares = [max(min(right, high) - max(left, low), ZERO) / (right - left) for left, right in pairwise(cuts)]
        table = np.tensordot(np.array(shares, dtype=object), table, 1)
    return Enclosure.exactly(table.item() / law.total)


def _points_mass(law: Points, faces: Sequence[Face]) -> Enclosure:
    numerators, denominator = law.integers
    inside = np.ones(len(numerators), dtype=bool)
    for axis, sign, end in faces:
        spend(len(numerators), denominator.bit_length())
        inside &= sign * numerators[:, axis].astype(object) >= int(-(-sign * end * denominator // 1))
    return Enclosure.exactly(Q(sum(law.weights[inside].tolist()), law.total))


def _density_mass(law: Law, box: Limits) -> Enclosure:
    from exactgen.kernel.laws.density import Density
    from exactgen.kernel.terms.integrals import integral
    from exactgen.kernel.terms.regions import Effort

    density = expect(law, Density, "the law")
    sides = [(ZERO if low is None else max(low, ZERO), ONE if high is None else min(high, ONE)) for low, high in box]
    if any(low >= high for low, high in sides):
        return Enclosure.exactly(0)
    cube, whole = dict(zip(density.names, sides, strict=True)), density.total
    part = integral(density.function, cube, Effort(2000, Q(1, 10**8)), clip=density.coefficients is None)
    return Enclosure(max(part.lower, ZERO) / whole.upper, part.upper / whole.lower if part.upper < whole.lower else ONE)


def _preimage(region: Region, faces: Sequence[Face]) -> Sequence[Point]:
    corners: Sequence[Point] = region.corners
    for axis, sign, end in faces:
        region.pay(12)
        corners = clipped(corners, [sign * (region.output(axis, corner) - end) for corner in corners])
    return corners


def noise_mass(law: Pushforward, parts: Sequence[Sequence[Point]]) -> Enclosure:
    """The chance that the noise falls in one of these parts of its box, or in an unknown set outside the box."""
    if not law.has_normal_noise:
        whole = law.volume
        return total(volume(corners) / whole for corners in parts)
    from exactgen.kernel.arithmetic.balls import enclosed, precise
    from exactgen.kernel.networks.gaussian import INTEGRAL_BITS, Weighing

    with precise(INTEGRAL_BITS):
        weighing = Weighing([law.latent[index] for index in law.free])
        found = enclosed(weighing.moment([corners for corners in parts if corners], (0,) * len(law.free)))
    return Enclosure(max(found.lower, ZERO), min(found.upper + BEYOND_ROOT**2, ONE))


def _pulled_back(squash: Squash, faces: Sequence[Face]) -> tuple[list[Face], list[Face]] | None:
    """Half-spaces before the squash, inside and around the preimages of the given ones; None if one has no preimage."""
    from exactgen.kernel.arithmetic.balls import enclosed, precise, real

    inner, outer = [], []
    for axis, sign, end in faces:
        centre, radius, rate = squash.as_tanh(axis)
        level, side = (end - centre) / radius, sign if radius > 0 else -sign  # side·(tanh(rate·y) − level) ≥ 0
        if side * level >= 1:
            return None
        if side * level > -1:
            spend(1000, bits(level))
            with precise():
                root = enclosed(real((1 + level) / (1 - level)).log() / 2)
            loose, tight = (root.lower, root.upper)[::side]
            inner.append(Face(axis, side, tight / rate))
            outer.append(Face(axis, side, loose / rate))
    return inner, outer


def _network_mass(law: Pushforward, faces: Sequence[Face]) -> Enclosure:
    if not faces:
        return Enclosure.exactly(1)
    if law.network.squash:
        if (pulled := _pulled_back(law.network.squash, faces)) is None:
            return Enclosure.exactly(0)
        least, most = (_network_mass(law.core, half_spaces) for half_spaces in pulled)
        return Enclosure(least.lower, most.upper).shortened(256)
    if law.is_curve:
        return total(mass for strand in law.strands for mass in masses_within(strand, faces))
    return noise_mass(law, [_preimage(region, faces) for region in law.regions])


def box_mass(law: Law, box: Limits) -> Enclosure:
    """The box has one pair of limits for each of the law's dimensions."""
    if isinstance(law, Histogram):
        return _histogram_mass(law, box)
    if isinstance(law, Points):
        return _points_mass(law, _faces(box))
    if isinstance(law, Pushforward):
        return _network_mass(law, _faces(box))
    return _density_mass(law, box)
