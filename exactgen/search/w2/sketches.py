"""W2 through the pieces of two laws, or the boxes of their noise: smaller ones until the gap is met."""

from contextlib import suppress

import numpy as np

from exactgen.kernel.arithmetic.numbers import Q, root
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.facts import Witness, derive
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import work_budget
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.w2 import squared_diameter
from exactgen.kernel.rules.w2.sketches import Frame, Source, sketch, source
from exactgen.runtime.threads import single_threaded
from exactgen.search.costs import problem_of, rough_witness
from exactgen.search.evidence import Evidence
from exactgen.search.w2.sides import MOST_POINTS, MOST_POINTS_BEYOND, Side, side_for
from exactgen.search.w2.steps import SQUARED

FIRST_POINTS = 1 << 10
_UNIT_BITS = 27
_MARGIN = 11  # units; it keeps a constant output off the grid's lines, where its rounding would decide its cell
_ERRORS = 0.3  # of the width that the gap allows; each bound loses that to the envelopes' errors


def _sketched(law: Source, size: int, frame: Frame, across: Q) -> tuple[Witness, Points]:
    """Pieces are gathered in the cells of a grid, where that leaves far fewer.

    Envelopes are wherever it can be done, since their equal points are not otherwise merged.
    """

    def made(cell: int) -> tuple[Witness, Points]:
        with work_budget():
            return (choices := {"size": size, "cell": cell}), sketch(law, Record(choices, "a sketch"), frame, across)[0]

    if not isinstance(law, Law) and law.dimension in MOST_POINTS:
        return made(size)
    plain = made(1)
    if (count := len(plain[1].weights)) <= FIRST_POINTS // 4 or law.dimension not in MOST_POINTS:
        return plain
    if 2 * len(np.unique(plain[1].coordinates // size @ (1 << 20) ** np.arange(law.dimension))) > count:
        return plain
    gathered = made(size)
    return gathered if len(gathered[1].weights) < count else plain


def _frame(sides: list[Side]) -> Frame:
    boxes = [side.box() for side in sides]
    reach = root(squared_diameter(*boxes)).upper or Q(1)
    if in_floats := any(side.has_errors for side in sides):
        reach = max(reach, max(abs(end) for box in boxes for ends in box for end in ends) / (1 << 20))
    unit = Q(2) ** (reach.numerator.bit_length() - reach.denominator.bit_length() - _UNIT_BITS)
    origin = [(min(a[0], b[0]) // unit - _MARGIN * in_floats) * unit for a, b in zip(*boxes, strict=True)]
    return Frame(origin, unit, False, (1 << 20) // max(len(origin), 2))


def _add_round(evidence: Evidence, sides: list[Side], frame: Frame, size: int, tolerance: float) -> int:
    """Both bounds. Gives the greatest number of points, and adds nothing if they are too many."""
    laws, counts = (evidence.first, evidence.second), [0]
    trees = [side.written(size * frame.unit) for side in sides]
    with work_budget():
        sources = [source(law, Record(tree, "a sketch"), frame.unit) for law, tree in zip(laws, trees, strict=True)]
    across = squared_diameter(*(one.bounding_box() for one in sources)) / frame.unit**2
    for is_outer in (True, False) if all(side.has_few_corners for side in sides) else (False,):
        (first, one), (second, other) = (
            _sketched(law, size, frame._replace(is_outer=is_outer), across) for law in sources
        )
        counts += [len(one.weights), len(other.weights)]
        if max(counts) > MOST_POINTS.get(one.dimension, MOST_POINTS_BEYOND):
            break
        found = rough_witness(problem_of([one, other], SQUARED), tolerance)
        witness = {key: value for key, value in found.items() if (key == "prices") == is_outer}
        witness |= {"origin": list(map(str, frame.origin)), "unit": str(frame.unit), "parts": frame.parts}
        with suppress(LimitExceeded):
            evidence.keep(derive("sketches", laws, witness | {"first": first | trees[0], "second": second | trees[1]}))
    return max(counts)


def _sharpened(evidence: Evidence, sides: list[Side], gap: Q, unit: Q) -> tuple[float, bool]:
    """Narrow the envelopes. By what factor must the rest of the width fall, and did they gain much?"""
    found, before = evidence.enclosure, sum(side.error() for side in sides)
    allowed, loose = float(gap * (found.lower + found.upper) / 2 / unit), float(found.width / unit) + 1
    if not before:
        return allowed / loose, False
    loose, curved = max(loose - 2 * before / float(unit), loose / 16), [side for side in sides if side.has_errors]
    aim = _ERRORS * max(allowed, loose / 32) * float(unit)
    for side in curved:  # the errors are brought down in proportion
        side.sharpen(aim * (side.error() / before + 1 / len(curved)) / 2)
    error = sum(side.error() for side in sides) / float(unit)
    return max(allowed - 2 * error, allowed / 3, error / 2) / loose, error * float(unit) < 0.8 * before


@single_threaded()
def add_sketches(evidence: Evidence, gap: Q) -> None:
    """The width falls with the square of the pieces' size, and their number grows at most with the power `rank`."""
    sides, dimension = [side_for(evidence.first), side_for(evidence.second)], evidence.first.dimension
    frame = _frame(sides)
    extent = int(max(side.extent() for side in sides) / frame.unit) + 1
    most, rank = MOST_POINTS.get(dimension, MOST_POINTS_BEYOND), min(dimension, 3)
    size, before = int(extent / FIRST_POINTS ** (1 / rank)) + 2, None
    for _ in range(12):
        try:
            count = _add_round(evidence, sides, frame, size, float(min(gap, Q(1))) / 20)
        except LimitExceeded:
            count = 4 * most
        if evidence.meets(gap) or (count > most and size > 2 * extent):
            return
        if count > most:
            size = int(size * max(1.1 * count / most, 1.2) ** (1 / rank)) + 1
            if before and size > 0.85 * before[0]:
                return
            continue
        share, is_sharper = _sharpened(evidence, sides, gap, frame.unit)
        if before and count <= before[1] and 2 * size < before[0] and not is_sharper:  # no piece could be cut further
            return
        if before and count > before[1] and size < before[0]:
            rank = min(dimension, max(1, np.log(count / before[1]) / np.log(before[0] / size)))
        before, is_stuck = (size, count), share > 1 and sum(side.error() for side in sides) > 0
        factor = max(min(0.74 * share**0.5, 1 if is_stuck else 0.8), 1 / 4, (1.15 * count / most) ** (1 / rank))
        if (factor > 0.85 and not is_sharper) or size < 64:
            return
        size = int(size * min(factor, 1))
