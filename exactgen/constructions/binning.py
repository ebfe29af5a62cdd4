"""Histograms that stand in for a density."""

from functools import lru_cache
from math import prod
from typing import NamedTuple

import numpy as np

from exactgen.kernel.limits import work_budget
from exactgen.kernel.numbers import Q
from exactgen.kernel.objects.density import Density
from exactgen.kernel.objects.histogram import Histogram, equal_edges
from exactgen.kernel.objects.points import over_one_denominator
from exactgen.kernel.records import Json, Record
from exactgen.kernel.rules import apply_rule

_PLAIN_TOTAL = 1 << 40  # exact masses are kept while their common denominator is below this


class Binned(NamedTuple):
    histogram: Histogram
    witness: dict[str, Json]
    error: Q  # the kernel's bound on W1 (l2) from the density


def _weights(density: Density, shape: tuple[int, ...], tolerance: Q) -> list[int]:
    cells = density.cells([equal_edges(side) for side in shape], tolerance)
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
    tolerance = Q(1, 200 * max(shape) ** 2)
    with work_budget():
        weights = np.array(_weights(density, shape, tolerance), dtype=object).reshape(shape)
        histogram, witness = Histogram(weights), {"rule": "density", "tolerance": str(tolerance)}
        bounds = apply_rule(density, histogram, "l2", Record(witness, "witness"))
    return Binned(histogram, witness, bounds.upper or Q(0))
