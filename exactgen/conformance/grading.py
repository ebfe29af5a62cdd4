"""Comparing a program's replies with the exact answers."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exactgen.conformance.cases import Case
from exactgen.formats.values import array, exact, rationals
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q
from exactgen.kernel.errors import BadInput, Undecided
from exactgen.kernel.records import Json
from exactgen.kernel.words import counted

PASSED, FAILED, DECLINED = "passed", "failed", "declined"
USUAL_GAP = Q(1, 100)


class Grade(NamedTuple):
    case: Case
    outcome: str
    reply: str  # as printed, shortened
    reason: str = ""
    error: Q | None = None


def distance_to(value: Q, truth: Enclosure) -> Q:
    return max(truth.lower - value, value - truth.upper, ZERO)


def _allowed(truth: Enclosure, tolerance: Q) -> Q:
    """Absolute for answers up to 1 in size, and relative for larger ones."""
    return tolerance * max(ONE, abs(truth.lower), abs(truth.upper))


def is_vague(truth: Enclosure, tolerance: Q) -> bool:
    """Are the bounds too far apart to vouch for a value: by more than the usual gap, and than the tolerance?"""
    return truth.upper - truth.lower > max(USUAL_GAP * max(-truth.lower, truth.upper), _allowed(truth, tolerance))


def agrees(value: Q, truth: Enclosure, tolerance: Q) -> bool:
    return distance_to(value, truth) <= _allowed(truth, tolerance)


def _grade_plan(case: Case, shown: str, reply: Json, tolerance: Q) -> Grade:
    """Any plan passes that has the right marginals and the least cost."""
    a, b, cost = (np.array(case.question[key], dtype=object) for key in ("a", "b", "cost"))
    try:
        plan = rationals(array(np.array(reply, dtype=object), "the plan"), "the plan")
    except (BadInput, ValueError) as fault:
        return Grade(case, FAILED, shown, str(fault))
    if plan.shape != cost.shape:
        return Grade(case, FAILED, shown, f"expected a plan of {counted(len(a), 'row')} of {counted(len(b), 'number')}")
    (truth,), paid = case.answer, (plan * rationals(cost, "the cost")).sum()
    for error, allowed, reason in (
        (max(-plan.min(), ZERO), tolerance, "the plan has a negative mass"),
        (abs(plan.sum(axis=1) - a / Q(a.sum())).max(), tolerance, "the plan's rows do not add up to the masses a"),
        (abs(plan.sum(axis=0) - b / Q(b.sum())).max(), tolerance, "the plan's columns do not add up to the masses b"),
        (distance_to(paid, truth), _allowed(truth, tolerance), "the plan's cost is not the least"),
    ):
        if error > allowed:
            return Grade(case, FAILED, shown, reason, error)
    return Grade(case, PASSED, shown, error=error)


def grade(case: Case, line: bytes, tolerance: Q) -> Grade:
    shown = line.decode(errors="replace").strip()[:200]
    try:
        reply = json.loads(line, parse_float=str)
    except (ValueError, RecursionError):
        return Grade(case, FAILED, shown, "the line is not JSON")
    if not isinstance(reply, dict) or ("answer" in reply) == ("declined" in reply):
        return Grade(case, FAILED, shown, 'the line is not an object with either "answer" or "declined"')
    if reply.get("id", case.number) != case.number:
        return Grade(case, FAILED, shown, f"the reply is not for question {case.number}")
    if "declined" in reply:
        return Grade(case, DECLINED, shown)
    if case.suite == "plans":
        return _grade_plan(case, shown, reply["answer"], tolerance)
    answer = reply["answer"] if isinstance(reply["answer"], list) else [reply["answer"]]
    if len(answer) != len(case.answer):
        return Grade(case, FAILED, shown, f"expected {counted(len(case.answer), 'number')}, found {len(answer)}")
    try:
        pairs = [(exact(value, "the answer"), truth) for value, truth in zip(answer, case.answer, strict=True)]
    except BadInput as error:
        return Grade(case, FAILED, shown, str(error))
    if any(is_vague(truth, tolerance) for truth in case.answer):
        raise Undecided(f"the bounds on the answer to question {case.number} are too wide to grade a reply")
    worst = max(distance_to(value, truth) for value, truth in pairs)
    if all(agrees(value, truth, tolerance) for value, truth in pairs):
        return Grade(case, PASSED, shown, error=worst)
    return Grade(case, FAILED, shown, "the answer is outside the tolerance", worst)


def smallest_failure(grades: Sequence[Grade]) -> Grade | None:
    failures = (found for found in grades if found.outcome == FAILED)
    return min(failures, key=lambda found: len(found.case.line()), default=None)
