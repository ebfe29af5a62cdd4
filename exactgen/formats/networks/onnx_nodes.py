"""One ONNX node as its operator sees it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from exactgen.formats import values
from exactgen.formats.networks.circuit import Circuit, Tensor, is_constant
from exactgen.kernel.errors import BadInput


@dataclass
class Node:
    circuit: Circuit
    opset: int
    inputs: list[Tensor | None]
    attributes: dict[str, Any]
    outputs: int
    mixes_rows: bool = False  # has the operator worked along the first axis of the data?

    def optional(self, index: int, attribute: str = "") -> Tensor | None:
        """An input; older opsets hold some of them as attributes."""
        if attribute in self.attributes:
            return np.array(self.attributes[attribute])
        return self.inputs[index] if index < len(self.inputs) else None

    def __getitem__(self, index: int) -> Tensor:
        if (tensor := self.optional(index)) is None:
            raise BadInput(f"its input {index + 1} is missing")
        return tensor

    def exact(self, index: int) -> Tensor:
        return exactly(self[index])

    def constant(self, index: int) -> Tensor:
        if not is_constant(self[index]):
            raise BadInput(f"its input {index + 1} depends on the network's input, but must be a constant")
        return self.exact(index)

    def number(self, attribute: str, default: float) -> Any:
        """A float attribute. ONNX holds them in float32, defaults too."""
        return values.exact(np.float32(self.attributes.get(attribute, default)), attribute)

    def integers(self, index: int, attribute: str = "") -> list[int] | None:
        if (tensor := self.optional(index, attribute)) is None:
            return None
        if tensor.size and tensor.dtype.kind not in "iu":
            raise BadInput(f"its {attribute or 'shape'} must be constant integers")
        return list(tensor.ravel().tolist())

    def axis(self, axis: int) -> int:
        """An axis of the first input, counted from the front."""
        axis = np.lib.array_utils.normalize_axis_index(axis, self[0].ndim)
        self.mixes_rows |= axis == 0
        return axis


def exactly(tensor: Tensor) -> Tensor:
    return tensor if tensor.dtype == object else values.rationals(tensor, "a weight")
