"""A live `torch.nn.Module`: find the shape of its input, trace a copy, and compare the network with the module."""

import copy
import io
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from itertools import chain, islice
from typing import Any

import numpy as np
import torch

from exactgen.estimates.forward import float_layer, squashed, through
from exactgen.formats import values
from exactgen.formats.networks.circuit import MAX_INPUTS
from exactgen.formats.networks.torch_tracing import tensors_in, traced
from exactgen.formats.origins import foreign
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import within, work_budget
from exactgen.kernel.networks.network import Network

SCALES = (1 / 64, 1, 4, 256)  # of the points at which the network is compared with the module
MAX_TRIED_WIDTH = 4096
REMEDY = "give its width or shape, as in eg.load(module, inputs=2) or inputs=(100, 1, 1)"


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__


def _copied(module: Any) -> Any:
    """Some layers keep a weight that they computed, which `deepcopy` refuses."""
    kept = (x for part in module.modules() for x in tensors_in(vars(part)) if not x.is_leaf)
    copied = copy.deepcopy(module, {id(x): x.detach().clone() for x in kept}).cpu()
    copied.eval()
    return copied


def _outputs(module: Any, x: Any) -> list[Any] | None:
    """None if the module does not take this input."""
    try:
        return list(tensors_in(module(x.clone())))
    except Exception:  # the user's own `forward` can raise anything
        return None


def _width(module: Any, dtype: Any) -> int:
    """The only width of a row that the module takes, of all up to twice the sum of its weights' lengths."""

    def fits(width: int) -> bool:
        outputs = _outputs(module, torch.zeros(1, width, dtype=dtype)) or []
        is_one_row = all(y.ndim < 2 or len(y) == 1 for y in outputs)
        return is_one_row and any(y.numel() for y in outputs)

    lengths = {length for x in chain(module.parameters(), module.buffers()) for length in x.shape}
    tried = {*range(1, min(16 + 2 * sum(lengths), MAX_TRIED_WIDTH)), *(n for n in lengths if 0 < n <= MAX_INPUTS)}
    widths = list(islice(filter(fits, sorted(tried)), 2))
    if len(widths) > 1:
        raise BadInput(f"several input widths fit, among them {widths[0]} and {widths[1]}: {REMEDY}")
    if not widths:
        raise BadInput(f"it takes no row of numbers as its only argument, of any width that was tried: {REMEDY}")
    return int(widths[0])


def _agrees(module: Any, points: Any, expected: Any, tolerance: float) -> bool:
    """Are the outputs as expected, for each row alone, and for all as one batch if the module takes that?"""
    alone = [_outputs(module, point[None]) for point in points]
    if not all(alone):
        return False
    found = [[torch.cat([y.ravel() for y in outputs or []]) for outputs in alone]]
    batch = _outputs(module, points)
    if batch and all(y.shape[:1] == (len(points),) for y in batch):
        together = torch.cat([y.reshape(len(points), -1) for y in batch], 1)
        found += [list(together)] * (together.shape == expected.shape)
    allowed = tolerance * (expected.abs().amax(0) + tolerance**0.5 * max(expected.abs().max(), points.abs().max()))
    pairs = (pair for rows in found for pair in zip(rows, expected, strict=True))
    return all(y.shape == wanted.shape and bool(((y.double() - wanted).abs() <= allowed).all()) for y, wanted in pairs)


def _compare(network: Network, module: Any, shape: Sequence[int], dtype: Any) -> None:
    """Where the module's own floats are too coarse to agree, float64 has the last word."""
    rng, tolerance = np.random.default_rng(0), torch.finfo(dtype).eps ** 0.5
    layers = list(map(float_layer, network.affine_maps))
    for scale in SCALES:
        draws = scale * rng.normal(size=(2, *shape))
        points = torch.tensor(np.stack([draws[0], -draws[0], abs(draws[1]), -abs(draws[1])])).to(dtype)
        expected = torch.tensor(squashed(network, through(layers, points.double().flatten(1).numpy(), network)))
        if not (
            _agrees(module, points, expected, tolerance)
            or _agrees(_copied(module).double(), points.double(), expected, tolerance)
        ):
            raise BadInput(
                f"the network read from it differs from module(x) at inputs of size {scale:g}; its outputs must depend "
                "on one row alone, through PyTorch's operators, and not on other rows, earlier calls or chance"
            )


def _read(module: Any, inputs: Any) -> Network:
    floats = (x.dtype for x in chain(module.parameters(), module.buffers()) if x.is_floating_point())
    dtype = next(floats, torch.get_default_dtype())
    if inputs is None:
        shape = [_width(_copied(module), dtype)]
    else:
        shape = [values.whole(size, "inputs") for size in (inputs if isinstance(inputs, list | tuple) else [inputs])]
    within(int(np.prod(shape, dtype=object)), MAX_INPUTS, "inputs")
    example = torch.zeros(1, *shape, dtype=dtype)
    try:
        if not any(y.numel() for y in tensors_in(_copied(module)(example.clone()))):
            raise BadInput("it returns no tensor")
    except BadInput:
        raise
    except Exception as error:
        raise BadInput(f"it fails on an input of shape {tuple(example.shape)}: {_first_line(error)}") from None
    with work_budget():
        network = traced(_copied(module), example)
    _compare(network, _copied(module), shape, dtype)
    return network


def from_module(module: Any, inputs: Any = None) -> Network:
    """The module in evaluation mode. `inputs` is the width or the shape of one input, without the batch axis."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            redirect_stdout(io.StringIO()),
            torch.random.fork_rng(devices=[]),
            torch.inference_mode(False),
            torch.no_grad(),
            torch.autocast("cpu", enabled=False),
        ):
            return foreign(_read(module, inputs))
    except BadInput as error:
        raise type(error)(f"the module: {error}") from None
    except Exception as error:  # copying and running the user's code can raise anything
        raise BadInput(
            f"cannot read the module ({_first_line(error)}); save it with torch.onnx.export and load that file"
        ) from None
