"""W1 between a point set and a histogram or a network's law, by halving the pieces that keep the bounds apart."""

from contextlib import suppress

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
from exactgen.search.evidence import Evidence
from exactgen.search.halving import halve, nodes_for
from exactgen.search.strips import guess_histogram, guess_strips, strip_evidence
from exactgen.search.transport.solving import proposals
from exactgen.search.transport.trees import Proposal, written

MAX_PIECES = 1 << 20  # made by halving
MAX_PAIRS = 1 << 32  # of such a piece and a point
_FOLDED = 1 << 15  # a curve with more pieces than this is first compared as a histogram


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

    for proposal in proposals(places, masses, evidence.ground, gap / 2, preview):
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


def _losses(pieces: Pieces, travel: Integers) -> Integers:
    """About what each piece adds to the gap: second order in its radius, once it is small beside its journey."""
    return np.asarray(pieces.masses / WHOLE * pieces.variances / (travel + np.sqrt(pieces.variances) + 1))


def _worst(losses: Integers, goal: float, room: int) -> Integers:
    """The pieces to halve next: those above the average, but no more than the goal needs or there is room for."""
    chosen = np.flatnonzero(losses >= min(losses.max(), losses.mean()))
    chosen = chosen[np.argsort(-losses[chosen], kind="stable")]
    needed = int(np.searchsorted(losses[chosen].cumsum() / 3, losses.sum() - goal)) + 1
    return np.sort(chosen[: min(needed, room)])


def _refine(evidence: Evidence, lattice: Lattice, atoms: Points, gap: Q) -> None:
    pieces, points, demands = lattice.pieces, lattice.points, rounded_masses(atoms.weights, atoms.total)
    most = min(MAX_PIECES, MAX_PAIRS // min(len(points), 1 << 13), MAX_CORNERS // (2 * pieces.fine[0].size))
    rounds: list[Witness] = []
    travel, share, size = np.zeros(len(pieces.masses)), 0.0, min(most, max(64, min(len(points), 2048)))
    floor = 8 * atoms.dimension * lattice.unit  # what the lattice alone leaves between the bounds
    while True:
        losses = _losses(pieces, travel)
        goal = share * losses.sum()
        while len(losses) < size and losses.sum() > goal:
            chosen = _worst(losses, goal, size - len(losses))
            (pieces, step), travel = halve(pieces, chosen), np.append(travel, travel[chosen])
            rounds.append(step)
            losses = _losses(pieces, travel)
        travel, potential = _transport(evidence, pieces, points, demands, rounds, gap)
        if len(travel) >= len(points):  # against more points than pieces, the cones cost more than a new plan
            _close_near_miss(evidence, rounds, pieces, most, potential, gap)
        lower, upper = evidence.enclosure.lower, evidence.enclosure.upper
        if evidence.meets(gap) or len(travel) >= most or upper - lower < 2 * floor or not losses.any():
            return
        caution = 0.8 if 4 * lower > 3 * upper else 1  # very wide bounds narrow faster than the losses say
        share, size = min(0.8, caution * float(gap * upper / (upper - lower))), min(most, 16 * len(travel))
