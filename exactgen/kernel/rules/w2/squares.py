"""W2 and its square, which is the least mean of the squared distance."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.decimals import spelled
from exactgen.kernel.arithmetic.numbers import root
from exactgen.kernel.errors import Rejected
from exactgen.kernel.facts import Fact, Measured, Subject
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Json, Record
from exactgen.kernel.rules.distances import two_laws


def _wording(about: Sequence[Object], fields: Record, premise: Fact, quantity: str, **options: Json) -> str:
    """The premise must be about the same two laws, in the same space."""
    space = {"period": fields.raw("period")} if "period" in fields else {}
    if not premise.subject.is_same(Subject.of(quantity, two_laws(about, fields), options | space)):
        raise Rejected(f"{fields.place}: the premise is about another number")
    circle = f" on a circle of length {spelled(fields.positive('period'))}" if space else ""
    return f"W2{circle} between {{0}} and {{1}}"


def root_of(about: Sequence[Object], fields: Record, square: Fact) -> Measured:
    wording = _wording(about, fields, square, "transport", cost="squared")
    return Measured(root(square.enclosure), wording)


def square_of(about: Sequence[Object], fields: Record, w2: Fact) -> Measured:
    fields.choice("cost", ["squared"])
    wording = _wording(about, fields, w2, "w2")
    return Measured(w2.enclosure**2, f"the square of {wording}")
