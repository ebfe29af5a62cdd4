"""Checking one statement: run its wording on some instances, and make each claim that it asks for."""

import inspect
from collections.abc import Sequence
from contextlib import nullcontext
from difflib import get_close_matches
from math import inf
from time import monotonic, time
from typing import Any, NamedTuple

from exactgen.formats.certificates import certificate_of
from exactgen.formats.values import positive
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput, ExactgenError, Rejected, Undecided
from exactgen.kernel.facts import Fact, derive
from exactgen.kernel.objects import Object, expect_law
from exactgen.kernel.records import Json, shown
from exactgen.papers.gaps import asking_for, gap_or
from exactgen.papers.instances import Check, Values, checks_of
from exactgen.papers.settings import read_setting
from exactgen.runtime.goals import GRACE_SECONDS, OUT_OF_TIME, Goal, Stopped, pursuing, seconds_left, stoppable
from exactgen.search.claims import claimed
from exactgen.search.distances import best_tv, best_w1
from exactgen.search.w1 import DEFAULT_GAP
from exactgen.search.witnesses import found_fact
from exactgen.statements import PAPERS, catalogue, find
from exactgen.statements.cases import Case, Identities, Need
from exactgen.statements.definition import Statement, Verdict
from exactgen.statements.judging import Judgement, judge

_TV_GAP = Q(1, 4)


class Outcome(NamedTuple):
    """What `check` finds for one statement."""

    id: str
    verdict: Verdict
    recorded: Verdict  # in the catalogue
    status: int  # the exit status that it calls for
    judgement: Judgement | None = None
    certificate: dict[str, Json] | None = None  # unless it is undecided or not checkable
    reason: str = ""  # why there is no judgement
    proof: str = ""  # the lemma file that was checked, if it is the catalogue's

    def __repr__(self) -> str:
        return f"<{self.id}: {self.verdict}>"


def _usual_fact(need: Need) -> Fact:
    if need.quantity not in ("w1", "tv"):
        with stoppable():
            return found_fact(need.quantity, need.about, need.options)
    first, second = (expect_law(law, need.quantity) for law in need.about)
    if need.quantity == "tv":
        return best_tv(first, second, gap_or(_TV_GAP))
    return best_w1(first, second, need.options["ground"], gap_or(DEFAULT_GAP))


class _Notebook:
    """The claims made so far, each once."""

    def __init__(self) -> None:
        self.identities = Identities()
        self._names: dict[str, tuple[str, Object]] = {}
        self._claims: dict[str, Fact] = {}
        self._is_padded = True

    def claim(self, need: Need, check: Check, values: Values) -> Fact:
        if (key := self.identities.of_need(need)) not in self._claims:
            with stoppable():
                found = check.witnesses(need, values) if check.witnesses else None
                if isinstance(found, dict):
                    found = derive(need.quantity, need.about, {**need.options, **found})
            self._claims[key] = claimed(found or _usual_fact(need), need.about, is_padded=self._is_padded)
        return self._claims[key]

    def sharpen(self) -> None:
        """Claim the very bounds that were found: a clause can hold with equality."""
        self._is_padded = False
        for key, fact in self._claims.items():
            self._claims[key] = claimed(fact.premises[0], fact.subject.objects, is_padded=False)

    def written(self, name: str, value: Any) -> Json:
        """A value as the certificate holds it; an object gets the name, or a numbered form of it."""
        if isinstance(value, tuple):
            return [self.written(name, entry) for entry in value]
        if not isinstance(value, Object):
            return str(value) if isinstance(value, Q) else value
        taken = {own for own, _ in self._names.values()}
        free = next(n for n in [name, *(f"{name}_{k}" for k in range(2, len(taken) + 2))] if n not in taken)
        return self._names.setdefault(self.identities.of(value), (free, value))[0]

    def certificate(self, identifier: str, cases: Sequence[Case]) -> dict[str, Json]:
        instances = [{name: self.written(name, value) for name, value in case.values.items()} for case in cases]
        for case in cases:
            for name, found in case.names.items():
                self.written(name, found)
        statement = {"id": identifier, "instances": instances}
        return certificate_of(list(self._claims.values()), dict(self._names.values()), statement, self.identities.of)


def _parameters(statement: Statement, check: Check, given: Values) -> Values:
    kinds = statement.parameters
    chosen = {name: read_setting(kinds[name], value, name) for name, value in given.items() if name in kinds}
    if callable(check.instance):
        defaults = {name: slot.default for name, slot in inspect.signature(check.instance).parameters.items()}
        values = {**defaults, **check.instance(**chosen), **chosen}
    else:
        values = {**check.instance, **chosen}
    return {name: read_setting(kind, values[name], name) for name, kind in kinds.items()}


class _OpenCase(Case):
    def __init__(self, statement: Statement, check: Check, given: Values, notebook: _Notebook) -> None:
        super().__init__(_parameters(statement, check, given), notebook.identities)
        self._statement, self._check, self._given, self._notebook = statement, check, given, notebook

    def prove(self, need: Need) -> Fact:
        return self._notebook.claim(need, self._check, self.values)

    def supply(self, name: str) -> Any:
        value = self._given[name] if name in self._given else self._check.exhibits[name](**self.values)
        value = value(**self.values) if inspect.isfunction(value) else value  # a default instance may name a recipe
        return read_setting(self._statement.exhibits[name], value, name)


def _status(verdict: Verdict, recorded: Verdict, is_own_instance: bool) -> int:
    if verdict == "undecided":
        return 3
    return 0 if verdict == recorded or (is_own_instance and verdict == "certified") else 1


def run_check(
    identifier: str, statement: Statement, check: Check, settings: Values | None = None, keeps_certificate: bool = True
) -> Outcome:
    """Judge the default instances, or the one instance that `settings` describe."""
    notebook = _Notebook()
    instances = [settings] if settings else check.instances
    try:
        for _ in range(2):
            cases = [_OpenCase(statement, check, given, notebook) for given in instances]
            if (judgement := judge(identifier, statement, cases)).verdict != "undecided":
                break
            notebook.sharpen()
    except (Undecided, Stopped) as error:
        return Outcome(identifier, "undecided", statement.verdict, 3, reason=str(error) or OUT_OF_TIME)
    except ExactgenError as error:
        kind = BadInput if settings and type(error) is Rejected else type(error)  # the kernel refuses the user's input
        raise kind(f"{identifier}: {error}") from None
    status = _status(judgement.verdict, statement.verdict, bool(settings))
    certificate = (
        notebook.certificate(identifier, cases) if keeps_certificate and judgement.verdict != "undecided" else None
    )
    proof = "" if settings else str(check.proof or "")
    return Outcome(identifier, judgement.verdict, statement.verdict, status, judgement, certificate, proof=proof)


def statement_named(identifier: str) -> Statement:
    if isinstance(identifier, str) and (statement := find(identifier)):
        return statement
    near = get_close_matches(str(identifier).lower(), catalogue(), 1, 0.5)
    hint = f"did you mean {near[0]}? " if near else ""
    raise BadInput(f"unknown statement {shown(identifier)}: {hint}`exactgen check --list` shows them all")


def selected(names: Sequence[str]) -> dict[str, Statement]:
    """The statements with these IDs. A paper's name stands for all of its statements, and no name for all."""
    statements: dict[str, Statement] = {}
    for name in names or PAPERS:
        if name.rstrip("/") in PAPERS:
            statements |= {key: found for key, found in catalogue().items() if key.startswith(name)}
        else:
            statements[name] = statement_named(name)
    return statements


class CheckTask(NamedTuple):
    """It can be pickled, and names no file, so that a worker elsewhere can run it."""

    id: str
    settings: Values
    keeps_certificate: bool = True
    gap: Q | None = None
    deadline: float = inf  # by the wall clock, which workers share


def task_for(
    identifier: str, settings: Values, *, keeps_certificate: bool = True, gap: Any = None, activation: str | None = None
) -> CheckTask:
    statement = statement_named(identifier)
    kinds = {**statement.parameters, **statement.exhibits}
    for name in settings:
        if name not in kinds:
            raise BadInput(f"{identifier} has no parameter {shown(name)}: it takes {', '.join(kinds) or 'none'}")
    read = {name: read_setting(kinds[name], value, name, activation) for name, value in settings.items()}
    return CheckTask(
        identifier, read, keeps_certificate, None if gap is None else positive(gap, "gap"), time() + seconds_left()
    )


def run_task(task: CheckTask) -> Outcome:
    statement = statement_named(task.id)
    if statement.wording is None:
        return Outcome(task.id, "not-checkable", statement.verdict, 0, reason=statement.reason)
    if min(left := task.deadline - time(), seconds_left()) < -GRACE_SECONDS:
        return Outcome(task.id, "undecided", statement.verdict, 3, reason=OUT_OF_TIME)
    with asking_for(task.gap), pursuing(Goal(monotonic() + left)) if left < inf else nullcontext():
        check = checks_of(task.id.partition("/")[0])[task.id]
        return run_check(task.id, statement, check, task.settings, task.keeps_certificate)


def check_statement(identifier: str, settings: Values | None = None, **options: Any) -> Outcome:
    return run_task(task_for(identifier, settings or {}, **options))
