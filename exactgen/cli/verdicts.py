"""A judgement in words and in JSON, as `check` and `verify` show it."""

import re
from collections.abc import Iterator

from exactgen.cli.output import quantity
from exactgen.kernel.arithmetic.decimals import briefly
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.statements import PAPERS
from exactgen.statements.cases import Clause
from exactgen.statements.definition import Statement
from exactgen.statements.judging import Judgement

_MEANINGS = {
    "proved": "for every value of its variables",
    "certified": "on the instances below, which is not a proof",
    "refuted": "by a counterexample below",
    "undecided": "as a conclusion below is not established",
}
_LONGEST_DETAIL = 240  # characters
_MARKS = {True: "holds", False: "FAILS", None: "too close to tell"}


def _clause(clause: Clause) -> str:
    line = f"{clause.role} {_MARKS[clause.holds]}: {clause.name}"
    if (
        clause.left is None
        or clause.right is None
        or (clause.holds and clause.left == clause.right and clause.relation == "=")
    ):
        return line
    relation = clause.relation if clause.holds else "against"
    return (
        f"{line}   ({briefly(clause.left)} {relation} {briefly(clause.right)}{'; ' * bool(clause.where)}{clause.where})"
    )


def statement_lines(identifier: str, statement: Statement) -> list[str]:
    paper = PAPERS[identifier.partition("/")[0]]
    limits = [f"  Limits: {statement.scope}"] * bool(statement.scope)
    return [f"  {paper.authors}, {statement.title}: {statement.says}", f"    {statement.formula}", *limits]


def if_short(words: str) -> str:
    """For what a statement's verdict does not depend on: an exhibit, or an object that the wording builds."""
    return words if len(words) <= _LONGEST_DETAIL else "too long for here, and shown by --json"


def _value(words: str, is_exhibit: bool) -> str:
    if re.fullmatch("-?[0-9]+/[0-9]+", words):
        return briefly(Enclosure.exactly(Q(words)))
    return if_short(words) if is_exhibit else words


def judgement_lines(judgement: Judgement, statement: Statement) -> Iterator[str]:
    yield f"{judgement.id}: {judgement.verdict}, {_MEANINGS[judgement.verdict]}"
    yield from statement_lines(judgement.id, statement)
    for instance in judgement.instances:
        if instance.values:
            values = "; ".join(
                f"{name} = {_value(x, name in statement.exhibits)}" for name, x in instance.values.items()
            )
            yield f"  {'Counterexample' if instance.is_counterexample else 'Instance'}: {values}"
        yield from (f"    {_clause(clause)}" for clause in instance.clauses)
    if statement.verdict == "refuted" and judgement.verdict != "refuted":
        yield "  The statement is false in general: see the erratum."
    yield from errata_lines(statement)


def errata_lines(statement: Statement) -> Iterator[str]:
    for erratum in statement.errata:
        yield f"  Erratum ({erratum.evidence}{'; it may be a slip in our copy of the text' * erratum.transcription})"
        yield f"    Printed: {erratum.printed}"
        yield f"    Problem: {erratum.problem}"
        yield f"    Repair:  {erratum.repair}"
        yield f"    Effect:  {erratum.impact}"


def _clause_json(clause: Clause) -> dict[str, object]:
    fields: dict[str, object] = {"role": clause.role, "name": clause.name, "holds": clause.holds}
    fields |= {"where": clause.where} if clause.where else {}
    if clause.left is None or clause.right is None:
        return fields
    return fields | {"left": quantity(clause.left), "relation": clause.relation, "right": quantity(clause.right)}


def judgement_json(judgement: Judgement) -> dict[str, object]:
    instances = [
        {"values": instance.values, "clauses": list(map(_clause_json, instance.clauses))}
        for instance in judgement.instances
    ]
    return {"id": judgement.id, "verdict": judgement.verdict, "instances": instances}
