"""`prove` on the command line and in Python, with files, networks and SymPy."""

import json
import os
import random
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
import sympy

import exactgen as eg

FILE = """def f(x): ...
def double(x): return x + x
def unused(x): return x

@given
def small(x):
    assert abs(f(x)) <= 1

@lemma
def good(x):
    small(x)
    assert double(f(x)) <= 2

@lemma
def open(x):
    assert f(x) <= 1/2

@lemma
def bad(n: Nat, x):
    assert n * x <= 1/2
"""


def network(path, *layers):
    records = [
        {
            "shape": [len(rows), len(rows[0]) - 1],
            "entries": [[i, j, str(weight)] for i, row in enumerate(rows) for j, weight in enumerate(row[:-1])],
            "bias": [str(row[-1]) for row in rows],
        }
        for rows in layers
    ]
    Path(path).write_text(json.dumps({"kind": "network", "layers": records}))


def test_verdicts_statuses_and_the_certificate(cli):
    Path("a.lemma").write_bytes(b"\xef\xbb\xbf" + FILE.replace("\n", "\r\n").encode())
    run = cli("prove", "a.lemma", "-o", "a.json", "--json")
    assert run.status == 1
    assert [(r["id"], r["verdict"], r.get("counterexample"), r.get("line")) for r in run.json["results"]] == [
        ("good", "proved", None, None),
        ("open", "undecided", None, 16),
        ("bad", "refuted", {"n": "1", "x": "1"}, None),
    ]
    assert [cli("prove", "a.lemma", *names).status for names in (["good"], ["good", "open"], ["small"])] == [0, 3, 2]
    shown = cli("verify", "a.json").out
    assert "good in 'lemmas', given small, is proved" in shown and "the lemma bad in 'lemmas' is refuted" in shown
    assert "return x + x" in shown and "abs(f(x)) <= 1" in shown and "unused" not in shown and "open" not in shown
    Path("a.json").write_text(Path("a.json").read_text().replace("<= 2", "< 2"))
    assert cli("verify", "a.json").status == 1
    assert cli("prove", "a.lemma", "open", "-o", "b.json").status == 3 and not Path("b.json").exists()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([], "either"),
        (["a.lemma", "--claim", "x > 0"], "either"),
        (["none.lemma"], "cannot read"),
        (["a.lemma"], "a.lemma: line 3, column 12: unknown name 'y'"),
        (["b.lemma"], "no lemma"),
        (["b.lemma", "-o", "b.lemma"], "overwrite"),
        (["--claim", "x + > 1"], "line 1, column 5"),
        (["--claim", "x > 0; assert 1 > 0"], "one condition"),
        (["--claim", "x >= x # and\n x > 0"], "comment"),
        (["--claim", "x + 1"], "expected a condition"),
        (["--claim", "pi > 3"], "unknown name"),
        (["--claim", "open('made', 'w') == 1"], "unknown function"),
    ],
)
def test_bad_input(cli, arguments, reason):
    Path("a.lemma").write_text("@lemma\ndef a(x):\n    assert y > 0")
    Path("b.lemma").write_text("def f(x): return x")
    run = cli("prove", *arguments)
    assert (run.status, run.err.count("\n")) == (2, 1) and reason in run.err and not Path("made").exists()


def test_the_free_names_of_a_claim_are_its_parameters(cli):
    run = cli("prove", "--claim", "sum(y + k for k in range(2)) > x", "--json")
    assert (run.status, list(run.json["results"][0]["counterexample"])) == (1, ["x", "y"])


def test_networks_are_found_beside_the_file_and_held_by_the_certificate(cli):
    Path("in").mkdir()
    network("in/a.json", [[1, 1, 0], [1, -1, 0]], [[1, 1, 0], [1, 0, 0]])
    network(
        "in/b.json",
        [[1, 1, 0], [1, 1, -1], [2, -2, 0]],
        [[1, -1, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]],
        [[1, 1, "1/2", 0]],
    )
    network("in/c.json", [[1, 0]])
    names = "".join(f'{name} = network("{name}.json")\n' for name in "abc")
    lemmas = "".join(f"@lemma\ndef output_{k}(x, y): assert a(x, y)[{k}] == b(x, y)\n" for k in (0, 1))
    Path("in/n.lemma").write_text(names + lemmas)
    run = cli("prove", "in/n.lemma", "-o", "n.json", "--json")
    assert [result["verdict"] for result in run.json["results"]] == ["proved", "refuted"]
    assert [cli("verify", "n.json", "--about", f"in/{name}.json").status for name in "abc"] == [0, 0, 1]
    certificate = json.loads(Path("n.json").read_text())
    certificate["objects"]["network-2"]["layers"][2]["bias"] = ["1/1000000"]
    with pytest.raises(eg.Rejected):
        eg.verify(certificate)


def test_a_verdict_on_a_rounded_network_says_so(cli):
    network("a.json", [[1, 0]], [[1, 0]])
    Path("a.json").write_text(json.dumps(json.loads(Path("a.json").read_text()) | {"rounded": "batchnorm"}))
    about, other = eg.prove(
        'a = network("a.json")\n@lemma\ndef p(x): assert a(x) >= 0\n@lemma\ndef q(x): assert x == x'
    )
    assert about and "a.json" in about.notes[0] and "rounded" in about.notes[0] and not other.notes


def test_networks_that_are_built_alike_are_compared_neuron_by_neuron(cli):
    chance = random.Random(1)
    first, second, last = (
        [[Fraction(chance.gauss(0, 1)) for _ in range(inputs + 1)] for _ in range(outputs)]
        for inputs, outputs in ((6, 10), (10, 10), (10, 1))
    )
    network("a.json", first, second, last)
    network(
        "b.json",
        first,
        [[3 * (i == j) for j in range(11)] for i in range(10)],
        [[*(w / 3 for w in row[:-1]), row[-1]] for row in second],
        last,
    )
    Path("n.lemma").write_text(
        'a = network("a.json")\nb = network("b.json")\n'
        "@lemma\ndef same(p, q, r, s, t, u): assert a(p, q, r, s, t, u) == b(p, q, r, s, t, u)"
    )
    assert len(eg.prove("n.lemma").certificate["steps"][0]["proofs"][0]) < 600


def test_deep_networks_with_one_input_are_folded(cli):
    first, fold, last = [[1, 0], [1, "-1/2"]], [[2, -4, 0], [2, -4, "-1/2"]], [[2, -4, 0]]
    network("a.json", first, *[fold] * 60, last)
    network("b.json", [[-1, 1]], [[3, 0]], [["1/3", 0], ["1/3", "-1/2"]], *[fold] * 60, last)
    text = 'a = network("a.json")\nb = network("b.json")\n@lemma\ndef same(x): assume(0 <= x <= 1); assert a(x) == b(x)'
    assert eg.prove(text)


def test_the_same_bytes_and_no_solver_in_verify(cli):
    Path("a.lemma").write_text(FILE + "@lemma\ndef sums(n: Nat): assert sum(k*k for k in range(n)) <= n**3")
    cli("prove", "a.lemma", "-o", "a.json")
    program = """
import sys
from exactgen.cli.main import main
assert main(["verify", "a.json"]) == 0 and not {"z3", "exactgen.search"} & set(sys.modules)
main(["prove", "a.lemma", "-o", "b.json"])
"""
    subprocess.run([sys.executable, "-c", program], check=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert Path("a.json").read_bytes() == Path("b.json").read_bytes()


x, y = sympy.symbols("x y")
n, k = sympy.symbols("n k", integer=True, nonnegative=True)
positive, odd = sympy.Symbol("p", positive=True), sympy.Symbol("m", odd=True)


@pytest.mark.parametrize(
    ("relation", "verdict"),
    [
        (sympy.Eq(sympy.Max(x, y) + sympy.Min(x, y), x + y), "proved"),
        (sympy.Eq(sympy.Piecewise((x, x > 0), (0, x > -1), (-1 - x, True)), sympy.Max(x, 0, -1 - x)), "proved"),
        (sympy.Ge(sympy.Piecewise((x, x > 0)), 0, evaluate=False), "undecided"),
        (sympy.Eq(sympy.Sum(k, (k, 1, n)), n * (n + 1) / 2), "proved"),
        (sympy.Implies(x > 1, x**2 > x), "proved"),
        (positive + 1 / positive >= 2, "proved"),
        (sympy.Ne(odd, 2 * n, evaluate=False), "proved"),
        (sympy.Symbol("z", zero=False) ** 2 > 0, "proved"),
        (sympy.Symbol("z", negative=False) >= x - abs(x), "proved"),
        (sympy.Symbol("z", rational=True, negative=True) < -1, "refuted"),
        (sympy.ceiling(x) < x + 0.5, "refuted"),
        ((x > 0) | (x < 0), "refuted"),
    ],
)
def test_sympy_relations(relation, verdict):
    assert eg.prove(relation).verdict == verdict


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (sympy.exp(x) > x, "exp"),
        (sympy.Function("floor")(x) <= x, "floor"),
        (x < sympy.pi, "Pi"),
        (x < 0.1, "not exact"),
        (sympy.sqrt(x) > x, "an integer is needed"),
        (x + 1, "expected a relation"),
        (x + y == y + x, "already made"),
        (sympy.Eq(x, x), "already made"),
        (sympy.Symbol("x) or (1") > 0, "needs a name"),
        (sympy.Eq(x, sympy.Symbol("x", real=True)), "same name"),
        (sympy.Eq(sympy.Sum(k, (k, 5, n)), 0), "upward"),
        (sympy.Symbol("z", prime=True) > x, "is prime"),
        (sympy.Symbol("z", integer=False) > x, "is noninteger"),
        (sympy.Symbol("z", integer=True, prime=False) > x, "is not prime"),
        (sympy.Symbol("z", positive=False, negative=False, zero=False) > x, "not real"),
        (3, "expected a lemma file"),
    ],
)
def test_other_sources_are_refused(source, reason):
    with pytest.raises(eg.BadInput, match=reason):
        eg.prove(source)
