"""`.pt` and `.pth` files that hold a state dict. They are pickles, so PyTorch may build only tensors from them."""

import io
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from exactgen.formats.files import Location, read_bytes
from exactgen.formats.networks.circuit import Tensor, check_size
from exactgen.formats.networks.state_dicts import from_arrays
from exactgen.formats.origins import foreign
from exactgen.kernel.errors import BadInput
from exactgen.kernel.networks.network import Network
from exactgen.kernel.records import shown
from exactgen.runtime.extras import require

OLDEST_SAFE_TORCH = "2.6"  # before it, weights_only=True could still run code
SAVE = 'save the weights alone, with torch.save(model.state_dict(), "model.pth"), or export the model to ONNX'


def _arrays(torch: Any, found: Any, prefix: str = "") -> Iterator[tuple[str, Tensor]]:
    """Every tensor under its full name, but for an optimiser's state and the losses that a checkpoint logs."""
    if isinstance(found, torch.Tensor):
        check_size(found.shape)
        if found.layout != torch.strided or found.is_meta or found.is_quantized or found.is_complex():
            raise BadInput(f"the tensor {shown(prefix[:-1])} does not hold plain real numbers")
        is_narrow = found.is_floating_point() and found.element_size() < 4
        yield prefix[:-1], (found.detach().float() if is_narrow else found).numpy(force=True)
    elif isinstance(found, Mapping | list | tuple) and not (isinstance(found, Mapping) and "param_groups" in found):
        parts = dict(found.items() if isinstance(found, Mapping) else enumerate(found))
        is_checkpoint = any(isinstance(part, Mapping) for part in parts.values())
        for key, part in parts.items():
            if not (is_checkpoint and "loss" in str(key).lower()):
                yield from _arrays(torch, part, f"{prefix}{key}.")


def _after_the_last(found: Any) -> str | None:
    """A state dict lists the modules without weights too. This is one that follows the last layer in a Sequential."""
    if not (isinstance(found, Mapping) and found):
        return None
    if not (modules := getattr(found, "_metadata", None)):
        return next(filter(None, map(_after_the_last, found.values())), None)
    path = str(list(found)[-1]).split(".")
    following = (".".join([*path[:depth], str(int(part) + 1)]) for depth, part in enumerate(path) if part.isdecimal())
    return next((name for name in following if name in modules), None)


def read_checkpoint(path: Location, activation: str | None) -> Network:
    data = read_bytes(path)
    require("torch", extra="torch", otherwise=f"export {path} to ONNX, or ")
    import torch

    if torch.__version__ < OLDEST_SAFE_TORCH:  # PyTorch compares these as versions
        raise BadInput(
            f"{path} is a pickle, which can run code under PyTorch {torch.__version__}: upgrade to "
            f"{OLDEST_SAFE_TORCH} or later, or export the model to ONNX"
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            found = torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
            arrays, final = dict(_arrays(torch, found)), _after_the_last(found)
    except BadInput as error:
        raise type(error)(f"{path}: {error}") from None
    except Exception:  # a damaged pickle can raise anything
        raise BadInput(f"{path} is damaged, or holds Python objects, which can run code when opened: {SAVE}") from None
    network = from_arrays(arrays, None, activation, str(path))
    if final and "," not in str(activation):
        raise BadInput(
            f"{path} has the module {shown(final)} after its last layer: name the final activation too, as in "
            f"{activation},tanh, or {activation},linear for none"
        )
    return foreign(network)
