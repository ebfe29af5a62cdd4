"""The chance of an event, under every kind of law."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import exactgen as eg
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput, Rejected
from exactgen.kernel.facts import derive
from exactgen.kernel.rules.events.conditions import read_event
from exactgen.kernel.views import Enveloped
from exactgen.search.envelopes.events import NEGLIGIBLE, _tree

from oracles.claims.events import holds

SQUARE = eg.pushforward(eg.Network([([[1, 0], [0, 1]], [0, 0])]))
CLIP = eg.Network([([[4], [4]], [-1, -2]), ([[1, -1]], [0])])  # atoms of 1/4 at 0 and of 1/2 at 1
CLIPPED, CUBE = eg.pushforward(CLIP), eg.Histogram(np.ones((1, 2, 1), dtype=int))
POINTS = eg.Points([[0, 0], [3, 4], [1, -1]], weights=[1, 2, 4])


@pytest.mark.parametrize(
    ("law", "condition", "chance"),
    [
        (SQUARE, "y1 + y2 <= 1/2", "1/8"),
        (SQUARE, "not (y1 + y2 ≤ 0.5 or y1 > 3/4)", "5/8"),
        (SQUARE, "abs(y1 - y2) + max(y1, 0) < 1/2", "3/16"),
        (SQUARE, "y1 == y2", 0),
        (SQUARE, "1 < 2", 1),
        (CLIPPED, "y <= 0", "1/4"),
        (CLIPPED, "y < 0", 0),
        (CLIPPED, "0 < y < 1", "1/4"),
        (CLIPPED, "y1 != 1", "1/2"),
        (CUBE, "y1 + y2 + y3 <= 1", "1/6"),
        (CUBE, "y1 <= y2 <= y3", "1/6"),
        (eg.Histogram([[1, 0], [2, 5]]), "y1 + y2 >= 1", "3/4"),
        (POINTS, "y1**2 + y2**2 <= 25", 1),
        (POINTS, "y1**2 + y2**2 < 25", "5/7"),
        (eg.Mixture([eg.Points([1]), CLIPPED, eg.Histogram([1])]), "y >= 1", "1/2"),
    ],
)
def test_exact_chances(law, condition, chance):
    found = law.probability(condition)
    assert found.lower == found.upper == Fraction(chance)
    eg.verify(json.loads(json.dumps(found.certificate)))


@pytest.mark.parametrize(
    ("law", "condition", "chance"),
    [
        (SQUARE, "y1**2 + y2**2 <= 1", math.pi / 4),
        (CUBE, "y1*y2*y3 < 1/2", (1 + math.log(2) + math.log(2) ** 2 / 2) / 2),
        (eg.Density("x*y"), "y1 + y2 < 1", 1 / 6),
        (eg.Normal([1, 0], sd=2), "(y1 - 1)**2 + y2**2 > 36", math.exp(-4.5)),
        (eg.Normal([0, 0], covariance=[[2, 1], [1, 2]]), "min(y1, y2) > 0", 1 / 3),
        (eg.Normal([0], sd=1), "y**2 < 2 and y != 0", math.erf(1)),
        (eg.Normal([0], sd=1), "(y - 1)**3 > 0 or y**2 + 1 < y", stats.norm.sf(1)),
        (eg.Mixture([eg.Normal([0, 0], sd=1), POINTS]), "y1 <= 0", 1 / 4 + 1 / 14),
        (eg.Mixture([eg.Normal([0, 0], sd=1), eg.Histogram([[1]])], [1, 3]), "y1**2 + y2**2 < 1", 0.6874159576),
        (eg.pushforward(CLIP, "normal"), "y <= 0", stats.norm.cdf(1 / 4)),
        (eg.pushforward(eg.Network([([[1, 1]], [0]), ([[1]], [0])]), "normal"), "0 < y < 1", math.erf(0.5) / 2),
        (eg.pushforward(eg.Network([([[1, 1, 1]], [0]), ([[1]], [0])], activation="tanh")), "y < 0.76159415595", 1 / 6),
        (eg.Normal([0, 0], sd=1), "y1**2 + y2**2 < -1", 0),
    ],
)
def test_chances_to_the_gap(law, condition, chance):
    found = law.probability(condition, gap="1/50")
    assert found.meets_gap and found.lower - 1e-10 <= chance <= found.upper + 1e-10
    assert found.upper - found.lower <= max(found.upper / 50, NEGLIGIBLE)
    eg.verify(json.loads(json.dumps(found.certificate)))


def random_condition(rng, depth=2):
    if depth and rng.random() < 0.7:
        joined = f"({random_condition(rng, depth - 1)} {rng.choice(['and', 'or'])} {random_condition(rng, depth - 1)})"
        return "not " * int(rng.integers(2)) + joined
    left = rng.choice(["y1", "abs(y1)", "min(y1, -y2)", "2*relu(y2) - y1", "-max(y1, y2, 0)", "(y1 if y2 > 0 else 1)"])
    return f"{left} {rng.choice(['<', '<=', '>', '>=', '!=', '=='])} {rng.integers(-1, 2)}*y2 + {rng.integers(-1, 2)}"


@pytest.mark.parametrize("seed", range(12))
def test_methods_agree(seed):
    rng = np.random.default_rng(seed)
    text, points = random_condition(rng), rng.integers(-2, 3, (40, 2))
    assert eg.Points(points).probability(text) == Fraction(sum(map(holds(text, Fraction), points.tolist())), 40)
    network = eg.Network([(rng.integers(-2, 3, shape), rng.integers(-1, 2, shape[0])) for shape in ((3, 2), (2, 3))])
    law = eg.pushforward(network, "normal" if seed % 3 == 0 else "-1:2")
    exact, found = law.probability(text), law.reading.found
    tree = _tree(found.view(Enveloped).cubes, read_event(text, 2), Q(100), NEGLIGIBLE, None)
    while len(tree) < 500 and tree.grow(tree.found[1] - tree.found[0]):
        pass
    bounds = derive("event", [found], {"condition": text, "by": "envelopes", "splits": tree.written()[0]}).enclosure
    assert bounds.lower <= exact.upper and exact.lower <= bounds.upper and exact.upper - exact.lower < 1e-12
    assert np.mean(list(map(holds(text, float), law.sample(1000, seed=0)))) == pytest.approx(float(exact), abs=0.06)


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        ("y < 1", "outputs are y1 and y2"),
        ("y3 < 1", "unknown name"),
        ("y1 + y2", "expected a condition"),
        ("y1 = 1", "expected one condition"),
        ("y1^2 < 1", r"\*\*"),
        ("1/y1 < 1", "may use"),
        ("y1/0 < 1", "may use"),
        ("floor(y1) < 1", "may use"),
        ("y1**-1 < 1", "may use"),
        ("y1 < 1 # and y2 < 0", "comments"),
        ("open('x') < 1", "unknown function"),
        (" + ".join(f"abs(y1 - {k})" for k in range(12)) + " < 1", "too many"),
        (0.5, "is a text"),
    ],
)
def test_bad_conditions(condition, reason):
    with pytest.raises(BadInput, match=reason):
        SQUARE.probability(condition)


@pytest.mark.parametrize(
    ("law", "witness"),
    [
        (SQUARE, {"by": "samples"}),
        (SQUARE, {"by": "pieces", "condition": "y1*y2 < 1"}),
        (SQUARE, {"by": "pieces", "splits": []}),
        (SQUARE, {"by": "envelopes"}),
        (SQUARE, {"by": "parts", "parts": []}),
        (SQUARE, {"by": "cells", "edges": [["0", "1"]] * 2}),
        (SQUARE, {"by": "pieces", "condition": " y1 < 1\n"}),
        (eg.Density("x"), {"by": "pieces"}),
        (eg.Density("x"), {"by": "cells", "edges": [["1", "0"]]}),
        (eg.Normal([0, 0], sd=1), {"by": "line", "knots": ["0"]}),
        (eg.Normal([0], sd=1), {"by": "line", "knots": []}),
        (eg.Normal([0], sd=1), {"by": "line", "knots": ["1", "1"]}),
        (eg.Mixture([POINTS, SQUARE]), {"by": "parts", "parts": [{"by": "pieces"}]}),
        (eg.Mixture([POINTS, SQUARE]), {"by": "parts", "parts": [{"by": "pieces", "condition": "1 < 2"}] * 2}),
        (eg.pushforward(eg.Network([([[1]], [0])], final="tanh")), {"by": "pieces"}),
    ],
)
def test_bad_witnesses(law, witness):
    with pytest.raises(Rejected):
        derive("event", [law.reading.found], {"condition": "y1 < 1/2"} | witness)


def test_push_with_events(cli, tmp_path):
    SQUARE.network.save(path := tmp_path / "square.json")
    events = ["--event", "y1 + y2 <= 1/2", "--event", "y1**2 + y2**2 < 1"]
    line, disc = cli("push", path, *events, "--gap", "1/1000", "--json", "--certificate", tmp_path / "c.json").json[
        "event"
    ]
    assert line["lower"] == line["upper"] == "1/8" and Q(disc["lower"]) < math.pi / 4 < Q(disc["upper"]) < 0.7862
    assert "the chance of y1 + y2 <= 1/2" in cli("verify", tmp_path / "c.json").out
    sampled = cli("push", path, *events, "--confidence", "0.99", "--seed", "0", "--gap", "1/10", "--json").json
    assert not sampled["certified"] and Q(sampled["event"][1]["lower"]) < math.pi / 4 < Q(sampled["event"][1]["upper"])
