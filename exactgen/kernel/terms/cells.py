"""A density seen through a grid: each cell's mass and range, and how far it is from its own cell averages.

Flatten a cell one axis at a time; averaging along one axis raises neither the slopes along another nor the range.
On a segment of length w, with slopes at most S and a range of R, the distribution functions before and after differ
at t by at most t(w − t)·min(S/2, R/w). Integrating, the move costs min(w²·S/12, w·R/6) per unit of volume, in any of
the ground norms. The mean of |p − p̄| on the cell is at most Σ w·S/3, and at most R/2.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import pairwise, product
from math import prod
from operator import add
from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, round_down, round_up, total
from exactgen.kernel.errors import Rejected
from exactgen.kernel.terms.integrals import Edges
from exactgen.kernel.terms.patches import Patch
from exactgen.kernel.terms.polynomials import Table


class Cells(NamedTuple):
    lower: Table  # bounds on each cell's mass
    upper: Table
    least: Table  # bounds on the density in each cell
    most: Table
    variation: Q  # bounds TV between the density and its cell averages
    flattening: Q  # bounds W1 between them


def _steepest(slopes: Sequence[Q | None]) -> Q | None:
    return None if None in slopes else max(filter(None, slopes), default=ZERO)


def _joined(parts: Sequence[Patch]) -> tuple[Enclosure, Enclosure, Sequence[Q | None]]:
    """The mass, range and slopes of a cell, from its patches."""
    _, masses, ranges, slopes = zip(*parts, strict=True)
    if len(parts) == 1:
        return masses[0], ranges[0], slopes[0]
    return reduce(add, masses), reduce(Enclosure.hull, ranges), list(map(_steepest, zip(*slopes, strict=True)))


def summarised(pieces: Iterable[tuple[int, Patch]], edges: Edges, masses: Table | None) -> Cells:
    """Join each cell's patches and scale to total 1. `masses` are the cells' exact integrals, if known."""
    shape = [len(cuts) - 1 for cuts in edges]
    parts: dict[int, list[Patch]] = {}
    for cell, patch in pieces:
        parts.setdefault(cell, []).append(patch)
    rows, variations, moves = [], [], []
    for cell, widths in enumerate(product(*[[b - a for a, b in pairwise(cuts)] for cuts in edges])):
        mass, values, slopes = _joined(parts.pop(cell))
        rows.append((mass.lower, mass.upper, values.lower, values.upper))
        spread, volume, move, drift = values.width, prod(widths), ZERO, ZERO
        for width, slope in zip(widths, slopes, strict=True):
            change = 2 * spread if slope is None else min(width * slope, 2 * spread)
            move, drift = move + width * change, drift + change
        moves.append(volume * move)
        variations.append(volume * min(2 * drift, 3 * spread))
    lower, upper, least, most = np.array(rows, dtype=object).T.reshape(4, *shape)
    if masses is not None:
        lower = upper = masses
    small, large = total(lower.flat).lower, total(upper.flat).upper
    if not small > 0:
        raise Rejected("the density's mass is too concentrated to be found on this grid")
    down, up = (1 / large, 1 / small) if small == large else (round_down(1 / large), round_up(1 / small))
    tables = [lower.clip(ZERO) * down, upper * up, least.clip(ZERO) * down, most * up]
    for table in tables:
        table.setflags(write=False)
    variation, flattening = (round_up(total(terms).upper * up / 12) for terms in (variations, moves))
    return Cells(tables[0], tables[1], tables[2], tables[3], variation, flattening)
