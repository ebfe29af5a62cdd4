"""Any two laws: mass moves at least as far as the mean does, and at most across the box that holds both."""

from exactgen.kernel.arithmetic.norms import norm
from exactgen.kernel.arithmetic.numbers import ZERO
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules import Bounds


def bound(first: Law, second: Law, ground: str, witness: Record) -> Bounds:
    means = zip(first.mean(), second.mean(), strict=True)
    boxes = zip(first.bounding_box(), second.bounding_box(), strict=True)
    nearest = norm((max(a.lower - b.upper, b.lower - a.upper, ZERO) for a, b in means), ground)
    farthest = norm((max(a[1] - b[0], b[1] - a[0]) for a, b in boxes), ground)
    return Bounds(nearest.lower, farthest.upper)
