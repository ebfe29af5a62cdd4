"""The statements for all parameters: their wordings speak of the real maps, and no other text passes for a proof."""

import json
import re
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest

import exactgen as eg
from exactgen.cli.main import main
from exactgen.formats.certificates import certificate_of
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.facts import derive
from exactgen.kernel.lemmas.text import Lemmas
from exactgen.kernel.lemmas.values import Evaluator
from exactgen.papers.instances.proofs import FOLDER
from exactgen.statements.gan import appendix_e, inequality_7, lipschitz_covering, multiplication_all
from exactgen.statements.relu import snake_corrected_all, thm_3_3_all, thm_4_3_all, thm_4_4_all, thm_5_1_all

TIMES = [F(k, 11) for k in range(12)]
TABLE = np.array([[3, 1, 4], [1, 5, 9], [2, 6, 5]])


def with_terms(text, functions):
    """A wording, once these tables or terms stand for its arbitrary functions."""
    lines = text.split("\n")
    for name, term in functions.items():
        (row,) = (row for row, line in enumerate(lines) if line.startswith(f"def {name}(") and line.endswith("..."))
        if isinstance(term, dict):
            term = "".join(f"{value} if {test} else " for test, value in term.items()) + "1"
        lines[row] = lines[row].replace("...", f"return {term}")
    return "\n".join(lines)


def concrete(text, **functions):
    evaluate = Evaluator(found := Lemmas(with_terms(text, functions), None).functions)

    def call(name, *arguments):
        function = found[f"{name}()"]
        return F(str(evaluate(function.body, dict(zip(function.parameters, map(Q, arguments), strict=True)))))

    return call


def test_theorem_3_3_speaks_of_the_quantile_map():
    at = concrete(thm_3_3_all.SWEEPS.definitions, t={"j == 0": 0, "j == 1": "1/4"}, w={"j == 0": 2, "j == 1": "2/3"})
    assert [at("mass", 2, j) for j in (0, 1)] == [F(1, 2)] * 2
    assert [at("f", 2, F(k, 4)) for k in range(5)] == [0, F(1, 8), F(1, 4), F(5, 8), 1]


def test_theorem_4_3_speaks_of_the_map_and_the_target():
    at = concrete(thm_4_3_all.SWEEPS.definitions, w={"j == 0": "1/2", "j == 1": "3/2"})
    assert [at("Y", 2, 2, F(k, 16)) for k in (0, 1, 4, 7, 8, 9)] == [0, F(1, 2), 1, F(1, 2), 0, F(1, 2)]
    assert at("mass", 2, 2, 3, 1) == eg.Histogram([[1, 3], [1, 3]]).mass([("3/4", 1), ("1/2", 1)])


def test_theorem_4_4_speaks_of_the_built_network_and_the_target():
    weights = {f"i == {i} and j == {j}": F(int(mass), 4) for (i, j), mass in np.ndenumerate(TABLE)}
    at, target = concrete(thm_4_4_all.SWEEPS.definitions, w=weights), eg.Histogram(TABLE)
    built = eg.build(target, s=2, construction="paper")
    assert at("b", 3, 3, 3) == 1
    assert [[at("X", 3, t), at("Y", 3, 2, t)] for t in TIMES] == list(map(built, TIMES))
    assert at("mass", 3, 2, 1, 3, 2) == target.mass([("7/12", "2/3"), ("2/3", 1)])


def test_the_snake_speaks_of_the_built_network_and_the_target():
    cells = [(2 - r if j % 2 else r, j) for j in range(3) for r in range(3)]
    weights = {f"j == {m}": F(int(TABLE[cell]), 4) for m, cell in enumerate(cells)}
    at, target = concrete(snake_corrected_all.SWEEPS.definitions, w=weights), eg.Histogram(TABLE)
    built = eg.build(target, s=2, construction="snake")
    assert at("b", 9, 9) == 1
    assert [[at("X", 3, t), at("Y", 3, 2, t)] for t in TIMES] == list(map(built, TIMES))
    assert at("mass", 3, 2, 1, 2, 0) == target.mass([("4/15", "1/3"), ("1/3", "2/3")])


def test_theorem_5_1_speaks_of_the_built_network_and_the_target():
    table, weights = np.array([[[3, 1], [4, 1]], [[5, 9], [2, 6]]]), {}
    for path in (path for length in range(3) for path in product((0, 1), repeat=length)):
        node = sum((1 + i) << place for place, i in enumerate(reversed(path)))
        weights |= {f"p == {node} and j == {j}": table[(*path, j)].sum() for j in (0, 1)}
    at = concrete(thm_5_1_all.SWEEPS.definitions, w=weights, digits={"r == 1": 0}, strips={"r == 2": 3})
    built = eg.build(target := eg.Histogram(table), s=2)
    assert [[at("coordinate", e, 2, 2, 0, t) for e in range(3)] for t in TIMES] == list(map(built, TIMES))
    assert at("mass", 2, 2, 2, 0) == target.mass([("7/8", 1), ("1/8", "1/4"), ("1/2", 1)])


def test_multiplication_speaks_of_the_built_networks():
    from exactgen.generators.yarotsky import product_network

    at, built = concrete(multiplication_all.LEMMAS), product_network(3)
    for x, y in zip(TIMES, [2 * t - 1 for t in TIMES[5:] + TIMES[:5]], strict=True):
        assert [at("product", 3, x, y)] == built.evaluate([Q(x), Q(y)])


def test_the_centres_are_step_functions_near_f():
    """The point (a, b) has the name a + 100b, on the line b = 0 or at whole a; and f = 0.9a − 0.7b."""
    text = (FOLDER / "gan-lipschitz-covering.lemma").read_text(encoding="utf-8")
    assert all(line in text for line in lipschitz_covering.LEMMAS.split("\n") if not line.startswith("def rise"))
    terms = {
        "moved": "p + t * 100**axis",
        "coordinate": "x if axis == 0 else 2*x",
        "f": "0.9*(p % 100) - 0.7*(p // 100)",
    }
    at = concrete(text, **terms)
    assert [at("node", 2, x) for x in ("0.4", "1.7", "3.6")] == [0, 301, 703]
    assert [at("centre", 2, x) for x in ("0.4", "1.7", "3.6")] == [0, -2, -3]  # ⌊0⌋, ⌊0.9 − 2.1⌋, ⌊2.7 − 4.9⌋
    assert at("onward", 2, "1.7", 301) == F("1.7") + 100 * F("3.4")


# The laws are single points of [0, 1]. H is ±(x − 1/2), and F is ±(x − 1/2)/2, so that E2 = 1/4 and d_H = 2·d_F.
MODEL = {"E2": "1/4", "converse": "1/4", "nearest_F": "f", "nearest_Hinf": "f"}
for name, slope in (("H", "1"), ("F", "1/2"), ("Hinf", "1")):
    MODEL[f"mean_{name}"] = f"{slope} * (min(relu(law), 1) - 1/2) * (1 if f > 0 else -1)"
    MODEL[f"d_{name}"] = f"{slope} * abs(min(relu(a), 1) - min(relu(b), 1))"
    MODEL[f"best_{name}"] = "a - b"


@pytest.mark.parametrize("module", [inequality_7, appendix_e])
def test_the_givens_on_metrics_have_a_model_in_which_a_smaller_factor_fails(module):
    used = {name: term for name, term in MODEL.items() if f"def {name}(" in module.LEMMAS}
    text = with_terms(module.LEMMAS, used).replace("@given", "@lemma")
    assert eg.prove(text, *re.findall(r"def ((?:bounds|attained|near)_\w+)", text)).verdict == "proved"
    name = re.findall(r"def (\w+)", text)[-1]
    assert eg.prove(text.replace("2*E2()", "1.99*E2()"), name).verdict == "refuted"


def test_the_oracle_inequality_needs_an_optimal_generator():
    text = (FOLDER / "gan-appendix-e-corrected.lemma").read_text(encoding="utf-8")
    optimal = "    assume(d_F(best_drawn, sample) <= d_F(rival_drawn, sample))\n"
    assert optimal in text and not eg.prove(text.replace(optimal, ""), "oracle")


ROW, FILE = "relu/thm-3.3-all", FOLDER / "relu-thm-3.3-all.lemma"
EXTRA = "\n@given\ndef absurd():\n    assert 0 == 1\n"
ZERO_SUM = "def unused(m: Nat):\n    return sum(0 * k for k in range(m))\n\n"


def certificate(text):
    """The stored steps on a changed text. The kernel accepts every claim in it, so only the wording can object."""
    proof, facts = Lemmas(text, None), {}
    givens = [name for name, lemma in proof.lemmas.items() if lemma.is_given]
    for name, step in json.loads(FILE.with_suffix(".json").read_text()).items():
        witness = {"lemma": name, "givens": givens, "proofs": step["proofs"]}
        facts[name] = derive("proof", [proof], witness, [facts[used] for used in step["uses"]])
    return certificate_of(list(facts.values()), {"proof": proof}, {"id": ROW, "instances": [{"proof": "proof"}]})


def test_helpers_comments_and_layout_are_free():
    text = ZERO_SUM + FILE.read_text(encoding="utf-8").replace("ordered(", "ordered  (") + "# the end\n"
    assert eg.verify(certificate(text)).judgement.verdict == "proved"


def test_an_extra_given_is_rejected():
    with pytest.raises(eg.Rejected, match="differs at absurd"):
        eg.verify(certificate(FILE.read_text(encoding="utf-8") + EXTRA))


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("assert 0 <= start(n, j) and start(n, j) + mass(n, j) <= 1", "assert 0 <= start(n, j)", "inside"),
        ("assume(j != j2)", "assume(j < j2)", "apart"),
        ("assume(j != j2)", "assume(j != j2)\n    assume(n == 2)", "apart"),
        ("def crossed(n: Nat, j: Nat, v, time)", "def crossed(n: Nat, j: Nat, v: Int, time)", "crossed"),
        ("def crossed(", "def renamed(", "crossed"),
        ("def mass(n: Nat, j: Nat)", "def mass(j: Nat, n: Nat)", "mass"),
        ("a(i) * relu(x - b(i))", "a(i) * abs(x - b(i))", "f"),
        ("for j in range(i)", "for j in range(i + 1)", "b"),
        ("def w(j: Int): ...", "def w(j: Int): return 1", "w"),
        ("w(j) > 0", "w(j) == 1", "histogram"),
        ("@given", "@lemma", "histogram"),
        ("def way(n: Nat, j: Nat)", "def way(n: Nat, j)", "way"),
        (
            "# The statement",
            "@given\ndef shortcut(n: Nat):\n    assert n < 0\n",
            "shortcut",
        ),
    ],
)
def test_another_lemma_definition_or_given_is_rejected(old, new, name):
    """The text has one true claim, and the wording refuses it before it asks for any other."""
    text = FILE.read_text(encoding="utf-8")
    assert old in text
    text = text.replace(old, new) + "\n@lemma\ndef plain(x):\n    assert x == x\n"
    written = dict(eg.prove(text, "plain").certificate, statement={"id": ROW, "instances": [{"proof": "lemmas"}]})
    with pytest.raises(eg.Rejected, match=rf"differs at {name}\)"):
        eg.verify(written)


def test_a_lemma_that_is_not_claimed_true_is_rejected():
    written = json.loads(json.dumps(eg.check(ROW).certificate))
    written["claims"][-1]["lower"] = "0"
    with pytest.raises(eg.Rejected, match="the lemma crossed"):
        eg.verify(written)


def test_a_reader_s_own_proof_is_searched_and_judged(tmp_path, capsys):
    text, own = (FOLDER / "gan-multiplication-all.lemma").read_text(encoding="utf-8"), tmp_path / "own.lemma"
    own.write_text(text.replace("hump", "arch"), encoding="utf-8")
    assert eg.check("gan/multiplication-all", proof=own).verdict == "proved"
    own.write_text(text.replace("-1 <= y <= 1", "0 <= y <= 1"), encoding="utf-8")
    assert main(["check", "gan/multiplication-all", "--set", f"proof={own}"]) == 3
    assert "differs at product_is_close" in capsys.readouterr().out


@pytest.mark.parametrize("identifier", [name for name, row in eg.catalogue().items() if "proof" in row.exhibits])
def test_check_proves_the_row_and_names_its_file(identifier, capsys):
    assert main(["check", identifier]) == 0
    first, *_, last = capsys.readouterr().out.splitlines()
    assert first.startswith(f"{identifier}: proved")
    assert last == f"  The proof: {FOLDER / identifier.replace('/', '-')}.lemma"
