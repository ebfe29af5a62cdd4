"""Two point sets under any cost: a plan bounds the least cost from above, and any prices from below."""

from collections.abc import Sequence

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers, dot
from exactgen.kernel.arithmetic.decimals import spelled
from exactgen.kernel.arithmetic.numbers import Enclosure, Q, bits, longest_bits
from exactgen.kernel.errors import Rejected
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
from exactgen.kernel.rules.transport.shipments import Shipments, read_shipments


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
    cost = Arcs(first, second, period := fields.positive("period"), 1 if kind == "arc" else 2)
    return first, second, cost, f"{name} on a circle of length {spelled(period)} between {{0}} and {{1}}"


def read_plan(cost: Cost, fields: Record) -> tuple[Shipments, Integers]:
    """The plan, with the second law's points numbered after the first's, and the cost of each shipment."""
    plan = read_shipments(fields, *cost.shape)
    room_for(4 * len(plan.masses), cost.highest.bit_length())
    return plan._replace(heads=plan.heads + cost.shape[0]), cost.at(plan.tails, plan.heads)


def priced(cost: Cost, masses: Integers, fields: Record) -> Q:
    """With u_i = min_j (c_ij − v_j), every pair has u_i + v_j ≤ c_ij, so no plan costs less than Σ a·u + Σ b·v."""
    listed = fields.rationals("prices", cost.shape[1])
    spend(8 * len(masses), size := longest_bits(listed) + bits(cost.unit) + cost.highest.bit_length())
    room_for(4 * len(masses), size)
    prices = np.array([int(price // cost.unit) for price in listed], dtype=object)
    return dot(masses, np.concatenate([cost.lowest(prices)[0], -prices]))


def bound(about: Sequence[Object], fields: Record) -> Measured:
    first, second, cost, wording = read_problem(about, fields)
    (masses, whole), (plan, costs) = signed_masses(first, second), read_plan(cost, fields)
    if plan.left(masses).any():
        raise Rejected(f"{fields.place}: the plan does not have the two laws as its marginals")
    found = Enclosure(priced(cost, masses, fields), dot(plan.masses, costs)) * (cost.unit / whole)
    if "total" in fields:
        return Measured(found * (total := fields.positive("total")), f"{wording}, for a mass of {total},")
    return Measured(found, wording)
