"""Density formulas as laws: their cells, their distances, their generators and their samples."""

import copy
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

from exactgen.formats.formulas import read_density
from exactgen.generators.binning import binned
from exactgen.halving.integrals import cells_of, total_of
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.errors import BadInput, LimitExceeded, Malformed, Rejected
from exactgen.kernel.laws.histogram import equal_edges

import inner as eg
from claims import enclosed
from oracles.expressions import expressions, holds, mp, real

WAVE = "density:1+sin(2*pi*x)*y/2"
FINE = {"rule": "density", "tolerance": "1/1000000"}


def cells_on(density, edges):
    return cells_of(density, edges, Q(1, 10**6))


def bounds(first, second, witness, ground="l2"):
    return enclosed("w1", [eg.load(first), eg.load(second)], [witness], ground=ground)


@pytest.mark.parametrize(
    ("text", "dimension"), [("2", 1), ("x", 1), ("y", 2), ("x*z", 3), ("x1 + x4", 4), ("1+0*y", 2)]
)
def test_the_last_variable_gives_the_dimension(text, dimension):
    assert eg.load(f"density:{text}").dimension == dimension


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("x - 1e-9", "negative at x = 0"),
        ("sin(50*x) + 0.99", "negative at"),
        ("(x - 1/3)^2 + (y - 1/7)^2 - 1e-6", "negative at"),
        ("sqrt(x - 1/2)", "root of a negative"),
        ("(x - 1/2)^1.5", "root of a negative"),
        ("0", "positive anywhere"),
        ("x - x", "positive anywhere"),
        ("1/x", "bounded near x = 0"),
        ("1/(x - 1/4)^2", "bounded near x = 1/4"),
        ("-log(y)", "bounded near"),
        ("t", "variables are x, y, z"),
        ("x + x2", "variables are x, y, z"),
        ("x0", "variables are x, y, z"),
        ("x9", "dimensions"),
    ],
)
def test_what_is_no_density_is_refused(cli, text, reason):
    run = cli("certify", f"density:{text}")
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert reason in run.err


def test_polynomials_are_exact():
    density = read_density("x + 3*y^2")
    cells = cells_on(density, [[Q(0), Q(1, 3), Q(1)], equal_edges(2)])
    assert total_of(density) == Enclosure.exactly(Q(3, 2))
    assert density.mean() == [Enclosure.exactly(Q(5, 9)), Enclosure.exactly(Q(2, 3))]
    assert cells.lower.tolist() == cells.upper.tolist() == [[Q(5, 108), Q(23, 108)], [Q(11, 54), Q(29, 54)]]


@pytest.mark.parametrize(
    ("text", "primitive"),
    [
        ("sin(pi*x)", lambda x: -mp.cos(mp.pi * x)),
        ("sqrt(x)", lambda x: x**1.5),
        ("sqrt(x - x^2)", lambda x: mp.betainc(1.5, 1.5, 0, x)),
        ("max(0, x - 0.3)", lambda x: max(0, x - mp.mpf(3) / 10) ** 2),
        ("exp(-1e4*(x - 0.3)^2)", lambda x: mp.erf(100 * x - 30)),
        ("1e-70/(x^2 - x + 1)", lambda x: mp.atan((2 * x - 1) / mp.sqrt(3))),
    ],
)
def test_cell_masses_are_enclosed_tightly(text, primitive):
    edges = [Q(0), Q(1, 7), Q(1, 3), Q(1)]
    cells, levels = cells_on(read_density(text), [edges]), [primitive(real(x)) for x in edges]
    for lower, upper, (a, b) in zip(cells.lower, cells.upper, pairwise(levels), strict=True):
        assert holds(lower, (b - a) / (levels[-1] - levels[0]), upper)
    assert sum(cells.upper - cells.lower) < Q(1, 10**5)


def test_a_dip_below_zero_that_goes_unseen_counts_as_zero():
    density = read_density("(x - 1/3)^2 - 1e-30")
    dip = Q(4, 3 * 10**45)
    assert density.coefficients is None
    assert total_of(density).lower <= Q(1, 9) - Q(1, 10**30) + dip <= total_of(density).upper


@settings(max_examples=25)
@given(expressions, st.lists(st.integers(0, 5), min_size=1, max_size=5).filter(any), st.booleans())
def test_the_rule_bounds_the_distance_to_any_histogram(expression, weights, is_own):
    text, function = expression
    density = read_density(f"0.01 + abs({text.replace('y', '(1 - x)')})")
    histogram = binned(density, (len(weights),)).histogram if is_own else eg.Histogram(weights)
    xs = np.linspace(0, 1, 601)
    heights = [0.01 + abs(float(function(mp.mpf(x), 1 - mp.mpf(x)))) for x in (xs[1:] + xs[:-1]) / 2]
    masses = np.repeat(histogram.weights.astype(float), 600 // len(weights))
    distance = stats.wasserstein_distance(xs[1:], xs[1:], heights, masses)
    assert distance <= float(bounds(density, histogram, FINE).upper) + 2e-5


@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_the_bound_is_attained_by_a_linear_density(n):
    cells = cells_on(read_density("2*x"), [equal_edges(n)])
    assert Q(1, 6 * n * n) <= cells.flattening <= Q(1, 6 * n * n) + Q(1, 10**20)
    assert Q(1, 4 * n) <= cells.variation <= Q(1, 3 * n) + Q(1, 10**20)


def test_misplaced_mass_is_charged_in_the_ground_norm():
    corner = eg.Histogram([[1, 0], [0, 0]])
    assert bounds("density:1+0*y", corner, FINE, "l1").upper == Q(3, 2)
    assert bounds("density:1+0*y", corner, FINE, "linf").upper == Q(3, 4)


@pytest.mark.parametrize(
    ("first", "second", "witness", "error", "reason"),
    [
        ("density:x", eg.Histogram([1], [[0, 2]]), FINE, Rejected, "must fill"),
        ("density:x", eg.Histogram([1], [["1e-100", 1]]), FINE, Rejected, "must fill"),
        ("density:x", "uniform:2", FINE, Rejected, "dimensions"),
        ("uniform:1", "uniform:1", FINE, Rejected, "a density and a histogram"),
        ("density:x", "uniform:1", {**FINE, "lipschitz": "0"}, Malformed, "unknown field"),
        ("density:max(0, sin(1e9*x))", "uniform:1", FINE, Rejected, "too concentrated"),
        ("density:x", eg.Histogram(np.ones(2**19 + 1, dtype=int)), FINE, LimitExceeded, "cells"),
        ("density:exp(x)", "uniform:1", {"rule": "bernstein", "halvings": 3}, Rejected, "polynomial density"),
        ("density:x*y", "uniform:2", {"rule": "bernstein", "halvings": 3}, Rejected, "on a line"),
        ("density:x^2", "density:exp(x)", {"rule": "bernstein", "halvings": 3}, Rejected, "does not apply"),
        ("density:x^2", "uniform:1", {"rule": "bernstein", "halvings": -1}, Malformed, "halvings"),
        ("density:exp(x)", "density:exp(x) + 1e-100", {"rule": "proportional"}, Rejected, "not shown"),
        ("density:x*y^2", "density:x2*x1^2", {"rule": "proportional"}, Rejected, "not shown"),
        ("density:max(0, x - 1/2)", "density:max(0, 1/2 - x)", {"rule": "proportional"}, Rejected, "not shown"),
    ],
)
def test_the_rules_refuse(first, second, witness, error, reason):
    with pytest.raises(error, match=reason):
        bounds(first, second, witness)


@given(
    st.lists(st.integers(0, 4), min_size=1, max_size=4).filter(any),
    st.lists(st.integers(-3, 11), min_size=1, max_size=4),
    st.integers(0, 12),
)
def test_a_polynomial_against_atoms(factors, eighths, halvings):
    atoms, total = np.array(eighths) / 8, sum(c / (k + 1) for k, c in enumerate(factors))

    def gap(x):
        own = sum(c * min(max(x, 0), 1) ** (k + 1) / (k + 1) for k, c in enumerate(factors)) / total
        return abs(own - np.mean(atoms <= x))

    distance = integrate.quad(gap, -1, 2, points=[0, 1, *atoms], limit=200)[0]
    text = "density:" + " + ".join(f"{c}*x^{k}" for k, c in enumerate(factors))
    found = bounds(eg.Points(atoms), text, {"rule": "bernstein", "halvings": halvings})
    lower, upper = found.lower, found.upper
    assert float(lower) - 1e-6 <= distance <= float(upper) + 1e-6
    assert upper - lower <= Q(4, 4**halvings)


TRIANGLE = eg.pushforward(eg.Network([([["1/2", "1/2"]], [0])]))


@pytest.mark.parametrize(
    ("first", "second", "gap", "value"),
    [
        ("density:1/2 + x", "uniform:1", 0, mp.mpf(1) / 12),
        ("density:x", "density:1 - x", 0, mp.mpf(1) / 3),
        ("density:exp(x)*sqrt(y)", "density:3*sqrt(x2)*exp(x1)", 0, 0),
        ("density:1 + 0*y", "uniform:2", 0, 0),
        ("density:x^2", eg.Points([0.5]), "1e-40", mp.mpf(9) / 32),
        ("density:x^2", eg.Points([0, 1]), "1e-40", 0.75 * mp.cbrt(0.5) - 0.25),
        ("density:x*(1 - x)", TRIANGLE, "1e-20", mp.mpf(1) / 48),
        ("density:x^2", "density:x^3", "1e-20", mp.mpf(1) / 20),
        ("uniform:1", "density:sqrt(x)", "1e-5", mp.mpf(1) / 10),
        ("density:sin(pi*x)", "density:x*0 + 1", "1e-4", 1 / mp.pi - 0.25),
        ("density:x + 0*y", "uniform:2", "1/30", mp.mpf(1) / 6),
        (eg.Points([[0, 0]]), "density:x*y", "1/30", 8 * (4 * mp.sqrt(2) - 2) / 30),
    ],
)
def test_known_distances(first, second, gap, value):
    found = eg.w1(first, second, gap=gap or "1/100")
    assert holds(found.lower, value, found.upper)
    assert found.upper - found.lower <= Fraction(gap) * found.upper
    eg.verify(found.certificate)


def test_the_generator_of_a_density_is_certified_against_the_density(cli, tmp_path):
    run = cli("certify", WAVE, "--eps", "1/1000", "-o", "wave.json", "--json")
    assert run.status == cli("verify", "wave.json").status == 0
    assert 0 < Fraction(run.json["w1"]["lower"]) < Fraction(run.json["w1"]["upper"]) <= Fraction(1, 1000)


def test_a_certificate_does_not_pass_for_another_density_or_a_tighter_bound():
    certificate = eg.certify(WAVE, eps="1/100")
    other, tighter = copy.deepcopy(certificate), copy.deepcopy(certificate)
    other["objects"]["target"]["formula"] = "1 - sin(2*pi*x)*y/2"
    found = eg.verify(certificate).facts[0].premises[0].enclosure  # before it was padded
    tighter["claims"][0]["upper"] = str(found.upper - Q(1, 10**100))
    for spoiled in (other, tighter):
        with pytest.raises(Rejected, match="bound is not proved"):
            eg.verify(spoiled)


@pytest.mark.parametrize(
    ("text", "options", "most"),
    [
        ("sin(pi*x)", {"eps": "1e-5"}, "1e-5"),
        ("sqrt(x)", {}, "1e-3"),
        ("max(0, 1 - x^2 - y^2)", {"eps": "1/100"}, "1/100"),
        ("abs(x - y)", {"n": 4}, "1/10"),
        ("x*y", {"n": 8, "eps": "1/100"}, "1/100"),
        ("1 + x*y", {"s": 9}, "1e-3"),
        ("1 + x*y*z", {}, "1/100"),
        ("y", {"construction": "thm-4.3", "eps": "1/100"}, "1/100"),
        ("exp(x*y)", {"construction": "paper", "eps": "1/100"}, "1/100"),
    ],
)
def test_sizes_are_chosen_for_the_accuracy(text, options, most):
    certificate = eg.certify(f"density:{text}", **options)
    eg.verify(certificate)
    assert certificate.bounds("w1")[1] <= Fraction(most)


def test_an_accuracy_out_of_reach(cli):
    assert cli("certify", "density:x*y", "--n", 2, "--eps", "1e-4").status == 3
    with pytest.raises(BadInput, match="larger --eps"):
        eg.certify("density:x*y", eps="1e-12")


def test_samples_follow_the_density():
    law = eg.load("density:sqrt(x)*sin(pi*y)")
    points = law.sample(100_000, seed=1)
    assert stats.kstest(points[:, 0] ** 1.5, "uniform").pvalue > 0.01
    assert stats.kstest((1 - np.cos(np.pi * points[:, 1])) / 2, "uniform").pvalue > 0.01
    assert np.array_equal(law.sample(5, seed=2), law.sample(5, seed=2))
    assert law.sample(0).shape == (0, 2)
