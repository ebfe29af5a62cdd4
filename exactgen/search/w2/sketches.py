"""W2 between bounded laws, through their pieces: smaller ones until the gap is met."""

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
from exactgen.kernel.rules.w2.sketches import Frame, sketch
from exactgen.search.costs import problem_of, rough_witness
from exactgen.search.evidence import Evidence
from exactgen.search.w2.steps import SQUARED

FIRST_POINTS = 1 << 10
MOST_IN_A_PLANE = 1 << 17
MOST_POINTS = {1: MOST_IN_A_PLANE, 2: MOST_IN_A_PLANE, 3: MOST_IN_A_PLANE // 2}  # on a side, by dimension
MOST_POINTS_BEYOND = MOST_IN_A_PLANE // 16
_UNIT_BITS = 27


def _sketched(law: Law, size: int, frame: Frame, across: Q) -> tuple[Witness, Points]:
    """Pieces are gathered in the cells of a grid, where that leaves far fewer."""

    def made(cell: int) -> tuple[Witness, Points]:
        with work_budget():
            return (choices := {"size": size, "cell": cell}), sketch(law, Record(choices, "a sketch"), frame, across)[0]

    plain = made(1)
    if (count := len(plain[1].weights)) <= FIRST_POINTS // 4 or law.dimension not in MOST_POINTS:
        return plain
    if 2 * len(np.unique(plain[1].coordinates // size @ (1 << 20) ** np.arange(law.dimension))) > count:
        return plain
    gathered = made(size)
    return gathered if len(gathered[1].weights) < count else plain


def _add_round(evidence: Evidence, frame: Frame, across: Q, size: int, tolerance: float) -> int:
    """Both bounds. Gives the greatest number of points, and adds nothing if they are too many."""
    laws, counts = (evidence.first, evidence.second), []
    for is_outer in (True, False):
        (first, one), (second, other) = (
            _sketched(law, size, frame._replace(is_outer=is_outer), across) for law in laws
        )
        counts += [len(one.weights), len(other.weights)]
        if max(counts) > MOST_POINTS.get(one.dimension, MOST_POINTS_BEYOND):
            break
        found = rough_witness(problem_of([one, other], SQUARED), tolerance)
        witness = {key: value for key, value in found.items() if (key == "prices") == is_outer}
        witness |= {"origin": list(map(str, frame.origin)), "unit": str(frame.unit), "first": first, "second": second}
        witness["parts"] = frame.parts
        with suppress(LimitExceeded):
            evidence.keep(derive("sketches", laws, witness))
    return max(counts)


def add_sketches(evidence: Evidence, gap: Q) -> None:
    """The width falls with the square of the pieces' size, and their number grows at most with the power `rank`."""
    boxes, dimension = [law.bounding_box() for law in (evidence.first, evidence.second)], evidence.first.dimension
    reach = root(square := squared_diameter(*boxes)).upper or Q(1)
    unit = Q(2) ** (reach.numerator.bit_length() - reach.denominator.bit_length() - _UNIT_BITS)
    frame = Frame(
        [min(a[0], b[0]) // unit * unit for a, b in zip(*boxes, strict=True)],
        unit,
        False,
        (1 << 20) // max(dimension, 2),
    )
    extent = int(max(high - low for box in boxes for low, high in box) / unit) + 1
    most, rank = MOST_POINTS.get(dimension, MOST_POINTS_BEYOND), min(dimension, 3)
    size, before = int(extent / FIRST_POINTS ** (1 / rank)) + 1, None
    for _ in range(12):
        try:
            count = _add_round(evidence, frame, square / unit**2, size, float(min(gap, Q(1))) / 20)
        except LimitExceeded:
            count = 4 * most
        if evidence.meets(gap) or (count > most and size > 2 * extent):
            return
        if count > most:
            size = int(size * max(1.1 * count / most, 1.2) ** (1 / rank)) + 1
            if before and size > 0.85 * before[0]:
                return
            continue
        if before and count <= before[1] and 2 * size < before[0]:  # no piece could be cut further
            return
        if before and count > before[1]:
            rank = min(dimension, max(1, np.log(count / before[1]) / np.log(before[0] / size)))
        before, found = (size, count), evidence.enclosure
        wanted = 0.85 * float(gap * (found.lower + found.upper) / 2 / (found.width + unit)) ** 0.5
        if (factor := max(min(wanted, 0.8), 1 / 4, (1.15 * count / most) ** (1 / rank))) > 0.85 or size < 64:
            return
        size = int(size * factor)
