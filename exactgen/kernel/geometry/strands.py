"""Strands: a polyline together with a lattice of its translates.

point(t, k) = path(t) + Σ k_i·r_i        t uniform on [0, 1], each k_i uniform on 0..m_i − 1
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise, product
from math import prod

from gmpy2 import cmp

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, bits, longest_bits
from exactgen.kernel.geometry.polylines import Polyline
from exactgen.kernel.geometry.rescaled import Rescaled
from exactgen.kernel.limits import MAX_VERTICES, spend, within

Step = tuple[tuple[Q, ...], int]  # (r, m)


@dataclass(frozen=True)
class Strand:
    mass: Q  # of all translates together
    times: Sequence[Q]  # strictly increasing, from 0 to 1
    coordinates: Sequence[Sequence[Q]]  # coordinates[axis][i] is the path at times[i]; linear between
    steps: Sequence[Step]

    @property
    def copies(self) -> int:
        return prod(count for _, count in self.steps)

    @property
    def size(self) -> int:
        return len(self.times) * len(self.coordinates)

    @cached_property
    def longest(self) -> int:
        """The bits in the longest coordinate of a vertex or of a step's whole reach, give or take a factor of 2."""
        reaches = [count * x for step, count in self.steps for x in step]
        return max(map(longest_bits, (*self.coordinates, reaches)))

    def pay(self, operations: int) -> None:
        """Charge the work budget for that many operations on each number of the path."""
        spend(operations * self.size, self.longest)

    def segments(self) -> Iterator[tuple[Q, tuple[Q, ...], tuple[Q, ...]]]:
        """Each piece of the path: its mass with all its translates, and its two ends."""
        vertices = pairwise(zip(*self.coordinates, strict=True))
        for (start, end), (a, b) in zip(pairwise(self.times), vertices, strict=True):
            yield self.mass * (end - start), a, b

    def span(self, axis: int) -> tuple[Q, Q]:
        """The least and greatest value of one coordinate."""
        spend(2 * (len(self.times) + len(self.steps)), self.longest)
        reaches = [(count - 1) * step[axis] for step, count in self.steps]
        return (
            min(self.coordinates[axis]) + sum(reach for reach in reaches if reach < 0),
            max(self.coordinates[axis]) + sum(reach for reach in reaches if reach > 0),
        )

    def mean(self, axis: int) -> Q:
        spend(6 * (len(self.times) + len(self.steps)), self.longest)
        pieces = zip(pairwise(self.times), pairwise(self.coordinates[axis]), strict=True)
        doubled = sum(((end - start) * (a + b) for (start, end), (a, b) in pieces), ZERO)
        return (doubled + sum((count - 1) * step[axis] for step, count in self.steps)) / 2

    def length(self) -> Q:
        """The l1 length of all translates together."""
        self.pay(3)
        return self.copies * sum(map(variation, self.coordinates), ZERO)

    def monotone_runs(self, everywhere: bool = False) -> Iterator["Strand"]:
        """Cut wherever the last coordinate, or any, turns, starts or stops; each run is oriented upward."""
        spend(self.size, max(bits(values[len(values) // 2]) for values in self.coordinates))
        *across, heights = self.coordinates
        turning = [xs for xs in across if everywhere and not (isinstance(xs, Rescaled) and xs.base is self.times)]
        first, watched = 0, [*turning, heights]
        for (*_, direction), run in groupby(zip(*(map(cmp, values[1:], values) for values in watched), strict=True)):
            last = first + len(list(run))
            times, order = self.times[first : last + 1], direction or 1
            start, duration = times[::order][0], times[-1] - times[0]
            if start != 0 or duration != 1:
                times = Rescaled(times[::order], order / duration, -start * order / duration)
            coordinates = [values[first : last + 1][::order] for values in self.coordinates]
            yield Strand(self.mass * duration, times, coordinates, self.steps)
            first = last

    def cut_at(self, axis: int, value: Q) -> list["Strand"]:
        """Before and after the path passes this value of a strictly monotone coordinate."""
        self.pay(4)
        xs, times = self.coordinates[axis], self.times
        order = 1 if xs[0] < xs[-1] else -1
        time = Polyline(xs[::order], times[::order])(value)
        before, after = bisect_left(times, time), bisect_right(times, time)
        head = [[*values[:before], Polyline(times, values)(time)] for values in self.coordinates]
        tail = [[start[-1], *values[after:]] for start, values in zip(head, self.coordinates, strict=True)]
        return [
            Strand(self.mass * time, [*(t / time for t in times[:before]), ONE], head, self.steps),
            Strand(self.mass * (1 - time), [ZERO, *((t - time) / (1 - time) for t in times[after:])], tail, self.steps),
        ]

    def cut_step(self, index: int, drift: Q, low: Q, high: Q) -> list["Strand"]:
        """Cut the range of one step, as `settling_ranges` does."""
        self.pay(3)
        (step, count), parts = self.steps[index], []
        for first, number in settling_ranges(count, drift, low, high):
            path = [[x + first * by for x in values] for values, by in zip(self.coordinates, step, strict=True)]
            steps = [*self.steps[:index], *[(step, number)] * (number > 1), *self.steps[index + 1 :]]
            parts.append(Strand(self.mass * Q(number, count), self.times, path, steps))
        return parts

    def unfolded(self, keep: Sequence[int] = ()) -> Iterator["Strand"]:
        """The translates one by one, except along the steps whose indices are in `keep`."""
        listed = [step for index, step in enumerate(self.steps) if index not in keep]
        if not listed:
            yield self
            return
        copies = prod(count for _, count in listed)
        within(copies * self.size, MAX_VERTICES, "pieces to list one by one")
        self.pay(4 * copies)
        spend((100 + 4 * len(listed) * len(self.coordinates)) * copies)
        part = replace(self, mass=self.mass / copies, steps=[self.steps[index] for index in keep])
        for ks in product(*(range(count) for _, count in listed)):
            moved = []
            for axis, values in enumerate(self.coordinates):
                shift = sum(k * step[axis] for k, (step, _) in zip(ks, listed, strict=True))
                moved.append([value + shift for value in values])
            yield replace(part, coordinates=moved)


def settling_ranges(count: int, drift: Q, low: Q, high: Q) -> list[tuple[int, int]]:
    """Two or three ranges (first, number) that make up 0..count − 1; any would be sound.

    A value lies in [low, high] and moves by `drift` with each k. They end where its sign gets settled, or halfway.
    """
    before, after = (-low, high) if drift > 0 else (high, -low)
    cuts = {int(count + (-after // abs(drift))), int(-(-before // abs(drift)))}
    cuts = {cut for cut in cuts if 0 < cut < count} or {count // 2}
    return [(first, end - first) for first, end in pairwise([0, *sorted(cuts), count])]


def variation(values: Sequence[Q]) -> Q:
    return sum((abs(b - a) for a, b in pairwise(values)), ZERO)
