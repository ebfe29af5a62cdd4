"""Two histograms, on any grids: an upper bound that needs no witness, and is zero if they are the same law."""

from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules import Bounds, either_order
from exactgen.kernel.rules.curves.columns import histogram_columns, transport_cost


def bound(first: Law, second: Law, ground: str, witness: Record) -> Bounds:
    a, b = either_order(first, second, Histogram, Histogram, witness)
    return Bounds(upper=transport_cost(histogram_columns(a), histogram_columns(b), ground))
