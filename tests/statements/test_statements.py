"""The framework: verdicts are derived, quantifiers are kept, and nothing can be left out or swapped."""

import copy
import json
import operator
import pickle
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactgen.kernel.arithmetic.numbers import Enclosure, Q, greatest, least, root
from exactgen.papers.checking import check_statement, run_check
from exactgen.papers.instances import checks_of
from exactgen.statements import find
from exactgen.verifying import FileTask, verify_file

import inner as eg
from claims import Draft
from strategies import small_numbers

around = st.lists(small_numbers.map(Q), min_size=3, max_size=3).map(sorted)


@given(around, around, st.integers(0, 4))
def test_arithmetic_contains_the_truth(first, second, power):
    x, y, a, b = first[1], second[1], Enclosure(*first[::2]), Enclosure(*second[::2])
    results = [(a + b, x + y), (a - b, x - y), (y - a, y - x), (a * b, x * y), (abs(a), abs(x)), (a**power, x**power)]
    results += [(least(a, b), min(x, y)), (greatest(a, b), max(x, y)), (root(a**2), abs(x))]
    if b.lower <= 0 <= b.upper:
        with pytest.raises(eg.Undecided):
            a / b
    else:
        results += [(a / b, x / y), (b**-power, y**-power)]
    assert all(real.lower <= truth <= real.upper for real, truth in results)


@given(around, around)
def test_a_comparison_is_decided_just_when_all_values_agree(first, second):
    a, b = Enclosure(*first[::2]), Enclosure(*second[::2])
    for compare in (operator.le, operator.lt, operator.ge, operator.gt):
        truths = {compare(x, y) for x in first for y in second}
        assert compare(a, b).holds == (truths.pop() if len(truths) == 1 else None)
    is_apart = first[2] < second[0] or second[2] < first[0]
    assert a.equals(b).holds == (True if len({*first, *second}) == 1 else False if is_apart else None)


def test_a_comparison_is_not_a_bool():
    with pytest.raises(TypeError, match="enclosures"):
        bool(root(2) < 2)


@pytest.fixture(scope="module")
def original():
    return eg.check("relu/thm-4.4", s=4).certificate


@pytest.fixture
def certificate(original):
    return copy.deepcopy(original)


def instance(certificate):
    return certificate["statement"]["instances"][0]


def rejected(certificate, reason, status=1):
    with pytest.raises(eg.Rejected, match=reason) as caught:
        eg.verify(certificate)
    assert caught.value.status == status


def test_a_swapped_target_network_or_noise(certificate):
    for name, other in (("target", eg.Histogram([[4, 3], [2, 1]])), ("network", eg.build("uniform:2", s=4))):
        changed = copy.deepcopy(certificate)
        changed["objects"]["other"], instance(changed)[name] = other.to_json(str), "other"
        rejected(changed, "claim that is missing")
    certificate["objects"]["law"]["latent"] = [["0", "1/2"]]
    certificate["claims"][-1]["upper"], certificate["claims"][-1]["lower"] = "9", "0"
    rejected(certificate, "claim that is missing: w1")


@pytest.mark.parametrize("activation", ["elu", "tanh"])
def test_an_exhibit_with_another_activation_is_no_relu_network(certificate, activation):
    other = copy.deepcopy(certificate["objects"][instance(certificate)["network"]])
    other["layers"][0]["activation"] = activation
    certificate["objects"]["other"], instance(certificate)["network"] = other, "other"
    rejected(certificate, "breaks the hypothesis 'the generator is a ReLU network")


def test_a_swapped_norm(certificate):
    certificate["claims"][-1] |= {"ground": "linf", "lower": "0"}
    rejected(certificate, "its step is about another number")
    for step in certificate["steps"]:
        step |= {"ground": "linf"} if "ground" in step else {}
    rejected(certificate, "claim that is missing: w1, ground l2")


@pytest.mark.parametrize(
    ("identifier", "reason", "status"),
    [
        ("relu/thm-4.3", "breaks the hypothesis 'the weights do not depend on x'", 1),
        ("relu/snake-corrected", "claim that is missing: difference", 1),
        ("relu/depth-corrected", "claim that is missing: width", 1),
        ("relu/thm-5.1", "'d' is missing", 2),
        ("relu/sawtooth-doubling", "unknown field", 2),
        ("relu/thm-4.4-corrected", "unknown statement", 2),
        ("relu/thm_4_4", "unknown statement", 2),
        ("relu/-maps", "unknown statement", 2),
        ("-sharp", "unknown statement", 2),
        (None, "expected a string", 2),
    ],
)
def test_a_swapped_id(certificate, identifier, reason, status):
    certificate["statement"]["id"] = identifier
    rejected(certificate, reason, status)


@pytest.mark.parametrize(
    ("name", "value", "reason", "status"),
    [
        ("s", 5, "do not establish the conclusion 'L", 1),
        ("n", 3, "breaks the hypothesis 'the histogram has 3×3", 1),
        ("n", 64, "do not establish the conclusion 'W", 1),
        *[("s", bad, "expected an integer", 2) for bad in (0, -1, True, None, "4", 10**9)],
        ("target", "network", "expected a histogram", 2),
        ("target", "nothing", "no object named", 2),
        ("verdict", "proved", "unknown field", 2),
    ],
)
def test_a_changed_parameter(certificate, name, value, reason, status):
    instance(certificate)[name] = value
    rejected(certificate, reason, status)


def test_a_true_but_weak_claim_settles_nothing(certificate):
    certificate["claims"][-1]["upper"] = "1"
    rejected(certificate, "do not establish the conclusion 'W")
    certificate["claims"][0]["lower"] = "0"
    rejected(certificate, "too wide to settle the hypothesis 'every weight is positive'")


def test_a_bound_that_is_just_missed():
    certificate = eg.check("relu/thm-4.4-sharp", s=4).certificate
    certificate["claims"][-1]["upper"] = str(Q(1, 96) + Q(1, 10**100))
    rejected(certificate, "do not establish")


def test_the_statement_record_is_strict(certificate):
    statement = certificate["statement"]
    rejected(certificate | {"statement": statement | {"verdict": "proved"}}, "unknown field 'verdict'", 2)
    rejected(certificate | {"statement": statement | {"instances": []}}, "no instance")
    rejected(certificate | {"statement": {"id": "relu/depth", "instances": [{}]}}, "no certificate decides")
    with pytest.raises(eg.LimitExceeded, match="instances"):
        eg.verify(certificate | {"statement": statement | {"instances": statement["instances"] * 65}})
    del instance(certificate)["network"]
    rejected(certificate, "needs the exhibit 'network'")


def test_a_bad_network_refutes_no_theorem():
    target, network = eg.Histogram([[1, 2], [3, 4]]), eg.build("uniform:2", s=10)
    outcome = eg.check("relu/thm-4.4", s=10, target=target, network=network)
    assert (outcome.verdict, outcome.status, outcome.certificate) == ("undecided", 3, None)
    assert outcome.judgement.instances[0].clauses[-1].holds is False
    draft, law = Draft(target=target, network=network), eg.pushforward(network)
    draft.claim("w1", [law, target], [{"rule": "moments"}], ground="l2")
    for quantity, about in (("least-density", target), ("depth", network), ("connectivity", network)):
        draft.claim(quantity, [about])
    values = {"n": 2, "s": 10, "target": "target", "network": "network"}
    rejected(draft.certificate({"id": "relu/thm-4.4", "instances": [values]}), "do not establish the conclusion 'W")


def test_a_refutation_must_be_of_the_printed_map():
    certificate = eg.check("relu/conditional-weights", s=1).certificate
    certificate["statement"]["id"] += "-corrected"
    rejected(certificate, "claim that is missing")


def test_the_verdict_is_not_the_recorded_one():
    check = checks_of("relu")["relu/sawtooth"]
    for recorded in ("proved", "refuted"):
        outcome = run_check("relu/sawtooth", replace(find("relu/sawtooth"), verdict=recorded), check)
        assert (outcome.verdict, outcome.status) == ("certified", 1)


def sent(value):
    return pickle.loads(pickle.dumps(value))  # noqa: S301


def test_tasks_and_results_can_be_pickled():
    outcome = check_statement("relu/thm-4.4", sent({"target": eg.Histogram([[1]])}))
    assert sent(outcome) == outcome
    result = verify_file(sent(FileTask("elsewhere.json", json.dumps(outcome.certificate))))
    assert sent(result) == result
    assert result.judgement == outcome.judgement


def test_verify_loads_one_statement_and_nothing_untrusted(original, tmp_path):
    original.save(path := tmp_path / "c.json")
    code = "import sys; from exactgen.cli.main import main; main(['verify', sys.argv[1]]); print(*sys.modules)"
    out = subprocess.run([sys.executable, "-O", "-c", code, path], capture_output=True, text=True, check=True).stdout
    assert "relu/thm-4.4: certified" in out and "hypothesis holds: every weight is positive" in out
    loaded = out.splitlines()[-1].split()
    untrusted = tuple(f"exactgen.{name}" for name in ("check", "search", "constructions", "drafting", "api"))
    assert not [name for name in loaded if name.startswith((*untrusted, "sympy", "exactgen.statements.relu.snake"))]


def test_check_and_verify_from_the_command_line(cli, tmp_path):
    (tmp_path / "p.csv").write_text("1,2,3\n4,5,6\n9,8,7\n")
    run = cli(
        "check", "relu/thm-4.4", "relu/thm-5.1", "--set", "s=7", "--set", "target=hist:p.csv", "-o", "a/b", "--json"
    )
    assert [(r["id"], r["verdict"]) for r in run.json["results"]] == [
        ("relu/thm-4.4", "certified"),
        ("relu/thm-5.1", "certified"),
    ]
    assert instance(json.loads((tmp_path / "a/b/relu-thm-4.4.json").read_text()))["n"] == 3
    verified = cli("verify", "a", "--json")
    assert (run.status, verified.status) == (0, 0)
    assert [r["statement"]["instances"] for r in verified.json["results"]] == [
        r["instances"] for r in run.json["results"]
    ]


def test_two_jobs_give_the_same_results(cli, tmp_path):
    arguments = ("check", "relu/thm-2.1", "relu/thm-2.2", "--set", "target=density:1+x*y", "--json", "-o", "out")
    assert cli(*arguments, "--jobs", 2)[:2] == cli(*arguments)[:2]
    (tmp_path / "out" / "broken.json").write_text("{}")
    shared = cli("verify", "out", "--json", "--jobs", 2)
    assert shared[:2] == cli("verify", "out", "--json")[:2]
    assert (shared.status, [result["valid"] for result in shared.json["results"]]) == (2, [False, True, True])


def test_exit_statuses(cli, tmp_path, monkeypatch):
    assert cli("check", "relu/lem-4.1", "relu/depth").status == 0
    lucky = cli("check", "relu/lem-4.1", "--set", "n=1", "--set", "H=1")
    assert lucky.status == 0 and "lem-4.1: certified" in lucky.out and "see the erratum" in lucky.out
    (tmp_path / "line.json").write_text('{"kind": "network", "layers": [{"weight": [[1], [1]]}]}')
    assert cli("check", "relu/thm-4.4", "--set", "network=line.json", "-o", "out").status == 3
    assert not list((tmp_path / "out").iterdir())
    monkeypatch.setattr(
        "exactgen.statements.relu.lem_4_1.STATEMENT", replace(find("relu/lem-4.1"), verdict="certified")
    )
    run = cli("check", "relu/lem-4.1")
    assert run.status == 1 and "is refuted, but the catalogue records it as certified" in run.err


def test_the_list(cli):
    assert "--set target: a histogram" in cli("check", "relu/thm-4.4", "--list").out
    rows = cli("check", "relu", "--list", "--json").json["results"]
    assert [row["id"] for row in rows] == [name for name in eg.catalogue() if name.startswith("relu/")]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("relu/thm44", "did you mean relu/thm-4.4"),
        ("--set s=1", "--set needs the ID"),
        ("--list --set s=1", "checks nothing"),
        ("relu/thm-4.4 --set s", "NAME=VALUE"),
        ("relu/thm-4.4 --set s=1 --set s=2", "twice"),
        ("relu/thm-4.4 --set q=1", "no parameter 'q': it takes n, s, target, network"),
        ("relu/thm-4.4 --set s=1/2", "whole number from 1 to 10000"),
        ("relu/thm-4.4 --set s=many", "not a finite number"),
        ("relu/thm-4.4 --set target=density:x*y", "must be a histogram"),
        ("relu/thm-4.4 --set target=hist:none.csv", "cannot read"),
        ("relu/thm-4.4 --set target=hist:gap.csv", "breaks the hypothesis 'every weight is positive'"),
        ("relu/thm-4.4 --set target=uniform:3", "breaks the hypothesis 'the histogram has 1×1"),
        ("relu/thm-4.4 -o gap.csv", "not a folder"),
        ("relu/thm-2.2 --set lipschitz=1", "breaks the hypothesis 'the density is Λ-Lipschitz'"),
        ("relu/thm-2.1 --set target=density:sqrt(x)", "not shown to be defined"),
        ("relu/lem-3.1 --set m=0", "breaks the hypothesis 'm ≠ 0'"),
        ("relu/lem-4.1 --set a=0", "breaks the hypothesis '0 < a < b'"),
        ("relu/snake --set n=3", "breaks the hypothesis 'n = 2^k"),
        ("relu/snake --set reading=mine", "one of literal"),
    ],
)
def test_refusals(cli, tmp_path, arguments, reason):
    (tmp_path / "gap.csv").write_text("0,1\n2,3\n")
    run = cli("check", *arguments.split())
    assert (run.status, run.out) == (2, "")
    assert reason in run.err and run.err.count("\n") == 1
