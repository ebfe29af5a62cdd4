"""Each envelope holds the true function, as mpmath and plain fractions compute it."""

from fractions import Fraction
from itertools import pairwise

import mpmath
import numpy as np
import pytest

import exactgen as eg
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.geometry.dyadic import Boxes
from exactgen.kernel.networks import tangents
from exactgen.kernel.networks.network import ACTIVATIONS
from exactgen.kernel.rules.events.shares import _surely
from exactgen.kernel.views import Enveloped

mp = mpmath.mp.clone()
mp.dps = 50
TRUE = {
    "relu": lambda x: max(x, 0),
    "tanh": mp.tanh,
    "sigmoid": lambda x: 1 / (1 + mp.exp(-x)),
    "elu": lambda x: x if x > 0 else mp.expm1(x),
    "silu": lambda x: x / (1 + mp.exp(-x)),
    "gelu": lambda x: x * mp.ncdf(x),
    "gelu_tanh": lambda x: x / 2 * (1 + mp.tanh(mp.sqrt(2 / mp.pi) * (x + mp.mpf("0.044715") * x**3))),
    "erf_gated": lambda x: x * (1 + mp.erf(x)) / 2,
}


def quantile(u):
    return -10 if u <= 0 else 10 if u >= 1 else mp.sqrt(2) * mp.erfinv(2 * mp.mpf(u) - 1)


@pytest.mark.parametrize("name", ACTIVATIONS[1:])
def test_a_line_holds_its_activation_and_is_close(name):
    rng = np.random.default_rng(0)
    centre = np.append(rng.normal(size=120) * 10.0 ** rng.uniform(-2, 1.7, 120), [0, 32, -32, 1e6, -1e6])
    radius = 10.0 ** rng.uniform(-9, 2, len(centre))
    lines = zip(centre, radius, *tangents.activation_line(name, centre - radius, centre + radius), strict=True)
    for c, r, slope, offset, error in lines:
        places = (mp.mpf(x) for x in np.linspace(c - r, c + r, 9))
        worst = max(abs(TRUE[name](x) - slope * x - offset) for x in places)
        assert worst <= error <= min(r * r, r + 1) + 1e-8 * (1 + abs(c))


@pytest.mark.parametrize("name", ACTIVATIONS[1:])
def test_the_constants_of_an_activation(name):
    f = TRUE[name]
    assert max(abs(f(mp.mpf(k + 1) / 20) - f(mp.mpf(k) / 20)) for k in range(-100, 100)) * 20 < 1.13
    for edge in (-32, 32):
        base = max(edge, 0) * tangents.FUNCTIONS[name].has_relu
        assert abs(f(mp.mpf(edge)) - base - (f(mp.mpf(8 * edge)) - 8 * base)) < 2**-41
        assert abs(mp.diff(f, edge, 2)) < 2**-41


def test_the_quantile_and_what_clipping_costs():
    assert 2 * mp.ncdf(-10) < 2**-75 and 2 * (mp.npdf(10) - 10 * mp.ncdf(-10)) < 2**-75 and quantile(2**-51) > -10
    cells = [(k % 2**depth / 2**depth, 2.0**-depth) for depth in (0, 1, 2, 5, 20, 50) for k in (0, 1, 2, 15, -2, -1)]
    for (low, side), *line in zip(cells, *tangents.quantile_line(*np.array(cells).T), strict=True):
        for e in (-1, -0.6, 0, 0.3, 1):
            assert abs(quantile(low + side * (1 + mp.mpf(e)) / 2) - line[0] * e - line[1]) <= line[2]


def assert_encloses(layers, name, latent, final=None, number=mp.mpf):
    law = eg.pushforward(eg.Network(layers, activation=name, final=final), latent).reading.found
    rng, free = np.random.default_rng(1), len(latent)
    side = 2.0 ** -rng.integers(0, 12, (6, free))
    low = np.floor(rng.random((6, free)) / side) * side
    boxes = Boxes(np.column_stack([np.zeros(6), low, side]))
    found = law.view(Enveloped).cubes.each(boxes, lambda z: (z.centre, z.rows[:free].swapaxes(0, 1), z.error()))
    for corner, sides, centre, slopes, errors in zip(low, side, *found, strict=True):
        for e in rng.choice([-1, -0.5, 0.25, 1], (4, free)).tolist():
            place = map(number, (corner + sides * (1 + np.array(e)) / 2).tolist())
            x = [quantile(u) if kind == "normal" else 3 * u - 1 for u, kind in zip(place, latent, strict=True)]
            for depth, (weight, bias) in enumerate(layers):
                x = list(map(TRUE[name], x)) if depth else x
                x = np.frompyfunc(number, 1, 1)(weight) @ x + np.frompyfunc(number, 1, 1)(bias)
            affine = np.frompyfunc(number, 1, 1)(np.vstack([centre, slopes])).T @ list(map(number, [1, *e]))
            assert (abs((list(map(TRUE[final], x)) if final else x) - affine) <= errors).all()


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_envelopes_hold_the_network(name):
    rng = np.random.default_rng(len(name))
    layers = [(rng.normal(size=(b, a)), rng.normal(size=b)) for a, b in pairwise([3, 4, 4, 2])]
    assert_encloses(layers, name, ["normal", "-1:2", "-1:2"], "sigmoid" if "e" in name else None)


@pytest.mark.parametrize(
    "layers",
    [
        [([[1], [1]], [10**17, 10**17 + 1]), ([[1, -1]], [0])],
        [([[Fraction(1, 3)], [Fraction(1, 7)]], [5, 5]), ([[3 * 10**20, -7 * 10**20]], [2 * 10**21])],
        [([[Fraction(1, 10**340)]], [0]), ([[10**60]], [0])],
        [([[Fraction(1, 10**200)]], [0]), ([[Fraction(1, 10**200)]], [0]), ([[10**60]], [0])],
    ],
)
def test_cancellation_and_underflow(layers):
    assert_encloses([(np.array(w, object), np.array(b, object)) for w, b in layers], "relu", ["-1:2"], number=Fraction)


@pytest.mark.parametrize("weights", [[10**400], [10**50] * 8])
@pytest.mark.parametrize("latent", ["0:1", "normal"])
def test_overflow_is_refused(weights, latent):
    law = eg.pushforward(eg.Network([([[w]], [0]) for w in [*weights, 1]], activation="elu"), latent)
    with pytest.raises(LimitExceeded, match="too large"):
        law.mean()


def test_the_volume_of_a_half_space():
    rng = np.random.default_rng(2)
    for count in [*range(1, 7)] * 8:
        sizes = np.sort(2.0 ** rng.uniform(-7, 0, count))[::-1] * 10.0 ** rng.integers(-30, 30)
        margin = sizes.sum() * rng.uniform(-1.1, 1.1)
        corners, volume = [(Fraction(margin), 1)], Fraction(1)
        for k, size in enumerate(map(Fraction, sizes), 1):  # integrate (·)₊^k across one axis after another
            corners = [(x + way * size, sign * way) for x, sign in corners for way in (1, -1)]
            volume *= 2 * size * k
        exact = sum(sign * max(x, 0) ** count for x, sign in corners) / volume
        (found,) = _surely(np.array([margin]), sizes[None], np.array([1e-15 * sizes.sum()]))
        assert exact - 1e-4 <= found <= exact
