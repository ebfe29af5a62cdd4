"""`check --set n=1..6`, and how an instance is shown."""

import json
import re
from fractions import Fraction as F
from pathlib import Path

import pytest

import exactgen as eg

RELEASED = Path(__file__).parents[1] / "released" / "format-1" / "statements"


def test_every_combination_is_checked_and_certified(cli):
    run = cli("check", "relu/thm-4.4", "--set", "n=1..2", "--set", "s=2 .. 4", "--json", "-o", "out", "--plot", "p.svg")
    assert run.status == 0 and "printed bound" in Path("p.svg").read_text()
    assert [result["settings"] for result in run.json["results"]] == [
        {"n": n, "s": s} for n in (1, 2) for s in (2, 3, 4)
    ]
    for result in run.json["results"]:
        n, s = result["settings"].values()
        assert F(result["instances"][0]["clauses"][-1]["left"]["upper"]) == F(1, 3 * n * 2**s)
        assert eg.verify(f"out/relu-thm-4.4-n={n}-s={s}.json").judgement.instances[0].values["s"] == str(s)


def test_the_table_sets_the_value_beside_the_bound(cli):
    sweep = eg.check("relu/thm-4.4", n=3, s=range(1, 3))
    assert [(row.settings, row.verdict) for row in sweep] == [({"s": 1}, "certified"), ({"s": 2}, "certified")]
    assert eg.verify(sweep[1].outcome.certificate).judgement.verdict == "certified"
    assert "0.02777778]  [0.2357022, 0.2357023]" in repr(sweep)
    assert repr(sweep) in cli("check", "relu/thm-4.4", "--set", "n=3", "--set", "s=1..2").out


def test_a_combination_outside_the_hypotheses_is_named_and_not_counted():
    sweep = eg.check("gan/perturbation-corrected", p="1..2")
    assert [row.verdict for row in sweep] == ["not covered", "certified"] and "κp ≥ 2" in repr(sweep)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("relu/thm-4.4 --set s=3..1", "is empty"),
        ("relu/thm-4.4 --set s=1..", "between two whole numbers"),
        ("relu/thm-4.4 --set s=0..2", "from 1 to"),
        ("relu/thm-4.4 --set s=1..999999999999", "combinations"),
        ("relu/thm-4.4 relu/thm-4.3 --set s=1..2", "one statement"),
        ("relu/thm-4.4 --plot p.png", "draws a sweep"),
        ("gan/perturbation-corrected --set d=3..4", "covers none"),
    ],
)
def test_bad_sweeps(cli, arguments, reason):
    run = cli("check", *arguments.split())
    assert (run.status, run.out) == (2, "") and reason in run.err


def test_a_counterexample_shows_the_function_the_numbers_and_the_point(cli):
    out = cli(
        "check", "relu/lem-4.2", "gan/clip", "gan/lem-4", "gan/threshold", "relu/lem-4.1", "gan/lem-6-any-zero"
    ).out
    assert "f = x ↦ relu(x - 1/2)" in out and "target = mass 1 at 0" in out
    assert "(4 against 0; at x = 2, one is 1 and the other -3)" in out
    assert "(1 = 1)" not in out and max(map(len, out.splitlines())) <= 120
    assert "which is [0, 3/2], the stated mass   (1 against 1/2)" in out and "= a ReLU network" not in out


def test_verify_spells_out_long_parameters_but_not_what_the_wording_builds(cli):
    density = "x" + " + 1" * 60
    assert cli("check", "gan/lem-2-corrected", "--set", f"target=density:{density}", "-o", "out").status == 0
    out = " ".join(cli("verify", "out").out.split())
    described = [one["description"] for one in cli("verify", "out", "--json").json["results"][0]["objects"].values()]
    assert f"Instance: target = the law on [0, 1] with density proportional to {density};" in out
    assert "is too long for here" in out
    assert max(described, key=len) not in out


@pytest.mark.parametrize(("name", "reading"), [("threshold", "threshold-literal"), ("lem-6", "lem-6-any-zero")])
def test_a_reading_that_was_given_up_keeps_its_certificates(name, reading):
    judgement = eg.verify(RELEASED / f"gan-{name}.json").judgement
    assert (judgement.id, judgement.verdict) == (f"gan/{reading}", "refuted")
    assert eg.check(f"gan/{name}").verdict in ("proved", "certified")


@pytest.mark.parametrize(("name", "reading"), [("lem-5", "lem-5-any-map"), ("thm-1b-corrected", "thm-1b-any-map")])
def test_a_certificate_without_the_hypothesis_on_the_map_says_so(name, reading):
    stored = json.loads(json.dumps(eg.check(f"gan/{reading}").certificate))
    stored["statement"]["id"] = f"gan/{name}"
    judgement = eg.verify(stored).judgement
    assert (judgement.id, judgement.verdict) == (f"gan/{reading}", "certified")
    stored["statement"]["instances"][0]["tau"] = "1/2"
    with pytest.raises(eg.Rejected, match="needs a claim that is missing"):
        eg.verify(stored)


def test_long_fractions_come_with_a_decimal(cli):
    rows = ["relu/thm-2.1", "gan/lem-4", "gan/lem-8", "gan/moser-corrected", "gan/perturbation"]
    out = " ".join(cli("check", *rows).out.split())
    assert "lipschitz = 1449/1024 ≈ 1.415039" in out and "3000/49 ≈ 61.22448" in out
    assert not re.findall(r"(?:[0-9]{4}/[0-9]+|/[0-9]{3,})(?![0-9]| [=≈])", out)


def test_a_poor_choice_of_the_point_certifies_nothing():
    assert eg.check("gan/lem-6", x0=["-1"]).verdict == eg.check("gan/lem-6", x0=["2"]).verdict == "undecided"
