"""W1 from a histogram or a network's law to a point set, and the rule `pieces`."""

from fractions import Fraction
from math import asinh, sqrt

import numpy as np
import ot
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import LimitExceeded, Malformed, Rejected
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.rules.transport.pieces import WHOLE
from exactgen.search.evidence import Evidence
from exactgen.search.semidiscrete import semidiscrete_evidence

import inner as eg
from claims import Draft, witness_of
from oracles.transport import METRICS, curve_points, histogram_points
from strategies import networks, pieces_of, tables

SQUARE, CENTRE = Histogram(np.ones((1, 1), int)), Points(np.array([[1, 1]]), 2)
TO_CENTRE = {"l2": (sqrt(2) + asinh(1)) / 6, "l1": 1 / 2, "linf": 1 / 3}
UNIT, WIDE = (Q(0), Q(1)), 2**14 + 1
grounds = st.sampled_from(list(METRICS))
each_ground = pytest.mark.parametrize("ground", METRICS)


@st.composite
def atoms(draw):
    rows = draw(st.lists(st.tuples(st.integers(-2, 6), st.integers(-2, 6)), min_size=1, max_size=5))
    weights = draw(st.lists(st.integers(0, 3), min_size=len(rows), max_size=len(rows)).filter(any))
    return Points(np.array(rows), 4, np.array(weights))


def assert_holds(bounds, discretised, target, ground):
    """The bounds meet the range that a float solver gives on a fine discretisation."""
    x, a, moved = discretised
    costs = ot.dist(x, target.coordinates / target.denominator, METRICS[ground])
    value = ot.emd2(a / a.sum(), target.weights / target.total, costs, numItermax=10**7)
    assert float(bounds.lower) <= value + moved + 1e-7 and value - moved - 1e-7 <= float(bounds.upper)


def assert_verifies(evidence):
    draft = Draft()
    draft.keep(evidence.fact)
    eg.verify(draft.certificate())


@each_ground
@pytest.mark.parametrize("as_network", [False, True])
def test_the_square_against_its_centre(ground, as_network):
    law = Pushforward(eg.Network([([[1, 0], [0, 1]], [0, 0])]), [UNIT, UNIT]) if as_network else SQUARE
    evidence = semidiscrete_evidence(CENTRE, law, ground, Q(1, 2000))
    assert evidence.meets(Q(1, 2000))
    assert float(evidence.enclosure.lower) <= TO_CENTRE[ground] <= float(evidence.enclosure.upper)
    assert_verifies(evidence)


def test_a_cube_against_its_centre():
    cube, centre = Histogram(np.ones((1, 1, 1), int)), Points(np.array([[1, 1, 1]]), 2)
    evidence = semidiscrete_evidence(cube, centre, "linf", Q(1, 50))
    assert evidence.meets(Q(1, 50)) and evidence.enclosure.lower <= Q(3, 8) <= evidence.enclosure.upper


@each_ground
def test_collapsed_pieces_keep_their_law(ground):
    """(relu(z1), relu(z2)) on [−1, 1]² is an atom, two segments and a square; z1 + z2 has a tent for a density."""
    same, origin, wide = ([[1, 0], [0, 1]], [0, 0]), Points(np.zeros((1, 2), int)), (Q(-1), Q(1))
    mixed = Pushforward(eg.Network([same, same]), [wide, wide])
    tent = Pushforward(eg.Network([([[1, 1], [0, 0]], [-1, 0])]), [UNIT, UNIT])
    for law, value in ((mixed, 1 / 4 + TO_CENTRE[ground] / 2), (tent, 1 / 3)):
        evidence = semidiscrete_evidence(law, origin, ground, Q(1, 500))
        assert evidence.meets(Q(1, 500))
        assert float(evidence.enclosure.lower) <= value <= float(evidence.enclosure.upper)


@settings(max_examples=20)
@given(tables(least=0), atoms(), grounds)
def test_histograms_agree_with_a_float_solver(table, target, ground):
    evidence = semidiscrete_evidence(Histogram(table), target, ground, Q(1, 50))
    assert evidence.meets(Q(1, 50))
    assert_holds(evidence.enclosure, histogram_points({"weights": table}, 1 / 48, ground), target, ground)


@settings(max_examples=20)
@given(networks(outputs=2), atoms(), grounds)
def test_curves_agree_with_a_float_solver(network, target, ground):
    law = Pushforward(network, [UNIT])
    evidence = semidiscrete_evidence(target, law, ground, Q(1, 50))
    assert evidence.meets(Q(1, 50))
    spacing = float(1 + sum(high - low for low, high in law.bounding_box())) / 200
    assert_holds(evidence.enclosure, curve_points(pieces_of(network), spacing, ground), target, ground)
    assert_verifies(evidence)


@each_ground
def test_spoiled_witnesses_never_give_false_bounds(ground):
    target = Points(np.array([[1, 1], [3, 1], [1, 3], [3, 3]]), 4)
    witness, rng = (
        witness_of(semidiscrete_evidence(SQUARE, target, ground, Q(1, 2)).fact, "pieces"),
        np.random.default_rng(0),
    )
    for key in ("from", "to", "masses", "apexes", "heights"):
        entries = np.array(witness[key]).tolist()
        for position, entry in enumerate(entries):
            wrong = str(rng.choice([0, 10**7, 2 * int(entry)])) if isinstance(entry, str) else int(rng.integers(4))
            bounds = Evidence(SQUARE, target, ground).add(
                witness | {key: [*entries[:position], wrong, *entries[position + 1 :]]}
            )
            assert float(bounds.lower) <= TO_CENTRE[ground] / 2 <= float(bounds.upper)


@pytest.mark.parametrize("is_swapped", [False, True])
def test_a_folded_curve_goes_through_its_histogram(is_swapped):
    laws = [eg.pushforward(eg.build(eg.Histogram([[1, 1], [1, 1]]), s=40)), CENTRE]
    evidence = semidiscrete_evidence(*laws[:: -1 if is_swapped else 1], "l2", Q(1, 100))
    assert evidence.meets(Q(1, 100)) and witness_of(evidence.fact, "via")
    assert float(evidence.enclosure.lower) <= TO_CENTRE["l2"] <= float(evidence.enclosure.upper)
    assert_verifies(evidence)


def test_a_gap_out_of_reach_leaves_true_bounds(monkeypatch):
    monkeypatch.setattr("exactgen.search.semidiscrete.MAX_PIECES", 100)
    evidence = semidiscrete_evidence(SQUARE, CENTRE, "l2", Q(1, 10**9))
    assert not evidence.meets(Q(1, 10**9))
    assert float(evidence.enclosure.lower) <= TO_CENTRE["l2"] <= float(evidence.enclosure.upper)


def cuts(*chosen):
    return {"halve": list(chosen), "across": [0] * len(chosen)}


GOOD = {"rule": "pieces", "rounds": [cuts(0)], "from": [0, 1], "to": [0, 0], "masses": [str(WHOLE // 2)] * 2}
GOOD |= {"apexes": [0], "heights": ["0"], "nodes": "halves"}


def test_rounding_to_the_lattice_is_charged():
    """Far from the square, the plan and the potential are both exact under l1, and only rounding is left."""
    for shift in range(1, 40):
        far = Points(np.array([[70 + shift, 700 - shift**2 // 3]]), 7)
        bounds = Evidence(SQUARE, far, "l1").add(GOOD)
        truth = Fraction(int(far.coordinates.sum()), 7) - 1
        assert truth - Fraction(1, 10**4) < bounds.lower <= truth <= bounds.upper < truth + Fraction(1, 10**4)


def test_an_empty_plan_pays_for_all_the_mass():
    assert Evidence(SQUARE, CENTRE, "l1").add(GOOD | {"from": [], "to": [], "masses": []}).upper >= 2


@pytest.mark.parametrize(
    ("change", "error", "reason"),
    [
        ({"rounds": [cuts(0, 0)]}, Rejected, "increasing order"),
        ({"rounds": [cuts(0), cuts(1, 0)]}, Rejected, "increasing order"),
        ({"rounds": [cuts(1)]}, Malformed, "indices from 0 to 0"),
        ({"rounds": [cuts(-1)]}, Malformed, "indices from 0 to 0"),
        ({"rounds": [cuts(0) | {"at": "1/3"}]}, Malformed, "unknown field"),
        ({"rounds": [{"halve": [0]}]}, Malformed, "'across' is missing"),
        *(({"rounds": [cuts(0) | {"across": [axis]}]}, Malformed, "indices from 0 to 1") for axis in (-1, 2)),
        *(({"rounds": [cuts(0) | {"across": axes}]}, Malformed, "expected 1 entries") for axes in ([], [0, 0])),
        ({"rounds": [cuts(0) | {"across": [True]}]}, Malformed, "expected integers"),
        ({"nodes": "centres"}, Malformed, "unknown nodes"),
        ({"segments": []}, Malformed, "unknown field"),
        ({"rounds": [cuts(0)] * 1001}, LimitExceeded, "rounds of halving"),
        ({"rounds": []}, Malformed, "indices from 0 to 0"),
        ({"to": [0, 1]}, Malformed, "indices from 0 to 0"),
        ({"masses": [str(2 * WHOLE), str(-WHOLE)]}, Malformed, "none of them negative"),
        ({"apexes": [], "heights": []}, Malformed, "at least one apex"),
    ],
)
def test_bad_witnesses(change, error, reason):
    with pytest.raises(error, match=reason):
        Evidence(SQUARE, CENTRE).add(GOOD | change)


@pytest.mark.parametrize(
    ("laws", "error", "reason"),
    [
        ((SQUARE, SQUARE), Rejected, "this rule is about"),
        ((CENTRE, CENTRE), Rejected, "cut into pieces"),
        ((Histogram(np.ones((2,) * 12, int)), Points(np.zeros((1, 12)))), LimitExceeded, "corners of pieces"),
        (
            (Pushforward(eg.Network([(np.ones((WIDE, 1)), None)]), [UNIT]), Points(np.zeros((1, WIDE)))),
            LimitExceeded,
            "dimensions",
        ),
    ],
)
def test_laws_that_the_rule_refuses(laws, error, reason):
    with pytest.raises(error, match=reason):
        Evidence(*laws).add(GOOD)


def test_a_claim_that_is_barely_false():
    draft = Draft()
    evidence = Evidence(SQUARE, CENTRE, "l1")
    evidence.add(GOOD)
    found = draft.keep(evidence.fact)
    written = draft.certificate()
    for change in ({"lower": str(found.lower + Q(1, 10**100))}, {"upper": str(found.upper - Q(1, 10**100))}):
        with pytest.raises(Rejected, match="bound"):
            eg.verify(written | {"claims": [written["claims"][0] | change]})
