"""Two point sets under any cost: a plan bounds the least cost from above, and any prices from below."""

from collections.abc import Sequence

import numpy as np

from exactgen.kernel.arithmetic.arrays import dot
from exactgen.kernel.arithmetic.numbers import Enclosure, Q, bits, longest_bits
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.facts import Measured
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import room_for, spend
from exactgen.kernel.matrix import Matrix
from exactgen.kernel.objects import Object, expect
from exactgen.kernel.records import Record
from exactgen.kernel.rules import exactly_these
from exactgen.kernel.rules.distances import two_laws
from exactgen.kernel.rules.lines.samples import signed_masses
from exactgen.kernel.rules.transport.costs import Arcs, Cost, Listed, Squares
from exactgen.kernel.rules.transport.shipments import read_shipments


def _positive(fields: Record, key: str) -> Q:
    if (number := fields.rational(key)) <= 0:
        raise Malformed(f"{fields.at(key)}: expected a positive number")
    return number


def _is_counting(law: Points, count: int) -> bool:
    return law.integers[1] == 1 and np.array_equal(law.integers[0], np.arange(count)[:, None])


def read_problem(about: Sequence[Object], fields: Record) -> tuple[Points, Points, Cost, str]:
    """The two laws, the cost between their points, and the quantity in words."""
    kind = fields.choice("cost", ("squared", "arc", "matrix"))
    first, second = (
        law.view(Points) for law in two_laws(exactly_these(about, 2 + (kind == "matrix"), fields)[:2], fields)
    )
    if kind == "matrix":
        rows = expect(about[2], Matrix, fields.at("of")).rows
        if not all(map(_is_counting, (first, second), rows.coordinates.shape)):
            raise Rejected(f"{fields.place}: the laws must list the numbers of the rows and of the columns, from 0")
        return first, second, Listed(rows.coordinates, rows.denominator), "the least cost by {2} from {0} to {1}"
    name = "W1" if kind == "arc" else "the square of W2"
    if kind == "squared" and "period" not in fields:
        return first, second, Squares(first, second), f"{name} between {{0}} and {{1}}"
    if first.dimension != 1:
        raise Rejected(f"{fields.place}: a point on a circle has one coordinate")
    cost = Arcs(first, second, period := _positive(fields, "period"), 1 if kind == "arc" else 2)
    return first, second, cost, f"{name} on a circle of length {period} between {{0}} and {{1}}"


def bound(about: Sequence[Object], fields: Record) -> Measured:
    """With u_i = min_j (c_ij − v_j), every pair has u_i + v_j ≤ c_ij, so no plan costs less than Σ a·u + Σ b·v."""
    first, second, cost, wording = read_problem(about, fields)
    (masses, whole), (count, width) = signed_masses(first, second), cost.shape
    plan, listed = read_shipments(fields, count, width), fields.rationals("prices", width)
    size = longest_bits(listed) + bits(cost.unit) + cost.highest.bit_length() + whole.bit_length()
    spend(8 * (count + width), size)
    room_for(4 * (count + width + len(plan.masses)), size)
    if plan._replace(heads=plan.heads + count).left(masses).any():
        raise Rejected(f"{fields.place}: the plan does not have the two laws as its marginals")
    prices = np.array([int(price // cost.unit) for price in listed], dtype=object)
    lower = dot(masses, np.concatenate([cost.lowest(prices)[0], -prices]))
    found = Enclosure(lower, dot(plan.masses, cost.at(plan.tails, plan.heads))) * (cost.unit / whole)
    if "total" in fields:
        return Measured(found * (total := _positive(fields, "total")), f"{wording}, for a mass of {total},")
    return Measured(found, wording)
