"""Z3. Its effort is counted in steps and not in seconds, so one input gives one answer."""

import time
from collections.abc import Callable, Iterable
from functools import cached_property
from importlib import import_module
from math import lcm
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
        self._seconds = float(MAX_SECONDS)
        self.restart()

    @cached_property
    def _z3(self) -> Any:
        return import_module("z3")

    @cached_property
    def _context(self) -> Any:
        return self._z3.Context()

    @cached_property
    def helper(self) -> "Solver":
        """For a question on the side."""
        return Solver()

    def restart(self, is_whole: Callable[[int], bool] = lambda atom: False, *, multiplies: bool = False) -> None:
        self._is_whole, self._multiplies = is_whole, multiplies
        self._unknowns: dict[Monomial, Any] = {}
        self._names: dict[Monomial, str] = {}
        self._switches: dict[Condition, Any] = {}
        self._conditions: dict[int, tuple[int, Condition]] = {}  # by Z3's number for the switch, with our own
        self._pending: list[str] = []
        self._solver: Any = None
        self._is_hard = multiplies

    def _unknown(self, monomial: Monomial) -> str:
        if self._multiplies and len(monomial) > 1:
            return " ".join(self._unknown((atom,)) for atom in monomial)
        if monomial not in self._names:
            name = self._names[monomial] = f"m{len(self._names)}"
            sort = "Int" if all(map(self._is_whole, monomial)) else "Real"
            self._unknowns[monomial] = getattr(self._z3, sort)(name, self._context)
            self._pending.append(f"(declare-const {name} {sort})")
            self._is_hard |= sort == "Int"
        return self._names[monomial]

    def _text(self, condition: Condition) -> str:
        if not isinstance(condition, Sign):
            neutral = "true" if condition.relation == "and" else "false"
            return f"({condition.relation} {neutral} {' '.join(map(self._text, condition.parts))})"
        scale, terms = lcm(*(int(weight.denominator) for weight in condition.polynomial.terms.values())), []
        for monomial, weight in condition.polynomial.terms.items():
            number = str(weight * scale) if weight > 0 else f"(- {-weight * scale})"
            terms.append(f"(* {number} {self._unknown(monomial)})" if monomial else number)
        return f"({condition.relation.replace('==', '=')} (+ 0 {' '.join(terms)}) 0)"

    def _switch(self, condition: Condition) -> Any:
        if (switch := self._switches.get(condition)) is None:
            number, text = len(self._switches), self._text(condition)
            switch = self._switches[condition] = self._z3.Bool(f"s{number}", self._context)
            self._conditions[switch.get_id()] = number, condition
            self._pending.append(f"(declare-const s{number} Bool)(assert (=> s{number} {text}))")
        return switch.ast

    def allows(self, conditions: Iterable[Condition]) -> bool:
        z3, switches, started = self._z3, list(map(self._switch, conditions)), time.monotonic()
        if self._seconds <= 0:
            raise GivenUp
        if self._solver is None:
            self._solver = z3.SimpleSolver(self._context)
            self._solver.set(rlimit=HARD_STEPS if self._is_hard else STEPS, timeout=int(1000 * self._seconds) + 1)
            if not self._is_hard:
                self._solver.set("arith.solver", 2)  # the older simplex is far quicker on long numbers
        if self._pending:
            self._solver.from_string("".join(self._pending))
            self._pending = []
        listed = (z3.Ast * len(switches))(*switches)  # `check` would spend longer on its arguments than on the answer
        answer = z3.Z3_solver_check_assumptions(self._context.ref(), self._solver.solver, len(switches), listed)
        self._seconds -= time.monotonic() - started
        if answer == z3.Z3_L_UNDEF:
            raise KeyboardInterrupt if "keyboard" in self._solver.reason_unknown() else GivenUp
        return bool(answer == z3.Z3_L_TRUE)

    def model(self) -> dict[Monomial, Q]:
        """After a yes. Irrational values are left out."""
        z3, context, found, value = self._z3, self._context.ref(), {}, (self._z3.Ast * 1)()
        model = self._solver.model()
        for monomial, unknown in self._unknowns.items():
            z3.Z3_model_eval(context, model.model, unknown.ast, True, value)
            if z3.Z3_is_numeral_ast(context, value[0]):
                found[monomial] = Q(z3.Z3_get_numeral_string(context, value[0]))
        return found

    def core(self) -> list[Any]:
        """After a no: some of the conditions that already contradict each other."""
        return [condition for _, condition in sorted(self._conditions[s.get_id()] for s in self._solver.unsat_core())]
