"""Two laws through point sets that have the means of their small pieces.

Spread each point of a law out, keeping its mean, by a mean square s. The square of W2 to any other law grows by at
most s. A law is spread out from its pieces' centres, and their corners are spread out from the law.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, product
from math import prod
from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers, dot, in_units, square_roots
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, root
from exactgen.kernel.errors import Rejected
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import spend, within
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import between
from exactgen.kernel.rules.lines.samples import signed_masses
from exactgen.kernel.rules.transport.costs import Squares
from exactgen.kernel.rules.transport.coupling import priced, read_plan
from exactgen.kernel.rules.w2 import bounds_w2, squared_diameter
from exactgen.kernel.rules.w2.parts import AffineParts
from exactgen.kernel.views import Enveloped, Mixed, Simplices

MAX_NUMBERS, MAX_UNITS = 1 << 24, 1 << 30  # coordinates of the pieces of one law; units across both laws
MASS_BITS = 80
Source = Law | AffineParts


class Frame(NamedTuple):
    """Places are counted in units from the origin, and rounded down. Masses are rounded up."""

    origin: Sequence[Q]
    unit: Q
    is_outer: bool  # corners, or else centres
    parts: int  # a simplex is cut into no more than about so many, times its mass


class Cloud(NamedTuple):
    places: Integers
    masses: Integers  # in units of 2^−MASS_BITS
    spread: Q  # at least the mean square of the spreading, in squared units, times the mass


def _up(weights: Integers, factor: Q) -> Integers:
    spend(3 * weights.size, factor.numerator.bit_length() + factor.denominator.bit_length())
    return np.asarray(-(weights.astype(object) * -int(factor.numerator << MASS_BITS) // int(factor.denominator)))


def _placed(rows: Sequence[Sequence[Q]], frame: Frame) -> Integers:
    axes = zip(zip(*rows, strict=True), frame.origin, strict=True)
    return np.column_stack([in_units(values, start, frame.unit) for values, start in axes])


def _of_histogram(law: Histogram, share: Q, size: int, frame: Frame) -> Cloud:
    cuts = [in_units(edges, start, frame.unit) for edges, start in zip(law.edges, frame.origin, strict=True)]
    counts = [np.maximum(-(-np.diff(edges) // size), 1) for edges in cuts]
    within(law.dimension * prod(int(count.sum()) + 1 for count in counts), MAX_NUMBERS, "coordinates of pieces")
    table, axes, spread = _up(law.weights, share / law.total), [], ZERO
    for edges, count in zip(cuts, counts, strict=True):  # the first axis is cut, and becomes the last
        cell, widths = np.repeat(np.arange(len(count)), count), np.diff(edges)
        halves = 2 * (np.arange(len(cell)) - (count.cumsum() - count)[cell]) + (not frame.is_outer)
        axes.append(
            np.append(edges[cell] + widths[cell] * halves // (2 * count[cell]), edges[len(edges) - frame.is_outer :])
        )
        spend(4 * table.size // len(count) * len(cell))
        squares = (-(-widths // count)) ** 2
        spread += dot(table.reshape(len(count), -1).sum(axis=1), squares) / (6 if frame.is_outer else 12)
        table = -(-np.moveaxis(table, 0, -1) // (count << frame.is_outer).astype(object))[..., cell]
        if frame.is_outer:
            table = np.concatenate([table[..., :1], table[..., 1:] + table[..., :-1], table[..., -1:]], axis=-1)
    places = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, law.dimension)
    return Cloud(places, table.ravel(), spread / 2**MASS_BITS)


def _subdivided(corners: int, k: int) -> Integers:
    """The equal parts of a point, a segment or a triangle whose edges are cut in k: corners, as weights of sum k."""
    if corners < 3:
        return np.array([[[k - i, i], [k - j, j]] for i, j in pairwise(range(k + 1))] if corners == 2 else [[[k]]])
    i, j = np.nonzero(np.add.outer(np.arange(k), np.arange(k)) < k)
    bases = np.column_stack([i, j, k - 1 - i - j])[:, None]
    return np.concatenate(
        [bases + np.eye(3, dtype=np.int64), bases[i + j < k - 1] + [[1, 1, -1], [1, 0, 0], [0, 1, 0]]]
    )


def _of_simplices(law: Simplices, share: Q, size: int, frame: Frame) -> Iterator[Cloud]:
    """With n corners and Σ the sum of the squared edges, the variance is Σ/(n²·(n + 1)), and the corners' is Σ/n²."""
    kinds, listed = defaultdict(list), 0
    for simplex in law.simplices:
        kinds[len(simplex.vertices)].append(simplex)
    for n, simplices in sorted(kinds.items()):
        vertices = _placed([x for one in simplices for x in one.vertices], frame).reshape(len(simplices), n, -1)
        masses = np.array([-int(-one.mass * share * 2**MASS_BITS // 1) for one in simplices], dtype=object)
        counts = np.maximum(-(-np.ptp(vertices, axis=1).max(axis=1) // size), 1)
        allowed = (masses * frame.parts >> MASS_BITS).astype(np.int64)
        counts = np.minimum(counts, 1 + (square_roots(allowed, round_up=False) if n == 3 else allowed))
        listed += n * vertices.shape[2] * int((counts.astype(object) ** (n - 1)).sum())
        within(listed, MAX_NUMBERS, "coordinates of pieces")
        spend(8 * listed + 20 * len(simplices))
        for k in np.unique(counts).tolist():
            corners, parts = vertices[counts == k], _subdivided(n, k)
            weights = parts.reshape(-1, n) * n if frame.is_outer else parts.sum(axis=1)
            weights, repeats = np.unique(weights, axis=0, return_counts=True)
            mass = masses[counts == k]
            shares = -(-np.multiply.outer(mass, repeats.astype(object)) // int(repeats.sum()))
            edges = (corners[:, a] - corners[:, b] for a, b in combinations(range(n), 2))
            square = sum((dot(mass, (edge * edge).astype(object).sum(axis=1)) for edge in edges), ZERO)
            square /= k * k * n * (n + 1) * (1 if frame.is_outer else n) << MASS_BITS
            yield Cloud((weights @ corners // (n * k)).reshape(shares.size, -1), shares.ravel(), square)


def _of_parts(law: AffineParts, frame: Frame) -> Cloud:
    """A uniform number of [−1, 1] has the variance 1/3, and a random sign has 1."""
    free = law.slopes.shape[1]
    within(listed := law.centres.size << free * frame.is_outer, MAX_NUMBERS, "coordinates of pieces")
    spend(2 * listed + 2 * law.slopes.size)
    signs = np.array(list(product((-1, 1), repeat=free)) if frame.is_outer else [[0] * free], dtype=np.int64)
    shift = np.array([int(-start // frame.unit) for start in frame.origin])
    places = ((law.centres + shift)[:, None] + signs @ law.slopes).reshape(-1, law.dimension)
    square = dot(law.masses, (law.slopes.astype(object) ** 2).sum(axis=(1, 2))) / (3 << MASS_BITS)
    return Cloud(places, np.repeat(-(-law.masses // len(signs)), len(signs)), square * (1 + frame.is_outer))


def _clouds(law: Source, share: Q, size: int, frame: Frame) -> Iterator[Cloud]:
    if isinstance(law, AffineParts):
        yield _of_parts(law, frame)
    elif law.offers(Mixed):
        for weight, part in law.view(Mixed).parts:
            yield from _clouds(part, share * weight, size, frame)
    elif law.offers(Points):
        numerators, denominator = (points := law.view(Points)).integers
        rows = numerators.astype(object) * Q(1, denominator)
        yield Cloud(_placed(rows.tolist(), frame), _up(points.weights, share / points.total), ZERO)
    elif law.offers(Histogram):
        yield _of_histogram(law.view(Histogram), share, size, frame)
    else:
        yield from _of_simplices(law.view(Simplices), share, size, frame)


def _runs(keys: Integers) -> tuple[Integers, Integers]:
    """The lexicographic order of the rows, and where each run of equal ones starts in it."""
    spend(4 * keys.size)
    order = np.lexsort(keys.T[::-1])
    return order, np.flatnonzero(np.append(True, np.diff(keys[order], axis=0).any(axis=1)))


def _merged(places: Integers, masses: Integers) -> tuple[Integers, Integers]:
    places, masses = places[masses > 0], masses[masses > 0]
    order, starts = _runs(places)
    return places[order[starts]], np.add.reduceat(masses[order], starts)


def _coarser(places: Integers, masses: Integers, cell: int, is_outer: bool) -> tuple[Integers, Integers, Q]:
    """To the corners of each cell of a grid, one axis at a time, or else to the mean of each cell."""
    spread = ZERO
    for axis in range(places.shape[1] * is_outer):
        within(2 * places.size, MAX_NUMBERS, "coordinates of pieces")
        rest, both = places[:, axis] % cell, np.concatenate([places, places])
        spread += dot(masses, rest * (cell - rest)) / masses.sum()
        both[:, axis] += np.append(-rest, cell - rest)
        places, masses = _merged(both, np.append(masses * (cell - rest), masses * rest))
    if is_outer:
        return places, masses, spread
    order, starts = _runs(places // cell)
    places, masses = places[order], masses[order]
    sums = np.add.reduceat(masses, starts)
    means = (np.add.reduceat(places * masses[:, None], starts) // sums[:, None]).astype(np.int64)
    moves = places - np.repeat(means, np.diff(starts, append=len(places)), axis=0)
    return means, sums, dot(masses, (moves * moves).astype(object).sum(axis=1)) / sums.sum()


def source(law: Law, choices: Record, unit: Q) -> Source:
    if "splits" not in choices:
        return law
    return AffineParts(cubes := law.view(Enveloped).cubes, cubes.leaves(choices), unit, MASS_BITS)


def sketch(law: Source, choices: Record, frame: Frame, across: Q) -> tuple[Points, Q, Q]:
    """The points, the mean square of the spreading, and a bound on W2 for all the rounding: both in units."""
    with choices:
        size, cell = choices.integer("size", 1, MAX_UNITS), choices.integer("cell", 1, MAX_UNITS)
    clouds: list[Cloud] = []
    listed = 0
    for cloud in _clouds(law, Q(1), size, frame):
        within(listed := listed + cloud.places.size, MAX_NUMBERS, "coordinates of pieces")
        clouds.append(cloud)
    places, masses = (np.concatenate([cloud[part] for cloud in clouds]) for part in (0, 1))
    if cell > 1 or not isinstance(law, AffineParts):  # no point is numbered by a comparison of floats
        places, masses = _merged(places, masses)
    excess = Q(masses.sum(), 1 << MASS_BITS) - 1
    places, masses, spread = _coarser(places, masses, cell, frame.is_outer) if cell > 1 else (places, masses, ZERO)
    error = root(excess * across).upper + 4 * root(law.dimension).upper
    return Points(places, 1, masses), sum((cloud.spread for cloud in clouds), spread), error


def read_frame(first: Source, second: Source, witness: Record) -> tuple[Frame, Q]:
    """And the squared diameter of both laws, in units."""
    origin, unit = witness.rationals("origin", first.dimension), witness.positive("unit")
    across = squared_diameter(first.bounding_box(), second.bounding_box(), tuple((x, x) for x in origin)) / unit**2
    if across > MAX_UNITS**2:
        raise Rejected(f"{witness.at('unit')}: the laws and the origin must lie within {MAX_UNITS:,} units")
    return Frame(origin, unit, "prices" in witness, witness.integer("parts", 1, MAX_NUMBERS)), across


def _bounded(laws: Sequence[Source], choices: Sequence[Record], witness: Record) -> Enclosure:
    frame, across = read_frame(laws[0], laws[1], witness)
    (one, spread, error), (other, more, further) = (
        sketch(*side, frame, across) for side in zip(laws, choices, strict=True)
    )
    cost, (masses, whole) = Squares(one, other), signed_masses(one, other)
    if frame.is_outer:
        least = root(max(priced(cost, masses, witness) / whole, ZERO)).lower - error - further
        return Enclosure(root(max(max(least, ZERO) ** 2 - spread - more, ZERO)).lower, root(across).upper) * frame.unit
    plan, costs = read_plan(cost, witness)
    most = root(plan.cost(costs, masses, cost.highest) / whole + spread + more).upper + error + further
    return Enclosure(ZERO, most * frame.unit)


@bounds_w2
def bound(first: Law, second: Law, witness: Record) -> Enclosure:
    choices, unit = [witness.record("first"), witness.record("second")], witness.positive("unit")
    laws = [source(first, choices[0], unit), source(second, choices[1], unit)]
    found, charge = _bounded(laws, choices, witness), sum(law.charge for law in laws if isinstance(law, AffineParts))
    return between(found.lower - charge, found.upper + charge)
