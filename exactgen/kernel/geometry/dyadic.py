"""Many boxes at once that come from halving the unit cube. All their numbers are exact in floats."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.zonotopes import Floats
from exactgen.kernel.errors import Malformed
from exactgen.kernel.geometry.halvings import Tree
from exactgen.kernel.limits import spend, within
from exactgen.kernel.records import Record

FINEST, SMALLEST = 2.0**-50, 2.0**-300  # a side, and a volume
MAX_NUMBERS = 1 << 25  # in any one array


class Boxes(NamedTuple):
    """A row for each box: which copy of the unit cube it lies in, its lowest corner, and its sides."""

    rows: Floats

    @staticmethod
    def whole(roots: int, axes: int) -> "Boxes":
        within(roots * (2 * axes + 1), MAX_NUMBERS, "numbers in the leaves of a tree")
        return Boxes(np.column_stack([np.arange(roots), np.zeros((roots, axes)), np.ones((roots, axes))]))

    @property
    def root(self) -> NDArray[np.intp]:
        return self.rows[:, 0].astype(np.intp)

    @property
    def low(self) -> Floats:
        return self.rows[:, 1 : 1 + self.rows.shape[1] // 2]

    @property
    def side(self) -> Floats:
        return self.rows[:, 1 + self.rows.shape[1] // 2 :]


def halved(rows: Floats, axes: NDArray[np.int64]) -> Floats:
    """The lower and then the upper half of each box."""
    halves, places = Boxes(np.repeat(rows, 2, axis=0)), np.arange(0, 2 * len(rows), 2)
    halves.side[places, axes] = halves.side[places + 1, axes] = half = halves.side[places, axes] / 2
    halves.low[places + 1, axes] += half
    if (half < FINEST).any() or (halves.side.prod(axis=1) < SMALLEST).any():
        raise Malformed("a tree may make no side below 2^-50, and no volume below 2^-300")
    return halves.rows


def read_leaves(witness: Record, roots: int, axes: int, outputs: int) -> Boxes:
    tree = Tree(witness.int64s("splits"), witness.at("splits"))
    numbers = (roots + int(np.count_nonzero(tree.codes))) * max(2 * axes + 1, outputs)
    within(numbers, MAX_NUMBERS, "numbers in the leaves of a tree")
    spend(numbers)
    return Boxes(tree.leaves(Boxes.whole(roots, axes).rows, axes, halved))
