"""Upper bounds on W2 from a law to a simpler one near it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product
from math import prod

from flint import arb

from exactgen.kernel.arithmetic.balls import enclosed, precise, real
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, root, round_up, total
from exactgen.kernel.errors import Rejected
from exactgen.kernel.facts import Fact
from exactgen.kernel.geometry.edges import Edges
from exactgen.kernel.geometry.halvings import Trees
from exactgen.kernel.geometry.polylines import Polyline, integral_of_square
from exactgen.kernel.geometry.tallies import WHOLE, added, checked_shape
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.normal import Normal
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.laws.standins import read_polylines, stand_in
from exactgen.kernel.laws.stretched import Stretched
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.noise import BEYOND_ROOT
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.curves.blocks import redraw_moves
from exactgen.kernel.rules.curves.strips import matched
from exactgen.kernel.rules.distances import either_order
from exactgen.kernel.rules.variation.extremes import are_alike
from exactgen.kernel.rules.w2 import at_most, bounds_w2, squared_diameter
from exactgen.kernel.views import CellBounds, Curve, Mixed, Tallies


def _cells(law: Law, edges: Edges, witness: Record) -> Iterator[tuple[Q, Q]]:
    """For each cell, at most its mass, and at least its volume times the range of the density."""
    shape = checked_shape(edges, law.dimension)
    if law.offers(Stretched):  # neither number changes with the scale
        return _cells((wide := law.view(Stretched)).core, wide.in_cube(edges), witness)
    if law.offers(CellBounds):
        with Trees(witness) as trees:
            cells = law.view(CellBounds).on(edges, trees.take())
        volumes = map(prod, product(*([b - a for a, b in pairwise(cuts)] for cuts in edges)))
        return ((mass, (most - least) * size) for (mass, _, least, most), size in zip(cells, volumes, strict=True))
    found = law.view(Normal).view(Tallies).on(edges)
    mass, least, most = (added(found, shape, field).ravel() * Q(1, WHOLE) for field in ("mass", "least", "most"))
    return zip(mass, most - least, strict=True)


def _tails(law: Law, edges: Edges) -> Q:
    """At least the mean squared distance to the grid's box. Past an end beyond its mean, a normal law's is ≤ σ²."""
    if not law.offers(Normal):
        return squared_diameter(law.bounding_box(), box := tuple((c[0], c[-1]) for c in edges)) * (
            box != law.bounding_box()
        )
    lines = list(zip(law.view(Normal).marginals, edges, strict=True))
    if not all(cuts[0] <= line.loc <= cuts[-1] for line, cuts in lines):
        raise Rejected("the grid must hold the mean of the normal law")
    return sum((line.square * (1 - line.mass(cuts[0], cuts[-1]).lower) for line, cuts in lines), ZERO)


@bounds_w2
def flattened(first: Law, second: Law, witness: Record) -> Enclosure:
    """Bring the tails into the box, flatten each cell, and move what is left across the box.

    With longest side h, flattening a cell costs at most (h·swing/π)²/mass, and π² > 9.
    """
    histogram = second.view(Histogram)
    spend(30 * histogram.weights.size, histogram.total.bit_length())
    sides = product(*([(b - a) ** 2 for a, b in pairwise(cuts)] for cuts in histogram.edges))
    cells, moves, kept = _cells(first, histogram.edges, witness), [], []
    for (mass, swing), weight, squares in zip(cells, histogram.weights.ravel().tolist(), sides, strict=True):
        if mass > 0 and weight:
            kept.append(min(mass, Q(weight, histogram.total)))
            moves.append(round_up(min(max(squares) * swing**2 / (9 * mass), mass * sum(squares))))
    astray = (1 - total(kept).lower) * squared_diameter(histogram.bounding_box())
    return at_most(_tails(first, histogram.edges), total(moves).upper + astray)


def _quantile_error(line: Polyline) -> Q:
    """The root of E(line(U) − Z)², where 2Φ(Z) − 1 = U. By parts, E[line(U)·Z] = Σ slope·Δerf(Z)/(2√π)."""
    spend(2000 * len(line.knots))
    with precise():
        inner = [(real(u).erfinv() * real(Q(2)).sqrt()).erf() for u in line.knots[1:-1]]
        steps = zip(line.slopes(), pairwise([real(Q(-1)), *inner, real(Q(1))]), strict=True)
        both = enclosed(sum(real(slope) * (b - a) for slope, (a, b) in steps) / arb.pi().sqrt())
    return round_up(root(1 + integral_of_square([(u + 1) / 2 for u in line.knots], line.values) - both).upper, 24)


@bounds_w2
def stand_in_bound(first: Law, second: Law, witness: Record) -> Enclosure:
    """As for W1, with each error in root mean square. Hölder's inequality then takes fourth moments, and ‖Z‖₄ < 2."""
    smooth, given = either_order(first, second, Pushforward, Pushforward, witness)
    quantile, tanh = read_polylines(smooth, witness)
    if quantile:
        quantile = replace(quantile, error=_quantile_error(quantile.line), beyond=2 * root(BEYOND_ROOT).upper)
    near = stand_in(smooth, quantile, tanh)
    if not are_alike(Pushforward(near.law.network, near.law.latent), given):
        raise Rejected(f"{witness.place}: the second law is not the stand-in of the first")
    return Enclosure(ZERO, near.distance("l2"))


@bounds_w2
def swept(first: Law, second: Law, witness: Record) -> Enclosure:
    """Redraw a curve across its strips. What results is within `carried` of the histogram, in W1."""
    curve, target = either_order(first, second, Curve, Histogram, witness)
    combs, bases, carried, _ = matched(curve, target, witness, "l2")
    heights = [
        (*base, (comb.run.coordinates[-1][0], comb.run.coordinates[-1][-1]))
        for base, comb in zip(bases, combs, strict=True)
    ]
    return at_most(redraw_moves(combs)[1], carried * root(squared_diameter(target.bounding_box(), *heights)).upper)


@bounds_w2
def part(first: Law, second: Law, witness: Record, premise: Fact) -> Enclosure:
    """The square of W2 is convex. The mixtures differ only by having one law of the premise for the other."""
    ours, theirs = first.view(Mixed).parts, second.view(Mixed).parts
    if [weight for weight, _ in ours] != [weight for weight, _ in theirs]:
        raise Rejected(f"{witness.place}: the two mixtures have different weights")
    changed = ((w, one, other) for (w, one), (_, other) in zip(ours, theirs, strict=True) if one is not other)
    return at_most(sum((w * Fact.about(premise, "w2", *laws).enclosure.upper ** 2 for w, *laws in changed), ZERO))
