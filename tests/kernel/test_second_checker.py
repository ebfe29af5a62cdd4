"""`scripts/check_certificate.py` beside `exactgen verify`, on the same valid and faulty certificates."""

import ast
import importlib.util
import json
import subprocess
import sys
from contextlib import chdir
from copy import deepcopy
from fractions import Fraction
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pytest
from mutation.edits import edit

import exactgen as eg

ROOT = Path(__file__).parents[2]
SCRIPT = ROOT / "scripts" / "check_certificate.py"
specification = importlib.util.spec_from_file_location("check_certificate", SCRIPT)
checker = importlib.util.module_from_spec(specification)
specification.loader.exec_module(checker)

SQUARE = eg.Histogram([[1, 2], [3, 4]])
UNEVEN = eg.Histogram([[2, 0, 1], [1, 1, 5]], edges=[[-1, "1/3", 2], [0, "1/7", "1/2", 1]])
CUBE = eg.Histogram([[[1, 2], [0, 4]], [[5, 1], [2, 2]]])
BARS = eg.Histogram([1, 0, 3])
DOTS = eg.Points([[0, 0], ["1/3", 1], [1.5, "1/4"]], weights=[1, 2, 4])
SPOTS = eg.Points([[1, 1], [0, 0], ["1/2", 0.1], [1, 1]])
VEE = eg.Network([([[3], [-3]], [-1, 1]), ([[1, 1]], [0])])
HOOK = eg.Network([([[1], [2]], ["-1/4", -1]), ([[1, "-1/4"], ["1/5", "3/5"]], [0, "1/8"])])
NEAR_HOOK = eg.Network([([[1], [2]], ["-1/4", -1]), ([[1, "-0.251"], ["1/5", "3/5"]], [0, "1/8"])])


def ramp(s):
    """A sawtooth with 2^s teeth on a slope, on a line."""
    fold = ([[2, -4, 0], [2, -4, 0], [0, 0, 1]], [0, "-1/2", 0])
    return eg.Network([([[1], [1], [1]], [0, "-1/2", 0]), *[fold] * s, ([["1/2", -1, "1/2"]], [0])])


def w1(a, b, ground="l2", gap="1/2"):
    return eg.w1(a, b, ground=ground, gap=gap).certificate


def by_hand(a, b, *steps, ground="l2"):
    """A certificate with these steps, which the search would not choose, and a wide claim on the last."""
    objects = {}
    for name, law in (("a", a), ("b", b)):
        for record in w1(law, law)["objects"].values():
            objects[f"{name}-network" if record["kind"] == "network" else name] = dict(record)
        if "network" in objects[name]:
            objects[name]["network"] = f"{name}-network"
    about = {"of": ["a", "b"]} if steps[0]["rule"].startswith("tv") else {"of": ["a", "b"], "ground": ground}
    steps = [{**({"of": ["a", "b"]} if "premises" in step else about), **step} for step in steps]
    claim = {"quantity": "w1" if "ground" in about else "tv", **about, "lower": "0", "upper": "99"}
    frame = {"format": "exactgen-certificate", "version": 2}
    return {**frame, "objects": objects, "steps": steps, "claims": [{**claim, "step": len(steps) - 1}]}


def in_floats(network):
    record = w1(network, network)["objects"]["first-network"]
    layers = []
    for layer in record["layers"]:
        matrix = [[0.0] * layer["shape"][1] for _ in layer["bias"]]
        for i, j, x in layer["entries"]:
            matrix[i][j] = float(Fraction(x))
        layers.append((matrix, [float(Fraction(b)) for b in layer["bias"]]))
    return eg.Network(layers)


ZIGZAG = eg.Network([([[1], [1], [1]], [0, "-1/3", "-2/3"]), ([[1, 0, 0], [3, -6, 6]], [0, 0])])
SWEEPS = {
    "rule": "combs",
    "strips": ["3"],
    "combs": [
        {
            "mass": "2/3",
            "times": ["0", "1"],
            "path": [["0", "1/3"], ["0", "1"]],
            "steps": [{"by": ["2/3", "0"], "count": "2", "axis": 0, "stride": 2}],
            "block": 0,
            "first": ["0"],
        },
        {
            "mass": "1/3",
            "times": ["0", "1"],
            "path": [["2/3", "1/3"], ["0", "1"]],
            "steps": [],
            "block": 0,
            "first": ["1"],
        },
    ],
    "ridges": [{"block": 0, "heights": ["0", "1/3", "1"], "values": ["-1/6", "-1/20", "1/6"]}],
}
FLUX = [k * 2**25 for k in (3, 1, -4, 2)]
GROUNDS = ("l2", "l1", "linf")
TENTS = """
def tent(x):  # Λ
    return max(1 - abs(2*x - 1), 0)

def folds(s: Nat, x):
    return x if s == 0 else tent(folds(s - 1, x))
"""
WEIGHTS = """
def w(k: Int): ...

@given
def heavy(k: Int):
    assert w(k) >= 1

@lemma
def grows(n: Nat, x):
    assume(x >= 0)
    heavy(n - 1)
    assert sum(w(k) * x for k in range(n)) >= n * x

@lemma
def passes(n: Nat):
    grows(n + 1, 1)
    assert sum(w(k) * 1 for k in range(n + 1)) > n
"""


def lemma(parameters, *body, before=""):
    text = f"{before}\n@lemma\ndef it({parameters}):\n" + "".join(f"    {line}\n" for line in body)
    return eg.prove(text).certificate


def on_networks():
    with TemporaryDirectory() as folder, chdir(folder):
        HOOK.save("hook.json")
        names = 'f = network("hook.json")\ng = network("hook.json")\n'
        return lemma("x, y", "assume(x <= y)", "assert 0 <= f(x)[1] <= g(y)[1] and g(x)[1] > 0", before=names)


SMALL = {
    "lean": lambda: eg.certify(UNEVEN, s=3),
    "paper": lambda: eg.certify(SQUARE, s=3, construction="paper"),
    "snake": lambda: eg.certify(SQUARE, s=2, construction="snake"),
    "thm-4.3": lambda: eg.certify(eg.Histogram([[1, 3]]), s=3, construction="thm-4.3"),
    "one-axis": lambda: eg.certify(BARS),
    "line-points": lambda: w1(eg.Points([0.1, 0.7, 0.7]), eg.Points([1, "1/3"], weights=[1, 2])),
    "line-curve": lambda: w1(VEE, BARS, "l1"),
    "line-thinned": lambda: by_hand(ramp(6), BARS, {"rule": "line", "spacing": "1/10", "bits": 64}),
    "same-histogram": lambda: w1(SQUARE, eg.Histogram([[1, 1, 2, 2], [3, 3, 4, 4]])),
    "same-points": lambda: w1(eg.Points([[0, 1], [2, 3]]), eg.Points([[2, 3], [0, 1]])),
    "same-object": lambda: w1(HOOK, HOOK),
    "shared-noise": lambda: by_hand(HOOK, NEAR_HOOK, {"rule": "shared-noise"}),
    "shared-noise-depths": lambda: by_hand(ramp(1), VEE, {"rule": "shared-noise"}),
    "combs": lambda: by_hand(ZIGZAG, eg.Histogram([[2, 3]]), SWEEPS),
    "strips-astray": lambda: by_hand(HOOK, SQUARE, {"rule": "strips", "strips": ["5"], "falling": [[1]]}, ground="l1"),
    "loosen": lambda: by_hand(
        DOTS, UNEVEN, {"rule": "moments"}, {"rule": "loosen", "premises": [0], "lower": "1/9", "upper": "4"}
    ),
    "columns": lambda: by_hand(SQUARE, UNEVEN, {"rule": "columns"}),
    "tv-range": lambda: by_hand(SQUARE, DOTS, {"rule": "tv-range"}),
    "tv-singular": lambda: eg.tv(HOOK, SQUARE).certificate,
    "tv-atoms": lambda: eg.tv(HOOK, eg.Points([[0, "1/8"], [1, 1]])).certificate,
    "tv-line": lambda: eg.tv(VEE, BARS).certificate,
    "tv-flats": lambda: eg.tv(HOOK, NEAR_HOOK).certificate,
    "lemma-cases": lambda: lemma("x, y", "assert min(x, y) + relu(x - y) == x"),
    "lemma-square": lambda: lemma("x, y", "assume(y != 0)", "assert (x / y)**2 + 1 >= 2 * (x / y)"),
    "lemma-whole": lambda: lemma("i: Int", "if i > 0:", "    assert i // 2 < i", "assert i % 2 <= 1"),
    "lemma-equal": lambda: lemma("x", "assume(x >= 0)", "assert f(abs(x)) == f(x)", before="def f(x): ..."),
    "lemma-power": lambda: lemma("n: Nat", "it(n - 1)", "assert 2**n > n"),
    "lemma-givens": lambda: eg.prove(WEIGHTS).certificate,
    "lemma-networks": on_networks,
    "lemma-range": lambda: lemma("x", "assert folds(4, x) == folds(4, 1 - x) <= 1", before=TENTS),
    "refutation": lambda: lemma("s: Nat, x", "assume(s > 1 and x > 0)", "assert folds(s, x) < 1", before=TENTS),
}
for norm in GROUNDS:
    SMALL |= {
        f"plan-{norm}": lambda norm=norm: w1(DOTS, SPOTS, norm),
        f"pieces-boxes-{norm}": lambda norm=norm: w1(DOTS, SQUARE, norm, "1/10"),
        f"pieces-curve-{norm}": lambda norm=norm: w1(HOOK, SPOTS, norm, "1/20"),
        f"raster-{norm}": lambda norm=norm: by_hand(
            HOOK, eg.Histogram([[3, 0], [1, 1]]), {"rule": "raster"}, ground=norm
        ),
        f"flux-{norm}": lambda norm=norm: by_hand(
            SQUARE,
            UNEVEN,
            {"rule": "flux", "edges": [["-1", "1/4", "2"], ["0", "2/5", "1"]], "exponent": 30, "flux": FLUX},
            {"rule": "potential", "edges": [["-1", "1/4", "3"], ["0", "1"]], "potential": [9, 7, 0, 2, 20, 31]},
            {"rule": "meet", "premises": [0, 1]},
            ground=norm,
        ),
        f"spline-{norm}": lambda norm=norm: by_hand(
            SQUARE,
            UNEVEN,
            {
                "rule": "spline",
                "edges": [["-1", "1/4", "3"], ["0", "2/5", "1"]],
                "potential": [9, 7, 0, 2, 20, 31, 5, 3, 8, 40, 22, 1, 30, 35, 60, 44],
            },
            ground=norm,
        ),
    }
LARGER = {
    "deep": lambda: eg.certify(UNEVEN, s=40),
    "deep-uniform": lambda: eg.certify(eg.Histogram([[1] * 2] * 5), s=40, construction="paper"),
    "deep-snake": lambda: eg.certify(eg.Histogram([[1] * 4] * 2), s=40, construction="snake"),
    "deep-cube": lambda: eg.certify(CUBE, s=20),
    "deep-cube-l1": lambda: w1(eg.build(CUBE, s=20), CUBE, "l1"),
    "deep-same": lambda: w1(eg.build(SQUARE, s=40), eg.build(SQUARE, s=40, construction="paper")),
    "deep-line": lambda: w1(ramp(40), BARS, gap="1/100"),
    "coarser": lambda: eg.certify(eg.Histogram([[1, 2, 5], [3, 4, 0], [2, 2, 1]]), s=5, n=2),
    "floats": lambda: eg.certify(UNEVEN, network=in_floats(eg.build(UNEVEN, s=12))),
    "lemma-induction": lambda: lemma("s: Nat, x", "assume(0 <= x <= 1)", "assert 0 <= folds(s, x) <= 1", before=TENTS),
    "lemma-deep-range": lambda: lemma("x", "assert 0 <= folds(40, x) <= 1", before=TENTS),
    "deep-refutation": lambda: lemma("", "assert folds(200, 2/7) == 2/3", before=TENTS),
    "grid": lambda: w1(eg.Grid([[1, 0, 2], [3, 1, 1]]), SPOTS, "l1"),
    "two-curves": lambda: w1(HOOK, ZIGZAG),
    "two-cubes": lambda: w1(CUBE, eg.Histogram([[[1, 0, 3]]]), "linf"),
    "packed-doubles": lambda: w1(eg.Points([k / 7 for k in range(1001)]), BARS),
    "packed-integers": lambda: w1(eg.Points([Fraction(k, 30) for k in range(1001)]), BARS),
    "packed-long": lambda: w1(eg.Points([Fraction(k - 2**70, 30) for k in range(1001)]), eg.Histogram([1, 2**53])),
}
VALID = SMALL | LARGER


@cache
def written(name):
    return json.dumps(VALID[name]())


def fresh(name):
    return json.loads(written(name))


def second(certificate):
    """The second checker's status. A fault of its own is not caught here."""
    try:
        checker.check(certificate if isinstance(certificate, bytes) else json.dumps(certificate).encode())
    except checker.Rejected:
        return 1
    except checker.NotCovered:
        return 3
    return 0


def first(certificate):
    try:
        eg.verify(certificate)
    except eg.LimitExceeded:
        return 3
    except eg.Rejected:
        return 1
    return 0


@pytest.mark.parametrize("name", VALID)
def test_both_accept_and_print_the_same_fingerprints(name, cli):
    Path("valid.json").write_text(written(name))
    status, report = checker.judge("valid.json")
    (result,) = cli("verify", "valid.json", "--json").json["results"]
    assert status == 0 and result["valid"], report
    for key in {key for claim in result["claims"] for key in claim["of"]}:
        (line,) = (line for line in report.splitlines() if line.startswith(f"  where {key} is "))
        assert line.endswith(f"; fingerprint {result['objects'][key]['fingerprint']}")


def test_the_valid_certificates_use_every_rule():
    used = {step["rule"] for name in VALID for step in fresh(name)["steps"]}
    assert used == {*checker.RULES, *checker.WITH_PREMISES}
    trees = [tree for name in SMALL for step in fresh(name)["steps"] for tree in step.get("proofs", [])]
    nodes = {"cases", "leaf", "unfold", "equal", "use", "split", "whole", "square", "range"}
    assert {node[0] for tree in trees for node in tree} == nodes


def with_a_claim_for_each_step(name, margin):
    """Each claim has the second checker's own bounds, widened by a share, and more where errors add up."""
    certificate, facts = fresh(name), []
    objects = checker.Objects(certificate["objects"])
    for step in certificate["steps"]:
        facts.append(checker.derive(step, objects, facts, set()))
    certificate["claims"] = []
    for step, (quantity, of, options, lower, upper) in enumerate(facts):
        room = margin * (upper - lower) * (100 if "premises" in certificate["steps"][step] else 1)
        bounds = {"lower": str(lower - room), "upper": str(upper + room)}
        certificate["claims"].append({"quantity": quantity, "of": of, **options, **bounds, "step": step})
    return certificate


@pytest.mark.parametrize("name", VALID)
def test_no_step_gives_more_than_the_kernel_does(name):
    eg.verify(with_a_claim_for_each_step(name, Fraction(1, 10**4)))


@pytest.mark.parametrize("name", SMALL)
def test_a_claim_just_past_its_fact_is_rejected(name):
    certificate = with_a_claim_for_each_step(name, 0)
    assert second(certificate) == 0
    for end, sign in (("lower", 1), ("upper", -1)):
        faulty = deepcopy(certificate)
        faulty["claims"][-1][end] = str(Fraction(faulty["claims"][-1][end]) + sign * Fraction(1, 10**200))
        assert second(faulty) == 1


@pytest.mark.parametrize("name", SMALL)
def test_both_judge_mutants_alike(name):
    """Half of the mutants have claims so wide that only a fault in an object or a step can reject them."""
    chance, statuses = Random(name), set()
    for count in range(30):
        mutant = fresh(name)
        for claim in mutant["claims"] if count % 2 else ():
            claim.update(lower="0", upper=str(10**30))
        edit(chance, mutant, [list(mutant["objects"])])
        ours, theirs = second(mutant), first(mutant)
        assert ours == theirs or 3 in (ours, theirs), json.dumps(mutant)
        statuses.add(ours)
    assert 1 in statuses


def forged(text, nodes, **step):
    about = {"of": ["text"], "lemma": "it", "givens": []}
    return {
        "format": "exactgen-certificate",
        "version": 2,
        "objects": {"text": {"kind": "lemmas", "text": text}},
        "steps": [{"rule": "proof", **about, "proofs": [nodes], **step}],
        "claims": [{"quantity": "lemma", **about, "lower": "1", "upper": "1", "step": 0}],
    }


GAP = "@lemma\ndef it(x: {}):\n assume(x > 0)\n assert x >= 1"
GAP_PROOF = [["whole", [["1", 0]]], ["cases", 2], ["leaf", ["1", 0], ["1", 3]], ["leaf", ["1", 1], ["1", 3]]]
CIRCLE = [["use", "it", [["1", 0]]], ["leaf", ["1", 1], ["1", 2]]]
FORGERIES = {
    "a real for an integer": forged(GAP.format("Real"), GAP_PROOF),
    "an open case": forged(GAP.format("Int"), GAP_PROOF[:-1]),
    "a spare node": forged(GAP.format("Int"), [*GAP_PROOF, GAP_PROOF[-1]]),
    "a circle": forged("@lemma\ndef it(n: Nat):\n assert n >= 5", CIRCLE),
    "its own premise": forged("@lemma\ndef it(n: Nat):\n assert n >= 5", CIRCLE, premises=[0]),
    "a given not listed": forged(
        "@given\ndef no():\n assert 0 > 1\n@lemma\ndef it():\n assert 0 > 1", [["use", "no"], ["cases", 0]]
    ),
    "a negative weight": forged(GAP.format("Real"), [["leaf", ["-1", 0], ["-1", 1]]]),
    "no strict summand": forged("@lemma\ndef it(x):\n assume(x >= 0)\n assert x > 0", [["leaf", ["1", 0], ["1", 1]]]),
    "a division by zero": forged("@lemma\ndef it():\n assert 0 / 0 == 0", [["range", [["1", 0]], None, None, None, 0]]),
    "no end to a definition": forged(
        "def f(n: Nat):\n return f(n - 1) + 1\n@lemma\ndef it():\n assert 1 > 0", [["cases", 0]]
    ),
    "a tail left out": forged(
        "@lemma\ndef it(x):\n assert relu(x) <= 9",
        [["range", [["1", 1]], 0, None, None, 0], ["leaf", ["1", 0], ["1", 2]]],
    ),
}


def test_forged_proofs():
    honest = forged(GAP.format("Int"), GAP_PROOF)
    assert first(honest) == second(honest) == 0
    for fault, certificate in FORGERIES.items():
        assert first(certificate) == second(certificate) == 1, fault


def test_faults_in_the_text():
    source = written("line-curve")
    assert second(b"\xef\xbb\xbf" + source.encode()) == 0
    faulty = [source[:length] for length in range(0, len(source), 7)] + [
        source + source,
        source.replace('"version": 2', '"version": 2, "version": 2'),
        source.replace('"version": 2', '"version": 2.0'),
        source.replace('"step": 0', '"step": false'),
        source.replace('"step": 0', '"step": NaN'),
        source.replace('"3"', '"٣"'),
        source.replace('"3"', '"3\\n"'),
        source.replace('"3"', '"+3"'),
        source.replace('"steps"', '"statement": null, "steps"'),
    ]
    assert {second(text.encode()) for text in faulty} == {second(source.encode("utf-16"))} == {1}


UNCOVERED = {
    "density": lambda: eg.w1("density:1+x", BARS).certificate,
    "normal-noise": lambda: eg.pushforward(VEE, "normal").mean()[0].certificate,
    "two-inputs": lambda: w1(eg.Network([([[1, 1]], [0])]), BARS),
    "mean": lambda: BARS.mean()[0].certificate,
    "statement": lambda: eg.check("relu/thm-4.4", s=2, target=SQUARE).certificate,
    "format-1": lambda: json.loads((ROOT / "tests/rejected/curves/valid-strips.json").read_text()) | {"version": 1},
}


@pytest.mark.parametrize("name", UNCOVERED)
def test_what_is_not_covered_is_never_valid(name):
    assert second(UNCOVERED[name]()) == 3


def test_another_activation_is_not_taken_for_a_relu():
    certificate = by_hand(VEE, BARS, {"rule": "tv-range"})
    certificate["objects"]["a-network"]["layers"][0]["activation"] = "tanh"
    assert first(certificate) == 0 and second(certificate) == 3


def test_a_false_claim_is_rejected_beside_what_is_not_covered():
    certificate = fresh("line-curve")
    certificate["objects"]["unused"] = {"kind": "formula", "text": "x"}
    assert second(certificate) == 3
    certificate["claims"][0]["upper"] = "0"
    assert second(certificate) == 1


def test_no_file_of_the_rejected_corpus_passes():
    paths = [path for path in ROOT.glob("tests/rejected/*/*.json") if not path.name.startswith("valid-")]
    assert paths and 0 not in {checker.judge(path)[0] for path in paths}


def test_it_runs_alone_and_without_asserts(tmp_path):
    modules = [
        node for node in ast.walk(ast.parse(SCRIPT.read_bytes())) if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    assert {getattr(node, "module", node.names[0].name) for node in modules} <= sys.stdlib_module_names
    false = fresh("line-curve")
    false["claims"][0]["upper"] = "1/1000"
    files = {
        "true": written("lean"),
        "false": json.dumps(false),
        "mean": json.dumps(UNCOVERED["mean"]()),
        "deep": "[" * 10**6,
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    def run(*names):
        command = [sys.executable, "-I", "-S", "-O", SCRIPT, *names]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert not done.stderr
        return done.returncode, done.stdout

    status, printed = run("true")
    assert status == 0 and "depth of network is exactly 8" in printed
    status, printed = run("mean", "false", "true")
    assert status == 1 and "the upper bound is missed by" in printed
    assert run("true", "mean", "deep")[0] == 3 and run("true", "absent")[0] == 2
