"""Every statement of both papers, its committed certificate, and the pages that are written from the catalogue."""

import importlib.util
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.fingerprints import Digests
from exactgen.papers.instances import checks_of
from exactgen.statements import PAPERS
from exactgen.statements.judging import judge_certificate

import committed
import inner as eg

ROOT = Path(__file__).parents[2]
STATEMENTS = eg.catalogue()
CHECKABLE = [identifier for identifier, statement in STATEMENTS.items() if statement.wording]


def questions(verified):
    """Floats propose some witnesses, and another machine may propose others: so the steps and the bounds may vary."""
    digests = Digests()
    return [(f.subject.quantity, f.subject.options, list(map(digests.of, f.subject.objects))) for f in verified.facts]


@pytest.mark.parametrize("identifier", CHECKABLE)
def test_the_certificate_verifies_regenerates_and_needs_every_claim(identifier):
    recorded, written = STATEMENTS[identifier].verdict, json.loads(committed.path(identifier).read_text())
    verified, outcome = committed.verified(identifier), eg.check(identifier)
    assert (verified.judgement.id, verified.judgement.verdict) == (identifier, recorded)
    assert (outcome.verdict, outcome.status) == (recorded, 0)
    assert all(any(c.role == "conclusion" for c in found.clauses) for found in verified.judgement.instances)
    fresh = json.loads(json.dumps(outcome.certificate))
    assert (fresh["version"], fresh["statement"]) == (written["version"], written["statement"])
    assert fresh == written or questions(eg.verify(fresh)) == questions(verified)
    for new, old in zip(fresh["claims"], verified.claims, strict=True):
        lower, upper = Q(new["lower"]), Q(new["upper"])
        assert max(abs(lower - old.bounds.lower), abs(upper - old.bounds.upper)) <= old.bounds.upper - old.bounds.lower
    claims, facts = verified.claims, verified.facts
    for index in {0, len(claims) - 1, *{claim.quantity: i for i, claim in enumerate(claims)}.values()}:
        with pytest.raises(eg.Rejected, match="needs a claim that is missing"):
            judge_certificate(replace(verified, facts=facts[:index] + facts[index + 1 :]))


def test_there_is_one_certificate_and_one_check_per_checkable_statement():
    assert set((ROOT / "certificates").glob("*.json")) == set(map(committed.path, CHECKABLE))
    assert {identifier for paper in PAPERS for identifier in checks_of(paper)} == set(CHECKABLE)


@pytest.mark.parametrize("identifier", STATEMENTS)
def test_the_record_is_complete(identifier):
    statement = STATEMENTS[identifier]
    assert (statement.verdict == "not-checkable") == (statement.wording is None) == bool(statement.reason)
    assert not (statement.verdict == "proved" and statement.parameters)
    if statement.verdict == "refuted":
        assert any(erratum.evidence == "certified" for erratum in statement.errata)
        repaired = re.sub("-literal$|-any-zero$", "", identifier) + "-corrected"
        assert STATEMENTS[repaired].verdict in ("certified", "proved")
    texts = [statement.says, statement.scope, statement.reason, *(repr(erratum) for erratum in statement.errata)]
    assert set(re.findall(r"\b(?:relu|gan)/[a-z0-9.-]*[a-z0-9]", " ".join(texts))) <= set(STATEMENTS)


def test_the_pages_are_current():
    spec = importlib.util.spec_from_file_location("pages", ROOT / "scripts" / "write_statement_pages.py")
    spec.loader.exec_module(script := importlib.util.module_from_spec(spec))
    for path, text in script.pages().items():
        assert path.read_text(encoding="utf-8") == text, "run scripts/write_statement_pages.py"
