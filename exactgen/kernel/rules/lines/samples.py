"""Point sets on a line, kept in arrays. Floats are sorted and compared, which is exact, and summed by `sums`."""

from itertools import pairwise
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.arrays import block_sums, length, times
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.geometry.profiles import Profile
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import room_for, spend
from exactgen.kernel.rules.lines.weighted import weighted_distance


def on_one_scale(first: Points, second: Points) -> tuple[NDArray[Any], NDArray[Any], int]:
    """Both sets of coordinates over one denominator: floats if both are, and integers otherwise."""
    if first.coordinates.dtype == second.coordinates.dtype == np.float64 and first.denominator == second.denominator:
        return first.coordinates, second.coordinates, first.denominator
    (xs, p), (ys, q) = first.integers, second.integers
    common = lcm(p, q)
    return times(xs, common // p), times(ys, common // q), common


def signed_masses(first: Points, second: Points) -> tuple[NDArray[Any], int]:
    """The first law's masses, then minus the second's, over a denominator that bounds every sum of them."""
    whole = lcm(first.total, second.total)
    room_for(len(first.weights) + len(second.weights), whole.bit_length())
    masses = np.concatenate([times(first.weights, whole // first.total), times(second.weights, -whole // second.total)])
    return masses.astype(np.int64 if whole < 1 << 62 else object, copy=False), whole


def _order(values: NDArray[Any]) -> NDArray[np.intp]:
    """Long integers are sorted by their leading bits, and compared in full only where those tie."""
    if values.dtype != object:
        return np.argsort(values)
    size = length(values)
    spend(10 * len(values), size)
    leading = (values >> max(size - 62, 0)).astype(np.int64)
    order = np.argsort(leading)
    ties = np.flatnonzero(np.diff(leading[order]) == 0)
    tied = np.union1d(ties, ties + 1)
    order[tied] = order[tied][np.argsort(values[order[tied]], kind="stable")]
    return order


def _as_floats(law: Points) -> NDArray[np.float64] | None:
    if law.float_weights is not None:
        return law.float_weights
    return law.weights.astype(np.float64) if law.total < 1 << 53 else None


def sample_distance(first: Points, second: Points) -> Q:
    """W1 = Σ |D_k|·(z_{k+1} − z_k) = Σ (|D_{k−1}| − |D_k|)·z_k, with z all the points in order and D = F − G."""
    xs, ys, denominator = on_one_scale(first, second)
    spend(len(xs) + len(ys))
    if (first.float_weights is not None or second.float_weights is not None) and object not in (xs.dtype, ys.dtype):
        us, vs = _as_floats(first), _as_floats(second)
        if us is not None and vs is not None and (found := weighted_distance(xs[:, 0], us, ys[:, 0], vs)) is not None:
            return found / denominator
    if first.is_weighted or second.is_weighted or object in (xs.dtype, ys.dtype):
        order = _order(places := np.concatenate([xs[:, 0], ys[:, 0]]))
    else:  # a stable sort merges two sorted runs in one pass
        order = np.argsort(places := np.concatenate([np.sort(xs[:, 0]), np.sort(ys[:, 0])]), kind="stable")
    steps, whole = signed_masses(first, second)
    changes = np.diff(np.abs(np.cumsum(steps[order])), prepend=0)
    if places.dtype == object:  # long integers are much quicker to read in the order in which they were made
        changes[order] = changes.copy()
    else:
        places = places[order]
    return -block_sums(changes, places, [0])[0] / (whole * denominator)


def _blocks(places: NDArray[Any], denominator: int, levels: NDArray[Any], against: Profile) -> list[int]:
    """Where each block starts. Over a block of several points, `against` stays above or below all their levels."""
    total = int(levels[-1])

    def height(index: int) -> Q:
        return against.at(Q(places.item(index)) / denominator) * total

    starts, end = [], len(places) - 1
    waiting = [(0, end, height(0), height(end))]  # first, last, at most F at the first, at least F at the last
    while waiting:
        first, last, low, high = waiting.pop()
        if first == last or low >= int(levels[last + 1]) or high <= int(levels[first]):
            starts.append(first)
        else:
            middle = (first + last) // 2
            between = height(middle)
            waiting += [(middle + 1, last, between, high), (first, middle, low, between)]
    return starts


def in_order(law: Points) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The places and the weights from left to right, and the weight before each place and after the last."""
    room_for(len(law.weights), law.total.bit_length())
    spend(len(law.weights), law.total.bit_length())
    order = _order(law.coordinates[:, 0])
    places, weights = law.coordinates[order, 0], law.weights[order]
    return places, weights, np.concatenate([np.zeros(1, dtype=weights.dtype), np.cumsum(weights)])


def atom_profile(law: Points, against: Profile | None = None) -> Profile:
    """The law itself; or, given a probability law, one with fewer atoms at the same W1 distance from it.

    Gathering a block at its mean keeps ∫G over the block, and keeps G within the block's levels. So if F lies on
    one side of all those levels there, ∫|F − G| does not change.
    """
    places, weights, running = in_order(law)
    starts = list(range(len(places))) if against is None else _blocks(places, law.denominator, running, against)
    spend(20 * len(starts), law.denominator.bit_length() + law.total.bit_length())
    levels, knots, heights = running[[*starts, -1]].tolist(), [], []
    for moment, (before, after) in zip(block_sums(weights, places, starts), pairwise(levels), strict=True):
        if before < after:
            knots += [moment / ((after - before) * law.denominator)] * 2
            heights += [Q(before, law.total), Q(after, law.total)]
    return Profile(knots, heights)
