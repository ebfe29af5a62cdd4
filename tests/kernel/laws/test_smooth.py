"""Normal noise and a final tanh or sigmoid, against closed forms and quadrature in mpmath."""

import copy
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from scipy.special import ndtri

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.laws.averages import means
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.noise import BEYOND_ROOT, REACH
from exactgen.kernel.networks.polylines import read_polyline
from exactgen.kernel.networks.squashing import Squash
from exactgen.kernel.records import Record
from exactgen.search import standins as chosen
from exactgen.search.claims import measured

import inner as eg
from oracles.polygons import float_outputs

IDENTITY, SUM = [([[1]], [0])], [([[1, 1]], [0])]
RELU = IDENTITY * 2
BENT = [([[1, -2, 1], [1, 1, 0], [-1, "1/2", 2]], [0, "1/4", "1/3"]), ([[1, -1, 2], [-3, 1, 0]], ["-1/2", 1])]


@pytest.fixture(autouse=True)
def fifty_digits():
    with mp.workdps(50):
        yield


def holds(enclosure, value, width=1e-14):
    low, high = (mp.mpf(int(end.numerator)) / int(end.denominator) for end in (enclosure.lower, enclosure.upper))
    return low - mp.mpf(10) ** -45 <= value <= high + mp.mpf(10) ** -45 and high - low <= width


def squashed(layers, function, scale, shift):
    return Network(eg.Network(layers).layers, Squash(function, tuple(map(Q, scale)), tuple(map(Q, shift))))


def near_tanh(pieces):
    return read_polyline(Record({"tanh": chosen.near_tanh(pieces)}, "witness"), "tanh")


def near_quantile(pieces):
    return read_polyline(Record({"quantile": chosen.near_quantile(pieces)}, "witness"), "quantile")


def on_polyline(polyline, x):
    knots, bends = np.array(polyline.line.knots, float), np.array(polyline.line.bends(), float)
    return float(polyline.line.values[0]) + np.maximum(x[:, None] - knots, 0) @ bends


@pytest.mark.parametrize("pieces", [2, 3, 7, 40])
def test_the_charged_errors_are_true_and_not_wasteful(pieces):
    x = np.linspace(-12, 12, 50001)
    found = np.abs(on_polyline(near_tanh(pieces), x) - np.tanh(x)).max()
    assert found <= float(near_tanh(pieces).error) <= 1.2 * found
    u = (np.arange(100000) + 0.5) / 100000
    found = np.abs(on_polyline(near_quantile(pieces), 2 * u - 1) - ndtri(u)).mean()
    assert found <= float(near_quantile(pieces).error) <= 1.5 * found


def test_the_box_holds_the_stand_in_and_nearly_all_normal_noise():
    assert 4 * mp.ncdf(-REACH) < float(BEYOND_ROOT) ** 2
    assert -near_quantile(1024).line.values[0] < REACH


def test_relu_of_a_normal():
    law = eg.pushforward(eg.Network(RELU), "normal(1;2)")
    mean = mp.ncdf(0.5) + 2 * mp.npdf(0.5)
    assert holds(law.mean()[0], mean)
    assert holds(law.covariance()[0][0], 5 * mp.ncdf(0.5) + 2 * mp.npdf(0.5) - mean**2)
    assert holds(law.mass([(0, 3)]), mp.ncdf(1))
    assert holds(law.mass([(35, None)]), mp.ncdf(-17))
    ((at,), mass), *others = law.atoms()
    assert (at.lower, at.upper, others) == (0, 0, [])
    assert holds(mass, mp.ncdf(-0.5))


def test_a_bend_beyond_the_box_is_charged():
    law = eg.pushforward(eg.Network([([[1]], [-17]), ([[10**70]], [0])]), "normal")
    assert holds(law.mean()[0], 10**70 * (mp.npdf(17) - 17 * mp.ncdf(-17)), mp.inf)
    near = chosen.replaced(law, 8, 8)
    assert means(near.law)[0].upper == 0
    assert near.distance("l2") > 10**4  # the true mean is about 2·10^4


@pytest.mark.parametrize(
    ("latent", "cdf", "mean", "variance"),
    [
        ("normal(1;3),normal(0;4)", lambda: mp.ncdf(-0.5 / mp.mpf(5)), 1, 25),
        ("normal,0:2", lambda: mp.quad(lambda u: mp.ncdf(0.5 - u), [0, 2]) / 2, 1, Fraction(4, 3)),
        ("0:2,normal", lambda: mp.quad(lambda u: mp.ncdf(0.5 - u), [0, 2]) / 2, 1, Fraction(4, 3)),
    ],
)
def test_sums_with_a_normal(latent, cdf, mean, variance):
    law = eg.pushforward(eg.Network(SUM), latent)
    assert holds(law.cdf("1/2"), cdf())
    assert holds(law.mean()[0], mean)
    assert holds(law.covariance()[0][0], mp.mpf(variance.numerator) / variance.denominator, 1e-12)


@pytest.mark.parametrize(("function", "inverse"), [("tanh", mp.atanh), ("sigmoid", lambda y: mp.log(y / (1 - y)))])
@pytest.mark.parametrize("scale", [2, -2])
def test_boxes_are_pulled_back(function, inverse, scale):
    law = eg.pushforward(squashed(IDENTITY, function, [scale], [1]), "-3:5")
    below = (inverse(mp.mpf(1) / 4) + 3) / 8
    assert holds(law.cdf(1 + Fraction(scale, 4)), below if scale > 0 else 1 - below, 1e-28)
    for box, mass in [((None, 3), 1), ((3, None), 0), ((-1, 3), 1), ((-9, -1), 0)]:
        assert holds(law.mass([box]), mass, 0)


def test_an_atom_on_the_edge_of_a_box_is_counted_exactly():
    law = eg.pushforward(eg.Network(RELU, final="sigmoid"), "-1:3")
    assert holds(law.mass(["1/2"]), 0.25, 0)
    assert holds(law.cdf(Fraction(1, 2) - Fraction(1, 10**20)), 0, 0)
    assert holds(law.cdf(Fraction(1, 2) - Fraction(1, 10**6)), 0, 0.26)


def test_means_after_a_squash():
    law = eg.pushforward(squashed(SUM, "sigmoid", [-3], [1]), "-2:1,0:2")
    softplus = [lambda x, shift=shift: mp.log1p(mp.exp(x + shift)) for shift in (2, 0)]
    assert holds(law.mean()[0], 1 - mp.quad(lambda x: softplus[0](x) - softplus[1](x), [-2, 1]) / 2)
    assert holds(eg.pushforward(eg.Network(RELU, final="tanh"), "-1:1").mean()[0], mp.log(mp.cosh(1)) / 2)
    nearly_flat = eg.Network([([["1e-60", "3e-60"]], [1])], final="tanh")
    assert holds(eg.pushforward(nearly_flat).mean()[0], mp.tanh(1))


def test_a_squash_after_many_folds():
    law = eg.pushforward(folded_tanh())
    assert holds(law.mean()[0], mp.log(mp.cosh(1)), 1e-4)
    assert holds(law.cdf("1/2"), mp.atanh(0.5), 1e-28)
    assert law.sample(2000, seed=0).mean() == pytest.approx(np.log(np.cosh(1)), abs=0.02)


def folded_tanh():
    fold = ([[2, -4], [2, -4]], [0, "-1/2"])
    return eg.Network([([[1], [1]], [0, "-1/2"]), *[fold] * 99, ([[2, -4]], [0])], final="tanh")


@pytest.mark.parametrize("latent", ["normal(1;1/2),1/3,-1:1", "1/5,normal,normal(-1;2)", "-1:1,0:1,2"])
def test_the_stand_in_is_as_near_as_it_is_charged(latent):
    law = eg.pushforward(squashed(BENT, "sigmoid", [2, -1], [0, 1]), latent)
    near, u = chosen.replaced(law, 5, 4), np.random.default_rng(0).random((20000, 3))
    columns = [
        np.interp(column, [0, 1], np.array(noise, float))
        if isinstance(noise, tuple)
        else float(noise.mean) + float(noise.deviation) * ndtri(column)
        for noise, column in zip(law.latent, u.T, strict=True)
    ]
    true = float_outputs(law.network.to_json(str), np.column_stack(columns))
    low, high = np.array(near.law.box, float).T
    coupled = u[:, list(law.free)] if law.has_normal_noise else u
    gaps = true - float_outputs(near.law.network.to_json(str), low + (high - low) * coupled)
    for ground, order in [("l1", 1), ("l2", 2), ("linf", np.inf)]:
        assert 0.01 < np.linalg.norm(gaps, order, axis=1).mean() / float(near.distance(ground)) < 1


@pytest.mark.parametrize("final", [None, "tanh"])
def test_enclosures_hold_what_quadrature_finds(final, monkeypatch):
    monkeypatch.setattr("exactgen.search.standins.PIECES_IN_A_PLANE", 12)
    network, latent = eg.Network(BENT, final=final), "normal(1/2;1/3),1/3,-1:1"
    law, floats = eg.pushforward(network, latent), eg.float_pushforward(network, latent)
    found = [measured("mean", law, axis=axis).enclosure for axis in (0, 1)]
    found += [*(measured("covariance", law, axes=[0, axis]).enclosure for axis in (0, 1)), law.cdf([0.5, 0.25])]
    for enclosure, value in zip(found, [*floats.mean(), *floats.covariance()[0], floats.cdf([0.5, 0.25])], strict=True):
        assert float(enclosure.lower) - 1e-7 <= value <= float(enclosure.upper) + 1e-7
        assert enclosure.upper - enclosure.lower < (0.3 if final else 1e-12)


def test_w1_from_a_normal_to_a_point():
    result = eg.w1(eg.Points([1]), eg.Network([([[3]], [0])]), latent="normal(1/3;2)", gap="1/1000")
    assert holds(result, 6 * mp.sqrt(2 / mp.pi), 0.005)
    eg.verify(result.certificate)


def test_w1_between_two_smooth_laws():
    first, second = (eg.Network(IDENTITY, final=final) for final in ("tanh", "sigmoid"))
    result = eg.w1(first, second, latent="-1:0")
    assert holds(result, mp.quad(lambda x: 1 / (1 + mp.exp(-x)) - mp.tanh(x), [-1, 0]), 0.0082)
    eg.verify(result.certificate)


@pytest.fixture(scope="module")
def certificate():
    return eg.w1(eg.Network(IDENTITY, final="tanh"), "uniform:1", latent="normal").certificate


def nudged(claim, end, by):
    claim[end] = str(Fraction(claim[end]) + by)


def network_of(certificate):
    return certificate["objects"]["first-network"]


def witness_of(certificate):
    return next(step for step in certificate["steps"] if step["rule"] == "stand-in")


FORGERIES = [
    (lambda c: nudged(c["claims"][0], "upper", -Fraction(1, 10**6)), "upper bound is not proved"),
    (lambda c: nudged(c["claims"][0], "lower", Fraction(1, 10**6)), "lower bound is not proved"),
    (lambda c: witness_of(c).update(quantile=chosen.near_quantile(2)), "not the stand-in"),
    (lambda c: witness_of(c).update(tanh=chosen.near_tanh(2)), "not the stand-in"),
    (lambda c: witness_of(c)["tanh"].update(steps=1), "bound is not proved"),
    (lambda c: witness_of(c)["tanh"].update(steps=10**9), "integer from 1"),
    (lambda c: witness_of(c).pop("quantile"), "not the stand-in"),
    (lambda c: witness_of(c)["of"].reverse(), "not the stand-in"),
    (lambda c: witness_of(c).update(error="0"), "unknown field"),
    (lambda c: network_of(c).pop("squash"), "not the stand-in"),
    (lambda c: network_of(c)["squash"].update(function="sigmoid"), "not the stand-in"),
    (lambda c: network_of(c)["squash"].update(function="exp"), "unknown function"),
    (lambda c: network_of(c)["squash"].update(scale=["0"]), "non-zero scale"),
    (lambda c: network_of(c)["squash"].update(scale=["1", "1"], shift=["0", "0"]), "its tanh has 2"),
    (lambda c: network_of(c).update(rounded="by hand"), "unknown rounded"),
    (lambda c: network_of(c).update(rounded="float32") or network_of(c)["layers"][0].update(bias=["1/3"]), "marked"),
    (lambda c: c["objects"]["first"]["latent"][0].update(deviation="0"), "positive deviation"),
    (lambda c: c["objects"]["first"].update(latent=[["1", "0"]]), "low to high"),
]


@pytest.mark.parametrize(("forge", "reason"), FORGERIES)
def test_forgeries(certificate, forge, reason):
    forged = copy.deepcopy(certificate)
    forge(forged)
    with pytest.raises(eg.Rejected, match=reason):
        eg.verify(forged)
