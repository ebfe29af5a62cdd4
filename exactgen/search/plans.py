"""W1 between two point sets: exact under l1 and linf, and to the gap under l2."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from math import isqrt

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers
from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.facts import Fact
from exactgen.kernel.laws.grid import Grid
from exactgen.kernel.laws.points import Points
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.transport.atoms import difference
from exactgen.kernel.rules.transport.plan import MAX_PRECISION
from exactgen.kernel.rules.transport.shipments import Shipments
from exactgen.search.evidence import Evidence
from exactgen.search.transport.solving import SMALL, is_small_alone, proposals
from exactgen.search.transport.trees import Proposal, corner_arcs, optimal, written

MAX_EXACT_PAIRS = 1 << 31  # of a source and a sink; past this, l1 and linf stop at the gap too
MAX_POLISHED_PAIRS = 1 << 27  # past this, no pivots are made in Python integers


def _neighbours(first: Points, second: Points, ground: str) -> tuple[Integers, Integers] | None:
    """On one grid, the arcs between adjacent cells, if their paths are shortest for the norm."""
    if not (isinstance(first, Grid) and isinstance(second, Grid) and first.shape == second.shape):
        return None
    if ground == "l1":
        moves = list(map(tuple, np.eye(first.dimension, dtype=int)))
    elif ground == "linf" and len(set(first.shape)) == 1 and first.dimension <= 3:
        moves = [move for move in product((-1, 0, 1), repeat=first.dimension) if move > (0,) * first.dimension]
    else:
        return None
    cells = np.arange(len(first.weights)).reshape(first.shape)
    window = {-1: slice(1, None), 0: slice(None), 1: slice(None, -1)}
    tails, heads = (
        np.concatenate([cells[tuple(window[sign * step] for step in move)] for move in moves], axis=None)
        for sign in (1, -1)
    )
    return np.append(tails, heads), np.append(heads, tails)


def _is_rational(points: Integers, plan: Shipments) -> bool:
    moves = (points[tail] - points[head] for tail, head in zip(plan.tails, plan.heads, strict=True))
    return all(isqrt(square := move @ move) ** 2 == square for move in moves)


def points_evidence(first: Law, second: Law, ground: str, gap: Q) -> Evidence:
    evidence = Evidence(first, second, ground)
    with suppress(LimitExceeded):
        _search(evidence, first.view(Points), second.view(Points), gap)
    if not evidence.meets(gap):
        evidence.add({"rule": "moments"})
    return evidence


def _search(evidence: Evidence, first: Points, second: Points, gap: Q) -> None:
    ground, (points, _, masses, _) = evidence.ground, difference(first, second)
    pairs, origin = int((masses > 0).sum()) * int((masses < 0).sum()), np.zeros(1, dtype=np.int64)
    if not pairs:
        evidence.add({"rule": "plan", "precision": 0} | written(Shipments(*[origin[:0]] * 3), origin, origin))
        return
    if ground != "l2" and pairs <= MAX_EXACT_PAIRS:
        gap = ZERO
    digits = gap.denominator.bit_length() - gap.numerator.bit_length()
    precision = min(max(64, digits + 32), MAX_PRECISION) if ground == "l2" else 0
    arcs = _neighbours(first, second, ground) if not gap and len(points) > SMALL else None
    nodes = np.arange(len(points)) if arcs else np.flatnonzero(masses)
    points, masses = points[nodes] << precision, masses[nodes]

    def checked(proposal: Proposal, plan: Shipments | None = None) -> Fact:
        plan, (apexes, heights) = plan or proposal.shipments(masses), proposal.cones(points, masses, ground)
        fields = written(Shipments(nodes[plan.tails], nodes[plan.heads], plan.masses), nodes[apexes], heights)
        return evidence.derived({"rule": "plan", "precision": precision} | fields)

    if not arcs and len(points) > SMALL and is_small_alone(masses):
        evidence.keep(checked(optimal(points, masses, *corner_arcs(masses), ground)))
        return
    for proposal in _along(points, masses, ground, arcs) if arcs else proposals(points, masses, ground, gap, checked):
        evidence.keep(checked(proposal, plan := proposal.shipments(masses)))
        if evidence.meets(gap):
            break
    may_polish = len(points) > SMALL and pairs <= MAX_POLISHED_PAIRS and not evidence.meets(ZERO)
    if may_polish and (not evidence.meets(gap) or (ground == "l2" and _is_rational(points, plan))):
        evidence.keep(checked(optimal(points, masses, proposal.tails, proposal.heads, ground)))


def _along(points: Integers, masses: Integers, ground: str, arcs: tuple[Integers, Integers]) -> Iterator[Proposal]:
    from exactgen.search.transport.multiscale import Solver

    yield Solver(points, masses, ground).along(*arcs)
