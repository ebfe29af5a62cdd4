"""W1 between a point set and a histogram or a network's law, by halving the pieces that keep the bounds apart."""

from contextlib import suppress
from copy import copy
from dataclasses import replace

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers, lengths
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.facts import Fact, Witness
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.transport.naming import named_simplices
from exactgen.kernel.rules.transport.pieces import MAX_CORNERS, WHOLE, Lattice, Pieces, rounded_masses
from exactgen.kernel.rules.transport.shipments import Shipments
from exactgen.kernel.views import Curve
from exactgen.search.anytime import meanwhile
from exactgen.search.evidence import Evidence
from exactgen.search.halving import halve, nodes_for
from exactgen.search.strips import guess_histogram, guess_strips, strip_evidence
from exactgen.search.transport.solving import is_small_alone, proposals
from exactgen.search.transport.trees import Proposal, corner_arcs, optimal, written

MAX_PIECES = 1 << 20  # made by halving
_FOLDED = 1 << 15  # a curve with more pieces than this is first compared as a histogram
_FEW = 8  # points; with more, the last plan needs compiled code anyway
_MANY = 1 << 12  # pieces; with fewer, the simplex is quicker than Newton's method
_FAR = 1.2  # spacings; where mass goes further, many cones are nearly tied and Newton's steps are short
_VERY_MANY, _CROWD = 1 << 16, 1 << 11  # pieces and points, with which the simplex is slower even then
_BLUR = 2  # a piece is shared among the cones within so many of its unit losses
_ROUGH = 1 / 1024  # mass that may be misplaced on the way to smaller pieces


def semidiscrete_evidence(first: Law, second: Law, ground: str, gap: Q) -> Evidence:
    law, other = (first, second) if second.offers(Points) else (second, first)
    atoms = other.view(Points)
    evidence = Evidence(first, second, ground)
    evidence.add({"rule": "moments"})
    if law.offers(Curve) and not evidence.meets(gap):
        with suppress(LimitExceeded):
            _through_histogram(evidence, law, gap)
    if not evidence.meets(gap):
        with suppress(LimitExceeded):
            parts = law.view(Histogram) if law.offers(Histogram) else named_simplices(law)
            _refine(evidence, Lattice(parts, atoms), atoms, gap)
    return evidence


def _through_histogram(evidence: Evidence, curve: Law, gap: Q) -> None:
    if sum(strand.copies * len(strand.times) for strand in curve.view(Curve).strands) <= _FOLDED or not (
        middle := guess_histogram(curve)
    ):
        return
    ground, near = evidence.ground, strip_evidence(curve, middle, guess_strips(curve, middle), evidence.ground)
    evidence.add_through(
        int(evidence.first is not curve), near, lambda a, b: semidiscrete_evidence(a, b, ground, gap / 2)
    )


def _step(pieces: Pieces, rounds: list[Witness]) -> Witness:
    count, _, dimension = pieces.fine.shape
    return {"rule": "pieces", "rounds": list(rounds), "nodes": nodes_for(pieces.are_boxes, count, dimension)}


def _transport(
    evidence: Evidence, pieces: Pieces, points: Integers, demands: Integers, rounds: list[Witness], gap: Q
) -> tuple[Integers, Witness]:
    """Offer plans between the pieces' centres and the points.

    Returns how far each piece travels, on average, and the last potential with no plan.
    """
    count, centres = len(pieces.masses), pieces.centres
    masses = np.concatenate([pieces.masses, -demands])
    masses[pieces.masses.argmax()] -= masses.sum()
    nodes = np.flatnonzero(masses)
    places, masses = np.concatenate([centres, points])[nodes], masses[nodes]

    def read(proposal: Proposal) -> tuple[Shipments, Integers, Integers]:
        tails, heads, sizes = proposal.shipments(masses)
        forward = masses[tails] > 0
        plan = Shipments(nodes[tails[forward]], nodes[heads[forward]] - count, sizes[forward])
        plan = Shipments(*(part[plan.heads >= 0] for part in plan))
        apexes, heights = proposal.cones(places, masses, evidence.ground)
        return plan, nodes[apexes] - count, heights

    def preview(proposal: Proposal) -> Fact:
        return evidence.derived(_step(pieces, rounds) | written(*read(proposal)))

    is_small = len(points) <= _FEW and is_small_alone(masses)
    exact = [optimal(places, masses, *corner_arcs(masses), evidence.ground)] if is_small else []
    for proposal in exact or proposals(places, masses, evidence.ground, gap / 2, preview):
        plan, apexes, heights = read(proposal)
        evidence.add(_step(pieces, rounds) | written(plan, apexes, heights))
        if evidence.meets(gap):
            break
    moved = plan.masses.astype(float) * lengths((centres[plan.tails] - points[plan.heads]).T, evidence.ground)
    potential = written(Shipments(*(part[:0] for part in plan)), apexes, heights)
    return np.bincount(plan.tails, moved, count) / np.maximum(pieces.masses, 1), potential


def _close_near_miss(
    evidence: Evidence, rounds: list[Witness], pieces: Pieces, most: int, potential: Witness, gap: Q
) -> None:
    """The same potential, averaged over smaller pieces, gives a better lower bound for far less than a new plan."""
    halvings = 1 if evidence.meets(gap * Q(9, 8)) else 2
    if not evidence.meets(gap) and evidence.meets(gap * Q(4, 3)) and len(pieces.masses) << halvings <= most:
        for _ in range(halvings):
            pieces, step = halve(pieces, np.arange(len(pieces.masses)))
            rounds = [*rounds, step]
        evidence.add(_step(pieces, rounds) | potential)


def _spacing(points: Integers) -> float:
    """The mean distance from a point to the fourth nearest other, which is alike for samples and for a grid."""
    from scipy.spatial import KDTree

    distinct = np.unique(points, axis=0)
    return float(KDTree(distinct).query(distinct[:: 1 + len(distinct) // 1024], k=[min(5, len(distinct))])[0].mean())


def _worst(losses: Integers, goal: float, room: int) -> Integers:
    """The pieces to halve next: those above the average, but no more than the goal needs or there is room for."""
    chosen = np.flatnonzero(losses >= min(losses.max(), losses.mean()))
    chosen = chosen[np.argsort(-losses[chosen], kind="stable")]
    needed = int(np.searchsorted(losses[chosen].cumsum() / 3, losses.sum() - goal)) + 1
    return np.sort(chosen[: min(needed, room)])


class _Refinement:
    """The pieces so far, the rounds that made them, and how far each travelled in the last plan."""

    def __init__(self, evidence: Evidence, lattice: Lattice, atoms: Points, gap: Q) -> None:
        self.evidence, self.gap, self.pieces, self.points = evidence, gap, lattice.pieces, lattice.points
        self.demands, self.unit = rounded_masses(atoms.weights, atoms.total), lattice.unit
        self.dearest = atoms.dimension * lattice.span
        self.most = min(MAX_PIECES, MAX_CORNERS // (2 * self.pieces.fine[0].size))
        self.travel: Integers = np.zeros(len(self.pieces.masses))
        self.variances = self.pieces.variances  # kept here, since a round changes only those of the halves
        self.rounds: list[Witness] = []

    def unit_losses(self) -> Integers:
        """About what a unit of mass adds to the gap: second order in the radius, once that is small beside the way."""
        return np.asarray(self.variances / (self.travel + np.sqrt(self.variances) + 1))

    def losses(self) -> Integers:
        return np.asarray(self.pieces.masses / WHOLE * self.unit_losses())

    def loss(self) -> float:
        return float(self.losses().sum())

    def cut(self, goal: float, size: int) -> None:
        """Halve until the losses add up to the goal, or there are so many pieces."""
        size = min(size, self.most)
        while len(losses := self.losses()) < size and losses.sum() > goal:
            chosen = _worst(losses, goal, size - len(losses))
            self._halve(chosen)

    def _halve(self, chosen: Integers) -> None:
        (self.pieces, step), self.travel = halve(self.pieces, chosen), np.append(self.travel, self.travel[chosen])
        halves = np.append(chosen, np.arange(len(self.variances), len(self.travel)))
        self.rounds, self.variances = [*self.rounds, step], np.append(self.variances, self.variances[chosen])
        self.variances[halves] = replace(self.pieces, fine=self.pieces.fine[halves]).variances

    def _lighten(self, mass: int) -> None:
        """Halve the pieces that are heavier, unless they are points."""
        while len(heavy := np.flatnonzero((self.pieces.masses > mass) & (self.variances > 64))):
            if len(self.travel) + len(heavy) > self.most:
                break
            self._halve(heavy)

    def is_over(self) -> bool:
        found, floor = self.evidence.enclosure, 8 * self.points.shape[1] * self.unit  # what the lattice alone leaves
        is_stuck = len(self.travel) >= self.most or found.upper - found.lower < 2 * floor or not self.loss()
        return is_stuck or self.evidence.meets(self.gap)

    def goal(self) -> float:
        """The losses that would meet the gap, to judge by the bounds so far."""
        lower, upper = self.evidence.enclosure.lower, self.evidence.enclosure.upper
        caution = 0.8 if 4 * lower > 3 * upper else 1  # very wide bounds narrow faster than the losses say
        return min(0.8, caution * float(self.gap * upper / (upper - lower))) * self.loss()

    def by_simplex(self) -> Witness:
        """Returns the potential."""
        evidence, pieces = self.evidence, self.pieces
        self.travel, potential = _transport(evidence, pieces, self.points, self.demands, self.rounds, self.gap)
        if len(self.travel) >= len(self.points):  # against more points than pieces, the cones cost more than a new plan
            _close_near_miss(evidence, self.rounds, pieces, self.most, potential, self.gap)
        return potential

    def suits_newton(self) -> bool:
        """Will the gap need many pieces, and several for each point? Losses fall with the square of their size."""
        growth = self.loss() / max(self.goal(), self.loss() / MAX_PIECES)
        needed = min(len(self.travel) * growth ** min(self.points.shape[1] / 2, 8), self.most)
        if self.evidence.ground != "l2" or needed < max(_MANY, 4 * len(self.points)):
            return False
        is_large = needed >= _VERY_MANY and len(self.points) >= _CROWD
        return is_large or float(self.evidence.enclosure.lower / self.unit) < _FAR * _spacing(self.points)

    def by_newton(self, potential: Witness) -> bool:
        """Follow the heights through ever smaller pieces, and ask the kernel only when the gap seems to be met.

        Returns whether that went as far as any method can.
        """
        from exactgen.search.transport.newton import Blurred, apportioned, blurred_plan, gathered, lowest_at

        sinks, dimension = np.flatnonzero(self.demands), self.points.shape[1]
        way = float(self.evidence.enclosure.upper / self.unit)
        apexes, places = gathered(self.points[sinks], self.demands[sinks] / WHOLE, float(self.gap) / 100, way)
        points, demands = self.points[apexes := sinks[apexes]], np.bincount(places, self.demands[sinks] / WHOLE)
        heights, _ = lowest_at(points, self.points[potential["apexes"]], np.array(potential["heights"], dtype=float))

        def checked(plan: Blurred) -> Fact:
            masses = (plan.shares * self.pieces.masses[plan.tails]).astype(np.int64)
            tails, heads, masses = apportioned(plan.tails, plan.heads, masses, places, self.demands[sinks])
            fields = written(Shipments(tails, sinks[heads], masses), apexes, plan.heights.astype(np.int64))
            return self.evidence.derived(_step(self.pieces, self.rounds) | fields)

        goal, size, doubt = self.goal(), max(8 * len(points), 2 * len(self.travel)), 1.02
        self._lighten(WHOLE // (4 * len(points)))
        size = max(size, 3 * len(self.travel) // 2)
        while True:
            self.cut(goal, size)
            count, supplies = len(self.travel), self.pieces.masses / WHOLE
            is_last, blurs = count < size or count >= self.most, _BLUR * self.unit_losses() + 1
            slip = (self.loss() + 1) / 24 / self.dearest if is_last else _ROUGH
            if not (plan := blurred_plan(self.pieces.centres, supplies, blurs, points, demands, heights, slip)):
                return False
            heights, self.travel = (
                plan.heights,
                np.bincount(plan.tails, plan.shares * plan.lengths, count).astype(float),
            )
            by_halves, loss = nodes_for(self.pieces.are_boxes, count, dimension) == "halves", self.loss()
            width = loss * (1.6 - 0.15 * dimension if by_halves else 2.3) + 1  # as measured between the bounds
            allowed = float(self.gap) * ((supplies * self.travel).sum() + loss / 2)
            if is_last and (doubt * width <= allowed or count >= self.most or loss < 8 * dimension):
                found = self.evidence.keep(checked(plan))
                if self.is_over():
                    return True
                doubt = max(1.05 * doubt, float((found.upper - found.lower) / self.unit) / width)
            else:
                meanwhile(lambda: [checked(plan)])
            share = min(0.9, 0.96 * allowed / (doubt * width))
            goal, size = share * loss, count * (8 if share ** (dimension / 2) > 1 / 6 else 4)


def _refine(evidence: Evidence, lattice: Lattice, atoms: Points, gap: Q) -> None:
    work, has_tried_newton = _Refinement(evidence, lattice, atoms, gap), False
    work.cut(0, max(64, min(len(work.points), 2048)))
    while True:
        potential = work.by_simplex()
        if not work.is_over() and not has_tried_newton and work.suits_newton():
            has_tried_newton = True
            if copy(work).by_newton(potential):
                return
        if work.is_over():
            return
        work.cut(work.goal(), 16 * len(work.travel))
