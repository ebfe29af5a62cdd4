"""The rules `pieces` and `raster` on a curve, word for word from docs/kernel/, in Python's own numbers.

A segment is (mass, a, b).
"""

from collections import Counter, defaultdict
from fractions import Fraction as F
from itertools import pairwise
from math import ceil, floor, isqrt, sqrt

W, CLOCK = 2**18, 2**30


def minus(a, b):
    return [x - y for x, y in zip(a, b, strict=True)]


def inner(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def root_up(square):
    return isqrt(square - 1) + 1 if square else 0


def size(vector, ground, up=False):
    if ground == "l2":
        return (root_up if up else isqrt)(inner(vector, vector))
    return (sum if ground == "l1" else max)(map(abs, vector))


def maximal(segments):
    atoms, lines, found = Counter(), defaultdict(Counter), []
    for mass, *ends in segments:
        a, b = sorted(map(tuple, ends))
        if a == b:
            atoms[a] += mass
            continue
        i = next(i for i in range(len(a)) if a[i] != b[i])
        u = tuple(x / (b[i] - a[i]) for x in minus(b, a))
        line = lines[u, tuple(minus(a, [a[i] * x for x in u])), i]
        line[a] += mass / (b[i] - a[i])
        line[b] -= mass / (b[i] - a[i])
    for (u, p, i), jumps in lines.items():
        for a, b in pairwise(sorted(x for x in jumps if jumps[x])):
            if density := sum(jump for x, jump in jumps.items() if x <= a):
                found.append((u, p, a, b, density * (b[i] - a[i])))
    found += [((0,) * len(a), a, a, a, mass) for a, mass in atoms.items()]
    return [(mass, a, b) for _, _, a, b, mass in sorted(found)]


def slope(u, ground):
    if ground == "l2":
        sizes = [2**28 * abs(x) // max(size(u, ground, up=True), 1) for x in u]
    else:
        first = list(map(abs, u)).index(size(u, "linf"))
        sizes = [2**28 * (ground == "l1" or i == first) for i in range(len(u))]
    return [s * ((x > 0) - (x < 0)) for s, x in zip(sizes, u, strict=True)]


def level(corners, c, cones, ground):
    rho = max(size(minus(v, c), ground, up=True) for v in corners)
    values = [height + size(minus(c, apex), ground) for apex, height in cones]
    kept = [(minus(c, apex), h) for (apex, h), x in zip(cones, values, strict=True) if x <= min(values) + 2 * rho]
    planes = [(slope(u, ground), u, height) for u, height in kept]
    return sum(min(h + (inner(g, u) >> 28) + (inner(g, minus(v, c)) >> 28) for g, u, h in planes) for v in corners) // 2


def pieces(segments, points, masses, step):
    d, ground = len(points[0]), step["ground"]
    axes = list(zip(*points, *(end for _, *ends in segments for end in ends), strict=True))
    origin, span = list(map(min, axes)), 2 ** ((52 - d.bit_length()) // 2) - 1
    unit = F(max(max(axis) - min(axis) for axis in axes) or 1) / span
    points = [[x // unit for x in minus(point, origin)] for point in points]
    parts = [
        (floor(mass * 2**60), *([x * 2**20 // unit for x in minus(end, origin)] for end in ends))
        for mass, *ends in segments
    ]
    for k in (k for halving in step["rounds"] for k in halving["halve"]):
        mass, a, b = parts[k]
        middle = [(x + y) // 2 for x, y in zip(a, b, strict=True)]
        parts[k] = (mass // 2, a, middle)
        parts.append((mass // 2, middle, b))
    corners = [[[x >> 20 for x in end] for end in ends] for _, *ends in parts]
    centres = [[(x + y) // 2 for x, y in zip(*ends, strict=True)] for ends in corners]
    supplies, demands, cost = [part[0] for part in parts], [floor(mass * 2**60) for mass in masses], 0
    lost = 2**61 - sum(supplies) - sum(demands)
    for i, j, mass in zip(step["from"], step["to"], map(int, step["masses"]), strict=True):
        supplies[i], demands[j] = supplies[i] - mass, demands[j] - mass
        if ground == "l2":
            variance = sum(ceil(F(inner(*[minus(v, centres[i])] * 2), 6)) for v in corners[i])
            cost += mass * (root_up(inner(*[minus(centres[i], points[j])] * 2) + variance) + d)
        else:
            cost += mass * ceil(F(sum(size(minus(v, points[j]), ground) for v in corners[i]), 2))
    upper = (cost + F(d * span * (lost + sum(map(abs, supplies + demands))), 2)) / 2**60
    heights = [(j, min(int(height), d * span)) for j, height in zip(step["apexes"], step["heights"], strict=True)]
    cones = [(points[j], height) for j, height in heights]
    lower = F(sum(p[0] * level(v, c, cones, ground) for p, v, c in zip(parts, corners, centres, strict=True)), 2**60)
    for j, (point, mass) in enumerate(zip(points, masses, strict=True)):
        phi = min(height + size(minus(point, apex), ground) for apex, height in cones)
        lower -= mass * dict(heights).get(j, phi + (ground == "l2"))
    return max(0, (lower - 3 * d) * unit), (upper + 3 * d) * unit


def cut(a, b, i):
    for k in range(min(a[i], b[i]) // W, max(a[i], b[i]) // W + 1):
        if a[i] == b[i]:
            yield k, a, b
        else:
            ends = (min(max(end[i], k * W), (k + 1) * W) for end in (a, b))
            yield k, *([p + (q - p) * (x - a[i]) // (b[i] - a[i]) for p, q in zip(a, b, strict=True)] for x in ends)


def raster(segments, box, table, ground):
    """Exact but for its square roots."""
    d, sides = len(box), [F(high - low) / n for (low, high), n in zip(box, table.shape, strict=True)]
    drawn, squares = Counter(), [0] * d
    for mass, *ends in segments:
        a, b = (
            [(x - low) * W // h - (x == high) for x, (low, high), h in zip(end, box, sides, strict=True)]
            for end in ends
        )
        parts = [((), [*a, 0], [*b, CLOCK])]
        for i in range(d):
            parts = [((*cell, k), p, q) for cell, a, b in parts for k, p, q in cut(a, b, i)]
        for cell, a, b in parts:
            share = mass * F(b[-1] - a[-1], CLOCK)
            drawn[cell] += share
            for i, k in enumerate(cell):
                x, y = (F(end[i], W) - k - F(1, 2) for end in (a, b))
                squares[i] += share * (F(1, 12) + (x * x + x * y + y * y) / 3)
    moves = [h * h * s for h, s in zip(sides, squares, strict=True)]
    cost = sum(map(sqrt, moves)) if ground == "l1" else sqrt(sum(moves))
    given = Counter({cell: F(int(table[cell]), int(table.sum())) for cell in zip(*table.nonzero(), strict=True)})
    mismatch = sum(abs(drawn[cell] - given[cell]) for cell in {*drawn, *given})
    return cost + sum(high - low for low, high in box) * mismatch / 2 + (2 * d + 3) * sum(sides) / W
