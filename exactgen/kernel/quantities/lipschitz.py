"""The least Lipschitz constant of a formula on a box: the largest dual norm of its gradient."""

from collections.abc import Sequence
from functools import partial, reduce

from exactgen.kernel.arithmetic.norms import GROUNDS
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, sqrt
from exactgen.kernel.objects import Object
from exactgen.kernel.quantities import Measured, only
from exactgen.kernel.records import Record
from exactgen.kernel.terms.extrema import maximum, require_defined
from exactgen.kernel.terms.formula import Formula, call
from exactgen.kernel.terms.regions import box_in_words, effort_of, read_box


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    formula = only(about, Formula, claim)
    box, ground = read_box(claim.record("box"), formula), claim.choice("ground", GROUNDS)
    effort = effort_of(claim, witnesses)
    require_defined(formula, box, effort.boxes)
    slopes = [formula.derivative(name) for name in formula.variables]
    sizes = [slope**2 if ground == "l2" else call("abs", slope) for slope in slopes]
    found = maximum(reduce(partial(call, "max" if ground == "l1" else "+"), sizes, Formula(ZERO)), box, effort)
    if ground == "l2":
        found = Enclosure(sqrt(max(found.lower, ZERO)).lower, sqrt(found.upper).upper)
    return Measured(found, f"the Lipschitz constant ({ground}) of {{0}} over {box_in_words(box)}")
