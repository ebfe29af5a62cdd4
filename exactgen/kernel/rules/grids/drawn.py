"""A piecewise-affine law against the histogram that the kernel draws of it."""

import numpy as np

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, bits
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.edges import MAX_GRID_DIMENSION
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import spend, within
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import bounds_w1, either_order
from exactgen.kernel.rules.grids.lattice import MAX_SIDE
from exactgen.kernel.rules.grids.raster import rasterised
from exactgen.kernel.views import Simplices


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    law, given = either_order(first, second, Simplices, Histogram, witness)
    within(given.dimension, MAX_GRID_DIMENSION, "dimensions for a grid")
    within(max(given.shape), MAX_SIDE, "cells along a side of a raster")
    box = given.bounding_box()
    spend(10 * sum(given.shape), sum(bits(low) + bits(high) for low, high in box))
    drawn, moved = rasterised(law.simplices, box, given.shape, ground)
    if drawn.edges != given.edges or not np.array_equal(drawn.weights, given.weights):
        raise Rejected(f"{witness.place}: the histogram is not the law's raster")
    return Enclosure(ZERO, moved)
