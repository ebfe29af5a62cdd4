"""A curve's strands in floats: whole, through a narrow window, or as boxes of mass."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactgen.estimates.forward import Floats, squashed
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.geometry.polygons import Point, clipped
from exactgen.kernel.geometry.strands import Step, Strand, variation
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import within

MAX_DRAWN = 40_000  # segments
MAX_BOXES = 1 << 23
VISIBLE_SWEEPS = 140  # a curve that crosses its own box more often is a solid block of ink
SWEEPS_IN_WINDOW = 16
_BLURRED = 128  # translates per pixel


def segment_count(law: Pushforward) -> int:
    return sum(strand.copies * (len(strand.times) - 1) for strand in law.core.strands)


def _extent(strands: Sequence[Strand], axis: int) -> tuple[Q, Q]:
    spans = [strand.span(axis) for strand in strands]
    return min(low for low, _ in spans), max(high for _, high in spans)


def sweeps(law: Pushforward, axis: int) -> Q:
    """How many times over the curve runs through its range on one axis."""
    low, high = _extent(law.core.strands, axis)
    length = sum((strand.copies * variation(strand.coordinates[axis]) for strand in law.core.strands), ZERO)
    return length / (high - low or ONE)


def is_visible(law: Pushforward) -> bool:
    return segment_count(law) <= MAX_DRAWN and all(sweeps(law, axis) <= VISIBLE_SWEEPS for axis in (0, 1))


def segments(law: Pushforward) -> tuple[Floats, Floats]:
    """The two ends and the mass of each. Under a final tanh or sigmoid they bend, so they are cut finer."""
    parts = [part for strand in law.core.strands for part in strand.unfolded()]
    paths = [np.array(part.coordinates, dtype=float).T for part in parts]
    masses = np.concatenate([float(part.mass) * np.diff(np.array(part.times, dtype=float)) for part in parts])
    starts, ends = np.concatenate([path[:-1] for path in paths]), np.concatenate([path[1:] for path in paths])
    cuts = 24 if law.network.squash else 1
    points = squashed(law.network, np.linspace(starts, ends, cuts + 1, axis=1))
    pairs = np.stack([points[:, :-1], points[:, 1:]], axis=2).reshape(-1, 2, law.dimension)
    return pairs, masses.repeat(cuts) / cuts


class Window(NamedTuple):
    """The curve where u, coordinate `axis` less `shear` times the other, is within `width` above `start`.

    The ends of the segments are (u − start)/width and the other coordinate.
    """

    axis: int
    shear: Q
    start: Q
    width: Q
    segments: Floats
    is_complete: bool


def _shifts(steps: Sequence[Step], axis: int, low: Q, high: Q, shift: Point) -> Iterator[Point]:
    """The sums of multiples of the steps that, added to `shift`, land between low and high on one axis."""
    if not steps:
        yield from [shift] * (low <= shift[axis] <= high)
        return
    (step, count), *later = steps
    reaches = [(number - 1) * other[axis] for other, number in later]
    least = low - shift[axis] - sum(reach for reach in reaches if reach > 0)
    most = high - shift[axis] - sum(reach for reach in reaches if reach < 0)
    if step[axis]:
        first, last = sorted((least / step[axis], most / step[axis]))
        ks = range(max(0, int(-(-first // 1))), min(count, int(last // 1) + 1))
    else:
        ks = range(count if least <= 0 <= most else 0)
    for k in islice(ks, MAX_DRAWN):
        yield from _shifts(later, axis, low, high, tuple(x + k * r for x, r in zip(shift, step, strict=True)))


def _inside(strand: Strand, axis: int, start: Q, width: Q) -> Iterator[Sequence[Point]]:
    values = strand.coordinates[axis]
    steps = sorted(strand.steps, key=lambda step: -abs(step[0][axis]))
    for shift in _shifts(steps, axis, start - max(values), start + width - min(values), (ZERO, ZERO)):
        across = ((x + shift[axis] - start) / width for x in values)
        along = (y + shift[1 - axis] for y in strand.coordinates[1 - axis])
        for ends in pairwise(zip(across, along, strict=True)):
            part = clipped(ends, [x for x, _ in ends])
            if part and (part := clipped(part, [1 - x for x, _ in part])):
                yield min(part), max(part)


def _slab(strands: Sequence[Strand], axis: int, crossings: Q, shear: Q) -> Window:
    """Around the median strand, so that it is not empty."""
    low, high = _extent(strands, axis)
    spans = sorted((sum(strand.span(axis), ZERO) / 2, strand.mass) for strand in strands)
    middle = spans[int(np.searchsorted(np.cumsum([float(mass) for _, mass in spans]), 0.5))][0]
    width = (high - low or ONE) / (1 << int(crossings // SWEEPS_IN_WINDOW).bit_length())
    start = low + (middle - low) // width * width
    parts = list(islice(chain.from_iterable(_inside(strand, axis, start, width) for strand in strands), MAX_DRAWN))
    return Window(axis, shear, start, width, np.array(parts, dtype=float).reshape(-1, 2, 2), len(parts) < MAX_DRAWN)


def _sheared(strand: Strand, axis: int, shear: Q) -> Strand:
    def moved(point: Sequence[Q]) -> Point:
        return tuple(x - shear * point[1 - axis] if index == axis else x for index, x in enumerate(point))

    path = list(zip(*map(moved, zip(*strand.coordinates, strict=True)), strict=True))
    return replace(strand, coordinates=path, steps=[(moved(step), count) for step, count in strand.steps])


def window(law: Pushforward) -> Window:
    """A slab that a plane curve crosses about a dozen times. Only its scaled coordinates become floats."""
    crossings, axis = max((sweeps(law, 1), 0), (sweeps(law, 0), 1))
    if (upright := _slab(law.strands, axis, crossings, ZERO)).is_complete:
        return upright
    path = max(law.strands, key=lambda strand: strand.mass).coordinates  # the sweeps slant: lean the slab with them
    moves = zip(pairwise(path[1 - axis]), pairwise(path[axis]), strict=True)
    rise, run = max(((b - a, d - c) for (a, b), (c, d) in moves), key=lambda move: abs(move[0]))
    shear = run / rise if rise else ZERO
    return _slab([_sheared(strand, axis, shear) for strand in law.strands], axis, crossings, shear)


class Boxes(NamedTuple):
    low: Floats
    high: Floats
    masses: Floats


def _split(counts: Floats) -> tuple[NDArray[np.intp], Floats, Floats]:
    """Row i repeated counts[i] times, with the number of each repeat and of all of them, as columns."""
    within(int(counts.sum()), MAX_BOXES, "pieces to draw")
    owner = np.repeat(np.arange(len(counts)), counts.astype(int))
    return owner, (np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner])[:, None], counts[owner, None]


def boxes(law: Pushforward, pair: Sequence[int], pixel: Floats) -> Boxes:
    """The law on two axes as small boxes of even density. Translates that a pixel cannot tell apart share a box."""
    strands = law.strands
    vertices = np.array([np.fromiter(chain(*(s.coordinates[axis] for s in strands)), float) for axis in pair]).T
    durations = np.diff(np.fromiter(chain(*(strand.times for strand in strands)), float))
    strand_of = np.repeat(np.arange(len(strands)), [len(strand.times) for strand in strands])
    kept = np.flatnonzero(np.diff(strand_of) == 0)
    start, move, strand_of = vertices[kept], np.diff(vertices, axis=0)[kept], strand_of[kept]
    masses = durations[kept] * np.array([strand.mass for strand in strands], dtype=float)[strand_of]
    owner, number, count = _split(np.maximum(np.ceil(16 * (np.abs(move) / pixel).min(axis=1)), 1))
    start, move = start[owner] + move[owner] * number / count, move[owner] / count
    low, high = start + np.minimum(move, 0), start + np.maximum(move, 0)
    masses, strand_of = masses[owner] / count[:, 0], strand_of[owner]
    for slot in range(max(len(strand.steps) for strand in strands)):
        steps = [strand.steps[slot] if slot < len(strand.steps) else ((ZERO,) * law.dimension, 1) for strand in strands]
        reach = np.array([[r[axis] * (m - 1) for axis in pair] for r, m in steps], dtype=float)
        copies = np.array([min(m, 1 << 53) for _, m in steps], dtype=float)
        pixels = np.abs(reach) / pixel
        is_fine = pixels.max(axis=1) < np.maximum((copies - 1) / _BLURRED, 1)
        groups = np.where(is_fine, np.maximum(np.ceil(16 * pixels.min(axis=1)), 1), copies)
        owner, number, count = _split(groups[strand_of])
        strand_of = strand_of[owner]
        stride = (reach / np.where(is_fine, groups, np.maximum(groups - 1, 1))[:, None])[strand_of]
        spread = stride * is_fine[strand_of, None]
        low = low[owner] + stride * number + np.minimum(spread, 0)
        high = high[owner] + stride * number + np.maximum(spread, 0)
        masses = masses[owner] / count[:, 0]
    return Boxes(low, high, masses)
