"""Settling the lemmas of a text, each after those that it calls."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from exactgen.kernel.arithmetic.numbers import ZERO
from exactgen.kernel.errors import LimitExceeded, Rejected
from exactgen.kernel.facts import Fact, derive
from exactgen.kernel.lemmas.goals import Goal
from exactgen.kernel.lemmas.polynomials import UNIT, Sign
from exactgen.kernel.lemmas.terms import Sort
from exactgen.kernel.lemmas.text import Lemma, Lemmas, Step
from exactgen.kernel.limits import work_budget
from exactgen.kernel.records import Json
from exactgen.kernel.terms.formula import Formula
from exactgen.runtime.goals import Stopped, stoppable
from exactgen.search.lemmas.conditions import GivenUp, signs_in, written
from exactgen.search.lemmas.counterexamples import Finder, Point
from exactgen.search.lemmas.graphs import questions, ways
from exactgen.search.lemmas.instances import Instances
from exactgen.search.lemmas.refuting import Open, Refuter
from exactgen.search.lemmas.solver import Solver
from exactgen.search.lemmas.sweeping import by_sweeping
from exactgen.search.lemmas.trees import Builder, nodes_of

FUELS = (1, 2, 3, 5)  # how often a recursion is unfolded, in one attempt after another
ATTEMPT_STEPS = 200_000_000


@dataclass
class Stop:
    """Where a proof stops."""

    step: Step
    instances: Instances | None = None  # of the first attempt that found values which it could not rule out
    values: Open | None = None
    false_at: Point | None = None  # a counterexample to this step
    missing: list[str] = field(default_factory=list)  # lemmas that are called before it, and are not proved

    def point(self, lemma: Lemma) -> Point | None:
        return self.values and {name: self.values.model.get((i,), ZERO) for i, name in enumerate(lemma.parameters)}


@dataclass
class Finding:
    lemma: Lemma
    fact: Fact | None = None
    stop: Stop | None = None
    is_vacuous: bool = False  # the assumptions, with the givens that are used, seem to contradict each other
    is_cut: bool = False


def _in_order(text: Lemmas, names: Sequence[str]) -> Iterator[Lemma]:
    seen, stack = set(), [(name, False) for name in reversed(names)]
    while stack:
        name, is_ready = stack.pop()
        if is_ready:
            yield text.lemmas[name]
        elif name and name not in seen and not text.lemmas[name].is_given:
            seen.add(name)
            stack += [(name, True), *((step.called, False) for step in reversed(text.lemmas[name].steps))]


class _Prover:
    def __init__(self, text: Lemmas, lemma: Lemma, proved: dict[str, Fact]) -> None:
        self.text, self.lemma, self.refuter = text, lemma, Refuter()
        self.called = dict.fromkeys(step.called for step in lemma.steps if step.called)
        self.premises = [proved[name] for name in self.called if name in proved]
        behind = {*self.called, *(name for fact in self.premises for name in fact.subject.options["givens"])}
        self.givens = [name for name, found in text.lemmas.items() if found.is_given and name in behind]
        self.usable = {*self.givens, *(name for name in self.called if name in proved)}
        self._too_costly: set[int] = set()

    def _start(self, position: int) -> Instances:
        goal = Goal(self.text, self.lemma, position, self.usable)
        return Instances(goal, goal.facts)

    def _ways(self, position: int) -> list[tuple[int, int]]:
        return [way for way in ways(self._start(position).atoms) if way[0] not in self._too_costly]

    def _attempts(self, position: int) -> Iterator[Instances | list[Json] | None]:
        """Ever more facts to refute the goal from, or a proof. None marks the time to look for a counterexample."""
        for knots, steps in self._ways(position):
            instances = self._start(position)
            with suppress(LimitExceeded):
                with work_budget(steps):
                    for question in questions(instances.atoms, instances.roots):
                        with suppress(Rejected):
                            instances.assume(question.node(knots))
                yield from [instances, None] * bool(instances.nodes)
                break
        if self.text.networks:  # their cases are many, and neither a copy nor a plain difference needs any
            instances = self._start(position)
            instances.unfold(1, "relu")
            yield instances
            instances = self._start(position)
            instances.unfold(1)
            if swept := by_sweeping(instances, Solver()):
                yield nodes_of(swept, instances)
            yield None
        can_induct = [*self.lemma.parameters.values()][:1] == [Sort.Nat] and self.lemma.name not in self.called
        sizes = set()
        for fuel in FUELS:
            for inducts in [False] * (fuel == 1 or not can_induct) + [True] * can_induct:
                instances = self._start(position)
                if inducts:
                    first, *others = instances.atoms.parameters
                    instances.assume(["use", self.lemma.name, *map(written, (first - UNIT, *others))])
                instances.unfold(fuel)
                instances.is_telling = fuel == 1
                if len(instances.nodes) not in sizes:
                    sizes.add(len(instances.nodes))
                    yield instances
            yield None

    def _counterexample(self, lemma: Lemma, stop: Stop) -> Point | None:
        finder, hint = Finder(self.text, lemma, Solver()), stop.point(lemma)
        with suppress(GivenUp, LimitExceeded), work_budget(ATTEMPT_STEPS):
            if (found := finder.by_trial()) is not None:
                return found
        with suppress(GivenUp, LimitExceeded), work_budget(ATTEMPT_STEPS):
            if (found := finder.by_solver()) is not None:
                return found
        return finder.simplified(hint) if hint is not None and finder.fails_at(hint) else None

    def _step(self, position: int) -> list[Json] | Stop | Fact:
        stop, has_looked = Stop(self.lemma.steps[position]), False
        with suppress(GivenUp, LimitExceeded, RecursionError):
            for instances in self._attempts(position):
                if isinstance(instances, list):
                    return instances
                if instances is None and not has_looked:
                    if refutation := self._refutation(stop):
                        return refutation
                    has_looked = True
                elif instances:
                    with work_budget(ATTEMPT_STEPS):
                        found = self.refuter.proof(instances)
                    if not isinstance(found, Open):
                        return found
                    if instances.is_telling:
                        stop.instances, stop.values = instances, found
        if not has_looked and (refutation := self._refutation(stop)):
            return refutation
        if position < len(self.lemma.steps) - 1:
            alone = self.lemma._replace(assumptions=[*self.lemma.assumptions, *stop.step.guards], steps=[stop.step])
            stop.false_at = self._counterexample(alone, stop)
        called = dict.fromkeys(step.called for step in self.lemma.steps[:position])
        stop.missing = [name for name in called if name not in ("", self.lemma.name, *self.usable)]
        return stop

    def _refutation(self, stop: Stop) -> Fact | None:
        return None if (point := self._counterexample(self.lemma, stop)) is None else self._refuted_at(point)

    def _refuted_at(self, point: Point) -> Fact:
        at = [str(point[name]) for name in self.lemma.parameters]
        return derive("counterexample", [self.text], {"lemma": self.lemma.name, "givens": [], "at": at})

    def _is_vacuous(self) -> bool:
        lemma = self.lemma
        if not self.givens:
            absurd = lemma._replace(steps=[Step(0, (), "", (Formula("<", (Formula(ZERO), Formula(ZERO))),))])
            if not lemma.assumptions or Finder(self.text, absurd, Solver()).by_trial(40) is not None:
                return False
        with suppress(GivenUp, LimitExceeded), work_budget(ATTEMPT_STEPS // 20):
            goal = Goal(self.text, lemma, len(lemma.steps) - 1, self.usable)
            instances = Instances(goal, goal.facts[:-1])
            instances.unfold(1)
            return not isinstance(self.refuter.contradiction(instances, 2), Open)
        return False

    def _derived(self, proofs: list[list[Json]]) -> Fact:
        witness = {"lemma": self.lemma.name, "givens": self.givens, "proofs": proofs}
        return derive("proof", [self.text], witness, self.premises)

    def _identity(self) -> Fact | None:
        """For an equation in one variable, guess that the graph bears it out. Then only the kernel has to trace it."""
        if len(self.lemma.steps) > 1 or self.lemma.conclusion.head != "==":
            return None
        with suppress(GivenUp, Rejected, LimitExceeded):
            for knots, steps in self._ways(0):
                instances = self._start(0)
                if len(asked := questions(instances.atoms, instances.roots)) == 1:
                    terms = next(signs_in(instances.goal.denied), Sign("==", UNIT)).polynomial.terms
                    value = -terms.get((), ZERO) / terms[max(terms)]
                    instances.assume(asked[0].node(knots), asked[0].if_constant(value))
                    with suppress(LimitExceeded), work_budget(steps):
                        return self._derived([nodes_of(Builder(instances, {}, None).build(instances.facts), instances)])
                    self._too_costly.add(knots)
        return None

    def finding(self) -> Finding:
        if self.text.networks and (point := Finder(self.text, self.lemma, Solver()).by_trial(6)) is not None:
            return Finding(self.lemma, self._refuted_at(point))
        if identity := self._identity():
            return Finding(self.lemma, identity, None, self._is_vacuous())
        proofs = []
        for position in (position for position, step in enumerate(self.lemma.steps) if not step.called):
            if isinstance(found := self._step(position), Fact):
                return Finding(self.lemma, found)
            if isinstance(found, Stop):
                return Finding(self.lemma, stop=found)
            proofs.append(found)
        return Finding(self.lemma, self._derived(proofs), None, self._is_vacuous())


def settled(text: Lemmas, names: Sequence[str]) -> dict[str, Finding]:
    """The findings on these lemmas, and on those that they call."""
    findings, proved = {}, dict[str, Fact]()
    for lemma in _in_order(text, names):
        try:
            with stoppable():
                found = _Prover(text, lemma, proved).finding()
        except Stopped:
            found = Finding(lemma, is_cut=True)
        findings[lemma.name] = found
        if found.fact and found.fact.enclosure.lower == 1:
            proved[lemma.name] = found.fact
    return findings
