"""The linear map that takes one normal law to another, rounded so that it overshoots in no direction."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import ZERO, Q, sqrt
from exactgen.kernel.errors import LimitExceeded, Rejected
from exactgen.kernel.laws.normal import Normal
from exactgen.search.evidence import Evidence
from exactgen.search.w2.steps import rooted


def _power(matrix: NDArray[np.float64], exponent: float) -> NDArray[np.float64]:
    values, vectors = np.linalg.eigh(matrix)
    return np.asarray(vectors * np.maximum(values, 1e-300) ** exponent @ vectors.T)


def _maps(first: Normal, second: Normal) -> list[list[list[Q]]]:
    """Exact where that is plain to see; else A^(−1/2)·(A^(1/2)·B·A^(1/2))^(1/2)·A^(−1/2), shrunk more and more."""
    a, b = (np.array(law.covariance, dtype=object) for law in (first, second))
    if (first.is_diagonal and second.is_diagonal) or (a * b[0, 0] == b * a[0, 0]).all():
        return [[[sqrt(b[i, i] / a[i, i]).lower if i == j else ZERO for j in range(len(a))] for i in range(len(a))]]
    gain = sqrt(b.trace() / a.trace(), 40).lower
    x, y = (a / a.trace()).astype(float), (b / b.trace()).astype(float)
    with np.errstate(all="ignore"):
        half, inverse = _power(x, 0.5), _power(x, -0.5)
        found = np.nan_to_num(inverse @ _power(half @ y @ half, 0.5) @ inverse, posinf=0, neginf=0)
    exact = np.array([list(map(Q, row)) for row in found.tolist()], dtype=object)
    return [((exact + exact.T) * gain * (1 - Q(1, 1 << bits)) / 2).tolist() for bits in (44, 32, 20, 8)]


def add_normals(evidence: Evidence) -> None:
    first, second = evidence.first.view(Normal), evidence.second.view(Normal)
    for rows in _maps(first, second):
        with suppress(Rejected, LimitExceeded):
            evidence.keep(rooted("w2-normals", first, second, {"map": [list(map(str, row)) for row in rows]}))
            return
