"""The integral of a formula over a box, on all of which it is defined."""

from collections.abc import Sequence

from exactgen.kernel.objects import Object
from exactgen.kernel.quantities import Measured, only
from exactgen.kernel.records import Record
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.integrals import integral
from exactgen.kernel.terms.regions import box_in_words, effort_of, read_box


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    formula = only(about, Formula, claim)
    box = read_box(claim.record("box"), formula)
    found = integral(formula, box, effort_of(claim, witnesses))
    return Measured(found, f"the integral of {{0}} over {box_in_words(box)}")
