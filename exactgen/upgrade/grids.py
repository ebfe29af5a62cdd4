"""Witnesses of format 1 on grids."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import bits
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.facts import Fact, derive
from exactgen.kernel.geometry.edges import MAX_GRID_DIMENSION
from exactgen.kernel.limits import spend, within
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record, integer, rationals
from exactgen.kernel.rules.grids.lattice import MAX_SIDE
from exactgen.kernel.views import Simplices
from exactgen.search.grids.drawing import histogram_of, painted
from exactgen.upgrade.plans import as_folded
from exactgen.upgrade.witnesses import w1_fact


def raster(laws: Sequence[Law], ground: str, witness: Record) -> Fact:
    """The witness gives only the grid on which the first pushforward is drawn."""
    law, other = laws if laws[0].offers(Simplices) else laws[::-1]
    if not law.offers(Simplices):
        raise Rejected(f"{witness.place}: this rule is about a pushforward and a law")
    within(law.dimension, MAX_GRID_DIMENSION, "dimensions for a grid")
    shape = [integer(cells, witness.at("cells"), 1, MAX_SIDE) for cells in witness.sequence("cells", law.dimension)]
    sides = (rationals(side, witness.at("box"), 2) for side in witness.sequence("box", law.dimension))
    box = tuple((low, high) for low, high in sides)
    if any(low >= high for low, high in box):
        raise Malformed(f"{witness.at('box')}: each side must run from low to high")
    spend(10 * sum(shape), sum(bits(low) + bits(high) for low, high in box))
    canvas, fields = painted(law.view(Simplices).simplices, box, shape, ground)
    middle = histogram_of(canvas)
    del canvas  # as large as the one that the kernel is about to draw on
    drawn = derive("raster", [law, middle], fields | as_folded(law), place=witness.place)
    return derive("via", [law, other], premises=[drawn, w1_fact([middle, other], ground, witness.records("rest"))])
