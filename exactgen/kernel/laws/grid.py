"""A table of masses as atoms at the centres of equal cells of the unit cube."""

from collections.abc import Callable
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.masses import masses_to_json, read_masses
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import MAX_CELLS, within
from exactgen.kernel.objects import Known, Object
from exactgen.kernel.records import Json, Record


class Grid(Points):
    """Its points are all the centres, empty cells too, with the last index running fastest."""

    def __init__(self, weights: NDArray[Any]) -> None:
        if weights.ndim < 1 or weights.size == 0:
            raise BadInput("a grid needs a table of masses")
        within(weights.size, MAX_CELLS, "cells")
        self.shape: tuple[int, ...] = weights.shape
        common = lcm(*self.shape)
        indices = np.indices(self.shape, dtype=np.int64).reshape(weights.ndim, -1).T
        super().__init__((2 * indices + 1) * (common // np.array(self.shape)), 2 * common, weights.ravel())

    def describe(self) -> str:
        return f"a law on the centres of {'×'.join(map(str, self.shape))} equal cells of the unit cube"

    def to_json(self, name_of: Callable[[Object], str]) -> dict[str, Json]:
        return {"kind": "grid", "weights": masses_to_json(self.weights.reshape(self.shape))}


def read(record: Record, known: Known) -> Grid:
    return Grid(read_masses(record, "weights"))
