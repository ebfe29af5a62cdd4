"""A piecewise-affine law as a histogram on equal cells, with the witness of `raster` that joins the two."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.facts import Fact, Witness, derive
from exactgen.kernel.geometry.simplices import Simplex
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.objects import Box, Law
from exactgen.kernel.records import Json
from exactgen.kernel.rules.grids.fixed import Ints
from exactgen.kernel.rules.grids.lattice import FINE, doubled_areas, touched_cells
from exactgen.kernel.rules.grids.raster import Canvas
from exactgen.kernel.rules.transport.naming import named_simplices

_LOSS = 256  # shorter masses add at most about one part in this many to the cost of the drawing


class Drawing(NamedTuple):
    histogram: Histogram
    moved: Q  # about the bound that `raster` will give
    witness: Witness

    def fact(self, law: Law) -> Fact:
        return derive("raster", [law, self.histogram], self.witness)


def wide(corners: Ints) -> Ints:
    """The plane triangles whose sides touch few cells beside their area. Filling those costs less than rays."""
    if corners.shape[1] != 2:
        return np.zeros(0, dtype=np.int64)
    return np.flatnonzero(touched_cells(corners) <= 3 * (np.abs(doubled_areas(corners)) >> 2 * FINE + 1))


def painted(simplices: Sequence[Simplex], box: Box, shape: Sequence[int], ground: str) -> tuple[Canvas, Witness]:
    canvas, witness = Canvas(box, shape, ground), dict[str, Json](ground=ground)
    canvas.draw(simplices, lambda corners: witness.setdefault("filled", wide(corners)))
    return canvas, witness


def histogram_of(canvas: Canvas, shift: int = 0) -> Histogram:
    """Its masses without their last `shift` bits, or more if they would not stay in int64."""
    shift = max(shift, (int(canvas.table.max()) * canvas.table.size).bit_length() - 62)
    edges = [equal_edges(cells, *ends) for cells, ends in zip(canvas.table.shape, canvas.box, strict=True)]
    return Histogram(canvas.table >> shift, edges)


def drawn(law: Law, box: Box, shape: Sequence[int], ground: str) -> Drawing:
    canvas, witness = painted(named_simplices(law), box, shape, ground)
    cells = int(np.count_nonzero(canvas.table))
    shift = max(0, int(canvas.cost / (_LOSS * cells * canvas.diameter)).bit_length() - 1)
    return Drawing(histogram_of(canvas, shift), canvas.bound(2 * cells << shift), witness)
