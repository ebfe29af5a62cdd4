"""Mutants of valid certificates are rejected or still true; scripts/mutate_certificates.py runs many more."""

import json
import re
from collections import Counter
from fractions import Fraction

import pytest
from mutation import trials
from mutation.seeds import seeds

from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.objects import KINDS
from exactgen.kernel.rules.transport.shipments import Shipments
from exactgen.kernel.table import QUANTITIES, RULES


@pytest.fixture(scope="module")
def originals():
    return seeds()


@pytest.mark.parametrize(("field", "table"), [("kind", KINDS), ("quantity", QUANTITIES), ("rule", RULES)])
def test_the_seeds_hold_everything_that_the_kernel_reads(originals, field, table):
    texts = (seed.text for name, seed in originals.items() if not name.startswith("format-1"))
    assert {name for text in texts for name in re.findall(f'"{field}": ?"([^"]+)"', text)} == set(table)


def test_no_mutant_is_false_or_breaks_the_checker(originals):
    results = list(trials.trials(originals, range(1000, 1600)))
    assert [result for result in results if result.fate in trials.FAILURES] == []
    counts = Counter(result.fate for result in results)
    assert counts[trials.CONFIRMED] > 30 and counts[trials.UNJUDGED] < 12


def test_the_oracles_refute_every_seed_that_is_shifted(originals):
    refuted = set()
    for name, seed in originals.items():
        if (
            name.endswith("-0")
            and not name.startswith("format-1")
            and "statement" not in (certificate := json.loads(seed.text))
        ):
            (claim,) = certificate["claims"]
            assert trials.judged(certificate, claim, {}) != trials.FALSE, name
            beyond = str(Fraction(claim["upper"]) * 100 + 10**4)
            if trials.judged(certificate, claim | {"lower": beyond, "upper": beyond}, {}) == trials.FALSE:
                refuted.add(claim["quantity"])
    assert QUANTITIES.keys() - refuted == {"covering-number"}


def test_an_unsound_rule_is_caught(originals, monkeypatch):
    cost = Shipments.cost
    monkeypatch.setattr("exactgen.kernel.rules.transport.shipments.Shipments.cost", lambda *given: cost(*given[:3], 0))
    plans = {name: seed for name, seed in originals.items() if name.startswith("w1-plan")}
    assert any(result.fate == trials.FALSE for result in trials.trials(plans, range(200)))


def test_a_traceback_is_caught(originals, monkeypatch):
    monkeypatch.delattr(Enclosure, "exactly")
    depths = {"depth": originals["depth-0"]}
    assert any(result.fate == trials.CRASHED for result in trials.trials(depths, range(100)))
