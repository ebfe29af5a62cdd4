"""What is proved without hints, what is refuted, and what must stay unproved."""

import json
import re
import runpy
from fractions import Fraction
from pathlib import Path

import pytest

import exactgen as eg

from oracles.lemmas import Text
from oracles.piecewise import statement

HEAD = """
def f(x): ...
def tent(x): return 2*relu(x) - 4*relu(x - 1/2) + 2*relu(x - 1)
def saw(n: Nat, x): return x if n == 0 else tent(saw(n - 1, x))
def zig(n: Nat, x): return x if n == 0 else zig(n - 1, 2*relu(x) - 4*relu(x - 1/2))
"""


def lemma(case):
    parameters, body = case.split(" | ")
    return f"{HEAD}@lemma\ndef it({parameters}):\n    {body}\n"


@pytest.mark.parametrize(
    "case",
    [
        "x, y | assert abs(x * y) == abs(x) * abs(y)",
        "x, y, t | assume(0 <= t <= 1); assert relu(t*x + (1 - t)*y) <= t*relu(x) + (1 - t)*relu(y)",
        "x, y, z | assert x*x + y*y + z*z >= x*y + y*z + z*x",
        "a, b, c, d | assert (a*c + b*d)**2 <= (a*a + b*b) * (c*c + d*d)",
        "x | assume(x > 0); assert x + 1/x >= 2",
        "x, y | assume(x <= y <= x); assert f(x) * x == f(y) * y",
        "x | assert floor(x) + floor(x + 1/2) == floor(2*x)",
        "k: Int | assume(k % 2 == 0 and k % 3 == 0); assert k % 6 == 0",
        "n: Nat | assert n * (n + 1) % 2 == 0",
        "n: Nat | assert sum(k**2 for k in range(n)) == n * (n - 1) * (2*n - 1) / 6",
        "n: Nat, x | assume(x >= -1); assert (1 + x)**n >= 1 + n*x",
        "n: Nat, k | assert sum(f(k + 1) - f(k) for k in range(n)) + k == f(n) - f(0) + k",
        "n: Nat, x | assume(0 <= x <= 1); assert 0 <= saw(n, x) <= 1",
        "x | assume(0 <= x <= 1); assert saw(80, x) == zig(80, x)",
        "x | assert 0 <= saw(80, x) <= 1",
        "x | assert saw(8, x) == sum(tent(128*x - k) for k in range(128))",
        " | assert saw(500, 1/3) == 2/3",
        "x | if x > 0:\n        assert x**3 > 0\n    else:\n        assert x**3 <= 0\n    assert x**3 <= 0 or x > 0",
    ],
)
def test_it_is_proved(case):
    found = eg.prove(lemma(case))
    assert found.verdict == "proved" and not found[0].notes
    assert eg.verify(json.loads(json.dumps(found.certificate))).claims[0].bounds == 1


@pytest.mark.parametrize(
    ("case", "values"),
    [
        ("x | assert x / 3 != 0.1", ["3/10"]),
        ("x | assume(x * x < 2); assert x < 1.4", ["7/5"]),
        ("k: Int | assert 2**k >= 1", [-1]),
        ("n: Nat | assert 2**n < 10**9", [30]),
        ("n: Nat | assert n < 12345", [12345]),
        ("n: Nat | it(n); assert n > 0", [0]),
        ("n: Nat | it(n - 1); assert sum(1 for k in range(n)) == n + 1", [0]),
        ("n: Nat, x | assume(0 <= x <= 1); assert saw(n, x) <= 1000 * x", [10, "1/1024"]),
        ("x | assert saw(20, x) == saw(20, 1 - x) + relu(1e-30 - abs(x - 0.1234567))", ["0.1234567"]),
        ("x | if x > 0:\n        assert x > 0\n    assert x > 0", [0]),
        ("x, y | assert sum(x for x in range(2)) == 2 * x", [0, 0]),
        (" | assert 0.1 + 0.2 != 0.3", []),
    ],
)
def test_it_is_refuted_simply(case, values):
    found = eg.prove(lemma(case))
    assert list(found.counterexample.values()) == list(map(Fraction, values))
    assert eg.verify(found.certificate).claims[0].bounds == 0


@pytest.mark.parametrize(
    ("case", "note"),
    [
        ("x | assert x / x == 1", "x = 0, 0/0"),
        ("x | assert 0 / x == 0", "divisor is not 0"),
        ("x | assert 1 / (2*x) == (1/x) / 2", "divisor is not 0"),
        ("k: Int | assert saw(k, 0) == 0", "k = -1"),
        ("x | assert f(x) == 0", "nothing else is known about f"),
        ("x | assert x * x != 2", "x*x = 2"),
        ("x | assert x > 0; assert relu(x) >= 0", "this step is false: at x = 0"),
    ],
)
def test_it_is_undecided(case, note):
    (found,) = eg.prove(lemma(case))
    assert (found.verdict, found.line) == ("undecided", 8) and note in str(found)
    with pytest.raises(eg.Undecided):
        _ = found.certificate


def test_lemmas_cannot_prove_each_other():
    text = HEAD + "@lemma\ndef a(x): b(x); assert f(x) > 0\n@lemma\ndef b(x): a(x); assert f(x) > 0"
    assert [(found.verdict, "first" in str(found)) for found in eg.prove(text)] == [("undecided", True)] * 2


def test_a_lemma_may_stand_above_those_that_it_uses():
    text = HEAD + "@lemma\ndef a(): b(1); assert f(1) > 0\n@lemma\ndef b(x): c(x); assert f(x) > 0\n"
    found = eg.prove(text + "@given\ndef c(x): assert f(x) > 1\n@given\ndef d(): assert f(0) < 0", "a")
    assert [(one.id, one.verdict, one.givens) for one in found] == [("a", "proved", ("c",))]


@pytest.mark.parametrize(
    "case",
    ["n: Nat | assume(0 < 2*n < 2); assert n == 7", "x | assume(x * x < 0); assert x == x", "x | no(x); assert x == 7"],
)
def test_a_contradiction_is_pointed_out(case):
    (found,) = eg.prove(lemma(case) + "@given\ndef no(x): assert f(x) < f(0) < f(x)")
    assert found.verdict == "proved" and found.is_vacuous and "contradict" in str(found)


def test_no_change_of_a_constant_is_proved_if_it_is_false():
    text = lemma("n: Nat, x | assume(0 <= x <= 1 / 2**n); it(n - 1, x); assert saw(n, x) == 2**n * x")
    text = re.sub("def (f|zig).*\n", "", text)
    assert eg.prove(text)
    false = 0
    for number in re.finditer("[0-9]+", text):
        changed = f"{text[: number.start()]}{int(number[0]) + 1}{text[number.end() :]}"
        if not re.search("n == 1|saw.n - 2", changed) and Text(changed).fails_somewhere("it"):
            false += 1
            assert eg.prove(changed).verdict == "refuted", changed
    assert false >= 3


def test_random_statements_get_the_verdict_of_another_solver():
    agrees = runpy.run_path(Path(__file__).parents[2] / "scripts" / "random_lemmas.py")["agrees"]
    assert [number for number in range(24) if not agrees(statement(number))] == []
