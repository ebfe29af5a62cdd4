"""Distances, masses and moments of laws: exact for mixtures where that is easy, otherwise from clouds of points."""

import warnings
from collections import Counter
from fractions import Fraction
from math import prod

import numpy as np
import ot

from oracles import flows, line, plane, tracer
from oracles.claims.mixtures import boxes, cloud, density_grid, is_discrete, is_smooth, simplices
from oracles.claims.networks import clipped, size
from oracles.claims.ranges import OutOfReach, Range, at_most, ends, exactly, roughly
from oracles.claims.targets import KINDS, shared_mass
from oracles.transport import METRICS

FINE = 8192  # points in a cloud that no linear program has to move


def dimension(record):
    return cloud(record, 64)[0].shape[1] if record["kind"] != "histogram" else len(boxes(record)[0][1])


def _on_a_line(record):
    pieces = simplices(record)
    at_most(len(pieces), 80)
    return [(mass, [x for (x,) in vertices]) for mass, vertices in pieces]


def w1(claim, first, second):
    ground, laws = claim["ground"], (first, second)
    if all(map(is_discrete, laws)):
        (a, xs), (b, ys) = (zip(*((mass, x) for mass, (x,) in simplices(law)), strict=True) for law in laws)
        at_most(len(a) * len(b), 100)
        low, high = flows.w1_range(xs, a, ys, b, ground)
        return Range(low, low, high - low)
    is_line = dimension(first) == 1
    if is_line and not any(map(is_smooth, laws)):
        value = line.w1(*map(_on_a_line, laws))
        return Range(value, value, value / 10**100 if any(len(c) > 2 for law in laws for _, c in simplices(law)) else 0)
    count = FINE if is_line else 1000 if any(map(is_discrete, laws)) else 200
    (x, a, moved), (y, b, more) = (cloud(law, count, ground) for law in laws)
    reach = max(np.abs(x).max(), np.abs(y).max(), 1e-100)
    if is_line:
        value = ot.wasserstein_1d(x[:, 0], y[:, 0], a, b)
    else:
        at_most(len(a) * len(b), 400_000)
        costs = ot.dist(x / reach, y / reach, METRICS[ground])
        with warnings.catch_warnings(action="ignore"):
            value, log = ot.emd2(a, b * a.sum() / b.sum(), costs, log=True)
        if log["warning"]:  # the solver stopped short of the optimum
            raise OutOfReach
        value *= reach
    return roughly(float(value), moved + more, moved + more, 100 * reach)  # a root near zero loses half the digits


def _atoms(record):
    found = Counter()
    for mass, vertices in simplices(record):
        found[vertices[0]] += mass * (len(set(vertices)) == 1)
    return found


def _density_at(record, points):
    if record["kind"] == "density":
        return density_grid(record, FINE)[1].ravel()
    if record["kind"] != "histogram":
        raise OutOfReach
    found = np.zeros(len(points))
    for mass, box in boxes(record):
        lows, highs = np.array(box, float).T
        at_most(0.02, (highs - lows).min())
        found += ((lows <= points) & (points < highs)).all(axis=1) * float(mass) / np.prod(highs - lows)
    return found


def tv(_, *laws):
    if any(law["kind"] in KINDS for law in laws):
        shared, doubt = shared_mass(*laws, cloud, FINE)
        return roughly(1 - shared, doubt, doubt)
    if densities := [law for law in laws if law["kind"] == "density"]:
        if any(map(is_discrete, laws)):
            return exactly(1)
        points, values, cells = density_grid(densities[0], FINE)
        shared = np.minimum(*(_density_at(law, points) for law in laws)).reshape(values.shape)
        doubt = sum(np.abs(np.diff(shared, axis=axis)).mean() + shared.max() / cells for axis in range(shared.ndim))
        return roughly(1 - shared.mean(), doubt, doubt)
    if any(map(is_discrete, laws)):
        return exactly(1 - sum((_atoms(laws[0]) & _atoms(laws[1])).values()))
    if dimension(laws[0]) == 1:
        return exactly(line.tv(*map(_on_a_line, laws)))
    pieces = list(map(simplices, laws))
    if all(len(vertices) < 3 for law in pieces for _, vertices in law):
        return exactly(_between_curves(*pieces))
    at_most(dimension(laws[0]), 2)
    at_most(sum(map(len, pieces)), 24)
    at_most(sum(any(mass and not plane.area(vertices) for mass, vertices in law) for law in pieces), 1)
    return exactly(plane.tv(*pieces))


def _between_curves(first, second):
    """Atoms cancel at a point, and segments along a line."""
    signed = [(sign * mass, ends[0], ends[-1]) for sign, law in ((1, first), (-1, second)) for mass, ends in law]
    whole, lines = 0, {}
    for (direction, place), jump in tracer.canonical(signed).items():
        if direction == "atom":
            whole += abs(jump)
        else:
            time = next(x for x, run in zip(place, direction, strict=True) if run)
            foot = tuple(x - time * run for x, run in zip(place, direction, strict=True))
            lines.setdefault((direction, foot), []).append((time, jump))
    for jumps in lines.values():
        level = before = 0
        for time, jump in sorted(jumps):
            whole, level, before = whole + abs(level) * (time - before), level + jump, time
    return Fraction(whole) / 2


def as_cell(vertices):
    """A simplex, with places in a standard one."""
    places = [[()], [(0,), (1,)], [(0, 0), (2, 0), (0, 1)]][len(vertices) - 1]
    return [(tuple(map(Fraction, place)), vertex) for place, vertex in zip(places, vertices, strict=True)]


def mass(claim, record):
    box = list(map(ends, claim["box"]))
    faces = [(axis, sign, end) for axis, side in enumerate(box) for sign, end in zip((1, -1), side, strict=True)]
    faces = [face for face in faces if face[2] is not None]
    if is_smooth(record):
        points, masses, _ = cloud(record, FINE)
        depths = np.min([sign * (points[:, axis] - float(end)) for axis, sign, end in faces] or [1 + masses], axis=0)
        doubt = 0.02 + masses[abs(depths) < 1e-9].sum()
        return roughly(masses[depths >= 0].sum(), doubt, doubt)
    whole = 0
    for share, vertices in simplices(record):
        cell = as_cell(vertices)
        for axis, sign, end in faces:
            cell = cell and clipped(cell, [sign * (values[axis] - end) for _, values in cell])
        whole += share * size(cell)
    return exactly(whole)


def _mean(record, axis):
    return sum(mass * sum(x[axis] for x in vertices) / len(vertices) for mass, vertices in simplices(record))


def mean(claim, record):
    if not is_smooth(record):
        return exactly(_mean(record, claim["axis"]))
    points, masses, moved = cloud(record, FINE)
    return roughly(masses @ points[:, claim["axis"]], moved, moved, 1 + np.abs(points).max())


def covariance(claim, record):
    i, j = claim["axes"]
    if is_smooth(record):
        points, masses, moved = cloud(record, FINE)
        points -= masses @ points
        doubt = 2 * moved * np.abs(points).max()
        return roughly(masses @ (points[:, i] * points[:, j]), doubt, doubt)
    product = 0
    for mass, vertices in simplices(record):  # rules that are exact for quadratics
        places = [
            [(a + b) / 2 for a, b in zip(x, y, strict=True)]
            for x, y in zip(vertices, [*vertices[1:], vertices[0]], strict=True)
        ]
        places += [*places, *vertices] if len(vertices) == 2 else []
        product += mass * sum(x[i] * x[j] for x in places) / len(places)
    return exactly(product - _mean(record, i) * _mean(record, j))


def least_density(_, record):
    return exactly(min(mass / prod(high - low for low, high in box) for mass, box in boxes(record)))


QUANTITIES = {
    "atoms": lambda _, record: exactly(sum(_atoms(record).values())),
    "covariance": covariance,
    "least-density": least_density,
    "mass": mass,
    "mean": mean,
    "tv": tv,
    "w1": w1,
}
