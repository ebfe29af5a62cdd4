"""One ONNX node as its operator sees it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from exactgen.formats import values
from exactgen.formats.networks.circuit import Circuit, Tensor, is_constant
from exactgen.kernel.errors import BadInput
from exactgen.kernel.records import shown

Type = np.dtype[Any]


@dataclass
class Node:
    circuit: Circuit
    operator: str
    opset: int
    inputs: list[Tensor | None]
    types: list[Type]  # of the inputs, as the graph has them
    attributes: dict[str, Any]
    outputs: int
    dtype: Type  # of the result: that of the first input, unless the operator sets another
    mixes_rows: bool = False  # has the operator worked along the first axis of the data?
    flattens: bool = False  # might it have put several rows into one?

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

    def word(self, attribute: str, *known: str) -> str:
        """A text attribute, whose default comes first."""
        if (word := self.attributes.get(attribute, known[0].encode()).decode()) not in known:
            raise BadInput(f"its {attribute} {shown(word)} is not supported")
        return str(word)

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
    if tensor.dtype == object:
        return tensor
    # The narrow types that NumPy lacks all fit in float64.
    return values.rationals(tensor if tensor.dtype.kind in "iuf" else tensor.astype(np.float64), "a weight")


def is_whole(dtype: Type) -> bool:
    return "int" in dtype.name or dtype.kind == "b"


def as_type(constant: Tensor, dtype: Type) -> Tensor:
    """Floats are rounded to the nearest; integers are cut towards zero, and wrap around."""
    if constant.dtype != object:
        return constant.astype(dtype)
    if "int" in dtype.name:
        return np.array([int(x) % 2**64 for x in constant.flat], np.uint64).astype(dtype).reshape(constant.shape)
    return constant.astype(np.float64).astype(dtype)
