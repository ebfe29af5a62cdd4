"""W1 between two networks through one draw of their noise."""

from fractions import Fraction

import numpy as np
import pytest

from exactgen.kernel.errors import Rejected
from exactgen.search.evidence import Evidence

import inner as eg

RULE = {"rule": "shared-noise"}
TINY = Fraction(1, 10**100)
LINE = eg.Network([([[1], [0]], [0, 0])])
BENT = eg.Network([([[1], [1]], [0, "-1/2"]), ([[1, 0], [0, 2]], [0, 0])])  # (z, 2·relu(z − 1/2))


def upper(first, second, ground="l2"):
    return Evidence(first, second, ground).add(RULE).upper


@pytest.mark.parametrize(("ground", "length"), [("l2", 5), ("l1", 7), ("linf", 4)])
def test_a_shift_costs_its_length(ground, length):
    laws = (eg.pushforward(eg.Network([([[1, 2], [0, 1]], bias)])) for bias in ([0, 0], [3, -4]))
    assert length <= upper(*laws, ground) < length * (1 + Fraction(1, 10**9))


def test_a_move_that_changes_sign_does_not_cancel():
    tilted = eg.Network([([[1], [2]], [0, -1])])
    assert upper(eg.pushforward(LINE), eg.pushforward(tilted)) >= Fraction(1, 2)


def test_a_bound_that_is_too_small_is_rejected():
    certificate = eg.w1(LINE, BENT, gap="1/2").certificate
    (claim,) = certificate["claims"]
    certificate["steps"] = [RULE | {"of": claim["of"], "ground": "l2"}]
    claim |= {"lower": "0", "upper": "1/4", "step": 0}
    eg.verify(certificate)
    claim["upper"] = str(Fraction(1, 4) - TINY)
    with pytest.raises(Rejected, match="upper bound is not proved"):
        eg.verify(certificate)


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        (eg.pushforward(LINE), eg.pushforward(LINE, [(0, 1 + TINY)]), "not fed the same noise"),
        (eg.pushforward(LINE), eg.pushforward(eg.Network([([[1, 0], [0, 0]], [0, 0])])), "not fed the same noise"),
        (eg.pushforward(LINE, "normal"), eg.pushforward(BENT, "normal"), "needs uniform noise"),
        (eg.pushforward(LINE), eg.pushforward(eg.Network([([[1], [0]], [0, 0])], final="tanh")), "no tanh"),
        (eg.pushforward(LINE), eg.load("uniform:2"), "about a pushforward and a pushforward"),
    ],
)
def test_laws_that_it_does_not_couple(first, second, reason):
    with pytest.raises(Rejected, match=reason):
        upper(first, second)


@pytest.mark.parametrize("inputs", [1, 2])
def test_a_network_is_near_its_float32_copy(inputs):
    rng = np.random.default_rng(3)
    layers = [(rng.normal(size=shape), rng.normal(size=shape[0]) / 2) for shape in ((8, inputs), (2, 8))]
    rounded = [tuple(part.astype(np.float32) for part in layer) for layer in layers]
    result = eg.w1(eg.Network(layers), eg.Network(rounded))
    assert 0 < result.lower <= result.upper < Fraction(1, 10**6)
    eg.verify(result.certificate)
