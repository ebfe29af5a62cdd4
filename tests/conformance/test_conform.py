import json
import sys
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from scipy.stats import wasserstein_distance

import exactgen as eg
from exactgen import testing
from exactgen.conformance.cases import answered, cases
from exactgen.conformance.grading import grade
from exactgen.conformance.maps import DIMENSIONS, value_at
from exactgen.conformance.questions import SUITES
from exactgen.conformance.shrinking import shrunk
from exactgen.kernel.arithmetic.numbers import Q

TESTS = Path(__file__).parents[1]
ADAPTERS = TESTS.parent / "scripts" / "adapters"
EXACT = (sys.executable, "-m", "oracles.adapter")


@pytest.fixture(autouse=True)
def oracles_on_the_path(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(TESTS))


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setattr("exactgen.conformance.shrinking.SECONDS", 600)


def python(code):
    return "--", sys.executable, "-c", code


@pytest.mark.parametrize(
    "suite", ["forward", "transport", "pushforward", "w1-line", "w1-points", "tv", "w2", "costs", "plans"]
)
def test_an_independent_exact_program_conforms(cli, suite):
    tolerance = "1e-11" if suite == "w1-points" else 0
    run = cli("conform", suite, "--count", 30, "--tolerance", tolerance, "--json", "--", *EXACT)
    assert (run.status, run.json["passed"], run.json["smallest_failure"]) == (0, 30, None)


@pytest.mark.parametrize(
    ("suite", "fault", "shown"),
    [
        ("w1-points", "squared", "outside the tolerance"),
        ("w1-line", "weights", "expected: exactly"),
        ("tv", "weights", "error:"),
        ("forward", "float32", "deep sawtooth"),
        ("transport", "float32", "deep sawtooth"),
    ],
)
def test_wrong_programs_fail_on_their_smallest_case(cli, suite, fault, shown):
    run = cli("conform", suite, "--count", 10, "--tolerance", "1e-4", "--no-shrink", "--", *EXACT, fault)
    assert run.status == 1 and "Does not conform" in run.out
    assert shown in run.out[run.out.index("Smallest failing case") :]


MISTAKEN = (sys.executable, "-m", "oracles.mistaken")
BUGS = {
    "w2": ["none", "root", "half", "weights ignored", "axis by axis", "expanded square", "shared mass stays"],
    "costs": ["none", "greedy", "negative costs", "smoothed"],
    "plans": ["none", "transposed", "zero masses dropped", "greedy"],
}


@pytest.mark.parametrize(("suite", "bug"), [(suite, bug) for suite, bugs in BUGS.items() for bug in bugs])
def test_each_typical_bug_fails(cli, suite, bug):
    run = cli("conform", suite, "--count", 12, "--no-shrink", "--json", "--", *MISTAKEN, bug)
    assert (run.status, run.json["trouble"], run.json["failed"] > 0) == (int(bug != "none"), None, bug != "none")


def graded_plan(plan, cost=((1, 1), (1, 1))):
    case = answered("plans", 1, "", {"a": [1, 1], "b": [1, 1], "cost": list(map(list, cost))})
    return grade(case, json.dumps({"answer": plan}).encode(), Q(1, 10**9))


@pytest.mark.parametrize("plan", [[[0.5, 0], [0, 0.5]], [[0, "1/2"], ["1/2", 0]], [[0.25, 0.25], [0.25, 0.25 + 1e-12]]])
def test_any_optimal_plan_passes(plan):
    assert graded_plan(plan).outcome == "passed"


@pytest.mark.parametrize(
    ("plan", "reason"),
    [
        ([[0, 0.5], [0.5, 0]], "not the least"),
        ([[0.75, -0.25], [-0.25, 0.75]], "negative mass"),
        ([[0.5, 0.5], [0, 0]], "rows do not add up"),
        ([[0.5, 0], [0.5, 0]], "columns do not add up"),
        ([[1, 0], [0, 1]], "rows do not add up"),
        ([0.5, 0, 0, 0.5], "2 rows of 2 numbers"),
        (0, "2 rows of 2 numbers"),
        ([[0.5, 0], [0.5]], "differ in length"),
        ([[0.5, 0], [0, float("nan")]], "not a finite number"),
        ([[0.5, None], [0, 0.5]], "not a finite number"),
    ],
)
def test_a_wrong_plan_fails_for_its_own_reason(plan, reason):
    found = graded_plan(plan, ((0, 1), (1, 0)))
    assert found.outcome == "failed" and reason in found.reason


def test_a_failing_case_is_shrunk(cli):
    failure = cli("conform", "w2", "--count", 2, "--json", "--", *MISTAKEN, "half").json["smallest_failure"]
    question = json.loads(failure["question"])
    assert sorted(question[side]["points"] for side in "ab") == [[[0]], [[1]]]
    assert (failure["exact"][0]["lower"], failure["reply"]) == ("1", '{"answer": "1/2"}')


@pytest.mark.parametrize("suite", SUITES)
def test_every_suite_shrinks_to_something_small_and_valid(suite):
    def wrong_unless_zero(some):
        return [grade(case, json.dumps({"answer": [0] * len(case.answer)}).encode(), Q(0)) for case in some]

    def as_costs(case):
        return case._replace(suite="costs") if suite == "plans" else case

    failures = [found for found in wrong_unless_zero(map(as_costs, cases(suite, 14, 0))) if found.outcome == "failed"]
    largest = max(failures, key=lambda found: len(found.case.line()) * (found.case.kind != "deep sawtooth"))
    small = shrunk(largest, wrong_unless_zero)
    assert small.outcome == "failed" and len(small.case.line()) < min(330, len(largest.case.line()))


@pytest.mark.parametrize("name", DIMENSIONS)
def test_a_map_can_be_chosen_and_is_what_the_network_computes(name):
    chosen = cases("transport", 24, 0, [name])
    assert {case.question["map"] for case in chosen} == {name}
    assert {case.kind for case in chosen} >= {"t = 0", "t = 1", "empty cells", "large n"}
    construction = {"thm-3.3": None, "thm-4.4": "paper"}.get(name, name)
    for case in chosen:
        if np.min(weights := case.question["weights"]) > 0 and np.size(weights) < 100:
            network = eg.build(eg.Histogram(weights), s=case.question["s"], construction=construction)
            assert network(case.question["t"]) == [F(str(part.lower)) for part in case.answer]


def test_a_map_jumps_over_empty_cells():
    values = [value_at("thm-3.3", [0, 1, 0, 0, 1, 0], 1, Q(k, 4)) for k in range(5)]
    assert values == [[Q(k, 12)] for k in (2, 3, 4, 9, 10)]


@pytest.mark.parametrize(
    ("code", "report"),
    [
        ("import time; time.sleep(60)", "hung"),
        ("raise SystemExit('no solver')", "exited with status 1; its last message was: no solver"),
        ("import os; os.kill(os.getpid(), 9)", "killed by signal 9"),
        ("pass", "stopped after 0 of 2 answers"),
        ("print('Loading'); print('\\x1b[2J')", "not JSON"),
        ("while True: print('[]')", "more than 2 lines"),
        ("print('x' * 10**7)", "not JSON"),
        ("print('{\"answer\": NaN}\\n' * 2)", "not a finite number"),
        ("print('{\"answer\": true}\\n' * 2)", "not a finite number"),
        ("print('{\"answer\": []}\\n' * 2)", "expected 1 number"),
        ("print('{\"answer\": 1e999999999}\\n' * 2)", "exponent"),
        ('print(\'{"id": 7, "answer": 1}\\n\' * 2)', "not for question"),
        ("print('{\"answer\": 0.75}'); print('{\"answer\": 1}'); exit(3)", "all its answers, but it exited"),
        ('print(\'{"declined": "no"}\\n\' * 2)', "0 of 2 cases passed, 2 declined"),
    ],
)
def test_a_program_that_misbehaves_gets_a_clear_report(cli, code, report):
    seconds = 1 if report == "hung" else 60
    run = cli("conform", "tv", "--count", 2, "--timeout", seconds, "--allow-declined", *python(code))
    assert run.status == 1 and report in run.out and "\x1b" not in run.out


def test_declining_fails_unless_allowed(cli):
    program = python('print(\'{"answer": "3/4"}\'); print(\'{"declined": "no"}\')')
    run = cli("conform", "tv", "--count", 2, *program)
    assert run.status == 1 and "unless you give --allow-declined" in run.out
    assert cli("conform", "tv", "--count", 2, "--allow-declined", *program).status == 0


@pytest.mark.parametrize(
    "arguments",
    [
        "tv",
        "sorting --write x",
        "tv -- ./absent",
        "tv --count 0 --write x",
        "tv --map snake --write x",
        "transport --map rope --write x",
    ],
)
def test_bad_usage(cli, arguments):
    run = cli("conform", *arguments.split())
    assert (run.status, run.err.count("\n"), list(Path().iterdir())) == (2, 1, [])


def test_written_cases_are_seeded_and_hold_narrow_answers(cli):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert cli("conform", "w1-points", "--count", 15, "--seed", seed, "--write", name).status == 0
    assert Path("a").read_text() == Path("b").read_text() != Path("c").read_text()
    cases = [json.loads(text) for text in Path("a").read_text().splitlines()]
    assert [case["exact"] for case in cases[:3]] == [[{"lower": x, "upper": x}] for x in "574"]
    assert all(0 <= F(part["upper"]) - F(part["lower"]) < 1e-11 for case in cases for part in case["exact"])


@pytest.mark.parametrize(
    "arguments", ["w1-line with_scipy.py", "plans with_pot.py", "forward with_onnxruntime.py float64"]
)
def test_the_example_adapters_run(cli, arguments):
    suite, script, *rest = arguments.split()
    run = cli("conform", suite, "--count", 8, "--allow-declined", "--", sys.executable, ADAPTERS / script, *rest)
    assert run.status == 0, run.out


@given(testing.point_sets(), testing.point_sets())
def test_the_strategies_drive_a_test_of_scipy(a, b):
    value = wasserstein_distance(a.coordinates[:, 0], b.coordinates[:, 0], a.weights, b.weights)
    testing.assert_agrees(value, eg.w1(a, b))


@given(testing.networks(inputs=2, outputs=3, max_depth=3), testing.histograms(dimension=2, empty_cells=False))
def test_the_strategies_keep_their_shapes(network, histogram):
    assert (len(network([0, 1])), histogram.dimension) == (3, 2)
    assert network.depth <= 3 and histogram.weights.all()


@pytest.mark.parametrize("value", [0.5 + 1e-8, np.float32(0.4999), float("nan"), float("inf")])
def test_a_float_that_disagrees_fails_the_assertion(value):
    with pytest.raises(AssertionError, match="the truth is exactly 1/2"):
        testing.assert_agrees(value, eg.w1(eg.Points([0]), eg.Points([0.5])))


def test_vectors_and_tensors_are_compared_entry_by_entry():
    import torch

    law = eg.pushforward(eg.Network([([[1, 0], [1, 1]], [0, 0])]))
    testing.assert_agrees(torch.tensor([0.5, 1], requires_grad=True), law.mean())
    testing.assert_agrees(np.array([[1, 1], [1, 2]]) / 12, law.covariance())
    testing.assert_agrees(torch.tensor([[0.5]]), eg.w1(eg.Points([0]), eg.Points([0.5])))
    testing.assert_agrees(np.array([[0.25, 2]]), np.array([0.25, 2]))
    for value, reason in (
        ([0.5, 1.001], r"at \[1\]: 1.001 is off"),
        (torch.tensor([float("nan"), 1]), r"at \[0\].*not a finite number"),
        (0.5, "shape"),
        ([0.5, 1, 0], "shape"),
        ([], "shape"),
    ):
        with pytest.raises(AssertionError, match=reason):
            testing.assert_agrees(value, law.mean())
