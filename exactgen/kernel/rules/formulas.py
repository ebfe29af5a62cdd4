"""Values, extremes, integrals and identities of formulas."""

from collections.abc import Sequence
from functools import partial, reduce

from exactgen.kernel.arithmetic.norms import GROUNDS
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, root
from exactgen.kernel.errors import Rejected
from exactgen.kernel.facts import Measured
from exactgen.kernel.objects import Object, expect
from exactgen.kernel.records import Record
from exactgen.kernel.rules import exactly_these, only
from exactgen.kernel.terms.extrema import maximum, minimum, require_defined
from exactgen.kernel.terms.formula import Formula, call
from exactgen.kernel.terms.integrals import integral
from exactgen.kernel.terms.intervals import enclose
from exactgen.kernel.terms.polynomials import is_rational, vanishes
from exactgen.kernel.terms.regions import box_in_words, effort_of, read_box, read_point


def value_at(about: Sequence[Object], claim: Record) -> Measured:
    """The value of a formula at a rational point."""
    formula = only(about, Formula, claim)
    point = read_point(claim.record("at"), formula)
    if (value := enclose(formula, point)) is None:
        raise Rejected(f"{claim.place}: the formula is not shown to be defined at that point")
    return Measured(value, f"the value of {{0}} at {box_in_words(point)}" if point else "the value of {0}")


def minimum_on(about: Sequence[Object], claim: Record) -> Measured:
    """The least value of a formula on a box, on all of which it is defined."""
    formula = only(about, Formula, claim)
    box = read_box(claim.record("box"), formula)
    found = minimum(formula, box, effort_of(claim))
    return Measured(found, f"the minimum of {{0}} over {box_in_words(box)}")


def maximum_on(about: Sequence[Object], claim: Record) -> Measured:
    """The greatest value of a formula on a box, on all of which it is defined."""
    formula = only(about, Formula, claim)
    box = read_box(claim.record("box"), formula)
    found = maximum(formula, box, effort_of(claim))
    return Measured(found, f"the maximum of {{0}} over {box_in_words(box)}")


def integral_on(about: Sequence[Object], claim: Record) -> Measured:
    """The integral of a formula over a box, on all of which it is defined."""
    formula = only(about, Formula, claim)
    box = read_box(claim.record("box"), formula)
    found = integral(formula, box, effort_of(claim))
    return Measured(found, f"the integral of {{0}} over {box_in_words(box)}")


def lipschitz(about: Sequence[Object], claim: Record) -> Measured:
    """The least Lipschitz constant of a formula on a box: the largest dual norm of its gradient."""
    formula = only(about, Formula, claim)
    box, ground = read_box(claim.record("box"), formula), claim.choice("ground", GROUNDS)
    effort = effort_of(claim)
    require_defined(formula, box, effort.boxes)
    slopes = [formula.derivative(name) for name in formula.variables]
    sizes = [slope**2 if ground == "l2" else call("abs", slope) for slope in slopes]
    found = maximum(reduce(partial(call, "max" if ground == "l1" else "+"), sizes, Formula(ZERO)), box, effort)
    if ground == "l2":
        found = root(found)
    return Measured(found, f"the Lipschitz constant ({ground}) of {{0}} over {box_in_words(box)}")


def identity(about: Sequence[Object], claim: Record) -> Measured:
    """1 if two formulas are equal for all real values of their variables at which both are defined, and 0 if not."""
    difference = call("-", *(expect(found, Formula, claim.at("of")) for found in exactly_these(about, 2, claim)))
    truth = Enclosure(ONE, ONE) if vanishes(difference) else Enclosure(ZERO, ZERO if is_rational(difference) else ONE)
    return Measured(truth, "the truth value of ({0} = {1} wherever both are defined)")
