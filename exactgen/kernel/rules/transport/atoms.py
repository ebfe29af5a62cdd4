"""The difference of two laws on points. W1 depends on nothing else, so shared mass cancels."""

from math import gcd, lcm
from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers, length, times
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import room_for, spend


class Difference(NamedTuple):
    """The distinct points in lexicographic order, and their signed masses over `total`.

    It does not depend on how, or in which order, the laws were written: each axis is moved to start at 0,
    the denominator is then the least one, and the first mass that is not 0 is positive.
    """

    points: Integers
    denominator: int
    masses: Integers
    total: int


def difference(first: Points, second: Points) -> Difference:
    laws = (first, second)
    denominator, total = lcm(*(law.integers[1] for law in laws)), lcm(first.total, second.total)
    longest = max(length(law.integers[0]) for law in laws)
    size = max(longest + denominator.bit_length(), total.bit_length())
    spend(32 * (first.coordinates.size + second.coordinates.size), size)
    room_for(3 * (first.coordinates.size + second.coordinates.size), size)
    kind = np.int64 if longest + denominator.bit_length() < 62 else object
    points = np.concatenate([times(law.integers[0], denominator // law.integers[1]).astype(kind) for law in laws])
    masses = np.concatenate(
        [law.weights.astype(object) * (sign * total // law.total) for law, sign in ((first, 1), (second, -1))]
    )
    if kind is object:  # lists are compared only as far as their first difference
        order = np.array(sorted(range(len(points)), key=points.tolist().__getitem__))
    else:
        order = np.lexsort(points.T[::-1])
    points = points[order] - points.min(axis=0)
    starts = np.flatnonzero([True, *(points[1:] != points[:-1]).any(axis=1).tolist()])
    points = points[starts].astype(object)
    common = gcd(denominator, *points.flat)
    masses = np.add.reduceat(masses[order], starts)
    is_swapped = next((mass < 0 for mass in masses if mass), False)
    points = points // common if common > 1 else points
    return Difference(points, denominator // common, -masses if is_swapped else masses, total)
