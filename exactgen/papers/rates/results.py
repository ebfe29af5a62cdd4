"""Stored rate results."""

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.records import Json, rational

FORMAT, VERSION = "exactgen-rates", 1


def errors_of(size: Json) -> NDArray[np.float64]:
    """The enclosures of all replicates at one sample size, as an array of shape (replicates, 2)."""
    ends = [[rational(replicate[end], end) for end in ("lower", "upper")] for replicate in size["replicates"]]
    return np.array(ends, dtype=float)


def as_hoped(row: Json) -> bool:
    """An estimator should pass, and a control should not."""
    return bool((row["verdict"] == "supported") != row["control"])
