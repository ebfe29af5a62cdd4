"""The compiled loops of Newton's method. Each source has a run of entries: a cone, and its slack above the lowest."""

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers
from exactgen.runtime.compiling import Compiled
from exactgen.search.transport.compiled import Floats

Runs = tuple[Integers, Integers, Floats]  # where each source's entries start; their cones; their slacks
State = tuple[
    Floats, Integers, Floats
]  # each entry's share; each source's two lowest cones, and the blurs between them
_GROUPS = (4096, 512, 64, 8, 1)  # neighbouring sources that share a list of cones, each taken from the one before
_NEAR = 12  # blurs between a source's two lowest cones, up to which they count as nearly tied


def _near_cones(
    sources: Floats, margins: Floats, apexes: Floats, heights: Floats, longest: int, room: int
) -> tuple[Floats, Runs]:
    """The potential at each source, and the lowest cones within its margin. No runs, if they exceed the room."""
    (count, dimension), depth = sources.shape, len(_GROUPS)
    least, starts = np.empty(count), np.zeros(count + 1, np.int64)
    cones, slacks = np.empty(room, np.uint32), np.empty(room, np.float32)
    tables, live = np.empty((depth, dimension + 1, len(heights))), np.empty((depth, len(heights)), np.int32)
    for cone in range(len(heights)):
        live[0, cone], tables[0, dimension, cone] = cone, heights[cone]
        for axis in range(dimension):
            tables[0, axis, cone] = apexes[cone, axis]
    sizes, values = np.full(depth, len(heights)), np.empty(len(heights))
    for row in range(count):
        for level in range(depth):
            if row & _GROUPS[level] - 1:
                continue
            stop, size, diagonal, margin, lowest = min(row + _GROUPS[level], count), sizes[level], 0.0, 0.0, np.inf
            for axis in range(dimension):
                low = high = sources[row, axis]
                for other in range(row, stop):
                    low, high = min(low, sources[other, axis]), max(high, sources[other, axis])
                    margin = max(margin, margins[other])
                diagonal += (high - low) ** 2
                for slot in range(size):
                    values[slot] = (values[slot] if axis else 0.0) + (tables[level, axis, slot] - (low + high) / 2) ** 2
            for slot in range(size):
                values[slot] = np.sqrt(values[slot]) + tables[level, dimension, slot]
                lowest = min(lowest, values[slot])
            bar, at = lowest + margin + np.sqrt(diagonal), 0
            if level + 1 < depth:
                for slot in range(size):
                    if values[slot] <= bar:
                        for axis in range(dimension + 1):
                            tables[level + 1, axis, at] = tables[level, axis, slot]
                        live[level + 1, at] = live[level, slot]
                        at += 1
                sizes[level + 1] = at
                continue
            end = starts[row]
            if end + longest >= room:
                return least, (starts[:0], cones[:0], slacks[:0])
            cut = np.partition(values[:size], longest)[longest] if size > longest else np.inf
            for slot in range(size):
                cones[end] = live[level, slot]
                slacks[end] = values[slot] - lowest
                end += int(values[slot] < min(bar, cut) or (values[slot] == lowest and end == starts[row]))
            least[row], starts[row + 1] = lowest, end
    return least, (starts, cones[: starts[-1]], slacks[: starts[-1]])


def _shared(runs: Runs, moves: Floats, supplies: Floats, blurs: Floats, state: State) -> tuple[float, Floats]:
    """Fill in the state, once the cones have moved. Returns the shares' penalised cost, and what each sink gets."""
    (starts, cones, slacks), (shares, leaders, gaps), value, received = runs, state, 0.0, np.zeros(len(moves))
    shares[:] = 0
    for row in range(len(supplies)):
        first, stop, blur, one, two = starts[row], starts[row + 1], blurs[row], 1 << 62, 1 << 62
        entries = range(np.uint64(first), np.uint64(stop))  # unsigned indices need no check for wrapping round
        for entry in entries:  # a whole key, with the entry in its last byte, finds the two lowest with no branch
            key = np.int64(1024 * (slacks[entry] + moves[cones[entry]])) << 8 | np.int64(entry) - first
            one, two = min(one, key), min(two, max(one, key))
        best, rival = first + (one & 255), first + (two & 255)
        least = slacks[best] + moves[cones[best]]
        second = slacks[rival] + moves[cones[rival]] if stop - first > 1 else np.inf
        leaders[row, 0], leaders[row, 1], gaps[row] = cones[best], cones[rival], (second - least) / blur
        if gaps[row] >= 1:
            shares[best] = 1
            received[cones[best]] += supplies[row]
            value += supplies[row] * (least + blur / 2)
            continue
        level, count = blur, 0
        while True:  # the level falls until it keeps the same cones below it
            below, total = 0, blur
            for entry in entries:
                excess = slacks[entry] + moves[cones[entry]] - least
                if excess < level:
                    below, total = below + 1, total + excess
            level = min(level, total / below)
            if below == count or below <= 2:
                break
            count = below
        for entry in entries:
            cone = slacks[entry] + moves[cones[entry]]
            shares[entry] = share = max(level - (cone - least), 0.0) / blur
            received[cones[entry]] += supplies[row] * share
            value += supplies[row] * share * (cone + blur * share / 2)
    return value, received


def _ties(runs: Runs, state: State, stiffness: Floats, damping: float) -> tuple[Floats, Integers, Integers]:
    """For pairs of sinks: how fast mass passes between them as their heights part.

    Those that share a source give the Hessian. Those that nearly do resist a step that would tie them.
    """
    (starts, cones, _), (shares, leaders, gaps), counts = runs, state, np.zeros(len(stiffness), np.int64)
    for row in range(len(counts)):
        for entry in range(starts[row], starts[row + 1] if gaps[row] < 1 else 0):
            counts[row] += shares[entry] > 0
    size, at = len(counts) + (counts * (counts - 1)).sum() // 2, 0
    rates, ones, others = np.empty(size), np.empty(size, np.int32), np.empty(size, np.int32)
    for row in range(len(counts)):
        if counts[row] < 2:
            rates[at] = 4 * damping * stiffness[row] / gaps[row] ** 2
            ones[at], others[at] = leaders[row, 0], leaders[row, 1]
            at += int(gaps[row] < _NEAR)
            continue
        for entry in range(starts[row], starts[row + 1]):
            for before in range(starts[row], entry if shares[entry] > 0 else 0):
                if shares[before] > 0:
                    rates[at], ones[at], others[at] = stiffness[row] / counts[row], cones[entry], cones[before]
                    at += 1
    return rates[:at], ones[:at], others[:at]


def _solved(diagonal: Floats, rates: Floats, starts: Integers, others: Integers, wanted: Floats) -> Floats:
    """Conjugate gradients, roughly, for the diagonal less the sparse rows and their transpose."""
    found, rest, direction = np.zeros(len(wanted)), wanted.copy(), wanted / diagonal
    size = first = (rest * direction).sum()
    for _ in range(500):
        if size <= first / 1000:
            break
        image = diagonal * direction
        for row in range(len(wanted)):
            for link in range(starts[row], starts[row + 1]):
                image[row] -= rates[link] * direction[others[link]]
                image[others[link]] -= rates[link] * direction[row]
        stride, before, size = size / (direction * image).sum(), size, 0.0
        for row in range(len(wanted)):
            found[row] += stride * direction[row]
            rest[row] -= stride * image[row]
            size += rest[row] * rest[row] / diagonal[row]
        direction = rest / diagonal + size / before * direction
    return found


near_cones, shared, ties, solved = Compiled(_near_cones), Compiled(_shared), Compiled(_ties), Compiled(_solved)
