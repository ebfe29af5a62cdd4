"""Mixtures of columns: laws that are uniform on a box in all coordinates but the last."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise, product
from typing import NamedTuple

from exactgen.kernel.arithmetic.norms import norm
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, bits, distinct, round_up, total
from exactgen.kernel.geometry.profiles import Profile, area, combined
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import room_for, spend
from exactgen.kernel.objects import Box, Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import bounds_w1, either_order


class Column(NamedTuple):
    base: Box  # every side has positive length
    profile: Profile  # the last coordinate's law, times the column's mass


def histogram_columns(histogram: Histogram) -> list[Column]:
    room_for(histogram.weights.size, 2000 + histogram.total.bit_length())  # a rational takes some 250 bytes here
    spend(5 * histogram.weights.size, histogram.total.bit_length())
    *across, heights = histogram.edges
    knots, unit = list(heights), Q(1, histogram.total)
    rows = histogram.weights.reshape(-1, histogram.shape[-1]).tolist()
    return [
        Column(base, Profile(knots, list(map(unit.__mul__, accumulate(row, initial=0)))))
        for base, row in zip(product(*map(pairwise, across)), rows, strict=True)
    ]


def _overlay(shares: Sequence[tuple[Q, Column]], axis: int = 0) -> Iterator[list[tuple[Q, Profile]]]:
    """Cut the bases into disjoint boxes, and give the terms of the signed sum Σ share·column over each."""
    if axis == len(shares[0][1].base):
        spend(sum(len(column.profile.knots) for _, column in shares), bits(shares[0][0]))
        yield [(share, column.profile) for share, column in shares]
        return
    cuts = distinct(end for _, column in shares for end in column.base[axis])
    slabs: list[list[tuple[Q, Column]]] = [[] for _ in cuts]
    for share, column in shares:
        low, high = column.base[axis]
        covered = range(bisect_left(cuts, low), bisect_left(cuts, high))
        spend(50 * len(covered))
        for index in covered:
            slabs[index].append((share * (cuts[index + 1] - cuts[index]) / (high - low), column))
    for slab in filter(None, slabs):
        yield from _overlay(slab, axis + 1)


def diameter(boxes: Sequence[Box], ground: str) -> Q:
    """At least that of the least box that holds them all."""
    sides = zip(*boxes, strict=True)
    return norm((max(high for _, high in side) - min(low for low, _ in side) for side in sides), ground).upper


def carrying_cost(shares: Sequence[tuple[Q, Column]], ceiling: Q, across: Q) -> Q:
    """Over each box, carry Σ share·column up to the ceiling, at cost ∫|F|, and charge across/2 for what arrives."""
    cost = ZERO
    for terms, equal in groupby(_overlay(shares)):
        difference = combined([profile.scaled(share) for share, profile in terms])
        onward = abs(difference.mass) * (ceiling - difference.knots[-1] + across / 2)
        cost += len(list(equal)) * round_up(total([area(difference).upper, onward]).upper)
    return cost


def transport_cost(first: Sequence[Column], second: Sequence[Column], ground: str) -> Q:
    """An upper bound on W1 between two mixtures, zero if they are the same law.

    What arrives at the ceiling has total zero, so half of its absolute mass moves, by at most the bases' diameter.
    """
    shares = [(ONE, column) for column in first] + [(-ONE, column) for column in second]
    ceiling = max(column.profile.knots[-1] for _, column in shares)
    return carrying_cost(shares, ceiling, diameter([column.base for _, column in shares], ground))


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    """Two histograms, on any grids."""
    a, b = either_order(first, second, Histogram, Histogram, witness)
    return Enclosure(ZERO, transport_cost(histogram_columns(a), histogram_columns(b), ground))
