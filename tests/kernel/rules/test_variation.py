"""Total variation off the line."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from laws import affine, line_laws, plane_histograms, sawtooth, sheets

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.facts import derive
from exactgen.kernel.geometry.patches import absolute_integral
from exactgen.kernel.geometry.polygons import Patch, volume
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.squashing import Squash
from exactgen.kernel.rules.variation.cellwise import grid_overlap

import inner as eg
from claims import enclosed
from oracles import line, plane, tracer
from strategies import disguised, networks, pieces_of


def exact(first, second, **options):
    found = eg.tv(first, second, **options)
    assert found.is_exact
    return found.upper


def squashed(network, function="tanh"):
    return Network(network.layers, Squash(function, (Q(1),) * network.outputs, (Q(0),) * network.outputs))


def is_solid(known):
    return all(plane.area(corners) for _, corners in known.pieces)


@settings(max_examples=80)
@given(sheets(2) | plane_histograms(), (sheets(2) | plane_histograms()).filter(is_solid))
def test_polygons_and_histograms_are_exact(a, b):
    assert exact(a.law, b.law) == exact(b.law, a.law) == plane.tv(a.pieces, b.pieces)


@given(plane_histograms(), plane_histograms())
def test_the_overlay_of_long_edges_agrees(a, b):
    overlap = grid_overlap(a.law.edges, a.law, b.law)
    assert overlap.lower == overlap.upper == 1 - plane.tv(a.pieces, b.pieces)


def test_many_overlapping_polygons():
    corners = np.random.default_rng(0).integers(0, 4, (40, 3, 2)).tolist()
    triangles = [t for t in ([(Q(x), Q(y)) for x, y in t] for t in corners) if volume(t)][:26]
    patches = [Patch.of(Q((-1) ** k, 13) / abs(volume(t)), t) for k, t in enumerate(triangles)]
    laws = (
        [(Fraction(1, 13), [tuple(map(Fraction, map(int, p))) for p in t]) for t in triangles[k::2]] for k in (0, 1)
    )
    assert absolute_integral(patches).upper == 2 * plane.tv(*laws)


@given(networks(outputs=2), networks(outputs=2), st.sampled_from([Fraction(1, 3), Fraction(1, 2), 1]))
def test_curves_share_their_collinear_parts(network, other, end):
    def on_lines(pieces):
        found = {}
        for mass, (a, b), (c, d) in pieces:
            key = (a, b) if (a, b) == (c, d) else ("x", a) if a == c else ("slope", k := (d - b) / (c - a), b - k * a)
            found.setdefault(key, []).append((mass, [b, d] if a == c else [a, c]))
        return found

    for second in (network, other):
        part = tracer.segments(tracer.vertices(tracer.layers_of(second.to_json(str)), high=Fraction(end)))
        a, b = on_lines(pieces_of(network)), on_lines(part)
        expected = sum(line.tv(a.get(key, []), b.get(key, [])) for key in a.keys() | b.keys())
        assert exact(network, second, latent_b=[(0, end)]) == expected


@given(networks(), st.integers(0, 9))
def test_a_disguise_changes_nothing(network, seed):
    assert exact(network, disguised(network, seed)) == 0 == eg.w1(network, disguised(network, seed)).upper


@given(sheets(2), sheets(2), st.integers(0, 1))
def test_a_tilted_plane_in_space_changes_nothing(a, b, lift):
    def tilted(law, shift):
        _, last = law.network.to_json(str)["layers"]
        rows = np.zeros((2, 3), dtype=object)
        for i, j, value in last["entries"]:
            rows[i, j] = Fraction(value)
        tilt, bias = np.array([[1, 2], [2, 4], [0, -3]], dtype=object), np.array(list(map(Fraction, last["bias"])))
        return eg.Network([([[1, 0], [0, 1], [1, -1]], [0, 0, 0]), (tilt @ rows, tilt @ bias + [shift, 0, 0])])

    assert exact(tilted(a.law, 0), tilted(b.law, lift)) == (1 if lift else exact(a.law, b.law))


CURVE = sawtooth(64, [(1, 0), (0, 1)], [0, 0])
CORNER = eg.Network([([[2]], [-1]), ([[1], [1]], [0, 0])])  # half of its mass is at the origin


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (CURVE, "uniform:2", 1),
        (CURVE, "density:1+x*y", 1),
        (CURVE, eg.Points([[0, 0]]), 1),
        (CURVE, sawtooth(63, [(1, 0), (0, 1)], [0, 0]), 1),
        (CURVE, disguised(CURVE, 1), 0),
        (CORNER, eg.Points([[0, 0], [0, 0], [1, 1]]), "1/2"),
        (CORNER, eg.Points(np.array([[-0.0, 0], [0.5, 0.5], [0, 1]])), "2/3"),
        (eg.Points(np.array([0.1, 0.5])), eg.Points(["0.1", "0.5"]), "1/2"),
        (eg.Grid([[1, 2]]), eg.Histogram([[1, 2]]), 1),
        (affine([[1, 0], [0, 1], [0, 0]], [0, 0, 0]), "uniform:3", 1),
        (eg.Histogram(np.ones((2, 1, 3), dtype=int)), eg.Histogram([[[1]], [[1]], [[4]]]), "1/3"),
        ("density:x", "uniform:1", "1/4"),
        (squashed(CORNER), "uniform:2", 1),
        (squashed(CORNER), eg.Points([[0, 0]]), "1/2"),
        (squashed(CORNER, "sigmoid"), eg.Points([[0, 0]]), 1),
        (squashed(CORNER, "sigmoid"), eg.Points([[0.5, 0.5]]), "1/2"),
        (squashed(affine([[1]], [0])), squashed(affine([[2]], [0])), "1/2"),
        (eg.pushforward(CORNER, "normal"), "uniform:2", 1),
    ],
)
def test_exact_values(first, second, expected):
    assert exact(first, second) == exact(second, first) == Fraction(expected)
    eg.verify(eg.tv(first, second).certificate)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (eg.pushforward(CORNER, "normal"), eg.Points([[0, 0]])),
        (eg.pushforward(CORNER, "normal"), CORNER),
        (sawtooth(64, [(1, 1)], [0]), "uniform:1"),
    ],
)
def test_no_rule_means_no_information(first, second):
    found = eg.tv(first, second)
    assert (found.lower, found.upper, found.meets_gap) == (0, 1, False)


@pytest.mark.parametrize(("other", "power"), [("uniform:1", 1), ("density:x^2", 3), (affine([[1]], [0]), 1)])
def test_a_final_tanh_on_a_line(other, power):
    """Up to tanh 1, its density 1/(1 − y²) is above both 1 and 3y²."""
    found = eg.tv(squashed(affine([[1]], [0])), other)
    assert found.meets_gap and found.lower - 1e-15 <= 1 - np.tanh(1) ** power <= found.upper + 1e-15
    eg.verify(found.certificate)


def test_folds_too_many_to_list_are_enclosed():
    half = eg.tv(CURVE, CURVE, latent_b="0:1/2")
    assert half.lower <= Fraction(1, 2) <= half.upper
    first, *middle, _ = (
        ([[dict(row).get(j, 0) for j in range(inputs)] for row in rows], bias)
        for (rows, bias), inputs in zip(tracer.layers_of(CURVE.to_json(str)), [1] + [3] * 64, strict=True)
    )
    stairs = eg.tv(eg.Network([first, *middle, ([[Q(-2, 2**64), Q(4, 2**64), 1]], [0])]), eg.Points([0]))
    assert stairs.meets_gap and stairs.lower <= 1 - Fraction(1, 2**64) <= stairs.upper


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("density:x^2", "uniform:1", 2 / (3 * mpmath.sqrt(3))),
        ("density:1+sin(2*pi*x)*y/2", "uniform:2", 1 / (4 * mpmath.pi)),
        ("density:x^2", "density:sqrt(x)", 1 / 4),
        ("density:x^2", affine([[0.5, 0.5]], [0]), 13 / 27),
        ("density:x+0*y", affine([[1, 0], [0, 2]], [0, 0]), 9 / 16),
        ("density:x+0*y", eg.Histogram([[1]], [["1/3", 2], [0, 1]]), 3 / 5),
    ],
)
def test_density_formulas_are_enclosed(first, second, expected):
    found = eg.tv(first, second)
    assert found.meets_gap and float(found.lower) - 1e-15 <= expected <= float(found.upper) + 1e-15
    eg.verify(found.certificate)


@given(line_laws, st.integers(1, 7))
def test_any_grid_gives_true_bounds_on_a_line(other, cells):
    witness = {"method": "cells", "cells": cells, "tolerance": "1/10"}
    found = enclosed("tv", [eg.load("density:1-x"), other.law], [witness])
    assert found.lower <= line.tv([(1, [0, 0, Fraction(1)])], other.pieces) <= found.upper


@given(sheets(2) | plane_histograms(), st.integers(1, 5))
def test_any_grid_gives_true_bounds_in_the_plane(other, cells):
    witness = {"method": "cells", "cells": cells, "tolerance": "1/10"}
    found = enclosed("tv", [eg.load("density:1+0*y"), other.law], [witness])
    square = plane.boxes(np.ones((1, 1), dtype=int), [[Fraction(0), Fraction(1)]] * 2)
    assert found.lower <= plane.tv(square, other.pieces) <= found.upper


@pytest.mark.parametrize(
    ("claim", "witnesses", "reason"),
    [
        ({"lower": str(Fraction(3, 4) + Fraction(1, 10**100))}, None, "lower bound is not proved"),
        ({"upper": str(Fraction(3, 4) - Fraction(1, 10**100))}, None, "upper bound is not proved"),
        ({"lower": "3/2", "upper": "3/2"}, None, "lower bound is not proved"),
        ({"of": ["first", "first"]}, None, "lower bound is not proved"),
        ({"of": ["first"]}, None, "expected 2 object"),
        ({"of": ["first", "square"]}, None, "dimensions 1 and 2"),
        ({"ground": "l2"}, None, "unknown field"),
        ({}, [], "lower bound is not proved"),
        ({}, [{"method": "trust"}], "unknown method"),
        ({}, [{"method": "parts", "cells": 1}], "unknown field"),
        ({}, [{"method": "cells", "cells": 3, "tolerance": "1"}], "lower bound is not proved"),
        ({}, [{"method": "cells", "cells": 0, "tolerance": "1"}], "expected an integer"),
        ({}, [{"method": "cells", "cells": 3, "tolerance": "0"}], "positive number"),
    ],
)
def test_bad_claims(claim, witnesses, reason):
    certificate = {
        "format": "exactgen-certificate",
        "version": 1,
        "objects": {
            "first": {"kind": "histogram", "weights": [3, 1, 0]},
            "second": {"kind": "histogram", "weights": [0, 1, 3]},
        },
        "claims": [{"quantity": "tv", "of": ["first", "second"], "lower": "3/4", "upper": "3/4", "witness": "claim-1"}],
        "witnesses": {"claim-1": [{"method": "parts"}]},
    }
    eg.verify(certificate)
    certificate["objects"]["square"] = {"kind": "histogram", "weights": [[1]]}
    certificate["claims"][0] |= claim
    if witnesses is not None:
        certificate["witnesses"]["claim-1"] = witnesses
    with pytest.raises(eg.Rejected, match=reason):
        eg.verify(certificate)


def test_a_huge_grid_is_refused_before_it_is_made():
    with pytest.raises(eg.LimitExceeded, match="cells in the overlay"):
        laws = [eg.load("density:x*y"), eg.load("uniform:2")]
        enclosed("tv", laws, [{"method": "cells", "cells": 2**40, "tolerance": "1"}])


SQUARE, SHEET = eg.load("uniform:2"), eg.pushforward(affine([[1, 0], [0, 1]], [0, 0]))
ORIGIN, BENT, BELL = eg.Points([[0, 0]]), eg.pushforward(CORNER), eg.pushforward(CORNER, "normal")
TANH, SIGMOID = (eg.pushforward(squashed(CORNER, function)) for function in ("tanh", "sigmoid"))


@pytest.mark.parametrize(
    ("rule", "first", "second", "witness", "reason"),
    [
        ("tv-alike", BENT, BELL, {}, "not written alike"),
        ("tv-alike", TANH, SIGMOID, {}, "not written alike"),
        ("tv-alike", SQUARE, ORIGIN, {}, "not written alike"),
        ("tv-alike", eg.load("density:x*y"), eg.load("density:x*y^2"), {}, "not written alike"),
        ("tv-proportional", SQUARE, SQUARE, {}, "about a density"),
        ("tv-singular", SHEET, SQUARE, {}, "no volume"),
        ("tv-singular", BENT, ORIGIN, {}, "no volume"),
        ("tv-singular", ORIGIN, SHEET, {}, "no volume"),
        ("tv-points", ORIGIN, BENT, {}, "this rule is about"),
        ("tv-atoms", BELL, ORIGIN, {"listed": "yes"}, "does not apply"),
        ("tv-atoms", SQUARE, BENT, {"listed": "yes"}, "does not apply"),
        ("tv-atoms", BENT, ORIGIN, {}, "listed"),
        ("tv-atoms", BENT, ORIGIN, {"listed": True}, "listed"),
        ("tv-atoms", BENT, ORIGIN, {"listed": "some"}, "listed"),
        ("tv-flats", TANH, BENT, {}, "same tanh"),
        ("tv-flats", TANH, SIGMOID, {}, "same tanh"),
        ("tv-flats", BELL, BENT, {}, "does not apply"),
        ("tv-flats", BENT, SHEET, {"folded": "all"}, "folded"),
        ("tv-flats", BENT, SHEET, {"folded": [["1", "0"]]}, "folded"),
        ("tv-flats", BENT, SHEET, {"folded": [[["1"]]]}, "folded"),
        ("tv-flats", BENT, SHEET, {"folded": [[[0.5, "1"]]]}, "folded"),
        ("tv-histograms", SQUARE, ORIGIN, {}, "this rule is about"),
        ("tv-polygons", eg.pushforward(squashed(SHEET.network)), SQUARE, {}, "polygons"),
        ("tv-line", SQUARE, SQUARE, {}, "on a line"),
        ("tv-line", eg.load("density:x^2"), eg.load("uniform:1"), {}, "linear density"),
        ("tv-cells", SQUARE, SHEET, {"cells": 2}, "does not apply"),
        ("tv-cells", eg.load("density:x*y"), BELL, {"cells": 2}, "does not apply"),
    ],
)
def test_a_rule_refuses_without_its_views_or_witness(rule, first, second, witness, reason):
    for laws in ([first, second], [second, first]):
        with pytest.raises(eg.Rejected, match=reason):
            derive(rule, laws, witness)


def test_what_is_left_folded_only_widens_the_bounds():
    """The segments [0, 1] and [1/2, 3/2] share half their mass."""
    laws = [eg.pushforward(affine([[1]], [shift])) for shift in (0, "1/2")]
    for folded, ends in ([], (0.5, 0.5)), ([[["2"]]], (0.5, 0.5)), ([[["1"]]], (0, 1)):
        found = derive("tv-flats", laws, {"folded": folded}).enclosure
        assert (found.lower, found.upper) == ends


def test_proportional_formulas_are_one_law():
    assert exact("density:exp(x)", "density:3*exp(x)") == 0
