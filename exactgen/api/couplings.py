"""Results that are the cost of moving one law to another, with the plan and the potentials behind them."""

from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import cast

from exactgen.api.results import Result
from exactgen.kernel.arithmetic.numbers import to_fraction
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import work_budget


class Coupled(Result):
    """Points are numbered from 0 as they were given; the cells of a grid with the last index running fastest."""

    def _point_sets(self, wanted: str) -> tuple[Points, Points]:
        if self.fact.subject.quantity not in ("w1", "w2", "transport"):
            raise BadInput(f"only W1, W2 and other costs of transport have {wanted}")
        laws = [reading.found for reading in self.named.values()][:2]
        for law in laws:
            if not isinstance(law, Points):
                raise BadInput(
                    f"only a distance between point sets or grids has {wanted}, and one law is {law.describe()}"
                )
        return cast(tuple[Points, Points], tuple(laws))

    @cached_property
    def plan(self) -> list[tuple[int, int, Fraction]]:
        """Each (i, j, mass) moves a mass from point i of the first law to point j of the second.

        The marginals are exact, and mass that stays is listed too. The cost is the value, or lies within its bounds.
        """
        from exactgen.search.couplings import plan_behind

        first, second = self._point_sets("a plan")
        unit = Fraction(self.fact.subject.options.get("total", 1)) / lcm(first.total, second.total)
        with work_budget():
            plan = plan_behind(self.fact, first, second)
        return [(i, j, mass * unit) for i, j, mass in sorted(zip(*(part.tolist() for part in plan), strict=True))]

    @cached_property
    def potentials(self) -> tuple[list[Fraction], list[Fraction]]:
        """Lists u and v, with u[i] + v[j] at most the cost from i to j; for W2 the cost is the squared distance.

        Summed against the masses they give the least cost, or nearly its lower bound if that is not exact.
        """
        from exactgen.search.couplings import potentials_behind

        with work_budget():
            ours, theirs, unit = potentials_behind(self.fact, *self._point_sets("potentials"))
        scale = to_fraction(unit)
        return [level * scale for level in ours.tolist()], [level * scale for level in theirs.tolist()]
