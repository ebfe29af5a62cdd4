"""`distance`, `eg.w1` and `eg.tv` across all kinds of laws."""

import json
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from laws import affine, line_laws, plane_histograms, plane_points, sawtooth, sheets

import inner as eg
from strategies import networks, tables

U = "uniform:1"
CLIP = eg.Network([([[4], [4]], [-1, -2]), ([[1, -1]], [0])])
FOLD = eg.Network([([[3], [-3]], [-1, 1]), ([[1, 1]], [0])])
IDENTITY = affine([[1]], [0])


@pytest.mark.parametrize(
    ("first", "second", "w1", "tv"),
    [
        (eg.Points([0, 1, 2], [3, 1, 0]), eg.Points([0, 1, 2], [0, 1, 3]), "3/2", "3/4"),
        (eg.Points([3, 0, 1], [4, 1, 3]), eg.Points([2, 0], [3, 1]), "7/8", "7/8"),
        (eg.Points(np.arange(20)), eg.Points(np.arange(20) + 0.5), "1/2", 1),
        (eg.Points(np.array([5, 6, 9, 1e16])), eg.Points(np.array([7, 6, 5, 1e16])), "1/2", "1/4"),
        (U, eg.Points([0.25, 0.75]), "1/8", 1),
        (FOLD, eg.Histogram([1], [[0, 2]]), "1/6", "1/6"),
        (CLIP, U, "5/24", "3/4"),
        (affine([["-1/3"]], ["1/3"]), U, "1/3", "2/3"),
        (sawtooth(54, [(0, 1)], [0]), U, 0, 0),
        (affine([[1, 1]], [0]), eg.Histogram([1], [[0, 2]]), "1/6", "1/4"),
        ("density:x", U, "1/6", "1/4"),
    ],
)
def test_known_values_on_a_line(first, second, w1, tv):
    for distance, expected in ((eg.w1, w1), (eg.tv, tv)):
        for found in (distance(first, second), distance(second, first)):
            assert found.lower == found.upper == Fraction(expected) and type(found.lower) is Fraction
            eg.verify(found.certificate)


@pytest.mark.parametrize(("ground", "expected"), [("l2", 5), ("l1", 7), ("linf", 4)])
def test_the_ground_norm(ground, expected):
    found = eg.w1(eg.Points([[0, 0]]), eg.Points([[3, 4]]), ground=ground)
    assert found.lower == found.upper == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [("dotmark32_a", "dotmark32_b", "19997779/102400000"), ("china64", "flower64", "25828846104521/65570285530140")],
)
@pytest.mark.parametrize("prefix", ["grid", "hist"])
def test_known_tv_of_real_tables(corpus, prefix, first, second, expected):
    found = eg.tv(*(f"{prefix}:{corpus}/histograms/{name}.csv" for name in (first, second)))
    assert found.lower == found.upper == Fraction(expected)


@pytest.mark.parametrize(("name", "w1", "tv"), [("clip", "5/24", "3/4"), ("sub_div", "1/3", "2/3")])
def test_known_values_of_onnx_files(corpus, name, w1, tv):
    law = eg.pushforward(corpus / "cases" / f"{name}.onnx", "0:1")
    assert (eg.w1(law, U).upper, eg.tv(law, U).upper) == (Fraction(w1), Fraction(tv))


@pytest.mark.parametrize(
    ("first", "second", "latent"),
    [
        ("density:exp(x*y)", "density:exp(x*y)", None),
        ("density:x*y", "density:3*y*x", None),
        (FOLD, FOLD, "normal"),
        (sawtooth(64, [(1, 1)], [0]), sawtooth(64, [(1, 1)], [0]), None),
        (eg.Histogram([[1, 2]]), eg.Histogram([[1, 2], [2, 4]], [[0, "1/3", 1], [0, 0.5, 1]]), None),
        (eg.Points([[0, 1], [0.5, 0], [0, 1]]), eg.Points([["1/2", 0], [9, 9], [0, 1]], [1, 0, 2]), None),
        (eg.Grid([[1, 3]]), eg.Points(np.array([[0.5, 0.75], [0.5, 0.25]]), [3, 1]), None),
        (affine([[0, -1], [1, 0]], [1, 0]), "uniform:2", None),
        (affine([[0], [0]], [1, 2]), eg.Points([[1, 2]]), None),
    ],
)
def test_equal_laws_are_at_zero(first, second, latent):
    for distance in (eg.w1, eg.tv):
        found = distance(first, second, latent=latent)
        assert found.upper == 0 and found.meets_gap
        eg.verify(found.certificate)


def test_one_object_on_both_sides():
    law = eg.pushforward(FOLD)
    certificate = eg.w1(law, law).certificate
    assert certificate["claims"][0]["of"] == ["first", "first"] and eg.verify(certificate)


def check_metric_properties(laws, gap, ground):
    w1, tv = [], []
    for a, b in combinations(laws, 2):
        there, back = eg.w1(a, b, gap=gap, ground=ground), eg.w1(b, a, gap=gap, ground=ground)
        assert there.lower <= back.upper and back.lower <= there.upper
        eg.verify(json.loads(json.dumps(back.certificate)))
        variation = eg.tv(a, b, gap=gap)
        assert variation.fact.enclosure == eg.tv(b, a, gap=gap).fact.enclosure
        sides = [max(p[1], q[1]) - min(p[0], q[0]) for p, q in zip(a.bounding_box(), b.bounding_box(), strict=True)]
        square = {"l2": sum(x * x for x in sides), "l1": sum(sides) ** 2, "linf": max(sides) ** 2}[ground]
        assert there.lower**2 <= square * variation.upper**2  # W1 ≤ diameter·TV
        w1.append(there)
        tv.append(variation)
    for sides in (w1, tv):
        assert all(side.lower <= sum(other.upper for other in sides) - side.upper for side in sides)


@given(st.tuples(line_laws, line_laws, line_laws))
def test_metric_properties_on_a_line(known):
    check_metric_properties([one.law for one in known], "1/100", "l2")


plane_laws = st.one_of(
    plane_points(),
    tables(least=0).map(eg.Grid),
    (plane_histograms() | sheets(2)).map(lambda known: known.law),
    networks(outputs=2).map(eg.pushforward),
    st.sampled_from(["density:1+x*y", "density:sin(pi*x)+y"]).map(eg.load),
)


@settings(max_examples=100)
@given(st.tuples(plane_laws, plane_laws, plane_laws), st.sampled_from(["l2", "l1", "linf"]))
def test_metric_properties_in_the_plane(laws, ground):
    check_metric_properties(laws, "1/2", ground)


def save(name, found):
    Path(name).write_text(json.dumps(found.to_json(str)))
    return name


def test_the_command_writes_a_certificate(cli):
    Path("a.csv").write_text("0.25\n0.75\n")
    run = cli("distance", "samples:a.csv", U, "-o", "c.json")
    assert run.status == 0 and "W1 (l2) is exactly 1/8 = 0.125" in run.out
    assert "exactly 1/8" in cli("verify", "c.json").out
    assert cli("distance", "samples:a.csv", U, "--metric", "tv", "--json").json["tv"] == {
        "lower": "1",
        "upper": "1",
        "value": 1,
    }


def test_the_noise_serves_both_networks_unless_a_second_is_given(cli):
    name = save("n.json", IDENTITY)
    for arguments, expected in [
        ((name, name, "--latent=-1:1"), "0"),
        ((name, name, "--latent=-1:1", "--latent-b", "0"), "1/2"),
        ((name, name, "--latent-b", "1:2"), "1"),
        ((U, name, "--latent", "2:3"), "2"),
    ]:
        assert cli("distance", *arguments, "--json").json == {
            "w1": {"lower": expected, "upper": expected, "value": float(Fraction(expected))},
            "certified": True,
        }


def test_a_missed_gap_prints_true_bounds_and_exits_3(cli):
    summed = save("n.json", eg.Network([([[1, 1, 1]], [0])]))
    run = cli("distance", summed, U, "--metric", "tv", "-o", "c.json")
    assert run.status == 3 and "between 0 and 1" in run.out and "--gap 1/100 was not reached" in run.err
    assert cli("verify", "c.json").status == 0


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ((U, "uniform:2"), "different dimensions: 1 and 2"),
        ((U, "uniform:2", "--metric", "tv"), "different dimensions: 1 and 2"),
        ((U, "a.csv"), "samples:a.csv"),
        ((U, "p.json"), "3 points but 2 weights"),
        ((U, U, "--gap", "0"), "gap must be positive"),
        ((U, U, "--gap", "1%"), "not a finite number"),
        ((U, U, "--ground", "l3"), "invalid choice"),
        ((U, U, "--latent", "0:1"), "no network here"),
        ((U, U, "--latent-b", "0:1"), "not a network"),
        ((U, U, "-o", "missing/c.json"), "does not exist"),
    ],
)
def test_bad_requests(cli, arguments, reason):
    Path("a.csv").write_text("1\n2\n")
    Path("p.json").write_text('{"kind": "points", "points": [0, 1, 2], "weights": [1, 2]}')
    run = cli("distance", *arguments)
    assert (run.status, run.out) == (2, "") and reason in run.err and run.err.count("\n") == 1


def test_python_refuses_an_unknown_norm():
    with pytest.raises(eg.BadInput, match="ground must be one of"):
        eg.w1(U, U, ground="euclidean")
