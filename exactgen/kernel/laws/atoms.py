"""The atoms of a network's law: the values that it takes on the linear pieces where it is constant."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, total
from exactgen.kernel.geometry.polygons import Point
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.laws.boxes import noise_mass
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import within

MAX_ATOMS = 100_000


@lru_cache(maxsize=1)
def affine_atoms(law: Pushforward) -> Mapping[Point, Enclosure]:
    """For a network with no final tanh or sigmoid; under normal noise, those reached from the box of its regions."""
    if not law.is_curve:
        parts = defaultdict(list)
        for region in law.regions:
            if region.rank == 0:
                parts[region.offsets].append(region.corners)
        return {place: noise_mass(law, corners) for place, corners in parts.items()}
    if law.is_folded:
        within(
            sum(strand.copies for strand in law.strands for _, a, b in strand.segments() if a == b),
            MAX_ATOMS,
            "atoms to list",
        )
    masses = defaultdict(list)
    for strand in law.strands:
        for mass, a, b in strand.segments():
            if a == b:
                for copy in Strand(mass, [ZERO, ONE], [[x, x] for x in a], strand.steps).unfolded():
                    masses[tuple(x for x, _ in copy.coordinates)].append(copy.mass)
    return {place: total(terms) for place, terms in masses.items()}
