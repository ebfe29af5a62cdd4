"""A histogram or a network's law against a point set: a plan and a potential between small pieces and the points."""

import numpy as np

from exactgen.kernel.arithmetic.arrays import dot
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.errors import Rejected
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import within
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import between, bounds_w1, either_order
from exactgen.kernel.rules.transport.cones import read_potential
from exactgen.kernel.rules.transport.naming import named_simplices
from exactgen.kernel.rules.transport.pieces import MAX_ROUNDS, WHOLE, Lattice, Pieces, rounded_masses
from exactgen.kernel.rules.transport.shipments import read_indices, read_shipments
from exactgen.kernel.views import Simplices


def law_and_atoms(first: Law, second: Law, witness: Record) -> tuple[Law, Points]:
    law, atoms = either_order(first, second, Law, Points, witness)  # type: ignore[type-abstract]
    if not (law.offers(Histogram) or law.offers(Simplices)):
        raise Rejected("only a histogram or a piecewise-affine law can be cut into pieces")
    return law, atoms


def cut(law: Law, atoms: Points, witness: Record) -> tuple[Lattice, Pieces]:
    """The law's pieces after the witness's rounds of halving."""
    lattice = Lattice(law.view(Histogram) if law.offers(Histogram) else named_simplices(law, witness), atoms)
    pieces, rounds = lattice.pieces, witness.records("rounds")
    within(len(rounds), MAX_ROUNDS, "rounds of halving")
    for step in rounds:
        with step:
            chosen = read_indices(step, "halve", len(pieces.masses))
            pieces = pieces.halved(chosen, read_indices(step, "across", pieces.cuts, len(chosen)))
    return lattice, pieces


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    law, atoms = law_and_atoms(first, second, witness)
    lattice, pieces = cut(law, atoms, witness)
    points, count, dearest = lattice.points, len(pieces.masses), law.dimension * lattice.span

    plan = read_shipments(witness, count, len(points))
    costs = pieces.mean_distances(plan.tails, points, plan.heads, ground)
    supplies = np.concatenate([pieces.masses, -rounded_masses(atoms.weights, atoms.total)])
    lost = 2 * WHOLE - int(np.abs(supplies).sum())
    upper = (plan._replace(heads=plan.heads + count).cost(costs, supplies, dearest) + Q(lost * dearest, 2)) / WHOLE

    sinks = np.flatnonzero(atoms.weights)
    cones, ceilings = read_potential(witness, points, lattice.span, sinks, ground)
    means = pieces.mean_potentials(cones, witness.choice("nodes", ("corners", "halves")) == "halves")
    lower = dot(pieces.masses, means) / WHOLE  # φ ≥ 0, so lost mass would only add
    lower -= dot(atoms.weights[sinks], ceilings) / atoms.total

    rounding = 3 * law.dimension  # on each axis, a piece has moved by under 2 units and a point by under 1
    return between((lower - rounding) * lattice.unit, (upper + rounding) * lattice.unit)
