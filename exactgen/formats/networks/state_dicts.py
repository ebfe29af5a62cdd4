"""Named arrays as a chain of dense layers. Names and shapes must leave only one way to chain them."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from exactgen.formats import values
from exactgen.formats.networks.activations import read_activations
from exactgen.formats.networks.circuit import Circuit, Tensor, check_length, elementwise, matmul
from exactgen.formats.networks.layer_names import EXPORT, RENAME, numbers, orders, refuse_signs
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import work_budget
from exactgen.kernel.networks.network import Network
from exactgen.kernel.records import shown

AFTER_LAST = ("output_scale", "output_shift")  # applied after the final activation
_ROLE = re.compile(r"(?<![a-z])(weights?|kernel|coefs?|w|bias(?:es)?|intercepts?|b)(?![a-z])(?::0$)?")
_TRANSPOSED = {"weight": [False], "kernel": [True], "coef": [True], "coefs": [True]}  # PyTorch, Keras, scikit-learn
# How PyTorch names the parts of a normalised weight: its newer way, then its older one.
_WEIGHT_NORM = ("parametrizations.weight.original0", "parametrizations.weight.original1"), ("weight_g", "weight_v")
_SPECTRAL_NORM = (
    ("parametrizations.weight.original", "parametrizations.weight.0._u", "parametrizations.weight.0._v"),
    ("weight_orig", "weight_u", "weight_v"),
)


class Dense(NamedTuple):
    weight: Tensor
    bias: Tensor | None


def _weight_norm(length: Tensor, direction: Tensor) -> Tensor:
    axes = tuple(axis for axis in range(2) if length.ndim != 2 or length.shape[axis] == 1)
    return np.asarray(length * direction / np.sqrt((direction * direction).sum(axes, keepdims=True)))


def _spectral_norm(weight: Tensor, left: Tensor, right: Tensor) -> Tensor:
    return np.asarray(weight / (left[:, None] * weight * right).sum())


def _denormalised(arrays: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Each weight that PyTorch computes from parts, rounded to the floats of those parts."""
    found = dict(arrays)
    formulas: list[tuple[Callable[..., Tensor], tuple[str, ...]]] = [(_weight_norm, ends) for ends in _WEIGHT_NORM]
    for formula, ends in formulas + [(_spectral_norm, ends) for ends in _SPECTRAL_NORM]:
        for layer in [name.removesuffix(ends[0]) for name in found if name.endswith(ends[0])]:
            if all(layer + end in found for end in ends) and layer + "weight" not in found:
                parts = [found.pop(layer + end) for end in ends]
                try:
                    with np.errstate(all="ignore"):
                        weight = formula(*(part.astype(np.float64) for part in parts))
                        found[layer + "weight"] = weight.astype(np.result_type(np.float32, *parts))
                except (ValueError, IndexError, TypeError):
                    raise BadInput(f"the parts of {shown(layer + 'weight')} do not fit together") from None
    return found


def _positional(arrays: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """`numpy.savez(file, *arrays)`: the k-th matrix goes with the k-th vector."""
    ordered = [arrays[name] for name in sorted(arrays, key=numbers)]
    weights, biases = [x for x in ordered if x.ndim != 1], [x for x in ordered if x.ndim == 1]
    if len(biases) not in (0, len(weights)):
        raise BadInput(f"it has {len(weights)} unnamed matrices and {len(biases)} vectors, which do not pair up")
    return {f"w{k}": x for k, x in enumerate(weights)} | {f"b{k}": x for k, x in enumerate(biases)}


def _paired(arrays: Mapping[str, Tensor]) -> tuple[dict[str, Dense], list[bool]]:
    """The layers by name, and whether their matrices may have one row per input."""
    weights: dict[str, Tensor] = {}
    biases: dict[str, Tensor] = {}
    layouts = {False, True}
    for name, array in arrays.items():
        role = next(reversed(list(_ROLE.finditer(name.lower()))), None)
        is_bias = role is not None and role[1][0] in "bi"
        if role is None or (array.size != max(array.shape, default=0) if is_bias else array.ndim != 2):
            raise BadInput(f"{shown(name)} is not the weight or the bias of a dense layer; {EXPORT}")
        stem = (name[: role.start()] + name[role.end() :]).strip("./_")
        if stem in (biases if is_bias else weights):
            raise BadInput(f"{shown(name)} repeats an array of its layer; {EXPORT}")
        (biases if is_bias else weights)[stem] = array
        layouts &= set(_TRANSPOSED.get(role[1], layouts))
    if not weights or biases.keys() - weights.keys():
        raise BadInput("it holds no weights" if not weights else f"a bias has no matrix of the same name; {EXPORT}")
    return {stem: Dense(weight, biases.get(stem)) for stem, weight in weights.items()}, sorted(layouts)


def _fits(layers: list[Dense]) -> bool:
    has_biases = all(bias is None or bias.size == len(weight) for weight, bias in layers)
    return has_biases and all(len(a.weight) == b.weight.shape[1] for a, b in pairwise(layers))


def _chained(arrays: Mapping[str, Tensor]) -> list[Dense]:
    refuse_signs(arrays := _denormalised(arrays))
    is_positional = all(re.fullmatch(r"arr_[0-9]+", name) for name in arrays)
    named, layouts = _paired(_positional(arrays) if is_positional else arrays)
    candidates = (
        [Dense(named[stem].weight.T, named[stem].bias) if is_transposed else named[stem] for stem in order]
        for order in orders(named)
        for is_transposed in layouts
    )
    fitting = list(filter(_fits, candidates))
    if not fitting:
        raise BadInput(f"the shapes of its arrays do not form a chain of dense layers; {EXPORT}")
    if len(fitting) > 1:
        raise BadInput(f"the order of the layers is unclear, as they form a chain in more than one way; {RENAME}")
    return fitting[0]


def from_arrays(arrays: Mapping[str, Tensor], recorded: str | None, given: str | None, name: str) -> Network:
    """`recorded` is the activation that the file names, and `given` the one that the user names."""
    if (activation := recorded or given) is None:
        raise BadInput(
            f"{name} holds weights but no activations: name them with --activation (in Python, activation=), "
            "such as relu, leaky_relu:0.2, or relu,tanh for a final tanh"
        )
    hidden, final = read_activations(str(activation))
    try:
        layers = _chained({key: array for key, array in arrays.items() if key not in AFTER_LAST})
        with work_budget():
            circuit = Circuit(layers[0].weight.shape[1])
            x = circuit.inputs
            for number, (weight, bias) in enumerate(layers, 1):
                x = matmul(values.rationals(weight, f"the weight of layer {number}"), x)
                x = x if bias is None else x + values.rationals(bias, f"the bias of layer {number}").ravel()
                check_length(x)
                x = elementwise(partial(final if number == len(layers) else hidden, circuit), x)
            for key, operation in zip(AFTER_LAST, (np.multiply, np.add), strict=True):
                if key in arrays and arrays[key].shape != x.shape:
                    raise BadInput(f"{key} needs one number per output")
                x = operation(x, values.rationals(arrays[key], key)) if key in arrays else x
            return circuit.network(x)
    except BadInput as error:
        raise type(error)(f"{name}: {error}") from None
