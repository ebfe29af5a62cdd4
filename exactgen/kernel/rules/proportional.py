"""Two densities whose formulas differ by a positive factor are one law."""

from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.errors import Rejected
from exactgen.kernel.laws.density import Density
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import either_order
from exactgen.kernel.rules.variation import bounds_tv
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.intervals import enclose
from exactgen.kernel.terms.polynomials import vanishes


@bounds_tv
def bound(first: Law, second: Law, witness: Record) -> Enclosure:
    one, other = either_order(first, second, Density, Density, witness)
    f = one.function
    g = other.function.substitute(**dict(zip(other.names, map(Formula, one.names), strict=True)))
    point = {name: place for name, (place, _) in one.positive_at.items()}
    height = enclose(g, one.positive_at)
    if not (height and height.lower > 0 and vanishes(f * g.substitute(**point) - g * f.substitute(**point))):
        raise Rejected(f"{witness.place}: the two densities are not shown to be proportional")
    return Enclosure.exactly(0)
