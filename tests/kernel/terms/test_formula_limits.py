"""Hostile formulas: any text is read or refused, and work and memory are paid for."""

import pytest
from faults.formulas import UNIT, about, against
from hypothesis import given, settings
from hypothesis import strategies as st

from exactgen.formats.formulas import read_formula
from exactgen.kernel import limits
from exactgen.kernel.arithmetic.numbers import Q, total
from exactgen.kernel.laws.density import Density
from exactgen.kernel.rules.lines import bernstein
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.intervals import enclose
from exactgen.kernel.terms.patches import patches

import inner as eg
from oracles.expressions import expressions

# fmt: off
TOKENS = [
    *"xy019.e_j+-*/^(), \n\0'[=:#\\²×\u0445\uff58\ud800", "**", "pi", "neg", "pos", "sign", "sqrt(", "log(", "max(",
    "exp(", "1e999", "^9999", "^-1", "^0", "/0", "^(1/2)", " if ", " for ", " in ", " not ", "lambda",
    "None", "...", "(" * 150,
]
# fmt: on
soups = st.lists(st.sampled_from(TOKENS), max_size=8).map("".join)
spliced = st.tuples(expressions, st.integers(0, 30), st.integers(0, 2), st.sampled_from(TOKENS)).map(
    lambda edit: edit[0][0][: edit[1]] + edit[3] + edit[0][0][edit[1] + edit[2] :]
)


@settings(max_examples=600)
@given(soups | spliced, st.sampled_from([Formula.parse, read_formula]))
def test_any_text_is_read_or_refused(text, reader):
    try:
        formula = reader(text)
        written = str(formula)
    except eg.BadInput as error:
        assert str(error).isprintable()
        return
    assert written.isascii() and Formula.parse(written) == formula
    whole = enclose(formula, dict.fromkeys(formula.variables, (Q(0), Q(1))))
    point = enclose(formula, dict.fromkeys(formula.variables, (Q(1, 3),) * 2))
    assert whole is None or (whole.lower <= point.upper and point.lower <= whole.upper)


LONG, EFFORT = f"1/{'7' * 20_000}", {"boxes": 500, "tolerance": "0"}
COSTLY = {
    "patches with long ends": about("integral", ["exp(x)"], "1", "2", EFFORT, box={"x": [LONG, "1"]}),
    "a long end that the formula does not use": about(
        "minimum", ["1/(x - x)"], "0", "1", EFFORT, box=UNIT | {"y": [LONG, "1"]}
    ),
    "derivatives": about("integral", ["sin(" * 150 + "x" + ")" * 150], "0", "1", {**EFFORT, "boxes": 0}, box=UNIT),
}


@pytest.mark.parametrize("name", COSTLY)
def test_it_is_paid_for(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_STEPS", 3_000_000)
    with pytest.raises(eg.LimitExceeded, match="too much work"):
        eg.verify(COSTLY[name])


def test_denominators_do_not_pile_up_over_patches():
    (patch,) = patches(Formula.parse("(x - 3)^(0*x - 9)"), "x", [[(Q(0), Q(1, 8))]], crossed=True, clip=False)
    assert all(end.denominator.bit_count() == 1 for end in (patch.integral.lower, patch.integral.upper))
    assert patch.values.lower <= Q(-8, 23) ** 9 < Q(-1, 3) ** 9 <= patch.values.upper


def test_the_halves_of_a_piece_are_summed_before_the_next(monkeypatch):
    lengths = []
    monkeypatch.setattr(bernstein, "total", lambda terms: lengths.append(len(terms)) or total(terms))
    points = {"kind": "points", "points": [[f"{k}/10"] for k in range(10)], "weights": [1] + [2] * 9}
    eg.verify(against("100 + x", points, "0", "1", {"rule": "bernstein", "halvings": 20}))
    assert max(lengths) == 21 and sum(lengths) > 300


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("sqrt(x)", "proportional to sqrt(x)"),
        ("1 - max(0, 2 - 1e200*abs(x - 1/3))", ", or 0 where that is negative"),
        ("1 + sqrt(sin(x)^2 + cos(x)^2 - 1)", "(a root of a negative number counts as 0)"),
    ],
)
def test_a_density_says_what_it_counts_as_zero(text, ending):
    assert Density(Formula.parse(text)).describe().endswith(ending)
