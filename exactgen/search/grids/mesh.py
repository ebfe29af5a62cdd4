"""A rectangular grid in floats."""

from functools import cached_property, reduce
from typing import Any

import numpy as np

from exactgen.kernel.geometry.edges import Edges, shape_of, widths
from exactgen.kernel.rules.grids.fixed import along
from exactgen.search.grids.poisson import Floats


class Mesh:
    """Lengths are in units of the grid's longest side."""

    def __init__(self, edges: Edges) -> None:
        self.edges, self.shape, self.dimension = edges, shape_of(edges), len(edges)
        self.length, self.resolution = max((cuts[-1] - cuts[0], len(cuts) - 1) for cuts in edges)
        self.widths = [np.array([max(float(w / self.length), 1e-12) for w in widths(cuts)]) for cuts in edges]
        self.spans = [(np.append(width, 0) + np.append(0, width)) / 2 for width in self.widths]  # one per node
        self.places = [np.append(0, np.cumsum(width)) for width in self.widths]
        everything = np.concatenate(self.widths)
        self.dtype: Any = np.float32 if everything.max() < 32 * everything.min() else np.float64

    def along(self, values: Floats, axis: int) -> Floats:
        shaped: Floats = along(values, axis, self.dimension).astype(self.dtype)
        return shaped

    @cached_property
    def volumes(self) -> Floats:
        return reduce(np.multiply.outer, self.widths).astype(self.dtype)
