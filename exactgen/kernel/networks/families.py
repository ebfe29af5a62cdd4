"""Families of parallel segments, and the merging that keeps their number small.

    point(t, k) = start + t·direction + Σ k_i·r_i     t uniform on [0, 1], each k_i uniform on 0..m_i − 1

Nothing here changes the law of a mixture of families; it only changes how that law is written.
"""

from collections.abc import Iterable
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.network import Vector

CROWD = 64


class Family(NamedTuple):
    mass: Q
    start: Vector
    direction: Vector
    steps: list[tuple[Vector, int]]


def moved(vector: Vector, factor: Q | int, by: Vector) -> Vector:
    """vector + factor·by."""
    result = dict(vector)
    for index, value in (by if factor == 1 else scaled(by, factor)).items():
        if entry := result.pop(index) + value if index in result else value:
            result[index] = entry
    return result


def scaled(vector: Vector, factor: Q | int) -> Vector:
    if factor == -1:
        return {index: -value for index, value in vector.items()}
    return {index: factor * value for index, value in vector.items()}


def _leading(vector: Vector) -> tuple[int, Q]:
    index = min(vector)
    return index, vector[index]


def normalised(family: Family) -> Family:
    """Point every vector forward, drop idle steps, and fuse (r, m) with (m·r, m') into (r, m·m')."""
    mass, start, direction, steps = family
    if direction and _leading(direction)[1] < 0:
        start, direction = moved(start, 1, direction), scaled(direction, -1)
    forward = []
    for step, count in steps:
        if step and count > 1:
            if _leading(step)[1] < 0:
                start, step = moved(start, count - 1, step), scaled(step, -1)
            forward.append((step, count))
    if len(forward) < 2:
        return Family(mass, start, direction, forward)
    spend(len(forward) * sum(len(step) for step, _ in forward))
    fused: list[tuple[Vector, int]] = []
    for step, count in sorted(forward, key=lambda entry: _leading(entry[0])):
        for place, (shorter, times) in enumerate(fused):
            if step.keys() == shorter.keys() and all(step[i] == times * shorter[i] for i in step):
                fused[place] = (shorter, times * count)
                break
        else:
            fused.append((step, count))
    return Family(mass, start, direction, fused)


def _translates(families: Iterable[Family]) -> list[list[Family]]:
    """Group the families that differ only in their start."""
    buckets: dict[tuple[object, ...], list[list[Family]]] = {}
    for family in families:
        direction = family.direction
        fingerprint = (family.mass, sum(direction), sum(direction.values()), len(family.steps))
        groups = buckets.setdefault(fingerprint, [])
        spend(len(groups) + 20)
        for group in groups:
            if group[0].direction == direction and group[0].steps == family.steps:
                group.append(family)
                break
        else:
            groups.append([family])
    return [group for groups in buckets.values() for group in groups]


def _paired(group: list[Family]) -> list[Family]:
    """Two translates are one family with a further step, taken twice.

    A fold leaves translates two segments apart. Pairing others too would scramble the lattices, so it waits
    until the group is crowded.
    """
    indices = sorted({index for family in group for index in family.start})
    spend(4 * len(indices) * len(group))
    waiting = sorted(group, key=lambda family: [family.start.get(index, ZERO) for index in indices], reverse=True)
    result = []
    while waiting:
        mass, start, direction, steps = family = waiting.pop()
        if waiting:
            gap = moved(waiting[-1].start, -1, start)
            if len(group) > CROWD or all(abs(x) <= 3 * abs(direction.get(i, ZERO)) for i, x in gap.items()):
                waiting.pop()
                family = normalised(Family(2 * mass, start, direction, [*steps, (gap, 2)]))
        result.append(family)
    return result


def merged(families: Iterable[Family]) -> list[Family]:
    result = [normalised(family) for family in families]
    while len(groups := _translates(result)) < len(result):
        fewer = [family for group in groups for family in (_paired(group) if len(group) > 1 else group)]
        if len(fewer) == len(result):
            break
        result = fewer
    return result
