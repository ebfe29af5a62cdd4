"""W2, costs, circles and plans between point sets, against an exact solver, POT, and the conditions for optimality."""

import json
from collections import Counter
from fractions import Fraction

import numpy as np
import ot
import pytest

import exactgen as eg
from exactgen.cli.main import main

from oracles import flows

HALF = Fraction(1, 2)


def shares(masses):
    exact = [Fraction(mass) for mass in np.asarray(masses).ravel().tolist()]
    whole = sum(exact)
    return [mass / whole for mass in exact]


def assert_optimal(result, value, a, b, cost, slack=0):
    """The plan and the potentials prove the value, with no help from the kernel."""
    a, b, rows, columns = shares(a), shares(b), Counter(), Counter()
    for i, j, mass in result.plan:
        assert mass > 0
        rows[i] += mass
        columns[j] += mass
    assert len({(i, j) for i, j, _ in result.plan}) == len(result.plan)
    assert (rows, columns) == (Counter(dict(enumerate(a))), Counter(dict(enumerate(b))))
    assert value.lower - slack <= sum(mass * cost[i][j] for i, j, mass in result.plan) <= value.upper
    u, v = result.potentials
    assert all(u[i] + v[j] <= cost[i][j] + slack for i in range(len(a)) for j in range(len(b)))
    assert sum(mass * level for mass, level in zip(a + b, u + v, strict=True)) >= value.lower - 10**42 * slack
    assert slack or value.is_exact


def reread(result):
    return eg.verify(json.loads(json.dumps(result.certificate)))


def some_masses(rng, count):
    masses = [
        lambda: np.ones(count, dtype=int),
        lambda: rng.integers(0, 3, count),
        lambda: rng.integers(0, 4, count) / 10,
        lambda: np.exp(-80 * rng.random(count)),
    ][rng.integers(4)]()
    masses[rng.integers(count)] = 1
    return masses


def some_numbers(rng, kind, shape):
    return [
        lambda: rng.integers(-2, 3, shape),
        lambda: rng.normal(size=shape),
        lambda: rng.integers(-5, 6, shape) / 10,
        lambda: rng.integers(-9, 9, shape).astype(object) * Fraction(1, 21),
        lambda: rng.normal(size=shape) * 10.0 ** rng.choice([0, 0, 0, 30, -30], shape),
    ][kind % 5]()


def exact(table):
    return [[Fraction(x) for x in row] for row in table.tolist()]


@pytest.mark.parametrize("seed", range(30))
def test_small_matrices_agree_with_an_exact_solver(seed):
    rng = np.random.default_rng(seed)
    n, m = rng.integers(1, 7, 2)
    a, b, cost = some_masses(rng, n), some_masses(rng, m), some_numbers(rng, seed, (n, m))
    result = eg.transport(a, b, cost, total=1)
    assert result == flows.least_cost(a.tolist(), b.tolist(), cost.tolist())
    assert_optimal(result, result, a, b, exact(cost))
    assert reread(result).claims[0].bounds.lower == result.upper


@pytest.mark.parametrize("seed", range(10))
def test_large_matrices(seed):
    rng = np.random.default_rng(seed)
    n, m = [(30, 220), (220, 30)][seed % 2]
    a, b, cost = some_masses(rng, n), some_masses(rng, m), some_numbers(rng, seed, (n, m))
    result = eg.transport(a, b, cost, total=1)
    assert_optimal(result, result, a, b, exact(cost))
    assert reread(result).claims[0].bounds.lower == result.upper
    if seed % 5 < 4:
        assert float(result) == pytest.approx(ot.emd2(a / a.sum(), b / b.sum(), cost.astype(float)), abs=1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_small_point_sets_agree_with_an_exact_solver(seed):
    rng = np.random.default_rng(seed)
    (n, m), dimension = rng.integers(1, 7, 2), 1 + seed % 3
    (a, x), (b, y) = ((some_masses(rng, k), some_numbers(rng, seed, (k, dimension))) for k in (n, m))
    laws, xs, ys = (eg.Points(x, a), eg.Points(y, b)), exact(x), exact(y)
    result, cost = eg.w2(*laws), [[flows.squared(p, q) for q in ys] for p in xs]
    assert result.squared == flows.least_cost(a.tolist(), b.tolist(), cost)
    assert result.lower**2 <= result.squared <= result.upper**2
    assert_optimal(result, result.squared, a, b, cost)
    assert [claim.quantity for claim in reread(result).claims] == ["w2", "transport"]
    for ground in ("l1", "linf", "l2"):
        result, cost = eg.w1(*laws, ground=ground), [[flows.distance(p, q, ground) for q in ys] for p in xs]
        assert_optimal(result, result, a, b, cost, Fraction(ground == "l2", 10**60))


@pytest.mark.parametrize("seed", range(10))
def test_large_point_sets(seed):
    rng = np.random.default_rng(seed)
    dimension = [2, 3, 6][seed % 3]
    (a, x), (b, y) = ((some_masses(rng, k), some_numbers(rng, seed, (k, dimension))) for k in (170, 20))
    result, ys = eg.w2(eg.Points(x, a), eg.Points(y, b)), exact(y)
    assert_optimal(result, result.squared, a, b, [[flows.squared(p, q) for q in ys] for p in exact(x)])


@pytest.mark.parametrize("seed", range(4))
def test_grids_agree_with_pot(seed):
    rng = np.random.default_rng(seed)
    a, b = (some_masses(rng, rows * columns).reshape(rows, columns) for rows, columns in ((24, 24), (18, 30)))
    laws = eg.Grid(a), eg.Grid(b)
    cost = ot.dist(*(law.coordinates.astype(float) for law in laws))
    result = eg.w2(*laws)
    assert result.squared.is_exact
    assert float(result.squared) == pytest.approx(ot.emd2(a.ravel() / a.sum(), b.ravel() / b.sum(), cost), abs=1e-12)
    u, v = (np.array(levels, dtype=float) for levels in result.potentials)
    assert (u[:, None] + v <= cost + 1e-12).all()


def test_a_flow_between_neighbouring_cells_becomes_a_plan():
    rng = np.random.default_rng(0)
    a, b = rng.integers(0, 5, (2, 12, 12))
    result, places = eg.w1(eg.Grid(a), eg.Grid(b), ground="l1"), np.array(list(np.ndindex(12, 12)))
    assert_optimal(result, result, a, b, abs(places[:, None] - places).sum(axis=2).astype(object) * Fraction(1, 12))


@pytest.mark.parametrize("seed", range(10))
def test_circles(seed):
    rng, period = np.random.default_rng(seed), [1, Fraction(2, 3), Fraction(2 * np.pi)][seed % 3]
    (a, x), (b, y) = ((some_masses(rng, k), some_numbers(rng, seed, k)) for k in ((4, 5) if seed < 5 else (200, 9)))
    laws, arcs = (
        (eg.Points(x, a), eg.Points(y, b)),
        [[flows.around(p, q, period) for q in y.tolist()] for p in x.tolist()],
    )
    result = eg.w1(*laws, period=period)
    assert_optimal(result, result, a, b, arcs)
    result = eg.w2(*laws, period=period)
    assert_optimal(result, result.squared, a, b, [[arc**2 for arc in row] for row in arcs])
    assert reread(result).claims[1].bounds.lower == result.squared.upper


def test_worked_examples():
    assert eg.w2(eg.Points([0, 0]), eg.Points([0, 2])).squared == 2
    assert eg.w2(eg.Points([[0, 0]]), eg.Points([[3, 4]])) == 5
    assert eg.w1(eg.Points(["0.05"]), eg.Points(["0.95"]), period=1) == Fraction(1, 10)
    assert eg.transport([1, 0, 0], [0, 0, 1], 1 - np.eye(3)) == 1
    for distance in (eg.w1, eg.w2):
        assert distance(eg.Points([0, 10]), eg.Points([9, 1])).plan == [(0, 1, HALF), (1, 0, HALF)]
        same = distance(eg.Points([[0, 1], [5, 5]]), eg.Points([[5, 5], [0, 1]]))
        assert same.plan == [(0, 1, HALF), (1, 0, HALF)]
        assert_optimal(same, same, [1, 1], [1, 1], [[41, 0], [0, 41]])


def test_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("0.05\n")
    (tmp_path / "b.csv").write_text("0.95\n")

    def run(*options):
        status = main(["distance", "samples:a.csv", "samples:b.csv", "--json", *options])
        return status, json.loads(capsys.readouterr().out or "{}")

    found = run("--metric", "w2", "-o", "c.json")[1]
    assert (found["w2"]["upper"], found["w2_squared"]["lower"]) == ("9/10", "81/100")
    assert eg.verify("c.json").claims[0].bounds.upper == Fraction(9, 10)
    assert run("--period", "1")[1]["w1"]["upper"] == "1/10"
    assert run("--period", "1", "--metric", "w2")[1]["w2_squared"]["upper"] == "1/100"
    for options in (["--metric", "w2", "--ground", "l1"], ["--period", "0"], ["--metric", "tv", "--period", "1"]):
        assert run(*options)[0] == 2


def test_totals_are_never_changed_in_silence(recwarn):
    cost = [[0, 3], [3, 0]]
    assert float(eg.transport([0.1, 0.9], np.float32([0.3, 0.7]), cost)) == pytest.approx(0.6)
    assert eg.transport([], [1, 0], cost) == Fraction(3, 2)
    whole = eg.transport([2, 2], [4, 0], cost, total=4)
    assert (whole, whole.plan, whole.totals) == (6, [(0, 0, 2), (1, 0, 2)], (4, 4))
    assert reread(whole).claims[0].bounds.upper == 6
    assert not recwarn
    for b in ([4, 0], [100, 0]):
        with pytest.warns(UserWarning, match=f"add up to 4 and b to {b[0]}.*total=4"):
            assert eg.transport([2, 2], b, cost) == Fraction(3, 2)


@pytest.mark.parametrize(
    ("a", "b", "cost", "message"),
    [
        ([1], [1], [[float("nan")]], r"cost at index \[0, 0\] is nan"),
        ([1], [1, 0], [[0, np.inf]], r"cost at index \[0, 1\] is inf.*large finite"),
        ([1], [1, 0], [[Fraction(1), -np.inf]], "the cost.*not a finite number"),
        ([1, 0], [1], [[0, 1]], "a has 2 masses, but the cost has 1 rows"),
        ([1], [1], [[0, 1]], "b has 1 masses, but the cost has 2 columns"),
        ([1], [1], [1], "must be a matrix"),
        ([1, 0], [1, 0], [[1, 2], [3]], "differ in length"),
        ([1], [2, -1], [[0, 1]], "masses b.*negative"),
        ([0], [1], [[0]], "masses a.*zero"),
        ([np.nan], [1], [[0]], "masses a.*not a finite"),
        (np.ones((2, 2)), [1], np.ones((4, 1)), "flat list"),
    ],
)
def test_bad_input_is_refused_by_name(a, b, cost, message):
    with pytest.raises(eg.BadInput, match=message):
        eg.transport(a, b, cost)


def test_what_has_no_plan_says_so():
    with pytest.raises(eg.BadInput, match="between point sets"):
        _ = eg.w1("uniform:1", eg.Points([0])).plan
    with pytest.raises(eg.BadInput, match="only W1"):
        _ = eg.tv(eg.Points([1]), eg.Points([0])).potentials
    with pytest.raises(eg.BadInput, match="a period needs points"):
        eg.w1("uniform:1", eg.Points([0]), period=1)
