"""Integrals of a formula over the cells of a grid: exact for polynomials, and otherwise enclosed patch by patch."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np

from exactgen.kernel.arithmetic.numbers import Enclosure, Q, bits, summed
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.halvings import Tree, halves
from exactgen.kernel.limits import spend
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.intervals import Region
from exactgen.kernel.terms.patches import Patch, patches
from exactgen.kernel.terms.polynomials import Table, along_axes, coefficients

Edges = Sequence[Sequence[Q]]
Tile = tuple[int, Patch]


def polynomial_integrals(table: Table, edges: Edges) -> Table:
    matrices = []
    for size, cuts in zip(table.shape, edges, strict=True):
        spend(4 * size * len(cuts), size * max(map(bits, cuts)))
        primitives = np.array([[cut**k / k for k in range(1, size + 1)] for cut in cuts], dtype=object)
        matrices.append(np.diff(primitives, axis=0))
    return along_axes(table, matrices)


class Tiles:
    """The patches on a grid's cells and on their halves, each found once. A tile is (cell's flat index, patch)."""

    def __init__(self, formula: Formula, names: Sequence[str], edges: Edges, clip: bool) -> None:
        self._patches, self._ways = partial(patches, formula, names, clip=clip), len(names)
        self.roots = tuple(enumerate(self._patches([list(pairwise(cuts)) for cuts in edges], crossed=True)))
        self._halves: dict[tuple[int, int], tuple[Patch, Patch, Patch]] = {}  # holding the whole keeps its id

    def halves(self, wholes: list[Tile], axes: list[int]) -> list[Tile]:
        asked = [(cell, patch, axis) for (cell, patch), axis in zip(wholes, axes, strict=True)]
        if new := [(patch, axis) for _, patch, axis in asked if (id(patch), axis) not in self._halves]:
            boxes = [half for patch, axis in new for half in halves(patch.box, axis)]
            found = self._patches(list(zip(*boxes, strict=True)), crossed=False)
            self._halves |= {(id(patch), axis): (patch, next(found), next(found)) for patch, axis in new}
        return [(cell, half) for cell, patch, axis in asked for half in self._halves[id(patch), axis][1:]]

    def leaves(self, tree: Tree) -> list[Tile]:
        found = tree.leaves_of(self.roots, self._ways, self.halves)
        if not all(patch.integral and patch.values for _, patch in found):
            raise Rejected("the formula is not shown to be defined and bounded on the whole box")
        return found


tiles = lru_cache(maxsize=4)(Tiles)  # a search has often just asked


def integral(formula: Formula, box: Region, tree: Tree, *, clip: bool = False) -> Enclosure:
    """∫ f over the box, or with `clip` ∫ max(f, 0)."""
    if not box:
        raise Rejected("an integral needs at least one variable")
    names, edges = tuple(box), tuple(box.values())
    if not clip and (table := coefficients(formula, names)) is not None:
        return Enclosure.exactly(polynomial_integrals(table, edges).item())
    return summed(patch.integral for _, patch in tiles(formula, names, edges, clip).leaves(tree) if patch.integral)
