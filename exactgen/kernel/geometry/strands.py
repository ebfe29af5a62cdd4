"""Strands: a polyline together with a lattice of its translates.

point(t, k) = path(t) + Σ k_i·r_i        t uniform on [0, 1], each k_i uniform on 0..m_i − 1
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise, product
from math import prod

from exactgen.kernel.arithmetic.numbers import ZERO, Q, longest_bits, total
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
        """An upper bound on the l1 length of all translates together."""
        self.pay(3)
        return self.copies * total(variation(values) for values in self.coordinates).upper

    def monotone_runs(self) -> Iterator["Strand"]:
        """Cut wherever the last coordinate turns, starts or stops; each run is oriented upward."""
        self.pay(1)
        first = 0
        for direction, run in groupby((b > a) - (b < a) for a, b in pairwise(self.coordinates[-1])):
            last = first + sum(1 for _ in run)
            times, order = self.times[first : last + 1], direction or 1
            start, duration = times[::order][0], times[-1] - times[0]
            if start != 0 or duration != 1:
                scale = order / duration
                times = [(time - start) * scale for time in times[::order]]
            coordinates = [values[first : last + 1][::order] for values in self.coordinates]
            yield Strand(self.mass * duration, times, coordinates, self.steps)
            first = last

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


def variation(values: Sequence[Q]) -> Q:
    return sum((abs(b - a) for a, b in pairwise(values)), ZERO)
