"""The mass of a closed box under a strand, without listing its translates.

On one segment the point is affine in (t, k), so each face of the box is an inequality c + a·t + Σ b_i·k_i ≥ 0.
A range of k is cut where an inequality becomes always true or always false; when a single k_i is left, the admissible
length of t is linear in it between known places, and sums like an arithmetic series.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from math import ceil, floor
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, bits
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.limits import spend


class Face(NamedTuple):
    """The closed half-space sign·(y[axis] − end) ≥ 0."""

    axis: int
    sign: int
    end: Q


def faces_of(box: Sequence[tuple[Q | None, Q | None]]) -> list[Face]:
    ends = ((axis, sign, end) for axis, pair in enumerate(box) for sign, end in zip((1, -1), pair, strict=True))
    return [Face(axis, sign, end) for axis, sign, end in ends if end is not None]


class _Inequality(NamedTuple):
    constant: Q
    slope: Q  # in t
    rates: Sequence[Q]  # in each k_i

    def extremes(self, ranges: Sequence[range]) -> tuple[Q, Q]:
        terms = [
            (ZERO, self.slope),
            *((b * ks.start, b * (ks.stop - 1)) for b, ks in zip(self.rates, ranges, strict=True)),
        ]
        return sum(map(min, terms), self.constant), sum(map(max, terms), self.constant)


def _length(lines: Sequence[tuple[Q, Q, Q]], k: int) -> Q:
    """The length of the t in [0, 1] with c + a·t + b·k ≥ 0 for each (c, a, b)."""
    low, high = ZERO, ONE
    for constant, slope, rate in lines:
        value = constant + rate * k
        if slope > 0:
            low = max(low, -value / slope)
        elif slope < 0:
            high = min(high, -value / slope)
        elif value < 0:
            return ZERO
    return max(high - low, ZERO)


def _average_length(lines: Sequence[tuple[Q, Q, Q]], ks: range) -> Q:
    """The mean of `_length` over the range. It is linear between the k at which two of the lines meet."""
    cuts = {ks.start, ks.stop}
    for (c, a, b), (d, e, f) in combinations([*lines, (ZERO, ONE, ZERO), (ONE, -ONE, ZERO)], 2):
        if b * e != f * a:
            meeting = floor((d * a - c * e) / (b * e - f * a))
            cuts |= {k for k in (meeting, meeting + 1) if ks.start < k < ks.stop}
    runs = pairwise(sorted(cuts))
    doubled = sum(((stop - k) * (_length(lines, k) + _length(lines, stop - 1)) for k, stop in runs), ZERO)
    return doubled / (2 * (ks.stop - ks.start))


def _cuts(inequality: _Inequality, ranges: Sequence[range], place: int) -> list[int]:
    """Where to cut one range so that the inequality is settled on its outer parts; failing that, its middle."""
    low, high = inequality.extremes(ranges)
    rate, ks = inequality.rates[place], ranges[place]
    before, after = (-low, high) if rate > 0 else (high, -low)
    cuts = {ks.stop - ceil(after / abs(rate)), ks.start + ceil(before / abs(rate))}
    return sorted(k for k in cuts if ks.start < k < ks.stop) or [(ks.start + ks.stop) // 2]


def _shares(inequalities: Sequence[_Inequality], counts: Sequence[int]) -> Iterator[Q]:
    """Terms whose sum is the chance that all the inequalities hold."""
    longest = max(bits(each.constant) for each in inequalities) + sum(count.bit_length() for count in counts)
    pending = [(ONE, inequalities, [range(count) for count in counts])]
    while pending:
        share, undecided, ranges = pending.pop()
        spend(40 * len(undecided) * (len(ranges) + 1), longest)
        extremes = [each.extremes(ranges) for each in undecided]
        if any(high < 0 for _, high in extremes):
            continue
        undecided = [each for each, (low, _) in zip(undecided, extremes, strict=True) if low < 0]
        reaches = [
            (abs(each.rates[place]) * (ks.stop - ks.start - 1), place, each)
            for each in undecided
            for place, ks in enumerate(ranges)
            if each.rates[place] and ks.stop - ks.start > 1
        ]
        _, place, widest = max(reaches, default=(ZERO, -1, None))
        if widest and any(other != place for _, other, _ in reaches):
            whole = ranges[place]
            for start, stop in pairwise([whole.start, *_cuts(widest, ranges, place), whole.stop]):
                part = [*ranges[:place], range(start, stop), *ranges[place + 1 :]]
                pending.append((share * Q(stop - start, whole.stop - whole.start), undecided, part))
            continue
        spend(20 * (len(undecided) + 2) ** 3, longest)
        lines = []
        for constant, slope, rates in undecided:
            fixed = (
                rate * ks.start for index, (rate, ks) in enumerate(zip(rates, ranges, strict=True)) if index != place
            )
            lines.append((sum(fixed, constant), slope, rates[place] if widest else ZERO))
        yield share * _average_length(lines, ranges[place] if widest else range(1))


def masses_within(strand: Strand, faces: Sequence[Face]) -> Iterator[Q]:
    """Terms whose sum is the strand's mass in all the half-spaces."""
    strand.pay(4)
    crossing = []
    for face in faces:
        low, high = sorted(face.sign * (end - face.end) for end in strand.span(face.axis))
        if high < 0:
            return
        if low < 0:
            crossing.append(face)
    if not crossing:
        yield strand.mass
        return
    counts = [count for _, count in strand.steps]
    rates = [[sign * step[axis] for step, _ in strand.steps] for axis, sign, _ in crossing]
    for index, (start, stop) in enumerate(pairwise(strand.times)):
        inequalities = []
        for (axis, sign, end), rate in zip(crossing, rates, strict=True):
            here, there = strand.coordinates[axis][index : index + 2]
            inequalities.append(_Inequality(sign * (here - end), sign * (there - here), rate))
        yield from (strand.mass * (stop - start) * share for share in _shares(inequalities, counts))
