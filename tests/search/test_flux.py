"""W1 between histograms, and between networks' laws and histograms, from the search to `verify`."""

import json
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.certificate import check
from exactgen.search.evidence import Evidence
from exactgen.search.grids import refinement
from exactgen.search.grids.rasters import through_rasters

import inner as eg
from oracles.fields import simplex_points, w1_between
from oracles.transport import histogram_points
from strategies import tables

GROUNDS = ["l2", "l1", "linf"]
UNIFORM, SEQ = eg.Histogram([[1]]), eg.Histogram([[1, 2], [3, 4]])


def bounds(first, second, gap="1/100", ground="l2", met=True):
    result = eg.w1(first, second, gap=gap, ground=ground)
    eg.verify(json.loads(json.dumps(result.certificate)))
    assert not met or result.upper - result.lower <= F(gap) * result.upper
    return result.lower, result.upper


def affine(weight, bias):
    return eg.pushforward(eg.Network([(weight, bias)]))


def warped(seed, size, outputs=2):
    """A small random bend of the unit square, as training leaves it."""
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(5, 2))
    first = np.vstack([np.eye(2), rows]), np.r_[0, 0, -(rows * rng.random((5, 2))).sum(axis=1)]
    last = np.hstack([np.eye(outputs, 2), size * rng.normal(size=(outputs, 5))]), np.zeros(outputs)
    return eg.pushforward(eg.Network([first, last]))


@st.composite
def histograms(draw):
    table = draw(tables(least=0))
    cuts = (st.lists(st.integers(0, 12), min_size=n + 1, max_size=n + 1, unique=True) for n in table.shape)
    return eg.Histogram(table, edges=[[F(k, 12) for k in sorted(draw(axis))] for axis in cuts])


@settings(max_examples=20)
@given(histograms(), histograms(), st.sampled_from(GROUNDS))
def test_bounds_hold_against_a_linear_program(first, second, ground):
    lower, upper = bounds(first, second, "1/15", ground)
    low, high = w1_between(*(histogram_points(h.to_json(str), 1 / 24, ground) for h in (first, second)), ground)
    assert lower <= high and low <= upper


@settings(max_examples=20)
@given(tables((4,), least=0), tables((3,), least=0), tables((3,)), st.sampled_from(GROUNDS), st.booleans())
def test_products_with_a_common_factor_are_as_far_apart_as_their_other_factors(a, b, common, ground, turned):
    first, second = (eg.Histogram(np.outer(*[table, common][:: -1 if turned else 1])) for table in (a, b))
    lower, upper = bounds(first, second, "1/20", ground)
    assert lower <= eg.w1(eg.Histogram(a), eg.Histogram(b)).upper <= upper


@pytest.mark.parametrize(("ground", "square"), [("l2", 25), ("l1", 49), ("linf", 16)])
@pytest.mark.parametrize("scale", [F(1, 10), F(10**400), F(1, 10**400)])
def test_a_translate_is_as_far_as_the_shift(ground, square, scale):
    def at(x, y):
        return eg.Histogram([[1, 2], [3, 0]], edges=[[scale * (z + k) for k in (0, 2, 9)] for z in (x, y)])

    lower, upper = bounds(at(0, 0), at(3, 4), "1/20", ground)
    assert lower**2 <= square * scale**2 <= upper**2


def test_three_dimensions():
    hollow = np.ones((3, 2, 2), int) * np.array([1, 0, 1])[:, None, None]
    lower, upper = bounds(eg.Histogram(hollow), eg.Histogram(np.ones((1, 3, 1), int)), "1/10")
    assert lower <= F(1, 12) <= upper


def test_a_checkerboard_under_linf():
    lower, upper = bounds(eg.Histogram([[0, 1], [1, 0]]), eg.Histogram([[1, 0], [0, 1]]), ground="linf")
    assert lower <= F(1, 3) <= upper


def test_rough_counts_under_linf(corpus):
    lower, upper = bounds(*(eg.load(f"hist:{corpus}/histograms/dotmark32_{k}.csv") for k in "ab"), ground="linf")
    assert lower < 0.05339 and upper > 0.05287


def test_rough_counts_in_three_dimensions():
    i, j, k = np.indices((8, 8, 8))
    lower, upper = bounds(eg.Histogram(1 + (i * j + k) % 7), eg.Histogram(1 + (i + j * k) % 5), "1/30")
    assert lower < 0.04408 and upper > 0.04337


def test_random_counts_in_three_dimensions_need_few_cells():
    result = eg.w1(*map(eg.Histogram, np.random.default_rng(0).integers(0, 100, (2, 3, 3, 3))))
    assert result.upper * F(99, 100) <= result.lower
    assert max(len(step.get("potential", ())) for step in result.certificate["steps"]) < 50**3


@pytest.mark.parametrize("most", [40_000, 10**6], ids=["coarser-flux", "one-grid"])
def test_a_texture_against_its_own_coarse_histogram(monkeypatch, most):
    monkeypatch.setattr(refinement, "MAX_SOLVER_CELLS", most)
    table = gaussian_filter(np.random.default_rng(0).random((64, 64)), 1)
    result = eg.w1(eg.Histogram(table), eg.Histogram(table.reshape(8, 8, 8, 8).sum(axis=(1, 3))))
    assert 0 < result.upper * F(99, 100) <= result.lower


def test_a_dimension_too_high_for_a_grid_still_gets_true_bounds():
    tilted = eg.Histogram(np.array([1, 3]).reshape(2, *[1] * 6))
    lower, upper = bounds(tilted, eg.Histogram(np.ones([1] * 7, int)), met=False)
    assert lower <= F(1, 8) <= upper


def test_equal_laws_on_different_grids_are_at_distance_zero():
    table = np.random.default_rng(0).integers(0, 256, (60, 40))
    assert bounds(eg.Histogram(table), eg.Histogram(np.kron(table, np.ones((2, 3), int)))) == (0, 0)


def test_a_tiny_local_change_among_huge_weights_is_resolved():
    table = np.full((40, 40), 10**60, dtype=object)
    changed = table.copy()
    changed[7, 9] += 1
    changed[8, 9] -= 1
    lower, upper = bounds(eg.Histogram(table), eg.Histogram(changed))
    assert lower <= F(1, 40 * 1600 * 10**60) <= upper


@pytest.mark.parametrize("ground", GROUNDS)
def test_a_spread_triangle_pair_against_the_uniform_law(ground):
    lower, upper = bounds(UNIFORM, affine([["6/5", 0], [0, 1]], ["-1/10", 0]), "1/20", ground)
    assert lower <= F(1, 20) <= upper


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize(
    ("law", "value"),
    [(affine([[1], [0]], [0, "1/2"]), F(1, 4)), (affine([["1/2", "1/2"], [0, 0]], [0, 0]), None)],
    ids=["segment", "collapsed"],
)
def test_singular_laws_through_a_raster(law, value, ground):
    evidence = Evidence(law, UNIFORM, ground)
    found = evidence.keep(through_rasters(law, UNIFORM, ground, Q(1, 10), Q(0), Q(0)))
    lower, upper = found.lower, found.upper
    points = simplex_points(law.simplices, 14, ground), histogram_points(UNIFORM.to_json(str), 1 / 24, ground)
    low, high = (value, value) if value else w1_between(*points, ground)
    assert upper * Q(9, 10) <= lower <= high and low <= upper


def test_two_segments():
    lower, upper = bounds(affine([[1], [1]], [0, 0]), affine([[1], [0]], [0, "1/2"]), "1/50")
    assert lower <= F(1, 4) <= upper


def test_two_segments_in_a_dimension_too_high_for_a_grid():
    lower, upper = bounds(affine([[1]] + [[0]] * 7, [0] * 8), affine([[3]] + [[0]] * 7, [-1] + [0] * 7), "1/20")
    assert lower <= F(1, 2) <= upper


def test_two_bent_squares_in_either_order():
    first, second = warped(0, 0.1), warped(1, 0.1)
    low, high = w1_between(*(simplex_points(law.simplices, 4, "l2") for law in (first, second)), "l2")
    for lower, upper in (bounds(first, second, "1/10"), bounds(second, first, "1/10")):
        assert lower <= high and low <= upper


def test_a_nearly_right_generator_is_resolved():
    lower, upper = bounds(warped(2, 0.005), UNIFORM, "1/10")
    assert 0 < lower <= upper < F(1, 50)


def test_folded_curves_go_through_their_histograms():
    other = eg.Histogram([[3, 4], [3, 4]])
    first, second = (eg.pushforward(eg.build(target, s=200)) for target in (other, UNIFORM))
    for lower, upper in (bounds(first, UNIFORM), bounds(UNIFORM, first), bounds(first, second)):
        assert lower <= F(1, 28) + F(1, 2**199) and F(1, 28) - F(1, 2**199) <= upper


def test_a_network_against_its_own_target_needs_only_strips():
    certificate = eg.certify(SEQ, network=eg.build(SEQ, s=6))
    rules = {step["rule"] for step in certificate["steps"]}
    assert "strips" in rules and not rules & {"flux", "spline", "raster", "pieces", "via"}


def test_a_claim_that_is_too_tight_by_a_googolth_is_rejected():
    certificate = eg.w1(SEQ, UNIFORM).certificate
    found = check(certificate, None).facts[0].premises[0].enclosure  # before the claim's padding
    for end, sign in (("lower", 1), ("upper", -1)):
        spoiled = json.loads(json.dumps(certificate))
        spoiled["claims"][0][end] = str(getattr(found, end) + Q(sign, 10**100))
        with pytest.raises(eg.Rejected, match=end):
            eg.verify(spoiled)


@pytest.mark.parametrize("names", [("camera", "astronaut"), ("coins", "horse"), ("brick", "grass")])
def test_photographs_reach_one_percent(corpus, names):
    result = eg.w1(*(eg.load(corpus / f"images/{name}.png") for name in names))
    assert 0 < result.upper * F(99, 100) <= result.lower
