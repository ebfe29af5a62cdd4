"""ReLU networks that approximate a formula, with a certified sup error."""

from fractions import Fraction
from typing import Any

from exactgen.api.certificates import stated
from exactgen.api.classes import NetworkClass
from exactgen.api.objects import public
from exactgen.formats import values
from exactgen.formats.formulas import read_formula
from exactgen.generators.rescaling import with_small_weights
from exactgen.generators.taylor import cells_for, derivative_bounds, interpolated, plan_for, taylor_network
from exactgen.kernel.arithmetic.decimals import in_words
from exactgen.kernel.arithmetic.numbers import Q, to_fraction
from exactgen.kernel.errors import BadInput
from exactgen.kernel.networks.network import Network
from exactgen.kernel.rules.classes import VARIABLES
from exactgen.kernel.terms.formula import Formula
from exactgen.statements.gan._networks import unit_cube


class Approximation(NetworkClass):
    """A `network`, its class, and a sup error that is proved to lie between the fractions `lower` and `upper`."""

    def __init__(self, network: Network, formula: Formula, accuracy: Q) -> None:
        error = stated("formula-error", network, formula, box=[["0", "1"]] * network.inputs)
        super().__init__(network, unit_cube(network.inputs), {"network": network, "formula": formula}, error)
        self.enclosure = error.enclosure
        self.network: Any = public(network)
        self.lower: Fraction = to_fraction(self.enclosure.lower)
        self.upper: Fraction = to_fraction(self.enclosure.upper)
        self.meets_eps = self.enclosure.upper <= accuracy

    def __repr__(self) -> str:
        return f"<a network of {self.L} layers and {self.K} weights whose sup error is {in_words(self.enclosure)}>"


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
