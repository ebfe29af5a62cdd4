"""Floats are used only where an error bound shows them to be safe."""

import os
import tracemalloc
from fractions import Fraction
from itertools import pairwise
from math import exp, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactgen.estimates import sampling
from exactgen.estimates.roundoff import long_layer, roundoff
from exactgen.kernel.arithmetic.numbers import Q

import inner as eg


def offset(first, big):
    """The first layer's one neuron, with `big` added and taken away."""
    return eg.Network([first, ([[1]], [big]), ([[1]], [-big])])


def dense(widths, seed=0):
    rng = np.random.default_rng(seed)
    layers = [(rng.normal(size=(b, a)) * (2 / a) ** 0.5, rng.normal(size=b) / 10) for a, b in pairwise(widths)]
    return [(weight.astype("f4"), bias.astype("f4")) for weight, bias in layers]


CORNER = ([[1, 1]], ["-9/5"])
WIDE = 34 * 10**37
COLLAPSING = {
    "offset": offset(CORNER, 2**54),
    "wide bounds": eg.Network([([[1, 0], [0, 1]], [WIDE] * 2), ([[1, 1]], [Fraction(-9, 5) - 2 * WIDE]), ([[1]], [0])]),
}


@given(st.integers(0, 2**32), st.sampled_from(["float32", "float64"]))
def test_the_bound_holds_in_any_order_of_summation(seed, dtype):
    rng, number = np.random.default_rng(seed), np.dtype(dtype).type

    def draw(*shape):
        whole = rng.integers(-3, 4, shape).astype(object)
        return whole * rng.choice([Fraction(1), Fraction(1), Fraction(1, 3), Fraction(10**7, 7)], shape)

    widths = rng.integers(1, 5, rng.integers(2, 6))
    layers = [(draw(b, 1) * draw(1, a) if rng.random() < 0.5 else draw(b, a), draw(b)) for a, b in pairwise(widths)]
    bounds = roundoff(list(map(long_layer, eg.Network(layers).layers)), [(Q(-1), Q(2))] * widths[0], dtype)
    for _ in range(20):
        exact = np.array([Fraction(int(k), 99) for k in rng.integers(-99, 199, widths[0])])
        floats = exact.astype(float).astype(dtype)
        for depth, (weight, bias) in enumerate(layers):
            exact, floats = (np.maximum(x, 0) if depth else x for x in (exact, floats))
            exact = weight @ exact + bias
            terms = np.column_stack([weight.astype(float).astype(dtype) * floats, bias.astype(float).astype(dtype)])
            floats = np.array([sum(rng.permutation(row), number(0)) for row in terms])
        for truth, value, *ends in zip(exact, floats.tolist(), *bounds, strict=True):
            if np.isfinite(ends[2]):
                low, high, error = (Fraction(*end.as_integer_ratio()) for end in ends)
                assert abs(Fraction(value) - truth) <= error
                assert low <= min(truth, value) and max(truth, value) <= high


@pytest.mark.parametrize("name", COLLAPSING)
def test_an_output_that_is_mostly_flat(name, tmp_path):
    network = COLLAPSING[name]
    assert (network.sample(20_000, seed=0) > 0).mean() == pytest.approx(0.02, abs=0.004)
    with pytest.raises(eg.BadInput, match="use its exact law"):
        eg.float_pushforward(network)
    with pytest.raises(eg.BadInput, match="would collapse"):
        network.save(tmp_path / "net.onnx")
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize(
    "network",
    [
        offset(([[1, 1, 1]], ["-5/2"]), 10**20),
        offset(([[1, 1, 1]], ["-2.999"]), 10**14),
        offset(([["1e-20"] * 3], ["-2.999e-20"]), 1),
    ],
)
def test_three_inputs_are_refused(network, tmp_path):
    with pytest.raises(eg.BadInput, match="wrong outputs"):
        network.sample(10)
    with pytest.raises(eg.BadInput, match="would collapse"):
        network.save(tmp_path / "net.npz")


def test_a_failure_in_a_narrow_window_of_one_input(tmp_path):
    big = ([[1], [10**22]], [0, -998 * 10**19])
    network = eg.Network([big, ([[1, 1], [0, 1]], [0, 0]), ([[1, -1]], [0])])
    assert network("0.9995") == [Fraction("0.9995")]
    with pytest.raises(eg.BadInput, match="would collapse"):
        network.save(tmp_path / "net.npz")


def test_each_output_has_its_own_scale():
    network = eg.Network([([[10**9, 0], [0, 1]], [0, 10**20]), ([[1, 0], [0, 1]], [0, -(10**20)])])
    quartiles = np.quantile(network.sample(9999, seed=0)[:, 1], [0.25, 0.5, 0.75])
    assert quartiles == pytest.approx([0.25, 0.5, 0.75], abs=0.02)


def test_a_few_huge_outputs_hide_no_collapse_of_the_rest():
    network = eg.Network([([[10**12, 0], [0, 1]], [-9 * 10**11, 2**54]), ([[1, 1]], [-(2**54)])])
    assert np.median(network.sample(9999, seed=0)) == pytest.approx(5 / 9, abs=0.02)


def test_the_noise_decides(cli):
    eg.Network([([[1], [-(10**20)]], [2, -(10**19)]), ([[1, 1], [0, 1]], [0, 0]), ([[1, -1]], [0])]).save("net.json")
    assert cli("convert", "net.json", "a.npz").status == 0
    assert "would collapse" in cli("convert", "net.json", "b.npz", "--latent=-1:1").err


def test_the_tail_of_a_sigmoid_keeps_its_digits():
    network = eg.Network([([[1]], [-50])], final="sigmoid")
    points = network.sample(2000, latent="-1:1", seed=0)
    assert (points.min() / exp(-51), points.max() / exp(-49)) == pytest.approx((1, 1), rel=0.01)
    assert eg.float_pushforward(network, "-1:1").mass([("1e-22", None)]) == pytest.approx((-49 - log(1e-22)) / 2)


@pytest.mark.parametrize(
    "network",
    [
        lambda: eg.Network(dense([5, *[40] * 12, 3])),
        lambda: eg.Network(dense([3, 16, 4]), final="sigmoid"),
        lambda: eg.Network([([[1, 1, 1], [0, 0, 0], [1, 1, 1]], [0, "1/3", "-2.999"]), (np.eye(3), [0, 0, 0])]),
        lambda: eg.Network([([[1, 1], [1, 1]], [0, 0]), ([[1, -1]], [0])]),
        lambda: eg.Network([([[-1, -3, -1]], [0]), ([[1]], [0])]),
        lambda: eg.build(eg.Histogram(1 + np.arange(64).reshape(8, 8) * 37 % 50), s=8),
    ],
    ids=["deep", "sigmoid", "constant and rare", "cancelling", "barely dead", "generator"],
)
def test_ordinary_networks_are_sampled_and_saved(network, tmp_path):
    network = network()
    assert network.sample(5, seed=0).shape == (5, network.outputs)
    point = ["1/3"] * network.inputs
    saved = network.save(tmp_path / "net.npz", dtype="float32")
    assert list(map(float, saved(point))) == pytest.approx(list(map(float, network(point))), abs=0.01)


def test_neurons_through_one_point_cut_a_cell_only_once():
    network = eg.Network([(weight, 0 * bias) for weight, bias in dense([2, 24, 24, 2])])
    quick, exact = (law(network, "normal,normal") for law in (eg.float_pushforward, eg.pushforward))
    assert len(quick.cells) < 2000
    assert quick.cdf([0.1, 0.2]) == pytest.approx(float(exact.cdf([0.1, 0.2]).lower), abs=1e-6)


@pytest.mark.parametrize("name", ["s.csv", "s.npy"])
def test_samples_are_written_in_constant_memory(cli, monkeypatch, name):
    monkeypatch.setattr(sampling, "BATCH_NUMBERS", 1000)
    cli("sample", "uniform:2", "--count", 1, "-o", name)
    tracemalloc.start()
    run = cli("sample", "uniform:2", "--count", 40_000, "--seed", 1, "-o", name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    points = np.load(name) if name == "s.npy" else np.loadtxt(name, delimiter=",")
    assert run.status == 0 and peak < points.nbytes / 2
    assert np.array_equal(points, eg.load("uniform:2").sample(40_000, seed=1))
