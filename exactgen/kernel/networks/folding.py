"""The exact law of a network along a segment of inputs, without listing its linear pieces.

Families are carried from one layer's pre-activations to the next. Their starts are stored relative to
`rest`, the pre-activations at the segment's first point, so a neuron that a family does not move costs nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise, repeat
from operator import itemgetter, mul
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, bits, longest_bits
from exactgen.kernel.geometry.polylines import differences
from exactgen.kernel.geometry.rescaled import Rescaled
from exactgen.kernel.geometry.strands import Strand, settling_ranges
from exactgen.kernel.limits import MAX_BITS, MAX_FAMILIES, MAX_VERTICES, spend, within
from exactgen.kernel.networks.families import Family, merged, moved, scaled
from exactgen.kernel.networks.network import Layer, Network, Vector, relu
from exactgen.kernel.networks.stages import Stage, narrowed, passenger
from exactgen.kernel.progress import tracked

BATCH = 16
SMALL = 8  # weights per segment, in a layer that is worth narrowing for each batch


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
    active, knots, stepped = set(), [], below.keys() | above.keys()
    for neuron in start.keys() | direction.keys() | stepped:
        resting = rest[neuron]
        low = high = value = resting + start[neuron] if neuron in start else resting
        if slope := direction.get(neuron, ZERO):
            low, high = (value, value + slope) if slope > ZERO else (value + slope, value)
        if is_stepped := neuron in stepped:
            low, high = low + below.get(neuron, ZERO), high + above.get(neuron, ZERO)
        if is_on := low >= ZERO:
            active.add(neuron)
        elif high > ZERO:
            if is_stepped:
                return _split(family, neuron, low, high)
            knots.append((-value / slope, neuron, abs(slope)))
        if is_on or value > ZERO:
            if change := value - resting if resting > ZERO else value:
                new_start[neuron] = change
            if slope:
                new_direction[neuron] = slope
        elif resting > ZERO:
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
    bend: Vector
    for time, neuron, change in sorted(knots, key=itemgetter(0)):
        if not times or time != times[-1]:
            times.append(time)
            bends.append(bend := {})
        for row, _, weight in columns.get(neuron, ()):
            bend[row] = bend[row] + weight * change if row in bend else weight * change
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
    durations = list(differences(times))
    coordinates: list[Sequence[Q]] = []
    for row, resting in enumerate(rest):
        changes, slope = [bend.get(row, ZERO) for bend in path.bends], direction.get(row, ZERO)
        first, rises = resting + start.get(row, ZERO), map(mul, accumulate(changes, initial=slope), durations)
        coordinates.append(list(accumulate(rises, initial=first)) if any(changes) else Rescaled(times, slope, first))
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
            yield from _in_batches(families, stages[index:])
            return
        if len(families) > settled and len(fewer := merged(families)) < len(families):
            families, settled = fewer, len(fewer)
        paths = _paths(families, *stages[index])
    yield from paths


def _rescaled(path: Path, neuron: int, mass: Q, shift: Q, factor: Q) -> Path:
    """With that neuron's value u, relative to rest, replaced by shift + factor·u. It has no bends."""
    share, start, direction, steps = path.family
    spend(20 * (len(start) + len(steps) + 1), longest := path.longest + bits(mass) + bits(shift) + bits(factor))

    def image(vector: Vector, offset: Q = ZERO) -> Vector:
        return {i: x for i, x in (vector | {neuron: offset + factor * vector.get(neuron, ZERO)}).items() if x}

    family = Family(mass * share, image(start, shift), image(direction), [(image(step), n) for step, n in steps])
    return path._replace(family=family, longest=longest)


def _in_batches(segments: Sequence[Family], stages: Sequence[Stage]) -> Iterator[Path]:
    """Segments that differ only in a passenger, which stays non-negative, fold alike: that is done once for them all.

    The passenger is then replaced by a clock, of which it is an affine function.
    """
    neurons, rest = passenger(stages), stages[0][0]
    folded: dict[object, list[Path]] = {}

    def driver(family: Family) -> tuple[tuple[tuple[int, Q], ...], ...] | None:
        if (
            not neurons
            or family.direction.get(seat := neurons[0], 0) <= 0
            or rest[seat] + family.start.get(seat, 0) < 0
        ):
            return None
        return tuple(tuple(sorted(entry for entry in v.items() if entry[0] != seat)) for v in family[1:3])

    for first in tracked(range(0, len(segments), BATCH), "Batches of segments"):
        batch = segments[first : first + BATCH]
        drivers = list(map(driver, batch))
        # Neighbours of equal mass may merge with each other, which saves more.
        if None in drivers or len({*folded, *drivers}) > 2 or any(a.mass == b.mass for a, b in pairwise(batch)):
            yield from _pushed([Path(family, [], []) for family in batch], stages, whole=False)
            continue
        paths, (seat, *_, last), length = [], neurons, len(neurons) - 1
        for (mass, start, direction, _), key in zip(batch, drivers, strict=True):
            if key not in folded:
                clocked = Family(ONE, {i: x for i, x in start.items() if i != seat}, direction | {seat: ONE}, [])
                folded[key] = list(_pushed([Path(clocked, [], [])], stages[:length], whole=False))
            paths += [_rescaled(path, last, mass, start.get(seat, ZERO), direction[seat]) for path in folded[key]]
            within(len(paths), MAX_FAMILIES, "families of segments")
        later = narrowed(_gathered(paths), stages[length:], SMALL * len(segments))
        yield from _pushed(paths, later, whole=False)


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
