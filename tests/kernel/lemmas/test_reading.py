"""What a text of lemmas may hold. Each fault is refused with its line and column."""

import pytest

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.lemmas.terms import read_condition
from exactgen.kernel.lemmas.text import Lemmas
from exactgen.kernel.lemmas.values import Evaluator
from exactgen.kernel.networks.network import Network, Squash
from exactgen.kernel.networks.wiring import affine
from exactgen.kernel.terms.formula import Formula

HEAD = """def F(n: Nat, x): return x if n == 0 else F(n - 1, x)
def half(n: Nat): return 0 if n == 0 else half(n - 1) + 1/2
two = network("two")
@lemma
def other(k: Int): assert k == k
@lemma
def this(n: Nat, i: Int, x):
"""


def read(text):
    return Lemmas(text, lambda file: affine([[1], [2]]))


def refusal(text):
    """The reason, if it comes with the place of the mark ¦."""
    before = text[: text.index("¦")].split("\n")
    with pytest.raises(BadInput) as error:
        read(text.replace("¦", ""))
    place, _, reason = str(error.value).partition(": ")
    assert place == f"line {len(before)}, column {len(before[-1]) + 1}"
    return reason


BODIES = {
    "an integer is needed": [
        "assert F(¦x, x) == x",
        "assert F(¦n / 2, x) == x",
        "assert F(¦2**i, x) == x",
        "assert F(¦2**(n - 1), x) == x",
        "assert F(¦half(n), x) == x",
        "assert F(¦x % 2, x) == x",
        "assert F(¦max(n, x), x) == x",
        "assert F(¦n if x > 0 else 0.5, x) == x",
        "assert F(¦sum(x for k in range(n)), x) == x",
        "assert 2**¦x > 0",
        "assert x**¦0.5 >= 0",
        "assert sum(1 for k in range(¦x)) >= 0",
        "other(¦x); assert x == x",
        "this(¦n - 1/2, i, x); assert x == x",
    ],
    "positive constant": [
        "assert x // ¦0 == 0",
        "assert x % ¦-2 == 0",
        "assert x // ¦n == 0",
        "assert x % (¦1/0) == 0",
    ],
    "unknown": [
        "assert ¦y == 0",
        "assert ¦exp(x) > 0",
        "assert ¦pi > 3",
        "assert ¦other(i) == 0",
        "¦F(n, x); assert x == x",
        "¦__import__('os'); assert x == x",
        "assert sum(k for k in range(¦k)) == 0",
        "assert sum(k for k in range(n)) == ¦k",
        "if x > 0:\n        y = 1\n    assert ¦y == 1",
    ],
    "not a number": [
        "assert ¦True == 1",
        "assert x == ¦0x10",
        "assert x == ¦1j",
        "assert x < ¦1e9999",
        "assert ¦'é' == 1",
    ],
    "expected a term": [
        "assert (¦x > 0) + 1 > 0",
        "y = ¦x > 0; assert x == x",
        "assert ¦x.real == x",
        "assert (¦y := 1) > 0",
    ],
    "expected a condition": [
        "assert ¦x",
        "assert ¦True",
        "assert x > 0 or ¦1",
        "assert ¦x is x",
        "assert (1 if ¦x else 0) > 0",
    ],
    "for a power": ["assert ¦x ^ 2 >= 0"],
    "takes": ["assert ¦relu(x, x) > 0", "assert ¦max(x) > 0", "assert ¦F(n) > 0", "assert ¦F(n, x=x) > 0"],
    "write a sum": [
        "assert ¦sum(k for k in range(1, n)) > 0",
        "assert ¦sum(k for k in range(n) if k > 1) > 0",
        "assert ¦sum((k for k in range(n)), 1) > 0",
        "assert ¦sum(k for k in range(n) for j in range(n)) > 0",
        "assert ¦sum(relu for relu in range(n)) > 0",
    ],
    "several outputs": [
        "assert ¦two(x) > 0",
        "assert ¦two(x)[2] > 0",
        "assert ¦two(x)[n] > 0",
        "assert ¦F(n, x)[0] > 0",
    ],
    "before all other": [
        "assert x > 0; ¦assume(x > 0); assert x > 0",
        "y = x; ¦assume(y > 0); assert x > 0",
        "if x < 0:\n        ¦assume(x > 0)\n    assert x >= 0",
        "¦assume(x > 0, x > 1); assert x > 1",
    ],
    "has a meaning": ["¦x = 1; assert x == 1", "y = 1; ¦y = 2; assert y == 2", "¦F = 1; assert F == 1"],
    "the last statement": ["assert x == x; ¦other(i)", "¦if x > 0:\n        assert x > 0", "¦pass"],
    "expected `assert": ["¦assert x > 0, x < 0", "¦return 1; assert x > 0", "¦x += 1; assert x > 0"],
    "ASCII": ["assert ¦ｘ == x", "assert ¦х == x"],
    "invisible": ["assert x == x  # ¦\u202e", "assert x == x¦\r", "assert x == x¦\0"],
    "invalid": ["assert x ¦= 1"],
}
TEXTS = {
    "may not end": [
        "def f(n: Nat): return ¦f(n)",
        "def f(n: Nat): return ¦f(n - 1) + 1",
        "def f(n: Int): return 0 if n == 0 else ¦f(n - 1)",
        "def f(n): return 0 if n == 0 else ¦f(n - 1)",
        "def f(n: Nat): return 0 if n == 0 else ¦f(n + 1)",
        "def f(n: Nat): return 0 if n == 1 else ¦f(n - 1)",
        "def f(n: Nat): return ¦f(n - 1) if n == 0 else 0",
        "def f(n: Nat): return 0 if n == 0 else f(n - 1) + ¦f(n)",
        "def f(n: Nat, x): return 0 if n == 0 else f(n - 1, ¦f(n, x))",
        "def f(n: Nat): return 0 if n == 0 else sum(¦f(n - 1) for n in range(9))",
        "def f(x, n: Nat): return 0 if n == 0 else ¦f(x, n - 1)",
        "def f(): return ¦f() + 1",
        "def f(n: Nat): y = ¦f(n - 1); return 0 if n == 0 else y",
    ],
    "define it above": ["def f(x): return ¦g(x) + 1\ndef g(x): return f(x)", "c = ¦f(1)\ndef f(x): return c + 1"],
    "an integer is needed": ["def f(n: Nat): return 0 if n == 0 else 2**¦f(n - 1) / 2"],
    "has a meaning": [
        "def f(x): ...\n¦def f(x): return 0",
        "c = 1\n¦c = 2",
        "¦def relu(x): return x",
        "def f(x, ¦x): return x",
        "def f(¦abs): return 1",
        "¦Nat = 1",
        "@given\ndef a(): assert 0 == 0\n@lemma\n¦def a(): assert 0 == 1",
    ],
    "on one line": ["¦a = network('''a\n@lemma\n''')", "¦a = network('a\\\n@lemma')"],
    "no function here": ["def f(x): ...\ndef g(f): return ¦f(1)"],
    "first parameter is a Nat": [
        "@lemma\ndef a(n: Int): ¦a(n - 1); assert n > 0",
        "@lemma\ndef a(x, n: Nat): ¦a(x, n - 1); assert n > 0",
        "@lemma\ndef a(): ¦a(); assert 0 > 0",
    ],
    "no proof": ["@given\ndef a(x): ¦assert x > 0; assert x > 1"],
    "no defaults": ["¦def f(x=1): ...", "¦def f(*x): ...", "¦def f(x) -> Int: ...", "¦def f(x, /): ..."],
    "the sorts": ["def f(x: ¦int): ..."],
    "either": ["@¦lemma\n@given\ndef a(): assert 0 > 0", "@¦theorem\ndef a(): assert 0 > 0"],
    "put @lemma": ["¦def a(x): assert x > 0", "¦def a(x): pass"],
    "expected a def": ["¦import os", "¦print(1)", "¦a = b = 1", "¦assume(0 > 1)"],
}


@pytest.mark.parametrize(("reason", "body"), [(reason, body) for reason in BODIES for body in BODIES[reason]])
def test_a_faulty_lemma_is_refused(reason, body):
    assert reason in refusal(f"{HEAD}    {body}")


@pytest.mark.parametrize(("reason", "text"), [(reason, text) for reason in TEXTS for text in TEXTS[reason]])
def test_a_faulty_declaration_is_refused(reason, text):
    assert reason in refusal(text)


@pytest.mark.parametrize("term", ["-" * 3000 + "x", "x" + " + x" * 60_000, "9**9**9", "1" * 4000])
def test_size_is_capped(term):
    with pytest.raises((LimitExceeded, BadInput), match="limit|deeply"):
        read(f"{HEAD}    assert {term} > 0")


def test_decimals_are_read_from_the_source_also_after_other_letters():
    text = read('@lemma\ndef a(): "é ≤"; assert 0.1 + 1e-400 == 0.30000000000000000001')
    assert [side.value for side in text.lemmas["a"].conclusion.operands] == [
        Q(1, 10) + Q(1, 10**400),
        Q(3, 10) + Q(1, 10**20),
    ]


def test_the_wording_has_what_the_statement_needs_and_no_more():
    text = read(
        'c = 2\ndef unused(x): ...\ndef f(x): "Is 0."; return c * x\ndef g(x): return f(x)\n'
        "@lemma\ndef a(x):\n  assume(x > 0)\n  y = g(x)\n  assert unused(x) > 0\n  assert y > 0"
    )
    assert "|".join(line.strip() for line in text.wording(["a"])) == (
        "c = 2|def f(x):|return c * x|def g(x):|return f(x)|@lemma|def a(x):|assume(x > 0)|y = g(x)|assert y > 0"
    )


@pytest.mark.parametrize(
    "lemma", ["def p(a): assert a == a", "def p(): assert sum(a for a in range(2)) == 1", "def p(): assert f(1) == 1"]
)
def test_a_name_that_hides_a_network_does_not_speak_of_it(lemma):
    text = read(f'def f(x): a = x; return a\na = network("a")\n@lemma\n{lemma}\n@lemma\ndef q(): assert a(0)[0] == 0')
    assert (text.networks_in("p"), set(text.networks_in("q"))) == ([], {text.networks["a"]})


@pytest.mark.parametrize("other", [{"activations": [["tanh"]]}, {"squash": Squash("tanh", (Q(1),), (Q(0),))}])
def test_only_relu_networks_are_read(other):
    with pytest.raises(BadInput, match="line 1, column 1: .* has tanh"):
        Lemmas('a = network("a")', lambda file: Network(affine([[1]]).layers * 2, **other))


def test_a_condition_and_a_formula_share_their_terms():
    condition = read_condition(" relu(y1) + neg <= 1/2 ", ["y1", "neg"])
    assert condition.operands[0] == Formula.parse("relu(y1) + neg")
    assert [Evaluator({})(condition, {"y1": Q(-1), "neg": value}) for value in (Q(1, 2), Q(1))] == [True, False]


@pytest.mark.parametrize("text", ["y", "z > 0", "y > 0; y < 1", "", "sum(y for k in range(2)) > 0"])
def test_other_conditions_are_refused(text):
    with pytest.raises(BadInput):
        read_condition(text, ["y"])
