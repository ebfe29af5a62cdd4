"""The methods for large point sets, against POT, at the least sizes that choose them."""

from fractions import Fraction

import numpy as np
import ot
import pytest

import exactgen as eg
from exactgen.search import semidiscrete
from exactgen.search.transport import newton

SIDE = 48
CENTRES = (np.indices((SIDE, SIDE)).reshape(2, -1).T + 0.5) / SIDE


def samples(kind):
    rng = np.random.default_rng(5)
    points, weights = rng.random((150, 2)), np.ones(150)
    if kind == "repeated":
        points = points[np.minimum(np.arange(150), 125)]
    elif kind == "weighted":
        weights = rng.random(150) ** 2 * (np.arange(150) > 3)
    return points, weights


def assert_meets_pot(found, points, weights):
    """The cells' centres change the distance by far less than a tenth of their side."""
    value = ot.emd2([], weights / weights.sum(), ot.dist(CENTRES, points, "euclidean"), numItermax=10**7)
    assert found.meets_gap and found.lower - 0.1 / SIDE <= value <= found.upper + 0.1 / SIDE


@pytest.mark.parametrize("kind", ["plain", "repeated", "weighted"])
def test_newton_meets_the_gap_after_one_plan_by_the_simplex(kind, monkeypatch):
    calls, transport = [], semidiscrete._transport
    monkeypatch.setattr(semidiscrete, "_transport", lambda *given: calls.append(1) or transport(*given))
    points, weights = samples(kind)
    found = eg.w1(eg.load("uniform:2"), eg.Points(points, weights), gap=Fraction(1, 200))
    assert len(calls) == 1
    assert_meets_pot(found, points, weights)
    eg.verify(found.certificate)


def test_the_simplex_takes_over_where_newton_fails(monkeypatch):
    monkeypatch.setattr(newton, "_ROUNDS", 0)
    points, weights = samples("plain")
    assert_meets_pot(eg.w1(eg.load("uniform:2"), eg.Points(points), gap=Fraction(1, 200)), points, weights)
