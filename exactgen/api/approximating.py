"""ReLU networks that approximate a formula, with a certified sup error."""

from typing import Any

from exactgen.api import networks
from exactgen.api.classes import NetworkClass
from exactgen.api.objects import public
from exactgen.api.results import Result
from exactgen.formats import values
from exactgen.formats.formulas import read_formula
from exactgen.formats.readings import Reading
from exactgen.generators.rescaling import with_small_weights
from exactgen.generators.taylor import cells_for, derivative_bounds, interpolated, plan_for, taylor_network
from exactgen.kernel.arithmetic.numbers import Q, to_fraction
from exactgen.kernel.errors import BadInput
from exactgen.kernel.networks.network import Network
from exactgen.kernel.rules.classes.approximation import VARIABLES
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.words import counted
from exactgen.statements.gan._networks import unit_cube


class Approximation(NetworkClass):
    """A `network`, its class, and a sup `error` that is proved to lie between the fractions `lower` and `upper`."""

    def __init__(self, network: Network, formula: Formula, accuracy: Q) -> None:
        named = {"network": Reading(network), "formula": Reading(formula)}
        self.error = Result.stated("formula-error", named, box=[["0", "1"]] * network.inputs)
        super().__init__(named, unit_cube(network.inputs), self.error)
        self.network: networks.Network = public(network)
        self.lower, self.upper = self.error.lower, self.error.upper
        self.meets_eps = self.upper <= to_fraction(accuracy)

    def __repr__(self) -> str:
        sizes = f"{counted(self.L, 'layer')} and {counted(self.K, 'weight')}"
        return f"<a network of {sizes} whose sup error is {self.error}>"


def approximate(
    formula: str, eps: Any, *, smoothness: int = 2, products: bool = True, small_weights: bool = False
) -> Approximation:
    """Yarotsky's local Taylor network for a formula in x on [0, 1], or in x and y on [0, 1]², to within `eps`.

    `smoothness` (1, 2 or 3) is the number of bounded derivatives to use. Up to 2, `products=False` interpolates
    instead, which is as accurate and smaller. `small_weights` keeps every weight within 1.

    >>> approximate("x^2/2", "1/128", products=False).upper
    Fraction(1, 128)
    """
    f, accuracy, order = read_formula(formula), values.positive(eps, "eps"), values.whole(smoothness, "smoothness")
    if not set(f.variables) <= set(VARIABLES):
        raise BadInput(f"the formula's variables must be x, or x and y, not {', '.join(f.variables)}")
    if order > (3 if products else 2):
        raise BadInput("smoothness is at most 3, and at most 2 without products")
    d = 2 if "y" in f.variables else 1
    size, top = derivative_bounds(f, d, order)
    if products:
        network = taylor_network([f], d, plan_for(d, order, size, top, accuracy))
    else:
        network = interpolated([f], d, cells_for(d, order, top, accuracy))
    return Approximation(with_small_weights(network) if small_weights else network, f, accuracy)
