"""The value of a formula at a rational point."""

from collections.abc import Sequence

from exactgen.kernel.errors import Rejected
from exactgen.kernel.objects import Object
from exactgen.kernel.quantities import Measured, no_witness, only
from exactgen.kernel.records import Record
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.intervals import enclose
from exactgen.kernel.terms.regions import box_in_words, read_point


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    no_witness(claim, witnesses)
    formula = only(about, Formula, claim)
    point = read_point(claim.record("at"), formula)
    if (value := enclose(formula, point)) is None:
        raise Rejected(f"{claim.place}: the formula is not shown to be defined at that point")
    return Measured(value, f"the value of {{0}} at {box_in_words(point)}" if point else "the value of {0}")
