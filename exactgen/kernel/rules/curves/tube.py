"""A curve against a histogram: a short curve cannot come close to much of a density.

A cube of side 2r that slides along a connected union of segments of l1 length ℓ sweeps a volume of at most
V(r) = (2r)^d + ℓ·(2r)^(d−1). For any level λ ≥ 0, a set of volume V has target mass at most λ·V + ∫(p − λ)₊.
The linf distance to the curve is 1-Lipschitz in all three norms, so for any radius R ≥ 0

    W1 ≥ ∫ from 0 to R of (1 − ∫(p − λ)₊ − λ·V(r)) dr.
"""

from collections.abc import Sequence
from itertools import pairwise, product
from math import prod

from exactgen.kernel.arithmetic.numbers import LONG, ONE, PRECISION, ZERO, Enclosure, Q, bits, round_up, total
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import at_least, bounds_w1, either_order
from exactgen.kernel.views import Curve


def _excess(target: Histogram, level: Q) -> Q:
    """An upper bound on ∫(p − λ)₊."""
    spend(target.weights.size * (target.dimension + 3), bits(level) + target.total.bit_length())
    sides = product(*([right - left for left, right in pairwise(cuts)] for cuts in target.edges))
    cells = zip(target.weights.ravel().tolist(), sides, strict=True)
    scale = level * target.total
    above = (mass - prod(lengths, start=scale) for mass, lengths in cells)
    return total(part for part in above if part > 0).upper / target.total


def covering_length(strands: Sequence[Strand]) -> Q:
    """At least the l1 length of the curve as a set. Folding may have merged pieces that are retraced."""
    length = ZERO
    for strand in strands:
        spend(2, bits(length))
        length += strand.length()
        length = round_up(length, 8 * PRECISION) if bits(length) > LONG else length
    return length


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    curve, target = either_order(first, second, Curve, Histogram, witness)
    level, radius = witness.rational("level"), witness.rational("radius")
    if level < 0 or radius < 0:
        raise Malformed(f"{witness.place}: the level and the radius must not be negative")
    length, d = witness.rational("length"), target.dimension
    if length < covering_length(curve.strands):
        raise Rejected(f"{witness.at('length')}: the curve is not shown to be that short")
    spend(d, d * bits(radius))
    swept = (2 * radius) ** (d + 1) / (2 * (d + 1)) + length * (2 * radius) ** d / (2 * d)
    return at_least(first, second, ground, radius * (ONE - _excess(target, level)) - level * swept)
