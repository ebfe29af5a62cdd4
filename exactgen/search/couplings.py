"""The plan and the potentials behind a distance between two point sets, by the points' own numbers."""

from collections import defaultdict
from graphlib import TopologicalSorter
from math import lcm
from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers, lengths, times
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import Undecided
from exactgen.kernel.facts import Fact
from exactgen.kernel.laws.points import Points
from exactgen.kernel.records import Record
from exactgen.kernel.rules.lines.samples import signed_masses
from exactgen.kernel.rules.transport.atoms import difference
from exactgen.kernel.rules.transport.cones import read_potential
from exactgen.kernel.rules.transport.costs import Squares
from exactgen.kernel.rules.transport.shipments import Shipments, read_shipments
from exactgen.search.costs import problem_of
from exactgen.search.transport.trees import overlaps
from exactgen.search.w2.steps import steps_by

_NO_PLAN = "the search ended at a limit before it had a plan"
Parcels = list[tuple[int, int]]  # a point of the first law, and some of its mass


class Potentials(NamedTuple):
    """Whole multiples of the unit, one for each point of either law."""

    first: Integers
    second: Integers
    unit: Q


class _Places:
    """The distinct points of both laws in lexicographic order, as `difference` numbers them."""

    def __init__(self, first: Points, second: Points) -> None:
        common = lcm(first.integers[1], second.integers[1])
        points = np.concatenate([times(law.integers[0], common // law.integers[1]) for law in (first, second)])
        order = np.lexsort(points.T[::-1])
        is_new = np.append(False, (points[order[1:]] != points[order[:-1]]).any(axis=1))
        self.of, self.split = np.cumsum(is_new)[np.argsort(order)], len(first.weights)
        self.masses, self.difference = signed_masses(first, second)[0].astype(object), difference(first, second)
        net = np.zeros(len(self.difference.masses), dtype=object)
        np.add.at(net, self.of, self.masses)
        self.sign = 1 if (net == self.difference.masses).all() else -1

    def potentials(self, floors: Integers, ceilings: Integers, unit: Q) -> Potentials:
        """From bounds on a 1-Lipschitz function at the places, which is high where the difference is positive."""
        low, high = (floors, ceilings) if self.sign > 0 else (-ceilings, -floors)
        return Potentials(low[self.of[: self.split]], -high[self.of[self.split :]], unit)


def _take(parcels: Parcels, mass: int) -> Parcels:
    taken = []
    while mass:
        origin, held = parcels.pop()
        if held > mass:
            parcels.append((origin, held - mass))
        taken.append((origin, min(held, mass)))
        mass -= taken[-1][1]
    return taken


def _followed(places: _Places, flow: Shipments) -> Shipments:
    """Follow each parcel along a flow without cycles. By the triangle inequality, going straight costs no more."""
    held: dict[int, Parcels] = defaultdict(list)
    wanted: dict[int, Parcels] = defaultdict(list)
    onward: dict[int, Parcels] = defaultdict(list)
    order: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(places.of.tolist(), ()))
    for index, (place, mass) in enumerate(zip(places.of.tolist(), places.masses.tolist(), strict=True)):
        if mass:
            (held if mass > 0 else wanted)[place].append((index, abs(mass)))
    for tail, head, mass in zip(*(part.tolist() for part in flow), strict=True):
        tail, head = (tail, head)[:: places.sign]
        order.add(head, tail)
        onward[tail].append((head, mass))
    plan: dict[tuple[int, int], int] = defaultdict(int)
    for place in order.static_order():
        here = held.pop(place, [])
        for index, mass in wanted[place]:
            for origin, part in _take(here, mass):
                plan[origin, index - places.split] += part
        for head, mass in onward[place]:
            held[head] = _take(here, mass) + held[head]  # a place's own mass is used first, and so stays
    pairs = np.array(list(plan))
    return Shipments(pairs[:, 0], pairs[:, 1], np.array(list(plan.values()), dtype=object))


def _in_order(first: Points, second: Points) -> Shipments:
    """On a line, the k-th unit of one law's mass goes to the k-th of the other's."""
    rows, columns = (np.argsort(law.coordinates[:, 0], kind="stable") for law in (first, second))
    supplies, demands = np.split(abs(signed_masses(first, second)[0]), [len(rows)])
    tails, heads, masses = overlaps(supplies[rows].cumsum(), demands[columns].cumsum())
    return Shipments(rows[tails[masses > 0]], columns[heads[masses > 0]], masses[masses > 0])


def _w1_step(fact: Fact, is_upper: bool) -> Record | None:
    """The witness behind one of the bounds. None if the laws are the same."""
    if fact.subject.quantity == "w1" and (steps := list(steps_by(fact, "plan"))):
        best = min(steps, key=lambda step: step.enclosure.upper if is_upper else -step.enclosure.lower)
        return Record(best.witness, "plan")
    if fact.enclosure.upper:
        raise Undecided(_NO_PLAN)
    return None


def plan_behind(fact: Fact, first: Points, second: Points) -> Shipments:
    """Masses are in units of 1/lcm of the two totals."""
    for step in steps_by(fact, "coupling"):
        return read_shipments(Record(step.witness, "plan"), len(first.weights), len(second.weights))
    if first.dimension == 1:
        return _in_order(first, second)
    places, witness = _Places(first, second), _w1_step(fact, is_upper=True)
    count = len(places.difference.points)
    return _followed(places, read_shipments(witness, count, count) if witness else Shipments(*[places.of[:0]] * 3))


def _squared_on_a_line(first: Points, second: Points) -> Potentials:
    """Prices that make each move of the ordered plan the best one for its source."""
    cost, (supplies, demands) = (
        Squares(first, second),
        np.split(abs(signed_masses(first, second)[0]), [len(first.weights)]),
    )
    rows, columns = (np.argsort(law.coordinates[:, 0], kind="stable") for law in (first, second))
    ends = np.append(supplies[rows].cumsum()[:-1], demands[columns].cumsum()[:-1])
    is_down = np.argsort(ends, kind="stable") < len(rows) - 1  # a staircase through every row and column
    tails, heads = rows[np.append(0, is_down.cumsum())], columns[np.append(0, (~is_down).cumsum())]
    costs = cost.at(tails, heads)
    levels = np.append(0, np.where(is_down, 0, np.diff(costs)).cumsum())
    result = Potentials(np.zeros(len(rows), dtype=object), np.zeros(len(columns), dtype=object), cost.unit)
    result.first[tails], result.second[heads] = costs - levels, levels
    return result


def potentials_behind(fact: Fact, first: Points, second: Points) -> Potentials:
    """u_i + v_j is at most the cost of each pair, also where a point has no mass."""
    for step in steps_by(fact, "coupling"):
        problem = problem_of(step.subject.objects, step.subject.options)
        unit = problem.cost.unit
        ours = problem.cost.lowest(np.array([int(Q(price) // unit) for price in step.witness["prices"]], dtype=object))[
            0
        ]
        return Potentials(ours, problem.flipped.lowest(ours)[0], unit)
    if fact.subject.quantity != "w1":
        if first.dimension > 1:
            raise Undecided(_NO_PLAN)
        return _squared_on_a_line(first, second)
    places = _Places(first, second)
    points, denominator, masses, _ = places.difference
    if first.dimension == 1:
        levels = np.append(0, (-np.sign(masses.cumsum()[:-1]) * np.diff(points[:, 0])).cumsum())
        return places.potentials(levels, levels, Q(1, denominator))
    if not (witness := _w1_step(fact, is_upper=False)):
        return places.potentials(masses, masses, Q(1))  # all zero
    ground, precision = witness.text("ground"), witness.integer("precision")
    points = points << precision
    cones = read_potential(witness, points, int(points.max()), places.of[:0], ground)[0]
    floors, best = cones.lowest(points)
    ceilings = cones.heights[best] + lengths((points - cones.apexes[best]).T, ground, round_up=True)
    return places.potentials(floors, ceilings, Q(1, denominator << precision))
