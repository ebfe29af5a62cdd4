"""Choosing the method for W2 between two laws, by the views that they offer."""

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.facts import Fact, Witness, derive
from exactgen.kernel.laws.points import Points
from exactgen.kernel.objects import Law
from exactgen.search.costs import coupling_fact
from exactgen.search.evidence import check_dimensions

SQUARED: Witness = {"cost": "squared"}


def circle_fact(first: Law, second: Law, cost: str, period: Q) -> Fact:
    for law in (first, second):
        if law.dimension != 1 or not law.offers(Points):
            raise BadInput(
                f"a period needs points or grids with one coordinate, not {law.describe()}; "
                "for counts in bins, give the bins' centres as points and the counts as their weights"
            )
    return coupling_fact([first, second], {"cost": cost, "period": str(period)})


def w2_facts(first: Law, second: Law, gap: Q, period: Q | None = None) -> tuple[Fact, Fact]:
    """W2 and its square."""
    check_dimensions(first, second)
    laws = [first, second]
    if period:
        square = circle_fact(first, second, "squared", period)
        return derive("root", laws, {"period": str(period)}, [square]), square
    square = coupling_fact(laws, SQUARED)
    return derive("root", laws, premises=[square]), square
