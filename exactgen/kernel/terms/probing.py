"""Branch and bound for a minimum. In the kernel it serves only to admit a density: see docs/kernel/formulas.md."""

from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q
from exactgen.kernel.geometry.halvings import halves
from exactgen.kernel.terms.extrema import Floor, centre, floor, require_level
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.intervals import Region, enclose


class Lowest(NamedTuple):
    enclosure: Enclosure
    point: Region  # where the formula is at most the enclosure's upper end
    cuts: dict[int, int]  # the axis of each halved node; the root is 1, and the halves of k are 2k and 2k + 1


def lowest(formula: Formula, box: Region, boxes: int, tolerance: Q, goal: Q | None = None) -> Lowest:
    """Halve the worst box until the bounds are that near, or the minimum is known to be below `goal` or not to be."""
    names, whole, order = tuple(box), tuple(box.values()), count()
    heap: list[tuple[bool, Q, int, int, Floor]] = []
    best: Q | None = None
    where, parts, cuts, tried = box, [(1, whole)], dict[int, int](), set[tuple[Q, ...]]()
    while True:
        for node, part in parts:
            found = floor(formula, names, part)
            heappush(heap, (found.level is not None, found.level or ZERO, -next(order), node, found))
            corners = [{name: (side[end],) * 2 for name, side in zip(names, found.face, strict=True)} for end in (0, 1)]
            for point in (centre(names, found.face), *corners):
                if (place := tuple(low for low, _ in point.values())) not in tried:
                    tried.add(place)
                    if (value := enclose(formula, point)) and (best is None or value.upper < best):
                        best, where = value.upper, point
        is_bounded, least, _, node, hardest = heappop(heap)
        shares = [(b - a) / (high - low) for (a, b), (low, high) in zip(hardest.face, whole, strict=True)]
        is_settled = best is not None and (best - least <= tolerance or (goal is not None and not least < goal <= best))
        if not any(shares) or (is_bounded and is_settled) or len(cuts) == boxes // 2:
            break
        cuts[node] = shares.index(max(shares))
        parts = list(enumerate(halves(hardest.face, cuts[node]), 2 * node))
    least = require_level(hardest if best is not None else Floor(None, hardest.face), names)
    return Lowest(Enclosure(least, best or ZERO), where, cuts)
