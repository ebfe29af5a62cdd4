"""Least costs between small point sets in plain fractions, by successive shortest paths."""

from fractions import Fraction
from math import isqrt

DIGITS = 10**60


def distance(x, y, ground):
    """Exact, but under l2 rounded down to a multiple of 1/DIGITS."""
    sides = [abs(Fraction(a) - Fraction(b)) for a, b in zip(x, y, strict=True)]
    if ground == "l2":
        return Fraction(isqrt(int(sum(side**2 for side in sides) * DIGITS**2)), DIGITS)
    return sum(sides) if ground == "l1" else max(sides)


def _cheapest_path(costs, flows, supply, demand):
    """Bellman-Ford from the sources with mass left; a path lists source, sink, source, ..., sink."""
    best = {("source", i): (0, [i]) for i, mass in enumerate(supply) if mass}
    changed = True
    while changed:
        changed = False
        for (i, j), cost in costs.items():
            moves = [(("source", i), ("sink", j), cost)]
            if flows[i, j]:
                moves.append((("sink", j), ("source", i), -cost))
            for start, end, price in moves:
                if start in best and (end not in best or best[start][0] + price < best[end][0]):
                    best[end], changed = (best[start][0] + price, [*best[start][1], end[1]]), True
    return min(best["sink", j] for j, mass in enumerate(demand) if mass)[1]


def squared(x, y):
    return sum((Fraction(a) - Fraction(b)) ** 2 for a, b in zip(x, y, strict=True))


def around(x, y, period):
    return min((Fraction(x) - Fraction(y)) % period, (Fraction(y) - Fraction(x)) % period)


def cheapest_plan(a, b, matrix):
    """For a unit of mass."""
    supply, demand = ([Fraction(w) / sum(map(Fraction, masses)) for w in masses] for masses in (a, b))
    costs = {(i, j): Fraction(cost) for i, row in enumerate(matrix) for j, cost in enumerate(row)}
    flows = dict.fromkeys(costs, Fraction(0))
    while any(supply):
        path = _cheapest_path(costs, flows, supply, demand)
        forward = list(zip(path[::2], path[1::2], strict=True))
        backward = list(zip(path[2::2], path[1::2], strict=False))
        amount = min(supply[path[0]], demand[path[-1]], *(flows[arc] for arc in backward))
        supply[path[0]] -= amount
        demand[path[-1]] -= amount
        for arcs, sign in ((forward, 1), (backward, -1)):
            for arc in arcs:
                flows[arc] += sign * amount
    return [[flows[i, j] for j in range(len(b))] for i in range(len(a))]


def least_cost(a, b, matrix):
    rows = zip(cheapest_plan(a, b, matrix), matrix, strict=True)
    return sum(mass * Fraction(cost) for row in rows for mass, cost in zip(*row, strict=True))


def w1_range(xs, a, ys, b, ground):
    """Two fractions that hold the distance; they are equal under l1 and linf."""
    value = least_cost(a, b, [[distance(x, y, ground) for y in ys] for x in xs])
    return value, value + Fraction(ground == "l2", DIGITS)
