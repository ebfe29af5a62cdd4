"""Networks on plain Fractions. A cell is a point, a segment or a convex polygon; a corner is (place, values)."""

from fractions import Fraction
from itertools import pairwise

from oracles.claims.ranges import at_most, ends, exactly, longest
from oracles.plane import area
from oracles.tracer import affine, forward, layers_of

FAR = Fraction(10**400)  # stands for infinity: past every breakpoint of a small network


def clipped(cell, heights):
    """The part of a cell where an affine function, given at the corners, is not negative."""
    kept = []
    for (one, a), (other, b) in pairwise(zip([*cell, cell[0]], [*heights, heights[0]], strict=True)):
        kept += [one] * (a >= 0)
        if a * b < 0:
            pairs = (zip(u, v, strict=True) for u, v in zip(one, other, strict=True))
            kept.append(tuple(tuple(x + (y - x) * a / (a - b) for x, y in pair) for pair in pairs))
    return list(dict.fromkeys(kept))


def size(cell):
    places = [place for place, _ in cell]
    if not places or not places[0]:
        return Fraction(bool(places))
    return max(places)[0] - min(places)[0] if len(places[0]) == 1 else area(places)


def traced(record, cell):
    """The parts of a cell on which the network is affine, with its outputs for values."""
    cells, work = [cell], 0
    for depth, layer in enumerate(layers_of(record)):
        work += len(cells) * (len(layer[1]) + sum(map(len, layer[0])))
        at_most(work, 6000)
        for neuron in range(len(cells[0][0][1]) if depth else 0):
            before, cells = cells, []
            for part in before:
                heights = [values[neuron] for _, values in part]
                is_cut = min(heights) < 0 < max(heights)
                cells += [clipped(part, heights), clipped(part, [-h for h in heights])] if is_cut else [part]
            at_most(len(cells), 300)
        cells = [
            [(place, tuple(affine(layer, [max(x, 0) if depth else x for x in values]))) for place, values in part]
            for part in cells
        ]
    return cells


def box_cell(box):
    """A box with at most two free sides, whose places are in the unit interval or square."""
    box = [ends(side) for side in box]
    free = [axis for axis, (low, high) in enumerate(box) if low < high]
    at_most(len(free), 2)
    cell = []
    for place in [[()], [(0,), (1,)], [(0, 0), (1, 0), (1, 1), (0, 1)]][len(free)]:
        chosen = dict(zip(free, place, strict=True))
        cell.append((tuple(map(Fraction, place)), tuple(side[chosen.get(axis, 0)] for axis, side in enumerate(box))))
    return cell


def breakpoints(on, *records):
    low, high = ends(on)
    cells = (cell for record in records for cell in traced(record, box_cell([on])))
    return sorted({low + (high - low) * sum(place) for cell in cells for place, _ in cell})


def graphs(claim, *records):
    """The places where any of the networks bends, and the outputs of each there."""
    knots = breakpoints(claim.get("on", (-FAR, FAR)), *records)
    return knots, *([forward(layers, [x]) for x in knots] for layers in map(layers_of, records))


def numbers(record):
    return [
        Fraction(x) for layer in record["layers"] for x in [*layer["bias"], *(entry[2] for entry in layer["entries"])]
    ]


def difference(claim, first, second):
    _, ones, others = graphs(claim, first, second)
    return exactly(max(abs(a - b) for u, v in zip(ones, others, strict=True) for a, b in zip(u, v, strict=True)))


def slope(claim, record):
    steps = pairwise(zip(*graphs(claim, record), strict=True))
    return longest(
        ([(b - a) / (y - x) for a, b in zip(u, v, strict=True)] for (x, u), (y, v) in steps), claim["ground"]
    )


def output(claim, record):
    return exactly(forward(layers_of(record), ends(claim["at"]))[claim["output"]])


def sup_norm(claim, record):
    return exactly(max(abs(y) for cell in traced(record, box_cell(claim["box"])) for _, ys in cell for y in ys))


QUANTITIES = {
    "connectivity": lambda _, record: exactly(sum(map(bool, numbers(record)))),
    "depth": lambda _, record: exactly(len(record["layers"])),
    "difference": difference,
    "highest": lambda claim, record: exactly(max(map(max, graphs(claim, record)[1]))),
    "largest-weight": lambda _, record: exactly(max(map(abs, numbers(record)))),
    "lowest": lambda claim, record: exactly(min(map(min, graphs(claim, record)[1]))),
    "output": output,
    "slope": slope,
    "sup-norm": sup_norm,
    "width": lambda _, record: exactly(max(max(layer["shape"]) for layer in record["layers"])),
}
