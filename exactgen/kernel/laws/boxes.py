"""The mass of a closed box, which may be unbounded or a single point, under a network's law."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, bits, total
from exactgen.kernel.geometry.lattices import Face, faces_of, masses_within
from exactgen.kernel.geometry.polygons import Point, clipped, volume
from exactgen.kernel.geometry.regions import Region
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.noise import BEYOND_ROOT
from exactgen.kernel.networks.outputs import Output
from exactgen.kernel.networks.squashing import Squash
from exactgen.kernel.views import Limits


def _preimage(region: Region, faces: Sequence[Face]) -> Sequence[Point]:
    corners: Sequence[Point] = region.corners
    for axis, sign, end in faces:
        region.pay(12)
        corners = clipped(corners, [sign * (region.output(axis, corner) - end) for corner in corners])
    return corners


def noise_mass(law: Output, parts: Sequence[Sequence[Point]]) -> Enclosure:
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


def _network_mass(law: Output, faces: Sequence[Face]) -> Enclosure:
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


def output_mass(law: Output, box: Limits) -> Enclosure:
    return _network_mass(law, faces_of(box))
