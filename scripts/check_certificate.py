"""Check exactgen certificates with nothing but Python's standard library.

    python scripts/check_certificate.py CERT...

This is a second checker. It follows the pages of docs/kernel/, which each section names, and shares no code with
exactgen. Every number is an integer or a Fraction.

Status 0: every claim is proved. 1: rejected, or malformed. 3: not covered, which says nothing about the claims.
2: bad usage, or a file that cannot be read.
"""

import argparse
import ast
import base64
import decimal
import hashlib
import io
import json
import re
import struct
import sys
import tokenize
import warnings
from bisect import bisect_left, bisect_right
from collections import defaultdict, namedtuple
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial, reduce
from itertools import accumulate, chain, pairwise, permutations, product
from math import ceil, floor, gcd, isfinite, isqrt, lcm, prod
from operator import add, floordiv, mod, mul, neg, sub, truediv
from pathlib import Path

ZERO, HALF, ONE = Fraction(0), Fraction(1, 2), Fraction(1)
MOST_FAMILIES, MOST_SEGMENTS, MOST_CELLS = 200_000, 2**21, 2**24


class Rejected(Exception):
    """The certificate is malformed, or does not prove a claim."""


class NotCovered(Exception):
    """This checker cannot tell."""


def require(condition, complaint):
    if not condition:
        raise Rejected(complaint)


def afford(count, most, things):
    if count > most:
        raise NotCovered(f"more than {most:,} {things}")


@contextmanager
def inside(place):
    """Say where a complaint arose."""
    try:
        yield
    except (Rejected, NotCovered) as error:
        raise type(error)(f"{place}: {error}") from None


# ---- Values (README.md, "A certificate") ----


def expect(condition, value, wanted):
    if not condition:
        found = json.dumps(value)
        raise Rejected(f"found {found if len(found) <= 60 else found[:57] + '...'}, wanted {wanted}")
    return value


def text(value, pattern="(?s).*", wanted="a string"):
    return expect(type(value) is str and re.fullmatch(pattern, value), value, wanted)


def name(value):
    return text(value, "[A-Za-z][A-Za-z0-9_-]{0,63}", "a name")


def word(value, *words):
    return expect(value in words, value, " or ".join(map(json.dumps, words)))


def integer(value, least=0, most=2**62):
    return expect(type(value) is int and least <= value <= most, value, f"an integer from {least} to {most}")


def rational(value, least=None):
    number = Fraction(*map(int, text(value, "-?[0-9]+(/[1-9][0-9]*)?", "a rational, in a string").split("/")))
    expect(least is None or number >= least, value, f"at least {least}")
    return number


def positive(value):
    expect(rational(value) > 0, value, "a positive number")
    return rational(value)


def whole(value, least=None):
    number = rational(value, least)
    expect(number.denominator == 1, value, "a whole number")
    return number.numerator


def weight(value):
    return expect(value >= 0, value, "at least 0") if type(value) is int else whole(value, 0)


def each(value, read=lambda item: item, *args, length=None, least=0):
    expect(type(value) is list, value, "a list")
    require(length in (None, len(value)), f"found a list of {len(value)}, wanted one of {length}")
    require(len(value) >= least, f"found a list of {len(value)}, wanted one of at least {least}")
    return [read(item, *args) for item in value]


def increasing(value, read=rational, *args, least=2):
    numbers = each(value, read, *args, least=least)
    expect(all(a < b for a, b in pairwise(numbers)), value, "a list that increases strictly")
    return numbers


def mapping(value):
    return dict(expect(type(value) is dict, value, "an object"))


class Fields:
    """A JSON object, of which every field must have been taken by the end of the `with`."""

    def __init__(self, value):
        self.left = mapping(value)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure is None:
            expect(not self.left, list(self.left), "no further field")

    def __contains__(self, key):
        return key in self.left

    def take(self, key, read, *args, **options):
        require(key in self, f"the field {key} is missing")
        with inside(key):
            return read(self.left.pop(key), *args, **options)

    def maybe(self, key, read, *args, **options):
        return self.take(key, read, *args, **options) if key in self else None


def parse(data):
    def unrepeated(pairs):
        expect(len(dict(pairs)) == len(pairs), [key for key, _ in pairs], "no repeated key")
        return dict(pairs)

    def refuse(number):
        raise Rejected(f"found the number {number[:60]}, wanted an integer or a string")

    try:
        source = data.decode("utf-8-sig")
        return json.loads(source, object_pairs_hook=unrepeated, parse_float=refuse, parse_constant=refuse)
    except ValueError as error:
        raise Rejected(f"not JSON in UTF-8: {error}") from None


# ---- Arithmetic. Where it is not exact, `rounding` is floor for a lower bound and ceil for an upper one. ----

BITS = 320


def whole_root(n, rounding):
    below = isqrt(n)
    return below + (rounding is ceil and below * below < n)


def root(x, rounding):
    """√x, which is exact if it is rational."""
    return Fraction(whole_root(x.numerator * x.denominator << 2 * BITS, rounding), x.denominator << BITS)


def total(terms, rounding):
    """A sum, which is exact until it grows very long."""

    def shortened(x):
        if x.denominator.bit_length() <= 2**17:
            return x
        unit = Fraction(2) ** (x.numerator.bit_length() - x.denominator.bit_length() - BITS)
        return rounding(x / unit) * unit

    terms = [ZERO, *terms]
    while len(terms) > 1:
        terms = [shortened(sum(terms[i : i + 2], ZERO)) for i in range(0, len(terms), 2)]
    return terms[0]


DUAL = {"l2": "l2", "l1": "linf", "linf": "l1"}


def dot(a, b):
    return sum(map(mul, a, b))


def norm(vector, ground, rounding, root=root):
    if ground == "l2":
        return root(dot(vector, vector), rounding)
    return sum(map(abs, vector)) if ground == "l1" else max(map(abs, vector), default=0)


def whole_distance(a, b, ground, rounding):
    return norm([*map(sub, a, b)], ground, rounding, whole_root)


def over_one_denominator(numbers):
    denominator = lcm(*{x.denominator for x in numbers})
    return [x.numerator * (denominator // x.denominator) for x in numbers], denominator


def widths(edges):
    return [b - a for a, b in pairwise(edges)]


def stretches(edges, grid):
    """For each cell of a grid on one axis: its two ends, with the other edges that lie between them."""
    return [[a, *edges[bisect_right(edges, a) : bisect_left(edges, b)], b] for a, b in pairwise(grid)]


def place_among(edges, x):
    """The cell nearest to x, and the share of it that lies below x."""
    k = bisect_right(edges, x, 1, len(edges) - 1) - 1
    return k, min(max((x - edges[k]) / (edges[k + 1] - edges[k]), ZERO), ONE)


def box_around(points):
    return [(min(axis), max(axis)) for axis in zip(*points, strict=True)]


def mean_size(a, b):
    """The mean of |a + t·(b − a)| for t in [0, 1]."""
    return Fraction(abs(a + b), 2) if a * b >= 0 else Fraction(a * a + b * b, 2 * abs(a - b))


def areas(parts, top=None):
    """The terms of ∫|F| up to `top`. F is the distribution function of signed masses, each even from a to b."""
    jumps, bends = defaultdict(Fraction), defaultdict(Fraction)
    for mass, a, b in parts:
        if a == b:
            jumps[a] += mass
        else:
            density = mass / (b - a)
            bends[a] += density
            bends[b] -= density
    value = slope = ZERO
    for a, b in pairwise(sorted({*jumps, *bends} | ({top} - {None}))):
        start, slope = value + jumps.get(a, 0), slope + bends.get(a, 0)
        value = start + slope * (b - a)
        yield (b - a) * mean_size(start, value)


def shown(x, rounding=decimal.ROUND_HALF_EVEN):
    """A short rational as it is, and a long one to twelve digits."""
    if max(abs(x.numerator), x.denominator) < 10**12:
        return str(x)
    context = decimal.Context(12, rounding, decimal.MIN_EMIN, decimal.MAX_EMAX)
    return str(context.divide(x.numerator, x.denominator))


def interval(lower, upper):
    low, high = shown(lower, decimal.ROUND_FLOOR), shown(upper, decimal.ROUND_CEILING)
    return f"exactly {low}" if low == high else f"between {low} and {high}"


# ---- Folding (curves.md) ----


class Vector(dict):
    """Index → entry, without the zeros."""

    def __missing__(self, index):
        return ZERO

    def plus(self, other, factor=ONE):
        result = Vector(self)
        for index, entry in other.items():
            result[index] += factor * entry
            if not result[index]:
                del result[index]
        return result

    def times(self, factor):
        return Vector().plus(self, factor)

    def points_back(self):
        return bool(self) and self[min(self)] < 0

    def key(self):
        return tuple(sorted(self.items()))


def sparse(entries):
    return Vector((index, entry) for index, entry in enumerate(entries) if entry)


class Family(namedtuple("Family", "mass p q steps")):
    """The law of p + t·q + Σ k·r over the steps (r, m), for t uniform on [0, 1] and each k on 0, ..., m − 1."""

    def coordinate(self, i, less=0):
        """Coordinate i, less a constant, as a function of t and k."""
        return Affine(self.p[i] - less, self.q[i], [(r[i], m) for r, m in self.steps])

    def during(self, start, stop):
        return Family(self.mass * (stop - start), self.p.plus(self.q, start), self.q.times(stop - start), self.steps)

    def translates(self, i, start, stop):
        """The part in which the k of step i lies in range(start, stop)."""
        (r, m), count = self.steps[i], stop - start
        steps = self.steps[:i] + [(r, count)] * (count > 1) + self.steps[i + 1 :]
        return Family(self.mass * count / m, self.p.plus(r, start), self.q, steps)

    def listed(self, i):
        afford(self.steps[i][1], MOST_SEGMENTS, "translates to list")
        return [self.translates(i, k, k + 1) for k in range(self.steps[i][1])]

    def cut(self, f):
        """Two or three parts, for an f that takes both signs. Cutting again and again leaves parts of one sign."""
        if not any(b for b, _ in f.steps):
            return [self.during(ZERO, -f.c / f.a), self.during(-f.c / f.a, ONE)]
        i, (b, m) = max(enumerate(f.steps), key=lambda step: abs(step[1][0]) * (step[1][1] - 1))
        first, last = sorted(-end / b for end in f._replace(steps=f.steps[:i] + f.steps[i + 1 :]).extent())
        marks = {k for k in (floor(first) + 1, ceil(last)) if 0 < k < m} or {m // 2}
        return [self.translates(i, start, stop) for start, stop in pairwise([0, *sorted(marks), m])]

    def tidy(self):
        """The same law, with q and the steps turned forward, zero steps dropped, and steps fused."""
        p, q = (self.p.plus(self.q), self.q.times(-1)) if self.q.points_back() else (self.p, self.q)
        steps = []
        for r, m in self.steps:
            if r.points_back():
                p, r = p.plus(r, m - 1), r.times(-1)
            steps += [(r, m)] * bool(r and m > 1)
        for (i, (r, m)), (j, (longer, count)) in permutations(enumerate(steps), 2):
            if longer == r.times(m):
                others = [step for k, step in enumerate(steps) if k not in (i, j)]
                return Family(self.mass, p, q, [*others, (r, m * count)]).tidy()
        return Family(self.mass, p, q, sorted(steps, key=lambda step: (step[0].key(), step[1])))

    def shape(self):
        return self.q.key(), tuple((r.key(), m) for r, m in self.steps)


class Affine(namedtuple("Affine", "c a steps")):
    """c + a·t + Σ b·k over the steps (b, m), for the t and k of a family."""

    def extent(self):
        moves = [self.a, *(b * (m - 1) for b, m in self.steps)]
        return sum((x for x in moves if x < 0), self.c), sum((x for x in moves if x > 0), self.c)

    def straddles(self):
        """Whether it is below 0 on some mass, and at least 0 on some."""
        low, high = self.extent()
        return low < 0 and (high > 0 or (high == 0 and self.a == 0))

    def mean(self):
        return self.c + self.a * HALF + sum(b * (m - 1) * HALF for b, m in self.steps)

    def mean_square(self):
        return self.mean() ** 2 + Fraction(self.a**2 + sum(b * b * (m * m - 1) for b, m in self.steps), 12)


def settled(families, refine, most):
    """Replace each family by the parts that `refine` gives, until it gives none."""
    pending, done = list(families), []
    while pending:
        family = pending.pop()
        if parts := refine(family):
            pending += parts
        else:
            done.append(family)
        afford(len(pending) + len(done), most, "families of segments")
    return done


def merged(families):
    """The same mixture in fewer families, by the strategy of curves.md."""
    while True:
        groups = defaultdict(list)
        for family in map(Family.tidy, families):
            at_rest = frozenset(item for item in family.p.items() if item[0] not in family.q)
            groups[family.mass, family.shape(), at_rest].append(family)
        result = []
        for group in groups.values():
            axes = sorted({i for family in group for i in family.p})
            group.sort(key=lambda family: [family.p[i] for i in axes], reverse=True)
            while group:
                mass, p, q, steps = group.pop()
                if group:
                    gap = group[-1].p.plus(p, -1)
                    if all(abs(entry) <= 3 * abs(q[i]) for i, entry in gap.items()):
                        mass, steps = mass + group.pop().mass, [*steps, (gap, 2)]
                result.append(Family(mass, p, q, steps))
        if len(result) == len(families):
            return result
        families = result


class Layer:
    """An affine map, kept by columns."""

    def __init__(self, inputs, entries, bias):
        self.inputs, self.bias = inputs, bias
        self.entries = sorted(entry for entry in entries if entry[2])
        self.columns = defaultdict(Vector)
        for row, column, value in self.entries:
            self.columns[column][row] += value
        self.on_by_default = {i for i, b in enumerate(bias) if b > 0}

    def linear(self, entries):
        image = Vector()
        for column, entry in entries:
            for row, value in self.columns[column].items():
                image[row] += value * entry
        return Vector(item for item in image.items() if item[1])


def through(families, layer, following):
    """Add the bias of `layer`, apply the ReLU, and then the linear part of the layer that follows."""

    def neurons(family):
        moved = layer.on_by_default.union(family.p, family.q, *(r for r, _ in family.steps))
        return [(i, family.coordinate(i, -layer.bias[i])) for i in sorted(moved)]

    def where_a_sign_depends_on_k(family):
        for _, f in neurons(family):
            if any(b for b, _ in f.steps) and f.extent()[0] < 0 < f.extent()[1]:
                return family.cut(f)
        return None

    for family in settled(families, where_a_sign_depends_on_k, MOST_FAMILIES):
        on, switches = [], defaultdict(list)
        for i, f in neurons(family):
            low, high = f.extent()
            if low < 0 < high:
                switches[-f.c / f.a].append((i, f))
            if high > 0 and (low >= 0 or f.a < 0):
                on.append((i, f))
        p, q = following.linear((i, f.c) for i, f in on), following.linear((i, f.a) for i, f in on)
        steps = [(following.linear((i, r[i]) for i, _ in on), m) for r, m in family.steps]
        for start, stop in pairwise([ZERO, *sorted(switches), ONE]):
            yield Family(family.mass, p, q, steps).during(start, stop)
            for i, f in switches.get(stop, ()):  # on if it rises, and off if it falls
                sign = 1 if f.a > 0 else -1
                p, q = p.plus(following.columns[i], sign * f.c), q.plus(following.columns[i], sign * f.a)


def fold(layers, latent):
    """The law of a network's output, as families. Each layer's bias waits for its ReLU, to keep the vectors sparse."""
    p, q = layers[0].linear(enumerate(low for low, _ in latent)), layers[0].linear(enumerate(map(span, latent)))
    families = [Family(ONE, p, q, [])]
    for layer, following in pairwise(layers):
        families = list(through(merged(families), layer, following))
        afford(len(families), MOST_SEGMENTS if following is layers[-1] else MOST_FAMILIES, "families of segments")
    bias = sparse(layers[-1].bias)
    return [family._replace(p=family.p.plus(bias)).tidy() for family in families]


def span(ends):
    return ends[1] - ends[0]


def translates_in(families):
    return sum(prod(m for _, m in family.steps) for family in families)


def segments_of(families, d):
    """Every translate, as (mass, one end, the other)."""
    afford(translates_in(families), MOST_SEGMENTS, "segments to list")
    singles = settled(families, lambda family: family.steps and family.listed(0), MOST_SEGMENTS)
    return [(mass, tuple(p[i] for i in range(d)), tuple(p[i] + q[i] for i in range(d))) for mass, p, q, _ in singles]


def maximal_form(segments):
    """See plans.md, "The simplices of a law". The masses may have either sign."""
    lines = defaultdict(lambda: defaultdict(Fraction))
    for mass, *ends in segments:
        a, b = sorted(ends)
        if a == b:
            lines[(ZERO,) * len(a), a][ZERO] += mass
            continue
        i = next(i for i in range(len(a)) if a[i] != b[i])
        u = tuple((y - x) / (b[i] - a[i]) for x, y in zip(a, b, strict=True))
        changes = lines[u, tuple(x - a[i] * slope for x, slope in zip(a, u, strict=True))]
        changes[a[i]] += mass / (b[i] - a[i])
        changes[b[i]] -= mass / (b[i] - a[i])
    form = []
    for u, p in sorted(lines):
        changes, density = lines[u, p], ZERO
        if not any(u):
            form.append((changes[ZERO], p, p))
        for ends in pairwise(sorted(place for place in changes if changes[place])):
            density += changes[ends[0]]
            a, b = (tuple(x + place * slope for x, slope in zip(p, u, strict=True)) for place in ends)
            form.append((density * span(ends), a, b))
    return [segment for segment in form if segment[0]]


def cancelled(families, d):
    """A signed mixture, in which the families with equal steps have been brought to their maximal form."""
    groups = defaultdict(list)
    for family in map(Family.tidy, families):
        groups[family.shape()[1]].append(family)
    return [
        Family(mass, sparse(a), sparse(b).plus(sparse(a), -1), group[0].steps)
        for group in groups.values()
        for mass, a, b in maximal_form(segments_of([family._replace(steps=[]) for family in group], d))
    ]


def signed(first, second):
    return first + [family._replace(mass=-family.mass) for family in second]


def one_law(first, second, d):
    """Whether two mixtures of families are equal. See curves.md, "combs".

    A bounded signed measure is zero if it equals its own translate by r, and in that difference a step r telescopes."""
    left = cancelled(signed(first, second), d)
    while translates_in(left) > MOST_FAMILIES // 10 and any(family.steps for family in left):
        r, _ = max((step for family in left for step in family.steps), key=lambda step: step[1])
        ends = []
        for mass, p, q, steps in left:
            m = next((m for step, m in steps if step == r), 1)
            rest = list(steps)
            if m > 1:
                rest.remove((r, m))
            ends += [Family(mass / m, p, q, rest), Family(-mass / m, p.plus(r, m), q, rest)]
        afford(len(ends), MOST_FAMILIES // 10, "families to compare")
        left = cancelled(ends, d)
    return not maximal_form(segments_of(left, d))


# ---- Objects (README.md, "Objects" and "Fingerprints"; line.md; flux.md, "Runs") ----


def digest(record):
    return hashlib.sha256(json.dumps(record, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def described(thing):
    return f"{thing}; fingerprint {digest(thing.record())[:12]}"


def texts(numbers):
    return [str(x) for x in numbers]


def reduced(weights):
    common = gcd(*weights)
    require(common, "found masses that are all zero")
    return [w // common for w in weights]


def read_masses(value):
    """The shape of nested lists, and their entries with the last index running fastest."""
    shape, level = [], [value]
    while not shape or type(level[0]) is list:
        shape.append(len(each(level[0], least=1)))
        level = [item for row in level for item in each(row, length=shape[-1])]
    return shape, reduced(each(level, weight))


def written_masses(weights, shape):
    table = weights if max(weights) < 2**53 else texts(weights)
    for n in reversed(shape[1:]):
        table = [table[i : i + n] for i in range(0, len(table), n)]
    return table


def cells(shape):
    return product(*map(range, shape))


def read_layer(value):
    with Fields(value) as fields:
        outputs, inputs = fields.take("shape", each, integer, 1, length=2)
        bias = fields.take("bias", each, rational, length=outputs)
        if "activation" in fields:
            raise NotCovered("a layer that names its activation")
        rows = fields.take("entries", each, lambda entry: each(entry, length=3))
    with inside("entries"):
        entries = [(integer(i, 0, outputs - 1), integer(j, 0, inputs - 1), rational(x)) for i, j, x in rows]
        require(len({entry[:2] for entry in entries}) == len(entries), "a place is given twice")
    return Layer(inputs, entries, bias)


class Network:
    noun = "a network"

    def __init__(self, fields, _objects):
        self.layers = fields.take("layers", each, read_layer, least=1)
        for before, layer in pairwise(self.layers):
            expect(layer.inputs == len(before.bias), layer.inputs, f"a layer with {len(before.bias)} inputs")
        self.inputs, self.outputs = self.layers[0].inputs, len(self.layers[-1].bias)
        self.numbers = [x for layer in self.layers for x in [*layer.bias, *(x for _, _, x in layer.entries)] if x]
        bits = {"float32": 24, "float64": 53}.get(fields.maybe("rounded", word, "batchnorm", "float32", "float64"))
        for x in self.numbers if bits else ():
            odd = x.numerator // (x.numerator & -x.numerator)
            expect(x.denominator.bit_count() == 1 and odd.bit_length() <= bits, str(x), f"a float of {bits} bits")
        if "squash" in fields:
            raise NotCovered("a final tanh or sigmoid")

    def __str__(self):
        return f"a ReLU network of depth {len(self.layers)} from R^{self.inputs} to R^{self.outputs}"

    def record(self):
        layers = [
            {
                "shape": [len(layer.bias), layer.inputs],
                "entries": [[i, j, str(x)] for i, j, x in layer.entries],
                "bias": texts(layer.bias),
            }
            for layer in self.layers
        ]
        return {"kind": "network", "layers": layers}


class Law:
    """Each has a dimension `d`, a bounding `box`, and a `mean`."""

    noun = "a law"


def read_range(value):
    if type(value) is dict:
        raise NotCovered("normal noise")
    low, high = each(value, rational, length=2)
    expect(low <= high, value, "the lower end first")
    return low, high


class Curve(Law):
    noun = "a curve"

    def __init__(self, fields, objects):
        self.network = fields.take("network", objects.get, Network)
        self.latent = fields.take("latent", each, read_range, length=self.network.inputs)
        self.d, self.free = self.network.outputs, sum(low < high for low, high in self.latent)
        afford(self.free, 1, "free input")

    def __str__(self):
        return f"the law of the output, at an input uniform on {written_box(self.latent)}, of {self.network}"

    def record(self):
        return {"kind": "pushforward", "network": digest(self.network.record()), "latent": [*map(texts, self.latent)]}

    @cached_property
    def families(self):
        return fold(self.network.layers, self.latent)

    @cached_property
    def box(self):
        ends = [[end for family in self.families for end in family.coordinate(i).extent()] for i in range(self.d)]
        return [(min(axis), max(axis)) for axis in ends]

    @cached_property
    def simplices(self):
        return maximal_form(self.segments())

    def mean(self, i):
        return [family.mass * family.coordinate(i).mean() for family in self.families]

    def segments(self):
        return segments_of(self.families, self.d)


def written_box(box):
    return " x ".join(f"[{low}, {high}]" for low, high in box)


def read_runs(value):
    with Fields(value) as fields:
        shape = fields.take("shape", each, integer, 1, least=1)
        weights = fields.take("weights", each, integer, least=1)
        lengths = fields.take("lengths", each, integer, 1, length=len(weights))
    expect(sum(lengths) == prod(shape), sum(lengths), f"lengths that add up to {prod(shape)}")
    afford(prod(shape), MOST_CELLS, "cells")
    return shape, [w for w, length in zip(reduced(weights), lengths, strict=True) for _ in range(length)]


class Histogram(Law):
    noun = "a histogram"

    def __init__(self, fields, _objects):
        self.shape, self.weights = fields.maybe("runs", read_runs) or fields.take("weights", read_masses)
        self.d, self.total = len(self.shape), sum(self.weights)
        self.unit_cube = [[Fraction(k, n) for k in range(n + 1)] for n in self.shape]
        self.edges = fields.maybe("edges", each, increasing, length=self.d) or self.unit_cube
        for edges, n in zip(self.edges, self.shape, strict=True):
            expect(len(edges) == n + 1, texts(edges), f"{n + 1} edges")
        self.box = [(edges[0], edges[-1]) for edges in self.edges]

    def __str__(self):
        return f"a histogram of {' x '.join(texts(self.shape))} cells on {written_box(self.box)}"

    def record(self):
        edges = {} if self.edges == self.unit_cube else {"edges": [*map(texts, self.edges)]}
        return {"kind": "histogram", "weights": written_masses(self.weights, self.shape), **edges}

    def boxes(self):
        """(mass, lowest corner, highest corner) of each cell that has mass."""
        sides = product(*(pairwise(edges) for edges in self.edges))
        table = zip(self.weights, sides, strict=True)
        return [(Fraction(w, self.total), *zip(*box, strict=True)) for w, box in table if w]

    def mean(self, i):
        return [mass * (a[i] + b[i]) / 2 for mass, a, b in self.boxes()]

    def segments(self):
        """On a line only."""
        return self.boxes()


def unpacked(value, code):
    text(value, "([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?", "Base64")
    data = base64.b64decode(value)
    expect(len(data) % 8 == 0, value, "eight bytes for each number")
    numbers = struct.unpack(f"<{len(data) // 8}{code}", data)
    expect(all(map(isfinite, numbers)), value, "finite numbers")
    return numbers


def packed(numbers):
    def hashed(code, values):
        return hashlib.sha256(struct.pack(f"<{len(values)}{code}", *values)).hexdigest()

    if all(abs(x) <= sys.float_info.max and float(x) == x for x in numbers):
        return hashed("d", [float(x) for x in numbers])
    numerators, denominator = over_one_denominator(numbers)
    if max(map(abs, numerators)) < 2**62:
        return [f"{denominator:x}", "int64", hashed("q", numerators)]
    return [f"{denominator:x}", [f"{x:x}" for x in numerators]]


class Points(Law):
    noun = "a point set"

    def __init__(self, fields, _objects):
        if "points" in fields:
            rows = fields.take("points", each, lambda row: tuple(each(row, rational, least=1)), least=1)
            require(len(set(map(len, rows))) == 1, "found points of different dimensions")
        else:
            d, denominator = fields.take("dimension", integer, 1), fields.take("denominator", whole, 1)
            if "numerators" in fields:
                flat = fields.take("numerators", each, whole)
            else:
                flat = (
                    fields.take("int64", unpacked, "q") if "int64" in fields else fields.take("float64", unpacked, "d")
                )
            require(flat and len(flat) % d == 0, f"found {len(flat)} coordinates, wanted a positive multiple of {d}")
            rows = [tuple(Fraction(x) / denominator for x in flat[i : i + d]) for i in range(0, len(flat), d)]
        self.hold(rows, reduced(fields.maybe("weights", each, weight, length=len(rows)) or [1] * len(rows)))

    def hold(self, rows, weights):
        self.rows, self.weights, self.total = rows, weights, sum(weights)
        self.d, self.box = len(rows[0]), box_around(rows)

    def __str__(self):
        return f"a law on a list of {len(self.rows):,} points in R^{self.d}"

    def record(self):
        weights = {"weights": written_masses(self.weights, [len(self.rows)])} if set(self.weights) != {1} else {}
        if len(self.rows) * self.d <= 1000:
            return {"kind": "points", "points": [*map(texts, self.rows)], **weights}
        return {"kind": "points", "dimension": self.d, "packed": packed([*chain(*self.rows)]), **weights}

    def mean(self, i):
        return [mass * a[i] for mass, a, _ in self.segments()]

    def segments(self):
        return [(Fraction(w, self.total), row, row) for w, row in zip(self.weights, self.rows, strict=True)]


class Grid(Points):
    def __init__(self, fields, _objects):
        self.shape, weights = fields.take("weights", read_masses)
        self.hold(list(product(*([(k + HALF) / n for k in range(n)] for n in self.shape))), weights)

    def __str__(self):
        return f"a law on the centres of {' x '.join(texts(self.shape))} equal cells of the unit cube"

    def record(self):
        return {"kind": "grid", "weights": written_masses(self.weights, self.shape)}


def ordered(laws, first, second):
    """Two laws in the order that a rule wants them."""
    for a, b in (laws, laws[::-1]):
        if isinstance(a, first) and isinstance(b, second):
            return a, b
    raise Rejected(f"the rule does not apply to {laws[0].noun} and {laws[1].noun}")


def negated(segments):
    return [(-mass, a, b) for mass, a, b in segments]


# Each rule below takes its objects, the fields of its witness and its quantity's options, and returns two bounds.

# ---- Sizes, and W1 from the means (README.md) ----


def depth(networks, _witness):
    return (len(networks[0].layers),) * 2


def width(networks, _witness):
    return (max(networks[0].inputs, *(len(layer.bias) for layer in networks[0].layers)),) * 2


def connectivity(networks, _witness):
    return (len(networks[0].numbers),) * 2


def reach(laws, ground):
    return norm([max(b - c, d - a) for (a, b), (c, d) in zip(laws[0].box, laws[1].box, strict=True)], ground, ceil)


def moments(laws, witness, ground):
    for side in ("first", "second"):
        if witness.maybe(side, mapping):
            raise NotCovered("a witness for a mean")
    differences = [laws[0].mean(i) + [-term for term in laws[1].mean(i)] for i in range(laws[0].d)]
    gaps = [max(total(terms, floor), -total(terms, ceil), ZERO) for terms in differences]
    return norm(gaps, ground, floor), reach(laws, ground)


# ---- W1 on a line (line.md) ----


def thinned(curve, spacing):
    """The segments of a curve with fewer translates, and a bound on its W1 distance from the curve."""
    families, charges = [], []
    for mass, p, q, steps in curve.families:
        fewer = []
        for r, m in steps:
            count = min(m, floor(m * abs(r[0]) / spacing) + 1)
            longer = r.times(Fraction(m, count))
            p = p.plus(r, (m - 1) * HALF).plus(longer, (1 - count) * HALF)
            fewer.append((longer, count))
            charges.append(mass * (abs(r[0]) + abs(longer[0])) / 4 * (count < m))
        families.append(Family(mass, p, q, fewer))
    return segments_of(families, 1), total(charges, ceil)


def line(laws, witness, ground):
    require(laws[0].d == 1, f"found laws in {laws[0].d} dimensions, wanted them on a line")
    witness.maybe("bits", integer, 8, 8192)  # F − G is piecewise linear here, so no root is irrational
    spacing = witness.maybe("spacing", positive)
    (first, a), (second, b) = (
        thinned(law, spacing) if spacing and isinstance(law, Curve) else (law.segments(), 0) for law in laws
    )
    terms = list(areas((mass, x, y) for mass, (x,), (y,) in first + negated(second)))
    return total(terms, floor) - a - b, total(terms, ceil) + a + b


# ---- Curves against histograms (curves.md) ----


def carry(parts, ceiling, diameter):
    return total(areas(parts, ceiling), ceil) + abs(sum(mass for mass, _, _ in parts)) * diameter * HALF


def columns(laws, _witness, ground):
    sigma = difference(*ordered(laws, Histogram, Histogram))
    *across, heights = sigma.edges
    diameter, n = norm([edges[-1] - edges[0] for edges in across], ground, ceil), len(heights) - 1
    lines = (zip(sigma.values[i : i + n], heights, heights[1:], strict=False) for i in range(0, len(sigma.values), n))
    return 0, total((carry(list(parts), heights[-1], diameter) for parts in lines), ceil) * sigma.unit


class Block:
    """A column or a cell of a histogram, and the strips into which it is cut."""

    def __init__(self, sides, count, falling):
        self.starts, self.deltas = [a for a, _ in sides], [(b - a) / count for a, b in sides]
        self.count, self.falling = count, falling
        self.cells = []  # (mass, bottom, top)

    def strides(self, r):
        return [2 * round(r[i] / (2 * delta)) for i, delta in enumerate(self.deltas)]

    def strip(self, family):
        """j on each axis, which is right wherever −δ ≤ v < δ."""
        strides, strip = [(self.strides(r), m) for r, m in family.steps], []
        for i, (start, delta) in enumerate(zip(self.starts, self.deltas, strict=True)):
            parity = (family.q[i] * family.q[i + 1] < 0) != self.falling[i]
            first = 2 * floor(((family.p[i] + family.q[i] / 2 - start) / delta - parity + HALF) / 2) + parity
            strip.append(Affine(Fraction(first), ZERO, [(w[i], m) for w, m in strides]))
        return strip

    def refine(self, family):
        """Parts of a family, unless its strips form a progression on each axis, all in the block or all outside."""
        taken = set()
        for i, (r, _) in sorted(enumerate(family.steps), key=lambda step: -step[1][1]):
            strides = self.strides(r)
            axes = {axis for axis, w in enumerate(strides) if w}
            if r[len(strides)] or len(axes) > 1 or axes & taken or max(map(abs, strides)) > 16:
                return family.listed(i)
            taken |= axes
        for i, (j, delta) in enumerate(zip(self.strip(family), self.deltas, strict=True)):
            v = self.offset(family, i, j)
            for f, level in ((v, -delta), (v, delta), (j, -HALF), (j, self.count - HALF)):
                if (shifted := f._replace(c=f.c - level)).straddles():
                    return family.cut(shifted)
        return None

    def offset(self, family, i, j):
        """v on axis i, for the strip j."""
        delta = self.deltas[i]
        x = family.coordinate(i, self.starts[i] + (j.c + HALF) * delta)
        return x._replace(steps=[(b - w * delta, m) for (b, m), (w, _) in zip(x.steps, j.steps, strict=True)])


class Ridge:
    """γ in one column: linear between the heights, and constant beyond them."""

    def __init__(self, block, heights, values):
        self.block, self.heights, self.values = block, heights, values

    def at(self, y):
        k, part = place_among(self.heights, y)
        return self.values[k] + part * (self.values[k + 1] - self.values[k])

    def stretches(self, bottom, top):
        """Where γ is linear, as y rises: from when to when, and γ as a function of that time."""
        (places,) = stretches(self.heights, [bottom, top])
        for a, b in pairwise(places):
            start, stop = self.at(a), self.at(b)
            yield (a - bottom) / (top - bottom), (b - bottom) / (top - bottom), Affine(start, stop - start, [])

    def gain(self, ground):
        (delta,), count = self.block.deltas, self.block.count
        slope = max(abs(rise / run) for rise, run in zip(widths(self.values), widths(self.heights), strict=True))
        terms = (
            mass * (stop - start) * (gamma.mean_square() / delta + delta / 4)
            for mass, *ends in self.block.cells
            for start, stop, gamma in self.stretches(*ends)
        )
        return total(terms, floor) * max(count - 2, 0) / count / norm([ONE, slope], DUAL[ground], ceil)

    def gaps(self, family, j):
        """The terms of ∫gap² over a family that is tracked."""
        sign, bottom, top = -1 if j.c % 2 else 1, family.p[1], family.p[1] + family.q[1]
        v = self.block.offset(family, 0, j)
        if top < bottom:
            bottom, top, v = top, bottom, v._replace(c=v.c + v.a, a=-v.a)
        for start, stop, gamma in self.stretches(bottom, top):
            gap = v._replace(c=v.c + start * v.a - sign * gamma.c, a=(stop - start) * v.a - sign * gamma.a)
            yield family.mass * (stop - start) * gap.mean_square()

    def loss(self, tracked):
        """For some families, each with its strip."""
        gaps = total((gap for family, j in tracked for gap in self.gaps(family, j)), ceil)
        return root(total((family.mass for family, _ in tracked), ceil) * gaps, ceil)


def own_ridge(block):
    """The ridge that follows a column's distribution function, or None if the column is empty."""
    below = list(accumulate((mass for mass, _, _ in block.cells), initial=ZERO))
    if not below[-1]:
        return None
    swing = block.deltas[0] * (-1 if block.falling[0] else 1)
    heights = [block.cells[0][1], *(top for _, _, top in block.cells)]
    return Ridge(block, heights, [swing * (mass / below[-1] - HALF) for mass in below])


def redraw(placed, ground):
    """The cost of drawing x afresh in its strip, for some (block, family, its strip on each axis)."""
    moves, squares = [], []
    for block, family, strip in placed:
        for i, (j, delta) in enumerate(zip(strip, block.deltas, strict=True)):
            square = block.offset(family, i, j).mean_square()
            moves.append(family.mass * (square / delta + delta / 4))
            squares.append(family.mass * (square + delta * delta / 12))
    return total(moves, ceil) if ground == "l1" else min(total(moves, ceil), root(total(squares, ceil), ceil))


def below_ridges(ridges, losses, astray, blocks, ground):
    """The lower bound of `strips` and `combs`."""
    charge = total(astray, ceil) * max(block.deltas[0] for block in blocks)
    return total((ridge.gain(ground) for ridge in ridges), floor) - total(losses, ceil) - charge


def read_blocks(witness, histogram):
    """The block of each cell, and whether ridges may be used."""
    require(histogram.d >= 2, "found laws on a line, wanted two dimensions or more")
    counts, n = witness.take("strips", each, whole, 1), histogram.shape[-1]
    expect(len(counts) in (1, len(histogram.weights)), len(counts), f"1 or {len(histogram.weights)} numbers of strips")
    height = n if len(counts) == 1 else 1
    last = len(histogram.weights) // height - 1
    falling = witness.maybe("falling", each, lambda row: set(each(row, integer, 0, last)), length=histogram.d - 1)
    blocks, boxes = {}, product(*(pairwise(edges) for edges in histogram.edges))
    for index, (cell, w, box) in enumerate(zip(cells(histogram.shape), histogram.weights, boxes, strict=True)):
        if index % height == 0:
            listed = [index // height in row for row in falling or [()] * (histogram.d - 1)]
            block = Block(box[:-1], counts[index % len(counts)], listed)
        block.cells.append((Fraction(w, histogram.total), *box[-1]))
        blocks[cell] = block
    return blocks, len(counts) == 1 and histogram.d == 2


def progression(j):
    """The strips that j runs through: (the least, the stride, their number)."""
    return int(j.extent()[0]), *next(((abs(w), m) for w, m in j.steps if w), (1, 1))


def overlaps(runs):
    """For some (start, stop, item): each stretch between two ends, as (its length, the items that cover it)."""
    ends, groups = sorted({end for run in runs for end in run[:2]}), defaultdict(list)
    for start, stop, item in runs:
        for i in range(bisect_left(ends, start), bisect_left(ends, stop)):
            groups[i].append(item)
    return [(ends[i + 1] - ends[i], group) for i, group in groups.items()]


def carry_strips(assigned, ceiling, diameter):
    """carry(σ), from some (a progression of strips on each axis, the parts in each of those strips)."""
    if not assigned[0][0]:
        return carry([part for _, parts in assigned for part in parts], ceiling, diameter)
    period, remainders = lcm(*(progressions[0][1] for progressions, _ in assigned)), defaultdict(list)
    for ((first, stride, count), *rest), parts in assigned:
        every = period // stride
        for k in range(min(count, every)):
            start, remainder = divmod(first + k * stride, period)
            remainders[remainder].append((start, start + ceil(Fraction(count - k, every)), (rest, parts)))
    alike = (group for runs in remainders.values() for group in overlaps(runs))
    return total((count * carry_strips(group, ceiling, diameter) for count, group in alike), ceil)


def by_block(curve, histogram, blocks):
    """The curve's families, cut so that each lies in one cell of the histogram, or beyond one."""

    def at_an_edge(family):
        for i, edges in enumerate(histogram.edges):
            low, high = family.coordinate(i).extent()
            crossed = edges[bisect_right(edges, low) : (bisect_left if family.q[i] else bisect_right)(edges, high)]
            if crossed:
                return family.cut(family.coordinate(i, crossed[len(crossed) // 2]))
        return None

    held = {block: [] for block in blocks.values()}
    for family in settled(curve.families, at_an_edge, MOST_SEGMENTS):
        middle = [family.p[i] + family.q[i] / 2 for i in range(curve.d)]
        cell = [place_among(edges, x)[0] for edges, x in zip(histogram.edges, middle, strict=True)]
        held[blocks[tuple(cell)]].append(family)
    return held


def strips(laws, witness, ground):
    curve, histogram = ordered(laws, Curve, Histogram)
    (blocks, with_ridges), y = read_blocks(witness, histogram), curve.d - 1
    held, frame = by_block(curve, histogram, blocks), [set(ends) for ends in histogram.box[:y]]
    placed, sigmas, ridges, losses, astray = [], [], [], [], []
    for block, families in held.items():
        ridge, tracked, sigma = with_ridges and own_ridge(block), [], defaultdict(list)
        sigma[((0, 1, block.count),) * y] = [(-mass / block.count**y, a, b) for mass, a, b in block.cells]
        for family in settled(families, block.refine, MOST_SEGMENTS):
            strip = block.strip(family)
            placed.append((block, family, strip))
            runs = tuple(map(progression, strip))
            sigma[runs].append((family.mass / prod(n for _, _, n in runs), family.p[y], family.p[y] + family.q[y]))
            if ridge and family.q[y] and 0 <= strip[0].c < block.count:
                tracked.append((family, strip[0]))
            else:
                astray.append(family.mass)
        for runs in sigma:
            for ends, start, delta, (first, stride, n) in zip(frame, block.starts, block.deltas, runs, strict=True):
                ends |= {start + first * delta, start + (first + stride * (n - 1) + 1) * delta}
        sigmas.append(list(sigma.items()))
        if ridge:
            ridges.append(ridge)
            losses.append(ridge.loss(tracked))
    ceiling = max(curve.box[y][1], histogram.box[y][1])
    diameter = norm([max(ends) - min(ends) for ends in frame], ground, ceil)
    carried = total((carry_strips(sigma, ceiling, diameter) for sigma in sigmas), ceil)
    return below_ridges(ridges, losses, astray, held, ground), redraw(placed, ground) + carried


Comb = namedtuple("Comb", "block strip families")
Teeth = namedtuple("Teeth", "left delta stride number")


def read_comb_step(value, d):
    with Fields(value) as fields:
        by, count = fields.take("by", each, rational, length=d), fields.take("count", whole, 2)
        expect(by[-1] == 0, texts(by), "a step that leaves y alone")
        return sparse(by), count, fields.take("axis", integer, 0, d - 2), fields.take("stride", integer, -8, 8)


def read_comb(value, blocks, d):
    with Fields(value) as fields:
        mass, times = fields.take("mass", positive), fields.take("times", increasing)
        path = fields.take("path", each, lambda row: each(row, rational, length=len(times)), length=d)
        steps, first = fields.take("steps", each, read_comb_step, d), fields.take("first", each, whole, length=d - 1)
        block = blocks[fields.take("block", integer, 0, len(blocks) - 1)]
    expect((times[0], times[-1]) == (0, 1), texts(times), "times from 0 to 1")
    rises = widths(path[-1])
    expect(min(rises) > 0 or not any(rises), texts(path[-1]), "a y that rises strictly or is constant")
    axes = [axis for _, _, axis, stride in steps if stride]
    require(len(set(axes)) == len(axes), "two steps have a stride on one axis")
    strip = [Affine(Fraction(j), ZERO, [(w * (axis == i), m) for _, m, axis, w in steps]) for i, j in enumerate(first)]
    ends = pairwise(map(sparse, zip(*path, strict=True)))
    families = [
        Family(mass * time, a, b.plus(a, -1), [step[:2] for step in steps])
        for time, (a, b) in zip(widths(times), ends, strict=True)
    ]
    return Comb(block, strip, families)


def read_ridge(value, blocks):
    with Fields(value) as fields:
        block, heights = blocks[fields.take("block", integer, 0, len(blocks) - 1)], fields.take("heights", increasing)
        values = fields.take("values", each, rational, length=len(heights))
    expect(max(map(abs, values)) <= block.deltas[0] / 2, texts(values), f"values within {block.deltas[0] / 2} of 0")
    return Ridge(block, heights, values)


def changes(parts):
    """A measure in y, in a form that depends on the measure alone."""
    return maximal_form((mass, (a,), (b,)) for mass, a, b in parts)


def solid(combs, axis):
    """Steps 1 and 2 of `combs`, for some (teeth, parts in y). Gives the new combs, and the costs of stretching."""

    def replaced(teeth, left, delta, stride, number):
        return (*teeth[:axis], Teeth(left, delta, stride if number > 1 else 1, number), *teeth[axis + 1 :])

    groups, cut = defaultdict(list), defaultdict(list)
    for teeth, parts in combs:
        _, delta, stride, number = teeth[axis]
        groups[teeth[:axis], teeth[axis + 1 :], delta, stride if number > 1 else 2].append((teeth, parts))
    for (_, _, delta, stride), group in groups.items():
        least = min(teeth[axis].left for teeth, _ in group)
        starts = [(teeth[axis].left - least) // (stride * delta) for teeth, _ in group]
        runs = [(start, start + teeth[axis].number) for start, (teeth, _) in zip(starts, group, strict=True)]
        for run, (teeth, parts), places in zip(runs, group, crossings(runs), strict=True):
            for a, b in pairwise(places):
                key = replaced(teeth, teeth[axis].left + (a - run[0]) * stride * delta, delta, stride, b - a)
                cut[key] += [(mass * (b - a) / span(run), *ends) for mass, *ends in parts]
    result, costs = [], []
    for teeth in sorted(cut):
        if teeth in cut:
            (left, delta, stride, number), parts = teeth[axis], cut.pop(teeth)
            shifts = [replaced(teeth, left + k * delta, delta, stride, number) for k in range(1, stride)]
            if all(shift in cut and changes(cut[shift]) == changes(parts) for shift in shifts):
                parts = parts + [part for shift in shifts for part in cut.pop(shift)]
            else:
                costs.append(sum(mass for mass, _, _ in parts) * (stride - 1) * delta / 2)
            result.append((replaced(teeth, left, stride * number * delta, 1, 1), parts))
    return result, costs


def crossings(runs):
    """For each (start, stop): its ends, with those of the others that lie between them."""
    ends = sorted({end for run in runs for end in run})
    return [stretches(ends, run)[0] for run in runs]


def carry_boxes(boxes, ceiling, diameter):
    """carry(σ), from some (the sides of a box in x, parts in y whose mass is spread over that box)."""
    if not boxes[0][0]:
        return carry([part for _, parts in boxes for part in parts], ceiling, diameter)
    runs = [(a, b, (rest, [(mass / (b - a), *ends) for mass, *ends in parts])) for ((a, b), *rest), parts in boxes]
    return total((length * carry_boxes(group, ceiling, diameter) for length, group in overlaps(runs)), ceil)


def combs(laws, witness, ground):
    curve, histogram = ordered(laws, Curve, Histogram)
    require("falling" not in witness, "the field falling belongs to the rule strips")
    blocks, with_ridges = read_blocks(witness, histogram)
    blocks, y = list(dict.fromkeys(blocks.values())), curve.d - 1
    written = witness.take("combs", each, read_comb, blocks, curve.d)
    placed = [(comb.block, family, comb.strip) for comb in written for family in comb.families]
    require(one_law(curve.families, [family for _, family, _ in placed], curve.d), "the combs are not the curve's law")

    toothed, stretching = [], []
    for block, strip, families in written:
        axes = zip(block.starts, block.deltas, map(progression, strip), strict=True)
        teeth = tuple(Teeth(start + first * delta, delta, stride, n) for start, delta, (first, stride, n) in axes)
        toothed.append((teeth, [(mass, p[y], p[y] + q[y]) for mass, p, q, _ in families]))
    for axis in range(y):
        toothed, costs = solid(toothed, axis)
        stretching += costs
    boxes = [([(left, left + delta) for left, delta, _, _ in teeth], parts) for teeth, parts in toothed]
    boxes += [(list(zip(a[:y], b[:y], strict=True)), [(-mass, a[y], b[y])]) for mass, a, b in histogram.boxes()]
    frame = box_around(
        ends for sides in [histogram.box[:y], *(box for box, _ in boxes)] for ends in zip(*sides, strict=True)
    )
    carried = carry_boxes(boxes, max(curve.box[y][1], histogram.box[y][1]), norm([*map(span, frame)], ground, ceil))

    listed = (witness.maybe("ridges", each, read_ridge, blocks) if with_ridges else None) or []
    ridges, losses, astray = {ridge.block: ridge for ridge in listed}, [], []
    require(len(ridges) == len(listed), "a block has two ridges")
    for block, (j, *_), families in written:
        (low, high), one_parity = j.extent(), all(w % 2 == 0 for w, _ in j.steps)
        if block in ridges and families[0].q[y] and one_parity and low >= 0 and high < block.count:
            losses.append(ridges[block].loss([(family, j) for family in families]))
        else:
            astray += [family.mass for family in families]
    lower = below_ridges(listed, losses, astray, blocks, ground)
    return lower, redraw(placed, ground) + total(stretching, ceil) + carried


def tube(laws, witness, ground):
    curve, histogram = ordered(laws, Curve, Histogram)
    level, radius = witness.take("level", rational, 0), witness.take("radius", rational, 0)
    length, d = witness.take("length", rational), curve.d
    lengths = (sum(map(abs, q.values())) * prod(m for _, m in steps) for _, _, q, steps in curve.families)
    found = total(lengths, ceil)
    if found > length and translates_in(curve.families) <= MOST_FAMILIES:
        found = total((abs(y - x) for _, a, b in curve.simplices for x, y in zip(a, b, strict=True)), ceil)
    require(found <= length, f"found a curve of length {shown(found)}, wanted at most {shown(length)}")
    excess = (mass - level * prod(map(span, zip(a, b, strict=True))) for mass, a, b in histogram.boxes())
    swept = (2 * radius) ** (d + 1) / (2 * d + 2) + length * (2 * radius) ** d / (2 * d)
    return radius * (1 - total((x for x in excess if x > 0), ceil)) - level * swept, reach(laws, ground)


# ---- Flux, potential, spline and raster (flux.md) ----


class Table(namedtuple("Table", "values unit edges")):
    """A signed measure, even on each cell of a grid. Its masses are values·unit, in row-major order."""

    def weighed(self, rows, edges=None):
        """Replace the first axis by `rows`, and move it to the end. A row adds up factor·(the mass from a to b)."""
        old, size = self.edges[0], len(self.values) // (len(self.edges[0]) - 1)
        slabs = (self.values[i : i + size] for i in range(0, len(self.values), size))
        below = list(accumulate(slabs, added, initial=[0] * size))
        factors = [defaultdict(Fraction) for _ in rows]  # of the mass below each old edge
        for row, factor_of in zip(rows, factors, strict=True):
            for factor, x in chain.from_iterable(((-factor, a), (factor, b)) for factor, a, b in row):
                k, part = place_among(old, x)
                factor_of[k] += factor * (1 - part)
                factor_of[k + 1] += factor * part
        denominator = lcm(*(factor.denominator for factor_of in factors for factor in factor_of.values()))
        afford(len(rows) * size, MOST_CELLS, "cells")
        result = []
        for factor_of in factors:
            slab = [0] * size
            for k, factor in factor_of.items():
                slab = added(slab, below[k], int(factor * denominator)) if factor else slab
            result.append(slab)
        values = list(chain.from_iterable(zip(*result, strict=True)))
        return Table(values, self.unit / denominator, [*self.edges[1:], edges or range(len(rows) + 1)])

    def binned(self, edges):
        return self.weighed([[(1, a, b)] for a, b in pairwise(edges)], edges)

    def size(self):
        return sum(map(abs, self.values)) * self.unit


def added(first, second, factor=1):
    return [x + factor * y for x, y in zip(first, second, strict=True)]


def difference(first, second):
    """σ, on the common refinement of two histograms."""
    a, b = (Table(law.weights, Fraction(1, law.total), law.edges) for law in (first, second))
    for ours, theirs in zip(first.edges, second.edges, strict=True):
        edges = sorted({*ours, *theirs})
        a, b = a.binned(edges), b.binned(edges)
    (x, y), denominator = over_one_denominator([a.unit, b.unit])
    return Table(added([x * value for value in a.values], b.values, -y), Fraction(1, denominator), a.edges)


def read_grid(witness, sigma):
    grid = witness.take("edges", each, increasing, length=len(sigma.edges))
    afford(prod(map(len, grid)), MOST_CELLS, "cells")
    shape = [len(edges) - 1 for edges in sigma.edges]
    for i, (edges, ours) in enumerate(zip(sigma.edges, grid, strict=True)):
        used = {k for k, value in zip(along(range(shape[i]), shape, i), sigma.values, strict=True) if value}
        if used:
            low, high = edges[min(used)], edges[max(used) + 1]
            complaint = f"found a grid from {ours[0]} to {ours[-1]} on axis {i}, wanted it to cover [{low}, {high}]"
            require(ours[0] <= low and high <= ours[-1], complaint)
    return grid


def along(values, shape, i):
    """The table of that shape in which an entry is values[its index on axis i]."""
    size = prod(shape[i + 1 :])
    return [value for value in values for _ in range(size)] * prod(shape[:i])


def on_either_side(inner, shape, i):
    """From values between neighbours on axis i: those before and after each entry of a table, with 0 at the ends."""
    size, before, after = prod(shape[i + 1 :]), [], []
    length = (shape[i] - 1) * size
    for k in range(prod(shape[:i])):
        block = inner[k * length : (k + 1) * length]
        before += [0] * size + block
        after += block + [0] * size
    return before, after


def evened_out(sigma, grid):
    """σ on the grid, and the cost of getting it there."""
    cost = ZERO
    for edges in grid:
        trapezoids = []
        for places in stretches(sigma.edges[0], edges):
            a, b = places[0], places[-1]
            for before, x, after in zip(places, places[1:], places[2:], strict=False):
                weight = (after - before) / 2
                trapezoids.append([(weight, a, x), (-weight * (x - a) / (b - a), a, b)])
        cost += sigma.weighed(trapezoids).size()
        sigma = sigma.binned(edges)
    return sigma, cost


def cell_cost(faces, ground):
    """A bound on ∫‖m‖ over a cell, from whole numbers (a, b) for each axis, rounded up."""
    if ground == "l2":  # on each half of each axis, with every number doubled
        halves = product(*(((2 * a, a + b), (a + b, 2 * b)) for a, b in faces))
        roots = sum(whole_root((sum(a * a + a * b + b * b for a, b in half) + 2) // 3, ceil) for half in halves)
        return -(-roots // 2 ** (len(faces) + 1))
    if ground == "l1":
        return sum(ceil(mean_size(a, b)) for a, b in faces)
    return -(-sum(max(map(abs, corner)) for corner in product(*faces)) // 2 ** len(faces))


def undelivered(values, grid):
    cost = ZERO
    for edges in grid:
        size = len(values) // (len(edges) - 1)
        *crossing, values = accumulate((values[i : i + size] for i in range(0, len(values), size)), added)
        cost += sum(sum(map(abs, slab)) * (edges[k + 2] - edges[k]) / 2 for k, slab in enumerate(crossing))
    return cost


def grid_difference(laws):
    require(laws[0].d <= 5, f"found {laws[0].d} dimensions, wanted at most 5")
    return difference(*ordered(laws, Histogram, Histogram))


def flux(laws, witness, ground):
    sigma = grid_difference(laws)
    if not any(sigma.values) and "edges" not in witness:
        return 0, 0
    grid, exponent = read_grid(witness, sigma), witness.take("exponent", integer)
    shape = [len(edges) - 1 for edges in grid]
    starts = list(accumulate((prod(shape) // n * (n - 1) for n in shape), initial=0))
    entries = witness.take("flux", each, integer, -(2**29), 2**29, length=starts[-1])
    if not any(sigma.values):
        return 0, 0
    afford(exponent, 2**18, "bits in the unit of a flux")
    unit = Fraction(1, 2**exponent)
    sigma, evening = evened_out(sigma, grid)

    scale = lcm(*(x.denominator for edges in grid for x in edges)) << 64
    outflow, faces = [0] * prod(shape), []
    for i, (start, stop) in enumerate(pairwise(starts)):
        before, after = on_either_side(entries[start:stop], shape, i)
        outflow = added(added(outflow, after), before, -1)
        sides = along([int(h * scale) for h in widths(grid[i])], shape, i)
        faces.append([(a * h, b * h) for a, b, h in zip(before, after, sides, strict=True)])
    moving = sum(cell_cost(cell, ground) for cell in zip(*faces, strict=True)) * unit / scale

    (x, y), denominator = over_one_denominator([sigma.unit, unit])
    masses = [x * value for value in sigma.values]
    return 0, evening + moving + min(undelivered(added(masses, outflow, sign), grid) for sign in (y, -y)) / denominator


def steepest(heights, grid, ground):
    """The largest gradient at a corner of a cell. At a node, each axis takes the steeper side on its own."""
    shape, slopes = [len(edges) for edges in grid], []
    scale = lcm(*(h.numerator for edges in grid for h in widths(edges)))
    for i, edges in enumerate(grid):
        size = prod(shape[i + 1 :])
        inverses = along([int(scale / h) for h in widths(edges)] + [0], shape, i)  # no cell lies after the last node
        after = [abs(b - a) * k for a, b, k in zip(heights, heights[size:] + [0] * size, inverses, strict=True)]
        slopes.append(map(max, after, [0] * size + after))
    return largest_norm(slopes, ground, scale)


def largest_norm(slopes, ground, scale):
    """Of some gradients, in the dual norm. `slopes` has a list for each axis, of sizes times `scale`."""
    order = (lambda slope: dot(slope, slope)) if ground == "l2" else (max if ground == "l1" else sum)
    return Fraction(norm(max(zip(*slopes, strict=True), key=order), DUAL[ground], ceil), scale)


def potential(laws, witness, ground):
    sigma = grid_difference(laws)
    grid = read_grid(witness, sigma)
    heights = witness.take("potential", each, integer, -(2**30), 2**30, length=prod(map(len, grid)))
    if not any(sigma.values):
        return 0, 0
    for edges in grid:  # share each mass between the nodes on either side
        nodes = [[] for _ in edges]
        for k, places in enumerate(stretches(sigma.edges[0], edges)):
            for a, b in pairwise(places):
                part = ((a + b) / 2 - places[0]) / (places[-1] - places[0])
                nodes[k].append((1 - part, a, b))
                nodes[k + 1].append((part, a, b))
        sigma = sigma.weighed(nodes)
    integral = dot(heights, sigma.values) * sigma.unit
    slope = steepest(heights, grid, ground)
    return abs(integral) / slope if slope else 0, reach(laws, ground)


def bezier_rows(edges):
    """For each cell, a spline's three Bernstein coefficients, as weights on its coefficients k, k + 1 and k + 2."""
    h = widths(edges)
    for before, own, after in zip([h[0], *h], h, [*h[1:], h[-1]], strict=False):
        left, right = own / (before + own), own / (own + after)
        yield (left, 1 - left, 0), (0, 1, 0), (0, 1 - right, right)


def spline_slope(heights, grid, ground):
    """The largest Bernstein coefficient of the gradient. Neighbouring cells agree on those that they share."""
    entries, scales = [], []
    for i in range(len(grid)):
        values, scale = heights, 1
        for j, edges in enumerate(grid):
            rows = []
            for k, ((p, q, r), h) in enumerate(zip(bezier_rows(edges), widths(edges), strict=True)):
                if i == j:  # the derivative, written with degree 2
                    steps = ((p, q, 2 / h), (p, r, 1 / h), (q, r, 2 / h))
                    p, q, r = ([(y - x) * factor for x, y in zip(a, b, strict=True)] for a, b, factor in steps)
                rows += [(k, row) for row in ((p, q, r) if k == 0 else (q, r))]
            unit, size = (
                lcm(*(Fraction(x).denominator for _, row in rows for x in row)),
                len(values) // (len(edges) + 1),
            )
            afford(len(rows) * size, MOST_CELLS, "cells")
            slabs = []
            for k, row in rows:
                a, b, c = (int(x * unit) for x in row)
                threes = zip(*(values[n * size : (n + 1) * size] for n in range(k, k + 3)), strict=True)
                slabs.append([a * x + b * y + c * z for x, y, z in threes])
            values, scale = list(chain.from_iterable(zip(*slabs, strict=True))), scale * unit
        entries.append(values)
        scales.append(scale)
    common = lcm(*scales)
    slopes = ([abs(x) * (common // scale) for x in values] for values, scale in zip(entries, scales, strict=True))
    return largest_norm(slopes, ground, common)


def spline(laws, witness, ground):
    sigma = grid_difference(laws)
    grid = read_grid(witness, sigma)
    heights = witness.take("potential", each, integer, -(2**30), 2**30, length=prod(len(edges) + 1 for edges in grid))
    if not any(sigma.values):
        return 0, 0
    for edges in grid:  # Simpson's rule is exact for a quadratic
        shares = [[] for _ in range(len(edges) + 1)]
        for k, (places, rows) in enumerate(zip(stretches(sigma.edges[0], edges), bezier_rows(edges), strict=True)):
            for a, b in pairwise(places):
                points = [(x - places[0]) / (places[-1] - places[0]) for x in (a, b, *[(a + b) / 2] * 4)]
                means = [sum(u**n * (1 - u) ** (2 - n) for u in points) * (1 + n % 2) / 6 for n in range(3)]
                for n, weights in enumerate(zip(*rows, strict=True)):
                    shares[k + n].append((dot(means, weights), a, b))
        sigma = sigma.weighed(shares)
    integral = dot(heights, sigma.values) * sigma.unit
    slope = spline_slope(heights, grid, ground)
    return abs(integral) / slope if slope else 0, reach(laws, ground)


def read_simplices(witness, curve):
    """See plans.md, "The simplices of a law"."""
    rows = witness.maybe("segments", each, lambda row: each(row, rational, length=1 + 2 * curve.d))
    if rows is None:
        return curve.simplices
    segments = [(row[0], tuple(row[1 : 1 + curve.d]), tuple(row[1 + curve.d :])) for row in rows]
    require(all(mass > 0 for mass, _, _ in segments), "found a segment whose mass is not positive")
    require(maximal_form(segments) == curve.simplices, "the mixture of the segments is not the law of the curve")
    return segments


STEPS, TIME = 2**18, 2**30


def drawn(start, stop):
    """The parts (cell, A, B) of a segment whose ends are given in steps. The last coordinate is the time."""
    parts = [((), [*start, 0], [*stop, TIME])]
    for i in range(len(start)):
        uncut, parts = parts, []
        for cell, a, b in uncut:
            for k in range(min(a[i], b[i]) // STEPS, max(a[i], b[i]) // STEPS + 1):
                ends = [a, b]
                if a[i] != b[i]:
                    places = [min(max(end[i], k * STEPS), (k + 1) * STEPS) - a[i] for end in ends]
                    ends = [[u + (v - u) * x // (b[i] - a[i]) for u, v in zip(a, b, strict=True)] for x in places]
                parts.append(((*cell, k), *ends))
    return parts


def raster(laws, witness, ground):
    curve, histogram = ordered(laws, Curve, Histogram)
    d, sides = curve.d, [span(edges[:2]) for edges in histogram.edges]
    require(d <= 5 and max(histogram.shape) <= 4096, "wanted at most 5 dimensions, and 4,096 cells along each")
    require(all(len(set(widths(edges))) == 1 for edges in histogram.edges), "found unequal cells, wanted equal ones")
    holds = all(a <= low and high <= b for (a, b), (low, high) in zip(histogram.box, curve.box, strict=True))
    require(holds, "the curve leaves the box of the histogram")

    def in_steps(vertex):
        places = zip(vertex, histogram.box, sides, strict=True)
        return [(x - low) * STEPS // side - (x == high) for x, (low, high), side in places]

    # Masses are rounded down to whole units. What that loses is charged as if it lay in the worst place.
    units, masses, squares = TIME << 128, defaultdict(int), [0] * d
    for mass, *ends in read_simplices(witness, curve):
        per_time = floor(mass * units / TIME)
        for cell, start, stop in drawn(*map(in_steps, ends)):
            share = per_time * (stop[d] - start[d])
            masses[cell] += share
            for i, k in enumerate(cell):
                a, b = (end[i] - k * STEPS - STEPS // 2 for end in (start, stop))
                squares[i] += share * (a * a + a * b + b * b)
    lost = 1 - Fraction(sum(masses.values()), units)
    squares = [Fraction(1, 12) + Fraction(square, 3 * STEPS**2 * units) + lost / 4 for square in squares]
    moves = [side * root(square, ceil) for side, square in zip(sides, squares, strict=True)]
    table = zip(cells(histogram.shape), histogram.weights, strict=True)
    astray = Fraction(sum(abs(masses.get(cell, 0) * histogram.total - w * units) for cell, w in table), units)
    drawing = norm(moves, "l1" if ground == "l1" else "l2", ceil)
    delivering = sum(map(span, histogram.box)) * (astray / histogram.total + lost) / 2
    return 0, drawing + delivering + (2 * d + 3) * sum(sides) / STEPS


# ---- Plans and potentials (plans.md) ----


def read_shipments(witness, sources, sinks):
    starts = witness.take("from", each, integer, 0, sources - 1)
    ends = witness.take("to", each, integer, 0, sinks - 1, length=len(starts))
    return list(zip(starts, ends, witness.take("masses", each, whole, 0, length=len(starts)), strict=True))


class Potential:
    """φ(x), the least of height + ‖x − apex‖ over some cones, on a lattice."""

    def __init__(self, witness, points, highest, ground):
        apexes = witness.take("apexes", each, integer, 0, len(points) - 1, least=1)
        require(len(apexes) <= len(points), f"found {len(apexes)} apexes, wanted at most {len(points)}")
        heights = [min(height, highest) for height in witness.take("heights", each, whole, 0, length=len(apexes))]
        self.cones = [(height, points[k]) for height, k in zip(heights, apexes, strict=True)]
        self.points, self.ground, self.heights = points, ground, dict(zip(apexes, heights, strict=True))

    def near(self, balls, cones=None):
        """For each ball (key, centre, radius): its key, ⌊φ(centre)⌋, and the cones that may be lowest somewhere in it.

        The triangle inequality rules cones out for a group of balls at once; then the group is halved."""
        if not balls:
            return
        box, cones = box_around(centre for _, centre, _ in balls), cones or self.cones
        centre = [(low + high) // 2 for low, high in box]
        radius = whole_distance(centre, [high for _, high in box], self.ground, ceil) + max(r for _, _, r in balls)
        values = [height + whole_distance(centre, apex, self.ground, floor) for height, apex in cones]
        least = min(values)
        cones = [cone for cone, value in zip(cones, values, strict=True) if value <= least + 2 * radius]
        if len(balls) == 1:
            yield balls[0][0], least, cones
            return
        axis = max(range(len(box)), key=lambda i: span(box[i]))
        balls = sorted(balls, key=lambda ball: ball[1][axis])
        yield from self.near(balls[: len(balls) // 2], cones)
        yield from self.near(balls[len(balls) // 2 :], cones)

    def floors(self, indices):
        return {k: value for k, value, _ in self.near([(k, self.points[k], 0) for k in indices])}

    def ceilings(self, indices):
        others = self.floors(k for k in indices if k not in self.heights)
        return {k: others[k] + (self.ground == "l2") if k in others else self.heights[k] for k in indices}


def plan(laws, witness, ground):
    first, second = ordered(laws, Points, Points)
    common, excess = lcm(first.total, second.total), defaultdict(int)
    for law, sign in ((first, 1), (second, -1)):
        for row, w in zip(law.rows, law.weights, strict=True):
            excess[row] += sign * w * common // law.total
    rows = sorted(excess)
    masses = [excess[row] for row in rows]
    if next(filter(None, masses), 0) < 0:
        masses = [-m for m in masses]
    box, d, precision = box_around(rows), first.d, witness.take("precision", integer, 0, 4096)
    flat, denominator = over_one_denominator([x - low for row in rows for x, (low, _) in zip(row, box, strict=True)])
    points = [[x << precision for x in flat[i : i + d]] for i in range(0, len(flat), d)]
    diagonal = [high for _, high in box_around(points)]

    rest, upper = list(masses), 0
    for start, end, mass in read_shipments(witness, len(points), len(points)):
        upper += mass * whole_distance(points[start], points[end], ground, ceil)
        rest[start] -= mass
        rest[end] += mass
    upper += norm(diagonal, ground, ceil, whole_root) * sum(map(abs, rest)) * HALF
    phi = Potential(witness, points, d * max(diagonal), ground)
    values = phi.floors(k for k, m in enumerate(masses) if m > 0)
    values |= phi.ceilings([k for k, m in enumerate(masses) if m < 0])
    unit = Fraction(1, common * denominator << precision)
    return sum(masses[k] * value for k, value in values.items()) * unit, upper * unit


FINE, MASS, SLOPE = 20, 60, 28  # bits


def halved(parts, rounds, boxes):
    """Pieces (mass, a, b) after the rounds. A box runs from corner a to corner b, and a segment from end to end."""
    for number, record in enumerate(rounds):
        with inside(f"rounds[{number}]"), Fields(record) as fields:
            indices = fields.take("halve", increasing, integer, 0, len(parts) - 1, least=0)
            axes = fields.take("across", each, integer, 0, len(parts[0][1]) - 1 if boxes else 0, length=len(indices))
        for index, axis in zip(indices, axes, strict=True):
            mass, a, b = parts[index]
            start, stop = list(a), list(b)
            for i in [axis] if boxes else range(len(a)):
                start[i] = stop[i] = (a[i] + b[i]) // 2
            parts[index] = (mass // 2, a, stop)
            parts.append((mass // 2, start, b))
    return parts


class Piece:
    """A box or a segment, in whole units."""

    def __init__(self, mass, a, b, is_box, nodes, ground):
        self.mass, self.ground = mass, ground
        low, high = [x >> FINE for x in a], [x >> FINE for x in b]
        self.corners = list(product(*zip(low, high, strict=True))) if is_box else [low, high]
        self.centre = [(x + y) // 2 for x, y in zip(low, high, strict=True)]
        self.nodes = [(1, corner) for corner in self.corners]
        if nodes == "halves":
            axes = [(x >> FINE, (x + y) >> FINE + 1, y >> FINE) for x, y in zip(a, b, strict=True)]
            self.nodes = list(zip(map(prod, product((1, 2, 1), repeat=len(a))), product(*axes), strict=True))
        self.radius = max(whole_distance(node, self.centre, ground, ceil) for _, node in self.nodes)
        self.variance = sum(-(-self.square(v) // (3 * len(self.corners))) for v in self.corners)

    def square(self, point):
        return sum((x - c) ** 2 for x, c in zip(point, self.centre, strict=True))

    def cost(self, point):
        if self.ground == "l2":
            return whole_root(self.square(point) + self.variance, ceil) + len(point)
        return -(-sum(whole_distance(v, point, self.ground, ceil) for v in self.corners) // len(self.corners))

    def level(self, cones):
        """At most the mean of φ, as each cone lies above a plane."""
        planes = []
        for height, apex in cones:
            u = added(self.centre, apex, -1)
            if self.ground == "l2":
                length = max(norm(u, "l2", ceil, whole_root), 1)
                sizes = [(abs(x) << SLOPE) // length for x in u]
            else:
                largest = max(range(len(u)), key=lambda i: abs(u[i]))
                sizes = [(self.ground == "l1" or i == largest) << SLOPE for i in range(len(u))]
            slope = [size * ((x > 0) - (x < 0)) for size, x in zip(sizes, u, strict=True)]
            planes.append((height + (dot(slope, u) >> SLOPE), slope))
        offsets = [(w, added(node, self.centre, -1)) for w, node in self.nodes]
        values = (w * min(height + (dot(slope, x) >> SLOPE) for height, slope in planes) for w, x in offsets)
        return sum(values) // sum(w for w, _ in offsets)


def pieces(laws, witness, ground):
    law, atoms = ordered(laws, (Histogram, Curve), Points)
    boxes, d = isinstance(law, Histogram), law.d
    box = [(min(a, c), max(b, e)) for (a, b), (c, e) in zip(law.box, atoms.box, strict=True)]
    side = 2 ** ((52 - d.bit_length()) // 2) - 1
    scale = side / (max(map(span, box)) or ONE)

    def rounded(point, bits):
        return [floor((x - low) * scale * 2**bits) for x, (low, _) in zip(point, box, strict=True)]

    first = law.boxes() if boxes else read_simplices(witness, law)
    first = [(floor(mass * 2**MASS), rounded(a, FINE), rounded(b, FINE)) for mass, a, b in first]
    rounds = witness.take("rounds", each)
    require(len(rounds) <= 1000, f"found {len(rounds)} rounds, wanted at most 1000")
    nodes = witness.take("nodes", word, "corners", *["halves"] * boxes)
    parts = [Piece(*part, boxes, nodes, ground) for part in halved(first, rounds, boxes)]
    points = [rounded(row, 0) for row in atoms.rows]

    supply, demand = [part.mass for part in parts], [(w << MASS) // atoms.total for w in atoms.weights]
    lost, cost = 2 * 2**MASS - sum(supply) - sum(demand), 0
    for start, end, mass in read_shipments(witness, len(parts), len(points)):
        cost += mass * parts[start].cost(points[end])
        supply[start] -= mass
        demand[end] -= mass
    upper = (cost + d * side * (lost + sum(map(abs, supply + demand))) * HALF) / 2**MASS

    phi = Potential(witness, points, d * side, ground)
    near = phi.near([(part, part.centre, part.radius) for part in parts])
    lower = Fraction(sum(part.mass * part.level(cones) for part, _, cones in near), 2**MASS)
    lower -= Fraction(sum(atoms.weights[k] * top for k, top in phi.ceilings(range(len(points))).items()), atoms.total)
    return (lower - 3 * d) / scale, (upper + 3 * d) / scale


# ---- Two networks under one noise (regions.md) ----


def deepened(layers, count):
    """The same function in `count` layers, which are more, with each output y carried as ρ(y) − ρ(−y)."""
    *hidden, last = layers
    n = len(last.bias)
    entries = last.entries + [(n + i, j, -x) for i, j, x in last.entries]
    copy = Layer(2 * n, [(i, i, ONE) for i in range(2 * n)], [ZERO] * (2 * n))
    join = Layer(2 * n, [(i % n, i, ONE if i < n else -ONE) for i in range(2 * n)], [ZERO] * n)
    both = Layer(last.inputs, entries, last.bias + [-b for b in last.bias])
    return [*hidden, both, *[copy] * (count - len(layers) - 1), join]


def subtracted(f, g):
    """The layers of f − g."""
    count, layers = max(len(f.layers), len(g.layers)) + 1, []
    for k, (a, b) in enumerate(zip(deepened(f.layers, count), deepened(g.layers, count), strict=True)):
        right, (down, sign) = a.inputs * (k > 0), (len(a.bias), 1) if k < count - 1 else (0, -1)
        entries = a.entries + [(down + i, right + j, sign * x) for i, j, x in b.entries]
        layers.append(Layer(right + b.inputs, entries, a.bias + b.bias if down else a.bias))
    return layers


def shared_noise(laws, _witness, ground):
    f, g = ordered(laws, Curve, Curve)
    require(f.latent == g.latent, f"found the noises {written_box(f.latent)} and {written_box(g.latent)}, wanted one")
    simplices = segments_of(fold(subtracted(f.network, g.network), f.latent), f.d)
    return 0, total((mass * norm(end, ground, ceil) / 2 for mass, *ends in simplices for end in ends), ceil)


# ---- Total variation (tv.md), on which the rule `same` rests ----


def variation(segments):
    sizes = [abs(mass) / 2 for mass, _, _ in maximal_form(segments)]
    return total(sizes, floor), total(sizes, ceil)


def tv_range(_laws, _witness):
    return 0, 1


def tv_alike(laws, _witness):
    alike = laws[0] is laws[1] or (isinstance(laws[0], Curve) and laws[0].record() == laws[1].record())
    require(alike, "the two laws are not written alike")
    return 0, 0


def tv_singular(laws, _witness):
    law, _ = ordered(laws, (Points, Curve), Histogram)
    require(isinstance(law, Points) or law.free < law.d, "a curve on a line may have a density")
    return 1, 1


def tv_points(laws, _witness):
    first, second = ordered(laws, Points, Points)
    return variation(first.segments() + negated(second.segments()))


def tv_atoms(laws, witness):
    curve, points = ordered(laws, Curve, Points)
    witness.take("listed", word, "yes", "no")
    atoms = segments_of([family for family in curve.families if not family.q], curve.d)
    spread = (1 - sum(mass for mass, _, _ in atoms)) * HALF
    return [spread + end for end in variation(atoms + negated(points.segments()))]


def tv_flats(laws, witness):
    witness.maybe("folded", each, each, each, rational)  # it only saves time
    first, second = (curve.families for curve in ordered(laws, Curve, Curve))
    if one_law(first, second, laws[0].d):
        return 0, 0
    return variation(segments_of(cancelled(signed(first, second), laws[0].d), laws[0].d))


def tv_histograms(laws, _witness):
    return (difference(*ordered(laws, Histogram, Histogram)).size() / 2,) * 2


def tv_line(laws, _witness):
    require(laws[0].d == 1, f"found laws in {laws[0].d} dimensions, wanted them on a line")
    return variation(laws[0].segments() + negated(laws[1].segments()))


# ---- Facts, and the rules that take premises (README.md, "General rules"; line.md) ----

METRICS = ("w1", "tv")


class Fact(namedtuple("Fact", "quantity of options lower upper")):
    def number(self):
        """What two facts about the same number share."""
        return self.quantity, sorted(self.of) if self.quantity in METRICS else self.of, self.options

    def subject(self):
        options = ", ".join(f"{key} {json.dumps(value)}" for key, value in self.options.items())
        return f"{self.quantity} of {' and '.join(self.of)}" + f" ({options})" * bool(options)

    def __str__(self):
        verdicts = {(1, 1): ": proved", (0, 0): ": refuted"} if self.quantity == "lemma" else {}
        return f"{self.subject()} is {interval(self.lower, self.upper)}{verdicts.get((self.lower, self.upper), '')}"

    def must_be_about(self, other):
        require(self.number() == other.number(), f"found a fact on {self.subject()}, wanted one on {other.subject()}")

    def weakened(self, wanted):
        self.must_be_about(wanted)
        for end, short in (("lower", wanted.lower - self.lower), ("upper", self.upper - wanted.upper)):
            if short > 0:
                bounds = interval(wanted.lower, wanted.upper)
                raise Rejected(f"found that {self}, wanted {bounds}: the {end} bound is missed by {shown(short)}")
        return wanted


def read_options(quantity, fields):
    if quantity == "lemma":
        return {"lemma": fields.take("lemma", text), "givens": fields.take("givens", each, text)}
    return {"ground": fields.take("ground", word, *DUAL)} if quantity == "w1" else {}


def read_bounds(fields):
    return {end: fields.take(end, rational) for end in ("lower", "upper")}


def loosen(of, witness, _objects, premise):
    return premise.weakened(premise._replace(of=of, **read_bounds(witness)))


def meet(of, _witness, _objects, first, second):
    fact = first._replace(of=of, lower=max(first.lower, second.lower), upper=min(first.upper, second.upper))
    first.must_be_about(fact)
    second.must_be_about(fact)
    return fact


def via(of, _witness, _objects, first, second):
    require(first.quantity in METRICS, f"found a fact on {first.subject()}, wanted one on a metric")
    start, end = each(of, length=2)
    middle = first.of[1] if first.of[0] == start else first.of[0]
    first.must_be_about(first._replace(of=[start, middle]))
    second.must_be_about(first._replace(of=[middle, end]))
    lower = max(ZERO, first.lower - second.upper, second.lower - first.upper)
    return first._replace(of=of, lower=lower, upper=first.upper + second.upper)


def same(of, witness, _objects, premise):
    premise.must_be_about(Fact("tv", of, {}, ZERO, ZERO))
    require(premise.upper == 0, f"found that {premise}, wanted 0")
    return Fact("w1", of, read_options("w1", witness), ZERO, ZERO)


# ---- Lemmas: the text (lemmas.md, "The text") ----

NAT, INT, REAL = range(3)
SORTS = {"Nat": NAT, "Int": INT, "Real": REAL}
RESERVED = {"relu", "abs", "floor", "min", "max", "sum", "range", "assume", "network", "lemma", "given", "pi", *SORTS}
SYMBOLS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**", ast.FloorDiv: "//", ast.Mod: "%"}
RELATIONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
CONDITIONS = {"and", "or", "not", *RELATIONS.values()}


@dataclass(frozen=True)
class Term:
    """A term or a condition. Its head is an operation, a function, a Number, the i of #i, or a sum's index.

    Parameters are #0, #1, .... `holds` has the indices and the functions that occur in it."""

    head: object
    operands: tuple = ()
    sort: int = field(default=REAL, compare=False)
    holds: frozenset = field(default=frozenset(), compare=False)


@dataclass(frozen=True)
class Number:
    value: Fraction


@dataclass(eq=False)
class Function:
    """A definition, or an arbitrary function if it has no term."""

    sorts: list
    sort: int = REAL
    term: Term = None


@dataclass(eq=False)
class Sum:
    template: Term


@dataclass(frozen=True)
class Output:
    name: str
    network: Network
    index: int


@dataclass(eq=False)
class Lemma:
    """A lemma or a given. A step is (guards, the lemma that it calls or None, its arguments or its condition)."""

    name: str
    sorts: list
    is_given: bool
    assumptions: list = field(default_factory=list)
    steps: list = field(default_factory=list)


def compound(head, operands, sort=REAL, holds=()):
    return Term(head, tuple(operands), sort, frozenset(holds).union(*(term.holds for term in operands)))


def number(value):
    return Term(Number(Fraction(value)), sort=REAL if value.denominator > 1 else INT if value < 0 else NAT)


def constant_value(operation, a, b=None):
    """The value of an operation on numbers, or None if it has none."""
    match operation:
        case "/" | "//" | "%" if b == 0:
            return None
        case "**" if b.denominator > 1 or (a == 0 and b < 0):
            return None
        case "**":
            afford(abs(b) * (max(abs(a.numerator), a.denominator).bit_length() - 1), 2**20, "bits in a power")
            return a ** int(b)
    unary = {"negative": neg, "floor": floor, "abs": abs}
    binary = {"+": add, "-": sub, "*": mul, "/": truediv, "//": floordiv, "%": mod, "min": min, "max": max}
    return Fraction(unary[operation](a) if b is None else binary[operation](a, b))


def operation_on(operation, *operands):
    """The term, with its sort. An operation on constants is a number, if it has a value."""
    sorts, last = [term.sort for term in operands], operands[-1].head
    if operation in ("//", "%"):
        require(isinstance(last, Number) and last.value > 0, f"wanted a positive constant after {operation}")
    require(operation != "**" or sorts[1] != REAL, "found a real exponent, wanted an integer term")
    if all(isinstance(term.head, Number) for term in operands):
        value = constant_value(operation, *(term.head.value for term in operands))
        if value is not None:
            return number(value)
    joint = max(sorts)
    sort = {
        **dict.fromkeys(("+", "*", "min"), joint),
        **dict.fromkeys(("-", "negative"), max(joint, INT)),
        **dict.fromkeys(("floor", "//"), min(sorts[0], INT)),
        **dict.fromkeys(("abs", "%"), REAL if joint == REAL else NAT),
        "/": REAL,
        "**": sorts[0] if sorts[-1] == NAT else REAL,
        "max": REAL if joint == REAL else min(sorts),
    }
    return compound(operation, operands, sort[operation])


def refused(node, wanted):
    return Rejected(f"line {node.lineno}: found {ast.unparse(node)[:60]!a}, wanted {wanted}")


def is_string(statement):
    match statement:
        case ast.Expr(ast.Constant(str())):
            return True
    return False


def bound(scope, key, meaning, hiding=False):
    require(key not in RESERVED and (hiding or key not in scope), f"the name {key} is taken")
    return scope | {key: meaning}


class Lemmas:
    """A text of definitions, givens and lemmas. A scope maps names to terms, functions, networks and lemmas."""

    noun = "a text of lemmas"

    def __init__(self, fields, objects):
        self.text, files = fields.take("text", text), fields.maybe("networks", mapping) or {}
        self.networks = {file: objects.get(key, Network) for file, key in files.items()}
        self.lines, self.sums, self.files, self.lemmas = self.text.encode(errors="replace").split(b"\n"), {}, set(), {}
        self.defining, scope, bodies = None, {}, []
        for statement in self.parsed():
            match statement:
                case ast.Assign([ast.Name(key)], ast.Call(ast.Name("network"), [ast.Constant(str(file))], [])):
                    expect(file in self.networks, file, "a file that the field networks lists")
                    self.files.add(file)
                    scope = bound(scope, key, self.networks[file])
                case ast.Assign():
                    scope = self.abbreviation(statement, scope)
                case ast.FunctionDef(decorator_list=[]):
                    scope = self.definition(statement, scope)
                case ast.FunctionDef(key, decorator_list=[ast.Name("lemma" | "given" as role)]):
                    self.lemmas[key] = Lemma(key, self.parameters(statement, {})[0], role == "given")
                    scope = bound(scope, key, self.lemmas[key])
                    bodies.append(statement)
                case _ if not is_string(statement):
                    raise refused(statement, "a declaration")
        expect(self.files == set(files), list(files), "only files that the text uses")
        require(bodies, "the text holds no lemma and no given")
        for statement in bodies:
            self.body(self.lemmas[statement.name], statement, self.parameters(statement, scope)[1])

    def __str__(self):
        files = [f"{file!a} is {described(network)}" for file, network in self.networks.items()]
        return "; ".join(["the text below", *files])

    def record(self):
        networks = {file: digest(network.record()) for file, network in self.networks.items()}
        return {"kind": "lemmas", "text": self.text, **({"networks": networks} if networks else {})}

    def parsed(self):
        printable = self.text.replace("\n", "").replace("\t", "").isprintable()
        require(printable and len(self.text) <= 200_000, "wanted a printable text of at most 200,000 characters")
        try:
            with warnings.catch_warnings(action="ignore"):
                statements = ast.parse(self.text).body
                tokens = list(tokenize.generate_tokens(io.StringIO(self.text).readline))
        except (SyntaxError, tokenize.TokenError) as error:
            raise Rejected(f"the text cannot be parsed: {error}") from None
        for token in tokens:
            expect(token.string.isascii() or token.type in (tokenize.STRING, tokenize.COMMENT), token.string, "ASCII")
        return statements

    def parameters(self, node, scope):
        """The sorts of a def's parameters, and the scope inside it."""
        given = node.args
        extras = [given.posonlyargs, given.vararg, given.kwonlyargs, given.kwarg, given.defaults, node.returns]
        if any(extras) or getattr(node, "type_params", None):
            raise refused(node, "plain parameters")
        sorts, own = [], {}
        for i, parameter in enumerate(given.args):
            sort = ast.unparse(parameter.annotation) if parameter.annotation else "Real"
            sorts.append(SORTS[word(sort, *SORTS)])
            own = bound(own, parameter.arg, Term(i, sort=sorts[-1]))
        return sorts, scope | own

    def abbreviation(self, statement, scope):
        match statement:
            case ast.Assign([ast.Name(key)], value):
                return bound(scope, key, self.term(value, scope))
        raise refused(statement, "an abbreviation")

    def definition(self, node, outer):
        function, statements = Function(self.parameters(node, {})[0]), node.body[is_string(node.body[0]) :]
        outer = bound(outer, node.name, function)
        match statements:
            case [ast.Expr(ast.Constant(value))] if value is ...:
                return outer
            case [*abbreviations, ast.Return(ast.expr() as result)]:
                pass
            case _:
                raise refused(node, "a body that is ... or ends in a return")
        for function.sort in (NAT, INT, REAL):
            scope, self.defining = self.parameters(node, outer)[1], function
            for statement in abbreviations:
                scope = self.abbreviation(statement, scope)
            function.term, self.defining = self.term(result, scope), None
            if function.term.sort <= function.sort:
                break
        if function in function.term.holds:
            shaped = function.term.head == "if" and function.term.operands[0] == Term("==", (Term(0), number(0)))
            if not shaped or function in function.term.operands[1].holds:
                raise refused(result, "BASE if n == 0 else STEP, with the call to itself in STEP")
        return outer

    def body(self, lemma, node, scope):
        statements = node.body[is_string(node.body[0]) :]
        while statements:
            match statements[0]:
                case ast.Expr(ast.Call(ast.Name("assume"), [assumption], [])):
                    lemma.assumptions.append(self.condition(assumption, scope))
                    statements = statements[1:]
                case _:
                    break
        if not statements or not isinstance(statements[-1], ast.Assert):
            raise refused(node, "a body that ends in an assert")
        for statement in statements[:-1] if lemma.is_given else ():
            if not isinstance(statement, ast.Assign):
                raise refused(statement, "an abbreviation")
        self.statements(lemma, statements, scope, [])

    def statements(self, lemma, statements, scope, guards):
        for statement in statements:
            match statement:
                case ast.Assert(condition, None):
                    lemma.steps.append((guards, None, self.condition(condition, scope)))
                case ast.Expr(ast.Call(ast.Name(key), _, []) as call) if isinstance(scope.get(key), Lemma):
                    if scope[key] is lemma and lemma.sorts[:1] != [NAT]:
                        raise refused(call, "a Nat as the first parameter of a lemma that calls itself")
                    lemma.steps.append((guards, scope[key], self.arguments(call, scope[key].sorts, scope)))
                case ast.If(test, first, second):
                    guard = self.condition(test, scope)
                    self.statements(lemma, first, scope, [*guards, guard])
                    self.statements(lemma, second, scope, [*guards, compound("not", [guard])])
                case ast.Assign():
                    scope = self.abbreviation(statement, scope)
                case _:
                    raise refused(statement, "an assert, an abbreviation, an if, or the call of a lemma")

    def arguments(self, call, sorts, scope):
        terms = [self.term(argument, scope) for argument in call.args]
        if len(terms) != len(sorts) or any(term.sort == REAL != sort for term, sort in zip(terms, sorts, strict=True)):
            raise refused(call, f"{len(sorts)} arguments, with an integer term for each Nat or Int")
        return terms

    def condition(self, node, scope):
        match node:
            case ast.Compare(left, relations, others) if all(type(relation) in RELATIONS for relation in relations):
                pairs = pairwise([self.term(side, scope) for side in (left, *others)])
                links = [compound(RELATIONS[type(r)], pair) for r, pair in zip(relations, pairs, strict=True)]
                return links[0] if len(links) == 1 else compound("and", links)
            case ast.BoolOp(junction, parts):
                head = "and" if isinstance(junction, ast.And) else "or"
                return compound(head, [self.condition(part, scope) for part in parts])
            case ast.UnaryOp(ast.Not(), part):
                return compound("not", [self.condition(part, scope)])
        raise refused(node, "a condition")

    def term(self, node, scope):
        match node:
            case ast.Constant():
                source = self.lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode(errors="replace")
                if type(node.value) in (int, float) and re.fullmatch(r"[0-9]*\.?[0-9]*([eE][+-]?[0-9]{1,3})?", source):
                    return number(Fraction(source))
            case ast.Name(key) if isinstance(scope.get(key), Term):
                return scope[key]
            case ast.UnaryOp(ast.UAdd(), a):
                return self.term(a, scope)
            case ast.UnaryOp(ast.USub(), a):
                return operation_on("negative", self.term(a, scope))
            case ast.BinOp(a, symbol, b) if type(symbol) in SYMBOLS:
                a, b = self.term(a, scope), self.term(b, scope)
                with inside(f"line {node.lineno}"):
                    return operation_on(SYMBOLS[type(symbol)], a, b)
            case ast.IfExp(test, a, b):
                a, b = self.term(a, scope), self.term(b, scope)
                return compound("if", [self.condition(test, scope), a, b], max(a.sort, b.sort))
            case ast.Call(ast.Name("abs" | "floor" as operation), [a], []):
                return operation_on(operation, self.term(a, scope))
            case ast.Call(ast.Name("relu"), [a], []):
                return operation_on("max", self.term(a, scope), number(0))
            case ast.Call(ast.Name("min" | "max" as operation), [_, _, *_], []):
                return reduce(partial(operation_on, operation), [self.term(a, scope) for a in node.args])
            case ast.Call(ast.Name("sum"), [ast.GeneratorExp(summand, [loop])], []):
                match loop:
                    case ast.comprehension(ast.Name(key), ast.Call(ast.Name("range"), [_], []) as length, [], 0):
                        return self.sum(summand, key, self.arguments(length, [INT], scope), scope)
            case ast.Call(ast.Name(key), _, []) if isinstance(function := scope.get(key), Function):
                terms = self.arguments(node, function.sorts, scope)
                if function is self.defining and (function.sorts[:1], terms[:1]) != ([NAT], [PREDECESSOR]):
                    raise refused(node, "n - 1 as the first argument, where n is the first parameter and a Nat")
                return compound(function, terms, function.sort, [function])
            case ast.Call():
                return self.output(node, None, scope)
            case ast.Subscript(ast.Call() as call, index):
                return self.output(call, self.term(index, scope), scope)
        raise refused(node, "a term")

    def output(self, call, index, scope):
        match call:
            case ast.Call(ast.Name(key), _, []) if isinstance(network := scope.get(key), Network):
                which = index or number(0)
                is_index = isinstance(which.head, Number) and which.sort == NAT and which.head.value < network.outputs
                if is_index and (index is None) == (network.outputs == 1) and len(call.args) == network.inputs:
                    return compound(
                        Output(key, network, int(which.head.value)), [self.term(a, scope) for a in call.args]
                    )
                raise refused(call, f"{network.inputs} inputs, and an index exactly if there are several outputs")
        raise refused(call, "a term")

    def sum(self, node, key, operands, scope):
        """S_T(n, the replaced terms), where `operands` starts with n alone."""
        index = object()
        summand = self.term(node, bound(scope, key, Term(index, (), NAT, frozenset([index])), hiding=True))

        def template(term):
            if term.head is index:
                return Term(0)
            if index in term.holds or term.head in CONDITIONS:
                return Term(term.head, tuple(template(operand) for operand in term.operands))
            operands.append(term)
            return Term(len(operands) - 1)

        tree = template(summand)
        return compound(self.sums.setdefault(tree, Sum(tree)), operands, summand.sort, summand.holds - {index})


PREDECESSOR = Term("-", (Term(0), number(1)))


# ---- Lemmas: polynomials and conditions (lemmas.md, "Goals") ----


class Polynomial(Vector):
    """Monomial → coefficient. A monomial is a tuple of the numbers of atoms, in increasing order."""

    def __hash__(self):
        return hash(frozenset(self.items()))

    def __add__(self, other):
        return Polynomial(self.plus(other))

    def __sub__(self, other):
        return Polynomial(self.plus(other, -1))

    def __mul__(self, other):
        afford(len(self) * len(other), MOST_SEGMENTS, "terms in a product")
        return polynomial((a + b, x * y) for a, x in self.items() for b, y in other.items())

    def value(self):
        """The number that it is, or None if it is not constant."""
        return self[()] if len(self) == (() in self) else None


def polynomial(terms):
    sums = defaultdict(Fraction)
    for atoms, coefficient in terms:
        sums[tuple(sorted(atoms))] += coefficient
    return Polynomial(item for item in sums.items() if item[1])


def constant(value):
    return polynomial([((), value)])


def combination(factors_and_polynomials):
    return polynomial((atoms, factor * x) for factor, p in factors_and_polynomials for atoms, x in p.items())


NOUGHT, UNIT = constant(0), constant(1)
TRUE, FALSE = ("and", ()), ("or", ())  # the other conditions are ("and" or "or", parts) and (relation, p)


def compare(a, relation, b=NOUGHT):
    if relation in ("<", "<="):
        return compare(b, relation.replace("<", ">"), a)
    if relation == "!=":
        return any_of(compare(a, ">", b), compare(a, "<", b))
    value = (p := a - b).value()
    if value is None:
        return relation, p
    return TRUE if {">": value > 0, ">=": value >= 0, "==": value == 0}[relation] else FALSE


def joined(junction, deciding, *conditions):
    parts = tuple(chain.from_iterable(c[1] if c[0] == junction else [c] for c in conditions))
    return deciding if deciding in parts else parts[0] if len(parts) == 1 else (junction, parts)


all_of, any_of = partial(joined, "and", FALSE), partial(joined, "or", TRUE)


def negation(condition):
    kind, content = condition
    if kind in ("and", "or"):
        return (any_of if kind == "and" else all_of)(*map(negation, content))
    return compare(content, {">": "<=", ">=": "<", "==": "!="}[kind])


def implies(a, b):
    return any_of(negation(a), b)


Atom = namedtuple("Atom", "head arguments sort")


class Atoms:
    """The numbered atoms of one goal. `at` gives a polynomial for each #i, and remembers what was elaborated there."""

    def __init__(self, sorts):
        self.atoms, self.numbers = [], {}
        self.parameters = [self.atom(("parameter", i), [], sort) for i, sort in enumerate(sorts)]

    def atom(self, head, arguments, sort=REAL):
        key = head, tuple(arguments)
        if key not in self.numbers:
            self.numbers[key] = len(self.atoms)
            self.atoms.append(Atom(*key, sort))
        return Polynomial({(self.numbers[key],): ONE})

    def sort(self, p):
        """NAT if it is natural, INT if it is whole, and else REAL."""
        sorts = [number(x).sort for x in p.values()] + [self.atoms[i].sort for atoms in p for i in atoms]
        return max(sorts, default=NAT)

    def rho(self, p):
        if p.value() is not None:
            return constant(max(p.value(), 0))
        c = Fraction(gcd(*(x.numerator for x in p.values())), lcm(*(x.denominator for x in p.values())))
        rises = p[max(p)] > 0
        q = p * constant(1 / c if rises else -1 / c)
        ramp = constant(c) * self.atom("relu", [q], REAL if self.sort(q) == REAL else NAT)
        return ramp if rises else ramp + p

    def operate(self, operation, a, b=None):
        values = [p.value() for p in (a, b) if p is not None]
        if None not in values and (value := constant_value(operation, *values)) is not None:
            return constant(value)
        match operation:
            case "+" | "-" | "*":
                return {"+": add, "-": sub, "*": mul}[operation](a, b)
            case "negative":
                return NOUGHT - a
            case "/":
                return a * constant(1 / values[1]) if values[1] else self.atom("/", [a, b])
            case "**" if values[0] is None and values[1] is not None and values[1].denominator == 1:
                afford(abs(values[1]), 10_000, "factors in a power")
                power = prod([a] * abs(int(values[1])), start=UNIT)
                return power if values[1] >= 0 else self.operate("/", UNIT, power)
            case "**":
                return self.atom("^", [a, b], self.sort(a) if self.sort(b) == NAT else REAL)
            case "floor":
                return self.atom("floor", [a], INT) if self.sort(a) == REAL else a
            case "//":
                return self.operate("floor", self.operate("/", a, b))
            case "%":
                return a - b * self.operate("//", a, b)
            case "abs":
                return constant(2) * self.rho(a) - a
        return b + self.rho(a - b) if operation == "max" else a - self.rho(a - b)

    def term(self, term, at):
        if isinstance(term.head, int):
            return at[term.head]
        if isinstance(term.head, Number):
            return constant(term.head.value)
        key = "term", id(term)  # an abbreviation may be used many times
        if key not in at:
            if term.head == "if":
                at[key] = self.choice(self.condition(term.operands[0], at), term.operands[1:], at)
            else:
                operands = [self.term(operand, at) for operand in term.operands]
                is_operation = isinstance(term.head, str)
                at[key] = self.operate(term.head, *operands) if is_operation else self.atom(term.head, operands)
        return at[key]

    def choice(self, test, terms, at):
        a, b = [self.term(term, at) for term in terms]
        if test in (TRUE, FALSE):
            return a if test == TRUE else b
        return self.atom(("if", test), [a, b], max(self.sort(a), self.sort(b)))

    def condition(self, condition, at):
        if condition.head in RELATIONS.values():
            a, b = [self.term(term, at) for term in condition.operands]
            return compare(a, condition.head, b)
        parts = [self.condition(part, at) for part in condition.operands]
        return {"and": all_of, "or": any_of, "not": negation}[condition.head](*parts)

    def output(self, head, values):
        for k, layer in enumerate(head.network.layers):
            values = [self.rho(value) for value in values] if k else values
            rows = [[(b, UNIT)] for b in layer.bias]
            for i, j, x in layer.entries:
                rows[i].append((x, values[j]))
            values = [combination(row) for row in rows]
        return values[head.index]


def slots(values):
    return dict(enumerate(values))


# ---- Lemmas: evaluation (lemmas.md, "Counterexamples" and "Ranges") ----


class Evaluation(Atoms):
    """Terms as numbers, or as piecewise-linear functions of x. Atom 0 is x, and every other atom is a neuron."""

    def __init__(self, knots=0):
        self.atoms, self.numbers, self.values, self.knots = [], {}, {}, knots
        self.x = super().atom("x", [])

    def atom(self, head, arguments, sort=REAL):
        if head == "relu":
            return super().atom(head, arguments)
        key, values = (head, tuple(arguments)), [p.value() for p in arguments]
        if key in self.values:
            return self.values[key]
        if isinstance(head, Output):
            result = self.output(head, arguments)
        elif isinstance(head, Sum):
            require(fits(values[0], INT), "the length of a sum is not an integer")
            afford(values[0], MOST_SEGMENTS, "terms in a sum")
            terms = [self.term(head.template, slots([constant(k), *arguments[1:]])) for k in range(int(values[0]))]
            result = combination((ONE, term) for term in terms)
        else:
            require(isinstance(head, Function), f"this use of {head} has no value")
            require(head.term, "an arbitrary function has no value")
            require(all(map(fits, values, head.sorts)), "a definition is used outside the sorts of its parameters")
            result = self.term(head.term, slots(arguments))
        self.values[key] = result
        return result

    def operate(self, operation, a, b=None):
        linear = operation not in ("*", "**") or a.value() is not None or (operation == "*" and b.value() is not None)
        require(linear, "the function of x is not piecewise linear")
        return super().operate(operation, a, b)

    def choice(self, test, terms, at):
        return self.term(terms[test == FALSE], at)

    def condition(self, condition, at):
        if condition.head in ("and", "or"):
            deciding = FALSE if condition.head == "and" else TRUE
            for part in condition.operands:
                if self.condition(part, at) == deciding:
                    return deciding
            return negation(deciding)
        result = super().condition(condition, at)
        require(result in (TRUE, FALSE), "a test depends on x")
        return result

    def rho(self, p):
        """A sum of few ramps max(x − t, 0) stays a sum of ramps."""
        ramps = [(self.atoms[atoms[0]].arguments[0], x) for atoms, x in p.items() if atoms not in ((), (0,))]
        if len(ramps) >= self.knots or not all(q.keys() <= {(), (0,)} for q, _ in ramps):
            return super().rho(p)
        bends = sorted((-q[()] / q[0,], x * q[0,]) for q, x in ramps)
        c, slope = p[()], p[0,]  # p is c + slope·x on the stretch at hand
        before = slope < 0 or (slope == 0 and c > 0)
        terms, kept = [(c, UNIT), (slope, self.x)] * before, slope * before
        for (start, bend), (stop, _) in pairwise([(None, 0), *bends, (None, 0)]):
            c, slope = c - bend * (start or 0), slope + bend
            zero = -c / slope if slope else None
            crosses = slope and (start is None or start < zero) and (stop is None or zero < stop)
            for t in [start] * (start is not None) + [zero] * bool(crosses):
                after = slope * (c + slope * t > 0 or (c + slope * t == 0 and slope > 0))
                if after != kept:
                    terms.append((after - kept, super().rho(self.x - constant(t))))
                kept = after
        return combination(terms)

    def tail(self, p, direction):
        """The slope of p far along a direction, and a distance from 0 beyond which no neuron changes sign."""
        lines, farthest = {(): (ZERO, ONE), (0,): (Fraction(direction), ZERO)}, ZERO
        for i, atom in enumerate(self.atoms[1:], 1):
            a, b = (sum(x * lines[atoms][k] for atoms, x in atom.arguments[0].items()) for k in (0, 1))
            lines[i,] = max((a, b), (ZERO, ZERO))
            farthest = max(farthest, -b / a) if a else farthest
        return sum(x * lines[atoms][0] for atoms, x in p.items()), farthest

    def layers(self, p):
        """p as a network of x, from the last layer back. Of earlier layers' neurons, only the sums y that are still
        needed pass through a layer, as ρ(y) − ρ(−y). So it forgets all that it can, and folds."""
        depths = [0]
        for atom in self.atoms[1:]:
            depths.append(1 + max(depths[i] for i in chain(*atom.arguments[0])))
        layers, wanted = [], [p]
        for depth in range(max((depths[i] for i in chain(*p)), default=0), 0, -1):
            places, entries = {}, []
            for row, q in enumerate(wanted):
                new = {atoms: x for atoms, x in q.items() if atoms and depths[atoms[0]] == depth}
                terms = [(self.atoms[i].arguments[0], x) for (i,), x in new.items()]
                if old := Polynomial(item for item in q.items() if item[0] and item[0] not in new):
                    c = old[max(old)]
                    terms += [(old * constant(1 / c), c), (old * constant(-1 / c), -c)]
                entries += [(row, places.setdefault(y, len(places)), x) for y, x in terms]
            layers.append(Layer(len(places), entries, [q[()] for q in wanted]))
            wanted = list(places)
        return [Layer(1, [(row, 0, q[0,]) for row, q in enumerate(wanted)], [q[()] for q in wanted]), *layers[::-1]]

    def extremes(self, p, low, high):
        """The infimum and supremum of p between two ends. None stands for no end, and for no bound."""
        (left, before), (right, after) = self.tail(p, -1), self.tail(p, 1)
        slopes = [slope for slope, end in ((left, low), (right, high)) if end is None]
        start = min(-before, high or 0) - 1 if low is None else low
        stop = max(after, start) + 1 if high is None else high
        families = fold(self.layers(p), [(start, stop)])
        ends = [end for family in families for end in family.coordinate(0).extent()]
        return min(ends) if min(slopes, default=0) >= 0 else None, max(ends) if max(slopes, default=0) <= 0 else None


def fits(value, sort):
    return sort == REAL or (value is not None and number(value).sort <= sort)


@contextmanager
def deep_recursion():
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(200_000)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def read_lemma(source, lemma, givens):
    names = [key for key, other in source.lemmas.items() if other.is_given]
    expect(lemma in source.lemmas and lemma not in names, lemma, "the name of a lemma")
    expect(givens == [key for key in names if key in givens], givens, "givens, once each and in the order of the text")
    return source.lemmas[lemma]


def counterexample(sources, witness, lemma, givens):
    lemma = read_lemma(sources[0], lemma, expect(not givens, givens, "no given"))
    values = witness.take("at", each, rational, length=len(lemma.sorts))
    expect(all(map(fits, values, lemma.sorts)), texts(values), "values in the sorts of the parameters")
    evaluation, at = Evaluation(), slots(map(constant, values))
    with deep_recursion():
        for k, assumption in enumerate(lemma.assumptions):
            require(evaluation.condition(assumption, at) == TRUE, f"assumption {k} is false there, wanted it true")
        require(evaluation.condition(lemma.steps[-1][2], at) == FALSE, "the conclusion is true there, wanted it false")
    return 0, 0


# ---- Lemmas: proofs (lemmas.md, "Proofs") ----


class Goal(Atoms):
    def __init__(self, lemma, usable, last):
        super().__init__(lemma.sorts)
        self.lemma, self.usable, at = lemma, usable, slots(self.parameters)
        assumed = self.assumed(lemma, self.parameters)
        *earlier, this = [self.stated(*step, at) for step in lemma.steps[: last + 1]]
        self.root, self.facts = all_of(assumed, *earlier, negation(this)), []

    def assumed(self, lemma, values):
        typed, at = list(zip(values, lemma.sorts, strict=True)), slots(values)
        return all_of(
            *[compare(self.operate("floor", x), "==", x) for x, sort in typed if sort != REAL],
            *[compare(x, ">=") for x, sort in typed if sort == NAT],
            *[self.condition(assumption, at) for assumption in lemma.assumptions],
        )

    def instance(self, lemma, values):
        inductive = lemma is self.lemma and lemma.sorts[:1] == [NAT]
        left = all_of(compare(values[0], "<", self.parameters[0]) if inductive else TRUE, self.assumed(lemma, values))
        return implies(left, self.condition(lemma.steps[-1][2], slots(values)))

    def stated(self, guards, callee, content, at):
        if callee and callee.name not in self.usable:
            return TRUE
        guard = all_of(*[self.condition(guard, at) for guard in guards])
        if callee:
            return implies(guard, self.instance(callee, [self.term(term, at) for term in content]))
        return implies(guard, self.condition(content, at))

    def read_atom(self, value):
        return integer(value, 0, len(self.atoms) - 1)

    def read_fact(self, value):
        return self.facts[integer(value, 0, len(self.facts) - 1)]

    def read_polynomial(self, value):
        if type(value) is not list:
            return constant(rational(value))
        terms = [each(term, least=1) for term in value]
        return polynomial((each(atoms, self.read_atom), rational(x)) for x, *atoms in terms)

    def refute(self, nodes):
        """Walk the tree. `pending` has, for each node to come, how many facts it inherits and what is added."""
        pending = [(0, self.root)]
        for k, node in enumerate(each(nodes)):
            with inside(f"node {k}"):
                require(pending, "the tree is complete without it")
                inherited, condition = pending.pop()
                self.facts[inherited:] = condition[1] if condition[0] == "and" else [condition]
                pending += [(len(self.facts), child) for child in reversed(self.children(node))]
        require(not pending, f"the tree leaves {len(pending)} cases open")

    def children(self, node):
        """What a node adds to each of its children."""
        match node:
            case ["cases", fact]:
                kind, parts = self.read_fact(fact)
                expect(kind == "or", kind, "an or")
                return parts
            case ["leaf", *summands]:
                self.leaf(summands)
                return []
            case ["unfold", atom]:
                return [self.unfolded(self.read_atom(atom))]
            case ["equal", first, second]:
                u, v = self.atoms[self.read_atom(first)], self.atoms[self.read_atom(second)]
                require(u.head == v.head, f"the atoms {first} and {second} have different heads")
                alike = all_of(*[compare(a, "==", b) for a, b in zip(u.arguments, v.arguments, strict=True)])
                return [implies(alike, compare(self.atom(*u), "==", self.atom(*v)))]
            case ["use", str(key), *values]:
                lemma = self.usable[expect(key in self.usable, key, "a usable lemma or given")]
                return [self.instance(lemma, each(values, self.read_polynomial, length=len(lemma.sorts)))]
            case ["split", ">" | ">=" | "==" as relation, p]:
                condition = compare(self.read_polynomial(p), relation)
                return [any_of(condition, negation(condition))]
            case ["whole", written]:
                p = self.read_polynomial(written)
                expect(self.sort(p) != REAL, written, "a whole polynomial")
                return [any_of(compare(p, "<="), compare(p, ">=", UNIT))]
            case ["square", p]:
                return [compare(self.read_polynomial(p) * self.read_polynomial(p), ">=")]
            case ["range", p, x, low, high, knots]:
                low, high = (None if end is None else rational(end) for end in (low, high))
                expect(low is None or high is None or low < high, node[3:5], "the lower end first")
                x = None if x is None else self.read_atom(x)
                return [self.range(self.read_polynomial(p), x, low, high, integer(knots))]
        return expect(False, node, "a node of a proof")

    def leaf(self, summands):
        products, strict = [], False
        for summand in summands:
            weight, *facts = each(summand, least=1)
            weight, facts = self.read_polynomial(weight), each(facts, self.read_fact)
            relations = {relation for relation, _ in facts}
            expect(relations <= {">", ">=", "=="}, summand, "comparisons")
            expect("==" in relations or (weight.value() or 0) > 0, summand, "an equation, or a positive weight")
            products.append((ONE, prod((p for _, p in facts), start=weight)))
            strict |= relations <= {">"}
        value = combination(products).value()
        require(value is not None, "the sum of the leaf is not a constant")
        require(value < 0 or (value == 0 and strict), f"the leaf adds up to {shown(value)}, which is no contradiction")

    def unfolded(self, k):
        (head, arguments, _), u = self.atoms[k], self.atom(*self.atoms[k])

        def either(test, a, b):
            return any_of(all_of(test, compare(u, "==", a)), all_of(negation(test), compare(u, "==", b)))

        match head, arguments:
            case "relu", [q]:
                return all_of(compare(u, ">="), compare(u, ">=", q), either(compare(q, ">"), q, NOUGHT))
            case "floor", [a]:
                return all_of(compare(u, "<=", a), compare(a, "<", u + UNIT))
            case ["if", test], [a, b]:
                return either(test, a, b)
            case "/", [a, b]:
                return any_of(compare(b, "=="), compare(b * u, "==", a))
            case "^", [a, b]:
                v, is_whole = self.operate("**", a, b - UNIT), self.sort(a) != REAL
                return all_of(
                    implies(compare(b, "=="), compare(u, "==", UNIT)),
                    implies(any_of(compare(a, "!="), compare(b, ">=", UNIT)), compare(u, "==", a * v)),
                    implies(compare(a, ">"), compare(u, ">")),
                    implies(all_of(compare(b, ">="), compare(a, ">=", UNIT)), compare(u, ">=", UNIT)),
                    implies(compare(b, ">="), compare(self.operate("floor", u), "==", u)) if is_whole else TRUE,
                )
            case Sum(template), [n, *rest]:
                shorter = [n - UNIT, *rest]
                return either(compare(n, ">"), self.atom(head, shorter) + self.term(template, slots(shorter)), NOUGHT)
            case Function(sorts, _, Term() as term), _:
                defined = all_of(*[compare(x, ">=") for x, sort in zip(arguments, sorts, strict=True) if sort == NAT])
                return implies(defined, compare(u, "==", self.term(term, slots(arguments))))
            case Output(), _:
                return compare(u, "==", self.output(head, arguments))
        return TRUE

    def range(self, p, x, low, high, knots):
        evaluation = Evaluation(knots)
        values = {x: evaluation.x}

        def evaluated(q):
            terms = []
            for atoms, coefficient in q.items():
                factors = [values[i] if i in values else values.setdefault(i, of_atom(self.atoms[i])) for i in atoms]
                terms.append((coefficient, reduce(partial(evaluation.operate, "*"), factors, UNIT)))
            return combination(terms)

        def of_atom(atom):
            require(type(atom.head) is not tuple, "another parameter or an if stands in the polynomial")
            arguments = [evaluated(argument) for argument in atom.arguments]
            if atom.head == "relu":
                return evaluation.rho(arguments[0])
            if isinstance(atom.head, str):
                return evaluation.operate(atom.head.replace("^", "**"), *arguments)
            return evaluation.atom(atom.head, arguments)

        def between(q, least, most):
            ends = ((">=", least), ("<=", most))
            return all_of(*[compare(q, relation, constant(end)) for relation, end in ends if end is not None])

        with deep_recursion():
            function = evaluated(p)
        there = TRUE if x is None else between(self.atom(*self.atoms[x]), low, high)
        return implies(there, between(p, *evaluation.extremes(function, low, high)))


def proof(of, witness, objects, *premises):
    (source,), options = each(of, objects.get, Lemmas, length=1), read_options("lemma", witness)
    lemma = read_lemma(source, **options)
    usable = [*options["givens"], *[lemma.name] * (lemma.sorts[:1] == [NAT])]
    for premise in premises:
        serves = premise.quantity == "lemma" and premise.of == of and premise.lower == 1
        require(serves, f"found that {premise}, wanted a proved lemma of {of[0]}")
        rests_on = premise.options["givens"]
        expect(set(rests_on) <= set(options["givens"]), rests_on, "a premise that rests on this step's givens only")
        usable.append(premise.options["lemma"])
    asserts = [k for k, (_, callee, _) in enumerate(lemma.steps) if callee is None]
    for i, (k, nodes) in enumerate(zip(asserts, witness.take("proofs", each, length=len(asserts)), strict=True)):
        with inside(f"proofs[{i}]"):
            Goal(lemma, {key: source.lemmas[key] for key in usable}, k).refute(nodes)
    return Fact("lemma", of, options, ONE, ONE)


# ---- Certificates (README.md, "A certificate") ----

KINDS = {
    "network": Network,
    "pushforward": Curve,
    "histogram": Histogram,
    "points": Points,
    "grid": Grid,
    "lemmas": Lemmas,
}
WITH_PREMISES = {"loosen": (loosen, 1), "meet": (meet, 2), "via": (via, 2), "same": (same, 1), "proof": (proof, None)}
QUANTITIES = {  # the objects, and the rules
    "depth": ([Network], [depth]),
    "width": ([Network], [width]),
    "connectivity": ([Network], [connectivity]),
    "lemma": ([Lemmas], [counterexample]),
    "w1": (
        [Law, Law],
        [moments, line, columns, strips, combs, tube, flux, potential, spline, raster, plan, pieces, shared_noise],
    ),
    "tv": ([Law, Law], [tv_range, tv_alike, tv_singular, tv_points, tv_atoms, tv_flats, tv_histograms, tv_line]),
}
RULES = {
    rule.__name__.replace("_", "-"): (quantity, rule) for quantity, (_, rules) in QUANTITIES.items() for rule in rules
}


class Objects:
    """A certificate's objects, each read when it is first asked for."""

    def __init__(self, records):
        self.records, self.read = {name(key): record for key, record in mapping(records).items()}, {}

    def known(self, key):
        return expect(name(key) in self.records, key, "the name of an object")

    def get(self, key, wanted=object):
        with inside(f"object {self.known(key)}"):
            if key not in self.read:
                with Fields(self.records[key]) as fields:
                    kind = fields.take("kind", name)
                    if kind not in KINDS:
                        raise NotCovered(f"the kind {kind}")
                    expect(issubclass(KINDS[kind], wanted), kind, getattr(wanted, "noun", ""))
                    self.read[key] = KINDS[kind](fields, self)
            expect(isinstance(self.read[key], wanted), self.records[key]["kind"], getattr(wanted, "noun", ""))
        return self.read[key]


def derive(step, objects, facts, used):
    """The fact that a step gives. `facts` has those of the earlier steps, with None where one was not covered."""
    with Fields(step) as fields:
        rule, of = fields.take("rule", name), fields.take("of", each, objects.known)
        indices = fields.maybe("premises", each, integer, 0, len(facts) - 1) or []
        used.update(indices)
        if rule not in RULES and rule not in WITH_PREMISES:
            raise NotCovered(f"the rule {rule}")
        with inside(rule):
            conclude, count = WITH_PREMISES.get(rule, (None, 0))
            require(count in (None, len(indices)), f"found {len(indices)} premises, wanted {count}")
            if any(facts[i] is None for i in indices):
                raise NotCovered("a premise")
            if conclude:
                return conclude(of, fields, objects, *(facts[i] for i in indices))
            quantity, bound = RULES[rule]
            kinds, options = QUANTITIES[quantity][0], read_options(quantity, fields)
            require(len(of) == len(kinds), f"found {len(of)} objects, wanted {len(kinds)}")
            about = [objects.get(key, kind) for key, kind in zip(of, kinds, strict=True)]
            if quantity in METRICS:
                require(about[0].d == about[1].d, f"found the dimensions {about[0].d} and {about[1].d}, wanted one")
            lower, upper = bound(about, fields, **options)
            return Fact(quantity, of, options, Fraction(max(lower, 0), 1), Fraction(upper, 1))  # which refuses a float


def accept(claim, objects, facts, used):
    with Fields(claim) as fields:
        quantity, of = fields.take("quantity", name), fields.take("of", each, objects.known)
        step, bounds = fields.take("step", integer, 0, len(facts) - 1), read_bounds(fields)
        used.add(step)
        if facts[step] is None:
            raise NotCovered("its step")
        return facts[step].weakened(Fact(quantity, of, read_options(quantity, fields), **bounds))


def read_labels(value, objects):
    for key, label in mapping(value).items():
        with inside(objects.known(key)), Fields(label) as fields:
            fields.maybe("source", text)
            fields.maybe("columns", each, text)


def check(data):
    """The lines that say what a valid certificate proves. Any other raises Rejected or NotCovered."""
    with Fields(parse(data)) as fields:
        fields.take("format", word, "exactgen-certificate")
        if fields.take("version", integer, 1, 2) == 1:
            raise NotCovered("format 1; the command that wrote it now writes format 2, so run that again")
        objects = fields.take("objects", Objects)
        steps, claims = fields.take("steps", each), fields.take("claims", each, least=1)
        fields.maybe("labels", read_labels, objects)
        gaps = [] if fields.maybe("statement", mapping) is None else ["the verdict on a statement of a paper"]

    def attempt(task, *args):
        """Go on past what is not covered, since a fault elsewhere still rejects the certificate."""
        try:
            return task(*args)
        except NotCovered as gap:
            gaps.append(str(gap))
            return None

    def numbered(place, task, item):
        with inside(place):
            return task(item, objects, facts, used)

    facts, used = [], set()
    for key in objects.records:
        attempt(objects.get, key)
    for i, step in enumerate(steps):
        facts.append(attempt(numbered, f"steps[{i}]", derive, step))
    proved = [attempt(numbered, f"claims[{i}]", accept, claim) for i, claim in enumerate(claims)]
    for i in range(len(steps)):
        require(i in used, f"steps[{i}] is used by no claim and no later step")
    if gaps:
        raise NotCovered(gaps[0])
    named = {key: objects.get(key) for claim in proved for key in claim.of}
    lines = [str(claim) for claim in proved]
    for key, thing in named.items():
        lines.append(f"where {key} is {described(thing)}")
        lines += [f"  | {line}" for line in thing.text.splitlines()] if isinstance(thing, Lemmas) else []
    return lines


def judge(path):
    """A file's status, and what to print about it."""
    try:
        return 0, "\n  ".join(["valid", *check(Path(path).read_bytes())])
    except OSError as error:
        return 2, f"cannot be read: {error.strerror}"
    except Rejected as error:
        return 1, f"rejected: {error}"
    except NotCovered as error:
        return 3, f"not covered: {error}"
    except (MemoryError, RecursionError):
        return 3, "not covered: too large, or nested too deeply"
    except Exception as error:
        return 3, f"not covered: a fault in this checker, {error!r}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", metavar="CERT")
    sys.set_int_max_str_digits(0)
    sys.stdout.reconfigure(errors="backslashreplace")
    statuses = set()
    try:
        for path in parser.parse_args().paths:
            status, report = judge(path)
            statuses.add(status)
            print(f"{path}: {report}", flush=True)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    return min(statuses - {0}, default=0)


if __name__ == "__main__":
    sys.exit(main())
