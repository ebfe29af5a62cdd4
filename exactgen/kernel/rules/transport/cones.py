"""The potential φ(x) = min_j (height_j + ‖x − apex_j‖), which is 1-Lipschitz whatever the heights are.

Coordinates and heights are non-negative integers.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers, lengths, safe_bits, square_roots
from exactgen.kernel.errors import Malformed
from exactgen.kernel.limits import spend
from exactgen.kernel.progress import tracked
from exactgen.kernel.records import Record
from exactgen.kernel.rules.transport.shipments import read_indices, read_whole_numbers

_GROUP = 128  # neighbouring points that share one short list of cones
_FEW_AXES = 4  # with more, l2 is found by matrix products
_BLOCK = 1 << 14  # pairs that are compared at once


def z_order(points: Integers) -> Integers:
    """The points' indices, each once, along a Z-shaped curve. Which order it is affects only speed."""
    size, key = int(points.max(initial=0)).bit_length(), np.zeros(len(points), dtype=np.int64)
    for bit in reversed(range(max(0, size - 12), size)):
        for axis in points.T[:4]:
            key = 2 * key + (axis >> bit & 1)
    return np.argsort(key, kind="stable")


def _runs(order: Integers, size: int) -> list[Integers]:
    return [order[start : start + size] for start in range(0, len(order), size)]


class Near(NamedTuple):
    """The cone cones[k] has the value values[k] at the point block[rows[k]]. The pairs of row i begin at starts[i]."""

    block: Integers
    rows: Integers
    starts: Integers
    cones: Integers
    values: Integers


class Cones(NamedTuple):
    apexes: Integers
    heights: Integers
    ground: str

    def _table(self, points: Integers, columns: Integers, heights: Integers) -> Integers:
        spend((points.shape[1] + 2) * (16 + len(points) * len(heights) // 64))
        differences = (x[:, None] - y for x, y in zip(points.T, columns, strict=True))
        return np.asarray(lengths(differences, self.ground) + heights)

    def _by_groups(self, points: Integers, margins: Integers) -> Iterator[tuple[Integers, Integers]]:
        """Neighbouring points, and the cones that the triangle inequality leaves for them."""

        def narrowed(chosen: Integers, size: int, live: Integers) -> Iterator[tuple[Integers, Integers]]:
            starts, placed = np.arange(0, len(chosen), size), points[chosen]
            centres = (np.minimum.reduceat(placed, starts) + np.maximum.reduceat(placed, starts)) >> 1
            ways = lengths((placed - centres.repeat(size, axis=0)[: len(chosen)]).T, self.ground, round_up=True)
            slacks = 2 * np.maximum.reduceat(ways, starts) + np.maximum.reduceat(margins[chosen], starts)
            table = self._table(centres, self.apexes[live].T.copy(), self.heights[live])
            for group, is_kept in zip(_runs(chosen, size), table <= (table.min(axis=1) + slacks)[:, None], strict=True):
                yield group, live[is_kept]

        for region in tracked(_runs(z_order(points), 8 * _GROUP), "Checking a potential"):
            for _, live in narrowed(region, len(region), np.arange(len(self.heights))):
                yield from narrowed(region, _GROUP, live)

    def _by_products(self, points: Integers, margins: Integers) -> Iterator[tuple[Integers, Integers]]:
        """In many dimensions no points are neighbours. A cone is dropped if it is too far above one that is guessed.

        Each square ‖x‖² − 2x·a + ‖a‖² comes from one product, whose sums are whole and below 2^53. It is compared
        with another whole square, which is rounded only where it is the greater by far.
        """
        xs, apexes, heights = (part.astype(np.float64) for part in (points, self.apexes, self.heights))
        left = np.column_stack([xs, (xs * xs).sum(axis=1), np.ones(len(xs))])
        right = np.vstack([-2 * apexes.T, np.ones(len(apexes)), (apexes * apexes).sum(axis=1)])
        for group in tracked(_runs(np.arange(len(points)), _GROUP // 4), "Checking a potential"):
            spend(len(group) * len(apexes) * (64 + len(right)) // 1024)
            squares = left[group] @ right
            table = np.sqrt(squares)
            guess = np.add(table, heights, out=table).argmin(axis=1)
            bars = square_roots(squares[np.arange(len(group)), guess].astype(np.int64), False) + self.heights[guess]
            np.subtract((bars + margins[group] + 1).astype(np.float64)[:, None], heights, out=table)
            yield group, np.flatnonzero((squares < np.square(table, out=table)).any(axis=0))

    def _near_pairs(self, points: Integers, margins: Integers) -> Iterator[tuple[Integers, ...]]:
        """Some points; how many cones are near the least at each; those cones, point by point; and their values."""
        is_spread = self.ground == "l2" and points.shape[1] > _FEW_AXES
        for group, live in (self._by_products if is_spread else self._by_groups)(points, margins):
            kept, heights = np.ascontiguousarray(self.apexes[live].T), self.heights[live]
            for block in _runs(group, 1 + _BLOCK // len(live)):
                table = self._table(points[block], kept, heights)
                rows, columns, _ = near_least(table, margins[block])
                yield block, np.bincount(rows), live[columns], table[rows, columns]

    def near(self, points: Integers, margins: Integers) -> Iterator[Near]:
        """Each point once, with every cone whose value there, rounded down, is within its margin of the least.

        Coordinates, and heights over the dimension, must be within `safe_bits`.
        """
        parts = self._near_pairs(points, margins)
        for first in parts:
            batch, size = [first], len(first[2])
            while size < _BLOCK // 4 and (part := next(parts, None)):
                batch.append(part)
                size += len(part[2])
            block, counts, cones, values = map(np.concatenate, zip(*batch, strict=True))
            yield Near(block, np.arange(len(block)).repeat(counts), counts.cumsum() - counts, cones, values)

    def lowest(self, points: Integers) -> tuple[Integers, Integers]:
        """⌊φ⌋ at each point, and a cone that gives it. Leading bits rule out most cones; the rest are exact."""
        dimension = points.shape[1]
        size = int(max(points.max(initial=0), self.apexes.max(), self.heights.max() // dimension)).bit_length()
        shift = max(0, size - safe_bits(dimension, self.ground))
        rough, apexes, heights = ((part >> shift).astype(np.int64) for part in (points, self.apexes, self.heights))
        # In units of 2^shift, the true value less the rough one is between −dimension and dimension + 2.
        margins = np.full(len(points), 2 * dimension + 2 if shift else 0)
        values, best = np.zeros(len(points), dtype=object), np.zeros(len(points), dtype=np.int64)
        for block, rows, starts, near, exact in Cones(apexes, heights, self.ground).near(rough, margins):
            if shift:
                spend(2 * (dimension + 1) * (len(rows) + 32), size << (self.ground == "l2"))
                axes = zip(points[block].astype(object).T, self.apexes.T, strict=True)
                exact = lengths((x[rows] - y[near] for x, y in axes), self.ground) + self.heights[near]
            values[block] = least = np.minimum.reduceat(exact, starts)
            attained = exact == least[rows]
            best[block[rows[attained]]] = near[attained]
        return values, best


def near_least(table: Integers, margins: Integers) -> tuple[Integers, Integers, Integers]:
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
    if len(chosen) > len(points):
        raise Malformed(f"{witness.at('apexes')}: a potential has at most as many apexes as there are points")
    spend(4000 + len(chosen) * (8 + points.shape[1]))
    heights = read_whole_numbers(witness, "heights", len(chosen))
    heights = np.minimum(heights, np.array(points.shape[1] * span, dtype=object)).astype(points.dtype)
    cones, ceilings = Cones(points[chosen], heights, ground), np.zeros(len(points), dtype=object)
    ceilings[chosen] = heights
    others = np.setdiff1d(wanted, chosen)
    ceilings[others] = cones.lowest(points[others])[0] + int(ground == "l2")
    return cones, ceilings[wanted]
