"""What a network's law is made of, for people: its atoms, segments and polygons, and its density on a line."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.geometry.polygons import Point, volume
from exactgen.kernel.geometry.profiles import Profile
from exactgen.kernel.laws.atoms import affine_atoms
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.records import Json
from exactgen.kernel.rules.lines.lines import line_profile

SHAPES = ("atom", "segment", "polygon")
_PRIME = (1 << 61) - 1


class Atom(NamedTuple):
    at: tuple[Enclosure, ...]
    mass: Enclosure


class DensityPiece(NamedTuple):
    """Between `left` and `right` the density runs linearly from `start` to `end`."""

    left: Q
    right: Q
    start: Q
    end: Q


@lru_cache(maxsize=1)
def narrowed(law: Pushforward) -> Pushforward:
    """A law with the same regions as the core, and pieces of the same shapes: the hidden layer, if that is far smaller.

    The last layer must be one-to-one, which full rank modulo a prime shows.
    """
    core, last = law.core, law.network.layers[-1]
    if len(law.free) != 2 or law.network.depth < 2 or last.outputs <= 2 * last.inputs:
        return core
    from flint import nmod_mat

    weights = last.integers(np.ones(last.inputs, dtype=bool))[0][:, :-1]
    return core.hidden if nmod_mat((weights % _PRIME).tolist(), _PRIME).rank() == last.inputs else core


def census(law: Pushforward) -> Counter[str]:
    """How many linear pieces map to a point, to a segment and to a polygon, before any final tanh or sigmoid."""
    if not law.core.is_curve:
        return Counter(SHAPES[region.rank] for region in narrowed(law).regions)
    counts: Counter[str] = Counter()
    for strand in law.core.strands:
        for shape, count in Counter(SHAPES[a != b] for _, a, b in strand.segments()).items():
            counts[shape] += count * strand.copies
    return counts


def atom_places(law: Pushforward) -> list[Point]:
    """Before any final tanh or sigmoid."""
    return sorted(affine_atoms(law.core)) if affine_atoms(narrowed(law)) else []


def atoms(law: Pushforward) -> list[Atom]:
    """A final tanh or sigmoid is one-to-one, so it moves atoms and makes none."""
    return [Atom(tuple(law.network.finished(at)), mass) for at, mass in sorted(affine_atoms(law.core).items())]


def require_density(law: Pushforward) -> None:
    if law.dimension != 1 or not law.is_piecewise_affine:
        raise BadInput("a piecewise-linear density needs one output, uniform noise, and no tanh or sigmoid")


def density(law: Pushforward) -> list[DensityPiece]:
    require_density(law)
    return density_pieces(line_profile(law))


def density_pieces(profile: Profile) -> list[DensityPiece]:
    """The density of all but the atoms, where it is not zero, in the fewest pieces."""
    pieces: list[DensityPiece] = []
    for left, right, start, end in profile.densities():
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
            for mass, a, b in strand.segments()
        ]
    whole = core.volume
    return [
        {"shape": SHAPES[region.rank], "inputs": _text(region.corners), "outputs": _text(region.images)}
        | ({} if core.has_normal_noise else {"mass": str(volume(region.corners) / whole)})
        for region in core.regions
    ]


def law_record(law: Pushforward) -> dict[str, Json]:
    """The law as a SOURCE: its network and noise, and for readers its pieces, which loading ignores."""
    pieces = {"pieces": listing(law)} if law.has_regions else {}
    return law.to_json(str) | {"network": law.network.to_json(str)} | pieces
