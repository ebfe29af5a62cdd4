"""Two densities whose formulas differ by a positive factor are one law."""

from exactgen.kernel.errors import Rejected
from exactgen.kernel.formulas.intervals import enclose
from exactgen.kernel.formulas.polynomials import vanishes
from exactgen.kernel.numbers import ZERO
from exactgen.kernel.objects import Law
from exactgen.kernel.objects.density import Density
from exactgen.kernel.objects.formula import Formula
from exactgen.kernel.records import Record
from exactgen.kernel.rules import Bounds, either_order


def bound(first: Law, second: Law, ground: str, witness: Record) -> Bounds:
    one, other = either_order(first, second, Density, Density, witness)
    f = one.function
    g = other.function.substitute(**dict(zip(other.names, map(Formula, one.names), strict=True)))
    point = {name: place for name, (place, _) in one.positive_at.items()}
    height = enclose(g, one.positive_at)
    if not (height and height.lower > 0 and vanishes(f * g.substitute(**point) - g * f.substitute(**point))):
        raise Rejected(f"{witness.place}: the two densities are not shown to be proportional")
    return Bounds(ZERO, ZERO)
