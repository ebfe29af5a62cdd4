"""Reading formulas, enclosing them, and the claims that can be made about them."""

import copy
import re

import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from exactgen.formats.formulas import read_formula
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.errors import BadInput, LimitExceeded, Malformed, Rejected
from exactgen.kernel.terms.balls import ends, evaluate
from exactgen.kernel.terms.derivatives import derivative
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.intervals import enclose
from exactgen.kernel.terms.patches import patches

import inner as eg
from claims import Draft, enclosed
from oracles.expressions import expressions, holds, mp, real

UNIT, SQUARE = {"x": ["0", "1"]}, {"x": ["0", "1"], "y": ["0", "1"]}
TRUE, FALSE, OPEN = Enclosure.exactly(1), Enclosure.exactly(0), Enclosure(Q(0), Q(1))
TINY = Q(1, 10**100)
places = st.integers(-12, 12).map(lambda k: Q(k, 8))
sides = st.tuples(places, st.sampled_from([Q(1, 1000), Q(1, 8), Q(1), Q(5)])).map(lambda s: (s[0], s[0] + s[1]))


def measured(quantity, *texts, witness=None, **options):
    return enclosed(quantity, [Formula.parse(text) for text in texts], [witness] if witness else [], **options)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1 + 2.5e-3 + 0.010 + 08.", "81125/10000"),
        ("-x^2", "-9"),
        ("2^x^2", None),
        ("x^-2 * 2**3^2", "512/9"),
        ("1 - x - 1/2/x", "-13/6"),
        ("max(1, x, 2) + min(x, -x) + abs(-x) + +1", "4"),
        ("2 × x² − 6 ÷ x\n", "16"),
        ("sqrt(x^2/4) + (x + 1)^(1/2)", "7/2"),
    ],
)
def test_text_means_what_it_says(text, value):
    assert read_formula(text).substitute(x=3).value == Q(value or 512)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "empty"),
        ("2x", "write 2*x"),
        ("(x", "brackets"),
        ("__import__('os')", "character"),
        ("x.real", "cannot hold"),
        ("open(x)", "unknown function"),
        ("sign(x)", "unknown function"),
        ("x if x else 1", "cannot hold"),
        ("x // 2", "cannot hold"),
        ("x, y", "cannot hold"),
        ("max(*x, 1)", "cannot hold"),
        ("sin", "is a function"),
        ("sin()", "one argument"),
        ("sin(x, y)", "one argument"),
        ("max(x)", "two arguments"),
        ("True", "not a number"),
        ("1j", "not a number"),
        ("0x10", "not a number"),
        ("1_0", "not a number"),
        ("1e999999999", "not a number"),
        ("x/(1 - 1)", "divides by zero"),
        ("0^-1", "divides by zero"),
        ("9^9^9", "factors in a power"),
        ("(9^999)^999", "bits"),
        ("1e999*1e999*1e999*1e999", "bits"),
        pytest.param("-" * 15000 + "x", "too deeply", id="deep"),
        pytest.param("x+" * 15000 + "x", "characters", id="long"),
    ],
)
def test_bad_text_is_refused(text, reason):
    with pytest.raises(BadInput, match=re.escape(reason)):
        read_formula(text)


@given(expressions)
def test_the_written_text_reads_back(expression):
    formula = Formula.parse(expression[0])
    assert Formula.parse(str(formula)) == formula
    assert Formula.parse(str(shifted := (1 - formula.substitute(y=Q(-1, 2))) * Q(-2, 3))) == shifted


@settings(max_examples=150)
@given(expressions, sides, sides)
def test_ranges_and_slopes_hold_the_truth(expression, across, up):
    formula, function = Formula.parse(expression[0]), expression[1]
    found = enclose(formula, {"x": across, "y": up})
    (patch,) = patches(formula, "xy", [[across], [up]], crossed=True, clip=False)
    xs, ys = ([real(low + (high - low) * Q(k, 4)) for k in range(5)] for low, high in (across, up))
    for y in ys:
        row = [function(x, y) for x in xs]
        assert all(
            holds(found.lower, value, found.upper) and holds(patch.values.lower, value, patch.values.upper)
            for value in row
        )
        if (slope := patch.slopes[0]) is not None:
            assert all(holds(-slope, (row[k + 1] - row[k]) / (xs[1] - xs[0]), slope) for k in range(4))


@given(expressions, places, places, st.integers(1, 4))
def test_derivatives_match_differences(expression, x, y, order):
    formula, point = Formula.parse(expression[0]), {"x": (x + Q(1, 77),) * 2, "y": (y + Q(1, 31),) * 2}
    found = enclose(derivative(formula, "x", order), point)
    wanted = mp.diff(lambda t: expression[1](t, real(point["y"][0])), real(point["x"][0]), order)
    assert found is None or real(found.lower) - 1e-20 <= wanted <= real(found.upper) + 1e-20


@pytest.mark.parametrize("text", ["0*log(x)", "sin(1/x)", "sqrt(x)^0", "min(1/x, 0)", "1/(1/x)", "x^0.3", "exp(1e9*x)"])
def test_what_is_undefined_somewhere_has_no_enclosure(text):
    assert enclose(Formula.parse(text), {"x": (Q(-1), Q(1))}) is None
    assert ends(evaluate(Formula.parse(text), {"x": arb(0, 1)}).item()) is None


def test_tiny_values_are_rounded_outward():
    for text, sign in (("exp(-1e9)", 1), ("-exp(-1e9)", -1), ("(1/3 + x)^9000", 1)):
        found = enclose(Formula.parse(text), {"x": (Q(0), Q(0))})
        assert sorted([sign * found.lower, sign * found.upper]) == [0, Q(1, 2**4096)]


@pytest.mark.parametrize(
    ("first", "second", "truth"),
    [
        ("(a + b)^3", "a^3 + 3*a*b*(a + b) + b^3", TRUE),
        ("1/(n*(n + 1))", "1/n - (n + 1)^-1", TRUE),
        ("(sqrt(1 + 8*z) - 1)^2/8 + (sqrt(8*z + 1) - 1)/4", "z", TRUE),
        ("sqrt(1 + sqrt(x/y))^4", "1 + 2*sqrt(x/y) + x/y", TRUE),
        ("exp(-x)*pi", "pi*exp(0 - x)", TRUE),
        ("(a + b)^2", "a^2 + 2*a*b + b^2 + 1e-100", FALSE),
        ("x*(x - 1)*(x - 2)", "0", FALSE),
        ("x/y", "y/x", FALSE),
        ("sqrt(x^2)", "x", OPEN),
        ("sqrt(x*y)", "sqrt(x)", OPEN),
        ("sin(x)", "cos(x)", OPEN),
        ("sin(x)", "sin(x + 1e-100)", OPEN),
        ("x^y", "x^z", OPEN),
        ("pi", "355/113", OPEN),
    ],
)
def test_identities(first, second, truth):
    assert measured("identity", first, second) == truth


RAY, LINE = {"x": ["1", None]}, {"x": [None, None]}


def square(weight, root):
    return {"squares": [{"weight": weight, "root": root}]}


@pytest.mark.parametrize(
    ("small", "large", "box", "strict", "witness", "truth"),
    [
        ("x", "x^2", RAY, "yes", None, TRUE),
        ("x^2", "x", UNIT, "yes", None, TRUE),
        ("1/x", "1", RAY, "no", None, TRUE),
        ("x^3", "-1", {"x": [None, "-1"]}, "no", None, TRUE),
        ("0", "x^2", LINE, "no", None, TRUE),
        ("0", "x^2 + 1", LINE, "yes", None, TRUE),
        ("x", "x", UNIT, "no", None, TRUE),
        ("2*x", "x^2 + 1", LINE, "no", square("1", "x - 1"), TRUE),
        ("x", "x", UNIT, "yes", None, OPEN),
        ("0", "x^2", LINE, "yes", None, OPEN),
        ("0", "1 - x", LINE, "no", None, OPEN),
        ("x + 1e-100", "x^2", RAY, "no", None, OPEN),
        ("x", "1 - 1e-100", UNIT, "no", None, OPEN),
        ("0", "1/(x - 1/2)", UNIT, "no", None, OPEN),
        ("0", "1/(x - 2)", UNIT, "no", None, OPEN),
        ("0", "sin(x)", RAY, "no", None, OPEN),
        ("2*x", "x^2 + 1", LINE, "yes", square("1", "x - 1"), OPEN),
        ("2*x + 1e-100", "x^2 + 1", LINE, "no", square("1", "x - 1"), OPEN),
        ("x", "x^2", UNIT, "no", {"point": {"x": "1/2"}}, FALSE),
        ("x", "x^2", UNIT, "no", {"point": {"x": "1"}}, OPEN),
        ("1/x", "0", UNIT, "no", {"point": {"x": "0"}}, OPEN),
        ("0", "x^2", LINE, "yes", {"point": {"x": "0"}}, FALSE),
    ],
)
def test_inequalities(small, large, box, strict, witness, truth):
    assert measured("inequality", small, large, box=box, strict=strict, witness=witness) == truth


@pytest.mark.parametrize(
    ("strict", "witness", "reason"),
    [
        ("no", square("-1", "x"), "not shown to be non-negative"),
        ("no", square("1", "1/x"), "must be polynomials"),
        ("no", square("y", "1"), "must be polynomials"),
        ("no", {"point": {"x": "2"}}, "not inside"),
        ("no", {"point": {"x": "-1"}}, "not inside"),
        ("yes", {"point": {"x": "0"}}, "not inside"),
        ("no", {"point": {}}, "x is missing"),
        ("no", {"squares": [], "trust": "me"}, "unknown field"),
    ],
)
def test_bad_witnesses_of_an_inequality(strict, witness, reason):
    with pytest.raises(Rejected, match=reason):
        measured("inequality", "x^2", "0", box=UNIT, strict=strict, witness=witness)


VALUES = [
    ("value", "log(x) + pi", {"at": {"x": "2"}}, mp.log(2) + mp.pi),
    ("value", "x/(1 + x)", {"at": {"x": "2"}}, Q(2, 3)),
    ("minimum", "1/2 + x*y", {"box": SQUARE}, Q(1, 2)),
    ("minimum", "x^3 - x", {"box": UNIT}, -2 / mp.sqrt(27)),
    ("minimum", "sqrt(x) + abs(y - 1/2)", {"box": SQUARE}, Q(0)),
    ("maximum", "x*exp(-3*x)", {"box": UNIT}, mp.exp(-1) / 3),
    ("maximum", "1/(x^2 - x + 1)", {"box": UNIT}, mp.mpf(4) / 3),
    ("maximum", "cos(7*x + 1)", {"box": UNIT}, mp.mpf(1)),
    ("integral", "x^5*y + 1", {"box": {"x": ["-1", "2"], "y": ["0", "1"]}}, Q(33, 4)),
    ("integral", "exp(-x^2)", {"box": UNIT}, mp.sqrt(mp.pi) * mp.erf(1) / 2),
    ("integral", "sqrt(x) - abs(x - 1/3)", {"box": UNIT}, mp.mpf(7) / 18),
    ("integral", "x*sin(pi*y)", {"box": SQUARE}, 1 / mp.pi),
    ("lipschitz", "3*x - 4*y", {"box": SQUARE, "ground": "l2"}, Q(5)),
    ("lipschitz", "3*x - 4*y", {"box": SQUARE, "ground": "l1"}, Q(4)),
    ("lipschitz", "3*x - 4*y", {"box": SQUARE, "ground": "linf"}, Q(7)),
    ("lipschitz", "max(x, 3*x - 1) + abs(x - 2/3)", {"box": UNIT, "ground": "l2"}, Q(4)),
    ("lipschitz", "sin(2*pi*x)*y/2", {"box": SQUARE, "ground": "l2"}, +mp.pi),
]


@pytest.mark.parametrize(("quantity", "text", "options", "value"), VALUES)
def test_values_are_enclosed_and_no_tighter_claim_passes(quantity, text, options, value):
    draft = Draft()
    found = draft.claim(quantity, [Formula.parse(text)], **options)
    if isinstance(value, Q):
        assert found == Enclosure.exactly(value)
    else:
        assert holds(found.lower, value, found.upper)
        assert found.upper - found.lower < Q(1, 10**5)
    certificate = draft.certificate()
    eg.verify(certificate)
    for end, shift in (("lower", TINY), ("upper", -TINY)):
        spoiled = copy.deepcopy(certificate)
        spoiled["claims"][0][end] = str(Q(spoiled["claims"][0][end]) + shift)
        with pytest.raises(Rejected, match=f"{end} bound is not proved"):
            eg.verify(spoiled)


@pytest.mark.parametrize(
    ("quantity", "text", "options", "error", "reason"),
    [
        ("value", "1/x", {"at": {"x": "0"}}, Rejected, "not shown to be defined"),
        ("value", "x + y", {"at": {"x": "0"}}, Malformed, "y is missing"),
        ("value", "pi", {"at": {"pi": "3"}}, Malformed, "not the name of a variable"),
        ("minimum", "1/(x - 1/3)", {"box": UNIT}, Rejected, "not shown to be defined"),
        ("maximum", "log(x)", {"box": UNIT}, Rejected, "not shown to be defined"),
        ("integral", "1/(x - 1/3)", {"box": UNIT}, Rejected, "not shown to be defined"),
        ("integral", "1", {"box": {}}, Rejected, "at least one variable"),
        ("lipschitz", "sqrt(x)", {"box": UNIT, "ground": "l2"}, Rejected, "not shown to be defined"),
        ("lipschitz", "log(x - 2)", {"box": UNIT, "ground": "l2"}, Rejected, "not shown to be defined"),
        ("minimum", "x", {"box": RAY}, Malformed, "bounded box"),
        ("minimum", "x", {"box": {"x": ["1", "0"]}}, Malformed, "first end"),
        ("lipschitz", "x", {"box": {"x": ["1", "1"]}, "ground": "l2"}, Malformed, "first end"),
    ],
)
def test_claims_that_make_no_sense(quantity, text, options, error, reason):
    with pytest.raises(error, match=reason):
        measured(quantity, text, **options)


@pytest.mark.parametrize(
    ("text", "error", "reason"),
    [
        ("(1 + x)^9999", LimitExceeded, "degrees"),
        ("(a + b + c + d + e + f + g + h)^200", LimitExceeded, "terms"),
        ("(1e999*x + 1/7)^200", LimitExceeded, "bits"),
        ("1/(x - x)", Rejected, "always zero"),
    ],
)
def test_expanding_is_bounded(text, error, reason):
    with pytest.raises(error, match=reason):
        measured("identity", text, "0")


def test_a_kink_has_no_derivative_to_write_down():
    with pytest.raises(BadInput, match="no derivative"):
        derivative(Formula.parse("abs(x)"), "x").to_json(str)
