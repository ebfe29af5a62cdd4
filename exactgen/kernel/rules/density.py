"""A density against a histogram on its box: flatten each cell, then move the surplus mass across the box."""

from exactgen.kernel.arithmetic.norms import norm
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, round_up, total
from exactgen.kernel.geometry.edges import Edges
from exactgen.kernel.geometry.halvings import Trees
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.stretched import Stretched
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import between, bounds_w1, either_order


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    if first.offers(Stretched) or second.offers(Stretched):
        law, histogram = either_order(first, second, Stretched, Histogram, witness)
        density, sides = law.core, law.sides
        edges: Edges = law.in_cube(histogram.edges)
    else:
        density, histogram = either_order(first, second, Density, Histogram, witness)
        sides, edges = [ONE] * density.dimension, histogram.edges
    with Trees(witness) as trees:
        cells = density.cells(edges, trees.take())
    spend(20 * histogram.weights.size, histogram.total.bit_length())
    masses = (Q(weight, histogram.total) for weight in histogram.weights.ravel().tolist())
    bounds = zip(masses, cells.lower.flat, cells.upper.flat, strict=True)
    surplus = total(max(upper - mass, mass - lower) for mass, lower, upper in bounds).upper / 2
    return between(ZERO, round_up(cells.flattening * max(sides) + surplus * norm(sides, ground).upper))
