"""The activations besides ReLU, in Arb's balls and power series.

Each is a *base*, which is ReLU or zero, plus a bounded *rest*. The rest has one analytic formula on each side of zero.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from flint import arb

from exactgen.kernel.arithmetic.balls import enclosed, precise, real
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.limits import spend


class Activation(NamedTuple):
    has_relu: bool
    rest: Callable[[Any, int], Any]  # of t = |x| and the sign of x


def _tail(t: Any) -> Any:
    """sigmoid(−t)."""
    small = (-t).exp()
    return small / (1 + small)


def _tanh_gate(t: Any) -> Any:
    return _tail(2 * (2 / arb.pi()).sqrt() * (t + real(Q(44715, 10**6)) * t * t * t))


FUNCTIONS = {
    "relu": Activation(True, lambda t, sign: 0 * t),
    "tanh": Activation(False, lambda t, sign: sign * (1 - 2 * _tail(2 * t))),
    "sigmoid": Activation(False, lambda t, sign: 1 - _tail(t) if sign > 0 else _tail(t)),
    "elu": Activation(True, lambda t, sign: 0 * t if sign > 0 else (-t).exp() - 1),
    "silu": Activation(True, lambda t, sign: -t * _tail(t)),
    "gelu": Activation(True, lambda t, sign: -t * (t / arb(2).sqrt()).erfc() / 2),
    "gelu_tanh": Activation(True, lambda t, sign: -t * _tanh_gate(t)),
    "erf_gated": Activation(True, lambda t, sign: -t * t.erfc() / 2),
}


def _applied(name: str, x: arb) -> arb:
    """A ball that holds zero takes the formulas of both sides."""
    has_relu, rest = FUNCTIONS[name]
    if x <= 0:
        return arb(rest(-x, -1))
    above: arb = rest(x, 1) + x * has_relu
    return above if x >= 0 else above.union(rest(-x, -1))


def last_layer(layers: Sequence[Any], activations: Sequence[Sequence[str]], point: Sequence[Q]) -> list[Enclosure]:
    """The outputs at a point, before any final tanh or sigmoid."""
    with precise():
        values = list(map(real, point))
        for layer, names in zip(layers, [*activations, ()], strict=True):
            spend(20 * len(layer.entries) + 200 * layer.outputs, layer.bits)
            sums = list(map(real, layer.bias))
            for row, column, weight in layer.entries:
                sums[row] += real(weight) * values[column]
            values = list(map(_applied, names, sums))
        return list(map(enclosed, sums))
