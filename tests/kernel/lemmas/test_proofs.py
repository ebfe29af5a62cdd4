"""Each kind of node, and each way to a fact: a proof that is accepted, and more that must not be."""

import pytest

from exactgen.formats.certificates import certificate_of
from exactgen.kernel.errors import Rejected
from exactgen.kernel.facts import derive
from exactgen.kernel.lemmas.text import Lemmas
from exactgen.verifying import verify

HEAD = """
def f(x): ...
def g(x): ...
def F(n: Nat): return 0 if n == 0 else F(n - 1)
@given
def positive(x): assert f(x) > 0
@lemma
def trivial(k: Int): assert k == k
@lemma
def absurd(): assert 0 > 1
"""
X, MINUS_X, BEFORE = [["1", 0]], [["-1", 0]], [["1", 0], ["-1"]]
CLOSED = [["cases", 0]]  # the goal is false as it stands


def lemma(parameters, body):
    return Lemmas(f"{HEAD}@lemma\ndef it({parameters}):\n    {body}", None)


def proof(text, *proofs, name="it", givens=(), premises=()):
    return derive("proof", [text], {"lemma": name, "givens": list(givens), "proofs": list(proofs)}, premises)


def leaf(*facts):
    return ["leaf", *(["1", fact] if isinstance(fact, int) else fact for fact in facts)]


RELU = [["unfold", 1], leaf(0, 1)]
EQUAL = [["equal", 2, 3], ["cases", 2], leaf(["-1", 0], 3), leaf(0, 3), leaf(["-1", 3], 1)]
WHOLE = [["whole", X], ["cases", 2], leaf(0, 3), leaf(1, 3)]
SPLIT = [["split", ">=", X], ["cases", 1], leaf(0, ["1", 2, 2]), leaf(0, ["1", 2, 2])]
RANGE = [["range", [["1", 1]], 0, None, "1", 0], ["cases", 2], leaf(0, 3), leaf(1, 4)]
QUOTIENT = [["unfold", 1], ["cases", 2], leaf(0, ["-1", 3]), leaf(3, ["1", 0, 1])]
GOOD = [
    ("x", "assume(x > 0); assert x > 0", [leaf(0, 1)]),
    ("x", "assume(x == 0); assert x * x <= 0", [leaf([MINUS_X, 0], 1)]),
    ("x", "assert x * x >= 0", [["square", X], leaf(0, 1)]),
    ("x", "assert x * x >= 0", SPLIT),
    ("x", "assert relu(x) >= 0", RELU),
    ("x, y", "assume(x == y); assert f(x) <= f(y)", EQUAL),
    ("k: Int", "assume(k > 0); assert k >= 1", WHOLE),
    ("x", "assume(x <= 1); assert relu(x) <= 1", RANGE),
    ("x", "assume(x > 0); assert 1 / x > 0", QUOTIENT),
]
BAD = [
    ("x", "assume(x >= 0); assert x > 0", [leaf(0, 1)], "no contradiction"),
    ("x", "assume(x > 0); assert x > 1", [leaf(0, 1)], "no contradiction"),
    ("x", "assume(x > 0); assert x > 1e-30", [leaf(0, 1)], "no contradiction"),
    ("x", "assert x > 0", [leaf()], "no contradiction"),
    ("x", "assert x > 0", [leaf(0)], "no contradiction"),
    ("x", "assert x > 0", [leaf(["-1"])], "positive constant"),
    ("x", "assert x >= 0", [leaf(["0", 0])], "positive constant"),
    ("x", "assert x >= 0", [leaf(0, ["-1", 0])], "positive constant"),
    ("x", "assert x >= 0", [leaf(["1", 0, 0], [X, 0])], "positive constant"),
    ("x, y", "assume(x == 0); assert y >= 0", [leaf(["1", 0, 1], ["-1", 0, 1])], "no contradiction"),
    ("x", "assume(x >= 0); assert x > 0", [leaf(["1", 0, 1], ["1", 0, 0])], "no contradiction"),
    ("x", "assert x == 0", [leaf(0)], "no comparison"),
    ("x", "assert x > 0", [leaf(1)], "a fact"),
    ("x", "assert x > 0", [leaf(-1)], "a fact"),
    ("x", "assert x > 0", [leaf(False)], "a fact"),
    ("x", "assert x > 0", [["leaf", []]], "a polynomial"),
    ("x", "assert x > 0", [["cases", 0]], "no cases"),
    ("x", "assume(x >= 0); assert x == 0", [["cases", 1]], "left open"),
    ("x", "assume(x <= 0); assert x == 0", [["cases", 1], leaf(0, 2)], "left open"),
    ("x", "assume(x <= 0); assert x == 0", [["cases", 1], leaf(0, 2), leaf(2, 3)], "a fact"),
    ("x", "assume(x <= 0); assert x == 0", [["cases", 1], leaf(0, 2), leaf(0, 2)], "no contradiction"),
    ("x", "assert x == x", [], "left open"),
    ("x", "assert x == x", CLOSED * 2, "is over"),
    ("x", "assert x * x > 0", [["square", X], leaf(0, 1)], "no contradiction"),
    ("x", "assert x * x >= 0", [["square", [["1", 1]]]], "an atom"),
    ("x", "assert x * x > 0", SPLIT, "no contradiction"),
    ("x", "assert x * x >= 0", [["split", "<", X]], "unknown kind"),
    ("x", "assert relu(x) > 0", RELU, "no contradiction"),
    ("x", "assert f(x) >= 0", RELU, "a fact"),
    ("x", "assert x >= 0", RELU, "an atom"),
    ("x, y", "assume(x == y); assert f(x) <= g(y)", EQUAL, "one function"),
    ("x, y", "assume(x >= y); assert f(x) <= f(y)", EQUAL, "positive constant"),
    ("x, y", "assert x <= y", [["equal", 0, 1]], "one function"),
    ("x", "assert (1 if x > 0 else 0) <= (1 if x < 0 else 0)", [["equal", 1, 2]], "one function"),
    ("k", "assume(k > 0); assert k >= 1", WHOLE, "need not be an integer"),
    ("k: Int", "assert k > 0", [["whole", [["1/2", 0]]]], "need not be an integer"),
    ("k: Int", "assert 2**k > 0", [["whole", [["1", 1]]]], "need not be an integer"),
    ("n: Nat", "assert 2**(n - 1) > 0", [["whole", [["1", 1]]]], "need not be an integer"),
    ("n: Nat", "assert (1/2)**n > 0", [["whole", [["1", 1]]]], "need not be an integer"),
    ("k: Int", "assert F(k) > 0", [["whole", [["1", 1]]]], "need not be an integer"),
    ("x", "assert relu(x) > 0", [["whole", [["1", 1]]]], "need not be an integer"),
    ("x", "assume(x <= 2); assert relu(x) <= 1", RANGE, "no contradiction"),
    ("x", "assume(x <= 1); assert relu(x) < 1", RANGE, "no contradiction"),
    ("x", "assume(x <= 1); assert relu(-x) <= 1", [["range", [["-1", 0]], 0, None, "1", 0], *RANGE[1:]], "a fact"),
    ("x", "assume(x <= 1); assert f(x) <= 1", RANGE, "arbitrary"),
    ("x", "assume(x <= 1); assert floor(x) <= 1", RANGE, "not built from"),
    ("x", "assume(x <= 1); assert relu(x * x) <= 1", RANGE, "not built from"),
    ("x", "assume(x <= 1); assert 1 / x <= 1", RANGE, "not built from"),
    ("x", "assume(x <= 1); assert x / 0 <= 1", RANGE, "by zero"),
    ("k: Int", "assume(k <= 1); assert F(k) <= 1", RANGE, "not built from"),
    ("x, y", "assume(x <= 1); assert y <= 1", RANGE, "another parameter"),
    ("x", "assert x > 0", [["range", X, 0, "1", "0", 0]], "low to high"),
    ("x", "assert x > 0", [["range", X, None, "1", "2", 0]], "another parameter"),
    ("x", "assume(x >= 0); assert 1 / x > 0", QUOTIENT, "no contradiction"),
    ("", "assert 0 / 0 == 0", CLOSED, "left open"),
    ("", "assert 1 / 0 >= 0", [["unfold", 0], leaf(0, 1)], "a fact"),
    ("", "assert F(-1) <= F(-2)", [["unfold", 0], leaf(0, 1)], "a fact"),
    ("x", "assert x > 0", [["use", "absurd"], ["cases", 1]], "cannot be used"),
    ("x", "assert f(x) > 0", [["use", "positive", X], leaf(0, 1)], "cannot be used"),
    ("x", "assert x > 0", [["use", "nothing"]], "cannot be used"),
    ("k: Int", "assert k > 0", [["use", "it", BEFORE]], "cannot be used"),
    ("n: Nat", "assert n > 0", [["use", "it"]], "parameters"),
    ("n: Nat", "assert n > 0", [["use", "it", X], leaf(1, 2)], "a fact"),  # circular
    ("n: Nat", "it(n); assert n > 0", [leaf(1, 2)], "a fact"),
    ("n: Nat", "it(n + 1); assert n > 0", [leaf(1, 2)], "a fact"),
    ("n: Nat", "it(n - 1); assert n > 0", [["cases", 1], leaf(0, 2), leaf(2, 3)], "no contradiction"),  # no base case
    ("x", "absurd(); assert x > 0", CLOSED, "no cases"),
    ("x", "positive(x); assert f(x) > 0", [leaf(0, 1)], "a fact"),
    ("x", "assert x > 0", [["trust me"]], "unknown kind"),
    ("x", "assert x > 0", [[]], "unknown kind"),
    ("x", "assert x > 0", ["leaf"], "a list"),
]


@pytest.mark.parametrize(("parameters", "body", "nodes"), GOOD)
def test_a_proof_is_accepted(parameters, body, nodes):
    assert proof(lemma(parameters, body), nodes).enclosure.lower == 1


@pytest.mark.parametrize(("parameters", "body", "nodes", "reason"), BAD)
def test_a_faulty_proof_is_rejected(parameters, body, nodes, reason):
    with pytest.raises(Rejected, match=reason):
        proof(lemma(parameters, body), nodes)


def test_every_assert_needs_a_proof_and_a_branch_keeps_its_facts():
    text = lemma("x", "if x > 0:\n        assert x > 0\n    assert x > 0")
    with pytest.raises(Rejected, match="expected 2 entries"):
        proof(text, [leaf(0, 1)])
    with pytest.raises(Rejected, match=r"proofs\[1\].*no comparison"):
        proof(text, [leaf(0, 1)], [leaf(0, 1)])


def test_a_lemma_at_a_fraction_says_nothing():
    text = lemma("k: Int", "assume(k > 0); assert k >= 1")
    text = Lemmas(text.text + "\n@lemma\ndef wrong(): assert 0 > 1", None)
    with pytest.raises(Rejected, match="a fact"):
        proof(text, [["use", "it", "1/2"], ["cases", 0]], name="wrong", premises=[proof(text, WHOLE)])


def test_givens_are_passed_on():
    text = lemma("x", "positive(x); assert f(x) > 0")
    text = Lemmas(text.text + "\n@lemma\ndef next(): it(0); assert f(0) > 0", None)
    first = proof(text, [leaf(0, 1)], givens=["positive"])
    second = proof(text, [leaf(0, 1)], name="next", givens=["positive"], premises=[first])
    assert "given positive" in str(verify(certificate_of([second], {})).claims[0])
    with pytest.raises(Rejected, match="not listed"):
        proof(text, [leaf(0, 1)], name="next", premises=[first])
    hidden = certificate_of([second], {})
    hidden["claims"][0]["givens"] = []
    with pytest.raises(Rejected, match="another number"):
        verify(hidden)


@pytest.mark.parametrize("givens", [["absurd"], ["it"], ["positive", "positive"], ["f"], [["positive"]]])
def test_only_a_given_is_given(givens):
    with pytest.raises(Rejected, match="names of givens"):
        proof(lemma("", "absurd(); assert 0 > 1"), CLOSED, givens=givens)


def test_a_given_is_not_proved_by_itself():
    with pytest.raises(Rejected, match="unknown lemma"):
        proof(lemma("", "assert 0 > 1"), [["use", "positive", X], leaf(0, 1)], name="positive", givens=["positive"])


def test_a_premise_must_be_a_true_lemma_of_this_text():
    text = lemma("", "absurd(); assert 0 > 1")
    false = derive("counterexample", [text], {"lemma": "absurd", "givens": [], "at": []})
    namesake = proof(Lemmas("@lemma\ndef absurd(): assert 1 > 0", None), CLOSED, name="absurd")
    for premise in false, derive("loosen", [text], {"lower": "0", "upper": "1"}, [false]), namesake:
        with pytest.raises(Rejected, match="a premise is not"):
            proof(text, CLOSED, premises=[premise])


def refutation(parameters, body, at, givens=()):
    return derive("counterexample", [lemma(parameters, body)], {"lemma": "it", "givens": list(givens), "at": at})


def test_a_counterexample_evaluates_only_what_it_needs():
    body = "assume(x == 0 or 1/x > 0); assert (F(n) if x == 0 else f(x)) > 0 and g(x) > 0"
    assert refutation("n: Nat, x", body, ["3000", "0"]).enclosure.upper == 0


@pytest.mark.parametrize(
    ("parameters", "body", "at", "reason"),
    [
        ("x", "assert x >= 0", ["0"], "holds"),
        ("x", "assume(x > 0); assert x > 0", ["0"], "holds"),
        ("x", "assert 0 <= x <= 1 != 2", ["1"], "holds"),
        ("x", "assert x > 1; assert x >= 0", ["0"], "holds"),
        ("n: Nat", "assert n >= 0", ["-1"], "sort"),
        ("k: Int", "assert k == floor(k)", ["1/2"], "sort"),
        ("x", "assert x / x == 1", ["0"], "by zero"),
        ("x", "assert x**-1 > 1", ["0"], "by zero"),
        ("k: Int", "assert F(k) == 1", ["-1"], "outside the sorts"),
        ("x", "assert f(x) > 0", ["0"], "arbitrary"),
        ("x", "assume(f(x) > 0); assert x > 0", ["0"], "arbitrary"),
        ("x", "assert x > 0", [], "expected 1 entries"),
        ("x", "assert x > 0", [0], "a rational"),
    ],
)
def test_a_faulty_counterexample_is_rejected(parameters, body, at, reason):
    with pytest.raises(Rejected, match=reason):
        refutation(parameters, body, at)


def test_a_counterexample_knows_no_givens():
    with pytest.raises(Rejected, match="givens"):
        refutation("x", "assert x > 0", ["0"], ["positive"])
