"""`.safetensors` and `.npz`: files of named arrays."""

import io
import json
import zipfile
import zlib
from typing import Any

import numpy as np
import safetensors

from exactgen.formats.arrays import parse_npy
from exactgen.formats.files import Location, read_bytes
from exactgen.formats.networks.circuit import Tensor, check_size
from exactgen.formats.networks.state_dicts import from_arrays
from exactgen.formats.origins import NOISE, foreign
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import MAX_FILE_BYTES, within
from exactgen.kernel.networks.network import Network
from exactgen.kernel.records import shown

ACTIVATION = "exactgen_activation"  # the key under which a file names its own activations
_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "I64": "<i8", "I32": "<i4"}


def _tensor(name: str, stored: dict[str, Any]) -> Tensor:
    if stored["dtype"] not in _TYPES:
        raise BadInput(f"the tensor {shown(name)} has the type {stored['dtype']}, which is not supported")
    check_size(stored["shape"])
    array = np.frombuffer(stored["data"], _TYPES[stored["dtype"]]).reshape(stored["shape"])
    # A bfloat16 is the upper half of a float32.
    return (array.astype(np.uint32) << 16).view(np.float32) if stored["dtype"] == "BF16" else array


def _network(arrays: dict[str, Tensor], notes: dict[str, str], activation: str | None, path: Location) -> Network:
    """Only exactgen writes files that name their activations."""
    network = from_arrays(arrays, notes.get(ACTIVATION), activation, str(path))
    return foreign(network, ACTIVATION not in notes or NOISE in notes)


def read_safetensors(path: Location, activation: str | None) -> Network:
    data = read_bytes(path)
    try:
        tensors = safetensors.deserialize(data)  # type: ignore[no-untyped-call]
        arrays = {name: _tensor(name, stored) for name, stored in sorted(tensors)}
        header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    except (safetensors.SafetensorError, ValueError) as error:
        raise BadInput(f"{path} is not a safetensors file: {error}") from None
    return _network(arrays, header.get("__metadata__") or {}, activation, path)


def read_npz(path: Location, activation: str | None) -> Network:
    try:
        with zipfile.ZipFile(io.BytesIO(read_bytes(path))) as archive:
            within(sum(entry.file_size for entry in archive.infolist()), MAX_FILE_BYTES, f"unpacked bytes in {path}")
            arrays = {
                name.removesuffix(".npy"): parse_npy(archive.read(name), f"{shown(name)} in {path}")
                for name in archive.namelist()
            }
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise BadInput(f"{path} is not an .npz file: {error}") from None
    notes = {key: str(arrays.pop(key)) for key in (ACTIVATION, NOISE) if key in arrays}
    return _network(arrays, notes, activation, path)
