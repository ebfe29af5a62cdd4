"""Values, extremes, integrals and identities of formulas."""

from collections.abc import Sequence
from functools import partial, reduce

from exactgen.kernel.arithmetic.norms import GROUNDS
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, root
from exactgen.kernel.errors import Rejected
from exactgen.kernel.facts import Measured
from exactgen.kernel.geometry.halvings import Trees
from exactgen.kernel.objects import Object, expect
from exactgen.kernel.records import Record
from exactgen.kernel.rules import exactly_these, only
from exactgen.kernel.terms.derivatives import derivative
from exactgen.kernel.terms.extrema import lower_bound, minimum
from exactgen.kernel.terms.formula import Formula, call
from exactgen.kernel.terms.integrals import integral
from exactgen.kernel.terms.intervals import Region, enclose
from exactgen.kernel.terms.polynomials import is_rational, vanishes
from exactgen.kernel.terms.regions import box_in_words, read_box, read_point


def value_at(about: Sequence[Object], claim: Record) -> Measured:
    """The value of a formula at a rational point."""
    formula = only(about, Formula, claim)
    point = read_point(claim.record("at"), formula)
    if (value := enclose(formula, point)) is None:
        raise Rejected(f"{claim.place}: the formula is not shown to be defined at that point")
    return Measured(value, f"the value of {{0}} at {box_in_words(point)}" if point else "the value of {0}")


def _least(formula: Formula, box: Region, trees: Trees, claim: Record) -> Enclosure:
    return minimum(formula, box, trees.take(), read_point(claim.record("point")))


def minimum_on(about: Sequence[Object], claim: Record) -> Measured:
    """The least value of a formula on a box, on all of which it is defined."""
    formula = only(about, Formula, claim)
    box = read_box(claim.record("box"), formula)
    with Trees(claim) as trees:
        return Measured(_least(formula, box, trees, claim), f"the minimum of {{0}} over {box_in_words(box)}")


def maximum_on(about: Sequence[Object], claim: Record) -> Measured:
    """The greatest value of a formula on a box, on all of which it is defined."""
    formula = only(about, Formula, claim)
    box = read_box(claim.record("box"), formula)
    with Trees(claim) as trees:
        return Measured(-_least(-formula, box, trees, claim), f"the maximum of {{0}} over {box_in_words(box)}")


def integral_on(about: Sequence[Object], claim: Record) -> Measured:
    """The integral of a formula over a box, on all of which it is defined."""
    formula = only(about, Formula, claim)
    box = read_box(claim.record("box"), formula)
    with Trees(claim) as trees:
        return Measured(integral(formula, box, trees.take()), f"the integral of {{0}} over {box_in_words(box)}")


def steepness(formula: Formula, ground: str) -> Formula:
    """The dual norm of the gradient; under l2, its square."""
    slopes = [derivative(formula, name) for name in formula.variables]
    sizes = [slope**2 if ground == "l2" else call("abs", slope) for slope in slopes]
    return reduce(partial(call, "max" if ground == "l1" else "+"), sizes, Formula(ZERO))


def lipschitz(about: Sequence[Object], claim: Record) -> Measured:
    """The least Lipschitz constant of a formula on a box: the largest dual norm of its gradient."""
    formula = only(about, Formula, claim)
    box, ground = read_box(claim.record("box"), formula), claim.choice("ground", GROUNDS)
    with Trees(claim) as trees:
        lower_bound(formula, box, trees.take())  # shows that it is defined
        found = -_least(-steepness(formula, ground), box, trees, claim)
    wording = f"the Lipschitz constant ({ground}) of {{0}} over {box_in_words(box)}"
    return Measured(root(found) if ground == "l2" else found, wording)


def identity(about: Sequence[Object], claim: Record) -> Measured:
    """1 if two formulas are equal for all real values of their variables at which both are defined, and 0 if not."""
    difference = call("-", *(expect(found, Formula, claim.at("of")) for found in exactly_these(about, 2, claim)))
    truth = Enclosure(ONE, ONE) if vanishes(difference) else Enclosure(ZERO, ZERO if is_rational(difference) else ONE)
    return Measured(truth, "the truth value of ({0} = {1} wherever both are defined)")
