"""Yarotsky's local Taylor network on the unit interval or square: Σ_k hat_k·(Taylor polynomial at node k)."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import product
from math import factorial, prod
from typing import NamedTuple

from exactgen.generators.yarotsky import Node, cones, hats, products, squares
from exactgen.halving.trees import USUAL_EFFORT
from exactgen.kernel.arithmetic.numbers import HALF, ONE, ZERO, Q, bits, round_up
from exactgen.kernel.errors import BadInput, Rejected
from exactgen.kernel.limits import within
from exactgen.kernel.networks.network import Network
from exactgen.kernel.rules.classes.approximation import VARIABLES
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.intervals import enclose
from exactgen.kernel.terms.probing import lowest
from exactgen.statements.builder import Builder, Form, summed
from exactgen.statements.gan._networks import partials

MAX_NODES = 5000
MAX_STAGES = 40
GATE = 4  # how fast a product is switched off beyond its hat
KEPT_BITS = 48  # of a coefficient that is irrational or long

Exponents = tuple[int, ...]
Polynomial = dict[Exponents, Q]  # in powers of the distance from its node


class Plan(NamedTuple):
    smoothness: int  # the polynomials' degree, plus 1
    cells: int  # per side
    stages: int = 0  # of each product
    square_stages: int = 0  # of the squares that all polynomials share
    is_centred: bool = True  # is only the change from the node multiplied? It is of order 1/N, which saves stages


def value_at(formula: Formula, point: Sequence[Q]) -> Q:
    """Exact if it is a short rational, and otherwise rounded."""
    found = enclose(formula, {name: (x, x) for name, x in zip(VARIABLES, point, strict=False)})
    if found is None:
        where = ", ".join(map(str, point))
        raise BadInput(f"the formula, or a derivative that this smoothness needs, is not defined at ({where})")
    if found.is_exact and bits(found.lower) <= 2 * KEPT_BITS:
        return found.lower
    return Q(round((found.lower + found.upper) * 2 ** (KEPT_BITS - 1)), 2**KEPT_BITS)


def nodes(dimension: int, cells: int) -> dict[Node, list[Q]]:
    within((cells + 1) ** dimension, MAX_NODES, "grid nodes for this accuracy")
    return {node: [Q(k, cells) for k in node] for node in product(range(cells + 1), repeat=dimension)}


def interpolating_network(values: Callable[[list[Q]], Sequence[Q]], dimension: int, cells: int) -> Network:
    """Σ_k values(node k)·hat_k: piecewise-linear interpolation, which needs no product."""
    table = {node: values(point) for node, point in nodes(dimension, cells).items()}
    net = Builder(dimension)
    weights = hats(net, cells)
    columns = zip(*table.values(), strict=True)
    return net.finish([summed(weights[node] * y for node, y in zip(table, column, strict=True)) for column in columns])


def interpolated(formulas: Sequence[Formula], dimension: int, cells: int) -> Network:
    return interpolating_network(lambda point: [value_at(formula, point) for formula in formulas], dimension, cells)


def _polynomials(formula: Formula, dimension: int, smoothness: int, cells: int) -> dict[Node, Polynomial]:
    terms = dict(found for order in range(smoothness) for found in partials(formula, dimension, order))
    return {
        node: {powers: value_at(term, point) / prod(map(factorial, powers)) for powers, term in terms.items()}
        for node, point in nodes(dimension, cells).items()
    }


def _as_form(polynomial: Polynomial, centre: Sequence[Q], monomials: dict[Exponents, Form]) -> Form:
    """Multiplied out, so that all nodes share the same few monomials."""
    terms = []
    for powers, coefficient in polynomial.items():
        axes = [axis for axis, power in enumerate(powers) for _ in range(power)]
        for kept in product((True, False), repeat=len(axes)):
            taken = [axis for axis, keep in zip(axes, kept, strict=True) if keep]
            factor = prod((-centre[axis] for axis, keep in zip(axes, kept, strict=True) if not keep), start=coefficient)
            terms.append(monomials[tuple(map(taken.count, range(len(powers))))] * factor)
    return summed(terms)


def _partition(net: Builder, plan: Plan) -> tuple[dict[Node, tuple[Form, Form]], dict[Exponents, Form]]:
    """The first layers: each node's hat and gate, and the monomials."""
    dimension, point = len(net.inputs), net.inputs
    squared: list[Form] = []
    if plan.smoothness == 3:
        squared, point = squares(net, [*point, *[summed(point) * HALF] * (dimension - 1)], plan.square_stages, point)
    found, kept = cones(net, point, plan.cells, [*point, *squared])
    parts = {node: (net.relu(cone), net.relu(-cone) * GATE) for node, cone in found.items()}
    names = [(1,), (2,)] if dimension == 1 else [(1, 0), (0, 1), (2, 0), (0, 2), (1, 1)]
    monomials = {(0,) * dimension: Form({}, ONE), **dict(zip(names, map(net.relu, kept), strict=False))}
    net.next_layer()
    if (1, 1) in monomials:
        monomials[1, 1] = monomials[1, 1] * 2 - (monomials[2, 0] + monomials[0, 2]) * HALF
    return parts, monomials


def taylor_network(formulas: Sequence[Formula], dimension: int, plan: Plan) -> Network:
    """One output per formula."""
    if plan.smoothness == 1:
        return interpolated(formulas, dimension, plan.cells)
    tables = [_polynomials(formula, dimension, plan.smoothness, plan.cells) for formula in formulas]
    within(max(plan.stages, plan.square_stages), MAX_STAGES, "squaring stages for this accuracy")
    net = Builder(dimension)
    parts, monomials = _partition(net, plan)
    factors, scales, bases = [], [], []
    for table in tables:
        values = {node: each.pop((0,) * dimension) if plan.is_centred else ZERO for node, each in table.items()}
        base = summed(parts[node][0] * value for node, value in values.items())
        bases += [base, -base]
        reach = max(sum((abs(c) / plan.cells ** sum(k) for k, c in each.items()), ZERO) for each in table.values())
        scale = round_up(reach, 3) if plan.is_centred and reach else max(reach, ONE)
        scales.append(scale)  # which keeps each polynomial in [−1, 1] where its hat is not 0
        for node, (hat, gate) in parts.items():
            local = _as_form(table[node], [Q(k, plan.cells) for k in node], monomials)
            factors.append((hat, local * (1 / scale), gate))
    terms, bases = products(net, factors, plan.stages, bases)
    sums = [summed(terms[start : start + len(parts)]) for start in range(0, len(terms), len(parts))]
    return net.finish([a - b + c * scale for a, b, c, scale in zip(bases[::2], bases[1::2], sums, scales, strict=True)])


def _remainder(dimension: int, smoothness: int, top: Q, cells: int) -> Q:
    """The hats weigh the Taylor remainders to at most this, if the derivatives of order β are within `top`."""
    return top * Q(dimension, 2 * cells) ** smoothness / factorial(smoothness)


def cells_for(dimension: int, smoothness: int, top: Q, accuracy: Q) -> int:
    """The fewest cells per side at which the remainder, or for β ≤ 2 the error of interpolation, is small enough."""
    return 1 + bisect_left(
        range(1, MAX_NODES), True, key=lambda n: _remainder(dimension, smoothness, top, n) <= accuracy
    )


def _stages_for(factor: Q, allowed: Q) -> int:
    return bisect_left(range(MAX_STAGES + 1), True, key=lambda stages: factor <= allowed * 4 ** (stages + 1))


def plan_for(dimension: int, smoothness: int, size: Q, top: Q, accuracy: Q) -> Plan:
    """For derivatives within `top` at order β, and within `size` below it.

    The remainder gets three quarters of the accuracy. The d + 1 products at a point, and the shared squares, each err
    by a multiple of 4^(−m−1), and divide what is left.
    """
    if smoothness == 1:
        return Plan(1, cells_for(dimension, 1, top, accuracy))
    cells = cells_for(dimension, smoothness, top, accuracy * 3 / 4)
    reach = size * sum(Q(dimension, cells) ** order / factorial(order) for order in range(1, smoothness))
    share = (accuracy - _remainder(dimension, smoothness, top, cells)) / (smoothness - 1)
    stages = _stages_for((dimension + 1) * round_up(reach, 3), share)
    return Plan(smoothness, cells, stages, _stages_for(size * (5 * dimension - 4) / 2, share) if smoothness == 3 else 0)


def derivative_bounds(formula: Formula, dimension: int, smoothness: int) -> tuple[Q, Q]:
    """Bounds on the derivatives below order β, and on those of order β, over the unit cube."""
    cube, bounds = dict.fromkeys(VARIABLES[:dimension], (ZERO, ONE)), []
    for order in range(smoothness + 1):
        try:
            sides = [
                -lowest(side, cube, *USUAL_EFFORT).enclosure
                for _, found in partials(formula, dimension, order)
                for side in (found, -found)
            ]
        except Rejected:
            what = f"a derivative of order {order} of {formula}" if order else f"the formula {formula}"
            raise BadInput(f"{what} is not shown to be bounded on the unit cube") from None
        bounds.append(max(side.upper for side in sides))
    return max(bounds[:-1]), bounds[-1]
