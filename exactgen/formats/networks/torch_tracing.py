"""Running a module once, with an exact entry beside each float that depends on the input.

The entries are kept by storage, as PyTorch keeps the floats. So views, and changes through them, need no rules.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

from exactgen.formats import values
from exactgen.formats.networks.circuit import Circuit, Tensor, check_length, check_size
from exactgen.formats.networks.torch_operators import OPERATORS, Call, Unreadable, readable
from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.networks.network import Network

# These give Python a tensor's values without calling an operator.
EXITS = ("tolist", "numpy", "__array__", "__dlpack__")


def tensors_in(found: Any) -> Iterator[Any]:
    if isinstance(found, torch.Tensor):
        yield found
    elif isinstance(found, list | tuple | dict):
        for part in found.values() if isinstance(found, dict) else found:
            yield from tensors_in(part)


def _key(tensor: Any) -> int:
    return int(tensor.untyped_storage().data_ptr()) if tensor.layout == torch.strided else 0


def _constants(tensor: Any) -> Tensor:
    floats = tensor.detach().to_dense()
    if floats.is_complex():
        raise BadInput("it has complex numbers")
    array = (floats.double() if floats.is_floating_point() else floats.long()).numpy()
    check_size(array.shape)
    entries = values.rationals(np.where(np.isfinite(array), array, 0), "a weight")
    entries[~np.isfinite(array)] = Unreadable("it has a weight that is not a finite number")
    return entries


def _is_random(function: Any, args: Any) -> bool:
    if function.overloadpacket.__name__.startswith("rrelu"):
        return any(args[4:5])  # in training
    return torch.Tag.nondeterministic_seeded in function.tags


class _Trace(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, example: Any) -> None:
        super().__init__()
        self.circuit = Circuit(example.numel())
        self.storages: dict[int, tuple[Any, Tensor]] = {}  # the tensor keeps its storage's address from being reused
        self.refusal: BadInput | None = None  # kept here, since `forward` might catch an exception
        self._write(example, self.circuit.inputs)

    def is_traced(self, tensor: Any) -> bool:
        return bool(tensor.numel()) and _key(tensor) in self.storages

    def _places(self, tensor: Any) -> tuple[Tensor, Tensor]:
        whole, entries = self.storages[_key(tensor)]
        if whole.dtype != tensor.dtype:
            raise BadInput("it reads a tensor's bytes as another type")
        places = torch.arange(len(entries)).as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())
        return entries, places.numpy()

    def entries(self, tensor: Any) -> Tensor:
        if not self.is_traced(tensor):
            return _constants(tensor)
        entries, places = self._places(tensor)
        return np.asarray(entries[places], dtype=object)

    def _write(self, tensor: Any, found: Tensor | Unreadable) -> None:
        if not tensor.numel():
            return
        if not self.is_traced(tensor):
            whole = tensor.as_strided([tensor.untyped_storage().nbytes() // tensor.element_size()], [1], 0)
            is_all = whole.numel() == tensor.numel()
            self.storages[_key(tensor)] = whole, np.empty(len(whole), dtype=object) if is_all else _constants(whole)
        entries, places = self._places(tensor)
        entries[places.ravel()] = found if isinstance(found, Unreadable) else found.ravel()

    def leave(self, how: str) -> None:
        self.refusal = self.refusal or BadInput(
            f"its Python code takes values out of a tensor ({how}), as a branch on a tensor's values does, so one run "
            "does not show its function; use tensor operations such as relu, clamp and maximum"
        )

    def _exact(self, name: str, function: Any, args: Any, kwargs: Any) -> Tensor | Unreadable:
        if _is_random(function, args):
            return Unreadable(f"it draws random numbers ({name}), even in evaluation mode; make that noise an input")
        if name not in OPERATORS:
            return Unreadable(
                f"the operator {name} is not supported: a network must be piecewise affine, but for tanh, "
                "sigmoid, SiLU, GELU and ELU"
            )
        schema = function._schema.arguments
        arguments = {a.name: a.default_value for a in schema} | dict(zip((a.name for a in schema), args, strict=False))
        is_double = any(tensor.dtype == torch.float64 for tensor in tensors_in(args))
        try:
            found = OPERATORS[name](Call(self.circuit, function, arguments | kwargs, self.entries, is_double))
        except (Unreadable, LimitExceeded) as error:
            self.refusal = self.refusal or (error if isinstance(error, LimitExceeded) else None)
            return Unreadable(str(error))
        except BadInput as error:
            return Unreadable(f"the operator {name}: {error}")
        if Unreadable not in map(type, found.flat):
            check_length(found)
        return found

    def __torch_dispatch__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, function.overloadpacket.__name__.removesuffix("_")
        given = list(tensors_in([args, kwargs]))
        is_view = function.is_view or torch.Tag.inplace_view in function.tags or name == "_unsafe_view"
        needs_only_shapes = name.endswith("_like") or name.startswith(("new_", "sym_", "is_same_size"))
        if not _is_random(function, args) and (is_view or needs_only_shapes or not any(map(self.is_traced, given))):
            return function(*args, **kwargs)
        found = self._exact(name, function, args, kwargs)  # before the floats change
        result = function(*args, **kwargs)
        changed = [x for a, x in zip(function._schema.arguments, args, strict=False) if a.is_write]
        outputs = list(tensors_in(result)) or list(tensors_in(changed))
        if not outputs or (torch.Tag.dynamic_output_shape in function.tags and isinstance(found, Unreadable)):
            self.leave("item, bool or the like" if name == "_local_scalar_dense" else name)
        for number, output in enumerate(outputs):
            is_read = isinstance(found, Unreadable) or (number == 0 and output.is_floating_point())
            self._write(output, found if is_read else Unreadable(f"{name} gives whole numbers, which jump"))
        return result


class _Exits(TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, trace: _Trace) -> None:
        super().__init__()
        self.trace = trace

    def __torch_function__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, given = getattr(function, "__name__", ""), [args, kwargs]
        is_from_list = name in ("tensor", "as_tensor", "new_tensor") and any(isinstance(x, list | tuple) for x in args)
        if (name in EXITS or is_from_list) and any(
            map(self.trace.is_traced, tensors_in(args[-1:] if is_from_list else given))
        ):
            self.trace.leave(name)
        return function(*args, **kwargs or {})


def traced(module: Any, example: Any) -> Network:
    """Several outputs are flattened and joined in order."""
    trace = _Trace(example)
    with _Exits(trace), trace:
        result = module(example)
    if trace.refusal:
        raise trace.refusal
    try:
        return trace.circuit.network(readable(np.concatenate([trace.entries(y).ravel() for y in tensors_in(result)])))
    except Unreadable as error:
        raise BadInput(str(error)) from None
