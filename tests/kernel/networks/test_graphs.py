"""Quantities on one-input networks, against a plain list of every linear piece."""

from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.networks.network import Network, Squash
from exactgen.kernel.networks.wiring import affine, chained, padded, side_by_side
from exactgen.statements.builder import interpolant
from exactgen.statements.relu._maps import sawtooth

import inner as eg
from claims import Draft, enclosed
from oracles import tracer
from strategies import disguised, networks, small_numbers

FAR = Fraction(10**9)
RELU = eg.Network([([[1]], [0]), ([[1]], [0])])
intervals = st.lists(small_numbers, min_size=2, max_size=2, unique=True).map(sorted)


def layers(network):
    return tracer.layers_of(network.to_json(str))


def graph(network, low, high):
    return [(low + t * (high - low), ys) for t, ys in tracer.vertices(layers(network), low, high)]


def exact(quantity, *about, **options):
    found = enclosed(quantity, about, **options)
    assert found.is_exact
    return found.lower


def largest_gap(f, g, low, high):
    xs = {x for network in (f, g) for x, _ in graph(network, low, high)}
    pairs = (zip(tracer.forward(layers(f), [x]), tracer.forward(layers(g), [x]), strict=True) for x in xs)
    return max(abs(a - b) for pair in pairs for a, b in pair)


@given(networks(), intervals)
def test_extremes_slope_and_output(network, ends):
    points, on = graph(network, *ends), list(map(str, ends))
    assert exact("highest", network, on=on) == max(max(ys) for _, ys in points)
    assert exact("lowest", network, on=on) == min(min(ys) for _, ys in points)
    rises = [([abs(b - a) for a, b in zip(p, q, strict=True)], x1 - x0) for (x0, p), (x1, q) in pairwise(points)]
    assert exact("slope", network, on=on, ground="l1") == max(sum(rise) / run for rise, run in rises)
    assert exact("slope", network, on=on, ground="linf") == max(max(rise) / run for rise, run in rises)
    assert exact("output", network, at=on[1:], output=network.outputs - 1) == points[-1][1][-1]


@given(networks(outputs=2), networks(outputs=2), intervals)
def test_difference_and_its_point(f, g, ends):
    largest = largest_gap(f, g, *ends)
    assert exact("difference", f, g, on=list(map(str, ends))) == largest
    found = eg.find_difference(f, g, on=ends)
    assert (found is None) == (largest == 0)
    if found:
        assert ends[0] <= found.at <= ends[1]
        assert found.first == tracer.forward(layers(f), [found.at])
        assert max(abs(a - b) for a, b in zip(found.first, found.second, strict=True)) == largest


@given(networks(outputs=1))
def test_the_whole_line(network):
    near, far = (max(y for _, (y,) in graph(network, -reach, reach)) for reach in (FAR, 2 * FAR))
    if near == far:
        assert exact("highest", network) == near
    else:
        with pytest.raises(eg.Rejected, match="unbounded"):
            exact("highest", network)
    assert eg.find_difference(network, disguised(network, 1), on=None) is None


@given(networks(), networks(outputs=1), small_numbers)
def test_wiring_keeps_the_function(f, g, x):
    def at(network, point):
        return tracer.forward(layers(network), point)

    assert at(chained(g, f), [x]) == at(f, at(g, [x]))
    assert at(side_by_side(f, g), [x]) == at(f, [x]) + at(g, [x])
    assert at(padded(f, f.depth + 2), [x]) == at(f, [x])


def test_a_bend_far_out_is_found():
    bent = interpolant([ZERO, Q(10**50), Q(10**50 + 1)], [ZERO, Q(10**50), Q(10**50)])
    assert eg.find_difference(RELU, bent, on=(-FAR, FAR)) is None
    assert eg.find_difference(RELU, bent, on=None).at > 10**50


def test_deep_sawtooths_are_compared_folded():
    lean, paper = (eg.build(eg.Histogram([[1, 2], [3, 4]]), s=100, construction=name) for name in ("lean", "paper"))
    assert eg.find_difference(lean, paper) is None
    nick = Q(1, 10**100)
    blunt = interpolant([ZERO, 1 - nick, ONE], [ZERO, 1 - nick, 1 - nick])
    found = eg.find_difference(sawtooth(200), chained(sawtooth(200), blunt))
    assert (found.first, found.second) == ([1], [1 - nick])
    assert exact("slope", sawtooth(200), ground="l2") == 2**200


def test_atoms_and_least_density():
    clip = eg.Network([([[4], [4]], [-1, -2]), ([[1, -1]], [0])])
    assert exact("atoms", eg.pushforward(clip)) == Q(3, 4)
    assert exact("atoms", eg.pushforward(side_by_side(clip, RELU))) == 0
    assert exact("atoms", eg.pushforward(chained(sawtooth(90), clip))) == Q(3, 4)
    assert exact("least-density", eg.Histogram([[1], [3]], edges=[[0, "1/10", 1], [0, 2]])) == Q(5, 12)
    assert exact("least-density", eg.Histogram([1, 0])) == 0


SQUASHED = Network(RELU.layers, Squash("tanh", (ONE,), (ZERO,)))
UNIT = {"on": ["0", "1"]}


@pytest.mark.parametrize(
    ("quantity", "about", "options", "reason"),
    [
        ("highest", [RELU], {"on": ["1", "1"]}, "from low to high"),
        ("highest", [RELU], {"on": [0, 1]}, "expected a rational"),
        ("highest", [RELU], {"on": ["0"]}, "expected 2 entries"),
        ("highest", [RELU], {}, "unbounded"),
        ("lowest", [affine([[1]])], {}, "unbounded"),
        ("lowest", [affine([[1, 1]])], UNIT, "one input"),
        ("lowest", [SQUASHED], UNIT, "ends in tanh"),
        ("lowest", [eg.Histogram([1])], UNIT, "expected a network"),
        ("difference", [RELU], UNIT, "expected 2 object"),
        ("difference", [RELU, affine([[1]])], {}, "unbounded"),
        ("difference", [RELU, affine([[1], [1]])], UNIT, "differ in their numbers"),
        ("difference", [RELU, SQUASHED], UNIT, "ends in tanh"),
        ("slope", [RELU], {"ground": "l3"}, "unknown ground"),
        ("output", [RELU], {"at": ["1"], "output": 1}, "from 0 to 0"),
        ("output", [RELU], {"at": ["1", "2"], "output": 0}, "expected 1 entries"),
        ("output", [SQUASHED], {"at": ["1"], "output": 0}, "ends in tanh"),
        ("atoms", [eg.pushforward(affine([[1, 1]]))], {}, "does not apply"),
        ("least-density", [RELU], {}, "expected a law"),
    ],
)
def test_bad_claims(quantity, about, options, reason):
    with pytest.raises(eg.Rejected, match=reason):
        exact(quantity, *about, **options)


@pytest.mark.parametrize(
    ("quantity", "about", "options"),
    [
        ("highest", [RELU], UNIT),
        ("lowest", [RELU], {}),
        ("difference", [RELU, sawtooth(3)], UNIT),
        ("slope", [RELU], {"ground": "l2"}),
        ("output", [RELU], {"at": ["1/3"], "output": 0}),
        ("atoms", [eg.pushforward(RELU, [(-1, 2)])], {}),
        ("least-density", [eg.Histogram([1, 2])], {}),
    ],
)
@pytest.mark.parametrize(("sign", "end"), [(1, "lower"), (-1, "upper")])
def test_a_claim_that_is_just_false(quantity, about, options, sign, end):
    draft = Draft()
    value = draft.claim(quantity, about, **options).lower
    certificate = draft.certificate()
    eg.verify(certificate)
    certificate["claims"][0] |= dict.fromkeys(("lower", "upper"), str(value + sign * Q(1, 10**100)))
    with pytest.raises(eg.Rejected, match=f"the {end} bound is not proved"):
        eg.verify(certificate)


@pytest.mark.parametrize(
    ("other", "on", "reason"),
    [(RELU, (1, 0), "low < high"), (affine([[1, 1]]), None, "one input"), (affine([[1], [1]]), None, "2")],
)
def test_find_difference_refuses(other, on, reason):
    with pytest.raises(eg.BadInput, match=reason):
        eg.find_difference(RELU, other, on=on)
