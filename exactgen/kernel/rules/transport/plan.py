"""Two point sets: any plan bounds W1 from above, and any 1-Lipschitz potential from below."""

import numpy as np

from exactgen.kernel.arithmetic.arrays import dot, lengths
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import room_for, spend
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import between, bounds_w1, either_order
from exactgen.kernel.rules.transport.atoms import difference
from exactgen.kernel.rules.transport.cones import read_potential
from exactgen.kernel.rules.transport.shipments import read_shipments

MAX_PRECISION = 4096  # bits by which the lattice of lengths is finer than that of the points


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    points, denominator, masses, total = difference(*either_order(first, second, Points, Points, witness))
    precision = witness.integer("precision", 0, MAX_PRECISION)
    plan = read_shipments(witness, len(points), len(points))
    span = int(points.max()) << precision
    size = span.bit_length() + int(max(total, plan.masses.max(initial=0))).bit_length()
    spend(8 * (len(points) + len(plan.masses)) * points.shape[1], size + span.bit_length() * (ground == "l2"))
    room_for(3 * points.size + 8 * len(plan.masses), span.bit_length())
    points, unit = points << precision, Q(1, (denominator << precision) * total)

    moves = (axis[plan.tails] - axis[plan.heads] for axis in points.T)  # one axis at a time, to bound the memory
    (diameter,) = lengths(points.max(axis=0)[:, None], ground, round_up=True)
    upper = plan.cost(lengths(moves, ground, round_up=True), masses, diameter)

    sources, sinks = np.flatnonzero(masses > 0), np.flatnonzero(masses < 0)
    cones, ceilings = read_potential(witness, points, span, sinks, ground)
    lower = dot(masses[sources], cones.lowest(points[sources])[0]) + dot(masses[sinks], ceilings)
    return between(lower * unit, upper * unit)
