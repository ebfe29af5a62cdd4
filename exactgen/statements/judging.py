"""The verdict on a statement, derived from its wording and from kernel-checked claims alone."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from exactgen.kernel.certificate import Checked
from exactgen.kernel.errors import BadInput, LimitExceeded, Malformed, Rejected, Undecided
from exactgen.kernel.facts import Fact
from exactgen.kernel.limits import spend, within, work_budget
from exactgen.kernel.records import Record, shown
from exactgen.statements import find
from exactgen.statements.cases import Case, Clause, Identities, Need
from exactgen.statements.definition import Kind, Statement, Verdict, read_value
from exactgen.statements.words import value_in_words

MAX_INSTANCES = 64
READINGS_OF_FORMAT_1 = {"gan/threshold": "gan/threshold-literal", "gan/lem-6": "gan/lem-6-any-zero"}
READINGS_WITHOUT_TAU = {"gan/lem-5": "gan/lem-5-any-map", "gan/thm-1b-corrected": "gan/thm-1b-any-map"}


class Instance(NamedTuple):
    values: dict[str, str]  # the parameters and exhibits, in words
    clauses: list[Clause]
    is_counterexample: bool

    def clause(self, name: str) -> Clause:
        return {clause.name: clause for clause in self.clauses}[name]


class Judgement(NamedTuple):
    id: str
    verdict: Verdict
    instances: list[Instance]


def judge(identifier: str, statement: Statement, cases: Sequence[Case]) -> Judgement:
    if statement.wording is None:
        raise Rejected(f"no certificate decides {identifier}: {statement.reason}")
    if not cases:
        raise Rejected(f"the certificate holds no instance of {identifier}")
    for case in cases:
        statement.wording(case, **case.values)
    verdict: Verdict = "undecided"
    if any(case.is_counterexample for case in cases):
        verdict = "refuted"
    elif all(clause.holds for case in cases for clause in case.clauses):
        verdict = "proved" if statement.verdict == "proved" and not statement.parameters else "certified"
    instances = [
        Instance(
            {name: value_in_words(value) for name, value in case.values.items()}, case.clauses, case.is_counterexample
        )
        for case in cases
    ]
    return Judgement(identifier, verdict, instances)


class _Claims:
    """A certificate's claims, found by what they are about."""

    def __init__(self, checked: Checked) -> None:
        self.objects, self.identities = checked.objects, Identities()
        self._facts = {self.identities.of_need(Need.of(fact)): fact for fact in checked.facts}

    def fact(self, need: Need) -> Fact:
        spend(1000)
        if (key := self.identities.of_need(need)) not in self._facts:
            options = "".join(f", {name} {value}" for name, value in need.options.items())
            about = " and ".join(found.describe() for found in need.about)
            raise Rejected(f"the statement needs a claim that is missing: {need.quantity}{options}, of {about}")
        return self._facts[key]


class _WrittenCase(Case):
    def __init__(self, statement: Statement, record: Record, claims: _Claims) -> None:
        def read(kinds: Mapping[str, Kind]) -> dict[str, Any]:
            return {name: read_value(kinds[name], record.raw(name), claims.objects, record.at(name)) for name in kinds}

        with record:
            super().__init__(read(statement.parameters), claims.identities)
            self._exhibits = read({name: kind for name, kind in statement.exhibits.items() if name in record})
        self._claims = claims

    def prove(self, need: Need) -> Fact:
        return self._claims.fact(need)

    def supply(self, name: str) -> Any:
        if name not in self._exhibits:
            raise Rejected(f"the statement needs the exhibit '{name}', which is missing")
        return self._exhibits[name]


def judge_certificate(checked: Checked) -> Judgement:
    """The verdict that the certificate's claims give its statement. Raises `Rejected` if they give none."""
    with Record(checked.statement, "certificate.statement") as record:
        identifier, instances = record.text("id"), record.records("instances")
    identifier = READINGS_OF_FORMAT_1.get(identifier, identifier) if checked.version == 1 else identifier
    if not any("tau" in instance for instance in instances):
        identifier = READINGS_WITHOUT_TAU.get(identifier, identifier)
    if (statement := find(identifier)) is None:
        raise Malformed(f"certificate.statement: unknown statement {shown(identifier)}")
    within(len(instances), MAX_INSTANCES, "instances")
    with work_budget():
        claims = _Claims(checked)
        cases = [_WrittenCase(statement, instance, claims) for instance in instances]
        try:
            judgement = judge(identifier, statement, cases)
        except LimitExceeded:
            raise
        except (BadInput, Undecided) as error:
            raise Rejected(f"{identifier}: {error}") from None
    if judgement.verdict == "undecided":
        name = next(clause.name for case in cases for clause in case.clauses if not clause.holds)
        raise Rejected(f"{identifier}: the claims do not establish the conclusion '{name}'")
    return judgement
