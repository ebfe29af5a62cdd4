"""The rules for a curve against a histogram, under honest and dishonest witnesses."""

from fractions import Fraction as F

import faults
import numpy as np
import pytest
from faults import TINY, nudged
from hypothesis import given, settings
from hypothesis import strategies as st
from laws import sawtooth

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.geometry.strands import Strand

import inner as eg
from claims import enclosed
from oracles import tracer
from oracles.transport import w1_range
from strategies import disguised, pieces_of, tables

SEQ = eg.Histogram([[1, 2], [3, 4]])
UNIFORM = eg.Histogram([[1]])
GROUNDS = ["l2", "l1", "linf"]


def bounds(network, target, *witnesses, ground="l2"):
    found = enclosed("w1", [eg.pushforward(network), target], witnesses, ground=ground)
    return F(str(found.lower)), F(str(found.upper))


def strips(*counts):
    return {"rule": "strips", "strips": list(map(str, counts))}


def polyline(*vertices):
    """The network through (t, x, y) vertices, the first at t = 0."""
    times, *tracks = zip(*([F(value) for value in vertex] for vertex in vertices), strict=True)
    rows = []
    for track in tracks:
        slopes = [0] + [(track[i + 1] - track[i]) / (times[i + 1] - times[i]) for i in range(len(times) - 1)]
        rows.append([slopes[i + 1] - slopes[i] for i in range(len(times) - 1)])
    return eg.Network([([[1]] * (len(times) - 1), [-t for t in times[:-1]]), (rows, [t[0] for t in tracks])])


@settings(max_examples=25)
@given(tables(), tables(least=0), st.integers(1, 3), st.integers(1, 9), st.sampled_from(GROUNDS), st.booleans())
def test_any_number_of_strips_gives_true_bounds(built_for, other, s, count, ground, matching):
    network = eg.build(eg.Histogram(built_for), s=s)
    target = eg.Histogram(built_for if matching else other)
    low, high = w1_range(pieces_of(network), target.to_json(str), 1 / 24, ground)
    for witness in (strips(count), strips(2**s)):
        lower, upper = bounds(network, target, witness, ground=ground)
        assert lower <= high and low <= upper


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("s", [2, 3])
def test_the_sharp_bounds_agree_with_a_fine_linear_program(ground, s):
    network = eg.build(UNIFORM, s=s)
    lower, upper = bounds(network, UNIFORM, strips(2**s), ground=ground)
    low, high = w1_range(pieces_of(network), UNIFORM.to_json(str), 1 / 40, ground)
    assert 0 < lower <= high and low <= upper


def test_ramps_that_all_run_one_way_get_next_to_no_zigzag_bound():
    # Their true distance is below δ/3: each point may go to the neighbouring strip's ramp.
    count, pause = 16, F(1, 10**9)
    vertices = []
    for i in range(count):
        vertices += [(F(i, count), F(i, count), 0), (F(i + 1, count) - pause, F(i + 1, count), 1)]
    lower, upper = bounds(polyline(*vertices, (1, 1, 0)), UNIFORM, strips(count))
    assert lower < F(1, 100 * count) and upper < F(1001, 1000) / (3 * count)


def test_a_curve_that_leaves_its_strips_is_charged_for_it():
    zigzag = [(F(i, 16), F(i, 8), i % 2) for i in range(9)]
    crossing = [(F(8 + i, 16), 1 - i % 2, F(i, 8)) for i in range(1, 9)]
    network = polyline(*zigzag, *crossing)
    lower, _ = bounds(network, UNIFORM, strips(8))
    assert lower <= w1_range(pieces_of(network), UNIFORM.to_json(str), 1 / 48)[1]
    assert lower == 0


def test_a_shallow_slope_weakens_the_potential():
    # Rows that are crossed almost sideways are close to the curve although they are far from it along x.
    flat = eg.Histogram([[1]], edges=[[0, 1], [0, F(1, 100)]])
    lower, upper = bounds(eg.build(flat, s=3), flat, strips(8))
    assert 0 < lower <= F(1, 300) and upper == F(1, 24)


def test_one_sweep_direction_alone_is_not_taken_for_both():
    # Going up takes nearly all the time, so the even strips hold nearly all the mass.
    vertices = [(F(i // 2, 4) + i % 2 * F(99, 400), F(i, 8), i % 2) for i in range(9)]
    network = polyline(*vertices)
    lower, upper = bounds(network, UNIFORM, strips(8))
    low, high = w1_range(pieces_of(network), UNIFORM.to_json(str), 1 / 48)
    assert lower <= high and F(1, 24) < low <= upper


def test_tiny_errors_in_the_weights_cost_little():
    network = eg.build(eg.Histogram([[1, 2, 4], [3, 7, 5], [2, 1, 9]]), s=8)
    record = network.to_json(str)
    rounded = []
    for rows, bias in tracer.layers_of(record):
        inputs = len(rounded[-1][1]) if rounded else 1
        rounded.append(([[float(dict(row).get(j, 0)) for j in range(inputs)] for row in rows], list(map(float, bias))))
    lower, upper = bounds(eg.Network(rounded), eg.Histogram([[1, 2, 4], [3, 7, 5], [2, 1, 9]]), strips(256))
    assert upper * F(99, 100) < lower < upper < F(1001, 1000) / (9 * 256)


def test_a_cut_through_a_strip_costs_no_sharpness():
    # x changes sign inside a strip, so the identity layers cut the families there.
    target = eg.Histogram([[1, 2]], edges=[[-1, 4], [0, 1, 2]])
    network = disguised(eg.build(target, s=20, construction="paper"), 1)
    lower, upper = bounds(network, target, strips(2**20))
    assert upper * F(999, 1000) < lower <= upper == F(5, 3 * 2**20)


def test_the_snake_stays_folded_at_any_depth():
    target = eg.Histogram([[1, 2, 3], [4, 5, 7], [2, 9, 1]])
    shallow, deep = (eg.certify(target, s=s, construction="snake") for s in (4, 60))
    assert eg.verify(deep).claims[0].bounds.upper * 2**56 <= shallow.bounds("w1")[1] * F(101, 100)


@pytest.mark.parametrize("s", [3, 5, 6, 7, 60])
def test_a_last_fold_that_feeds_the_output_keeps_both_bounds(s):
    lower, upper = bounds(sawtooth(s, [(1, 0), (0, 1)], [0, 0]), UNIFORM, strips(2**s))
    assert upper * (1 - F(8, 2**s)) <= lower <= upper == F(1, 3 * 2**s)


@pytest.mark.parametrize("stride", [2, 3, 4])
def test_teeth_with_gaps_pay_for_their_stretch(stride):
    # 16 upright lines, at the left ends of cells of width 1/16: the mean alone has to move by 1/32.
    law = eg.pushforward(sawtooth(1, [(0, 0), (0, 1)], [0, 0]))
    strand = Strand(Q(1), [Q(0), Q(1)], [[Q(0), Q(0)], [Q(0), Q(1)]], [((Q(1, 16), Q(0)), 16)])
    vars(law)["strands"] = [strand]
    found = enclosed("w1", [law, UNIFORM], [strips(16 * stride)], ground="l1")
    assert found.lower <= Q(1, 32) == found.upper


def warped(network, matrix, shift):
    """The network followed by an affine map."""
    layers, inputs = [], 1
    for rows, bias in tracer.layers_of(network.to_json(str)):
        layers.append((np.array([[dict(row).get(j, 0) for j in range(inputs)] for row in rows], object), bias))
        inputs = len(bias)
    weight, bias = layers.pop()
    return eg.Network([*layers, (matrix @ weight, matrix @ np.array(bias, object) + shift)])


@settings(max_examples=20)
@given(st.data(), st.sampled_from([(2, 5, 1 / 16), (2, 2, 1 / 24), (3, 2, 1 / 7)]), st.sampled_from(GROUNDS))
def test_mirrored_and_sheared_curves_get_true_bounds(data, size, ground):
    d, s, spacing = size
    signs = np.array(data.draw(st.lists(st.sampled_from([1, -1]), min_size=d, max_size=d)), object)
    matrix, axes = np.diag(signs), st.integers(0, d - 1)
    matrix[data.draw(axes), data.draw(axes)] += data.draw(st.sampled_from([0, F(1, 50), F(-1, 8)]))
    table = data.draw(tables((1,) * (d - 1) + (2,)))
    network, target = warped(eg.build(eg.Histogram(table), s=s), matrix, (1 - signs) // 2), eg.Histogram(table)
    low, high = w1_range(pieces_of(network), target.to_json(str), spacing, ground)
    lower, upper = bounds(network, target, strips(2**s), strips(2 ** (s + 1)), strips(2**s, 3), ground=ground)
    assert lower <= high and low <= upper


@pytest.mark.parametrize("construction", ["lean", "paper"])
def test_many_tied_columns_keep_the_sharp_bounds(construction):
    target = eg.Histogram([[1, 2]] * 67)
    network = eg.build(target, s=6, construction=construction)
    lower, upper = bounds(disguised(network, 1) if construction == "lean" else network, target, strips(64))
    assert upper * F(7, 8) <= lower <= upper <= F(1, 3 * 67 * 64)


@settings(max_examples=15)
@given(tables(least=0), st.fractions(0, 8, max_denominator=4), st.fractions(0, 1, max_denominator=40))
def test_any_tube_witness_gives_a_true_lower_bound(table, level, radius):
    network, target = eg.build(SEQ, s=1), eg.Histogram(table)
    lower, _ = bounds(network, target, {"rule": "tube", "level": str(level), "radius": str(radius)}, strips(2))
    assert lower <= w1_range(pieces_of(network), target.to_json(str), 1 / 24, "linf")[1]


def test_the_tube_bound_for_a_single_point_is_the_true_distance():
    # E max(|x − 1/2|, |y − 1/2|) = 1/3.
    centre = eg.Network([([[0], [0]], ["1/2", "1/2"])])
    witness = {"rule": "tube", "level": "1", "radius": "1/2"}
    assert bounds(centre, UNIFORM, witness, {"rule": "moments"}, ground="linf") == (F(1, 3), F(1, 2))


@given(tables(least=0), tables(least=0), st.sampled_from(GROUNDS))
def test_columns_bound_is_at_least_the_move_of_the_mean(first, second, ground):
    laws = [eg.Histogram(first), eg.Histogram(second)]
    upper = enclosed("w1", laws, [{"rule": "columns"}], ground=ground).upper
    assert enclosed("w1", laws, [{"rule": "moments"}], ground=ground).lower <= upper


def in_format_1(built_for, weights, witness):
    """The claims of `certify`, with no slack, for a generator against the histogram with these weights."""
    network = eg.build(built_for, s=6)
    written = dict(eg.certify(built_for, s=6))
    claims = [{key: value for key, value in claim.items() if key != "step"} for claim in written["claims"]]
    lower, upper = bounds(network, eg.Histogram(weights), witness)
    claims[0] |= {"lower": str(lower), "upper": str(upper), "witness": "claim-1"}
    objects = written["objects"] | {"target": {"kind": "histogram", "weights": weights}}
    return faults.certificate(objects, claims, {"claim-1": [witness]})


GOOD = in_format_1(SEQ, [[1, 2], [3, 4]], strips(64))
VIA = {
    "rule": "via",
    "law": {"kind": "histogram", "weights": [[1]]},
    "first": [strips(64)],
    "second": [{"rule": "columns"}],
}
COARSE = in_format_1(UNIFORM, [[1, 1], [1, 1]], VIA)


def changed(certificate, path, value):
    return faults.changed(certificate, ".".join(map(str, path)), value)


WITNESS = ("witnesses", "claim-1", 0)


@pytest.mark.parametrize(
    ("certificate", "path", "value", "reason"),
    [
        (GOOD, ("claims", 0, "upper"), nudged(-TINY), "upper bound is not proved"),
        (GOOD, ("claims", 0, "lower"), nudged(TINY), "lower bound is not proved"),
        (GOOD, ("claims", 0, "ground"), "linf", "lower bound is not proved"),
        (GOOD, ("claims", 1, "upper"), nudged(-TINY), "upper bound is not proved: the depth"),
        (GOOD, ("claims", 2, "upper"), nudged(-1), "upper bound is not proved: the connectivity"),
        (GOOD, ("claims", 3, "lower"), nudged(1), "lower bound is not proved: the width"),
        (GOOD, ("objects", "target", "weights"), [[1, 3], [2, 4]], "bound is not proved"),
        (GOOD, ("objects", "target", "edges"), [["0", "1/2", "1"], ["0", "1/2", str(1 + TINY)]], "is not proved"),
        (GOOD, ("objects", "network", "layers", -1, "bias", 1), nudged(TINY), "bound is not proved"),
        (GOOD, ("objects", "network", "layers", -1, "bias", 0), nudged(TINY), "bound is not proved"),
        (GOOD, ("objects", "law", "latent"), [["0", "1/2"]], "bound is not proved"),
        (GOOD, (*WITNESS, "strips"), ["32"], "bound is not proved"),
        (GOOD, (*WITNESS, "strips"), ["128"], "bound is not proved"),
        (GOOD, (*WITNESS, "strips"), [], "one positive whole number"),
        (GOOD, (*WITNESS, "strips"), ["0"], "one positive whole number"),
        (GOOD, (*WITNESS, "strips"), ["129/2"], "one positive whole number"),
        (GOOD, (*WITNESS, "strips"), ["64", "64"], "one positive whole number"),
        (GOOD, (*WITNESS, "upper"), "0", "unknown field 'upper'"),
        (GOOD, (*WITNESS, "rule"), "trust-me", "unknown rule"),
        (GOOD, WITNESS, {"rule": "columns"}, "about a histogram and a histogram"),
        (GOOD, WITNESS, {"rule": "tube", "level": "1", "radius": "1"}, "bound is not proved"),
        (GOOD, WITNESS, {"rule": "tube", "level": "-1", "radius": "1"}, "must not be negative"),
        (GOOD, WITNESS, {"rule": "tube", "level": "1", "radius": "-1"}, "must not be negative"),
        (GOOD, WITNESS[:-1], [], "no witness gives an upper bound"),
        (COARSE, (*WITNESS, "law", "weights"), [[1, 2]], "bound is not proved"),
        (COARSE, (*WITNESS, "law", "weights"), [1], "dimensions 2 and 1"),
        (COARSE, (*WITNESS, "first"), [], "no witness gives an upper bound"),
        (COARSE, (*WITNESS, "second"), [], "no witness gives an upper bound"),
    ],
)
def test_false_claims_are_rejected_with_their_reason(certificate, path, value, reason):
    with pytest.raises(eg.Rejected, match=reason):
        eg.verify(changed(certificate, path, value))


def test_the_unchanged_certificates_are_valid():
    assert eg.verify(GOOD).claims[0].bounds.upper == F(1, 384)
    assert eg.verify(COARSE).claims[0].bounds.upper == F(1, 192)


def test_a_change_to_any_weight_is_noticed():
    certificate = eg.certify(SEQ, s=3)
    for depth, layer in enumerate(certificate["objects"]["network"]["layers"]):
        for index in range(len(layer["entries"])):
            path = ("objects", "network", "layers", depth, "entries", index, 2)
            with pytest.raises(eg.Rejected, match="bound is not proved"):
                eg.verify(changed(certificate, path, lambda text: str(-F(text))))


def test_the_search_finds_every_sweep_of_a_plain_sawtooth():
    # Its last fold feeds the output, so each family's step passes over four strips.
    layers = [([[1]] * 4, [0, F(-1, 2), -1, 0])] + [([[2, -4, 2, 0]] * 3 + [[0, 0, 0, 1]], [0, F(-1, 2), -1, 0])] * 11
    network = eg.Network([*layers, ([[0, 0, 0, 1], [2, -4, 2, 0]], [0, 0])])
    lower, upper = eg.certify("uniform:2", network=network).bounds("w1")
    assert upper * F(99, 100) < lower < upper == F(1, 3 * 2**12)


@pytest.mark.parametrize("construction", ["lean", "paper", "snake", "thm-5.1"])
def test_a_generator_is_certified_without_writing_its_curve_out(construction):
    target = eg.Histogram([[1, 0, 3], [4, 5, 0]], edges=[[-1, F(1, 3), 4], [0, 1, 2, 3]])
    rules = {step["rule"] for step in eg.certify(target, s=20, construction=construction)["steps"]}
    assert "strips" in rules and "combs" not in rules
