"""Integrals of a formula over the cells of a grid: exact for polynomials, and otherwise enclosed patch by patch."""

from collections.abc import Sequence
from heapq import heapify, heappop
from itertools import count, pairwise

import numpy as np

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, bits, total
from exactgen.kernel.errors import Rejected
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Box
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.intervals import Region
from exactgen.kernel.terms.patches import Patch, patches
from exactgen.kernel.terms.polynomials import Table, along_axes, coefficients
from exactgen.kernel.terms.regions import USUAL_EFFORT, Effort

Edges = Sequence[Sequence[Q]]


def polynomial_integrals(table: Table, edges: Edges) -> Table:
    matrices = []
    for size, cuts in zip(table.shape, edges, strict=True):
        spend(4 * size * len(cuts), size * max(map(bits, cuts)))
        primitives = np.array([[cut**k / k for k in range(1, size + 1)] for cut in cuts], dtype=object)
        matrices.append(np.diff(primitives, axis=0))
    return along_axes(table, matrices)


def _halves(patch: Patch) -> tuple[Box, Box]:
    """Cut across the axis along which the formula may change most."""

    def change(axis: int) -> tuple[bool, Q]:
        (low, high), slope = patch.box[axis], patch.slopes[axis]
        return slope is None, (high - low) * (1 if slope is None else slope)

    axis = max(range(len(patch.box)), key=change)
    before, (low, high), after = patch.box[:axis], patch.box[axis], patch.box[axis + 1 :]
    return (*before, (low, (low + high) / 2), *after), (*before, ((low + high) / 2, high), *after)


def cell_patches(
    formula: Formula, names: Sequence[str], edges: Edges, effort: Effort, *, clip: bool
) -> list[tuple[int, Patch]]:
    """Patches that tile the grid, each with the flat index of its cell. The tolerance is relative to Σ|integral|."""
    found = list(enumerate(patches(formula, names, [list(pairwise(cuts)) for cuts in edges], crossed=True, clip=clip)))
    heap: list[tuple[Q, int, int, Patch]] = []
    order, width, size, boxes = count(), ZERO, ZERO, 0

    def measures(patch: Patch) -> tuple[Q, Q]:
        lower, upper = patch.integral or (ZERO, ZERO)
        return upper - lower, max(lower, -upper, ZERO)

    while found:
        worst = [(cell, patch) for cell, patch in found if patch.integral is None]
        for cell, patch in found:
            if patch.integral is not None:
                slack, bulk = measures(patch)
                width, size = width + slack, size + bulk
                heap.append((-slack, next(order), cell, patch))
        if worst and boxes >= effort.boxes:
            raise Rejected("the formula is not shown to be defined and bounded on the whole box")
        if not worst and width > effort.tolerance * size:
            spend(len(heap))
            heapify(heap)
            goal = width / 3
            while heap and width > goal and boxes + 2 * len(worst) < effort.boxes:
                _, _, cell, patch = heappop(heap)
                slack, bulk = measures(patch)
                width, size = width - slack, size - bulk
                worst.append((cell, patch))
        if not worst:
            break
        cells, parts = zip(*[(cell, half) for cell, patch in worst for half in _halves(patch)], strict=True)
        boxes += len(parts)
        sides = list(zip(*parts, strict=True))
        found = list(zip(cells, patches(formula, names, sides, crossed=False, clip=clip), strict=True))
    return [(cell, patch) for _, _, cell, patch in heap]


def integral(formula: Formula, box: Region, effort: Effort = USUAL_EFFORT, *, clip: bool = False) -> Enclosure:
    """∫ f over the box, or with `clip` ∫ max(f, 0)."""
    if not box:
        raise Rejected("an integral needs at least one variable")
    names, edges = list(box), list(box.values())
    if not clip and (table := coefficients(formula, names)) is not None:
        return Enclosure.exactly(polynomial_integrals(table, edges).item())
    parts = [patch.integral for _, patch in cell_patches(formula, names, edges, effort, clip=clip) if patch.integral]
    return Enclosure(total(lower for lower, _ in parts).lower, total(upper for _, upper in parts).upper)
