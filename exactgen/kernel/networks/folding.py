"""The exact law of a network along a segment of inputs, without listing its linear pieces.

Families are carried from one layer's pre-activations to the next. Their starts are stored relative to
`rest`, the pre-activations at the segment's first point, so a neuron that a family does not move costs nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise, repeat
from operator import itemgetter, mul
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, bits, longest_bits
from exactgen.kernel.geometry.strands import Strand, settling_ranges
from exactgen.kernel.limits import MAX_BITS, MAX_FAMILIES, MAX_VERTICES, spend, within
from exactgen.kernel.networks.families import Family, merged, moved, scaled
from exactgen.kernel.networks.network import Layer, Network, Vector, relu
from exactgen.kernel.progress import tracked

BATCH = 16
Stage = tuple[Sequence[Q], Layer]  # the pre-activations at rest, and the layer after their ReLU


class Rectified(NamedTuple):
    """A family after the ReLU: as `family` near t = 0, with each neuron in `knots` changing slope once."""

    family: Family
    knots: list[tuple[Q, int, Q]]  # time, neuron, change of slope


class Path(NamedTuple):
    """A polyline with translates: as `family` near t = 0, its direction changing by bends[i] at times[i]."""

    family: Family
    times: list[Q]
    bends: list[Vector]
    longest: int = 0  # about the most bits in any of its numbers


def _split(family: Family, neuron: int, low: Q, high: Q) -> list[Family]:
    """Cut the step that moves the neuron most, where its sign, now anywhere in [low, high], gets settled."""
    reaches = [abs(step.get(neuron, ZERO)) * (count - 1) for step, count in family.steps]
    place = reaches.index(max(reaches))
    step, count = family.steps[place]
    parts = []
    for first, number in settling_ranges(count, step[neuron], low, high):
        steps = family.steps[:place] + [(step, number)] * (number > 1) + family.steps[place + 1 :]
        mass = family.mass * Q(number, count)
        parts.append(Family(mass, moved(family.start, first, step), family.direction, steps))
    return parts


def _rectify(family: Family, rest: Sequence[Q]) -> Rectified | list[Family]:
    """Apply the ReLU; or, if some neuron's sign depends on k, return smaller families to try again."""
    mass, start, direction, steps = family
    below: Vector = {}
    above: Vector = {}
    for step, count in steps:
        for neuron, value in step.items():
            side = above if value > 0 else below
            side[neuron] = side.get(neuron, ZERO) + (count - 1) * value
    new_start: Vector = {}
    new_direction: Vector = {}
    active, knots = set(), []
    for neuron in start.keys() | direction.keys() | below.keys() | above.keys():
        resting = rest[neuron]
        low = high = value = resting + start[neuron] if neuron in start else resting
        if slope := direction.get(neuron, ZERO):
            low, high = (value, value + slope) if slope > 0 else (value + slope, value)
        if neuron in below:
            low += below[neuron]
        if neuron in above:
            high += above[neuron]
        if low >= 0:
            active.add(neuron)
        elif high > 0:
            if neuron in below or neuron in above:
                return _split(family, neuron, low, high)
            knots.append((-value / slope, neuron, abs(slope)))
        if low >= 0 or value > 0:
            if change := value - resting if resting > 0 else value:
                new_start[neuron] = change
            if slope:
                new_direction[neuron] = slope
        elif resting > 0:
            new_start[neuron] = -resting
    new_steps = [({i: value for i, value in step.items() if i in active}, count) for step, count in steps]
    return Rectified(Family(mass, new_start, new_direction, new_steps), knots)


def _apply(rectified: Rectified, layer: Layer, longest: int) -> Path:
    """Apply the affine layer. Knots at the same time become one bend."""
    (mass, start, direction, steps), knots = rectified
    columns = layer.columns
    used = chain(start, direction, *(step for step, _ in steps), map(itemgetter(1), knots))
    spend(3 * sum(map(len, map(columns.get, used, repeat(())))), longest)
    times: list[Q] = []
    bends: list[Vector] = []
    for time, neuron, change in sorted(knots, key=itemgetter(0)):
        bend = {row: weight * change for row, _, weight in columns.get(neuron, ())}
        if times and time == times[-1]:
            bends[-1] = moved(bends[-1], 1, bend)
        else:
            times.append(time)
            bends.append(bend)
    steps = [(image, count) for step, count in steps if (image := layer.linear(step))]
    return Path(Family(mass, layer.linear(start), layer.linear(direction), steps), times, bends, longest)


def _paths(families: Sequence[Family], rest: Sequence[Q], layer: Layer) -> Iterator[Path]:
    """Each family through one ReLU and the layer after it."""
    tried = 0
    for whole in families:
        vectors = [whole.start, whole.direction, *(step for step, _ in whole.steps)]
        longest = longest_bits([whole.mass, *chain.from_iterable(vector.values() for vector in vectors)])
        within(longest, MAX_BITS, "bits in a neuron's value")
        pending = [whole]
        while pending:
            within(tried := tried + 1, MAX_FAMILIES, "families of segments")
            spend(200)
            spend(8 * sum(map(len, vectors)), longest)
            outcome = _rectify(pending.pop(), rest)
            if isinstance(outcome, list):
                pending += outcome
            else:
                yield _apply(outcome, layer, longest + layer.bits)


def _segments(path: Path) -> Iterator[Family]:
    (mass, start, slope, steps), times, bends, longest = path
    if not times:
        yield path.family
        return
    for (begin, end), bend in zip(pairwise([ZERO, *times, ONE]), [{}, *bends], strict=True):
        spend(100)
        spend(4 * (len(start) + len(slope) + len(bend)), max(longest, bits(end)))
        slope = moved(slope, 1, bend)
        direction = scaled(slope, end - begin)
        yield Family(mass * (end - begin), start, direction, steps)
        if end != 1:
            start = moved(start, 1, direction)


def _strand(path: Path, rest: Sequence[Q]) -> Strand:
    (mass, start, direction, steps), times = path.family, [ZERO, *path.times, ONE]
    spend(3 * (len(times) + len(steps)) * len(rest), max(path.longest, longest_bits(times)))
    durations = [end - begin for begin, end in pairwise(times)]
    coordinates = []
    for row, resting in enumerate(rest):
        slopes = accumulate(bend.get(row, ZERO) for bend in [direction, *path.bends])
        coordinates.append(list(accumulate(map(mul, slopes, durations), initial=resting + start.get(row, ZERO))))
    shifts = [(tuple(step.get(row, ZERO) for row in range(len(rest))), count) for step, count in steps]
    return Strand(mass, times, coordinates, shifts)


def _gathered(paths: Iterable[Path]) -> list[Family]:
    """All segments, refused as soon as they are too many to hold."""
    families, numbers = [], 0
    for path in paths:
        for family in _segments(path):
            families.append(family)
            within(len(families), MAX_FAMILIES, "families of segments")
            within(numbers := numbers + len(family.start) + len(family.direction), MAX_VERTICES, "vertices")
    return families


def _pushed(paths: Iterable[Path], stages: Sequence[Stage], *, whole: bool) -> Iterator[Path]:
    """Through the remaining layers. Many families that have not folded yet go in batches, to bound the memory."""
    settled = 1  # the number of families when a merge last succeeded
    for index in tracked(range(len(stages)), "Layers") if whole else range(len(stages)):
        families = _gathered(paths)
        if whole and len(families) > 2 * BATCH and not any(family.steps for family in families):
            for first in tracked(range(0, len(families), BATCH), "Batches of segments"):
                batch = [Path(family, [], []) for family in families[first : first + BATCH]]
                yield from _pushed(batch, stages[index:], whole=False)
            return
        if len(families) > settled and len(fewer := merged(families)) < len(families):
            families, settled = fewer, len(fewer)
        paths = _paths(families, *stages[index])
    yield from paths


def trace(network: Network, start: Sequence[Q], end: Sequence[Q]) -> list[Strand]:
    """The law of the network's output when its input is uniform on the segment from `start` to `end`."""
    first, *later = network.layers
    rest, stages = first(start), []
    for layer in later:
        stages.append((rest, layer))
        rest = layer(relu(rest))
    direction = first.linear(moved(dict(enumerate(end)), -1, dict(enumerate(start))))
    strands, numbers = [], 0
    for path in _pushed([Path(Family(ONE, {}, direction, []), [], [])], stages, whole=True):
        within(numbers := numbers + (len(path.times) + 2) * len(rest), MAX_VERTICES, "vertices")
        strands.append(_strand(path, rest))
        within(len(strands), MAX_FAMILIES, "families of segments")
    return strands
