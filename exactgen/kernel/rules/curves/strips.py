"""A curve against a histogram: redraw it across narrow strips, then compare what results with the histogram."""

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.curves.columns import histogram_columns, transport_cost
from exactgen.kernel.rules.curves.combs import place, redraw_cost, redrawn
from exactgen.kernel.rules.curves.zigzag import zigzag_bound
from exactgen.kernel.rules.distances import between, bounds_w1, either_order
from exactgen.kernel.views import Curve


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    curve, target = either_order(first, second, Curve, Histogram, witness)
    if target.dimension < 2:
        raise Rejected(f"{witness.place}: strips need two dimensions or more")
    counts = witness.rationals("strips")
    if len(counts) not in (1, target.weights.size) or any(n < 1 or n.denominator != 1 for n in counts):
        raise Malformed(f"{witness.at('strips')}: expected one positive whole number, or one per cell")
    strips = [int(count) for count in counts]
    combs = place(curve.strands, target, strips)
    columns, stretching = redrawn(combs)
    upper = redraw_cost(combs, ground) + stretching + transport_cost(columns, histogram_columns(target), ground)
    is_zigzag = target.dimension == 2 and len(strips) == 1
    return between(zigzag_bound(combs, target, strips[0], ground) if is_zigzag else ZERO, upper)
