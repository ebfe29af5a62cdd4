"""Random formulas, each as text and as an mpmath function built beside it."""

import operator

import mpmath
from hypothesis import strategies as st

mp = mpmath.mp.clone()
mp.dps = 60


def real(value):
    return mp.mpf(int(value.numerator)) / int(value.denominator)


_LEAVES = st.sampled_from(
    [("x", lambda x, y: x), ("y", lambda x, y: y)] * 3
    + [("pi", lambda x, y: +mp.pi), ("3", lambda x, y: mp.mpf(3)), ("0.35", lambda x, y: mp.mpf(7) / 20)]
)
_OF_ONE = [
    ("-({})", operator.neg),
    ("({})^2", lambda u: u**2),
    ("({})**3", lambda u: u**3),
    ("exp(-({})^2)", lambda u: mp.exp(-(u**2))),
    ("sin(3*({}))", lambda u: mp.sin(3 * u)),
    ("cos({})", mp.cos),
    ("abs({} - 1/2)", lambda u: abs(u - 0.5)),
    ("sqrt(abs({}))", lambda u: mp.sqrt(abs(u))),
    ("abs({})^1.5", lambda u: abs(u) ** 1.5),
    ("log(2 + sin({}))", lambda u: mp.log(2 + mp.sin(u))),
    ("(1 + ({})^2)^-1", lambda u: 1 / (1 + u**2)),
    ("2^cos({})", lambda u: 2 ** mp.cos(u)),
]
_OF_TWO = [
    ("({}) + ({})", operator.add),
    ("({}) - ({})", operator.sub),
    ("({})*({})", operator.mul),
    ("({})/(2 + cos({}))", lambda u, v: u / (2 + mp.cos(v))),
    ("min({}, {})", min),
    ("max({}, {})", max),
]


def _applied(form, *operands):
    text, function = form
    return text.format(*(text for text, _ in operands)), lambda x, y: function(*(f(x, y) for _, f in operands))


expressions = st.recursive(
    _LEAVES,
    lambda inner: (
        st.builds(_applied, st.sampled_from(_OF_ONE), inner)
        | st.builds(_applied, st.sampled_from(_OF_TWO), inner, inner)
    ),
    max_leaves=4,
)


def holds(lower, value, upper):
    return real(lower) - mp.mpf(10) ** -50 <= value <= real(upper) + mp.mpf(10) ** -50
