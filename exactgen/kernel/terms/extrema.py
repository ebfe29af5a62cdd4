"""The least and greatest values of a formula on a box, by branch and bound."""

from heapq import heappop, heappush
from itertools import chain, count
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, longest_bits
from exactgen.kernel.errors import Rejected
from exactgen.kernel.limits import spend
from exactgen.kernel.terms.balls import MAX_MAGNITUDE
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.intervals import Region, enclose
from exactgen.kernel.terms.polynomials import Table, along_axes, bernstein_matrix, coefficients
from exactgen.kernel.terms.regions import USUAL_EFFORT, Effort, box_in_words

_BERNSTEIN_SIZE = 12  # coefficients per axis up to which their bound is worth its cost


class Lowest(NamedTuple):
    enclosure: Enclosure
    point: Region  # where the formula is at most the enclosure's upper end


def _centre(box: Region) -> Region:
    return {name: ((low + high) / 2,) * 2 for name, (low, high) in box.items()}


def _floor(formula: Formula, table: Table | None, box: Region) -> tuple[Q | None, Region]:
    """A lower bound on the box, or None, and a face of the box that has the same minimum."""
    if enclose(formula, box) is None:
        return None, box
    face, drift = dict(box), []
    for name, (low, high) in box.items():
        slopes = enclose(formula.derivative(name), face) if low < high else Enclosure.exactly(0)
        if slopes and (slopes.lower >= 0 or slopes.upper <= 0):
            face[name] = (low, low) if slopes.lower >= 0 else (high, high)
        else:
            drift.append(max(-slopes.lower, slopes.upper) * (high - low) / 2 if slopes else None)
    floors = [found.lower for found in [enclose(formula, face)] if found]
    if None not in drift and (middle := enclose(formula, _centre(face))):
        floors.append(middle.lower - sum(filter(None, drift), ZERO))
    if table is not None and drift and max(table.shape) <= _BERNSTEIN_SIZE:
        bases = [bernstein_matrix(size, *side) for size, side in zip(table.shape, face.values(), strict=True)]
        floors.append(along_axes(table, bases).min())
    return max(floors, default=None), face


def lowest(formula: Formula, box: Region, effort: Effort, goal: Q | None = None) -> Lowest:
    """Stops early once the minimum is known to be below `goal`, or not to be."""
    table, order = coefficients(formula, list(box)), count()
    heap: list[tuple[bool, Q, int, Region]] = []
    best: Q | None = None
    where = box
    parts = [box]
    for _ in range(effort.boxes // 2 + 1):
        for part in parts:
            spend(30 * len(part), longest_bits(list(chain(*part.values()))))
            floor, face = _floor(formula, table, part)
            heappush(heap, (floor is not None, floor or ZERO, -next(order), face))
            corners = [{name: (side[end],) * 2 for name, side in face.items()} for end in (0, 1)]
            for point in (_centre(face), *corners):
                if (value := enclose(formula, point)) and (best is None or value.upper < best):
                    best, where = value.upper, point
        is_bounded, least, _, hardest = heappop(heap)
        widths = {
            name: (high - low) / (box[name][1] - box[name][0]) for name, (low, high) in hardest.items() if low < high
        }
        is_settled = best is not None and (
            best - least <= effort.tolerance or (goal is not None and not least < goal <= best)
        )
        if not widths or (is_bounded and is_settled):
            break
        name = max(widths, key=widths.__getitem__)
        (low, high), middle = hardest[name], _centre(hardest)[name][0]
        parts = [{**hardest, name: (low, middle)}, {**hardest, name: (middle, high)}]
    if not is_bounded or best is None:
        place = {name: (Q(round(low * 1000), 1000),) * 2 for name, (low, _) in hardest.items()}
        raise Rejected(f"the formula is not shown to be defined and bounded near {box_in_words(place)}")
    return Lowest(Enclosure(least, best), where)


def minimum(formula: Formula, box: Region, effort: Effort = USUAL_EFFORT) -> Enclosure:
    return lowest(formula, box, effort).enclosure


def maximum(formula: Formula, box: Region, effort: Effort = USUAL_EFFORT) -> Enclosure:
    found = minimum(-formula, box, effort)
    return Enclosure(-found.upper, -found.lower)


def require_defined(formula: Formula, box: Region, boxes: int) -> None:
    """Raise unless the formula is shown to be defined on the whole box."""
    minimum(formula, box, Effort(boxes, tolerance=Q(2) ** (2 * MAX_MAGNITUDE)))
