"""Quantities of classes of networks, by listing every case."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, pairwise, product
from math import comb, factorial, log, prod, sqrt

import numpy as np
from scipy import sparse, stats
from scipy.optimize import linprog

from oracles.claims.laws import FINE, as_cell
from oracles.claims.mixtures import boxes, cloud, fan, is_smooth, simplices
from oracles.claims.networks import graphs, size, traced
from oracles.claims.ranges import Range, at_most, exactly, roughly
from oracles.tracer import forward, layers_of


def _expectation(critic, law):
    cells = ((mass, cell) for mass, vertices in simplices(law) for cell in traced(critic, as_cell(vertices)))
    return sum(mass * size(part) * sum(y for _, (y,) in part) / len(part) for mass, cell in cells for part in fan(cell))


def ipm(_, first, second, *critics):
    return exactly(max(abs(_expectation(critic, first) - _expectation(critic, second)) for critic in critics))


def _table(law, critics):
    """(mass, the value of each critic) at each atom that has mass."""
    return [(mass, [forward(layers_of(f), x)[0] for f in critics]) for mass, (x,) in simplices(law) if mass]


def _mean_largest(outcomes, draws):
    """Over every multiset of outcomes, with its multinomial chance."""
    at_most(draws, 100)
    merged = Counter()
    for mass, row in outcomes:
        merged[tuple(row)] += mass
    at_most(comb(len(merged) + draws - 1, draws) * draws, 20_000)
    whole = 0
    for sample in map(Counter, combinations_with_replacement(range(len(merged)), draws)):
        drawn = [(count, *list(merged.items())[index]) for index, count in sample.items()]
        chance = factorial(draws) * prod(mass**count / factorial(count) for count, _, mass in drawn)
        whole += chance * max(abs(sum(count * row[f] for count, row, _ in drawn)) for f in range(len(outcomes[0][1])))
    return exactly(whole / draws)


def rademacher(claim, law, *critics):
    signed = [(mass / 2, [sign * y for y in row]) for mass, row in _table(law, critics) for sign in (1, -1)]
    return _mean_largest(signed, claim["n"])


def expected_ipm(claim, law, *critics):
    means = [_expectation(critic, law) for critic in critics]
    centred = [(mass, [y - mean for y, mean in zip(row, means, strict=True)]) for mass, row in _table(law, critics)]
    return _mean_largest(centred, claim["n"])


def _covering_number(functions, radius):
    """A ball of the sup norm holds a set exactly when the set's diameter is at most twice the radius."""

    def fewest(parts, rest):
        if not rest:
            return len(parts)
        f, *rest = rest
        fitting = [part for part in parts if all(_apart(f, g) <= 2 * radius for g in part)]
        joined = ([[*part, f] if part is chosen else part for part in parts] for chosen in fitting)
        return min(fewest(choice, rest) for choice in [*joined, [*parts, [f]]])

    return fewest([], functions)


def _apart(f, g):
    return max(abs(a - b) for a, b in zip(f, g, strict=True))


def entropy_bound(claim, law, *critics):
    columns = zip(*(row for _, row in _table(law, critics)), strict=True)
    functions = list({tuple(sign * y for y in column) for column in columns for sign in (1, -1)})
    largest, draws = max(map(max, functions)), claim["n"]
    if claim["by"] == "massart":
        return roughly(largest * sqrt(2 * log(len(functions)) / draws))
    at_most(len(functions), 6)
    radii = sorted({0, largest, *(_apart(f, g) / 2 for f, g in combinations(functions, 2))})
    areas = [(b - a) * 12 * sqrt(log(_covering_number(functions, a)) / draws) for a, b in pairwise(radii)]
    return roughly(min(2.0 * radius + sum(areas[index:]) for index, radius in enumerate(radii)))


def class_distance(claim, *networks):
    knots, *tables = graphs({"on": claim["box"][0]}, *networks)
    at_most(len(knots), 60)
    functions, nearest = [[y for (y,) in table] for table in tables], []
    for f in functions[: claim["count"]]:
        gaps = [_apart(f, [sign * y for y in g]) for g in functions[claim["count"] :] for sign in (1, -1)]
        steep = max(a - b - abs(x - y) for (x, a), (y, b) in product(zip(knots, f, strict=True), repeat=2)) / 2
        nearest.append(min(gaps + [steep] * (claim["lipschitz"] == "yes")))
    return exactly(max(nearest))


def expected_w1(claim, histogram):
    draws, level, whole, reach = claim["n"], 0, 0, 0
    at_most(draws, 40)
    counts = np.arange(draws + 1)[:, None]
    for mass, ((low, high),) in boxes(histogram):
        levels = np.clip(float(level) + float(mass) * (np.arange(1000) + 0.5) / 1000, 0, 1)
        gaps = (stats.binom.pmf(counts, draws, levels) * np.abs(counts / draws - levels)).sum(axis=0)
        level, whole, reach = level + mass, whole + float(high - low) * gaps.mean(), reach + float(high - low)
    return roughly(whole, reach / 10**5, reach / 10**5, reach)


def smooth_ipm(_, *laws):
    """The best f′ that is constant on each of many cells, by a linear program."""
    (x, a, moved), (y, b, more) = (cloud(law, FINE if is_smooth(law) else 1000) for law in laws)
    places, masses = np.concatenate([x, y])[:, 0], np.concatenate([a, -b])
    cuts, mesh = np.linspace(places.min(), places.max(), 101, retstep=True)
    at_most(1e-6, mesh)
    at_most(np.abs(cuts).max(), 1e4)
    gains = -np.diff([masses @ np.maximum(places - cut, 0) for cut in cuts])
    steps = sparse.eye(99, 100) - sparse.eye(99, 100, 1)
    best = linprog(gains, sparse.vstack([steps, -steps]), np.full(198, mesh), bounds=(-1, 1))
    doubt = moved + more + mesh * (np.abs(gains).sum() + 2 * mesh) + 1e-6
    return roughly(-best.fun, doubt, doubt)


def weight_sensitivity(claim):
    """From below by the network whose parameters are all κ, and from above by the product rule."""
    kappa, step, reach = (Fraction(claim[key]) for key in ("kappa", "h", "B"))
    at_most(claim["L"], 50)
    top, lowered, apart = reach, reach, 0
    for feeding in [claim["d"], *[claim["p"]] * (claim["L"] - 1)]:
        apart = feeding * (step * top + kappa * apart) + step
        top, lowered = kappa * (feeding * top + 1), max(kappa - step, 0) * (feeding * lowered + 1)
    return Range(top - lowered, apart)


QUANTITIES = {
    "class-distance": class_distance,
    "entropy-bound": entropy_bound,
    "expected-ipm": expected_ipm,
    "expected-w1": expected_w1,
    "ipm": ipm,
    "rademacher": rademacher,
    "smooth-ipm": smooth_ipm,
    "weight-sensitivity": weight_sensitivity,
}
