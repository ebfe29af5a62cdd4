"""One instance of a statement: its wording asks for claims, and states hypotheses and conclusions about them."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

from exactgen.kernel.arithmetic.numbers import Comparison, Enclosure, Q
from exactgen.kernel.errors import BadInput, Rejected, Undecided
from exactgen.kernel.facts import Fact
from exactgen.kernel.fingerprints import Digests
from exactgen.kernel.objects import Object, Wanted
from exactgen.kernel.records import Json
from exactgen.statements.words import where_they_differ


class BrokenHypothesis(BadInput):
    """The statement says nothing about this instance."""


class Need(NamedTuple):
    """A claim that a wording asks for."""

    quantity: str
    about: tuple[Object, ...]
    options: Mapping[str, Json]

    @staticmethod
    def of(fact: Fact) -> "Need":
        return Need(fact.subject.quantity, fact.subject.objects, fact.subject.options)


class Clause(NamedTuple):
    role: str  # "hypothesis" or "conclusion"
    name: str
    holds: bool | None
    left: Enclosure | None = None  # None for a plain fact about the parameters
    relation: str = ""
    right: Enclosure | None = None
    where: str = ""  # the point at which it fails, if it compares two networks


class Identities(Digests):
    """Knows objects by their content, so that one from a file matches one that a wording builds."""

    def of_need(self, need: Need) -> str:
        return json.dumps([need.quantity, list(map(self.of, need.about)), need.options], sort_keys=True)


def _written(option: Any) -> Json:
    if isinstance(option, list | tuple):
        return list(map(_written, option))
    return str(option) if isinstance(option, Q) else option


class Case(ABC):
    def __init__(self, parameters: Mapping[str, Any], identities: Identities) -> None:
        self._identities = identities
        self.values = dict(parameters)  # and the exhibits, once they are drawn
        self.names: dict[str, Object] = {}
        self.clauses: list[Clause] = []
        self.is_counterexample = False
        self._has_exhibit = False
        self._latest: Fact | None = None

    @abstractmethod
    def prove(self, need: Need) -> Fact:
        """A fact about what is needed; `measure` checks that it is."""

    @abstractmethod
    def supply(self, name: str) -> Any:
        """The value of an exhibit."""

    def measure(self, quantity: str, *about: Object, **options: Any) -> Enclosure:
        need = Need(quantity, about, {key: _written(value) for key, value in options.items()})
        fact = self.prove(need)
        if type(fact) is not Fact or self._identities.of_need(Need.of(fact)) != self._identities.of_need(need):
            raise Rejected(f"the fact that was found is not about this {quantity}")
        self._latest = fact
        return fact.enclosure

    def named(self, name: str, found: Wanted) -> Wanted:
        """Suggest a name for an object that the wording builds."""
        self.names[name] = found
        return found

    def exhibit(self, name: str) -> Any:
        """'There exists ...'. A conclusion that fails from here on shows only that the exhibit was a poor one."""
        self._has_exhibit = True
        self.values[name] = self.supply(name)
        return self.values[name]

    def _state(self, role: str, name: str, fact: Comparison | bool) -> bool | None:
        if isinstance(fact, Comparison):
            left, right, latest = fact.left, fact.right, self._latest
            measured = latest.subject if latest and latest.enclosure is left else None
            where = (
                where_they_differ(measured)
                if measured and measured.quantity == "difference" and fact.holds is False
                else ""
            )
            self.clauses.append(Clause(role, name, fact.holds, left, fact.relation, right, where))
        else:
            self.clauses.append(Clause(role, name, bool(fact)))
        return self.clauses[-1].holds

    def assume(self, name: str, fact: Comparison | bool) -> None:
        holds = self._state("hypothesis", name, fact)
        if holds is None:
            raise Undecided(f"the bounds are too wide to settle the hypothesis '{name}'")
        if not holds:
            raise BrokenHypothesis(f"the instance breaks the hypothesis '{name}'")

    def conclude(self, name: str, fact: Comparison | bool) -> None:
        if self._state("conclusion", name, fact) is False and not self._has_exhibit:
            self.is_counterexample = True
