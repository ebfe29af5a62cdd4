"""`strips` against its specification, worked out piece by piece; and the witnesses of `strips`, `combs` and `tube`."""

from collections import defaultdict
from fractions import Fraction as F
from itertools import pairwise, product
from math import floor, prod, sqrt

import numpy as np
import pytest
from faults import changed
from hypothesis import given, settings
from hypothesis import strategies as st

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.facts import derive
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.objects import Law
from exactgen.kernel.views import Curve


class Drawn(Law):
    def __init__(self, *strands):
        self.strands = strands

    def views(self):
        return {Curve: lambda: Curve(self.strands)}

    @property
    def dimension(self):
        return len(self.strands[0].coordinates)

    def bounding_box(self):
        return ((Q(-9), Q(9)),) * self.dimension

    mean = describe = to_json = None


def strand(mass, vertices, *steps):
    times = [Q(i, len(vertices) - 1) for i in range(len(vertices))]
    path = [list(map(Q, values)) for values in zip(*vertices, strict=True)]
    return Strand(Q(mass), times, path, [(tuple(map(Q, by)), count) for by, count in steps])


def segments(strands):
    for whole in strands:
        vertices = [[F(str(x)) for x in vertex] for vertex in zip(*whole.coordinates, strict=True)]
        for ks in product(*(range(count) for _, count in whole.steps)):
            shift = sum((k * np.array([F(str(x)) for x in by]) for k, (by, _) in zip(ks, whole.steps, strict=True)), 0)
            for a, b in pairwise(vertices):
                yield float(whole.mass) / whole.copies / (len(vertices) - 1), np.array(a) + shift, np.array(b) + shift


def specified(strands, weights, counts, falling):
    """The l1 bounds for equal cells in the unit cube, by fine quadrature in y and exact cuts in t."""
    d, shape = weights.ndim, weights.shape if len(counts) > 1 else weights.shape[:-1]
    heights = np.linspace(-3, 4, 14001)[:-1] + 1 / 4000
    cells = weights / weights.sum()
    below = np.clip(heights * weights.shape[-1] - np.arange(weights.shape[-1])[:, None], 0, 1)
    wanted = (cells[..., None] * below).reshape(prod(shape), -1, len(heights)).sum(axis=1)
    found, redraw, top, box = defaultdict(float), 0, 1, [[0, 1] for _ in range(d - 1)]
    tracked, squares, astray = defaultdict(float), defaultdict(float), 0
    fine = 2 * prod(set(counts)) * prod(weights.shape)
    for mass, a, b in segments(strands):
        q = b - a
        borders = [(i, F(n, fine)) for i in range(d) if q[i] for n in range(-3 * fine, 4 * fine)]
        cuts = sorted({0, 1, *(t for i, x in borders if 0 < (t := (x - a[i]) / q[i]) < 1)})
        for start, end in pairwise(cuts):
            share, middle, ends = mass * float(end - start), a + q * (start + end) / 2, (a + q * start, a + q * end)
            index = [min(max(floor(x * n), 0), n - 1) for x, n in zip(middle, shape, strict=False)]
            block = int(np.ravel_multi_index(index, shape))
            count, strip = counts[block % len(counts)], []
            for i in range(d - 1):
                edge, width = F(index[i], shape[i]), F(1, shape[i] * count)
                parity = int((q[i] * q[i + 1] < 0) != (block in falling[i]))
                strip.append(j := 2 * floor(((middle[i] - edge) / width - parity + F(1, 2)) / 2) + parity)
                u, v = (float(point[i] - edge - (j + F(1, 2)) * width) for point in ends)
                redraw += share * ((u * u + u * v + v * v) / 3 / width + width / 4)
                box[i] += [edge + j * width, edge + (j + 1) * width]
            low, high = sorted(float(point[-1]) for point in ends)
            top = max(top, high)
            found[block, *strip] += share * (np.clip((heights - low) / (high - low), 0, 1) if q[-1] else heights > low)
            if q[-1] and 0 <= j < count and wanted[block, -1]:
                ys = np.linspace(*(float(point[-1]) for point in ends), 41)[1::2]
                ridge = (np.interp(ys, heights, wanted[block]) / wanted[block, -1] - 1 / 2) * float(width)
                gaps = (-1) ** j * np.linspace(u, v, 41)[1::2] - (-ridge if block in falling[0] else ridge)
                tracked[block] += share
                squares[block] += share * np.mean(gaps**2)
            else:
                astray += share
    for block, profile in enumerate(wanted):
        count = counts[block % len(counts)]
        for strip in product(range(count), repeat=d - 1):
            found[block, *strip] -= profile / count ** (d - 1)
    across = float(sum(max(side) - min(side) for side in box))
    upper = redraw + sum(abs(f[heights < top]).sum() / 2000 + abs(f[-1]) * across / 2 for f in found.values())
    if d > 2 or len(counts) > 1:
        return 0, upper
    width = 1 / (shape[0] * count)
    slopes = [width * row.max() * len(row) / row.sum() for row in cells if row.any()]
    gains = sum(mass * width / 3 / max(1, g) for mass, g in zip(filter(None, cells.sum(axis=1)), slopes, strict=True))
    losses = sum(sqrt(tracked[block] * squares[block]) for block in tracked)
    return max(0, gains * max(count - 2, 0) / count - losses - astray * width), upper


def agree(strands, weights, counts, falling):
    weights = np.array(weights)
    witness = {"ground": "l1", "strips": list(map(str, counts)), "falling": falling}
    listed = [part for whole in strands for part in whole.unfolded()]
    folded, other = (derive("strips", [Drawn(*s), Histogram(weights)], witness).enclosure for s in (strands, listed))
    lower, upper = specified(strands, weights, counts, falling)
    assert abs(folded.upper - other.upper) < Q(1, 2**80) > abs(folded.lower - other.lower)
    assert float(folded.upper) == pytest.approx(upper, abs=1e-3) and float(folded.lower) == pytest.approx(
        lower, abs=1e-5
    )
    return folded


@settings(max_examples=30)
@given(st.data(), st.sampled_from([(2, 2), (2, 1), (1, 2, 1)]), st.booleans())
def test_any_folding_of_any_curve_gives_the_specified_bounds(data, shape, per_cell):
    d, size = len(shape), prod(shape)
    place = st.integers(-2, 10).map(lambda n: F(n, 8))
    by = st.sampled_from([0, 0, 0, F(1, 4), F(-1, 2), F(1, 8), F(1, 40), F(21, 80), F(-1, 3)])
    steps = st.lists(st.tuples(st.tuples(*[by] * d), st.integers(2, 3)), max_size=2)
    vertices = st.lists(st.tuples(*[place] * d), min_size=2, max_size=3)
    strands = [strand(mass, data.draw(vertices), *data.draw(steps)) for mass in ("1/3", "2/3")]
    counts = [data.draw(st.sampled_from([2, 4])) for _ in range(size if per_cell else 1)]
    falling = [data.draw(st.sampled_from([[], [1]])) for _ in range(d - 1)]
    agree(strands, np.arange(size).reshape(shape), counts, falling)


@pytest.mark.parametrize("falling", [[], [0]])
@pytest.mark.parametrize(("shift", "stretch"), [(0, 0), (F(1, 300), 0), (F(-1, 400), F(1, 900))])
@pytest.mark.parametrize("teeth", [1, 2])
def test_a_zigzag_that_drifts_gets_the_specified_lower_bound(falling, shift, stretch, teeth):
    vertices = [(F(i, 12) + shift, (i + len(falling)) % 2) for i in range(2 * teeth + 1)]
    found = agree([strand(1, vertices, ((F(teeth, 6) + stretch, 0), 6 // teeth))], [[30, 31]], [12], [falling])
    assert found.lower > found.upper / 3


ZIGZAG = Drawn(strand(1, [(0, 0), ("1/8", 1), ("1/4", 0)], (("1/4", 0), 4)))
SQUARE = Histogram(np.array([[1]]))
STEP = {"by": ["1/4", "0"], "count": "4", "axis": 0, "stride": 2}
UP = {
    "mass": "1/2",
    "times": ["0", "1"],
    "path": [["0", "1/8"], ["0", "1"]],
    "steps": [STEP],
    "block": 0,
    "first": ["0"],
}
DOWN = UP | {"path": [["1/4", "1/8"], ["0", "1"]], "first": ["1"]}
RIDGE = {"block": 0, "heights": ["0", "1"], "values": ["-1/16", "1/16"]}
GOOD = {
    "strips": {"ground": "l1", "strips": ["8"], "falling": [[]]},
    "combs": {"ground": "l1", "strips": ["8"], "combs": [UP, DOWN], "ridges": [RIDGE]},
    "tube": {"ground": "l1", "level": "1", "radius": "1/32", "length": "9"},
}


def listed(comb):
    """Its four translates as combs of their own."""
    xs, first = list(map(F, comb["path"][0])), int(comb["first"][0])
    paths = ([[str(x + F(k, 4)) for x in xs], comb["path"][1]] for k in range(4))
    return [
        comb | {"mass": "1/8", "steps": [], "path": path, "first": [str(first + 2 * k)]} for k, path in enumerate(paths)
    ]


@pytest.mark.parametrize(
    ("rule", "fields"), [("strips", {}), ("combs", {}), ("combs", {"combs": listed(DOWN) + listed(UP)})]
)
def test_the_bounds_of_an_even_zigzag(rule, fields):
    found = derive(rule, [ZIGZAG, SQUARE], GOOD[rule] | fields).enclosure
    assert found.upper == Q(1, 24) and ZERO <= Q(1, 32) - found.lower < ONE / 2**90


def test_the_tube_pays_for_the_length_that_its_witness_gives():
    short, long = (derive("tube", [ZIGZAG, SQUARE], GOOD["tube"] | {"length": n}).enclosure.lower for n in ("9", "10"))
    assert short - long == Q(1, 1024) and short == Q(1, 32) - Q(9, 1024) - Q(1, 6 * 16**3)


OTHER_LAW = "not shown to make up the law"


@pytest.mark.parametrize(
    ("rule", "path", "value", "reason"),
    [
        ("strips", "falling", [], "expected 1 entries"),
        ("strips", "falling", [0], "expected a list"),
        ("strips", "falling", [[1]], "from 0 to 0"),
        ("strips", "falling", [[True]], "expected an integer"),
        ("strips", "strips", ["0"], "positive whole number"),
        ("strips", "strips", ["8", "8"], "one per cell"),
        ("combs", "combs", [], OTHER_LAW),
        ("combs", "combs", [UP], OTHER_LAW),
        ("combs", "combs", [UP, UP], OTHER_LAW),
        ("combs", "combs", [UP, DOWN, DOWN], OTHER_LAW),
        ("combs", "combs", [UP, *listed(DOWN)[:3], listed(DOWN)[0]], OTHER_LAW),
        ("combs", "combs", [UP | {"mass": "1/3"}, DOWN | {"mass": "2/3"}], OTHER_LAW),
        ("combs", "combs", [UP, DOWN, UP | {"mass": "-1"}, UP | {"mass": "1"}], "positive mass"),
        ("combs", "combs.0.times", ["0", "2"], OTHER_LAW),
        ("combs", "combs.0.times", ["0"], "expected 1 entries"),
        ("combs", "combs.0.path.1", ["0", "99/100"], OTHER_LAW),
        ("combs", "combs.0.path", [["1/8", "0"], ["1", "0"]], OTHER_LAW),
        ("combs", "combs.0.block", 1, "from 0 to 0"),
        ("combs", "combs.0.first", ["1/2"], "whole strip numbers"),
        ("combs", "combs.0.steps", [], OTHER_LAW),
        ("combs", "combs.0.steps", [STEP, STEP], "only one step"),
        ("combs", "combs.0.steps.0.count", "3", OTHER_LAW),
        ("combs", "combs.0.steps.0.count", "9/2", "count from 2"),
        ("combs", "combs.0.steps.0.count", "0", "count from 2"),
        ("combs", "combs.0.steps.0.by", ["1/4", "1/9"], "last coordinate alone"),
        ("combs", "combs.0.steps.0.by", ["1/5", "0"], OTHER_LAW),
        ("combs", "combs.0.steps.0.axis", 1, "from 0 to 0"),
        ("combs", "combs.0.steps.0.stride", 9, "from -8 to 8"),
        ("combs", "ridges", [RIDGE, RIDGE], "at most one ridge"),
        ("combs", "ridges.0.heights", ["1", "0"], "increasing heights"),
        ("combs", "ridges.0.heights", ["1", "1"], "increasing heights"),
        ("combs", "ridges.0.values", ["-1/15", "1/16"], "leaves its strip"),
        ("combs", "ridges.0.values", ["-1/16", "1/15"], "leaves its strip"),
        ("combs", "ridges.0.block", 1, "from 0 to 0"),
        ("tube", "length", "899/100", "that short"),
        ("tube", "length", "-9", "that short"),
    ],
)
def test_a_bad_witness_is_refused(rule, path, value, reason):
    with pytest.raises((Rejected, Malformed), match=reason):
        derive(rule, [ZIGZAG, SQUARE], changed(GOOD[rule], path, value))


def test_ridges_need_a_single_number_of_strips():
    with pytest.raises(Malformed, match="single number"):
        derive("combs", [ZIGZAG, Histogram(np.array([[1, 1]]))], GOOD["combs"] | {"strips": ["8", "8"]})


@pytest.mark.parametrize(
    ("rule", "path", "value"),
    [
        ("strips", "falling", [[0]]),
        ("strips", "strips", ["4"]),
        ("combs", "combs.0.first", ["2"]),
        ("combs", "combs.0.steps.0.stride", -2),
        ("combs", "combs.1.steps.0.stride", 0),
    ],
)
def test_a_poor_choice_only_widens_the_bounds(rule, path, value):
    found = derive(rule, [ZIGZAG, SQUARE], changed(GOOD[rule], path, value)).enclosure
    assert found.lower < Q(1, 33) and found.upper > Q(1, 23)
