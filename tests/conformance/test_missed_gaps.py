"""A reference that missed its gap passes no value."""

from fractions import Fraction
from types import SimpleNamespace

import pytest

import exactgen as eg
from exactgen.conformance import cases
from exactgen.conformance.grading import grade
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.testing import assert_agrees


def test_a_wide_distance_confirms_nothing():
    first, second = (eg.Network([([[1]], [mean])]) for mean in (0, 1))
    with pytest.raises(AssertionError):
        assert_agrees(0.99, eg.tv(first, second, latent="normal"))


@pytest.mark.parametrize(
    "truth",
    [Enclosure(Q(0), Q(1)), SimpleNamespace(lower=Fraction(499, 1000), upper=Fraction(501, 1000), meets_gap=False)],
)
def test_not_even_its_middle(truth):
    with pytest.raises(AssertionError, match="missed its gap"):
        assert_agrees(0.5, truth)


def test_narrow_bounds_pass():
    assert_agrees(0, Enclosure(Q(-1, 10**30), Q(1, 10**30)))
    assert_agrees(0.5, SimpleNamespace(lower="0.48", upper="0.52", meets_gap=True))


def test_conform_is_undecided(cli, monkeypatch):
    (case,) = cases.cases("tv", 1, 0)
    with pytest.raises(eg.Undecided):
        grade(case._replace(answer=[Enclosure(Q(0), Q(1))]), b'{"answer": 0.5}', Q(1, 10**9))
    monkeypatch.setattr(cases, "tv", lambda *_, **__: SimpleNamespace(lower=0, upper=1, meets_gap=False))
    assert cli("conform", "tv", "--write", "cases.jsonl").status == 3


@pytest.mark.parametrize(("gap", "status"), [("1e-40", 3), ("1/2", 0)])
def test_certify_says_by_its_status_whether_the_gap_was_met(cli, gap, status):
    eg.Network([([[1]], [0])], final="tanh").save("net.json")
    run = cli("certify", "uniform:1", "--network", "net.json", "--gap", gap, "-o", "c.json", "--json")
    lower, upper = (Fraction(run.json["w1"][end]) for end in ("lower", "upper"))
    assert run.status == status == 3 * (upper - lower > Fraction(gap) * upper)
    assert cli("verify", "c.json").status == 0
