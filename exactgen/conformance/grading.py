"""Comparing a program's replies with the exact answers."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from exactgen.conformance.cases import Case
from exactgen.formats.values import exact
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q
from exactgen.kernel.errors import BadInput

PASSED, FAILED, DECLINED = "passed", "failed", "declined"


class Grade(NamedTuple):
    case: Case
    outcome: str
    reply: str  # as printed, shortened
    reason: str = ""
    error: Q | None = None


def distance_to(value: Q, truth: Enclosure) -> Q:
    return max(truth.lower - value, value - truth.upper, ZERO)


def agrees(value: Q, truth: Enclosure, tolerance: Q) -> bool:
    """Within the tolerance: absolutely for answers up to 1 in size, and relatively for larger ones."""
    return distance_to(value, truth) <= tolerance * max(ONE, abs(truth.lower), abs(truth.upper))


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
    answer = reply["answer"] if isinstance(reply["answer"], list) else [reply["answer"]]
    if len(answer) != len(case.answer):
        return Grade(case, FAILED, shown, f"expected {len(case.answer)} number(s), found {len(answer)}")
    try:
        pairs = [(exact(value, "the answer"), truth) for value, truth in zip(answer, case.answer, strict=True)]
    except BadInput as error:
        return Grade(case, FAILED, shown, str(error))
    worst = max(distance_to(value, truth) for value, truth in pairs)
    if all(agrees(value, truth, tolerance) for value, truth in pairs):
        return Grade(case, PASSED, shown, error=worst)
    return Grade(case, FAILED, shown, "the answer is outside the tolerance", worst)


def smallest_failure(grades: Sequence[Grade]) -> Grade | None:
    failures = (found for found in grades if found.outcome == FAILED)
    return min(failures, key=lambda found: len(found.case.line()), default=None)
