"""W1 between point sets, and the rule `plan`."""

import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from exactgen.formats import values
from exactgen.kernel.arithmetic.arrays import lengths
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.errors import LimitExceeded, Malformed, Rejected, Undecided
from exactgen.kernel.laws.grid import Grid
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.rules.transport.cones import Cones
from exactgen.search import plans
from exactgen.search.evidence import Evidence
from exactgen.search.plans import points_evidence
from exactgen.search.transport import multiscale, solving

import inner as eg
from claims import Draft, witness_of
from oracles.flows import distance, w1_range
from strategies import small_numbers

METRICS = {"l2": "euclidean", "l1": "cityblock", "linf": "chebyshev"}
TIGHT, LOOSE = Q(1, 10**9), Q(1, 100)
grounds = st.sampled_from(list(METRICS))
each_ground = pytest.mark.parametrize("ground", METRICS)
awkward = st.sampled_from([0, 1, 0.1, 0.3, 1e16, 1e-30, 2**53 + 1, 2**63, -(2**64), Fraction(1, 10**100)])


def points(rows, weights=None):
    return Points(*values.coordinates(rows), None if weights is None else values.masses(weights))


@st.composite
def problems(draw):
    dimension, numbers = draw(st.integers(2, 3)), draw(st.sampled_from([small_numbers, small_numbers | awkward]))
    masses, problem = draw(st.sampled_from([st.just(1), st.integers(0, 5), st.integers(0, 2**70)])), []
    for _ in range(2):
        rows = draw(st.lists(st.lists(numbers, min_size=dimension, max_size=dimension), min_size=1, max_size=6))
        problem += [rows, draw(st.lists(masses, min_size=len(rows), max_size=len(rows)).filter(any))]
    return problem


def certificate(evidence):
    draft = Draft(first=evidence.first, second=evidence.second)
    draft.keep(evidence.fact)
    return json.loads(json.dumps(draft.certificate()))


@pytest.mark.parametrize("is_compiled", [False, True])
@given(problem=problems(), ground=grounds)
def test_agrees_with_an_exact_solver(is_compiled, problem, ground):
    with pytest.MonkeyPatch.context() as patch:
        for module in (plans, solving) * is_compiled:
            patch.setattr(module, "SMALL", 0)
        evidence = points_evidence(points(*problem[:2]), points(*problem[2:]), ground, TIGHT)
    low, high = w1_range(*problem, ground)
    assert evidence.enclosure.lower <= high and low <= evidence.enclosure.upper
    assert evidence.meets(TIGHT if ground == "l2" else Q(0))
    eg.verify(certificate(evidence))


@given(problems(), grounds, st.randoms(use_true_random=False))
def test_a_spoiled_witness_never_gives_false_bounds(problem, ground, rng):
    first, second = points(*problem[:2]), points(*problem[2:])
    witness, (low, high) = (
        witness_of(points_evidence(first, second, ground, TIGHT).fact, "plan"),
        w1_range(*problem, ground),
    )
    for key in ("from", "to", "masses", "apexes", "heights"):
        for position, entry in enumerate(witness[key]):
            spoiled = [text if isinstance(text, str) else int(text) for text in witness[key]]
            if isinstance(entry, str):
                spoiled[position] = str(rng.choice([0, int(entry) + 1, int(entry) // 2, 2 * int(entry), 10**200]))
            else:
                spoiled[position] = rng.randint(0, int(entry))
            bounds = Evidence(*rng.sample([first, second], 2), ground).add(witness | {key: spoiled})
            assert bounds.lower <= high and low <= bounds.upper


@each_ground
@pytest.mark.parametrize("scale", [1, 2**24, 2**56, 2**200])
def test_the_lowest_cone_is_exact_among_near_ties(ground, scale):
    rng = np.random.default_rng(1)
    places = rng.integers(0, 12, (330, 3)).astype(object) * scale + rng.integers(0, 3, (330, 3)).astype(object)
    spots, apexes, heights = places[:300, :2], places[300:, :2], places[300:, 2] // 4
    found, _ = Cones(apexes, heights, ground).lowest(spots)
    cones = list(zip(apexes, heights, strict=True))
    assert found.tolist() == [min(int(distance(x, y, ground)) + height for y, height in cones) for x in spots]


@pytest.mark.parametrize("height", [2**63 - 1, 2**63, 2**64 + 1])
def test_tall_cones_do_not_overflow(height):
    """A far point without mass lets heights be far larger than any distance that is compared."""
    first, second = points([[0, 0], [2**70, 0]], [1, 0]), points([[5, 0], [6, 0]])
    witness = witness_of(points_evidence(first, second, "l1", LOOSE).fact, "plan")
    bounds = Evidence(first, second, "l1").add(witness | {"apexes": [1, 2], "heights": ["0", str(height)]})
    assert (bounds.lower, bounds.upper) == (0, Q(11, 2))


def test_the_least_int64_is_a_coordinate_like_any_other():
    first, second = Points(np.array([[-(2**63), 0]])), Points(np.array([[1, 0]]))
    found = points_evidence(first, second, "l2", LOOSE).enclosure
    assert found.lower == found.upper == 2**63 + 1


def test_a_wrong_square_root_decides_nothing(monkeypatch):
    for wrong in (3.0, 7.0, -5.0, 2.0**32):
        monkeypatch.setattr(np, "sqrt", lambda squares, wrong=wrong: np.full(squares.shape, wrong))
        with pytest.raises(Undecided, match="square root"):
            lengths(np.array([[3], [4]]), "l2")


@pytest.mark.parametrize(("ground", "value"), [("l2", 5), ("l1", 7), ("linf", 4)])
@pytest.mark.parametrize("count", [1, 100])
def test_a_translation_is_exact(ground, value, count):
    rows = np.random.default_rng(0).integers(0, 1000, (count, 2))
    found = points_evidence(Points(rows), Points(rows + np.array([3, 4])), ground, LOOSE).enclosure
    assert found.lower == found.upper == value


@each_ground
@pytest.mark.parametrize("dimension", [2, 5])
@pytest.mark.parametrize("outlier", [0, 1e16])
def test_float_samples_match_an_assignment(ground, dimension, outlier):
    x, y = np.random.default_rng(dimension).normal(size=(2, 200, dimension))
    x[0], y[0] = 0, 1
    costs = cdist(x, y, METRICS[ground])
    if outlier:
        x[0, 0] = y[0, 0] = outlier
        costs[0], costs[:, 0], costs[0, 0] = 1e6, 1e6, cdist(x[:1], y[:1], METRICS[ground])[0, 0]
    evidence = points_evidence(Points(x), Points(y), ground, TIGHT)
    assert evidence.meets(TIGHT if ground == "l2" else Q(0))
    assert float(evidence.enclosure.upper) == pytest.approx(costs[linear_sum_assignment(costs)].mean(), rel=2e-9)


@each_ground
@pytest.mark.parametrize("shape", [(13, 13), (9, 17), (6, 6, 6)])
@pytest.mark.parametrize("is_float", [False, True])
def test_grids_match_their_points(ground, shape, is_float):
    rng = np.random.default_rng(2)
    tables = rng.random((2, *shape)) ** 20 if is_float else rng.integers(0, 3, (2, *shape))
    grids = [Grid(values.masses(table)) for table in tables]
    found = points_evidence(*grids, ground, TIGHT)
    plain = points_evidence(*(Points(g.coordinates, g.denominator, g.weights) for g in grids), ground, TIGHT)
    assert found.meets(TIGHT if ground == "l2" else Q(0))
    assert found.enclosure.lower <= plain.enclosure.upper and plain.enclosure.lower <= found.enclosure.upper
    eg.verify(certificate(found))


def test_shared_mass_cancels():
    found = points_evidence(points([[0, 1], [2, 3], [0, 1]]), points([[2, 3], [0, 1]], [2, 4]), "l2", LOOSE)
    assert found.enclosure.upper == 0


def test_a_solver_that_stops_early_leaves_true_bounds(monkeypatch):
    first, second = map(Points, np.random.default_rng(3).random((2, 300, 2)))
    truth = points_evidence(first, second, "l1", LOOSE).enclosure
    monkeypatch.setattr(multiscale, "MAX_WORK", 20_000)
    assert points_evidence(first, second, "l1", LOOSE).enclosure == truth
    monkeypatch.setattr(plans, "MAX_POLISHED_PAIRS", 0)
    wide = points_evidence(first, second, "l1", LOOSE).enclosure
    assert wide.lower < truth.lower < wide.upper


def test_a_large_problem_stops_at_a_coarse_scale():
    x, y = np.random.default_rng(4).random((2, 8000, 2))
    evidence = points_evidence(Points(x), Points(y * [1, 2] + 1), "l2", LOOSE)
    assert evidence.meets(LOOSE) and len(witness_of(evidence.fact, "plan")["apexes"]) < 8000


@pytest.mark.parametrize(
    ("names", "l1", "linf", "l2"),
    [
        (("dotmark32_a", "dotmark32_b"), "51663959/655360000", "87568273/1638400000", 0.0629023296439),
        (
            ("china64", "flower64"),
            "585434861382393/2797665515952640",
            "205632475046633/1678599309571584",
            0.154510119636,
        ),
    ],
)
def test_known_values(corpus, names, l1, linf, l2):
    grids = [eg.load(f"grid:{corpus}/histograms/{name}.csv") for name in names]
    for ground, value in (("l1", l1), ("linf", linf)):
        found = points_evidence(*grids, ground, LOOSE).enclosure
        assert found.lower == found.upper == Q(value)
    found = points_evidence(*grids, "l2", Q(1, 10**12)).enclosure
    assert [float(found.lower), float(found.upper)] == pytest.approx([l2, l2], abs=1e-12)


# Places 0 and 2 are the first law's, 1 and 3 the second's. The best plan costs 1; the crossed one costs 10.
NEAR, FAR = points([[0, 0], [10, 0]]), points([[1, 0], [11, 0]])
GOOD = {"rule": "plan", "precision": 0, "from": [0, 2], "to": [1, 3], "masses": ["1", "1"]}
GOOD |= {"apexes": [1, 3], "heights": ["0", "0"]}


@pytest.mark.parametrize(
    ("change", "lower", "upper"),
    [
        ({}, 1, 1),
        ({"to": [3, 1]}, 1, 10),
        ({"to": [3, 1], "heights": ["2", "0"]}, 1, 10),  # tight on the crossed plan, and too steep elsewhere
        ({"from": [], "to": [], "masses": []}, 1, 11),
        ({"masses": ["1", "0"]}, 1, 6),
        ({"masses": ["2", "0"]}, 1, 12),
        ({"apexes": [1], "heights": ["0"]}, 0, 1),
        ({"apexes": [0, 2]}, -1, 1),
        ({"heights": ["0", "1" + "0" * 50]}, -6, 1),
    ],
)
def test_poor_witnesses_widen(change, lower, upper):
    assert Evidence(NEAR, FAR, "l1").add(GOOD | change) == Enclosure(Q(max(lower, 0)), Q(upper))
    assert Evidence(FAR, NEAR, "l1").add(GOOD | change) == Enclosure(Q(max(lower, 0)), Q(upper))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"masses": ["3", "-1"]}, "none of them negative"),
        ({"masses": ["1/2", "1"]}, "whole numbers"),
        ({"masses": [1, 1]}, "expected a rational"),
        ({"masses": ["1"]}, "expected 2 entries"),
        ({"to": [1]}, "expected 2 entries"),
        ({"from": [-1, 2]}, "indices from 0 to 3"),
        ({"to": [1, 4]}, "indices from 0 to 3"),
        ({"to": [True, 3]}, "expected integers"),
        ({"apexes": [1, 4]}, "indices from 0 to 3"),
        ({"apexes": [], "heights": []}, "at least one apex"),
        ({"heights": ["0"]}, "expected 2 entries"),
        ({"heights": ["-1", "0"]}, "none of them negative"),
        ({"precision": -1}, "from 0 to 4096"),
        ({"precision": 10**9}, "from 0 to 4096"),
        ({"cost": "0"}, "unknown field"),
    ],
)
def test_malformed_witnesses(change, reason):
    with pytest.raises(Malformed, match=reason):
        Evidence(NEAR, FAR).add(GOOD | change)


def test_the_rule_is_about_points():
    with pytest.raises(Rejected, match="this rule is about"):
        Evidence(NEAR, Histogram(np.ones((1, 1), int))).add(GOOD)


def test_comparing_pairs_is_paid_for(monkeypatch):
    first, second = map(Points, np.random.default_rng(5).integers(0, 10**6, (2, 1000, 2)))
    witness = witness_of(points_evidence(first, Points(second.coordinates + 10**7), "l1", LOOSE).fact, "plan")
    monkeypatch.setattr("exactgen.kernel.limits.MAX_STEPS", 220_000)
    with pytest.raises(LimitExceeded, match="too much work"):
        Evidence(first, Points(second.coordinates + 10**7), "l1").add(witness)


@pytest.mark.parametrize(
    "change", [{"lower": str(7 + Q(1, 10**100)), "upper": "8"}, {"lower": "6", "upper": str(7 - Q(1, 10**100))}]
)
def test_a_claim_that_is_barely_false(change):
    written = certificate(points_evidence(points([[0, 0]]), points([[3, 4]]), "l1", LOOSE))
    for spoiled in (change, {"ground": "l2"}, {"ground": "linf"}):
        with pytest.raises(Rejected, match="bound|another number"):
            eg.verify(written | {"claims": [written["claims"][0] | spoiled]})
