"""Any law, seen on one or two of its axes, as float masses on a grid."""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from exactgen.estimates.density_sampling import heights
from exactgen.estimates.forward import Floats
from exactgen.estimates.sampling import sample
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.grid import Grid
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import Law
from exactgen.kernel.views import Simplices
from exactgen.search.grids.drawing import drawn
from exactgen.show import curves

SAMPLES = 400_000
SIDE = 256
_DENSITY_SIDES = {1: 1024, 2: SIDE, 3: 96}
_TAIL = 0.005
_THINNEST = 1e-4  # of a box, in pixels


def widened(low: float, high: float) -> tuple[float, float]:
    """An interval that floats can divide into pixels."""
    size = max(abs(low), abs(high))
    margin = 0 if high - low > max(1e-11 * size, 1e-100) else max(size / 100, 0.5)
    return low - margin, high + margin


class Raster(NamedTuple):
    edges: Sequence[Floats]
    masses: Floats
    source: str = ""  # how it was made, where that shows

    @property
    def density(self) -> Floats:
        return np.asarray(self.masses / reduce(np.multiply.outer, map(np.diff, self.edges)))

    def on(self, edges: Sequence[Floats]) -> "Raster":
        """The same density, summed over other cells."""
        masses = self.masses
        for old, new in zip(self.edges, edges, strict=True):
            below = np.cumsum(masses, axis=0) - masses
            places = np.interp(new, old, np.arange(len(old)))
            index = np.minimum(places.astype(int), len(old) - 2)
            masses = np.diff(below[index].T + (places - index) * masses[index].T)
        return Raster(edges, masses, self.source)


def _even(low: float, high: float, cells: int) -> Floats:
    return np.linspace(*widened(low, high), cells + 1)


def float_masses(law: Histogram | Points) -> Floats:
    return np.asarray(law.weights / law.total, dtype=float)


def float_points(law: Points) -> Floats:
    exact = law.coordinates if law.denominator < 1 << 63 else law.coordinates.astype(object)
    return np.asarray(exact / law.denominator, dtype=float)


def _marginal(edges: Sequence[Floats], masses: Floats, axes: Sequence[int]) -> Raster:
    summed = masses.sum(axis=tuple(axis for axis in range(masses.ndim) if axis not in axes))
    return Raster([edges[axis] for axis in axes], summed)


def binned(points: Floats, masses: Floats | None, source: str = "") -> Raster:
    count, dimension = points.shape
    cells = int(np.clip(count ** (1 / dimension) / 7 if dimension > 1 else count**0.4, 16, SIDE))
    edges = [_even(column.min(), column.max(), cells) for column in points.T]
    counts = np.histogramdd(points, edges, weights=masses)[0]
    if dimension > 1 and (share := (counts > 0).mean()) < 1 / 4 and cells < SIDE:  # clusters deserve finer cells
        edges = [_even(cuts[0], cuts[-1], min(int(cells / share ** (1 / dimension)), SIDE)) for cuts in edges]
        counts = np.histogramdd(points, edges, weights=masses)[0]
    return Raster(edges, counts / counts.sum(), source)


def drawn_samples(law: Law) -> Floats:
    return sample(law, min(SAMPLES, 20 * SAMPLES // law.dimension), 0)


def _deposited(boxes: curves.Boxes, edges: Sequence[Floats]) -> Raster:
    """A box's density is the double running sum of ±1 at its corners, and each corner is shared among four nodes."""
    cells = np.array([len(cuts) - 1 for cuts in edges])
    origin, end = np.array([(cuts[0], cuts[-1]) for cuts in edges]).T
    low, high = ((corner - origin) / (end - origin) * cells for corner in (boxes.low, boxes.high))
    low = np.clip(low, 0, cells - _THINNEST)
    high = np.clip(high, low + _THINNEST, cells)
    sides = [
        [
            (corner[:, axis].astype(int) + up, sign * (corner[:, axis] % 1 if up else 1 - corner[:, axis] % 1))
            for (corner, sign), up in product(((low, 1), (high, -1)), (0, 1))
        ]
        for axis in (0, 1)
    ]
    density, table = boxes.masses / (high - low).prod(axis=1), np.zeros(cells + 2)
    for (i, across), (j, along) in product(*sides):
        table += np.bincount(i * table.shape[1] + j, density * across * along, table.size).reshape(table.shape)
    return Raster(edges, np.maximum(table.cumsum(axis=0).cumsum(axis=1)[:-2, :-2], 0))


def _of_curve(law: Pushforward, axes: Sequence[int], cells: Sequence[int]) -> Raster:
    box = law.bounding_box()
    edges = [_even(float(box[axis][0]), float(box[axis][1]), count) for axis, count in zip(axes, cells, strict=True)]
    return _deposited(curves.boxes(law, axes, np.array([cuts[1] - cuts[0] for cuts in edges])), edges)


def raster(law: Law, axes: Sequence[int], cells: Sequence[int] = (SIDE, SIDE)) -> Raster:
    """`axes` increase. `cells` is the grid for a curve, which has none of its own."""
    if law.offers(Histogram):
        table = law.view(Histogram)
        return _marginal([np.array(cuts, dtype=float) for cuts in table.edges], float_masses(table), axes)
    if isinstance(law, Grid):
        return _marginal([_even(0, 1, side) for side in law.shape], float_masses(law).reshape(law.shape), axes)
    if law.offers(Points):
        atoms = law.view(Points)
        return binned(float_points(atoms)[:, axes], float_masses(atoms), "binned")
    if isinstance(law, Density) and (side := _DENSITY_SIDES.get(law.dimension)):
        centres = (np.indices((side,) * law.dimension).reshape(law.dimension, -1).T + 0.5) / side
        masses = heights(law, centres).reshape((side,) * law.dimension) / len(centres)
        return _marginal([_even(0, 1, side)] * law.dimension, masses, axes)
    with suppress(LimitExceeded):
        if isinstance(law, Pushforward) and law.is_curve and len(axes) == 2:
            return _of_curve(law, axes, cells)
        if law.offers(Simplices) and law.dimension == 2:
            box = law.bounding_box()
            if all(widened(float(low), float(high)) == (float(low), float(high)) for low, high in box):
                return raster(drawn(law, box, (SIDE // 2, SIDE // 2), "l2").histogram, axes)
    points = drawn_samples(law)[:, axes]
    low, high = np.quantile(points, [_TAIL, 1 - _TAIL], axis=0)
    if (np.ptp(points, axis=0) <= 4 * (high - low)).all():
        return binned(points, None, f"{len(points):,} samples")
    kept = points[((low <= points) & (points <= high)).all(axis=1)]  # heavy tails would squeeze all else into one cell
    return binned(kept, None, f"the central {len(kept):,} of {len(points):,} samples")
