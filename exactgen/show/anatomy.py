"""What a network's law is made of, for people: its atoms, segments and polygons, and its density on a line."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, total
from exactgen.kernel.errors import BadInput
from exactgen.kernel.geometry.polygons import Point, volume
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.laws.boxes import noise_mass
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import within
from exactgen.kernel.records import Json
from exactgen.kernel.rules.lines.lines import line_profile

MAX_ATOMS = 100_000
SHAPES = ("atom", "segment", "polygon")


class Atom(NamedTuple):
    at: tuple[Enclosure, ...]
    mass: Enclosure


class DensityPiece(NamedTuple):
    """Between `left` and `right` the density runs linearly from `start` to `end`."""

    left: Q
    right: Q
    start: Q
    end: Q


def _segments(strand: Strand) -> Iterator[tuple[Q, Point, Point]]:
    vertices = pairwise(zip(*strand.coordinates, strict=True))
    for (start, end), (a, b) in zip(pairwise(strand.times), vertices, strict=True):
        yield strand.mass * (end - start), a, b


def census(law: Pushforward) -> Counter[str]:
    """How many linear pieces map to a point, to a segment and to a polygon, before any final tanh or sigmoid."""
    if not law.core.is_curve:
        return Counter(SHAPES[region.rank] for region in law.core.regions)
    counts: Counter[str] = Counter()
    for strand in law.core.strands:
        for shape, count in Counter(SHAPES[a != b] for _, a, b in _segments(strand)).items():
            counts[shape] += count * strand.copies
    return counts


def _affine_atoms(law: Pushforward) -> dict[Point, Enclosure]:
    if not law.is_curve:
        parts = defaultdict(list)
        for region in law.regions:
            if region.rank == 0:
                parts[region.offsets].append(region.corners)
        return {place: noise_mass(law, corners) for place, corners in parts.items()}
    if law.is_folded:
        within(census(law)["atom"], MAX_ATOMS, "atoms to list")
    masses = defaultdict(list)
    for strand in law.strands:
        for mass, a, b in _segments(strand):
            if a == b:
                for copy in Strand(mass, [ZERO, ONE], [[x, x] for x in a], strand.steps).unfolded():
                    masses[tuple(x for x, _ in copy.coordinates)].append(copy.mass)
    return {place: total(terms) for place, terms in masses.items()}


def atoms(law: Pushforward) -> list[Atom]:
    """A final tanh or sigmoid is one-to-one, so it moves atoms and makes none."""
    squash = law.network.squash
    return [
        Atom(tuple(squash.image(axis, x) if squash else Enclosure.exactly(x) for axis, x in enumerate(place)), mass)
        for place, mass in sorted(_affine_atoms(law.core).items())
    ]


def density(law: Pushforward) -> list[DensityPiece]:
    """The density of all but the atoms, where it is not zero, in the fewest pieces."""
    if law.dimension != 1 or not law.is_piecewise_affine:
        raise BadInput("a piecewise-linear density needs one output, uniform noise, and no tanh or sigmoid")
    pieces: list[DensityPiece] = []
    for left, right, start, end in line_profile(law).densities():
        if pieces and (last := pieces[-1]).right == left and last.end == start:
            is_straight = (start - last.start) * (right - left) == (end - start) * (left - last.left)
            left, _, start, _ = pieces.pop() if is_straight else (left, right, start, end)
        if start or end:
            pieces.append(DensityPiece(left, right, start, end))
    return pieces


def _text(value: Json) -> Json:
    return list(map(_text, value)) if isinstance(value, list | tuple) else str(value)


def listing(law: Pushforward) -> list[Json]:
    """The pieces before any final tanh or sigmoid, as JSON."""
    if (core := law.core).is_curve:
        return [
            {"shape": SHAPES[a != b], "mass": str(mass), "outputs": _text([a, b])}
            | (
                {"translates": [{"step": _text(r), "count": str(Q(m))} for r, m in strand.steps]}
                if strand.steps
                else {}
            )
            for strand in core.strands
            for mass, a, b in _segments(strand)
        ]
    whole = core.volume
    return [
        {"shape": SHAPES[region.rank], "inputs": _text(region.corners), "outputs": _text(region.images)}
        | ({} if core.has_normal_noise else {"mass": str(volume(region.corners) / whole)})
        for region in core.regions
    ]


def law_record(law: Pushforward) -> dict[str, Json]:
    """The law as a SOURCE: its network and noise, and for readers its pieces, which loading ignores."""
    return law.to_json(str) | {"network": law.network.to_json(str), "pieces": listing(law)}
