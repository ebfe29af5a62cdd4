"""Networks from terms, their algebra, and SymPy expressions, against plain fractions and SymPy's own evaluation."""

import random
from fractions import Fraction as F

import numpy as np
import pytest
import sympy

import exactgen as eg
from exactgen.api.objects import public
from exactgen.formats.origins import foreign

x, y = sympy.symbols("x y")
TOOTH = "2*relu(x) - 4*relu(x - 1/2) + 2*relu(x - 1)"
PLACES = [F(k, 7) for k in range(-15, 16, 2)] + [F(-1000), F(0), F(1, 2), F(1), F(1000)]


def random_term(rng, names, depth):
    """Its text, and the same function in plain fractions."""
    c = F(rng.randint(-6, 6), rng.randint(1, 4))
    if not depth:
        name = rng.choice(names)
        return rng.choice([(f"({name} - {c})", lambda at: at[name] - c)] * 4 + [(f"({c})", lambda at: c)])
    (a, f), (b, g) = (random_term(rng, names, rng.randint(depth // 2, depth - 1)) for _ in range(2))
    return rng.choice(
        [
            (f"({a} - {b}*({c}))", lambda at: f(at) - c * g(at)),
            (f"(-{a}/3 + {b})", lambda at: g(at) - f(at) / 3),
            (f"relu({a})", lambda at: max(f(at), F(0))),
            (f"abs({a})", lambda at: abs(f(at))),
            (f"min({a}, {b})", lambda at: min(f(at), g(at))),
            (f"max({a}, {c}, {b})", lambda at: max(f(at), c, g(at))),
        ]
    )


@pytest.mark.parametrize("seed", range(20))
def test_terms_with_several_inputs_and_outputs(seed):
    rng = random.Random(seed)
    terms = [random_term(rng, "ab", 4) for _ in range(2)]
    built = eg.network([text for text, _ in terms], inputs="b, unused, a")
    for a, b in zip(PLACES, rng.sample(PLACES, 10), strict=False):
        assert built([b, 5, a]) == [f({"a": a, "b": b}) for _, f in terms]


@pytest.mark.parametrize("seed", range(8))
def test_algebra_and_the_way_through_sympy_and_back(seed):
    rng = random.Random(seed)
    (a, p), (b, q) = (random_term(rng, "x", 3) for _ in range(2))
    f, g = eg.network(a), eg.network(b)
    both = eg.stack(f @ g, 1 - f + np.int64(3) * g / 2, -(g**2) - F(1, 3), f**0)
    mixed = f @ g - f
    forms = [mixed.to_sympy(), mixed.to_sympy(form="relu")]
    back = eg.network(forms)
    for t in PLACES[::2]:
        u, v = p({"x": t}), q({"x": t})
        assert both(t) == [p({"x": v}), 1 - u + 3 * v / 2, -q({"x": v}) - F(1, 3), t]
        assert back(t) == [form.subs(x, t) for form in forms] == [p({"x": v}) - u] * 2


def test_a_deep_sawtooth_folds_but_is_not_written_out():
    deep = eg.network(TOOTH) ** 200
    assert (deep.depth, deep.width, deep(F(3, 2**200))) == (201, 3, [1])
    assert eg.w1(deep, "uniform:1") == 0
    with pytest.raises(eg.LimitExceeded, match="pieces"):
        deep.to_sympy()


def test_an_affine_map_is_iterated_by_squaring():
    assert (eg.network("x + 1") ** 10**12)(0) == [10**12]
    assert (eg.network("2*x + 1") ** 5)(0) == [31]
    for text in "2*x", TOOTH:
        with pytest.raises(eg.LimitExceeded):
            eg.network(text) ** 10**12


def test_sums_cases_and_sympy_terms():
    assert eg.network("sum(relu(x - k)/2^k for k in range(3))")(3) == [3 + 1 + F(1, 4)]
    cases = eg.network("abs(x) if x < 1 else (1 if 2*x <= 6 else x − 2)")
    assert [cases(t)[0] for t in (-4, F(1, 2), 2, 7)] == [4, F(1, 2), 1, 5]
    assert eg.network(sympy.Matrix([sympy.Max(x, y), abs(x) / 3]), [y, x])([1, -2]) == [1, F(2, 3)]
    assert eg.network("x, 1").to_sympy("y") == sympy.Matrix([y, 1])


@pytest.mark.parametrize(
    ("term", "inputs", "reason"),
    [
        ("x*x", None, "a product"),
        ("x/x", None, "a division"),
        ("x^2", None, "a power"),
        ("floor(x)", None, "floor"),
        ("exp(x)", None, "exp"),
        ("pi*x", None, "pi"),
        ("x/0", None, "divides by zero"),
        ("__import__('os')", None, "__import__"),
        ("x if x < 1 else 2", None, "jumps at x = 1"),
        ("5 if x == 0 else x", None, "jumps at x = 0"),
        ("0 if abs(x) < 1 else 1", None, "an if"),
        ("x if x < y else 0", "x y", "an if"),
        ("sum(1 if x < k else 0 for k in range(2))", None, "an if"),
        ("x - y", None, "order"),
        ("x - y", "x", "unknown name"),
        ("x", "x x", "different names"),
        ("x", 2, "different names"),
        ("x <= 1", None, "expected a term"),
        ("", None, "expected a term"),
        ([], None, "expected a term"),
        (sympy.sin(x), None, "sin"),
        (0.1 * x, None, "not exact"),
        (sympy.Piecewise((x, x > 0)), None, "no value"),
    ],
)
def test_other_terms_are_refused_by_name(term, inputs, reason):
    with pytest.raises(eg.BadInput, match=reason):
        eg.network(term, inputs)


def test_networks_that_do_not_fit_are_refused():
    f, wide, pair = eg.network("x"), eg.network("x + y", "x y"), eg.network("x, x")
    smooth, squashed = eg.Network([([[1]], [0])] * 2, activation="silu"), eg.Network([([[1]], [0])], final="tanh")
    for attempt, reason in [
        (lambda: wide @ f, "cannot feed"),
        (lambda: f + wide, "1 input, and another has 2"),
        (lambda: eg.stack(f, wide), "1 input, and another has 2"),
        (lambda: f - pair, "1 output"),
        (lambda: pair**2, "iterated"),
        (lambda: f**-1, "whole number"),
        (lambda: f * f, "f @ g"),
        (lambda: f / 0, "zero"),
        (lambda: f @ "x", "expected a network"),
        (lambda: f + smooth, "silu"),
        (lambda: f @ squashed, "tanh"),
        (wide.to_sympy, "one input"),
        (squashed.to_sympy, "only ReLUs"),
        (eg.load("uniform:2").to_sympy, "on a line"),
        (eg.pushforward(f, "normal").to_sympy, "uniform noise"),
    ]:
        with pytest.raises(eg.BadInput, match=reason):
            attempt()


def test_a_foreign_model_s_inputs_get_no_default_noise():
    ours = eg.network(TOOTH)
    theirs = public(foreign(ours.reading.found))
    for combined in ours @ theirs, ours + theirs, 2 * theirs, theirs**2, eg.stack(ours, theirs):
        with pytest.raises(eg.BadInput, match="latent"):
            eg.pushforward(combined)
    assert eg.w1(theirs @ ours, "uniform:1") == 0


def test_densities_keep_their_gaps_and_atoms():
    histogram = eg.Histogram([1, 0, 3], edges=[[0, 1, 2, 4]]).to_sympy()
    assert [histogram.subs(x, F(k, 2)) for k in (-1, 1, 3, 5, 9)] == [0, F(1, 4), 0, F(3, 8), 0]
    law = eg.pushforward(eg.network("max(a + b, 1)", "a b")).to_sympy()
    assert law.coeff(sympy.DiracDelta(x - 1)) == F(1, 2)
    assert [law.subs(x, F(k, 4)) for k in (3, 5, 9)] == [0, F(3, 4), 0]
    assert eg.Points([1, 2], [1, 3]).to_sympy() == (sympy.DiracDelta(x - 1) + 3 * sympy.DiracDelta(x - 2)) / 4
    assert [eg.Density("x^2").to_sympy().subs(x, t) for t in (-1, F(1, 2), 2)] == [0, F(3, 4), 0]
    assert eg.Density("exp(x)").to_sympy().subs(x, 0).doit() == 1 / (sympy.E - 1)


def test_results_are_rationals_or_intervals():
    assert eg.w1(eg.Points([0]), "uniform:1").to_sympy() is sympy.S.Half
    mean = eg.Density("exp(x)").mean()[0].to_sympy()
    assert isinstance(mean, sympy.Interval)
    assert mean.start < (1 / (sympy.E - 1)).evalf(100) < mean.end
    assert eg.network("x/3")(1)[0].latex() == r"\frac{1}{3}"
    assert r"\begin{cases}" in eg.network("abs(x)").latex()
