"""The rules for W2 and other costs: a poor witness gives wide bounds, and a wrong one is rejected."""

from fractions import Fraction

import numpy as np
import pytest
from mutation.examples.costs import facts

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.errors import Rejected
from exactgen.kernel.facts import derive
from exactgen.kernel.laws.normal import Normal
from exactgen.kernel.laws.points import Points
from exactgen.kernel.matrix import Matrix
from exactgen.kernel.rules.transport.costs import Arcs, Listed, Squares

from oracles import flows


@pytest.fixture(scope="module")
def good():
    return dict(facts())


@pytest.mark.parametrize("seed", range(24))
def test_the_lowest_prices_are_exact_where_many_nearly_tie(seed):
    rng, scale = np.random.default_rng(seed), [1, 10, 10**25][seed % 3]
    count, dimension = (70, 2) if seed % 4 == 3 else (9, 1 + 4 * (seed % 4 == 2))
    xs, ys = (
        rng.integers(-1, 2, (2, count, dimension)) / scale
        if scale < 99
        else rng.integers(-1, 2, (2, count, dimension)).astype(object) * scale + 1
    )
    laws, xs, ys = (Points(xs), Points(ys)), xs.tolist(), ys.tolist()
    if seed % 4 == 0:
        entries = rng.integers(-3, 4, (count, count)) / 10 * 2.0 ** rng.choice([0, -1060 * (seed % 3 // 2)], count)
        cost, table = Listed(entries, 3), [[Fraction(x) / 3 for x in row] for row in entries.tolist()]
    elif seed % 4 == 1:
        power = 1 + seed // 4 % 2
        cost = Arcs(*laws, Q(7, 30), power)
        table = [[flows.around(x, y, Fraction(7, 30)) ** power for (y,) in ys] for (x,) in xs]
    else:
        cost, table = Squares(*laws), [[flows.squared(x, y) for y in ys] for x in xs]
    table = np.array([[int(Q(entry) / cost.unit) for entry in row] for row in table], dtype=object)
    prices = table[0] + rng.integers(-2, 3, count)
    values, best = cost.lowest(prices)
    assert values.tolist() == (table - prices).min(axis=1).tolist() == (table - prices)[range(count), best].tolist()


@pytest.mark.parametrize("entry", [-(2**63), 1 - 2**63, 2**63 - 1])
def test_the_ends_of_int64_are_costs_like_any_other(entry):
    two, matrix = Points(np.array([[0], [1]])), Matrix(Points(np.array([[entry, 0], [0, 0]])))
    plan = {"from": [0, 1], "to": [1, 0], "masses": ["1", "1"], "prices": ["500", "500"]}
    assert derive("coupling", [two, two, matrix], {"cost": "matrix"} | plan).enclosure.lower == Q(min(entry, 0), 2)


def changed(fact, change, objects=None, premises=None):
    witness = {key: value for key, value in (fact.witness | change).items() if value is not None}
    return derive(fact.rule, objects or fact.subject.objects, witness, premises or fact.premises)


def test_poor_prices_and_plans_give_wider_bounds(good):
    best = good["coupling"].enclosure
    poor = changed(
        good["coupling"],
        {"prices": ["-7", "100", "1/3"], "from": [0, 1, 1], "to": [2, 0, 2], "masses": ["2", "1", "1"]},
    )
    assert best.is_exact and poor.enclosure.lower < best.lower <= poor.enclosure.upper
    short = changed(good["sketch-plan"], {"masses": ["1", "0"]})
    assert short.enclosure.upper > good["sketch-plan"].enclosure.upper > good["sketch-prices"].enclosure.lower > 1.8


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("coupling", {"from": [0], "to": [0], "masses": ["4"]}),
        ("coupling", {"from": [0, 0, 1, 1], "to": [0, 2, 0, 2], "masses": ["2", "0", "-1", "3"]}),
        ("coupling", {"from": [0, 0, 1, 1], "to": [0, 2, 0, 2], "masses": ["1/2", "3/2", "1/2", "3/2"]}),
        ("coupling", {"from": [2], "to": [0], "masses": ["4"]}),
        ("coupling", {"from": [], "to": [], "masses": []}),
        ("coupling", {"prices": ["0", "0"]}),
        ("coupling", {"prices": [0, 0, 0]}),
        ("coupling", {"total": "0"}),
        ("coupling", {"period": "1"}),
        ("coupling", {"cost": "squared"}),
        ("arcs", {"cost": "matrix"}),
        ("arcs", {"period": None}),
        ("arcs", {"period": "-1"}),
        ("root", {"period": "1"}),
        ("square", {"cost": "arc"}),
        ("square", {"total": "2"}),
        ("square", {"period": "1"}),
        ("from-w1", {"period": "1"}),
        ("spreads", {"cost": "arc"}),
        ("quantiles", {"period": "1"}),
        ("quantiles", {"total": "2"}),
        ("quantiles", {"spacing": "0"}),
        ("quantile-levels", {"knots": []}),
        ("quantile-levels", {"knots": ["0", "1/3"]}),
        ("quantile-levels", {"knots": ["3/4", "1"]}),
        ("quantile-levels", {"knots": ["1", "0"]}),
        ("w2-normals", {"map": [["3"]]}),
        ("w2-normals", {"map": [["0"]]}),
        ("w2-normals", {"map": [["-2"]]}),
        ("w2-normals", {"map": [["2", "0"]]}),
        ("sketch-plan", {"unit": "0"}),
        ("sketch-plan", {"unit": f"1/{2**40}"}),
        ("sketch-plan", {"origin": ["0"]}),
        ("sketch-plan", {"origin": [str(2**70), "0"]}),
        ("sketch-plan", {"parts": 0}),
        ("sketch-plan", {"first": {"size": 0, "cell": 1}}),
        ("sketch-plan", {"first": {"size": 1024, "cell": 0}}),
        ("sketch-plan", {"prices": ["0", "0"]}),
        ("sketch-prices", {"prices": ["0"]}),
        ("swept", {"strips": ["0"]}),
    ],
)
def test_bad_witnesses(good, name, change):
    with pytest.raises(Rejected):
        changed(good[name], change)


def test_other_objects_and_premises(good):
    rows, columns, matrix = good["coupling"].subject.objects
    arcs, plane = good["arcs"], good["root"].subject.objects
    bells = [Normal([ZERO, ZERO], [[size, ZERO], [ZERO, size]]) for size in (ONE, Q(100))]
    for name, change, objects, premises in [
        ("coupling", {}, [Points(np.array([[1], [0]])), columns, matrix], None),
        ("coupling", {}, [columns, rows, matrix], None),
        ("coupling", {}, [rows, columns, rows], None),
        ("arcs", {}, plane, None),
        ("quantiles", {}, plane, None),
        ("root", {}, [plane[0], plane[0]], None),
        ("root", {"period": "5/2"}, [rows, columns], [arcs]),
        ("from-w1", {}, plane, [good["root"]]),
        ("w2-part", {}, None, [good["swept"]]),
        ("w2-normals", {"map": [["2", "1"], ["0", "2"]]}, bells, None),
        ("flattened", {"trees": None}, [Normal([Q(9)], [[ONE]]), good["flattened"].subject.objects[1]], None),
        ("w2-stand-in", {}, [good["w2-stand-in"].subject.objects[0]] * 2, None),
    ]:
        with pytest.raises(Rejected):
            changed(good[name], change, objects, premises)
