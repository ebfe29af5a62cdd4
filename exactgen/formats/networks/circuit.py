"""Lowering a computation exactly to affine layers with activations between each two.

A tensor is an object array of rationals and of affine forms in the neurons made so far, so NumPy does the
broadcasting and the reshaping.
"""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import HALF, ONE, ZERO, Q, bits, sqrt
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import MAX_BITS, MAX_LAYERS, spend, within
from exactgen.kernel.networks.network import Entry, Layer, Network, Squash
from exactgen.kernel.networks.squashing import FUNCTIONS

MAX_TENSOR = 1 << 24  # numbers in one tensor, and weights in one dense layer
MAX_INPUTS = 1 << 16
ROOT_BITS = 64
FORM = 32  # making a form costs as much as this many terms; it also bounds the memory
STEP = 8  # the work of updating one term of a form, in the kernel's steps

GELUS = {"none": "gelu", "tanh": "gelu_tanh"}  # by `approximate`, in ONNX and PyTorch
PRODUCT = (
    "it multiplies two values that depend on the input, which is supported only as x·sigmoid(x) or x·(1 + erf(x)); "
    "for the tanh form of GELU, export with opset 20 or later"
)

Tensor = NDArray[Any]


class Form:
    """constant + Σ terms[k]·(neuron k), computed after `level` layers of ReLUs."""

    __slots__ = ("constant", "level", "terms")

    def __init__(self, terms: dict[int, Q], constant: Q, level: int) -> None:
        self.terms, self.constant, self.level = terms, constant, level

    def __add__(self, other: "Value") -> "Form":
        return combination([ONE, ONE], [self, as_form(other)])

    def __sub__(self, other: "Value") -> "Form":
        return combination([ONE, -ONE], [self, as_form(other)])

    def __rsub__(self, other: Q) -> "Form":
        return -self + other

    def __neg__(self) -> "Form":
        return self * -ONE

    def __mul__(self, other: "Value") -> "Form":
        if isinstance(other, Form):
            raise BadInput("it multiplies two values that depend on the input, which is not piecewise affine")
        return combination([other], [self])

    def __rtruediv__(self, other: Q) -> "Form":
        raise BadInput("it divides by a value that depends on the input, which is not piecewise affine")

    __radd__, __rmul__ = __add__, __mul__


Value = Form | Q


def as_form(value: Value) -> Form:
    return value if isinstance(value, Form) else Form({}, value, 0)


def combination(weights: Sequence[Q], forms: Sequence[Form]) -> Form:
    spend(STEP * (FORM + len(forms) + sum([len(form.terms) for form in forms])))
    terms: dict[int, Q] = {}
    constant = ZERO
    for weight, form in zip(weights, forms, strict=True):
        if weight:
            if form.constant:
                constant += weight * form.constant
            for neuron, factor in form.terms.items():
                terms[neuron] = terms[neuron] + weight * factor if neuron in terms else weight * factor
    return Form(terms, constant, max([form.level for form in forms], default=0))


def divide(x: Value, y: Value) -> Value:
    if y == 0:
        raise BadInput("it divides by zero")
    return x * (ONE / y)


def is_constant(tensor: Tensor) -> bool:
    return tensor.dtype != object or Form not in map(type, tensor.flat)


def check_size(shape: Sequence[int]) -> None:
    within(prod(max(1, abs(size)) for size in shape), MAX_TENSOR, "numbers in a tensor")


def check_length(tensor: Tensor) -> None:
    """A chain of products can double the length of its numbers at each step."""
    if tensor.dtype == object:
        forms = list(map(as_form, tensor.flat))
        longest = max([bits(x) for form in forms for x in (form.constant, *form.terms.values())], default=0)
        within(longest, MAX_BITS // 16, "bits in a weight")


def elementwise(function: Callable[..., Value], *tensors: Tensor) -> Tensor:
    shape = np.broadcast_shapes(*(tensor.shape for tensor in tensors))
    check_size(shape)
    spend(STEP * prod(shape))
    return np.asarray(np.frompyfunc(function, len(tensors), 1)(*tensors), dtype=object)


def matmul(left: Tensor, right: Tensor) -> Tensor:
    """As numpy.matmul, but linear in the number of terms where one side depends on the input."""
    if min(left.ndim, right.ndim) == 0 or left.shape[-1] != right.shape[-min(2, right.ndim)]:
        raise BadInput(f"it multiplies tensors of shapes {left.shape} and {right.shape}, which do not fit")
    rows = left[None] if left.ndim == 1 else left
    columns = right[None] if right.ndim == 1 else right.swapaxes(-1, -2)
    shape = np.broadcast_shapes(rows[..., None, :].shape, columns[..., None, :, :].shape)
    check_size(shape[:-1])
    spend(STEP * prod(shape))
    weights, forms = rows[..., None, :], columns[..., None, :, :]
    if not is_constant(left):
        weights, forms = forms, weights
    if not is_constant(weights):
        raise BadInput("it multiplies two values that depend on the input, which is not piecewise affine")
    is_fixed = is_constant(forms)
    forms = elementwise(as_form, forms)
    level = max((form.level for form in forms.flat), default=0)
    weights, forms = np.broadcast_arrays(weights, forms)
    result = np.empty(shape[:-1], dtype=object)
    for index in np.ndindex(result.shape):
        used = np.flatnonzero(weights[index])
        total = combination(weights[index][used].tolist(), forms[index][used].tolist())
        total.level = level  # a neuron without weights stays in its layer
        result[index] = total.constant if is_fixed else total
    return result.squeeze((-2,) * (left.ndim == 1) + (-1,) * (right.ndim == 1))


class Circuit:
    """Neuron k is an input for k < `inputs`; each later one applies a function to an affine form."""

    def __init__(self, inputs: int) -> None:
        within(inputs, MAX_INPUTS, "inputs")
        self.inputs = np.array([Form({k: ONE}, ZERO, 0) for k in range(inputs)], dtype=object)
        self.rounded: str | None = None
        self._count = inputs
        self._relus: dict[int, Form] = {}
        self._smooth: dict[int, tuple[str, Form]] = {}

    def _neuron(self, level: int) -> Form:
        within(level, MAX_LAYERS, "layers")
        spend(STEP * FORM)
        self._count += 1
        return Form({self._count - 1: ONE}, ZERO, level)

    def relu(self, x: Value) -> Value:
        if not isinstance(x, Form):
            return max(x, ZERO)
        neuron = self._neuron(x.level + 1)
        self._relus[self._count - 1] = x
        return neuron

    def leaky(self, x: Value, slope: Q) -> Value:
        return self.relu(x) + self.relu(-x) * -slope if slope else self.relu(x)

    def maximum(self, x: Value, y: Value) -> Value:
        if isinstance(x, Form):
            return self.relu(x - y) + y
        return self.relu(y - x) + x

    def minimum(self, x: Value, y: Value) -> Value:
        return -self.maximum(-x, -y)

    def greatest(self, entries: Sequence[Value]) -> Value:
        """By halves, so that n entries take log₂ n layers."""
        if (half := len(entries) // 2) == 0:
            return entries[0]
        return self.maximum(self.greatest(entries[:half]), self.greatest(entries[half:]))

    def least(self, entries: Sequence[Value]) -> Value:
        return -self.greatest([-x for x in entries])

    def clamp(self, x: Value, low: Value | None, high: Value | None) -> Value:
        if isinstance(low, Q) and isinstance(high, Q):
            return self.clip(x, low, high)
        x = x if low is None else self.maximum(x, low)
        return x if high is None else self.minimum(x, high)

    def clip(self, x: Value, low: Q, high: Q) -> Value:
        """min(max(x, low), high), in one layer."""
        low = min(low, high)
        return self.relu(x - low) - self.relu(x - high) + low

    def normalised(self, x: Value, scale: Q, shift: Q, mean: Q, variance: Q) -> Value:
        """A batch normalisation. Its factor 1/√variance is rounded down, and the network says so."""
        if variance <= 0:
            raise BadInput("a variance plus epsilon is not positive")
        self.rounded = "batchnorm"
        return (x - mean) * (scale * sqrt(1 / variance, ROOT_BITS).lower) + shift

    def joins(self, result: Tensor, groups: Sequence[int]) -> bool:
        """Is some entry computed from inputs of two groups? Input k is in `groups[k]`."""
        sources = {k: {group} for k, group in enumerate(groups)}

        def of(form: Form) -> set[int]:
            return set().union(*(sources[k] for k, factor in form.terms.items() if factor))

        for neuron in range(len(groups), self._count):
            sources[neuron] = of(self._relus[neuron] if neuron in self._relus else self._smooth[neuron][1])
        return any(len(of(as_form(x))) > 1 for x in result.flat)

    def smooth(self, x: Value, function: str) -> Form:
        """An activation of the kernel's; or erf, which must then go into a `product`."""
        argument = as_form(x)
        neuron = self._neuron(argument.level + 1)
        self._smooth[self._count - 1] = function, argument
        return neuron

    def elu(self, x: Value, alpha: Q = ONE, gain: Q = ONE, rate: Q = ONE) -> Value:
        """gain·x above zero, and gain·alpha·(exp(rate·x) − 1) below."""
        if rate <= 0:
            raise BadInput("its alpha must be positive")
        curved = self.smooth(x * rate, "elu") * (gain * alpha)
        return curved if alpha * rate == 1 else curved + self.relu(x) * (gain * (1 - alpha * rate))

    def _gated(self, x: Form, gate: Form) -> Form | None:
        """x·gate, if gate is c + k·sigmoid(t) or c + k·erf(t), and x is a multiple of t."""
        if len(gate.terms) != 1:
            return None
        ((neuron, k),) = gate.terms.items()
        function, t = self._smooth.get(neuron, ("", gate))
        lead = next((source for source, factor in t.terms.items() if factor), None)
        if function not in ("sigmoid", "erf") or lead is None:
            return None
        ratio = x.terms.get(lead, ZERO) / t.terms[lead]
        if (rest := x - t * ratio).constant or any(rest.terms.values()):
            return None
        if function == "sigmoid":
            return combination([ratio * gate.constant, ratio * k], [t, self.smooth(t, "silu")])
        return combination([ratio * (gate.constant - k), 2 * ratio * k], [t, self.smooth(t, "erf_gated")])

    def product(self, x: Value, y: Value) -> Value:
        """Exporters write SiLU and GELU as products."""
        if not (isinstance(x, Form) and isinstance(y, Form)):
            return x * y
        if (found := self._gated(x, y) or self._gated(y, x)) is None:
            raise BadInput(PRODUCT)
        return found

    def _peel(self, outputs: list[Form]) -> tuple[list[Form], Squash | None]:
        """Split off a final shift + scale·function(·), if every output that varies ends in the same one."""
        terms = [[(k, factor) for k, factor in form.terms.items() if factor] for form in outputs]
        used = {self._smooth[k][0] if k in self._smooth else "" for row in terms for k, _ in row}
        if len(used) != 1 or (function := used.pop()) not in FUNCTIONS or max(map(len, terms)) > 1:
            return outputs, None
        at_zero = HALF if function == "sigmoid" else ZERO
        scales = tuple(row[0][1] if row else ONE for row in terms)
        shifts = tuple(form.constant - (ZERO if row else at_zero) for form, row in zip(outputs, terms, strict=True))
        arguments = [self._smooth[row[0][0]][1] if row else as_form(ZERO) for row in terms]
        return arguments, Squash(function, scales, shifts)

    def _kept(self, outputs: list[Form], depth: int) -> dict[int, tuple[str, Form]]:
        """The ReLUs of the hidden layers, and the other neurons that they or the outputs mention."""
        kept = {k: ("relu", argument) for k, argument in self._relus.items() if argument.level < depth}
        if not self._smooth:
            return kept
        needed = set().union(*(form.terms for form in outputs), *(form.terms for _, form in kept.values()))
        for neuron, (function, argument) in reversed(self._smooth.items()):
            if neuron in needed:
                if function == "erf":
                    raise BadInput("erf is supported only within GELU, as x·(1 + erf(x))")
                kept[neuron] = function, argument
                needed.update(argument.terms)
        return dict(sorted(kept.items()))

    def network(self, result: Tensor) -> Network:
        """A neuron that later layers use is handed on: a ReLU as it is, and any other x as relu(x) and relu(−x)."""
        outputs, squash = self._peel(list(map(as_form, result.flat)))
        depth = max((form.level for form in outputs), default=0)
        made: list[dict[int, Form]] = [{} for _ in range(depth)]
        for neuron, (_, argument) in (kept := self._kept(outputs, depth)).items():
            made[argument.level][neuron] = argument
        layers, activations, rows = [], [], outputs
        for neurons in reversed(made):
            columns = {neuron: [(column, ONE)] for column, neuron in enumerate(neurons)}
            earlier = list(neurons.values())
            for neuron in sorted(set().union(*(form.terms for form in rows)) - neurons.keys()):
                signs = [ONE] if neuron in self._relus else [ONE, -ONE]
                columns[neuron] = [(len(earlier) + offset, sign) for offset, sign in enumerate(signs)]
                earlier += [Form({neuron: sign}, ZERO, 0) for sign in signs]
            layers.append(_layer(rows, columns, len(earlier)))
            activations.append([kept[neuron][0] for neuron in neurons] + ["relu"] * (len(earlier) - len(neurons)))
            rows = earlier
        layers.append(_layer(rows, {k: [(k, ONE)] for k in range(len(self.inputs))}, len(self.inputs)))
        return Network(reversed(layers), squash, self.rounded, reversed(activations))


def _layer(rows: list[Form], columns: dict[int, list[tuple[int, Q]]], width: int) -> Layer:
    spend(STEP * sum(FORM + len(form.terms) for form in rows))
    entries: list[Entry] = [
        (row, column, factor if sign is ONE else -factor)
        for row, form in enumerate(rows)
        for neuron, factor in form.terms.items()
        for column, sign in columns[neuron]
    ]
    return Layer(width, entries, [form.constant for form in rows])
