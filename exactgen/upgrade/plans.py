"""Witnesses of format 1 for `pieces`, which left the cuts, the nodes and a curve's segments to the kernel."""

from collections.abc import Sequence

import numpy as np

from exactgen.kernel.facts import Fact, Witness, derive
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import within
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.transport.pieces import MAX_ROUNDS, Lattice
from exactgen.kernel.rules.transport.semidiscrete import law_and_atoms
from exactgen.kernel.rules.transport.shipments import read_indices
from exactgen.kernel.views import Segments, Simplices
from exactgen.search.halving import halve, nodes_for
from exactgen.upgrade.witnesses import fields_of


def as_folded(law: Law) -> Witness:
    """A curve's segments as folding leaves them."""
    if not law.offers(Segments):
        return {}
    simplices = law.view(Simplices).simplices
    return {"segments": [[str(x) for x in (mass, *start, *end)] for mass, (start, end) in simplices]}


def pieces(laws: Sequence[Law], ground: str, witness: Record) -> Fact:
    law, atoms = law_and_atoms(laws[0], laws[1], witness)
    are_boxes, steps, rounds = law.offers(Histogram), witness.records("rounds"), []
    within(len(steps), MAX_ROUNDS, "rounds of halving")
    count = int(np.count_nonzero(law.view(Histogram).weights)) if are_boxes else 0
    if steps:
        found = Lattice(law.view(Histogram) if are_boxes else law.view(Simplices).simplices, atoms).pieces
        for step in steps:
            with step:
                found, written = halve(found, read_indices(step, "halve", len(found.masses)))
            rounds.append(written)
        count = len(found.masses)
    fields = fields_of(
        witness, "rule", ground=ground, nodes=nodes_for(are_boxes, count, law.dimension, 1 << 17), **as_folded(law)
    )
    return derive("pieces", laws, fields | {"rounds": rounds}, place=witness.place)
