"""Yarotsky's local Taylor network on the unit interval or square: Σ_k hat_k·(Taylor polynomial at node k)."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import product
from math import factorial, prod

from exactgen.constructions.yarotsky import Node, hats, products, squares
from exactgen.kernel.classes import VARIABLES
from exactgen.kernel.errors import BadInput, Rejected
from exactgen.kernel.formulas.extrema import maximum
from exactgen.kernel.formulas.intervals import enclose
from exactgen.kernel.limits import within
from exactgen.kernel.numbers import HALF, ONE, ZERO, Q, bits
from exactgen.kernel.objects.formula import Formula
from exactgen.kernel.objects.network import Network
from exactgen.statements.builder import Builder, Form, summed
from exactgen.statements.gan._networks import partials

MAX_NODES = 5000
MAX_STAGES = 40
KEPT_BITS = 48  # of a coefficient that is irrational or long

Exponents = tuple[int, ...]
Polynomial = dict[Exponents, Q]  # in powers of the distance from its node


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
    weights, _ = hats(net, net.inputs, cells)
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


def _taylor_forms(net: Builder, formulas: Sequence[Formula], smoothness: int, cells: int, stages: int) -> list[Form]:
    dimension, point = len(net.inputs), net.inputs
    squared: list[Form] = []
    if smoothness == 3:
        squared, point = squares(net, [*point, *[summed(point) * HALF] * (dimension - 1)], stages, point)
    weights, kept = hats(net, point, cells, [*point, *squared])
    names = [(1,), (2,)] if dimension == 1 else [(1, 0), (0, 1), (2, 0), (0, 2), (1, 1)]
    monomials = {(0,) * dimension: Form({}, ONE), **dict(zip(names, kept, strict=False))}
    if (1, 1) in monomials:
        monomials[1, 1] = monomials[1, 1] * 2 - (monomials[2, 0] + monomials[0, 2]) * HALF
    pairs, scales = [], []
    for formula in formulas:
        polynomials = _polynomials(formula, dimension, smoothness, cells)
        reach = max(sum((abs(c) / cells ** sum(k) for k, c in each.items()), ZERO) for each in polynomials.values())
        scales.append(max(-(-reach * 4 // 1), 4) * Q(1, 4))  # keeps each polynomial in [−1, 1] where its hat is not 0
        for node, polynomial in polynomials.items():
            local = _as_form(polynomial, [Q(k, cells) for k in node], monomials)
            pairs.append((weights[node], local * (1 / scales[-1])))
    terms, size = products(net, pairs, stages), len(weights)
    return [summed(terms[index * size : (index + 1) * size]) * scale for index, scale in enumerate(scales)]


def taylor_network(formulas: Sequence[Formula], dimension: int, smoothness: int, cells: int, stages: int) -> Network:
    """One output per formula, from polynomials of degree smoothness − 1 on `cells` cells per side."""
    within(stages, MAX_STAGES, "squaring stages for this accuracy")
    if smoothness == 1:
        return interpolated(formulas, dimension, cells)
    net = Builder(dimension)
    return net.finish(_taylor_forms(net, formulas, smoothness, cells, stages))


def _remainder(dimension: int, smoothness: int, top: Q, cells: int) -> Q:
    """The hats weigh the Taylor remainders to at most this, if the derivatives of order β are within `top`."""
    return top * Q(dimension, 2 * cells) ** smoothness / factorial(smoothness)


def cells_for(dimension: int, smoothness: int, top: Q, accuracy: Q) -> int:
    """The fewest cells per side at which the remainder, or for β ≤ 2 the error of interpolation, is small enough."""
    return 1 + bisect_left(
        range(1, MAX_NODES), True, key=lambda n: _remainder(dimension, smoothness, top, n) <= accuracy
    )


def plan(dimension: int, smoothness: int, size: Q, top: Q, accuracy: Q) -> tuple[int, int]:
    """Cells per side and squaring stages, if the derivatives of order β are within `top` and the lower ones `size`.

    The remainder gets three quarters of the accuracy. The products and shared squares err by a multiple of 4^(−m−1).
    """
    if smoothness == 1:
        return cells_for(dimension, 1, top, accuracy), 0
    cells = cells_for(dimension, smoothness, top, accuracy * 3 / 4)
    reach = size * sum(Q(dimension, cells) ** order / factorial(order) for order in range(smoothness))
    factor = (dimension + 1) * max(reach + Q(1, 4), ONE) + (size * (5 * dimension - 4) / 2 if smoothness == 3 else 0)
    spare = accuracy - _remainder(dimension, smoothness, top, cells)
    return cells, bisect_left(range(MAX_STAGES + 1), True, key=lambda stages: factor <= spare * 4 ** (stages + 1))


def derivative_bounds(formula: Formula, dimension: int, smoothness: int) -> tuple[Q, Q]:
    """Bounds on the derivatives below order β, and on those of order β, over the unit cube."""
    cube, bounds = dict.fromkeys(VARIABLES[:dimension], (ZERO, ONE)), []
    for order in range(smoothness + 1):
        try:
            sides = [
                maximum(side, cube) for _, found in partials(formula, dimension, order) for side in (found, -found)
            ]
        except Rejected:
            what = f"a derivative of order {order} of {formula}" if order else f"the formula {formula}"
            raise BadInput(f"{what} is not shown to be bounded on the unit cube") from None
        bounds.append(max(side.upper for side in sides))
    return max(bounds[:-1]), bounds[-1]
