"""Writing a network: exactly as JSON, or in floats as ONNX, safetensors or npz."""

import io
import json
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from exactgen.formats.arrays import npy_bytes
from exactgen.formats.files import Location, write_files
from exactgen.formats.json_objects import network_bytes
from exactgen.formats.networks.archives import ACTIVATION
from exactgen.formats.networks.rounding import Floats, Rounded
from exactgen.formats.networks.state_dicts import AFTER_LAST
from exactgen.formats.origins import Foreign, foreign, marks
from exactgen.kernel.errors import BadInput
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.noise import Noise

DTYPES = ("float32", "float64")


class Collapse(BadInput):
    """A network cannot run in the float type that was asked for."""

    def __init__(self, message: str, dtype: str = "") -> None:
        super().__init__(message)
        self.dtype = dtype


@dataclass(frozen=True)
class Saved:
    data: bytes
    network: Network  # as the file holds it: the very object that was given, unless rounding changed it
    dtype: str | None


def _arrays(rounded: Rounded) -> dict[str, Floats]:
    """Named as in a torch.nn.Sequential whose odd members are the activations."""
    arrays = dict(zip(AFTER_LAST, rounded.after_last, strict=False))
    for number, (weight, bias) in enumerate(rounded.layers):
        arrays |= {f"{2 * number}.weight": weight, f"{2 * number}.bias": bias}
    return arrays


def _notes(rounded: Rounded) -> dict[str, str]:
    hidden, *others = set().union(*rounded.original.activations) or ["relu"]
    if others:
        raise BadInput("a file of weights records one hidden activation, and this network has several: use .onnx")
    activation = f"{hidden},{squash.function}" if (squash := rounded.original.squash) else hidden
    return {ACTIVATION: activation} | marks(rounded.original)


def _safetensors(rounded: Rounded) -> bytes:
    """The library writes the notes in any order, so they are put in order again: equal networks give equal files."""
    data = safetensors.numpy.save(_arrays(rounded), notes := _notes(rounded))
    orders = [json.dumps(dict(order), separators=(",", ":")).encode() for order in permutations(notes.items())]
    return data.replace(orders[-1], orders[0], 1)


def _npz(rounded: Rounded) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, array in (_arrays(rounded) | {key: np.array(note) for key, note in _notes(rounded).items()}).items():
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), npy_bytes(array), zipfile.ZIP_DEFLATED)  # undated
    return buffer.getvalue()


def _onnx(rounded: Rounded) -> bytes:
    from onnx import helper, numpy_helper

    network, arrays, nodes = rounded.original, _arrays(rounded), list[Any]()

    def step(operator: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(operator, inputs, [name := f"step{len(nodes) + 1}"], **attributes))
        return name

    def constant(value: Any, dtype: Any = rounded.dtype) -> str:
        arrays[name := f"constant{len(arrays)}"] = np.array(value, dtype)
        return name

    def activated(name: str, x: str) -> str:
        if name == "silu":
            return step("Mul", x, step("Sigmoid", x))
        if name == "erf_gated":
            return step("Mul", step("Mul", x, step("Add", step("Erf", x), constant(1))), constant(0.5))
        if name.startswith("gelu"):
            return step("Gelu", x, approximate="none" if name == "gelu" else "tanh")
        return step(name.title(), x)

    x = step("Gemm", "input", "0.weight", "0.bias", transB=1)
    for number, names in enumerate(network.activations, 1):
        first, *others = sorted(set(names))
        y = activated(first, x)
        for name in others:
            y = step("Where", constant(np.array(names) == name, bool), activated(name, x), y)
        x = step("Gemm", y, f"{2 * number}.weight", f"{2 * number}.bias", transB=1)
    if network.squash:
        step("Add", step("Mul", activated(network.squash.function, x), AFTER_LAST[0]), AFTER_LAST[1])
    nodes[-1].output[0] = "output"
    ir_version, opset = (9, 20) if {"gelu", "gelu_tanh"} & set(network.smooth) else (7, 14)
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(rounded.dtype))
    graph = helper.make_graph(
        nodes,
        "network",
        [helper.make_tensor_value_info("input", kind, ["batch", network.inputs])],
        [helper.make_tensor_value_info("output", kind, ["batch", network.outputs])],
        [numpy_helper.from_array(array, name) for name, array in arrays.items()],
    )
    model = helper.make_model(
        graph, ir_version=ir_version, opset_imports=[helper.make_opsetid("", opset)], producer_name="exactgen"
    )
    helper.set_model_props(model, marks(network))
    return bytes(model.SerializeToString())


WRITERS: dict[str, Callable[[Rounded], bytes]] = {".onnx": _onnx, ".safetensors": _safetensors, ".npz": _npz}


def float_type(path: Location, dtype: str | None) -> str | None:
    """The type of the weights in such a file; None for exact ones."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".json", *WRITERS):
        raise BadInput(f"cannot write a network to {path}: use the ending .json, {', '.join(WRITERS)}")
    if dtype not in (None, *DTYPES):
        raise BadInput(f"dtype must be {' or '.join(map(repr, DTYPES))}")
    if suffix == ".json" and dtype:
        raise BadInput(f"a .json network is exact: dtype is for {', '.join(WRITERS)}")
    return None if suffix == ".json" else dtype or "float64"


def prepare(network: Network, path: Location, dtype: str | None, latent: Sequence[Noise] | None = None) -> Saved:
    """The contents of the file, without writing it."""
    if (dtype := float_type(path, dtype)) is None:
        return Saved(network_bytes(network), network, None)
    rounded = Rounded(network, dtype, latent)
    if rounded.collapse:
        wider = "--dtype float64, or " * (dtype == "float32" and not Rounded(network, "float64", latent).collapse)
        raise Collapse(
            f"in {dtype} this network would collapse ({rounded.collapse}), so nothing was written: "
            f"use {wider}a .json file, which is exact",
            dtype,
        )
    held = network if rounded.is_exact else foreign(rounded.network, isinstance(network, Foreign))
    return Saved(WRITERS[Path(path).suffix.lower()](rounded), held, dtype)


def save(network: Network, path: Location, dtype: str | None = None, latent: Sequence[Noise] | None = None) -> Network:
    """Write the file, and return the network as the file holds it."""
    saved = prepare(network, path, dtype, latent)
    write_files({path: saved.data})
    return saved.network
