"""Tables of numbers, from text or `.npy`."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.formats import values
from exactgen.formats.files import Location, read_bytes, read_text
from exactgen.kernel.errors import BadInput


def read_table(path: Location) -> NDArray[Any]:
    """An array of a NumPy number type, or of exact rationals."""
    if Path(path).suffix.lower() == ".npy":
        try:
            return np.lib.format.read_array(io.BytesIO(read_bytes(path)), allow_pickle=False)
        except ValueError as error:
            raise BadInput(f"cannot read {path}: {error}") from None
    lines = enumerate(read_text(path).splitlines(), 1)
    rows = [
        [values.exact(cell, f"{path}, line {number}") for cell in re.split(r"\s*,\s*|\s+", line.strip())]
        for number, line in lines
        if line.strip()
    ]
    return values.array(rows, str(path))


def table_bytes(points: NDArray[np.float64], suffix: str) -> bytes:
    """One point per row; text keeps every float exactly."""
    if suffix.lower() == ".npy":
        buffer = io.BytesIO()
        np.save(buffer, points)
        return buffer.getvalue()
    row = ("\t" if suffix.lower() == ".tsv" else ",").join(["%r"] * points.shape[1]) + "\n"
    return (row * len(points) % tuple(points.ravel().tolist())).encode()
