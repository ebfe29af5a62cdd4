"""Histograms that stand in for a density."""

from functools import lru_cache
from math import isqrt, prod
from typing import NamedTuple

import numpy as np
from gmpy2 import iroot

from exactgen.halving.integrals import cell_tree, cells_of
from exactgen.kernel.arithmetic.arrays import over_one_denominator
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.facts import derive
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.limits import work_budget
from exactgen.kernel.records import Json

_PLAIN_TOTAL = 1 << 40  # exact masses are kept while their common denominator is below this


class Binned(NamedTuple):
    histogram: Histogram
    witness: dict[str, Json]
    error: Q  # the kernel's bound on W1 (l2) from the density


def _tolerance(shape: tuple[int, ...]) -> Q:
    return Q(1, 200 * max(shape) ** 2)


def witness_for(density: Density, shape: tuple[int, ...]) -> dict[str, Json]:
    return {"rule": "density", "trees": [cell_tree(density, list(map(equal_edges, shape)), _tolerance(shape))]}


def _weights(density: Density, shape: tuple[int, ...]) -> list[int]:
    tolerance = _tolerance(shape)
    cells = cells_of(density, [equal_edges(side) for side in shape], tolerance)
    masses = ((cells.lower + cells.upper) / 2).ravel().tolist()
    if density.coefficients is not None:
        numerators, denominator = over_one_denominator(masses)
        if denominator < _PLAIN_TOTAL:
            return list(numerators.tolist())
    scale = 1 << int(4 * prod(shape) / tolerance).bit_length()
    return [int(mass * scale + 1) for mass in masses]


@lru_cache(maxsize=32)
def binned(density: Density, shape: tuple[int, ...]) -> Binned:
    """The density's cell masses on equal cells, rounded far below the error of flattening the cells."""
    with work_budget():
        weights = np.array(_weights(density, shape), dtype=object).reshape(shape)
        histogram, witness = Histogram(weights), witness_for(density, shape)
        fact = derive("density", [density, histogram], {"ground": "l2", "trees": witness["trees"]})
    return Binned(histogram, witness, fact.enclosure.upper)


def binned_within(density: Density, error: Q, most_cells: int) -> Binned:
    """Few cells per side that keep the error within the given one, or else the most that are allowed."""
    d, side = density.dimension, 1
    largest = int(iroot(most_cells, d)[0])
    while (found := binned(density, (side,) * d)).error > error and side < largest:
        guess = isqrt(int(side * side * found.error / error * Q(21, 20))) + 1  # the error is of order 1/side²
        side = min(max(guess, side + 1 + side // 16), 16 * side if side < 16 else guess + side, largest)
    return found
