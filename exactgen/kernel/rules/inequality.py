"""1 if f ≤ g on a whole box (strict: f < g in its interior), wherever both are defined, and 0 if not."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure
from exactgen.kernel.errors import Rejected
from exactgen.kernel.facts import Measured
from exactgen.kernel.objects import Object, expect
from exactgen.kernel.records import Record
from exactgen.kernel.rules import exactly_these
from exactgen.kernel.terms.formula import Formula, call
from exactgen.kernel.terms.intervals import enclose
from exactgen.kernel.terms.polynomials import coefficients
from exactgen.kernel.terms.regions import Sides, box_in_words, read_point, read_sides
from exactgen.kernel.terms.signs import is_non_negative


def _is_counterexample(margin: Formula, sides: Sides, strict: bool, record: Record) -> bool:
    point = read_point(record, *map(Formula, sides))
    for name, (low, high) in sides.items():
        place = point[name][0]
        if (
            (low is not None and place < low)
            or (high is not None and place > high)
            or (strict and place in (low, high))
        ):
            raise Rejected(f"{record.at(name)}: the point is not inside the box")
    value = enclose(margin, point)
    return value is not None and (value.upper <= 0 if strict else value.upper < 0)


def _less_squares(margin: Formula, sides: Sides, squares: Sequence[Record]) -> Formula:
    for square in squares:
        with square:
            weight, root = Formula.parse(square.text("weight")), Formula.parse(square.text("root"))
        for part in (weight, root):
            if not set(part.variables) <= set(sides) or coefficients(part, part.variables) is None:
                raise Rejected(f"{square.place}: the weight and the root must be polynomials in the box's variables")
        if not is_non_negative(weight, sides):
            raise Rejected(f"{square.place}: the weight is not shown to be non-negative")
        margin = call("-", margin, weight * root**2)
    return margin


def inequality(about: Sequence[Object], claim: Record) -> Measured:
    small, large = (expect(found, Formula, claim.at("of")) for found in exactly_these(about, 2, claim))
    sides, strict = read_sides(claim.record("box"), small, large), claim.choice("strict", ("yes", "no")) == "yes"
    margin = call("-", large, small)
    if "point" in claim:
        truth = Enclosure(ZERO, ZERO if _is_counterexample(margin, sides, strict, claim.record("point")) else ONE)
    else:
        rest = _less_squares(margin, sides, claim.records("squares") if "squares" in claim else [])
        truth = Enclosure(ONE if is_non_negative(rest, sides, strictly=strict) else ZERO, ONE)
    relation = "{0} < {1} strictly inside" if strict else "{0} ≤ {1} for all"
    return Measured(truth, f"the truth value of ({relation} {box_in_words(sides)}, wherever both are defined)")
