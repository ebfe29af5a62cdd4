"""Witnesses of format 1 for a curve."""

from collections.abc import Sequence

from exactgen.kernel.facts import Fact, derive
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.curves.blocks import read_blocks
from exactgen.kernel.rules.curves.tube import covering_length
from exactgen.kernel.rules.distances import either_order
from exactgen.kernel.views import Curve
from exactgen.search.combs import combs_witness, place
from exactgen.upgrade.witnesses import fields_of


def strips(laws: Sequence[Law], ground: str, witness: Record) -> Fact:
    """The witness gives only the numbers of strips; the combs and ridges are those that the search chooses."""
    curve, target = either_order(laws[0], laws[1], Curve, Histogram, witness)
    blocks = read_blocks(target, witness)
    return derive(
        "combs", laws, combs_witness(place(curve.strands, blocks), blocks) | {"ground": ground}, (), witness.place
    )


def tube(laws: Sequence[Law], ground: str, witness: Record) -> Fact:
    """The witness does not give the length."""
    curve, _ = either_order(laws[0], laws[1], Curve, Histogram, witness)
    length = covering_length(curve.strands)
    return derive("tube", laws, fields_of(witness, "rule", ground=ground, length=str(length)), (), witness.place)
