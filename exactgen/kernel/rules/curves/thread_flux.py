"""An upper bound on W1 from the mass that crosses each thread in each row. What crosses the lines follows from it.

Across a gap, the sideways flow α is linear. The upward flow is spread in proportion to |α|, so that the flow keeps one
direction on each side of α's root, and their costs add as the legs of a right triangle.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gmpy2 import isqrt

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, bits, round_up
from exactgen.kernel.geometry.profiles import mean_size
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.curves.thread_potential import SUM_UNIT
from exactgen.kernel.rules.curves.threads import Mesh, read_mesh
from exactgen.kernel.rules.distances import bounds_w1

FLOW_UNIT = Q(1, 1 << 48)
_SQUARE_UNIT = (2 * SUM_UNIT) ** 2


Shape = tuple[Q, Q]  # the two ends of a linear function whose absolute value is a probability density on [0, 1]
_EVEN, _VEE, _VEE_TO_EVEN = (ONE, ONE), (Q(2), Q(-2)), Q(1, 12)


class _Edge(NamedTuple):
    """The flow at the bottom or the top of a trapezoid."""

    width: Q
    rising: Q  # the mass that goes up through it
    size: Q  # the mean of |α|
    shape: Shape  # α over that mean: how the upward flow is spread
    unevenness: Q  # at least W1 from that spread to the even one


def _apart(one: Shape, other: Shape) -> Q:
    """At least W1 between two spreads: it is at most ∫|their difference|·|ξ − 1/2| dξ."""
    (a, b), (c, d) = one, other
    return min(abs(a - c) + abs(b - d), abs(a + c) + abs(b + d)) / 8


def _edge(width: Q, rising: Q, left: Q, right: Q) -> _Edge:
    shape = (left / size, right / size) if (size := mean_size(left, right)) else _EVEN
    return _Edge(width, rising, size, shape, min(_apart(shape, _EVEN), _apart(shape, _VEE) + _VEE_TO_EVEN))


def _respreading(one: _Edge, other: _Edge) -> Q:
    """At least the cost of the sideways flow that changes one spread of the upward flow to the other."""
    less, more = (one, other) if abs(one.rising) < abs(other.rising) else (other, one)
    apart = min(_apart(one.shape, other.shape), one.unevenness + other.unevenness)
    return max(one.width, other.width) * (abs(one.rising - other.rising) * more.unevenness + abs(less.rising) * apart)


def _half(edge: _Edge, other: Q, height: Q) -> int:
    """At least the cost of the flow that fades from this edge to the other, of that width, in units of SUM_UNIT."""
    mean_square = (2 * edge.width**2 + (edge.width + other) ** 2) / 6  # of the width, weighted by what has not faded
    return int(isqrt((edge.size**2 * mean_square + (edge.rising * height) ** 2) // _SQUARE_UNIT)) + 1


def _units(before: _Edge, bottom: _Edge, top: _Edge, height: Q, lean: Q) -> int:
    """At least the cost of one trapezoid and of the line below it."""
    rest = lean * (abs(bottom.rising) + abs(top.rising)) / 2 + _respreading(before, bottom) + _respreading(bottom, top)
    return _half(bottom, top.width, height) + _half(top, bottom.width, height) + int(rest // SUM_UNIT) + 1


def _costs(mesh: Mesh, flows: Sequence[Sequence[int]]) -> Iterator[int]:
    """Row by row. In the top row all that is left goes sideways, and nothing passes the last thread."""
    below = [_edge(right - left, ZERO, ZERO, ZERO) for left, right in pairwise(mesh.xs[0])]
    for j, (low, high) in enumerate(pairwise(mesh.heights)):
        height, masses, arriving, tilt, units = high - low, mesh.masses[j], ZERO, ZERO, 0
        leans = [b - a for a, b in zip(mesh.xs[j], mesh.xs[j + 1], strict=True)]
        for i, (before, density) in enumerate(zip(below, mesh.densities[j], strict=True)):
            widening, is_last = leans[i + 1] - leans[i], i + 1 == len(below)
            entering, taken = arriving + masses[i], density * height * (before.width + widening / 2)
            if j == len(flows):
                arriving = entering + before.rising - taken
            else:
                arriving = -masses[-1] if is_last else flows[j][i] * FLOW_UNIT
            spend(40, bits(before.rising) + bits(arriving))  # these sums gather denominators
            earlier, tilt = tilt, tilt + density * height * widening / 2  # α is that much more at the bottom
            bottom = _edge(before.width, before.rising, entering + earlier, arriving + tilt)
            rising = before.rising + entering - taken - arriving
            below[i] = top = _edge(before.width + widening, rising, entering - earlier, arriving - tilt)
            units += _units(before, bottom, top, height, max(abs(leans[i]), abs(leans[i + 1])))
        yield units


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    mesh = read_mesh(first, second, ground, witness)
    rows, gaps = len(mesh.masses), len(mesh.xs[0]) - 1
    flows = witness.int64s("flows", (rows - 1) * (gaps - 1)).reshape(rows - 1, gaps - 1)
    spend(260 * rows * gaps, mesh.longest)
    return Enclosure(ZERO, round_up(sum(_costs(mesh, flows.tolist())) * SUM_UNIT + mesh.moved))
