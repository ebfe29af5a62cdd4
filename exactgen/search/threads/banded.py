"""Symmetric systems from a mesh whose neighbouring nodes have close numbers."""

from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import LinAlgError, cho_solve_banded, cholesky_banded

Floats = NDArray[Any]


def solver(
    corners: NDArray[Any], entries: Callable[[int, int], Floats], held: Floats, lift: float = 1e-14
) -> Callable[[Floats], Floats]:
    """Each element adds entries(a, b) between its corners a and b. The nodes that are `held` stay at zero.

    The diagonal is raised by the share `lift`, and by more if rounding leaves the matrix indefinite.
    """
    band = int(np.ptp(corners, axis=0).max()) + 1
    matrix, is_free = np.zeros(len(held) * band), ~held[corners]
    for a, b in combinations_with_replacement(range(len(corners)), 2):
        places = np.minimum(corners[a], corners[b]) * band + np.abs(corners[a] - corners[b])
        np.add.at(matrix, places, entries(a, b) * (is_free[a] & is_free[b]))
    matrix[::band] = np.where(held, 1, matrix[::band] * (1 + lift))
    try:
        factor = cholesky_banded(matrix.reshape(-1, band).T, overwrite_ab=True, lower=True, check_finite=False)
    except LinAlgError:
        if lift > 1e-11:
            raise
    else:
        return lambda load: cho_solve_banded((factor, True), np.where(held, 0, load), check_finite=False)
    del matrix
    return solver(corners, entries, held, 100 * lift)
