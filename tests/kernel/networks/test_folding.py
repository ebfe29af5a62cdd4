from fractions import Fraction
from itertools import pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import inner as eg
from oracles import tracer
from strategies import disguised, networks, pieces_of, small_numbers, tables


def exact(value):
    return Fraction(str(value))


def listed(law):
    pieces = []
    for strand in law.strands:
        path = [[exact(x) for x in vertex] for vertex in zip(*strand.coordinates, strict=True)]
        translates = list(product(*(range(count) for _, count in strand.steps)))
        for ks in translates:
            steps = list(zip(ks, strand.steps, strict=True))
            moved = [tuple(x + sum(k * exact(r[i]) for k, (r, _) in steps) for i, x in enumerate(v)) for v in path]
            for (t0, t1), (a, b) in zip(pairwise(strand.times), pairwise(moved), strict=True):
                pieces.append((exact(strand.mass * (t1 - t0)) / len(translates), a, b))
    return pieces


@settings(max_examples=300)
@given(networks())
def test_folded_law_is_the_listed_law(network):
    assert tracer.canonical(listed(eg.pushforward(network))) == tracer.canonical(pieces_of(network))


@given(networks(), small_numbers, st.integers(1, 5))
def test_other_latent_ranges(network, low, length):
    expected = tracer.vertices(tracer.layers_of(network.to_json(str)), low, low + length)
    law = eg.pushforward(network, latent=[(low, low + length)])
    assert tracer.canonical(listed(law)) == tracer.canonical(tracer.segments(expected))


@given(
    tables(least=0),
    st.integers(1, 4),
    st.sampled_from(["lean", "paper", "snake", "thm-5.1"]),
    st.integers(0, 9),
)
def test_our_networks_fold_to_the_listed_law(table, s, construction, seed):
    network = eg.build(eg.Histogram(table), s=s, construction=construction)
    assert tracer.canonical(listed(eg.pushforward(disguised(network, seed)))) == tracer.canonical(pieces_of(network))


@given(tables(shape=(2, 2, 2)), st.integers(1, 3))
def test_three_dimensions_fold_to_the_listed_law(table, s):
    network = eg.build(eg.Histogram(table), s=s)
    assert tracer.canonical(listed(eg.pushforward(network))) == tracer.canonical(pieces_of(network))


@given(networks(), small_numbers)
def test_evaluation(network, x):
    assert network(x) == tracer.forward(tracer.layers_of(network.to_json(str)), [x])


@given(networks())
def test_mean_and_bounding_box(network):
    law, pieces = eg.pushforward(network), pieces_of(network)
    for axis, (mean, span) in enumerate(zip(law.mean(), law.bounding_box(), strict=True)):
        ends = [end[axis] for _, a, b in pieces for end in (a, b)]
        assert mean.lower == mean.upper == sum(mass * (a[axis] + b[axis]) / 2 for mass, a, b in pieces)
        assert span == (min(ends), max(ends))


def test_depth_does_not_multiply_the_families():
    law = eg.pushforward(eg.build(eg.Histogram([[1, 2], [3, 4]]), s=200))
    assert [strand.copies for strand in law.strands] == [2**199] * 4


def test_too_many_segments_are_not_listed():
    with pytest.raises(eg.LimitExceeded, match="2,097,152"):
        len(eg.pushforward(eg.build("uniform:2", s=22)).simplices)


def test_a_network_that_does_not_fold_is_refused(monkeypatch):
    monkeypatch.setattr("exactgen.kernel.networks.folding.MAX_FAMILIES", 500)
    skewed = ([[3, "-9/2", 0], [3, "-9/2", 0], [0, 0, 1]], [0, "-1/3", 0])
    network = eg.Network([([[1], [1], [1]], [0, "-1/3", 0]), *[skewed] * 60, ([[3, "-9/2", 0], [0, 0, 1]], [0, 0])])
    with pytest.raises(eg.LimitExceeded, match="families"):
        eg.pushforward(network).sample(1)
