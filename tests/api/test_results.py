"""Results behave like numbers, have certificates, and show fractions only."""

import copy
import math
import operator
import pickle
from fractions import Fraction as F

import numpy as np
import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

import exactgen as eg
from exactgen.api import results
from exactgen.kernel.facts import derive
from exactgen.show.anatomy import census

P = eg.Points
FOLD = [([[1], [1]], [0, "-1/2"]), ([[2, -4]], [0])]
CLIP = [([[4], [4]], [-1, -2]), ([[1, -1]], [0])]


def test_an_exact_result_is_its_value():
    r = eg.w1(P([0]), P([1.5]))
    assert r == 1.5 == r == F(3, 2) and r == eg.w1(P([1]), P([2.5])) and r != 2 and r != "1.5" and r != math.nan
    assert (f"{r:.3f}", f"{r:.2e}", f"{r:>6.0%}", f"{r}") == ("1.500", "1.50e+00", "  150%", str(r))
    assert (round(r, 3), round(r), int(r), math.ceil(r), float(r)) == (1.5, 2, 1, 2, 1.5)
    assert r < 2 and r <= r < math.inf and max([r, r]) is r and sorted([2, r, 1]) == [1, r, 2] and {1.5: "a"}[r] == "a"
    assert np.float32(1) < r < np.int64(2) and r == np.float32(1.5) and np.array([r], dtype=float) == [1.5]
    assert r == pytest.approx(1.5000001) == r and pytest.approx(r) == 1.5000001 and r != pytest.approx(1.6)
    assert (r + 1, 1 - r, -r, abs(-r), r / 3, r**2, sum([r, r])) == (2.5, -0.5, -1.5, 1.5, 0.5, 2.25, 3)
    assert (type(r * 2), type(r * 2.0)) == (F, float) and math.isclose(r, 1.5) and r
    assert not eg.w1(P([0]), P([0]))
    assert f"{eg.w1(P([0]), P(['1/3'])):.25f}" == "0." + "3" * 25


def test_two_bounds_answer_only_what_they_decide():
    r = eg.w1(P([[0, 0]]), P([[1, 1]]))
    middle = (r.lower + r.upper) / 2
    assert not r.is_exact and 1.41 < r < 1.42 and r != 1 and r and max([r, r]) is r and len({r, copy.deepcopy(r)}) == 1
    assert f"{r:.5f}" == "1.41421" and round(r, 2) == 1.41 and [r] == pytest.approx([2**0.5])
    assert (r**2).lower < 2 < (r * r).upper
    for question in (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne):
        for sides in ((r, middle), (middle, r), (r, eg.w1(P([[1, 1]]), P([[2, 2]])))):
            with pytest.raises(eg.Undecided):
                question(*sides)
    for question in (lambda: f"{r:.60f}", lambda: round(r, 60), lambda: bool(r - middle), lambda: 1 / (r - middle)):
        with pytest.raises(eg.Undecided):
            question()


small = st.fractions(-3, 3, max_denominator=3)
inside = st.tuples(small, small, small).map(sorted)


@given(inside, inside, st.integers(-3, 3))
def test_no_answer_contradicts_a_value_within_the_bounds(one, other, power):
    names = ("add", "sub", "mul", "truediv", "lt", "le", "gt", "ge", "eq", "ne")
    for operation in (*(getattr(operator, name) for name in names), lambda a, _: a**power, lambda a, _: abs(a)):
        try:
            found = operation(eg.Bounds(*one[::2]), eg.Bounds(*other[::2]))
        except (eg.Undecided, ZeroDivisionError):
            continue
        truth = operation(one[1], other[1])
        assert found.lower <= truth <= found.upper if isinstance(found, eg.Bounds) else found == truth


def numbers_with_their_values():
    fold, law = eg.Network(FOLD), eg.pushforward(eg.Network(CLIP))
    table = eg.Histogram([[1, 0], [0, 1]], edges=[[0, 1, 2], [0, 2, 4]])
    points, sizes = P([[0, 0], [2, -4]], weights=[1, 3]), eg.network_class(fold)
    return [
        (law.mass(["1/2:1"]), "5/8"),
        (law.cdf(0), "1/4"),
        (law.mean()[0], "5/8"),
        (law.covariance()[0][0], "37/192"),
        (law.atoms()[1].mass, "1/2"),
        (eg.pushforward(eg.Network(CLIP, final="tanh")).atoms()[1].mass, "1/2"),
        (table.covariance()[0][0], "1/3"),
        (table.covariance()[0][1], "1/2"),
        (points.covariance()[1][0], "-3/2"),
        (eg.Grid([1, 1]).covariance()[0][0], "1/16"),
        (eg.Density("x").covariance()[0][0], "1/18"),
        (eg.expected_w1("uniform:1", 2), "11/48"),
        (sizes.kappa, "4"),
        (sizes.K, "5"),
        (fold.depth, "2"),
        (fold("1/3")[0], "2/3"),
    ]


def test_every_number_has_a_certificate_that_survives_pickling():
    for number, value in numbers_with_their_values():
        for own in (number, pickle.loads(pickle.dumps(number))):  # noqa: S301
            (claim,) = eg.verify(own.certificate).claims
            assert own == F(value) == claim.bounds


def test_a_difference_has_a_certificate():
    tent = eg.Network([([[1], [1], [1]], [0, "-1/2", -1]), ([[2, -4, 2]], [0])])
    found = eg.find_difference(eg.Network(FOLD), tent, on=(0, "3/2"))
    assert [claim.bounds for claim in eg.verify(found.certificate, about=tent).claims] == [-1, 0]
    assert eg.find_difference(tent, tent, on=None) is None


def test_a_fact_about_another_number_is_not_shown(monkeypatch):
    monkeypatch.setattr(results, "measured", lambda rule, law, **_: derive("mass", [law], {"box": [[None, None]]}))
    monkeypatch.setattr("exactgen.api.chances.found_fact", lambda rule, laws, _: results.measured(rule, *laws))
    with pytest.raises(eg.Rejected):
        eg.Histogram([1]).cdf("1/2")
    with pytest.raises(eg.Rejected):
        eg.Histogram([1]).mean()


def leaves(value, depth=0):
    if isinstance(value, dict | np.ndarray):
        value = list(value.values() if isinstance(value, dict) else value.flat)
    if isinstance(value, list | tuple):
        return [leaf for entry in value for leaf in leaves(entry, depth)]
    if depth < 3 and type(value).__module__.startswith("exactgen.") and not isinstance(value, F | int):
        names = [name for name in dir(value) if name[0] != "_" and name not in ("fact", "reading", "named")]
        return leaves([getattr(value, name) for name in names], depth + 1)
    return [value]


def test_users_see_fractions_only():
    law, outcome = eg.pushforward(eg.Network(CLIP)), eg.check("relu/thm-4.4", n=2, s=2)
    shown = [law, law.atoms(), law.density(), law.bounding_box(), eg.w1(P([0, "1/7"]), P(["1/3"])), outcome]
    found = leaves([*shown, eg.verify(outcome.certificate), eg.approximate("x^2/2", "1/8"), eg.catalogue()])
    assert any(type(leaf) is F for leaf in found) and not any(isinstance(leaf, mpq) for leaf in found)


@pytest.mark.parametrize(
    "found", [eg.Histogram([1, 2]), P(["1/3"]), eg.Grid([1]), eg.Density("x"), eg.Pushforward(eg.Network(FOLD))]
)
def test_a_law_keeps_its_kind(found):
    for again in (eg.load(found), pickle.loads(pickle.dumps(found))):  # noqa: S301
        assert type(again) is type(found) and isinstance(again, eg.Law) and again.fingerprint == found.fingerprint
        assert again.sample(2, seed=0).shape == (2, 1)


def test_attributes_build_the_same_object_again():
    network, points = eg.Network(FOLD), P(["1/3", "1/2"], [1, 2])
    assert eg.Network(network.layers).fingerprint == network.fingerprint
    assert P(points.coordinates, points.weights).fingerprint == points.fingerprint


@pytest.mark.parametrize(
    ("rows", "shapes", "atoms"),
    [
        ([[1, 0], [0, 1]], {"atom": 1, "segment": 2, "polygon": 1}, [0.25]),
        ([[1, 0], [2, 0]], {"atom": 2, "segment": 2}, [0.5]),
    ],
)
def test_the_pieces_of_a_wide_output(rows, shapes, atoms):
    law = eg.pushforward(eg.Network([([[1, 0], [0, 1]], [0, 0]), (rows * 3, [1] * 6)]), "-1:1")
    assert census(law.reading.found) == shapes
    assert [(list(at), mass) for at, mass in law.atoms()] == [([1] * 6, mass) for mass in atoms]


def test_the_means_of_a_wide_output_come_through_the_last_layer(monkeypatch):
    rng = np.random.default_rng(0)
    layers = [(rng.integers(-3, 4, (b, a)), rng.integers(-1, 2, b)) for a, b in ((2, 3), (3, 7))]
    law = eg.pushforward(eg.Network(layers), "-1:1")
    direct = law.mean()
    monkeypatch.setattr("exactgen.api.laws.MANY_REGIONS", 0)
    assert law.mean() == direct and law.mean()[6].certificate["steps"][0]["rule"] == "last-layer"
    squashed = eg.pushforward(eg.Network(layers, final="tanh"))
    for found, drawn in zip(squashed.mean(), squashed.sample(40_000, seed=0).mean(axis=0), strict=True):
        assert found.meets_gap and found.lower - 0.02 < drawn < found.upper + 0.02
    for other, axis in ((law, 7), (law, -1), (squashed, 0), (eg.Histogram([1]), 0)):
        with pytest.raises(eg.Rejected):
            derive("last-layer", [other.reading.found], {"axis": axis})
