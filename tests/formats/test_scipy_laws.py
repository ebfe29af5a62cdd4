from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import exactgen as eg

BINS = np.histogram([0.5, 2], [0, 1, 3])


def test_known_distances():
    assert eg.w1(stats.uniform(0, 2), eg.Points([1])) == Fraction(1, 2)
    assert float(eg.w1(stats.norm(), eg.Points([0]))) == pytest.approx((2 / np.pi) ** 0.5, abs=1e-15)
    assert eg.tv(stats.binom(2, 0.5), eg.Points([0, 1])) == Fraction(1, 4)
    assert eg.w1(stats.rv_histogram(BINS, density=False), eg.Points([0])) == Fraction(5, 4)


@pytest.mark.parametrize(
    "frozen",
    [
        stats.bernoulli(0.3, loc=2),
        stats.binom(n=7, p=0.1),
        stats.binom(3, 1),
        stats.betabinom(5, 0.5, 2),
        stats.hypergeom(10, 7, 6, -3),
        stats.nhypergeom(9, 4, 2),
        stats.nchypergeom_fisher(10, 4, 5, 2.5),
        stats.randint(-2, 3),
        stats.zipfian(2, 5),
        stats.rv_discrete(values=([1, 4], [0.25, 0.75])),
        stats.rv_discrete(values=([1, 4], [0.25, 0.75]))(loc=1),
        stats.rv_histogram(BINS, density=True)(1, 2),
        stats.uniform(scale=3, loc=1),
        stats.norm,
    ],
)
def test_the_distribution_function_is_scipys(frozen):
    law = eg.load(frozen)
    for x in range(-3, 8):
        assert float(law.cdf(x)) == pytest.approx(frozen.cdf(x), abs=1e-12)


@pytest.mark.skipif(not hasattr(stats, "Mixture"), reason="needs SciPy's newer distribution objects")
def test_the_newer_objects():
    new = stats.Mixture(
        [stats.Normal(), stats.Normal(mu=1, sigma=2), stats.Uniform(a=1, b=3)], weights=[0.25, 0.25, 0.5]
    )
    assert float(eg.load(new).cdf(1.5)) == pytest.approx(new.cdf(1.5))
    with pytest.raises(eg.BadInput, match="not among"):
        eg.load(2 * stats.Normal())


class Impostor(type(stats.norm)):
    def _cdf(self, x):
        return stats.norm.cdf(x - 1)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (stats.cauchy(), "cauchy is not among"),
        (stats.poisson(3), "poisson is not among"),
        (stats.dirichlet([1, 2]), "dirichlet is not among"),
        (Impostor(name="norm")(), "subclass Impostor"),
        (type(stats.norm)(a=0, name="norm")(), "support of its own"),
        (stats.norm([0, 1]), "array of laws"),
        (stats.norm(0, -1), "positive scale"),
        (stats.norm(np.nan), "not a finite number"),
        (stats.gamma, r"gamma\(a\)"),
        (stats.gamma(0), "positive a"),
        (stats.binom(2.5, 0.5), "whole number"),
        (stats.binom(2, 1.5), "from 0 to 1"),
        (stats.binom(10**6, 0.3), "exact masses"),
        (stats.zipfian(1.5, 4), "irrational"),
    ],
)
def test_refusals(source, words):
    with pytest.raises(eg.BadInput, match=words):
        eg.load(source)
