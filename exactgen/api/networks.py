"""Networks as users meet them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from os import PathLike
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from exactgen.api.objects import Held, in_fractions, public
from exactgen.api.results import Exact, Result, Whole
from exactgen.formats import values
from exactgen.formats.latent import noises
from exactgen.formats.networks import algebra
from exactgen.formats.readings import Reading
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, to_fraction
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import work_budget
from exactgen.kernel.networks import network as kernel_network
from exactgen.kernel.networks.squashing import Squash


@dataclass(frozen=True)
class Layer:
    """x ↦ weight·x + bias. It unpacks as (weight, bias)."""

    inputs: int
    outputs: int
    entries: tuple[tuple[int, int, Fraction], ...]  # the non-zero weights: row, column, value
    bias: tuple[Fraction, ...]

    @property
    def weight(self) -> list[list[Fraction]]:
        rows = [[Fraction(0)] * self.inputs for _ in range(self.outputs)]
        for row, column, value in self.entries:
            rows[row][column] = value
        return rows

    def __iter__(self) -> Iterator[Any]:
        return iter((self.weight, self.bias))


class Network(Held):
    """Layers (weight, bias), each x ↦ weight·x + bias, with an activation after all but the last.

    `activation` is "relu", "tanh", "sigmoid", "silu", "gelu", "gelu_tanh" or "elu".
    `final` may be "tanh" or "sigmoid", to follow the last layer.
    For ReLU networks, `f @ g` is x ↦ f(g(x)), `f ** s` iterates, and `f + g`, `f - g` and `3 * f` act on the outputs.

    >>> Network([([[1], [1]], [0, "-1/2"]), ([[2, -4]], [0])])("1/3")
    [Fraction(2, 3)]
    """

    holds = kernel_network.Network
    __array_ufunc__ = None  # so that a NumPy number times a network comes here

    def __init__(
        self, layers: Iterable[tuple[Any, Any] | Layer], *, activation: str = "relu", final: str | None = None
    ) -> None:
        found = values.layers(
            [tuple(layer) if isinstance(layer, Layer) else layer for layer in layers]
            if isinstance(layers, tuple | list)
            else layers
        )
        outputs = found[-1].outputs if found else 0
        squash = None if final is None else Squash(final, (ONE,) * outputs, (ZERO,) * outputs)
        hidden = None if activation == "relu" else [[str(activation)] * layer.outputs for layer in found[:-1]]
        self.reading = Reading(kernel_network.Network(found, squash, None, hidden))

    inputs = property(lambda self: self._found.inputs)
    outputs = property(lambda self: self._found.outputs)
    depth = property(lambda self: self._size("depth"), doc="The number of affine layers.")
    width = property(lambda self: self._size("width"), doc="The most neurons in a layer.")
    connectivity = property(lambda self: self._size("connectivity"), doc="The number of non-zero weights and biases.")
    rounded = property(lambda self: self._found.rounded, doc="How the weights were rounded, or None.")
    final = property(lambda self: self._found.squash and self._found.squash.function, doc='"tanh", "sigmoid" or None.')
    core = property(lambda self: public(self._found.core), doc="The network without its final tanh or sigmoid.")

    def _size(self, quantity: str) -> Whole:
        found = Result.stated(quantity, {"network": self.reading})
        return Whole.of(found.lower, found)

    @cached_property
    def layers(self) -> tuple[Layer, ...]:
        return tuple(
            Layer(layer.inputs, layer.outputs, in_fractions(layer.entries), in_fractions(layer.bias))
            for layer in self._found.layers
        )

    def __call__(self, point: Any) -> list[Fraction]:
        """The exact outputs at a number or a sequence of numbers; with any activation but ReLU, to about 128 bits."""
        at = values.vector(point, "the point")
        if self._found.squash or self._found.smooth:
            return [to_fraction((y.lower + y.upper) / 2) for y in self._found.enclose(at)]
        proof = partial(output_of, self.reading, at)
        return [Exact.of(to_fraction(y), partial(proof, index)) for index, y in enumerate(self._found.evaluate(at))]

    def sample(self, count: int, *, latent: Any = None, seed: int | None = None) -> NDArray[np.float64]:
        """Float samples of the output. Any number of inputs may be free."""
        from exactgen.estimates import sampling

        return sampling.sample_network(self._found, noises(self._found, latent), count, seed)

    def save(self, path: str | PathLike[str], *, dtype: str | None = None) -> "Network":
        """Write `.json` (exact), `.onnx`, `.safetensors` or `.npz`, and return the network as the file holds it."""
        from exactgen.formats.networks.saving import save

        held = save(self._found, path, dtype)
        return self if held is self._found else cast(Network, public(held))

    def __matmul__(self, inner: "Network") -> "Network":
        return _built(algebra.composed, self._found, _held(inner))

    def __pow__(self, times: int) -> "Network":
        return _built(algebra.iterated, self._found, values.whole(times, "the number of iterations", 0))

    def __mul__(self, factor: Any) -> "Network":
        return _built(algebra.rescaled, self._found, _factor(factor))

    def __truediv__(self, divisor: Any) -> "Network":
        if not (number := _factor(divisor)):
            raise BadInput("a network cannot be divided by zero")
        return _built(algebra.rescaled, self._found, 1 / number)

    def __neg__(self) -> "Network":
        return self * -1

    def __sub__(self, other: Any) -> "Network":
        if isinstance(other, Network):
            return _built(algebra.difference, self._found, other._found)
        return _built(algebra.rescaled, self._found, ONE, -values.exact(other, "the shift"))

    def __rsub__(self, other: Any) -> "Network":
        return _built(algebra.rescaled, self._found, -ONE, values.exact(other, "the shift"))

    def __add__(self, other: Any) -> "Network":
        return self - -(other if isinstance(other, Network) else values.exact(other, "the shift"))

    __radd__, __rmul__ = __add__, __mul__

    def to_sympy(self, x: Any = "x", *, form: str = "piecewise") -> Any:
        """For one input, the function on the whole line: a `Piecewise`, or with form="relu" a sum of ramps.

        The variable is given by name or as a symbol. Several outputs make a column.
        """
        from exactgen.show.symbolic import of_network

        return of_network(self._found, x, form)

    def latex(self, x: Any = "x", *, form: str = "piecewise") -> str:
        from exactgen.show.symbolic import latex

        return latex(self.to_sympy(x, form=form))


def _built(operation: Callable[..., kernel_network.Network], *arguments: Any) -> Network:
    with work_budget():
        return cast(Network, public(operation(*arguments)))


def _held(value: Any) -> Any:
    if not isinstance(value, Network):
        raise BadInput(f"expected a network, found a {type(value).__name__}: make one with eg.network or eg.load")
    return value._found


def _factor(value: Any) -> Q:
    if isinstance(value, Network):
        raise BadInput("a product or quotient of two networks is not piecewise linear: to compose them, write f @ g")
    return values.exact(value, "the factor")


def network(terms: Any, inputs: Any = None) -> Network:
    """The ReLU network that computes a piecewise-linear term, or a list of them, given as text or in SymPy.

    With several variables, `inputs` gives their order, as in "x y".

    >>> network("2*relu(x) - 4*relu(x - 1/2)")("1/3")
    [Fraction(2, 3)]
    """
    from exactgen.formats.networks.terms import network_of

    return _built(network_of, terms, inputs)


def stack(*networks: Network) -> Network:
    """The network that feeds the same inputs to all of these, and gives their outputs one after another."""
    if not networks:
        raise BadInput("stack needs at least one network")
    return _built(algebra.stacked, list(map(_held, networks)))


def output_of(reading: Reading, at: list[Any], index: int) -> Result:
    return Result.stated("output", {"network": reading}, at=list(map(str, at)), output=index)
