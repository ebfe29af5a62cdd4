"""Hölder balls of formulas, and the sizes that the approximation results allow, with their constants made explicit."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from gmpy2 import iroot

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, greatest
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Box
from exactgen.kernel.records import Json
from exactgen.kernel.rules.classes.approximation import VARIABLES
from exactgen.kernel.terms.derivatives import derivative
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.words import counted
from exactgen.statements.cases import Case

SIZES = "ℓ = ⌈log₂(M/ε)⌉, n = ⌈(d/2)·(M/ε)^(1/β)⌉"


def unit_cube(dimension: int) -> Box:
    return ((ZERO, ONE),) * dimension


def named_sides(box: Box) -> dict[str, Json]:
    return {name: list(map(str, side)) for name, side in zip(VARIABLES, box, strict=False)}


def partials(formula: Formula, dimension: int, order: int) -> Iterator[tuple[tuple[int, ...], Formula]]:
    """Each partial derivative of this order, with the times that it differentiates along each axis."""
    for powers in product(range(order + 1), repeat=dimension):
        if sum(powers) == order:
            found = formula
            for name, times in zip(VARIABLES, powers, strict=False):
                found = derivative(found, name, times)
            yield powers, found


def sup_of(case: Case, formula: Formula, box: Box) -> Enclosure:
    sides = named_sides(box)
    return greatest(case.measure("maximum", formula, box=sides), -case.measure("minimum", formula, box=sides))


def assume_variables(case: Case, formulas: Sequence[Formula], dimension: int) -> None:
    names = VARIABLES[:dimension]
    case.assume(f"the variables are among {', '.join(names)}", all(set(f.variables) <= set(names) for f in formulas))


def holder_norm(case: Case, formula: Formula, box: Box, smoothness: int, ground: str, first: int = 0) -> Enclosure:
    """The largest partial derivative of order `first` to β − 1, or Lipschitz constant of one of order β − 1."""
    lower = [found for order in range(first, smoothness) for _, found in partials(formula, len(box), order)]
    slopes = [
        case.measure("lipschitz", found, box=named_sides(box), ground=ground)
        for _, found in partials(formula, len(box), smoothness - 1)
    ]
    return greatest(*slopes, *(sup_of(case, found, box) for found in lower))


def assume_accuracy(case: Case, eps: Q, radius: Q = ONE) -> None:
    case.assume("0 < ε < 1 ≤ M", 0 < eps < 1 <= radius)


class Sizes(NamedTuple):
    """ℓ, and the number (n + 1)^d of grid nodes."""

    digits: int
    nodes: int

    @staticmethod
    def of(dimension: int, smoothness: int, radius: Q, eps: Q) -> "Sizes":
        def ceiling(value: Q) -> int:
            return int(-(-value // 1))

        root, is_exact = iroot(ceiling(Q(dimension, 2) ** smoothness * radius / eps), smoothness)
        return Sizes((ceiling(radius / eps) - 1).bit_length(), (int(root) + 2 - is_exact) ** dimension)


def conclude_weights(case: Case, network: Network, sizes: Sizes) -> None:
    allowed = 12 * network.outputs * sizes.nodes * (sizes.digits + 8)
    case.conclude("K ≤ 12·(n + 1)^d·(ℓ + 8) per output", case.measure("connectivity", network) <= allowed)


def conclude_class(case: Case, network: Network, box: Box, sizes: Sizes, bound: Q, weight: Q) -> None:
    """Membership of G_NN or F_NN with R = bound and κ = weight."""
    case.conclude("every output is within R", case.measure("sup-norm", network, box=box) <= bound)
    case.conclude("every weight is within κ", case.measure("largest-weight", network) <= weight)
    case.conclude("L ≤ 3·(ℓ + 5)", case.measure("depth", network) <= 3 * (sizes.digits + 5))
    case.conclude("p ≤ 8·(n + 1)^d per output", case.measure("width", network) <= 8 * network.outputs * sizes.nodes)
    conclude_weights(case, network, sizes)


def exhibit_network(case: Case, inputs: int, outputs: int, name: str = "network") -> Network:
    network: Network = case.exhibit(name)
    fits = network.is_relu(inputs, outputs)
    case.assume(f"{name} is a ReLU network with {counted(inputs, 'input')} and {counted(outputs, 'output')}", fits)
    return network
