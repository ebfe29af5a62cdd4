"""The potential φ(x) = min_j (height_j + ‖x − apex_j‖), which is 1-Lipschitz whatever the heights are.

Coordinates are non-negative integers, and heights run from 0 to dimension × the largest coordinate.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from exactgen.kernel.errors import Malformed
from exactgen.kernel.limits import spend
from exactgen.kernel.progress import tracked
from exactgen.kernel.records import Record
from exactgen.kernel.transport.lengths import Integers, lengths, safe_bits
from exactgen.kernel.transport.shipments import read_indices, read_whole_numbers

_BLOCK = 1 << 14  # pairs that are compared at once


class Cones(NamedTuple):
    apexes: Integers
    heights: Integers
    ground: str

    def tables(self, points: Integers) -> Iterator[tuple[slice, Integers]]:
        """Every cone at every point, rounded down, for a few points at a time. All within `safe_bits`."""
        spend(len(points) * len(self.apexes) * (points.shape[1] + 2) // 64)
        columns, step = np.ascontiguousarray(self.apexes.T), 1 + _BLOCK // len(self.apexes)
        for start in tracked(range(0, len(points), step), "Checking a potential"):
            block = slice(start, start + step)
            differences = (x[:, None] - y for x, y in zip(points[block].T, columns, strict=True))
            yield block, lengths(differences, self.ground) + self.heights

    def lowest(self, points: Integers) -> tuple[Integers, Integers]:
        """⌊φ⌋ at each point, and a cone that gives it. Leading bits rule out most cones; the rest are exact."""
        dimension = points.shape[1]
        size = int(max(points.max(initial=0), self.apexes.max())).bit_length()
        shift = max(0, size - safe_bits(dimension, self.ground))
        rough, apexes, heights = ((part >> shift).astype(np.int64) for part in (points, self.apexes, self.heights))
        values, best = np.zeros(len(points), dtype=object), np.zeros(len(points), dtype=np.int64)
        for block, table in Cones(apexes, heights, self.ground).tables(rough):
            if not shift:
                values[block], best[block] = table.min(axis=1), table.argmin(axis=1)
                continue
            # In units of 2^shift, the true value less the entry is between −dimension and dimension + 2.
            rows, cones, starts = near_least(table, 2 * dimension + 2)
            spend(4 * (dimension + 1) * len(rows), size)
            differences = points[block].astype(object)[rows] - self.apexes[cones]
            exact = lengths(differences.T, self.ground) + self.heights[cones]
            values[block] = least = np.minimum.reduceat(exact, starts)
            attained = exact == least[rows]
            best[block][rows[attained]] = cones[attained]
        return values, best


def near_least(table: Integers, margins: Integers | int) -> tuple[Integers, Integers, Integers]:
    """Rows and columns of the entries within a margin of their row's least, and where each row starts among them."""
    rows, columns = np.divmod(np.flatnonzero(table <= (table.min(axis=1) + margins)[:, None]), table.shape[1])
    return rows, columns, np.searchsorted(rows, np.arange(len(table)))


def read_potential(
    witness: Record, points: Integers, span: int, wanted: Integers, ground: str
) -> tuple[Cones, Integers]:
    """The witness's cones, with apexes among the points, and upper bounds on φ at the points numbered `wanted`."""
    chosen = read_indices(witness, "apexes", len(points))
    if not len(chosen):
        raise Malformed(f"{witness.at('apexes')}: a potential needs at least one apex")
    spend(len(chosen) * points.shape[1])
    heights = read_whole_numbers(witness, "heights", len(chosen))
    heights = np.minimum(heights, np.array(points.shape[1] * span, dtype=object)).astype(points.dtype)
    cones, ceilings = Cones(points[chosen], heights, ground), np.zeros(len(points), dtype=object)
    ceilings[chosen] = heights
    others = np.setdiff1d(wanted, chosen)
    ceilings[others] = cones.lowest(points[others])[0] + int(ground == "l2")
    return cones, ceilings[wanted]
