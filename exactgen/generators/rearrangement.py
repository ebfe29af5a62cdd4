"""The Knothe–Rosenblatt map from uniform noise to a density on the unit interval or square, in floating point."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.generators.binning import binned
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.laws.density import Density

CELLS = {1: 1024, 2: 32}  # per side, by dimension
UNIT = 1 << 24  # values are multiples of its inverse
PROBES = 12  # cells per side on which the second derivatives are estimated


def _quantile(masses: NDArray[Any], level: float) -> float:
    below = np.concatenate([[0], np.cumsum(masses)])
    return float(np.interp(level * below[-1], below, np.linspace(0, 1, len(below))))


class Rearrangement:
    """The first coordinate is the quantile of its marginal, and the second that of its conditional law."""

    def __init__(self, density: Density) -> None:
        histogram = binned(density, (CELLS[density.dimension],) * density.dimension)[0]
        self._masses = (histogram.weights / histogram.total).astype(float)

    def _image(self, point: Sequence[float]) -> list[float]:
        masses = self._masses
        x = _quantile(masses.reshape(len(masses), -1).sum(axis=1), point[0])
        if masses.ndim == 1:
            return [x]
        place = x * len(masses) - 1 / 2  # between the centres of two columns, or just beyond
        left = min(max(int(place), 0), len(masses) - 2)
        column = masses[left] + (place - left) * (masses[left + 1] - masses[left])
        return [x, _quantile(np.maximum(column, masses[left] / 2), point[1])]

    def __call__(self, point: Sequence[Q]) -> list[Q]:
        return [Q(round(y * UNIT), UNIT) for y in self._image(list(map(float, point)))]

    def curvature(self) -> int:
        """An estimate of the largest second derivative, and at least 1."""
        axes = range(self._masses.ndim)
        shape = (PROBES + 1,) * len(axes)
        values = np.reshape([self._image([k / PROBES for k in node]) for node in np.ndindex(shape)], (*shape, -1))
        second = max(np.abs(np.diff(np.diff(values, axis=a), axis=b)).max() for a in axes for b in axes)
        return int(second * PROBES**2) + 1
