"""The rules `flux`, `potential` and `raster`, on witnesses written by hand."""

from fractions import Fraction as F

import numpy as np
import pytest
from drawings import rasterised
from hypothesis import given
from hypothesis import strategies as st

from exactgen.kernel.arithmetic.arrays import dot, square_roots
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import LimitExceeded, Malformed, Rejected
from exactgen.kernel.geometry.simplices import Simplex
from exactgen.kernel.rules.grids.difference import Difference, Term, difference
from exactgen.kernel.rules.grids.fixed import scaled, shared_out
from exactgen.kernel.rules.grids.projection import cell_masses, node_masses

import inner as eg
from claims import enclosed
from oracles.fields import hat_integrals, simplex_points, w1_between
from oracles.transport import histogram_points
from strategies import tables

GROUNDS = ["l2", "l1", "linf"]
HALVES = [["0", "1/2", "1"]] * 2
LEFT, RIGHT = eg.Histogram([[1, 1], [0, 0]]), eg.Histogram([[0, 0], [1, 1]])
SOUTHWEST, NORTHEAST = eg.Histogram([[1, 0], [0, 0]]), eg.Histogram([[0, 0], [0, 1]])
DIAGONAL_STEP = {"l2": 0.5**0.5, "l1": 1, "linf": 0.5}
ACROSS = {"rule": "flux", "edges": HALVES, "exponent": 28, "flux": [2**27, 2**27, 0, 0]}
RAMP = {"rule": "potential", "edges": HALVES, "potential": [2**20 * i for i in range(3) for _ in range(3)]}
DIAGONAL = eg.pushforward(eg.Network([([[1], [1]], [0, 0])]))
RASTER = {"rule": "raster", "box": [["0", "1"]] * 2, "cells": [4, 4], "rest": [{"rule": "columns"}]}


def check(witness, first=LEFT, second=RIGHT, ground="l2"):
    return enclosed("w1", [first, second], [witness], ground=ground)


@pytest.mark.parametrize("ground", ["l1", "linf"])
def test_a_shift_is_enclosed_in_either_order(ground):
    for laws in ((LEFT, RIGHT), (RIGHT, LEFT)):
        assert 0.49999 < check(RAMP, *laws, ground).lower <= Q(1, 2) <= check(ACROSS, *laws, ground).upper < 0.50001


@pytest.mark.parametrize("position", range(4))
@pytest.mark.parametrize("value", [-(2**29), 2**26, 2**27 - 2**20, 2**29])
@pytest.mark.parametrize("ground", GROUNDS)
def test_each_corrupted_flux_is_charged(position, value, ground):
    flux = [value if index == position else old for index, old in enumerate(ACROSS["flux"])]
    assert check(ACROSS | {"flux": flux}, ground=ground).upper >= Q(1, 2)


@pytest.mark.parametrize("change", [{"flux": [0] * 4}, {"exponent": 0}, {"exponent": 29}, {"exponent": 58}])
def test_a_flux_of_the_wrong_size_is_charged(change):
    assert check(ACROSS | change, ground="l1").upper >= Q(1, 2)


@pytest.mark.parametrize("position", range(9))
@pytest.mark.parametrize("value", [-(2**30), -(2**19), 2**21 + 2**19, 2**30])
@pytest.mark.parametrize("ground", GROUNDS)
def test_each_corrupted_potential_loses(position, value, ground):
    values = [value if index == position else old for index, old in enumerate(RAMP["potential"])]
    assert check(RAMP | {"potential": values}, ground=ground).lower < Q(49, 100)


@pytest.mark.parametrize("ground", GROUNDS)
def test_slope_and_flux_are_measured_in_the_claims_norm(ground):
    slant = RAMP | {"potential": [2**20 * (i + j) for i in range(3) for j in range(3)]}
    assert 0.9999 < check(slant, SOUTHWEST, NORTHEAST, ground).lower / Q(DIAGONAL_STEP[ground]) <= 1
    around = check(ACROSS | {"flux": [2**27] * 4}, SOUTHWEST, NORTHEAST, ground).upper
    assert float(around) == pytest.approx(
        {"l2": (2**0.5 + 2 * 8**0.5 + 14**0.5) / 192**0.5, "l1": 1, "linf": 0.75}[ground], rel=1e-5
    )


def test_a_difference_of_one_in_a_googol_is_not_lost():
    tilted, even = eg.Histogram([[10**100 + 1] * 2, [10**100 - 1] * 2]), eg.Histogram([[1]])
    true, exponent = Q(1, 4 * 10**100), 360
    flux = ACROSS | {"exponent": exponent, "flux": [2**exponent // (4 * 10**100)] * 2 + [0, 0]}
    assert true * Q(999, 1000) < check(RAMP, tilted, even).lower <= true
    assert true <= check(flux, tilted, even, "l1").upper < true * Q(1001, 1000)
    with pytest.raises(Malformed, match="'edges' is missing"):
        check({"rule": "flux"}, tilted, even)
    assert check({"rule": "flux"}, eg.Histogram(np.ones((3, 5), int)), even).upper == 0


def test_what_a_coarse_grid_cannot_see_is_charged():
    blind = {"rule": "flux", "edges": [["0", "1"]] * 2, "exponent": 20, "flux": []}
    assert Q(1, 2) <= check(blind).upper < 0.50001


@pytest.mark.parametrize(
    ("witness", "error", "reason"),
    [
        (ACROSS | {"flux": [0] * 12}, Malformed, "expected 4 entries, found 12"),  # with the outer faces
        (ACROSS | {"flux": []}, Malformed, "expected 4 entries"),
        *(
            (ACROSS | {"flux": [x, 0, 0, 0]}, Malformed, "size at most")
            for x in (2**29 + 1, -(2**63), 2**63 - 1, 2**64)
        ),
        *((ACROSS | {"flux": [0, 0, 0, x]}, Malformed, "expected integers") for x in (True, 1.0, None, "1")),
        (ACROSS | {"exponent": -1}, Malformed, "expected an integer"),
        (ACROSS | {"exponent": 2**62}, Rejected, "only held to"),
        (ACROSS | {"cost": "0"}, Malformed, "unknown field"),
        (RAMP | {"lipschitz": "1/2"}, Malformed, "unknown field"),
        (RAMP | {"potential": [0] * 8}, Malformed, "expected 9 entries"),
        *((RAMP | {"potential": [0] * 8 + [x]}, Malformed, "size at most") for x in (2**30 + 1, -(2**63), 2**63)),
        *(
            (witness | {"edges": edges}, error, reason)
            for witness in (ACROSS, RAMP)
            for edges, error, reason in [
                ([["0", "1/2", str(1 - F(1, 10**100))], HALVES[0]], Rejected, "does not cover"),
                ([HALVES[0], ["1/4", "1/2", "1"]], Rejected, "does not cover"),
                ([["0", "1", "1"], HALVES[0]], Malformed, "increasing strictly"),
                ([["0"], HALVES[0]], Malformed, "two edges or more"),
                (HALVES[:1], Malformed, "expected 2 entries"),
                ([list(map(str, range(6000)))] * 2, LimitExceeded, "cells in a grid"),
            ]
        ),
        (RASTER, Rejected, "about a pushforward"),
    ],
)
def test_bad_grid_witnesses(witness, error, reason):
    with pytest.raises(error, match=reason):
        check(witness)


@pytest.mark.parametrize(
    ("change", "error", "reason"),
    [
        ({"box": [["0", "1"], ["0", str(1 - F(1, 10**100))]]}, Rejected, "leaves the box"),
        ({"box": [["1/2", "1"], ["0", "1"]]}, Rejected, "leaves the box"),
        ({"box": [["1", "1"], ["0", "1"]]}, Malformed, "from low to high"),
        ({"box": [["0", "1"]]}, Malformed, "expected 2 entries"),
        *(({"cells": [4, cells]}, Malformed, "from 1 to 4096") for cells in (0, -1, 4097, True)),
        ({"rest": []}, Rejected, "no witness gives an upper bound"),
        ({"moved": "0"}, Malformed, "unknown field"),
    ],
)
def test_bad_raster_witnesses(change, error, reason):
    with pytest.raises(error, match=reason):
        check(RASTER | change, DIAGONAL, LEFT)


def test_a_curve_is_not_mistaken_for_its_raster():
    assert Q(1, 16) < check(RASTER, DIAGONAL, eg.Histogram(np.eye(4, dtype=int))).upper < Q(1, 6)


@given(st.lists(st.integers(1 - 2**62, 2**62 - 1), min_size=1, max_size=9), st.fractions(0, 1))
def test_fixed_point_arithmetic_near_the_limit(values, share):
    values = [*values, 2**62 - 1, 1 - 2**62, 2**62 - 1, 2**62 - 1]
    array, factor = np.array(values), int(share * 2**60)
    assert dot(np.ones(len(values), dtype=np.int64), array) == sum(values)
    assert dot(np.full(len(values), -(2**30)), array) == -(2**30) * sum(values)
    for value, product, short in zip(
        values, scaled(array, -factor).tolist(), shared_out(array, [Q(share)]).tolist(), strict=True
    ):
        assert abs(product + F(value * factor, 2**60)) < 2 and abs(short - value * share) < 6
    squares = [*map(abs, values), (2**31 - 1) ** 2, (2**31 - 1) ** 2 - 1]
    roots = square_roots(np.array(squares), round_up=True).tolist()
    assert all(
        root**2 >= square > root**2 - 2 * root or not square for root, square in zip(roots, squares, strict=True)
    )


def axes(cells):
    return st.lists(st.fractions(-1, 2, max_denominator=9), min_size=cells + 1, max_size=cells + 1, unique=True).map(
        sorted
    )


@st.composite
def histograms(draw):
    table = draw(tables(least=0)).astype(object) * draw(st.sampled_from([1, 2**61 + 1, 3**200]))
    table[0, 0] += 1
    return eg.Histogram(table, edges=[draw(axes(cells)) for cells in table.shape])


@given(histograms(), histograms(), axes(2), axes(3), st.booleans())
def test_projections_agree_with_exact_integrals(first, second, xs, ys, apart):
    cuts = [[F(-2), *inner, F(3)] for inner in (xs, ys)]
    signed, exact = difference(first, second), 0
    if apart:  # as for grids too large to overlay
        laws = ((first, 1), (second, -1))
        terms = [
            Term(h.edges, (sign * h.weights.astype(object) * 2**59 // h.total).astype(np.int64)) for h, sign in laws
        ]
        signed = Difference(terms, 59, 32)
    for law, sign in ((first, 1), (second, -1)):
        across, up = (hat_integrals([F(str(x)) for x in own], grid) for own, grid in zip(law.edges, cuts, strict=True))
        exact = exact + across.T @ law.weights.astype(object) @ up * F(sign * 2**signed.exponent, law.total)
    if signed.terms:
        edges = [list(map(Q, grid)) for grid in cuts]
        nodes, error = node_masses(signed, edges)
        assert np.abs(nodes.astype(object) - exact).sum() <= error < 2**16
        cells, _, error = cell_masses(signed, edges)
        assert abs(int(cells.sum())) <= error
    else:
        assert not exact.any()


@given(st.data(), st.sampled_from([2, 2, 3]), st.sampled_from(GROUNDS))
def test_a_raster_is_as_near_as_it_says(data, d, ground):
    point = st.tuples(*[st.fractions(0, 1, max_denominator=7).map(Q)] * d)
    shapes = data.draw(st.lists(st.lists(point, min_size=1, max_size=3), min_size=1, max_size=2))
    simplices = [Simplex(Q(1, len(shapes)), tuple(vertices)) for vertices in shapes]
    shape = data.draw(st.tuples(*[st.integers(1, 9 if d == 2 else 3)] * d))
    histogram, moved = rasterised(simplices, ((Q(0), Q(1)),) * d, shape, ground)
    points, masses, offset = histogram_points(histogram.to_json(str), 1 / 24 if d == 2 else 1 / 7, ground)
    drawn = points[masses > 1e-9], masses[masses > 1e-9], offset + 1e-5
    assert w1_between(simplex_points(simplices, 12, ground), drawn, ground)[0] <= moved


@pytest.mark.parametrize("turn", [1, -1])
def test_a_wide_triangle_gets_its_exact_cell_masses_at_a_second_order_cost(turn):
    triangle = Simplex(Q(1), ((Q(0), Q(0)), (Q(1), Q(0)), (Q(0), Q(1)))[::turn])
    histogram, moved = rasterised([triangle], ((Q(0), Q(1)),) * 2, (64, 64), "l2")
    exact = np.clip(63.5 - np.add.outer(np.arange(64), np.arange(64)), 0, 1) * 2 / 64**2
    assert np.abs(histogram.weights / histogram.total - exact).sum() < 1e-6
    assert Q(1, 12 * 64**2) < moved < Q(3, 64**2)
