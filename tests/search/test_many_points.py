"""The methods for large point sets, against POT, at the least sizes that choose them."""

import random
from fractions import Fraction
from math import isqrt
from unittest.mock import Mock

import numpy as np
import ot
import pytest

import exactgen as eg
from exactgen.kernel.rules.transport.cones import Cones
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
    elif kind == "faint":
        points[0], weights = (1.5, 1.5), rng.random(150) ** 5
    return points, weights


def assert_meets_pot(found, points, weights):
    """The cells' centres change the distance by far less than a tenth of their side."""
    value = ot.emd2([], weights / weights.sum(), ot.dist(CENTRES, points, "euclidean"), numItermax=10**7)
    assert found.meets_gap and found.lower - 0.1 / SIDE <= value <= found.upper + 0.1 / SIDE


@pytest.mark.parametrize("kind", ["plain", "repeated", "weighted", "faint"])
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


@pytest.mark.parametrize("kind", ["normal", "close", "counts", "far"])
def test_many_dimensions(kind):
    rng = np.random.default_rng(6)
    xs, ys, weights = rng.normal(size=(130, 12)), rng.normal(size=(110, 12)), rng.integers(0, 5, 130)
    if kind == "close":
        ys = xs + rng.normal(size=xs.shape) / 1e9
    elif kind == "counts":
        xs, ys = rng.integers(0, 2, xs.shape), rng.integers(0, 2, ys.shape)
    elif kind == "far":
        xs[0] = ys[0] + 1e3
    found = eg.w1(eg.Points(xs, weights), eg.Points(ys), gap="1e-9")
    value = ot.emd2(weights / weights.sum(), [], np.linalg.norm(xs[:, None] - ys, axis=2))
    assert found.meets_gap and float(found) == pytest.approx(value, rel=1e-8)


@pytest.mark.parametrize("top", [3, 2**24, 2**90])
def test_products_keep_the_lowest_cone(top):
    rng = random.Random(top)
    points, apexes = ([[rng.randrange(top) for _ in range(9)] for _ in range(count)] for count in (40, 30))
    apexes += [[x + rng.randrange(2) for x in apex] for apex in apexes]
    heights = [rng.randrange(top) for _ in range(30)] * 2
    cones = Cones(np.array(apexes, dtype=object), np.array(heights, dtype=object), "l2")
    assert cones.lowest(np.array(points, dtype=object))[0].tolist() == [
        min(
            h + isqrt(sum((x - a) ** 2 for x, a in zip(p, apex, strict=True)))
            for apex, h in zip(apexes, heights, strict=True)
        )
        for p in points
    ]


@pytest.mark.parametrize("ground", ["l1", "l2", "linf"])
def test_groups_within_regions_keep_every_cone_within_the_margin(ground):
    rng = np.random.default_rng(7)
    points, apexes, heights = rng.integers(0, 900, (2500, 2)), rng.integers(0, 900, (200, 2)), rng.integers(0, 90, 200)
    margins, order = rng.integers(0, 30, len(points)), {"l1": 1, "l2": 2, "linf": np.inf}[ground]
    table = np.linalg.norm(points[:, None] - apexes, order, axis=2).astype(int) + heights
    found = np.full(table.shape, -1)
    for near in Cones(apexes, heights, ground).near(points, margins):
        assert near.starts.tolist() == np.flatnonzero(np.diff(near.rows, prepend=-1)).tolist()
        found[near.block[near.rows], near.cones] = near.values
    assert (found == np.where(table <= (table.min(axis=1) + margins)[:, None], table, -1)).all()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("entries", "are_shortened"), [(1 << 23, False), (1 << 15, True)])
def test_newton_recovers_from_flat_heights_with_long_or_short_lists(entries, are_shortened, seed, monkeypatch):
    monkeypatch.setattr(newton, "_MAX_ENTRIES", entries)
    monkeypatch.setattr(newton, "near_cones", listing := Mock(wraps=newton.near_cones))
    sinks, count = np.random.default_rng(seed).random((150, 2)) ** [1.05, 1], len(CENTRES)
    sources, places, blurs = (CENTRES * 2**25).astype(int), (sinks * 2**25).astype(int), np.full(count, 2.0**17)
    plan = newton.blurred_plan(
        sources, np.full(count, 1 / count), blurs, places, np.full(150, 1 / 150), np.zeros(150), 1e-6
    )
    assert any(call.args[4] < newton._LONGEST for call in listing.call_args_list) == are_shortened
    assert np.bincount(plan.heads, plan.shares) == pytest.approx(count / 150, rel=1e-3)
    best = ot.emd2([], [], ot.dist(CENTRES, sinks, "euclidean"))
    assert plan.shares @ plan.lengths / count / 2**25 == pytest.approx(best, rel=0.03)
