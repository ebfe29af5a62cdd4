"""Samples as the pieces of a file."""

import io
from collections.abc import Iterator

from numpy.lib import format as npy

from exactgen.estimates.sampling import Samples

NUMBERS_AT_ONCE = 1 << 16


def sample_bytes(samples: Samples, suffix: str) -> Iterator[bytes]:
    """One point per row; text keeps every float exactly."""
    if suffix.lower() == ".npy":
        npy.write_array_header_1_0(
            header := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": samples.shape}
        )
        yield header.getvalue()
        yield from (batch.astype("<f8").tobytes() for batch in samples.batches())
        return
    dimension = samples.shape[1]
    row = ("\t" if suffix.lower() == ".tsv" else ",").join(["%r"] * dimension) + "\n"
    size = NUMBERS_AT_ONCE // dimension + 1
    for batch in samples.batches():
        for start in range(0, len(batch), size):
            points = batch[start : start + size]
            yield (row * len(points) % tuple(points.ravel().tolist())).encode()
