"""W2 through envelopes: any tree gives true bounds, and a wrong witness is rejected."""

from fractions import Fraction
from math import pi, sqrt

import numpy as np
import pytest
from scipy import integrate, stats

import exactgen as eg
from exactgen.formats.sources import load
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import LimitExceeded, Malformed, Rejected
from exactgen.kernel.facts import derive
from exactgen.kernel.records import Record
from exactgen.kernel.rules.w2.sketches import Frame, read_frame, sketch, source
from exactgen.search.costs import problem_of, rough_witness

UNIT = Q(1, 1 << 22)
EYE = ([[1, 0], [0, 1]], [0, 0])
SHEAR = eg.pushforward(eg.Network([([[1, 2], [0, 3]], [1, 0])]), "-1:1")
ORIGIN = eg.Points([[0, 0]])
TANH = integrate.quad(lambda x: (np.tanh(x) - x) ** 2 * stats.norm.pdf(x), -12, 12)[0]
PAIRS = {  # with W2². Between product laws it is the sum over the axes.
    "shear": (SHEAR, ORIGIN, 1 + 14 / 3),
    "relu": (eg.pushforward(eg.Network([EYE, EYE]), "-1:1"), "uniform:2", 1 / 6),
    "bell": (eg.Normal([0, 0], sd=1), "uniform:2", 8 / 3 - 2 / sqrt(pi)),
    "tanh": (eg.pushforward(eg.Network([EYE, EYE], activation="tanh"), "normal"), eg.Normal([0, 0], sd=1), 2 * TANH),
    "mixture": (eg.Mixture([SHEAR, eg.Points([[3, 4]]), eg.Normal([0, 0], sd=1)], [3, 1, 1]), ORIGIN, 44 / 5),
}


def bounds(first, second, splits, cell=1, unit=UNIT):
    """From the best prices, and from the best plan."""
    laws, found = [load(first), load(second)], []
    witness = {"origin": ["-1/3", "1/7"], "unit": str(unit), "parts": 1}
    witness |= {key: {"size": 1, "cell": cell, "splits": splits} for key in ("first", "second")}
    if second is ORIGIN:
        witness["second"] = {"size": 1, "cell": 1}
    choices = [Record(witness[key], key) for key in ("first", "second")]
    sources = [source(law, own, unit) for law, own in zip(laws, choices, strict=True)]
    for extra in ({"prices": []}, {}):
        frame, across = read_frame(*sources, Record(witness | extra, "a witness"))
        points = [sketch(*side, frame, across)[0] for side in zip(sources, choices, strict=True)]
        best = rough_witness(problem_of(points, {"cost": "squared"}), 0)
        best = {key: value for key, value in best.items() if (key == "prices") == frame.is_outer}
        found.append(derive("sketches", laws, witness | best).enclosure)
    return float(found[0].lower), float(found[1].upper)


@pytest.mark.parametrize("name", PAIRS)
def test_any_tree_gives_true_bounds(name):
    (first, second, square), rng = PAIRS[name], np.random.default_rng(0)
    for count in (0, 1, 3, 12, 40):
        lower, upper = bounds(first, second, rng.integers(1, 3, count).tolist(), int(rng.choice([1, 1 << 20])))
        assert lower <= sqrt(square) <= upper


def test_the_spread_of_an_affine_part_is_charged_exactly():
    assert bounds(SHEAR, ORIGIN, []) == pytest.approx([sqrt(17 / 3)] * 2, abs=1e-4)


@pytest.mark.parametrize("shift", [-5, 5])
def test_the_errors_are_charged_on_both_sides(shift):
    """ReLU(x − 1/2) has the mean 1/16; on one box, its affine part has another."""
    law = eg.pushforward(eg.Network([([[1], [0]], ["-1/2", 0]), ([[1, 0], [0, 0]], [shift, 0])]), "-1:1")
    lower, upper = bounds(law, ORIGIN, [])
    assert lower <= sqrt(shift**2 + shift / 8 + 1 / 48) <= upper


@pytest.mark.parametrize(
    ("law", "changes", "error", "words"),
    [
        (SHEAR, {"unit": "1/1000"}, Rejected, "power of two"),
        (SHEAR, {"unit": "3/1024"}, Rejected, "power of two"),
        (SHEAR, {"unit": f"1/{2**201}"}, Rejected, "power of two"),
        (SHEAR, {"unit": f"1/{2**60}"}, LimitExceeded, r"2\^50 units"),
        (SHEAR, {"unit": f"1/{2**29}"}, Rejected, "must lie within"),
        (SHEAR, {"origin": [str(2**40), "0"]}, Rejected, "must lie within"),
        (SHEAR, {"first": {"size": 1, "cell": 1, "splits": [3]}}, Malformed, "splits"),
        (SHEAR, {"first": {"size": 1, "cell": 1, "splits": [0, 1]}}, Malformed, "splits"),
        (eg.Density("x*y"), {}, Rejected, "does not apply"),
        (eg.Normal([0, 0], sd=1), {"first": {"size": 1, "cell": 1}}, Rejected, "does not apply"),
        (eg.pushforward(eg.Network([([[1] * 24] * 2, [0, 0])])), {}, LimitExceeded, "coordinates of pieces"),
    ],
)
def test_a_wrong_witness_is_rejected(law, changes, error, words):
    witness = {"origin": ["0", "0"], "unit": "1/1024", "parts": 1, "prices": ["0"]}
    witness |= {"first": {"size": 1, "cell": 1, "splits": []}, "second": {"size": 1, "cell": 1}}
    with pytest.raises(error, match=words):
        derive("sketches", [load(law), load(ORIGIN)], witness | changes)


@pytest.mark.parametrize("outputs", [3, 6])
@pytest.mark.parametrize("seed", range(3))
def test_a_sketch_does_not_depend_on_the_order_of_sums(seed, outputs):
    """Processors add up products in different orders, and a witness must mean the same on each. Thirds often cancel."""
    rng = np.random.default_rng(seed)
    inner, bias, outer = (rng.integers(-4, 5, shape) * Fraction(1, 3) for shape in ((6, 3), 6, (outputs, 6)))
    choices, found = {"size": 1, "cell": 1, "splits": rng.integers(1, 4, 100).tolist()}, []
    for order in (slice(None), slice(None, None, -1)):
        network = eg.Network([(inner[order], bias[order]), (outer[:, order], [0] * outputs)])
        parts = source(load(eg.pushforward(network, "-1:1")), own := Record(choices, "a sketch"), UNIT)
        found.append(sketch(parts, own, Frame([Q(0)] * outputs, UNIT, True, 1), Q(0))[0].coordinates)
    assert np.array_equal(*found)


def test_a_rounding_of_places_does_not_renumber_them():
    """Corners are listed leaf by leaf, also where they tie or coincide."""
    law = eg.pushforward(eg.Network([([[0, 0], [-1, "1/3"]], [f"{10**8}/3", 0])]), "-1:1")
    parts = source(load(law), own := Record({"size": 1, "cell": 1, "splits": [1]}, "a sketch"), UNIT)
    points = sketch(parts, own, Frame([Q(10**8, 3), Q(0)], UNIT, True, 1), Q(0))[0]
    assert points.coordinates[:, 1] * 3 * float(UNIT) == pytest.approx([2, 4, -1, 1, -1, 1, -4, -2], abs=1e-5)
