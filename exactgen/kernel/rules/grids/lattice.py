"""Segments and triangles with integer coordinates, on a lattice that has 2^FINE steps to the side of a cell.

Arrays of points have one row per coordinate. Coordinates are below 2^30, so that products fit in int64.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exactgen.kernel.geometry.edges import pay_for_cells
from exactgen.kernel.limits import within
from exactgen.kernel.rules.grids.fixed import LIMB, Ints, scaled

FINE = 18
MAX_SIDE = 1 << LIMB - FINE
MAX_PIECES = 1 << 23  # in the plane; with more axes, as many as take the same memory


class Pieces(NamedTuple):
    source: Ints  # the index of the segment that each piece comes from
    cell: Ints  # one row per axis
    start: Ints
    end: Ints


def _numbered(counts: Ints, rows: int) -> tuple[Ints, Ints]:
    """Index i repeated counts[i] shared_out, beside 0, 1, ..., counts[i] − 1."""
    whole = int(counts.sum())
    within(whole, 3 * MAX_PIECES // max(rows, 3), "pieces of a law within cells")
    pay_for_cells(whole, 200)
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(whole) - (np.cumsum(counts) - counts)[owner]


def cut(start: Ints, end: Ints, dimension: int) -> Pieces:
    """Cut segments at the walls of the cells; rows past `dimension` are carried along.

    The pieces of a segment join up. Each axis's cuts round the other coordinates by less than one step.
    """
    source, cell = np.arange(start.shape[1]), np.zeros((0, start.shape[1]), dtype=np.int64)
    for axis in range(dimension):
        first, last = start[axis] >> FINE, end[axis] >> FINE
        counts = np.abs(last - first) + 1
        owner, number = _numbered(counts, len(start))
        slab = np.minimum(first, last)[owner] + number
        source, cell = source[owner], np.vstack([cell.repeat(counts, axis=1), slab])
        origin, step = start.repeat(counts, axis=1), (end - start).repeat(counts, axis=1)
        is_level, wall = step[axis] == 0, (slab << FINE) - origin[axis]
        before, after = np.clip(0, wall, wall + (1 << FINE)), np.clip(step[axis], wall, wall + (1 << FINE))
        run = step[axis] + is_level
        start, end = origin + step * before // run, origin + step * (after + is_level) // run
    return Pieces(source, cell, start, end)


def doubled_areas(corners: Ints) -> Ints:
    """Of plane triangles; positive if counterclockwise."""
    a, b, c = corners
    return np.asarray((b - a)[0] * (c - a)[1] - (b - a)[1] * (c - a)[0])


def touched_cells(corners: Ints) -> Ints:
    """At least as many as the cells that the sides of each triangle pass through."""
    cells = corners >> FINE
    return np.asarray(np.abs(np.roll(cells, 1, axis=0) - cells).sum(axis=(0, 1)) + 3)


def rays(corners: Sequence[Ints], masses: Ints) -> tuple[Ints, Ints, Ints]:
    """Triangles as starts, ends and masses of rays, along each of which the density grows in proportion.

    The foot of a height splits a triangle in two. Each half is a fan from its far corner to that height, and
    the ends of its rays are the middles of equal parts of the height, at most one cell long on each axis.
    """
    stacked, each = np.array(corners), np.arange(len(masses))
    longest = np.argmax(((np.roll(stacked, -1, axis=0) - stacked) ** 2).sum(axis=1), axis=0)
    a, b, c = (stacked[(longest + turn) % 3, :, each].T for turn in range(3))
    share = np.clip(((c - a) * (b - a)).sum(axis=0) // ((((b - a) ** 2).sum(axis=0) >> LIMB) + 1), 0, 1 << LIMB)
    foot, near = a + ((b - a) * share >> LIMB), scaled(masses, share << LIMB)
    counts = (np.abs(c - foot).max(axis=0) >> FINE) + 1
    owner, number = _numbered(counts, len(foot) + 1)
    ends = foot[:, owner] + (c - foot)[:, owner] * (2 * number + 1) // (2 * counts[owner])
    halves = [(half // counts)[owner] for half in (near, masses - near)]
    return np.hstack([a[:, owner], b[:, owner]]), np.hstack([ends, ends]), np.concatenate(halves)
