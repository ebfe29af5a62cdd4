"""A histogram or a network's law against a point set: a plan and a potential between small pieces and the points."""

import numpy as np

from exactgen.kernel.arithmetic.arrays import dot
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import within
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import between, bounds_w1, either_order
from exactgen.kernel.rules.transport.cones import read_potential
from exactgen.kernel.rules.transport.pieces import MAX_ROUNDS, WHOLE, Lattice, rounded_masses
from exactgen.kernel.rules.transport.shipments import read_indices, read_shipments


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    law, atoms = either_order(first, second, Law, Points, witness)  # type: ignore[type-abstract]
    lattice, rounds = Lattice(law, atoms), witness.records("rounds")
    within(len(rounds), MAX_ROUNDS, "rounds of halving")
    pieces, points = lattice.pieces, lattice.points
    for step in rounds:
        with step:
            pieces = pieces.halved(read_indices(step, "halve", len(pieces.masses)))

    plan = read_shipments(witness, len(pieces.masses), len(points))
    cost = dot(plan.masses, pieces.mean_distances(plan.tails, points, plan.heads, ground))
    supplies = np.concatenate([pieces.masses, -rounded_masses(atoms.weights, atoms.total)])
    lost = 2 * WHOLE - int(np.abs(supplies).sum())
    misplaced = lost + plan._replace(heads=plan.heads + len(pieces.masses)).misplaced(supplies)
    upper = (cost + Q(misplaced * law.dimension * lattice.span, 2)) / WHOLE

    sinks = np.flatnonzero(atoms.weights)
    cones, ceilings = read_potential(witness, points, lattice.span, sinks, ground)
    lower = dot(pieces.masses, pieces.mean_potentials(cones)) / WHOLE  # φ ≥ 0, so lost mass would only add
    lower -= dot(atoms.weights[sinks], ceilings) / atoms.total

    rounding = 3 * law.dimension  # on each axis, a piece has moved by under 2 units and a point by under 1
    return between((lower - rounding) * lattice.unit, (upper + rounding) * lattice.unit)
