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
    places = witness.rationals("at", one.dimension)
    point, box = (
        dict(zip(one.names, places, strict=True)),
        dict(zip(one.names, zip(places, places, strict=True), strict=True)),
    )
    are_positive = all((height := enclose(formula, box)) and height.lower > 0 for formula in (f, g))
    if not (are_positive and vanishes(f * g.substitute(**point) - g * f.substitute(**point))):
        raise Rejected(f"{witness.place}: the two densities are not shown to be proportional")
    return Enclosure.exactly(0)
