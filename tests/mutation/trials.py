"""Making a mutant, and deciding what its fate shows."""

import json
import random
import signal
import traceback
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cache
from typing import NamedTuple
from unittest.mock import patch

from exactgen.kernel import limits
from exactgen.kernel.certificate import Steps, read_objects
from exactgen.kernel.facts import Subject
from exactgen.kernel.objects import named
from exactgen.kernel.records import Record
from exactgen.kernel.table import QUANTITIES
from exactgen.statements import find
from exactgen.upgrade.witnesses import Witnesses
from mutation.edits import edit

import inner as eg
from oracles.claims import true_range

STEPS = 20_000_000  # a fiftieth of the real budget, so that unpaid work shows as a hang
PATIENCE = 20  # seconds of processor time

REJECTED = "rejected"
LIMITED = "refused at a limit"
IMPLIED = "accepted, implied by the original"
CONFIRMED = "accepted, confirmed by an oracle"
CONSISTENT = "accepted, consistent with an oracle too coarse to confirm it"
UNJUDGED = "accepted, with no oracle to judge"
FALSE, CRASHED, HUNG = FAILURES = "FALSE, yet accepted", "TRACEBACK", "HANG"
FATES = (REJECTED, LIMITED, IMPLIED, CONFIRMED, CONSISTENT, UNJUDGED, *FAILURES)  # a mutant's is its claims' last


class Trial(NamedTuple):
    seed: str
    fate: str
    mutant: dict
    detail: str = ""


class Hang(BaseException):
    pass


@contextmanager
def _watched():
    def give_up(*_):
        raise Hang

    before = signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, PATIENCE)
    try:
        with patch.object(limits, "MAX_STEPS", STEPS):
            yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def question(certificate, claim):
    """What the claim is about, as text, with every name replaced by its object."""

    def spelled(name):
        record = certificate["objects"][name]
        if "laws" in record:
            return record | {"laws": list(map(spelled, record["laws"]))}
        return record | {"network": spelled(record["network"])} if "network" in record else record

    fields = {key: value for key, value in claim.items() if key not in ("lower", "upper", "witness", "step")}
    if "step" in claim:
        witnesses = [certificate["steps"][claim["step"]]]
    else:
        witnesses = certificate["witnesses"].get(claim.get("witness"), [])
    hints = [witness["point"] for witness in witnesses if claim["quantity"] == "inequality" and "point" in witness]
    return json.dumps(fields | {"of": list(map(spelled, claim["of"])), "hints": hints}, sort_keys=True)


def _bounds(claim):
    return Fraction(claim["lower"]), Fraction(claim["upper"])


@cache
def _oracle(text):
    return true_range(json.loads(text))


@cache
def _known(text):
    certificate = json.loads(text)
    return {question(certificate, claim): _bounds(claim) for claim in certificate["claims"]}


def judged(certificate, claim, known):
    """The fate of one accepted claim, given the bounds that are known for some questions."""
    text, (lower, upper) = question(certificate, claim), _bounds(claim)
    if text in known:
        if lower <= known[text][0] and known[text][1] <= upper:
            return IMPLIED
        if upper < known[text][0] or known[text][1] < lower:
            return FALSE
    if (truth := _oracle(text)) is None:
        return UNJUDGED
    if upper < truth.low - truth.noise or truth.high + truth.noise < lower:
        return FALSE
    return CONFIRMED if lower - truth.noise <= truth.low and truth.high <= upper + truth.noise else CONSISTENT


def _verdict_fate(before, mutant, judgement):
    """No oracle reads a wording. But only a statement recorded as false may be refuted, and likewise for proofs."""
    if judgement is None:
        return IMPLIED
    if judgement.verdict not in ("certified", find(judgement.id).verdict):
        return FALSE
    old, new = before.get("statement", {}), mutant["statement"]
    is_part = old.get("id") == new["id"] and all(instance in old["instances"] for instance in new["instances"])
    return IMPLIED if is_part else UNJUDGED


def reset_bounds(certificate):
    """Claim whatever the kernel now finds, so that the mutant does not merely fail its old claims."""
    top = Record(certificate, "mutant")
    with limits.work_budget():
        known = read_objects(top.record("objects"))
        proofs = Steps(top, known) if "steps" in certificate else Witnesses(top)
        for claim, written in zip(top.records("claims"), certificate["claims"], strict=True):
            about = [named(name, known, "of") for name in claim.sequence("of")]
            fact = proofs.fact_for(claim, Subject.of(claim.choice("quantity", QUANTITIES), about, written))
            if "steps" in certificate:
                step, subject = written["step"], fact.subject
                written.clear()
                written.update(
                    subject.options, quantity=subject.quantity, of=certificate["steps"][step]["of"], step=step
                )
            found = fact.enclosure.shortened(4096)
            written.update(lower=str(found.lower), upper=str(found.upper))


def trial(name, text, chance):
    original, mutant = json.loads(text), json.loads(text)
    names = [list(original["objects"]), list(original.get("witnesses", []))]
    while json.dumps(mutant) == text:
        for _ in range(chance.choice([1, 1, 1, 2, 3])):
            edit(chance, mutant, names)
    is_reset = chance.random() < 0.7
    try:
        with _watched():
            if is_reset:
                with suppress(eg.Malformed):  # which `verify` must then say itself
                    reset_bounds(mutant)
            judgement = eg.verify(mutant).judgement
    except eg.ExactgenError as error:
        return Trial(name, LIMITED if isinstance(error, eg.LimitExceeded) else REJECTED, mutant, str(error))
    except Hang:
        return Trial(name, HUNG, mutant, traceback.format_exc())
    except Exception:
        return Trial(name, CRASHED, mutant, traceback.format_exc())
    fates = [(judged(mutant, claim, _known(text)), claim["quantity"]) for claim in mutant["claims"]]
    fates.append((_verdict_fate(original, mutant, judgement), "statement"))
    fate, detail = max(fates, key=lambda pair: FATES.index(pair[0]))
    return Trial(name, fate, mutant, detail)


def trials(seeds, numbers):
    """Trial k depends on k and the seeds alone."""
    names, weights = list(seeds), [seed.weight for seed in seeds.values()]
    for number in numbers:
        chance = random.Random(number)
        (name,) = chance.choices(names, weights)
        yield trial(name, seeds[name].text, chance)
