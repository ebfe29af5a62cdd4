"""The exact law of a network along a segment of inputs, without listing its linear pieces.

Families are carried from one layer's pre-activations to the next. Their starts are stored relative to
`rest`, the pre-activations at the segment's first point, so a neuron that a family does not move costs nothing.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import itemgetter, mul
from typing import NamedTuple

from exactgen.kernel.families import Family, merged, moved
from exactgen.kernel.limits import MAX_BITS, MAX_FAMILIES, MAX_VERTICES, spend, within
from exactgen.kernel.numbers import ONE, ZERO, Q, bits
from exactgen.kernel.objects.network import Layer, Network, Vector, relu
from exactgen.kernel.progress import tracked
from exactgen.kernel.strands import Strand


class Rectified(NamedTuple):
    """A family after the ReLU: as `family` near t = 0, with each neuron in `knots` changing slope once."""

    family: Family
    knots: list[tuple[Q, int, Q]]  # time, neuron, change of slope


class Path(NamedTuple):
    """A polyline with translates; rows that are absent stay at rest."""

    mass: Q
    times: list[Q]
    rows: dict[int, list[Q]]
    steps: list[tuple[Vector, int]]


def _split(family: Family, neuron: int, low: Q, high: Q) -> list[Family]:
    """Cut the step that moves the neuron most, where its sign, now anywhere in [low, high], gets settled."""
    reaches = [abs(step.get(neuron, ZERO)) * (count - 1) for step, count in family.steps]
    place = reaches.index(max(reaches))
    step, count = family.steps[place]
    before, after = (-low, high) if step[neuron] > 0 else (high, -low)
    size = abs(step[neuron])
    cuts = {int(count + (-after // size)), int(-(-before // size))}
    cuts = {cut for cut in cuts if 0 < cut < count} or {count // 2}
    parts = []
    for first, end in pairwise([0, *sorted(cuts), count]):
        steps = family.steps[:place] + [(step, end - first)] * (end - first > 1) + family.steps[place + 1 :]
        mass = family.mass * Q(end - first, count)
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
    """Apply the affine layer, sweeping the knots in order and updating each row's slope."""
    (mass, start, direction, steps), knots = rectified
    columns = layer.columns
    used = [*start, *direction, *(i for step, _ in steps for i in step), *map(itemgetter(1), knots)]
    spend(3 * sum(len(columns.get(neuron, ())) for neuron in used), longest)
    times = [ZERO]
    changes: dict[int, Vector] = {row: {0: slope} for row, slope in layer.linear(direction).items()}
    for time, neuron, change in sorted(knots, key=itemgetter(0)):
        if time != times[-1]:
            times.append(time)
        piece = len(times) - 1
        for row, _, weight in columns.get(neuron, ()):
            bends = changes.get(row) or changes.setdefault(row, {})
            bends[piece] = bends.get(piece, ZERO) + weight * change
    times.append(ONE)
    first = layer.linear(start)
    size = len(times) * (len(first) + len(changes))
    within(size, MAX_VERTICES, "vertices")
    spend(3 * size, longest)
    rows = {row: [value] * len(times) for row, value in first.items() if row not in changes}
    durations = [end - begin for begin, end in pairwise(times)]
    for row, bends in changes.items():
        slopes = accumulate(bends.get(piece, ZERO) for piece in range(len(durations)))
        rows[row] = list(accumulate(map(mul, slopes, durations), initial=first.get(row, ZERO)))
    return Path(mass, times, rows, [(layer.linear(step), count) for step, count in steps])


def _paths(families: Sequence[Family], rest: Sequence[Q], layer: Layer, task: str) -> Iterator[Path]:
    """Each family through one ReLU and the layer after it."""
    tried = vertices = 0
    for whole in tracked(families, task):
        pending = [whole]
        while pending:
            family = pending.pop()
            vectors = [family.start, family.direction, *(step for step, _ in family.steps)]
            ends = [vector[pick(vector)] for vector in vectors if vector for pick in (min, max)]
            longest = max(map(bits, [family.mass, *ends]))
            within(longest, MAX_BITS, "bits in a neuron's value")
            within(tried := tried + 1, MAX_FAMILIES, "families of segments")
            spend(200 + 8 * sum(map(len, vectors)), longest)
            outcome = _rectify(family, rest)
            if isinstance(outcome, list):
                pending += outcome
                continue
            path = _apply(outcome, layer, longest + layer.bits)
            within(vertices := vertices + len(path.times) * len(path.rows), MAX_VERTICES, "vertices")
            yield path


def _segments(path: Path) -> Iterator[Family]:
    spend(100 * len(path.times))
    points = (
        {row: values[index] for row, values in path.rows.items() if values[index]} for index in range(len(path.times))
    )
    for (begin, end), (start, stop) in zip(pairwise(path.times), pairwise(points), strict=True):
        yield Family(path.mass * (end - begin), start, moved(stop, -1, start), path.steps)


def _strand(path: Path, rest: Sequence[Q]) -> Strand:
    spend((len(path.times) + len(path.steps)) * len(rest))
    still = [ZERO] * len(path.times)
    coordinates = [path.rows.get(row, still) for row in range(len(rest))]
    return Strand(
        path.mass,
        path.times,
        [[x + shift for x in values] if shift else values for values, shift in zip(coordinates, rest, strict=True)],
        [(tuple(step.get(row, ZERO) for row in range(len(rest))), m) for step, m in path.steps if step],
    )


def trace(network: Network, start: Sequence[Q], end: Sequence[Q]) -> list[Strand]:
    """The law of the network's output when its input is uniform on the segment from `start` to `end`."""
    first, *later = network.layers
    rest = first(start)
    direction = first.linear(moved(dict(enumerate(end)), -1, dict(enumerate(start))))
    paths = [Path(ONE, [ZERO, ONE], {row: [ZERO, slope] for row, slope in direction.items()}, [])]
    for layer in tracked(later, "Pushing the noise through the layers"):
        within(sum(len(path.times) - 1 for path in paths), MAX_FAMILIES, "families of segments")
        families = merged(segment for path in paths for segment in _segments(path))
        paths = list(_paths(families, rest, layer, "Families in this layer"))
        rest = layer(relu(rest))
    within(sum(len(path.times) for path in paths) * len(rest), MAX_VERTICES, "vertices")
    return [_strand(path, rest) for path in paths]
