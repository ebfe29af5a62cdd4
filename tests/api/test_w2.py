"""W2 between laws of every kind, against closed forms and numerical integrals of quantile functions."""

import json
from fractions import Fraction
from math import exp, pi, sqrt

import numpy as np
import pytest
from scipy import integrate, linalg, stats

import exactgen as eg
from exactgen.cli.main import main
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.laws.family import Family

SUM = eg.Network([([[1, 1]], [0])])
TILES = eg.Histogram([[1, 2], [0, 4]])
ON_A_LINE = {
    "uniform": ("uniform:1", lambda u: u),
    "bars": (eg.Histogram([1, 0, 3], edges=[[0, 1, 2, 4]]), lambda u: 4 * u if u < 0.25 else 2 + (u - 0.25) * 8 / 3),
    "points": (eg.Points([3, -1, 0, 3], weights=[1, 1, 0, 2]), lambda u: -1 if u < 0.25 else 3),
    "rising": (eg.Density("x"), sqrt),
    "falling": (eg.Density("1 - x"), lambda u: 1 - sqrt(1 - u)),
    "tilted": (eg.Density("1 + x"), lambda u: sqrt(1 + 3 * u) - 1),
    "tent": (SUM, lambda u: sqrt(2 * u) if u < 0.5 else 2 - sqrt(2 - 2 * u)),
}
NEAR_A_LINE = {
    "normal": (eg.Normal([1], sd=2), lambda u: 1 + 2 * stats.norm.ppf(u)),
    "exponential": (Family("exponential", []), lambda u: -np.log1p(-u)),
    "formula": (eg.Density("exp(x)"), lambda u: np.log1p(u * (exp(1) - 1))),
    "tanh": (eg.pushforward(eg.Network([([[1]], [0])], final="tanh"), "normal"), lambda u: np.tanh(stats.norm.ppf(u))),
    "relu": (eg.pushforward(eg.Network([([[1]], [0]), ([[1]], [0])]), "normal"), lambda u: max(stats.norm.ppf(u), 0)),
    "mixture": (eg.Mixture([eg.Points([-1]), eg.Density("x^2")]), lambda u: -1 if u < 0.5 else (2 * u - 1) ** (1 / 3)),
}


def by_quantiles(f, g):
    return sqrt(integrate.quad(lambda u: (f(u) - g(u)) ** 2, 0, 1, points=[0.25, 0.5], epsabs=1e-10, epsrel=1e-10)[0])


def assert_holds(result, value, slack=1e-7):
    assert result.meets_gap
    assert result.lower - slack <= value <= result.upper + slack
    assert result.squared.lower - slack <= value**2 <= result.squared.upper + slack
    assert eg.verify(json.loads(json.dumps(result.certificate))).claims[0].bounds.upper == result.upper


@pytest.mark.parametrize(("one", "other"), [(a, b) for a in ON_A_LINE for b in ON_A_LINE if a < b])
def test_laws_on_a_line(one, other):
    (first, f), (second, g) = ON_A_LINE[one], ON_A_LINE[other]
    assert_holds(eg.w2(first, second, gap=1e-20), by_quantiles(f, g))


def test_rational_squares_are_exact():
    assert eg.w2("uniform:1", eg.Points(["1/2"])).squared == Fraction(1, 12)
    assert eg.w2(eg.Density("x"), eg.Histogram([1, 1, 1])).squared == Fraction(1, 30)
    assert eg.w2(SUM, eg.Network([([[2, 2]], [1])])).squared == Fraction(25, 6)
    assert eg.w2(eg.Normal([0], sd=1), eg.Normal([3], sd=5)) == 5
    assert eg.w2("uniform:2", eg.Histogram([[1, 1]])) == 0


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *((name, "points") for name in NEAR_A_LINE),
        ("normal", "exponential"),
        ("tent", "normal"),
        ("formula", "exponential"),
    ],
)
def test_other_laws_on_a_line(one, other):
    (first, f), (second, g) = ((ON_A_LINE | NEAR_A_LINE)[name] for name in (one, other))
    assert_holds(eg.w2(first, second), by_quantiles(f, g))
    assert eg.w2(second, first, gap=0.1).meets_gap


def test_a_deep_sawtooth_on_a_line():
    fold = ([[2, -4, 0], [2, -4, 0], [0, 0, 1]], [0, "-1/2", 0])
    stairs = eg.Network([([[1], [1], [1]], [0, "-1/2", 0]), *[fold] * 24, ([[2, -4, 1]], [0])])
    assert_holds(eg.w2(stairs, "uniform:1"), by_quantiles(ON_A_LINE["tent"][1], lambda u: u), 1e-6)


def test_two_normal_laws():
    a, b = np.array([[2, 1], [1, 2]]), np.array([[1, -0.5], [-0.5, 3]])
    value = sqrt(1 + np.trace(a + b - 2 * linalg.sqrtm(linalg.sqrtm(a) @ b @ linalg.sqrtm(a))))
    assert_holds(eg.w2(eg.Normal([0, 0], covariance=a), eg.Normal([1, 0], covariance=b), gap=1e-9), value)


BARS, FLAT = ON_A_LINE["bars"], ON_A_LINE["uniform"]
PRODUCT = eg.Histogram([[1], [0], [3]], edges=[[0, 1, 2, 4], [0, 1]])
STRETCH = eg.Network([([[2, 0], [0, "1/2"]], [0, 0])])
NOISE = sqrt(4 / 3 - 1 / sqrt(pi))  # from the standard normal law to U[0, 1]


@pytest.mark.parametrize(
    ("first", "second", "value"),
    [
        (PRODUCT, "uniform:2", by_quantiles(BARS[1], FLAT[1])),
        (eg.Histogram(np.ones((90, 70), dtype=int)), STRETCH, sqrt(1 / 3 + 1 / 12)),
        ("uniform:2", eg.Grid(np.ones((2, 2), dtype=int)), sqrt(1 / 24)),
        (eg.Network([([[1], [0]], [0, "1/2"])]), "uniform:2", sqrt(1 / 12)),
        (eg.Density("x*y"), "uniform:2", sqrt(1 / 15)),
        (eg.Density("x", box=[[0, 2], [0, 1]]), "uniform:2", sqrt(11 / 15)),
        (eg.Normal([0, 0], sd=1), "uniform:2", sqrt(2) * NOISE),
        (eg.Normal([0, 0], covariance=[[2, 1], [1, 2]]), eg.Points([[9, 9], [-9, -9]]), sqrt(166 - 36 * sqrt(3 / pi))),
        (eg.pushforward(eg.Network([([[1], [0]], [0, 0])]), "normal"), "uniform:2", sqrt(NOISE**2 + 1 / 3)),
        (
            eg.Mixture([eg.Normal([9, 0], sd=1), eg.Points([[0, 0]])], [1, 3]),
            eg.Points([[9, 4], [0, 0]], [1, 3]),
            sqrt(4.5),
        ),
        (eg.pushforward(STRETCH, "normal"), eg.Normal([0, 1], sd=1), 1.5),
        (eg.pushforward(eg.Network([([[1, 1, 1], [0, 0, 0]], [0, 0])]), "normal"), eg.Points([[0, 1]]), 2),
    ],
)
def test_laws_in_the_plane(first, second, value):
    assert_holds(eg.w2(first, second, gap="1/8"), value, 1e-4)


def test_a_law_without_a_second_moment_is_refused():
    for law in (heavy := Family("t", [Q(2)]), eg.Mixture([heavy, eg.Points([0])])):
        with pytest.raises(eg.BadInput, match=r"second moment, and the Student's t law"):
            eg.w2("uniform:1", law)


def test_a_deep_generator():
    """A sweep across strips of width δ is within δ/√6."""
    lower, upper = eg.certify("uniform:2", s=40, metric="w2").bounds("w2")
    assert upper * 2**40 == pytest.approx(1 / sqrt(6), rel=1e-5)
    assert lower > upper / 2
    assert eg.w2(eg.build("uniform:2", s=40), "uniform:2").upper == pytest.approx(upper)


@pytest.mark.parametrize(
    ("target", "eps"), [(TILES, 1e-9), (eg.Histogram([1, 0, 3]), 1e-6), (eg.Density("1 + x*y"), 1e-2)]
)
def test_a_generator_reaches_eps(target, eps):
    certificate = eg.certify(target, eps=eps, metric="w2")
    assert eg.verify(json.loads(json.dumps(certificate))).claims[0].bounds.upper <= eps


def test_a_folded_curve_far_from_the_other_law():
    assert_holds(eg.w2(eg.build("uniform:2", s=11), eg.Points([[0, 0]])), sqrt(2 / 3), 1e-3)


def test_sweeps_agree_with_pieces():
    lower, upper = eg.certify(TILES, s=1, metric="w2").bounds("w2")
    found = eg.w2(eg.build(TILES, s=1), TILES, gap="1/20")
    assert lower <= found.lower <= found.upper <= upper


def test_certify_on_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["certify", "uniform:2", "--s", "3", "--metric", "w2", "--json", "--save-network", "n.json"]) == 0
    built = json.loads(capsys.readouterr().out)
    assert built["w2_squared"]["value"] <= 1 / 384
    assert "w1" not in built
    assert (
        main(["certify", "uniform:2", "--network", "n.json", "--metric", "w2", "--gap", "1/2", "--plot", "p.png"]) == 0
    )
    assert "Certified: W2 from" in capsys.readouterr().out
