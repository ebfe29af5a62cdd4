"""Format 1 said only how hard to search for halvings and polylines, so the search is run again."""

from collections.abc import Sequence

from exactgen.halving.integrals import cell_tree
from exactgen.halving.trees import USUAL_EFFORT, Effort
from exactgen.kernel.errors import Malformed
from exactgen.kernel.facts import Fact, Subject, derive
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import either_order
from exactgen.search.witnesses import found_fact

MAX_BOXES = 1 << 17


def with_effort(subject: Subject, witnesses: Sequence[Record], place: str) -> Fact:
    if len(witnesses) > 1:
        raise Malformed(f"{place}: this quantity takes at most one witness")
    effort = USUAL_EFFORT
    for witness in witnesses:
        with witness:
            if list(witness):
                effort = Effort(witness.integer("boxes", 0, MAX_BOXES), witness.rational("tolerance"))
    return found_fact(subject.quantity, subject.objects, subject.options, effort, place)


def density(laws: Sequence[Law], ground: str, witness: Record) -> Fact:
    law, histogram = either_order(laws[0], laws[1], Density, Histogram, witness)
    tree = cell_tree(law, histogram.edges, witness.rational("tolerance"))
    return derive("density", laws, {"ground": ground, "trees": [tree]}, place=witness.place)
