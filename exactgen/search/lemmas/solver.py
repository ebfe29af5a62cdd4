"""Z3, spoken to in SMT-LIB. Its effort is counted in steps and not in seconds, so one input gives one answer."""

import re
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from math import lcm
from threading import Timer
from typing import Any

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.lemmas.polynomials import Condition, Monomial, Sign
from exactgen.search.lemmas.conditions import GivenUp

MAX_SECONDS = 45  # for all the questions to one solver: a backstop, since a step on long numbers takes long
STEPS = 10_000_000  # for one linear question on real numbers
HARD_STEPS = 100_000  # with integers or products, where steps get ever slower


class Solver:
    """Do some conditions hold together? Unless it `multiplies`, each monomial is an unknown of its own."""

    def __init__(self) -> None:
        self._is_open, self._seconds = False, float(MAX_SECONDS)
        self.restart()

    @cached_property
    def _context(self) -> Any:
        import z3

        return z3.Context()

    def _run(self, text: str) -> str:
        import z3

        try:
            return str(z3.Z3_eval_smtlib2_string(self._context.ref(), text))
        except z3.Z3Exception:  # it reports so that its steps ran out, too
            raise GivenUp from None

    def restart(self, is_whole: Callable[[int], bool] = lambda atom: False, *, multiplies: bool = False) -> None:
        self._is_whole, self._multiplies, self._steps = is_whole, multiplies, HARD_STEPS if multiplies else STEPS
        self._unknowns: dict[Monomial, str] = {}
        self._switches: dict[Condition, int] = {}
        self._conditions: list[Condition] = []
        self._pending = ["(pop)" if self._is_open else "(set-option :produce-unsat-cores true)", "(push)"]

    def _unknown(self, monomial: Monomial) -> str:
        if self._multiplies and len(monomial) > 1:
            return " ".join(self._unknown((atom,)) for atom in monomial)
        if monomial not in self._unknowns:
            name = self._unknowns[monomial] = f"m{len(self._unknowns)}"
            if is_whole := all(map(self._is_whole, monomial)):
                self._steps = HARD_STEPS
            self._pending.append(f"(declare-const {name} {'Int' if is_whole else 'Real'})")
        return self._unknowns[monomial]

    def _text(self, condition: Condition) -> str:
        if not isinstance(condition, Sign):
            neutral = "true" if condition.relation == "and" else "false"
            return f"({condition.relation} {neutral} {' '.join(map(self._text, condition.parts))})"
        scale, terms = lcm(*(int(weight.denominator) for weight in condition.polynomial.terms.values())), []
        for monomial, weight in condition.polynomial.terms.items():
            number = str(weight * scale) if weight > 0 else f"(- {-weight * scale})"
            terms.append(f"(* {number} {self._unknown(monomial)})" if monomial else number)
        return f"({condition.relation.replace('==', '=')} (+ 0 {' '.join(terms)}) 0)"

    def _switch(self, condition: Condition) -> str:
        if (number := self._switches.setdefault(condition, len(self._conditions))) == len(self._conditions):
            self._conditions.append(condition)
            text = self._text(condition)
            self._pending.append(f"(declare-const s{number} Bool)(assert (=> s{number} {text}))")
        return f"s{number}"

    def allows(self, conditions: Iterable[Condition]) -> bool:
        switches = " ".join(map(self._switch, conditions))
        limit = "(set-option :reproducible-resource-limit {})".format
        question = f"{limit(self._steps)}(check-sat-assuming ({switches})){limit(0)}"
        pending, self._pending, self._is_open = self._pending, [], True
        timer, started = Timer(self._seconds, self._context.interrupt), time.monotonic()
        timer.start()
        try:
            answer = self._run("".join(pending) + question).strip() if self._seconds > 0 else ""
        finally:
            timer.cancel()
            self._seconds -= time.monotonic() - started
        if answer == "unknown" and "keyboard" in self._run("(get-info :reason-unknown)"):
            raise KeyboardInterrupt  # which Z3 has caught
        if answer not in ("sat", "unsat"):
            raise GivenUp
        return answer == "sat"

    def model(self) -> dict[Monomial, Q]:
        """After a yes. Irrational values are left out."""
        if not self._unknowns:
            return {}
        answers = re.split(r"\(m[0-9]+\s", self._run(f"(get-value ({' '.join(self._unknowns.values())}))"))[1:]
        return {
            monomial: Q("-" * ("-" in answer) + "/".join(re.findall("[0-9]+", answer.replace(".0", ""))))
            for monomial, answer in zip(self._unknowns, answers, strict=True)
            if "root" not in answer
        }

    def core(self) -> list[Any]:
        """After a no: some of the conditions that already contradict each other."""
        numbers = sorted(map(int, re.findall("[0-9]+", self._run("(get-unsat-core)"))))
        return [self._conditions[number] for number in numbers]

    def least(self, core: Sequence[Any]) -> list[Any]:
        """A part of a contradiction in which each condition is needed."""
        kept = list(core)
        for condition in reversed(core):
            if condition in kept and not self.allows(other for other in kept if other != condition):
                kept = self.core()
        return kept
