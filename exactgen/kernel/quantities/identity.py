"""1 if two formulas are equal for all real values of their variables at which both are defined, and 0 if not."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure
from exactgen.kernel.objects import Object, expect
from exactgen.kernel.quantities import Measured, exactly_these, no_witness
from exactgen.kernel.records import Record
from exactgen.kernel.terms.formula import Formula, call
from exactgen.kernel.terms.polynomials import is_rational, vanishes


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    no_witness(claim, witnesses)
    difference = call("-", *(expect(found, Formula, claim.at("of")) for found in exactly_these(about, 2, claim)))
    truth = Enclosure(ONE, ONE) if vanishes(difference) else Enclosure(ZERO, ZERO if is_rational(difference) else ONE)
    return Measured(truth, "the truth value of ({0} = {1} wherever both are defined)")
