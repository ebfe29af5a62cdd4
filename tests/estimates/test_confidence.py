"""Bounds from samples, against values that are known in closed form or certified."""

import copy
import json
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import exactgen as eg
from exactgen.api.objects import public
from exactgen.cli.main import main
from exactgen.estimates.confidence import rounds
from exactgen.estimates.confidence.inequalities import Averages, chance_at_least, chance_at_most
from exactgen.estimates.confidence.samplers import SMOOTH_SLOPE, Box, sampler
from exactgen.estimates.confidence.wasserstein import mean_lengths
from exactgen.estimates.forward import float_layer, through
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.laws.family import Family
from exactgen.kernel.networks.network import ACTIVATIONS

LOOSE = {"confidence": 0.999, "seed": 1, "gap": "1/5"}
ORDERS = {"l1": 1, "l2": 2, "linf": np.inf}


@pytest.fixture(autouse=True)
def small_rounds(monkeypatch):
    monkeypatch.setattr(rounds, "MOST", 1 << 16)


def affine(matrix, bias):
    return eg.Network([(matrix, bias)])


def family(name, *shapes):
    return public(Family(name, list(map(Q, shapes))))


def holds(found, value):
    return found.lower <= value <= found.upper


@pytest.mark.parametrize(("ground", "value"), [("l2", 5), ("l1", 7), ("linf", 4)])
def test_a_shift_of_a_law_with_many_inputs_is_its_length(ground, value):
    matrix = np.random.default_rng(0).normal(size=(2, 12)) / 4
    found = eg.w1(affine(matrix, [0, 0]), affine(matrix, [3, 4]), latent="normal", ground=ground, **LOOSE)
    assert holds(found, value)
    assert found.meets_gap
    assert found.upper - found.lower <= found.upper / 5


def test_bounds_hold_as_often_as_they_say():
    """W1 between N(0, 1) and N(0, 4) is E|Z|."""
    pair, value = (affine([[0.5] * 4], [0]), affine([[1] * 4], [0])), math.sqrt(2 / math.pi)
    runs = [eg.w1(*pair, latent="normal", confidence=0.9, seed=seed, gap=1) for seed in range(20)]
    assert sum(holds(run, value) for run in runs) >= 18
    assert len({run.upper for run in runs}) > 10
    assert all(run.upper - run.lower < value for run in runs)


@pytest.mark.parametrize(
    "pair",
    [
        (eg.Histogram([[1, 2], [3, 40]]), eg.Points([[0, 0], [1, 0]], weights=[1, 3])),
        ("density:x", eg.Points([0])),
        (eg.Points([1e-200, 3e-200]), eg.Points([9e-200])),
        (eg.Points([1e200, 3e200]), eg.Points([-1e200])),
        (eg.Points([[1, 2]]), eg.Points([[4, 6]])),
    ],
)
def test_bounds_meet_the_certified_ones(pair):
    found, certified = eg.w1(*pair, **LOOSE), eg.w1(*pair, gap="1/20")
    assert found.lower <= certified.upper
    assert certified.lower <= found.upper
    assert found.meets_gap


def test_a_law_that_floats_would_collapse_is_sampled_from_its_pieces():
    tooth = [([[1], [1]], [0, "-1/2"]), *[([[2, -4], [2, -4]], [0, "-1/2"])] * 80, ([[2, -4]], [0])]
    assert holds(eg.w1(eg.Network(tooth), eg.Points([0]), **LOOSE), Fraction(1, 2))


def test_float_error_is_charged():
    """In floats the output is always 0; in truth it is the noise."""
    law = eg.Pushforward(eg.Network([([[1]], [10**30]), ([[1]], [-(10**30)])]), "normal")
    assert holds(eg.w1(law, eg.Points([0]), **LOOSE), math.sqrt(2 / math.pi))
    assert holds(law.cdf(-1, **LOOSE), stats.norm.cdf(-1))
    assert holds(law.probability("y > 1", **LOOSE), stats.norm.sf(1))


def test_a_far_tail_that_no_sample_meets_is_charged():
    law = eg.Pushforward(eg.Network([([[1]], [-6]), ([[10**10]], [0])]), "normal")
    mean = 1e10 * (stats.norm.pdf(6) - 6 * stats.norm.sf(6))
    assert mean > 1
    assert holds(eg.w1(law, eg.Points([0]), **LOOSE), mean)
    assert holds(law.mean(**LOOSE)[0], mean)
    assert holds(eg.w1(eg.Points([0, 10**12], weights=[10**12 - 1, 1]), eg.Points([0]), **LOOSE), 1)


@pytest.mark.parametrize("edge", [0.5, 2, 4])
def test_the_excess_over_a_box_is_nearly_that_of_a_normal_tail(edge):
    law = sampler(eg.Pushforward(affine([[3]], [0]), "normal").reading.found)
    excess = law.excess(Box(np.array([-np.inf]), np.array([3.0 * edge])), stats.norm.sf(edge))
    true = 3 * (stats.norm.pdf(edge) - edge * stats.norm.sf(edge))
    assert true <= excess <= (1 + 2 / edge**2) * true


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_every_activation_is_as_tame_as_is_assumed(name):
    law = eg.Network([([[1]], [0]), ([[1]], [0])], activation=name).reading.found
    x = np.linspace(-8, 8, 4001)
    y = through(list(map(float_layer, law.affine_maps)), x[:, None], law)[:, 0]
    assert (abs(np.diff(y) / np.diff(x)) <= SMOOTH_SLOPE).all()
    assert (abs(y) <= abs(x) + 0.5).all()


def test_a_smooth_network():
    law = eg.Pushforward(eg.Network([([[0.5] * 4], [0]), ([[1]], [0])], activation="gelu"), "normal")
    assert holds(mean := law.mean(**LOOSE)[0], 1 / (2 * math.sqrt(math.pi)))  # E Z·Φ(Z)
    assert mean.meets_gap


@pytest.mark.parametrize(
    ("law", "value"),
    [
        (eg.Normal([0, 0], sd=2), math.sqrt(2 * math.pi)),
        (eg.Normal([0, 0], covariance=[[1, "0.999999999"], ["0.999999999", 1]]), 2 / math.sqrt(math.pi)),
        (family("t", 5), 4 * math.sqrt(5) / (3 * math.pi)),
        (family("lognormal", "1/2"), math.exp(1 / 8)),
        (
            eg.Mixture([family("exponential"), eg.Points([-3]), eg.Pushforward(affine([[1]], [0]), "4:6")], [2, 1, 1]),
            2.5,
        ),
        (eg.Mixture([eg.Normal([0], sd=1), eg.Normal([10**13], sd=1)], [10**12, 1]), 10 + math.sqrt(2 / math.pi)),
    ],
)
def test_the_distance_from_a_target_to_the_origin_is_its_mean_length(law, value):
    found = eg.w1(law, eg.Points([[0] * law.dimension]), **LOOSE | {"gap": "1/2"})
    assert holds(found, value)
    assert found.meets_gap == (value < 10)


def test_a_law_without_a_mean_has_chances_alone():
    law = family("t", 1)
    assert holds(law.cdf(1, **LOOSE), 0.75)
    with pytest.raises(eg.BadInput, match="no mean"):
        eg.w1(law, "uniform:1", **LOOSE)


@pytest.mark.parametrize(
    ("condition", "chance"),
    [
        ("y1**2 + y2**2 < 1", 1 - math.exp(-1 / 2)),
        ("y1 > 0 and y2 > y1", 1 / 8),
        ("not max(y1, y2) <= 0", 3 / 4),
    ],
)
def test_events(condition, chance):
    law = eg.Pushforward(affine([[0.5] * 4, [0.5, -0.5] * 2], [0, 0]), "normal")
    assert holds(found := law.probability(condition, **LOOSE), chance)
    assert found.meets_gap


def test_masses_and_means():
    law = eg.Pushforward(eg.Network([([[0.5] * 4], [0]), ([[1]], [0])]), "normal")
    assert holds(mass := law.mass([(1, 2)], **LOOSE), stats.norm.cdf(2) - stats.norm.cdf(1))
    assert holds(mean := law.mean(**LOOSE)[0], 1 / math.sqrt(2 * math.pi))
    assert mass.meets_gap
    assert mean.meets_gap
    assert holds(atom := law.mass([0], **LOOSE), 0.5)
    assert not atom.meets_gap  # floats cannot tell an atom on the edge from mass beside it


@pytest.mark.parametrize("chance", [0.001, 0.03, 0.5, 0.97])
def test_bounds_on_a_chance_fail_no_more_often_than_their_risk(chance):
    masses = stats.binom.pmf(range(101), 100, chance)
    assert sum(mass for hits, mass in enumerate(masses) if chance_at_least(hits, 100, 0.05) > chance) <= 0.05
    assert sum(mass for hits, mass in enumerate(masses) if chance_at_most(hits, 100, 0.05) < chance) <= 0.05


@pytest.mark.parametrize("chance", [0.002, 0.02, 0.5])
def test_the_margin_of_a_mean_fails_no_more_often_than_its_risk(chance):
    failures = 0
    for hits, mass in enumerate(stats.binom.pmf(range(201), 200, chance)):
        (averages := Averages()).add(np.repeat([1.0, -1.0], [hits, 200 - hits]))
        failures += mass * (averages.mean + averages.margin(0.05) < 2 * chance - 1)
    assert failures <= 0.05


@pytest.mark.parametrize("ground", ORDERS)
def test_two_moments_bound_a_mean_length(ground):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(500, 1, 3)) + rng.standard_t(2, (500, 6, 3)) * rng.random((500, 1, 1)) ** 3
    true = np.linalg.norm(vectors, ORDERS[ground], axis=2).mean(axis=1)
    assert (true <= mean_lengths(vectors.mean(axis=1), vectors.var(axis=1), ground) + 1e-12).all()


def test_an_estimate_says_what_it_is_and_can_be_repeated():
    pair = "uniform:1", eg.Points([2])
    found = eg.w1(*pair, confidence=0.99, gap="1/5")
    again = eg.w1(*pair, confidence="0.99", gap="1/5", seed=found.seed)
    assert (found.lower, found.upper) == (again.lower, again.upper)
    assert isinstance(found, eg.Estimate)
    assert not isinstance(found, eg.Result)
    assert not hasattr(found, "certificate")
    assert "at confidence 0.99; from samples" in repr(copy.deepcopy(found))
    assert eg.plot(found).title.startswith("From samples, at confidence 0.99: 1.")


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    affine([[0.5] * 4], [3]).save("model.json")
    return ["model.json", "--latent", "normal"]


def run(capsys, *words):
    return main(list(words)), *capsys.readouterr()


@pytest.mark.parametrize("command", [["distance", "uniform:1"], ["push", "--cdf", "3"]])
def test_commands_never_call_it_certified(capsys, model, command):
    words = [command[0], *model, *command[1:], "--confidence", "0.99", "--seed", "5", "--gap", "1/5"]
    status, text, _ = first = run(capsys, *words)
    assert status == 0
    assert first == run(capsys, *words)
    assert "confidence 0.99" in text
    assert not any(word in text.lower().replace("not certified", "") for word in ("certif", "exact", "prove"))
    result = json.loads(run(capsys, *words, "--json")[1])
    assert (result["certified"], result["confidence"], result["seed"]) == (False, 0.99, 5)
    status, _, message = run(capsys, *words, "--gap", "1e-6")
    assert status == 3
    assert "was not reached" in message


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("distance missing.onnx uniform:1 --confidence 0.9 -o c.json", "no certificate"),
        ("push missing.onnx --confidence 0.9 --certificate c.json", "no certificate"),
        ("push missing.onnx --confidence 0.9 -o c.json", "-o"),
        ("push missing.onnx --confidence 0.9 --float", "--float"),
        ("distance uniform:1 uniform:1 --confidence 0.9 --metric tv", "TV has no bounds from samples"),
        ("distance uniform:1 uniform:2 --confidence 0.9", "dimension"),
        ("distance uniform:1 uniform:1 --confidence 95", "such as 0.999"),
        ("distance uniform:1 uniform:1 --confidence 1", "such as 0.999"),
        ("distance uniform:1 uniform:1 --confidence 0", "such as 0.999"),
        ("distance uniform:1 uniform:1 --confidence 0.9 --seed -1", "seed"),
        ("distance uniform:1 uniform:1 --seed 1", "--confidence"),
    ],
)
def test_refusals(capsys, model, tmp_path, words, reason):
    status, text, message = run(capsys, *words.split())
    assert (status, text) == (2, "")
    assert reason in message
    assert not (tmp_path / "c.json").exists()
