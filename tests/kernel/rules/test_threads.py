"""`thread-flux` and `thread-potential`: against worked values, a transport solver, quadrature, and each other."""

from fractions import Fraction as F
from itertools import pairwise

import numpy as np
import ot
import pytest
from faults import changed

import exactgen as eg
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.errors import LimitExceeded, Malformed, Rejected
from exactgen.kernel.facts import derive
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import work_budget
from exactgen.kernel.rules.curves import thread_flux
from exactgen.kernel.rules.curves.threads import mesh_of
from exactgen.kernel.views import Segments
from exactgen.search.threads.flows import best_flow
from exactgen.search.threads.potentials import best_potential
from exactgen.search.threads.sketches import sketch_of
from exactgen.statements.builder import interpolant

SQUARE = Histogram(np.array([[1]]))


def curve(*vertices):
    """Its pieces have equal mass."""
    tracks = ([Q(x) for x in track] for track in zip(*vertices, strict=True))
    return Pushforward(interpolant([Q(i, len(vertices) - 1) for i in range(len(vertices))], *tracks), [(ZERO, ONE)])


MIDLINE = curve(("1/2", 0), ("1/2", 1))
MESH = {"ground": "l2", "heights": ["1/2"], "posts": []}  # four threads: a post lies on the curve
GOOD = {
    "thread-flux": MESH | {"flows": [-(1 << 46)] * 2},
    "thread-potential": MESH | {"crests": [32] * 9, "starts": ["1/2"] * 3, "slopes": [-1, -1, 0, 0, 0, 0] * 3},
}


def bounds(law, target, potential, flux):
    lower = derive("thread-potential", [law, target], potential).enclosure.lower
    return lower, derive("thread-flux", [target, law], flux).enclosure.upper


def test_a_vertical_line_is_a_quarter_from_the_square():
    potential = MESH | {"crests": [32] * 9, "starts": ["1/2"] * 3, "slopes": [-1, -1, 7, 7, 1, 1] * 3}
    lower, upper = bounds(MIDLINE, SQUARE, potential, GOOD["thread-flux"])
    assert Q(1, 4) - Q(1, 2**90) < lower <= Q(1, 4) <= upper < Q(1, 4) + Q(1, 2**90)


def solved(law, target, heights, posts):
    sketch = sketch_of(mesh_of(law.view(Segments), target, heights, posts))
    potential = best_potential(sketch, np.full_like(sketch.gaps, 0.5), 1e-3)
    mesh = {"ground": "l2", "heights": list(map(str, heights)), "posts": list(map(str, posts))}
    return mesh | potential.witness(), mesh | best_flow(potential, 1e-3).witness()


def by_transport(vertices, weights, side=24):
    """W1 between fine samplings of the curve and the histogram, and how far that can be from the truth."""
    shares, ends = (np.arange(side)[:, None] + 0.5) / side, np.array(vertices, float)
    beads = np.concatenate([a + shares * (b - a) for a, b in pairwise(ends)])
    cells = np.kron(weights, np.ones((side // len(weights), side // weights.shape[1]))).ravel()
    centres = (np.indices((side, side)).reshape(2, -1).T + 0.5) / side
    value = ot.emd2([], cells / cells.sum(), ot.dist(beads, centres, "euclidean"))
    return value, (0.39 + np.hypot(*np.diff(ends, axis=0).T).mean() / 4) / side


@pytest.mark.parametrize("seed", range(12))
def test_both_bounds_hold_for_any_curve_from_left_to_right(seed):
    """With flat, vertical and still pieces, empty cells, parts outside, and vertices off the lines."""
    rng = np.random.default_rng(seed)
    xs, ys = np.sort(rng.integers(-1, 8, 7)), rng.integers(-1, 6, 7)
    vertices = [(F(int(x), 6), F(int(y), 4)) for x, y in zip(xs, ys, strict=True)]
    weights = rng.integers(0, 4, (seed % 3 + 1, seed % 2 + 1)) + np.eye(seed % 3 + 1, seed % 2 + 1, dtype=int)
    law, target = curve(*vertices), Histogram(weights)
    heights = [Q(j, 8) for j in range(-2, 11)] if seed % 4 else [Q(2, 5)]
    potential, flux = solved(law, target, heights, [Q(i, 12) for i in range(12)])
    (lower, upper), (value, error) = bounds(law, target, potential, flux), by_transport(vertices, weights)
    assert lower <= value + error and value - error <= upper
    assert seed % 4 == 0 or (lower > 0.6 * value and upper < 1.8 * value)
    for _ in range(2):
        slopes = potential["slopes"] + rng.integers(-(1 << 31), 1 << 31, len(potential["slopes"]))
        flows = flux["flows"] + rng.integers(-(1 << 38), 1 << 38, len(flux["flows"]))
        low, high = bounds(law, target, potential | {"slopes": slopes}, flux | {"flows": flows})
        assert low <= min(upper, value + error) and max(lower, value - error) <= high


def test_a_trapezoid_costs_at_least_the_integral_of_its_flow():
    rng, (xi, tau) = np.random.default_rng(0), (np.indices((200, 200)) + 0.5) / 200
    for _ in range(60):
        widths, height = rng.integers(0, 9, 2) / 8, int(rng.integers(1, 9)) / 8
        rising, ends = rng.integers(-3, 4, 2) * rng.choice([0.125, 8]), rng.integers(-4, 5, (2, 2))
        bottom, top = (thread_flux._edge(Q(widths[e]), Q(rising[e]), *map(Q, ends[e].tolist())) for e in range(2))
        alphas = [a + (b - a) * xi for a, b in ends]
        spreads = [abs(alpha) / abs(alpha).mean() if alpha.any() else 1 + 0 * xi for alpha in alphas]
        mending = np.cumsum(rising[1] * (spreads[1] - 1) - rising[0] * (spreads[0] - 1), axis=0) / 200
        assert abs(mending).mean() * widths.max() <= float(thread_flux._respreading(bottom, top)) * 1.002 + 1e-9
        across = ((1 - tau) * alphas[0] + tau * alphas[1] - mending) * ((1 - tau) * widths[0] + tau * widths[1])
        up = (1 - tau) * rising[0] * spreads[0] + tau * rising[1] * spreads[1]
        units = thread_flux._units(bottom, bottom, top, Q(height), Q(1, 4))
        assert np.hypot(across + up / 4, up * height).mean() <= float(units * thread_flux.SUM_UNIT) * 1.002


@pytest.mark.parametrize(
    ("rule", "path", "value", "reason"),
    [
        ("thread-flux", "flows", [0], "expected 2 entries"),
        ("thread-flux", "flows", [0, "1"], "expected integers"),
        ("thread-flux", "posts", ["1/3"], "expected 3 entries"),
        ("thread-flux", "heights", [], "expected 0 entries"),
        ("thread-flux", "heights", [0.5], "expected a rational"),
        ("thread-flux", "ground", "l1", "under l2"),
        ("thread-potential", "ground", "linf", "under l2"),
        ("thread-potential", "crests.4", -1, "between its threads"),
        ("thread-potential", "crests.4", 65, "at most 64"),
        ("thread-potential", "crests", [32] * 8, "expected 9 entries"),
        ("thread-potential", "starts", ["0"], "expected 3 entries"),
        ("thread-potential", "slopes", [0] * 9, "expected 18 entries"),
    ],
)
def test_a_bad_witness_is_refused(rule, path, value, reason):
    with pytest.raises((Rejected, Malformed), match=reason):
        derive(rule, [MIDLINE, SQUARE], changed(GOOD[rule], path, value))


@pytest.mark.parametrize("rule", GOOD)
@pytest.mark.parametrize(
    ("laws", "reason"),
    [
        ([curve((0, 0), (1, "1/2"), ("1/2", 1)), SQUARE], "above one another"),
        ([curve((0, 0), (1, 1), (1, 0), (0, 1)), SQUARE], "above one another"),
        ([curve((0, 0, 0), (1, 1, 1)), Histogram(np.array([[[1]]]))], "for the plane"),
        ([SQUARE, SQUARE], "this rule is about"),
    ],
)
def test_other_laws_are_refused(rule, laws, reason):
    with pytest.raises(Rejected, match=reason):
        derive(rule, laws, GOOD[rule])


@pytest.mark.parametrize(("rule", "steps"), [("thread-flux", 2_000_000), ("thread-potential", 700_000)])
def test_sums_that_gather_denominators_are_paid_for(rule, steps):
    """The potential is added up along a line, and the upward flow along a thread."""
    count, rng = 300, np.random.default_rng(0)
    places = [Q(q * k // count + 1, q) for k, q in enumerate(rng.integers(1 << 59, 1 << 60, count).tolist())]
    if rule == "thread-flux":
        law = curve(*((x, Q(k, count)) for k, x in enumerate(places)))
        witness = {"heights": [f"{k}/{count}" for k in range(count)], "posts": [], "flows": [0] * 3 * (count - 1)}
    else:
        law, gaps = MIDLINE, count + 3
        witness = {"heights": [], "posts": list(map(str, places)), "crests": [32] * 2 * gaps, "starts": ["0"] * 2}
        witness["slopes"] = rng.integers(-99, 99, 4 * gaps).tolist()
    _ = law.view(Segments)
    with work_budget(steps), pytest.raises(LimitExceeded, match="too much work"):
        derive(rule, [law, SQUARE], witness | {"ground": "l2"})


def test_a_flat_potential_shows_nothing():
    flat = GOOD["thread-potential"] | {"slopes": [0] * 18}
    assert derive("thread-potential", [MIDLINE, SQUARE], flat).enclosure.lower == 0


def test_a_faulty_sawtooth_meets_the_gap():
    """Nine folds, with one weight −4 changed to −3.99. Neither its mean nor its strips come within 10%."""
    fold, bias = [2, -4, 2, 0], [0, F(-1, 2), -1, 0]
    layers = [([[1]] * 4, bias), *[([fold, fold, fold, [0, 0, 0, 1]], bias)] * 8]
    network = eg.Network([*layers, ([[0, 0, 0, 1], [2, F(-399, 100), 2, 0]], [0, 0])])
    found = eg.w1(network, "uniform:2", gap=F(1, 50))
    assert found.upper - found.lower <= found.upper / 50
    assert np.hypot(1 / 800, 1 / 1536) < found.lower and found.upper < 1 / 800 + 1 / 1536
    assert eg.verify(found.certificate).claims
