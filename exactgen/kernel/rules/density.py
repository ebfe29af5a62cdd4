"""A density against a histogram on the unit cube: flatten each cell, then move the surplus mass across the cube."""

from exactgen.kernel.arithmetic.norms import norm
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, round_up, total
from exactgen.kernel.geometry.halvings import Trees
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import between, bounds_w1, either_order


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    density, histogram = either_order(first, second, Density, Histogram, witness)
    with Trees(witness) as trees:
        cells = density.cells(histogram.edges, trees.take())
    spend(20 * histogram.weights.size, histogram.total.bit_length())
    masses = (Q(weight, histogram.total) for weight in histogram.weights.ravel().tolist())
    bounds = zip(masses, cells.lower.flat, cells.upper.flat, strict=True)
    surplus = total(max(upper - mass, mass - lower) for mass, lower, upper in bounds).upper / 2
    return between(ZERO, round_up(cells.flattening + surplus * norm([ONE] * density.dimension, ground).upper))
