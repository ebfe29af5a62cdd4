"""What `pieces` and `raster` leave to the witness; and that the docs alone give their bounds."""

import json
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactgen.kernel.arithmetic.numbers import Q, to_fraction
from exactgen.kernel.errors import LimitExceeded, Malformed, Rejected
from exactgen.kernel.facts import derive
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.laws.mixture import Mixture
from exactgen.kernel.laws.points import Points
from exactgen.kernel.objects import read_object
from exactgen.kernel.records import Record
from exactgen.kernel.views import Segments
from exactgen.search.evidence import Evidence
from exactgen.search.grids.drawing import drawn
from exactgen.search.semidiscrete import semidiscrete_evidence

import inner as eg
from claims import Draft, witness_of
from oracles import specified
from strategies import networks, pieces_of

grounds = st.sampled_from(["l2", "l1", "linf"])
UNIT = (Q(0), Q(1))
DIAGONAL = eg.pushforward(eg.Network([([[1], [1]], [0, 0])]))
SHEET = eg.pushforward(eg.Network([([[1, 0], [0, 1]], [0, 0])]))
EYE, FLAT = Histogram(np.eye(4, dtype=int)), Histogram(np.ones((8, 8), int))
ORIGIN = Points(np.zeros((1, 2), int))
ONE_MOVE = {"ground": "l1", "rounds": [], "nodes": "corners", "apexes": [0], "heights": ["0"]}
ONE_MOVE |= {"from": [0], "to": [0], "masses": [str(2**60)]}


def traced(network):
    return specified.maximal(pieces_of(network))


@given(networks())
def test_maximal_segments_do_not_depend_on_folding(network):
    found = eg.pushforward(network).view(Segments).segments
    assert [(mass, *ends) for mass, ends in found] == traced(network)


@settings(max_examples=20)
@given(networks(outputs=2), st.lists(st.tuples(*[st.integers(-9, 9)] * 2), min_size=2, max_size=5), grounds)
def test_the_docs_give_the_bounds_of_pieces(network, rows, ground):
    laws = eg.pushforward(network), Points(np.array(rows), 3)
    if (evidence := semidiscrete_evidence(*laws, ground, Q(1, 50))).fact.rule == "moments":
        return
    step = witness_of(evidence.fact, "pieces")
    found = Evidence(*laws, ground).add(step)
    points, masses = [[F(x, 3) for x in row] for row in rows], [F(1, len(rows))] * len(rows)
    assert specified.pieces(traced(network), points, masses, step | {"ground": ground}) == (found.lower, found.upper)


@settings(max_examples=30)
@given(networks(), st.integers(1, 9), st.integers(0, 2), grounds)
def test_the_docs_give_the_bound_of_raster(network, cells, spoiled, ground):
    law = eg.pushforward(network)
    box = tuple((low, high + (low == high)) for low, high in law.bounding_box())
    made = drawn(law, box, [cells] * law.dimension, ground).histogram
    histogram = Histogram(made.weights + spoiled * (made.weights.max() // 50), made.edges)
    found = derive("raster", [histogram, law], {"ground": ground}).enclosure.upper
    sides = [tuple(map(to_fraction, side)) for side in box]
    exact = specified.raster(traced(network), sides, histogram.weights, ground)
    assert exact <= found <= exact * 1.001


@pytest.mark.parametrize(
    ("weights", "far"), [(np.eye(4, dtype=int)[::-1], Q(1, 4)), (np.tri(4, k=-3, dtype=int), Q(3, 4))]
)
def test_a_raster_pays_for_a_histogram_that_is_not_the_drawing(weights, far):
    near, other = (derive("raster", [DIAGONAL, h], {"ground": "l1"}).enclosure for h in (EYE, Histogram(weights)))
    assert near.upper < far < other.upper and abs(other.upper - near.upper - 2) < 1e-3


def test_either_way_to_draw_a_triangle_is_accepted():
    bounds = [derive("raster", [SHEET, FLAT], {"ground": "l2", "filled": f}).enclosure.upper for f in ([0, 1], [1], [])]
    assert len(set(bounds)) == 3 and max(bounds) < Q(1, 2)


SOLID = eg.pushforward(eg.Network([([[1, 0], [0, 1], [0, 0]], [0, 0, 0])]))


@pytest.mark.parametrize(
    ("laws", "fields", "error", "reason"),
    [
        ((SHEET, FLAT), {}, Malformed, "'filled' is missing"),
        *(((SHEET, FLAT), {"filled": [i]}, Malformed, "indices from 0 to 1") for i in (-1, 2)),
        ((SHEET, FLAT), {"filled": [True]}, Malformed, "expected integers"),
        ((SHEET, FLAT), {"filled": [], "segments": []}, Malformed, "unknown field"),
        ((DIAGONAL, EYE), {"filled": []}, Malformed, "unknown field"),
        ((SHEET, Histogram(np.ones((1, 2), int))), {"filled": [0]}, Rejected, "area of a cell"),
        ((SOLID, Histogram(np.ones((8, 8, 1), int))), {"filled": [0]}, Rejected, "in the plane"),
        ((DIAGONAL, Histogram(np.eye(2, dtype=int), [equal_edges(2), (Q(0), Q(1, 9), Q(1))])), {}, Rejected, "equal"),
        ((DIAGONAL, Histogram(np.ones((1, 1), int), [UNIT, (Q(1, 10**99), Q(1))])), {}, Rejected, "leaves the box"),
        ((DIAGONAL, Histogram(np.ones((1, 4097), int))), {}, LimitExceeded, "side of a raster"),
        ((DIAGONAL, ORIGIN), {}, Rejected, "does not apply"),
        ((EYE, EYE), {}, Rejected, "does not apply"),
    ],
)
def test_bad_rasters(laws, fields, error, reason):
    with pytest.raises(error, match=reason):
        derive("raster", laws, {"ground": "l2"} | fields)


def test_a_witness_may_list_other_segments_of_the_same_law():
    rows = [["1/2", "1", "1", "0", "0"], ["1/8", "0", "0", "1/4", "1/4"], ["3/8", "1/4", "1/4", "1", "1"]]
    plan = {"from": [0, 1, 2], "to": [0] * 3, "masses": [str(n << 57) for n in (4, 1, 3)]}
    found = derive("pieces", [DIAGONAL, ORIGIN], ONE_MOVE | plan | {"segments": rows}).enclosure
    assert 0.9999 < found.lower <= 1 <= found.upper < 1.0001


@pytest.mark.parametrize(("rule", "other", "fields"), [("pieces", ORIGIN, ONE_MOVE), ("raster", EYE, {"ground": "l1"})])
@pytest.mark.parametrize(
    ("rows", "error", "reason"),
    [
        ([], Rejected, "another law"),
        ([["1/2", "0", "0", "1", "1"]], Rejected, "another law"),
        ([["1", "0", "0", "1", "1"]] * 2, Rejected, "another law"),
        ([["1", "0", "1", "1", "0"]], Rejected, "another law"),
        ([["1", "1/2", "1/2", "1/2", "1/2"]], Rejected, "another law"),
        ([["1", "0", "0", "1", str(1 - Q(1, 10**100))]], Rejected, "another law"),
        ([["1/3", "0", "0", "1/2", "1/2"], ["2/3", "1/2", "1/2", "1", "1"]], Rejected, "another law"),
        ([["2", "0", "0", "1", "1"], ["-1", "0", "0", "1", "1"]], Rejected, "must be positive"),
        ([["1", "0", "0", "1", "1"], ["0", "0", "0", "0", "1"]], Rejected, "must be positive"),
        ([["1", "0", "0", "1"]], Malformed, "expected 5 entries"),
        ([[1, 0, 0, 1, 1]], Malformed, "expected a rational"),
    ],
)
def test_bad_lists_of_segments(rule, other, fields, rows, error, reason):
    with pytest.raises(error, match=reason):
        derive(rule, [DIAGONAL, other], fields | {"segments": rows})


@pytest.mark.parametrize(
    ("law", "fields", "error", "reason"),
    [
        (DIAGONAL, {"rounds": [{"halve": [0], "across": [1]}]}, Malformed, "indices from 0 to 0"),
        (SHEET, {"rounds": [{"halve": [0], "across": [3]}]}, Malformed, "indices from 0 to 2"),
        (SHEET, {"nodes": "halves"}, Rejected, "only boxes"),
        (SHEET, {"segments": []}, Malformed, "unknown field"),
    ],
)
def test_bad_choices_for_simplices(law, fields, error, reason):
    with pytest.raises(error, match=reason):
        derive("pieces", [law, ORIGIN], ONE_MOVE | fields)


@pytest.mark.parametrize("across", [[0, 1], [1, 2], [2, 0]])
def test_any_edge_may_be_halved(across):
    plan = {"from": [0, 1, 2, 3], "to": [0] * 4, "masses": [str(2**58)] * 4}
    rounds = {"rounds": [{"halve": [0, 1], "across": across}]}
    found = derive("pieces", [SHEET, ORIGIN], ONE_MOVE | plan | rounds).enclosure
    assert 0.9999 < found.lower <= 1 <= found.upper < 1.0001


def test_a_fine_raster_is_written_in_little_space():
    draft = Draft()
    draft.keep(drawn(SHEET, ((Q(0), Q(2)),) * 2, (256, 256), "l2").fact(SHEET))
    written = draft.certificate()
    assert len(json.dumps(written)) < 256 * 256 // 2
    eg.verify(written)


RUNS = {"shape": [2, 3], "weights": [1, 0, 2], "lengths": [2, 3, 1]}


def in_runs(runs, **more):
    return read_object(Record({"kind": "histogram", "runs": runs} | more, "law"), {})


def test_runs_are_read_row_by_row():
    assert in_runs(RUNS).weights.tolist() == [[1, 1, 0], [0, 0, 2]]
    with pytest.raises(Malformed, match="unknown field 'weights'"):
        in_runs(RUNS, weights=[[1]])


@pytest.mark.parametrize(
    ("change", "error", "reason"),
    [
        *(({"lengths": n}, Malformed, "add up to 6") for n in ([2, 3, 2], [2, 2, 1], [6, 1, -1], [3, 0, 3])),
        ({"lengths": [3, 3]}, Malformed, "expected 3 entries"),
        ({"weights": [1, -1, 2]}, Malformed, "negative"),
        ({"weights": [0, 0, 0]}, Malformed, "every mass is zero"),
        ({"shape": [-2, -3]}, Malformed, "an integer from 1"),
        ({"shape": [], "weights": [1], "lengths": [1]}, Malformed, "not a single number"),
        ({"shape": [2**20] * 2}, LimitExceeded, "cells"),
        ({"shape": [2, 3] + [1] * 99}, LimitExceeded, "dimensions"),
        ({"order": "columns"}, Malformed, "unknown field"),
    ],
)
def test_bad_runs(change, error, reason):
    with pytest.raises(error, match=reason):
        in_runs(RUNS | change)


@pytest.mark.parametrize(("ground", "truth"), [("l1", Q(1)), ("linf", (Q(1, 2) + Q(2, 3)) / 2)])
def test_a_mixture_of_a_curve_and_a_sheet_is_cut_into_triangles(ground, truth):
    """From the origin, the mean of max(x, y) is 1/2 on the diagonal and 2/3 on the square."""
    plan = {"from": [0, 1, 2, 3], "to": [0] * 4, "masses": [str(2**58)] * 4, "ground": ground}
    found = derive("pieces", [Mixture([DIAGONAL, SHEET]), ORIGIN], ONE_MOVE | plan).enclosure
    assert found.lower <= truth <= found.upper
    assert found.upper < truth + Q(1, 10**6)
