"""PyTorch's basic (aten) operators in exact arithmetic. Views are not among them: they need no work."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, cast

import numpy as np
import torch

from exactgen.formats import values
from exactgen.formats.networks import windows
from exactgen.formats.networks.circuit import (
    GELUS,
    STEP,
    Circuit,
    Tensor,
    Value,
    as_form,
    combination,
    divide,
    elementwise,
    is_constant,
    matmul,
)
from exactgen.kernel.arithmetic.numbers import HALF, ONE, ZERO, Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import spend

MAX_DENOMINATOR = 1 << 22  # of a share in a mean or an interpolation
PLACES = ("index", "indices", "mask", "condition")  # the arguments that say where entries go


@dataclass
class Call:
    circuit: Circuit
    function: Any
    arguments: dict[str, Any]  # by their names in the operator's schema, with the defaults
    entries: Callable[[Any], Tensor]  # of a tensor
    is_double: bool

    def raw(self, argument: Any) -> Tensor:
        """PyTorch computes with a Python float in float32, unless the tensors are wider."""
        if isinstance(argument, torch.Tensor):
            return self.entries(argument)
        number = np.float32(argument) if isinstance(argument, float) and not self.is_double else argument + 0
        return np.array(values.exact(number, "a constant"), dtype=object)

    def __getitem__(self, name: str) -> Tensor:
        return readable(self.raw(self.arguments[name]))

    def constant(self, name: str, default: Q = ZERO) -> Tensor:
        if self.arguments.get(name) is None:
            return np.array(default, dtype=object)
        if not is_constant(found := self[name]):
            raise BadInput(f"its {name} depends on the input, but must be a constant")
        return found

    def each(self, function: Callable[..., Value], *names: str) -> Tensor:
        return elementwise(function, self["self"], *(self[name] for name in names))

    def run(self, /, **changes: Any) -> Any:
        """The operator's first result in floats, with some other arguments."""
        given = self.arguments | changes
        schema = self.function._schema.arguments
        positional = [given[argument.name] for argument in schema if not argument.kwarg_only]
        result = self.function(*positional, **{a.name: given[a.name] for a in schema if a.kwarg_only})
        return result[0] if isinstance(result, tuple | list) else result


class Unreadable(BadInput):
    """Stands in a tensor for an entry that could not be read. It is raised only if an output needs that entry."""


def readable(tensor: Tensor) -> Tensor:
    if Unreadable in map(type, tensor.flat):
        raise next(entry for entry in tensor.flat if isinstance(entry, Unreadable))
    return tensor


def _move(call: Call) -> Tensor:
    """Run the operator on the entries' numbers in one list, where 0 stands for zero."""
    if call.arguments.get("accumulate") or call.arguments.get("reduce"):
        raise BadInput("it accumulates")
    entries = [ZERO]

    def numbered(name: str, argument: Any) -> Any:
        if isinstance(argument, list | tuple) and any(isinstance(part, torch.Tensor) for part in argument):
            return [numbered(name, part) for part in argument]
        if name in PLACES:
            if isinstance(argument, torch.Tensor):
                readable(call.entries(argument))
            return argument
        if not isinstance(argument, torch.Tensor) and name != "value":
            return argument
        entries.extend((found := call.raw(argument)).flat)
        numbers = torch.arange(len(entries) - found.size, len(entries), dtype=torch.float64).reshape(found.shape)
        return numbers if isinstance(argument, torch.Tensor) else numbers.item()

    places = call.run(**{name: numbered(name, argument) for name, argument in call.arguments.items()})
    return np.asarray(np.array(entries, dtype=object)[places.long().numpy()], dtype=object)


def _responses(call: Call) -> Iterator[tuple[list[Value], list[float]]]:
    """For each output, the entries that it answers to when they alone are 1, and its answers."""
    x, changes = call["self"], {"dtype": None} if "dtype" in call.arguments else {}
    unit = torch.zeros(x.size, dtype=torch.float64)
    found = [(list[Value](), list[float]()) for _ in range(call.run(self=unit.view(x.shape), **changes).numel())]
    spend(x.size * (STEP + (x.size + len(found)) // 64))
    for index, entry in enumerate(x.flat):
        unit.zero_()[index] = 1
        answers = call.run(self=unit.view(x.shape), **changes).numpy().ravel()
        for output in np.flatnonzero(answers):
            found[output][0].append(entry)
            found[output][1].append(answers[output].item())
    return iter(found)


def _share(weight: float) -> Q:
    """The simple fraction that a float64 stands for; or else the float, as after a scale such as √2."""
    simple = Fraction(weight).limit_denominator(MAX_DENOMINATOR)
    return values.exact(simple if abs(simple - weight) < 2**-46 else weight, "a share")


def _linear(call: Call) -> Tensor:
    sums = [combination(list(map(_share, weights)), list(map(as_form, row))) for row, weights in _responses(call)]
    return np.array([total if total.terms else total.constant for total in sums], dtype=object)


def _greatest(call: Call) -> Tensor:
    if "other" in call.arguments:
        return call.each(call.circuit.maximum, "other")
    return np.array([call.circuit.greatest(row) for row, _ in _responses(call)], dtype=object)


def _least(twin: Any, call: Call) -> Tensor:
    """A minimum looks at the entries that the maximum with the same arguments does."""
    if "other" in call.arguments:
        return call.each(call.circuit.minimum, "other")
    call.function = getattr(twin, call.function._overloadname)
    return np.array([call.circuit.least(row) for row, _ in _responses(call)], dtype=object)


def _sum(sign: Q, first: str, second: str, call: Call) -> Tensor:
    factor = sign * call.constant("alpha", ONE).item()
    return elementwise(lambda x, y: x + y * factor, call[first], call[second])


def _divide(call: Call) -> Tensor:
    if call.arguments.get("rounding_mode"):
        raise BadInput("it rounds, which is not continuous")
    return call.each(divide, "other")


def _product(call: Call) -> Tensor:
    """beta·addend + alpha·(left @ right), where the addend is optional."""
    *addend, left, right = (name for name, x in call.arguments.items() if isinstance(x, torch.Tensor))
    product = matmul(call[left], call[right])
    alpha, beta = (call.constant(name, ONE).item() for name in ("alpha", "beta"))
    product = product if alpha == 1 else elementwise(lambda x: x * alpha, product)
    return elementwise(lambda x, y: x + y * beta, product, call[addend[0]]) if addend and beta else product


def _clamp(low: str, high: str, call: Call) -> Tensor:
    def end(name: str, far: float) -> Tensor:
        given = call.arguments.get(name)
        return np.array(None) if given is None or (isinstance(given, float) and given == far) else call[name]

    return elementwise(call.circuit.clamp, call["self"], end(low, -np.inf), end(high, np.inf))


def _threshold(call: Call) -> Tensor:
    if call.arguments["threshold"] != call.arguments["value"]:
        raise BadInput("it jumps at its threshold")
    return call.each(call.circuit.maximum, "value")


def _convolution(call: Call) -> Tensor:
    x, given = call["input"], call.arguments
    strides, pads, dilations, extras = (
        np.broadcast_to(given[name], x.ndim - 2).tolist()
        for name in ("stride", "padding", "dilation", "output_padding")
    )
    ends = [(pad, pad - extra) for pad, extra in zip(pads, extras, strict=True)]
    convolve = windows.transposed_convolution if given["transposed"] else windows.convolution
    result = convolve(x, call.constant("weight"), strides, ends, dilations, given["groups"])
    return elementwise(operator.add, result, windows.from_axis(call.constant("bias"), 1, x.ndim))


def _batch_norm(call: Call) -> Tensor:
    if call.arguments.get("training"):
        raise BadInput("it divides by the spread of its input, which is not piecewise affine")
    x, epsilon = call["input"], call["eps"].item()
    parts = call.constant("weight", ONE), *map(call.constant, ("bias", "running_mean", "running_var"))
    return elementwise(
        lambda x, scale, shift, mean, variance: call.circuit.normalised(x, scale, shift, mean, variance + epsilon),
        x,
        *(windows.from_axis(part, 1, x.ndim) for part in parts),
    )


def _smooth(function: str, call: Call) -> Tensor:
    return call.each(partial(call.circuit.smooth, function=function))


def _named(names: str, function: Callable[[Call], Tensor]) -> dict[str, Callable[[Call], Tensor]]:
    """A star stands for each of 1d, 2d and 3d."""
    return {name.replace("*", f"{rank}d"): function for name in names.split() for rank in (1, 2, 3)}


# Each gives the entries of the first result, in order. An operator that works in place goes by the name without "_".
OPERATORS: dict[str, Callable[[Call], Tensor]] = {
    **_named("clone _to_copy lift_fresh_copy", lambda call: call.raw(call.arguments["self"])),
    **_named(
        "cat stack copy fill zero flip roll repeat index index_select index_put index_copy index_fill gather scatter "
        "take masked_fill masked_select where tril triu diag_embed constant_pad_nd reflection_pad* replication_pad* "
        "pixel_shuffle pixel_unshuffle channel_shuffle im2col upsample_nearest* _upsample_nearest_exact*",
        _move,
    ),
    **_named(
        "sum mean cumsum trace avg_pool* _adaptive_avg_pool* col2im upsample_linear1d upsample_bilinear2d "
        "upsample_trilinear3d upsample_bicubic2d",
        _linear,
    ),
    **_named("max maximum amax max_pool* max_pool*_with_indices adaptive_max_pool*", _greatest),
    **_named("min minimum", partial(_least, torch.ops.aten.max)),
    **_named("mm bmm mv dot addmm addmv baddbmm", _product),
    **_named("clamp clamp_min clamp_max", partial(_clamp, "min", "max")),
    **_named("convolution _convolution", _convolution),
    **_named("native_batch_norm _native_batch_norm_legit_no_training", _batch_norm),
    **{name: partial(_smooth, name) for name in ("tanh", "sigmoid", "silu", "erf")},
    "abs": lambda call: call.each(partial(call.circuit.leaky, slope=-ONE)),
    "add": partial(_sum, ONE, "self", "other"),
    "addcmul": lambda call: call.each(lambda x, a, b, c: x + a * b * c, "tensor1", "tensor2", "value"),
    "amin": partial(_least, torch.ops.aten.amax),
    "celu": lambda call: call.each(
        lambda x, alpha: call.circuit.elu(x, alpha, ONE, cast(Q, divide(ONE, alpha))), "alpha"
    ),
    "div": _divide,
    "elu": lambda call: call.each(call.circuit.elu, "alpha", "scale", "input_scale"),
    "gelu": lambda call: _smooth(GELUS[call.arguments["approximate"]], call),
    "hardsigmoid": lambda call: call.each(lambda x: call.circuit.clip(x * Q(1, 6) + HALF, ZERO, ONE)),
    "hardtanh": partial(_clamp, "min_val", "max_val"),
    "leaky_relu": lambda call: call.each(call.circuit.leaky, "negative_slope"),
    "lerp": lambda call: call.each(lambda x, end, weight: x + (end - x) * weight, "end", "weight"),
    "mul": lambda call: call.each(call.circuit.product, "other"),
    "neg": lambda call: call.each(operator.neg),
    "_prelu_kernel": lambda call: elementwise(call.circuit.leaky, call["self"], call.constant("weight")),
    "relu": lambda call: call.each(call.circuit.relu),
    "rrelu_with_noise": lambda call: call.each(lambda x, a, b: call.circuit.leaky(x, (a + b) / 2), "lower", "upper"),
    "rsub": partial(_sum, -ONE, "other", "self"),
    "softshrink": lambda call: call.each(lambda x, t: call.circuit.relu(x - t) - call.circuit.relu(-x - t), "lambd"),
    "sub": partial(_sum, -ONE, "self", "other"),
    "threshold": _threshold,
}
