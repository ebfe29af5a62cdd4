"""NumPy's `.npy` format, without pickles."""

import io
import tokenize
import warnings
from math import prod
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from exactgen.kernel.errors import BadInput


def parse_npy(data: bytes, name: str) -> NDArray[Any]:
    """The header is checked against the file's length before anything is allocated."""
    stream = io.BytesIO(data)
    try:
        with warnings.catch_warnings(action="ignore"):
            read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
            shape, is_fortran, dtype = read_header(stream)
        if dtype.hasobject:
            raise BadInput(f"{name} holds pickled objects, which are never loaded: save a plain array of numbers")
        if min(shape, default=0) < 0 or prod(shape) * max(1, dtype.itemsize) > len(data) - stream.tell():
            raise BadInput(f"{name} is cut short: its header promises more numbers than it holds")
        return np.frombuffer(data, dtype, prod(shape), stream.tell()).reshape(shape, order="F" if is_fortran else "C")
    except (ValueError, TypeError, OverflowError, SyntaxError, tokenize.TokenError) as error:
        raise BadInput(f"{name} is not a .npy array: {str(error)[:100]}") from None


def npy_bytes(array: NDArray[Any]) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()
