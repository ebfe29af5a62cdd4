"""A piecewise-affine law against any other: the triangle inequality through a histogram that the kernel draws."""

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, bits
from exactgen.kernel.errors import Malformed
from exactgen.kernel.geometry.edges import MAX_GRID_DIMENSION
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import spend, within
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record, integer, rationals
from exactgen.kernel.rules import Bounds, either_order, enclose
from exactgen.kernel.rules.grids.lattice import MAX_SIDE
from exactgen.kernel.rules.grids.raster import rasterised
from exactgen.kernel.rules.via import triangle


def bound(first: Law, second: Law, ground: str, witness: Record) -> Bounds:
    law, other = either_order(first, second, Pushforward, Law, witness)  # type: ignore[type-abstract]
    within(law.dimension, MAX_GRID_DIMENSION, "dimensions for a grid")
    shape = [integer(cells, witness.at("cells"), 1, MAX_SIDE) for cells in witness.sequence("cells", law.dimension)]
    sides = (rationals(side, witness.at("box"), 2) for side in witness.sequence("box", law.dimension))
    box = tuple((low, high) for low, high in sides)
    if any(low >= high for low, high in box):
        raise Malformed(f"{witness.at('box')}: each side must run from low to high")
    spend(10 * sum(shape), sum(bits(low) + bits(high) for low, high in box))
    middle, moved = rasterised(law.simplices, box, shape, ground)
    return triangle(Enclosure(ZERO, moved), enclose(middle, other, ground, witness.records("rest")))
