"""The rule `spline`, on witnesses written by hand and against SciPy's B-splines."""

from fractions import Fraction as F

import numpy as np
import pytest

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import LimitExceeded, Malformed, Rejected
from exactgen.kernel.rules.grids import spline
from exactgen.kernel.rules.grids.difference import Difference, Term
from exactgen.search.evidence import Evidence

import inner as eg
from oracles.fields import spline_mean, spline_slopes

DUAL_ORDERS = {"l2": 2, "l1": np.inf, "linf": 1}
HALVES = [["0", "1/2", "1"]] * 2
LEFT, RIGHT = eg.Histogram([[1, 1], [0, 0]]), eg.Histogram([[0, 0], [1, 1]])
RAMP = {"rule": "spline", "edges": HALVES, "potential": [2**20 * i for i in range(4) for _ in range(4)]}


def lower(witness, first=LEFT, second=RIGHT, ground="l2"):
    return Evidence(first, second, ground).add(witness).lower


@pytest.mark.parametrize("ground", DUAL_ORDERS)
def test_a_ramp_finds_a_shift_in_either_order(ground):
    assert 0.49999 < lower(RAMP, LEFT, RIGHT, ground) == lower(RAMP, RIGHT, LEFT, ground) <= Q(1, 2)


def test_equal_laws_and_flat_splines_give_zero():
    assert lower(RAMP, LEFT, eg.Histogram([[1], [0]])) == lower(RAMP | {"potential": [2**30] * 16}) == 0


@pytest.mark.parametrize("ground", DUAL_ORDERS)
def test_each_corrupted_coefficient_loses(ground):
    for position in range(16):
        for value in (-(2**30), -(2**21), 2**23, 2**30):
            values = [value if index == position else old for index, old in enumerate(RAMP["potential"])]
            assert lower(RAMP | {"potential": values}, ground=ground) < Q(49, 100)


@pytest.mark.parametrize("ground", DUAL_ORDERS)
@pytest.mark.parametrize("d", [1, 2, 3, 4, 5])
def test_the_bound_is_scipys(d, ground):
    rng = np.random.default_rng([d, len(ground)])

    def axes(*ends):
        inner = (rng.choice(np.arange(1, 40), rng.integers(2, 5 if d < 4 else 3), replace=False) for _ in range(d))
        return [sorted(F(int(k), 40) for k in [*cuts[len(ends) // 2 :], *ends]) for cuts in inner]

    for size in [3, 1000, 2**30][-1 if d > 3 else 0 :]:
        grid, *own = axes(0, 41), axes(), axes()
        tables = [rng.integers(1, 9, [len(cuts) - 1 for cuts in edges]) for edges in own]
        values = size * rng.integers(-1, 2, [len(cuts) + 1 for cuts in grid])
        means = [spline_mean(values, grid, table, edges) for table, edges in zip(tables, own, strict=True)]
        sampled, controlled = spline_slopes(values, grid, DUAL_ORDERS[ground])
        witness = RAMP | {"edges": [list(map(str, cuts)) for cuts in grid], "potential": values.ravel().tolist()}
        laws = (eg.Histogram(table, edges=edges) for table, edges in zip(tables, own, strict=True))
        expected = abs(means[0] - means[1]) / controlled
        assert expected * (1 - 1e-6) <= lower(witness, *laws, ground) <= expected * (1 + 1e-10)
        assert sampled <= controlled * (1 + 1e-10)


@pytest.mark.parametrize("thin", [Q(1, 3), Q(1, 3**19), Q(1, 3**40), Q(1, 10**100)])
@pytest.mark.parametrize("rise", [1, -1, 2**31, -(2**31)])
def test_rounding_never_hides_a_slope_beside_thin_cells(thin, rise):
    values = np.array([0, 0, 0, 0, rise]) - rise // 2
    assert spline._lipschitz(values, [[Q(0), thin, 2 * thin, 2 * thin + 7]], "l2") >= Q(abs(rise), 7)


def test_the_error_of_the_masses_covers_their_rounding():
    masses, unit = 2**59 - 1, [Q(0), Q(1)]
    found, error = spline.spline_masses(Difference([Term([unit], np.array([masses]))], 0, 5), [unit])
    assert 0 < sum(abs(int(x) - F(masses * k, 6)) for x, k in zip(found, (1, 4, 1), strict=True)) <= error - 5 < 100


@pytest.mark.parametrize(
    ("change", "error", "reason"),
    [
        ({"potential": [0] * 9}, Malformed, "expected 16 entries"),
        *(({"potential": [0] * 15 + [x]}, Malformed, "size at most") for x in (2**30 + 1, -(2**63), 2**63)),
        *(({"potential": [0] * 15 + [x]}, Malformed, "expected integers") for x in (True, 1.0, None, "1")),
        ({"lipschitz": "1/2"}, Malformed, "unknown field"),
        ({"edges": [["0", "1/2", str(1 - F(1, 10**100))], HALVES[0]]}, Rejected, "does not cover"),
        ({"edges": [HALVES[0], ["1/4", "1/2", "1"]]}, Rejected, "does not cover"),
        ({"edges": [["0", "1", "1"], HALVES[0]]}, Malformed, "increasing strictly"),
        ({"edges": [["0"], HALVES[0]]}, Malformed, "two edges or more"),
        ({"edges": HALVES[:1]}, Malformed, "expected 2 entries"),
        ({"edges": [list(map(str, range(6000)))] * 2}, LimitExceeded, "cells in a grid"),
    ],
)
def test_bad_witnesses(change, error, reason):
    with pytest.raises(error, match=reason):
        lower(RAMP | change)
