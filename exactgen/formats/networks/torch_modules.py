"""A live `torch.nn.Module`, through PyTorch's own ONNX export."""

import copy
import io
import warnings
from typing import Any

import torch

from exactgen.formats.networks.onnx_graphs import parse_onnx
from exactgen.kernel.errors import BadInput
from exactgen.kernel.networks.network import Network


def from_module(module: Any) -> Network:
    """The module in evaluation mode, on one row as wide as the first of its Linear layers that fits."""
    linears = [part for part in module.modules() if isinstance(part, torch.nn.Linear)]
    reason = "it has no Linear layer to tell the number of inputs"
    for width in dict.fromkeys(linear.in_features for linear in linears):
        buffer, example = io.BytesIO(), torch.zeros(1, width, dtype=linears[0].weight.dtype)
        try:
            with warnings.catch_warnings(record=True, action="always") as caught:
                model = copy.deepcopy(module).cpu().eval()
                # Folding constants would round the weights.
                torch.onnx.export(model, (example,), buffer, dynamo=False, do_constant_folding=False)
        except Exception as error:  # the user's own `forward` can raise anything
            reason = str(error).partition("\n")[0]
            continue
        if any(issubclass(warning.category, torch.jit.TracerWarning) for warning in caught):
            raise BadInput("the module's Python code takes values out of a tensor, so a trace of it could be wrong")
        return parse_onnx(buffer.getvalue(), "the module")
    raise BadInput(f"cannot read the module ({reason}); save it with torch.onnx.export and load that file")
