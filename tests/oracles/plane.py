"""Total variation in the plane, in plain Fractions. A law is a list of (mass, corners of a convex polygon)."""

from fractions import Fraction
from itertools import combinations, pairwise, product


def _sides(corners):
    return list(pairwise([*corners, corners[0]]))


def area(corners):
    return abs(sum(x * v - y * u for (x, y), (u, v) in _sides(corners))) / Fraction(2)


def boxes(weights, edges):
    whole = int(weights.sum())
    cells = zip(weights.ravel().tolist(), product(*map(pairwise, edges)), strict=True)
    return [(Fraction(mass, whole), [(a, c), (b, c), (b, d), (a, d)]) for mass, ((a, b), (c, d)) in cells]


def _section(corners, x):
    return sorted(b + (d - b) * (x - a) / (c - a) for (a, b), (c, d) in _sides(corners) if min(a, c) < x < max(a, c))


def tv(first, second):
    """Between the x of any two corners or crossings, the integral over y is linear in x."""
    solid = [[(mass / area(corners), corners) for mass, corners in law if area(corners)] for law in (first, second)]
    sides = [side for law in solid for _, corners in law for side in _sides(corners)]
    lines = {(k := (d - b) / (c - a), b - k * a) for (a, b), (c, d) in sides if a != c}
    crossings = {(q - p) / (k - m) for (k, p), (m, q) in combinations(lines, 2) if k != m}
    shared = Fraction(0)
    for left, right in pairwise(sorted(crossings | {x for (x, _), _ in sides})):
        cuts = [[(f, ends) for f, corners in law if (ends := _section(corners, (left + right) / 2))] for law in solid]
        for low, high in pairwise(sorted({y for law in cuts for _, ends in law for y in ends})):
            least = min(sum(f for f, (a, b) in law if a <= low and high <= b) for law in cuts)
            shared += least * (high - low) * (right - left)
    return 1 - shared
