"""Laws on a line in plain Fractions. A law is a list of (mass, corners): atoms, segments and flattened triangles."""

from fractions import Fraction
from itertools import pairwise

import mpmath


def _share(corners, x):
    """The part of one piece that is at or below x."""
    corners = sorted(corners)
    low, high = corners[0], corners[-1]
    if x >= high or x <= low:
        return Fraction(x >= high)
    if len(corners) == 2:
        return (x - low) / (high - low)
    if x <= corners[1]:
        return (x - low) ** 2 / ((high - low) * (corners[1] - low))
    return 1 - (high - x) ** 2 / ((high - low) * (high - corners[1]))


def _parabolas(first, second):
    """(width, a, b, c) per gap between corners, where F − G = a + b·t + c·t² for t in (0, 1)."""
    signed = [*first, *((-mass, corners) for mass, corners in second)]
    for left, right in pairwise(sorted({x for _, corners in signed for x in corners})):
        places = (left + (right - left) * Fraction(k, 3) for k in range(3))
        u, v, w = (sum(mass * _share(corners, x) for mass, corners in signed) for x in places)
        c = (w - 2 * v + u) * Fraction(9, 2)
        yield right - left, u, 3 * (v - u) - c / 3, c


def _size_of_linear(a, b):
    """∫|a + b·t| over (0, 1)."""
    cuts = [0, -a / b, 1] if b and 0 < -a / b < 1 else [0, 1]
    return sum(abs(a + b * Fraction(s + t, 2)) * (t - s) for s, t in pairwise(cuts))


def w1(first, second):
    """Exact without triangles; with them, to about 150 digits."""
    whole = Fraction(0)
    for width, a, b, c in _parabolas(first, second):
        if not c:
            whole += width * _size_of_linear(a, b)
            continue
        roots = []
        if (square := b * b - 4 * a * c) > 0:
            with mpmath.workdps(160):
                root = Fraction(str(mpmath.sqrt(mpmath.mpf(square.numerator) / square.denominator)))
            roots = [t for t in ((-b - root) / (2 * c), (-b + root) / (2 * c)) if 0 < t < 1]
        primitives = [a * t + b * t**2 / 2 + c * t**3 / 3 for t in sorted([0, *roots, 1])]
        whole += width * sum(abs(q - p) for p, q in pairwise(primitives))
    return whole


def tv(first, second):
    jumps = {}
    for sign, law in ((1, first), (-1, second)):
        for mass, corners in law:
            if len(set(corners)) == 1:
                jumps[corners[0]] = jumps.get(corners[0], 0) + sign * mass
    spread = sum(_size_of_linear(b, 2 * c) for _, _, b, c in _parabolas(first, second))
    return (spread + sum(map(abs, jumps.values()))) / Fraction(2)
