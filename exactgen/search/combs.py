"""Choosing the combs of a curve, their strips and the ridges.

Certificates of format 1 are opened with these choices, and their bounds have no slack: `upgrade` must keep them.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import Q, bits
from exactgen.kernel.facts import Witness
from exactgen.kernel.geometry.polylines import Polyline
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import MAX_FAMILIES, spend, within
from exactgen.kernel.rules.curves.blocks import Blocks, Comb, Move
from exactgen.kernel.rules.curves.zigzag import track

LONGEST = 4
SWEEP = 2  # the stride of a curve that goes up one strip and down the next
FEW = 8  # a longer stride is listed if it has at most this many translates: its combs may interlace with any others


class Placed(NamedTuple):
    """The arguments of `Blocks.comb`."""

    run: Strand
    block: int
    firsts: list[int]
    moves: list[Move]


def cell_of(run: Strand, grid: Histogram) -> tuple[int, ...]:
    """The cell nearest to the point halfway between the ends of the first translate."""
    places = zip(run.coordinates, grid.edges, strict=True)
    return tuple(bisect_right(cuts, (x[0] + x[-1]) / 2, 1, len(cuts) - 1) - 1 for x, cuts in places)


def _strides(run: Strand, widths: Sequence[Q]) -> dict[int, tuple[int, int]]:
    """For each step that can stay folded, its axis and its signed stride there (0 if it keeps its strip)."""
    strides: dict[int, tuple[int, int]] = {}
    taken = set()
    for index in sorted(range(len(run.steps)), key=lambda index: -run.steps[index][1]):
        (*across, rise), count = run.steps[index]
        shifts = [int((4 * abs(x) + width) // (4 * width)) for x, width in zip(across, widths, strict=True)]
        axis = shifts.index(max(shifts))
        longest = LONGEST if count > FEW else SWEEP
        if rise or sum(shifts) > shifts[axis] or shifts[axis] > longest or (shifts[axis] and axis in taken):
            continue
        strides[index] = (axis, shifts[axis] if across[axis] > 0 else -shifts[axis])
        if shifts[axis]:
            taken.add(axis)
    return strides


def _placed(run: Strand, blocks: Blocks) -> Iterator[Placed]:
    """Each run goes to the strip that holds the midpoint of its ends."""
    block = 0
    for index, cuts in zip(cell_of(run, blocks.target), blocks.edges, strict=False):
        block = block * (len(cuts) - 1) + index
    sides = blocks.first_strip(block)
    spend(200 + 20 * len(sides) * len(run.steps), bits(sides[0][1]))
    strides = _strides(run, [width for _, width in sides])
    if len(strides) < len(run.steps):
        for part in run.unfolded(keep=sorted(strides)):
            yield from _placed(part, blocks)
        return
    across = zip(run.coordinates, sides, strict=False)
    firsts = [int(((xs[0] + xs[-1]) / 2 - edge) // width) for xs, (edge, width) in across]
    yield Placed(run, block, firsts, [strides[index] for index in sorted(strides)])


def place(strands: Sequence[Strand], blocks: Blocks) -> list[Placed]:
    placed = []
    for strand in strands:
        for run in strand.monotone_runs():
            for part in _placed(run, blocks):
                placed.append(part)
                within(len(placed), MAX_FAMILIES, "families of segments")
    return placed


def _ridge(tracks: Sequence[Polyline], width: Q) -> Polyline:
    """γ: the first track, continued by the later ones where they reach further, and kept within ±δ/2."""
    vertices = list(zip(*tracks[0], strict=True))
    for later in tracks[1:]:
        bottom, top = vertices[0][0], vertices[-1][0]
        if later.knots[0] < bottom or later.knots[-1] > top:
            found = list(zip(*later, strict=True))
            vertices[:0] = [vertex for vertex in found if vertex[0] < bottom]
            vertices += [vertex for vertex in found if vertex[0] > top]
    low, high = -width / 2, width / 2
    return Polyline([height for height, _ in vertices], [min(max(value, low), high) for _, value in vertices])


def _ridges(combs: Sequence[Comb], blocks: Blocks) -> Iterator[Witness]:
    tracks: dict[int, list[Polyline]] = {}
    for comb in sorted(combs, key=lambda comb: -comb.run.mass):
        if found := track(comb, blocks.count(0)):
            tracks.setdefault(comb.block, []).append(found)
    for block in sorted(tracks):
        heights, values = _ridge(tracks[block], blocks.first_strip(block)[0][1])
        yield {"block": block, "heights": _written(heights), "values": _written(values)}


def _written(values: Sequence[Q]) -> list[str]:
    return list(map(str, values))


def written_counts(counts: Sequence[int]) -> list[str]:
    return _written(list(map(Q, counts)))


def _comb(placed: Placed) -> Witness:
    run, block, firsts, moves = placed
    steps = [
        {"by": _written(by), "count": str(Q(count)), "axis": axis, "stride": stride}
        for (by, count), (axis, stride) in zip(run.steps, moves, strict=True)
    ]
    path = {"times": _written(run.times), "path": list(map(_written, run.coordinates))}
    return {"mass": str(run.mass), **path, "steps": steps, "block": block, "first": written_counts(firsts)}


def combs_witness(placed: Sequence[Placed], blocks: Blocks) -> Witness:
    witness: Witness = {"strips": written_counts(blocks.counts), "combs": list(map(_comb, placed))}
    if blocks.target.dimension == 2 and not blocks.are_cells:
        witness["ridges"] = list(_ridges([blocks.comb(*part) for part in placed], blocks))
    return witness
