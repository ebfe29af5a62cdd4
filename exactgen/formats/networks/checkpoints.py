"""`.pt` and `.pth` files that hold a state dict. They are pickles, so PyTorch may build only tensors from them."""

import io
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from exactgen.formats.files import Location, read_bytes
from exactgen.formats.networks.circuit import Tensor, check_size
from exactgen.formats.networks.origins import foreign
from exactgen.formats.networks.state_dicts import from_arrays
from exactgen.kernel.errors import BadInput
from exactgen.kernel.networks.network import Network

OLDEST_SAFE_TORCH = "2.6"  # before it, weights_only=True could still run code
SAVE = 'save the weights alone, with torch.save(model.state_dict(), "model.pth"), or export the model to ONNX'


def _arrays(torch: Any, found: Any, prefix: str = "") -> Iterator[tuple[str, Tensor]]:
    """Every tensor under its full name, but for an optimiser's state and the losses that a checkpoint logs."""
    if isinstance(found, torch.Tensor):
        check_size(found.shape)
        if found.layout != torch.strided or found.is_meta or found.is_quantized or found.is_complex():
            raise BadInput(f"the tensor {prefix[:-1]!r} does not hold plain real numbers")
        is_narrow = found.is_floating_point() and found.element_size() < 4
        yield prefix[:-1], (found.detach().float() if is_narrow else found).numpy(force=True)
    elif isinstance(found, Mapping | list | tuple) and not (isinstance(found, Mapping) and "param_groups" in found):
        parts = dict(found.items() if isinstance(found, Mapping) else enumerate(found))
        is_checkpoint = any(isinstance(part, Mapping) for part in parts.values())
        for key, part in parts.items():
            if not (is_checkpoint and "loss" in str(key).lower()):
                yield from _arrays(torch, part, f"{prefix}{key}.")


def read_checkpoint(path: Location, activation: str | None) -> Network:
    data = read_bytes(path)
    try:
        import torch
    except ImportError:
        raise BadInput(f'reading {path} needs PyTorch: pip install ".[torch]", or export the model to ONNX') from None
    if torch.__version__ < OLDEST_SAFE_TORCH:  # PyTorch compares these as versions
        raise BadInput(
            f"{path} is a pickle, which can run code under PyTorch {torch.__version__}: upgrade to "
            f"{OLDEST_SAFE_TORCH} or later, or export the model to ONNX"
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            arrays = dict(_arrays(torch, torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)))
    except BadInput as error:
        raise type(error)(f"{path}: {error}") from None
    except Exception:  # a damaged pickle can raise anything
        raise BadInput(f"{path} is damaged, or holds Python objects, which can run code when opened: {SAVE}") from None
    return foreign(from_arrays(arrays, None, activation, str(path)))
