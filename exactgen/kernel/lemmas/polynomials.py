"""Polynomials in numbered atoms, and conditions on their signs. Each polynomial has one form."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple, TypeAlias

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, bits
from exactgen.kernel.limits import MAX_BITS, spend, within

Monomial = tuple[int, ...]  # atoms in increasing order, each as often as its power
MAX_DEGREE = 256
MAX_PRODUCTS = 200_000


class Polynomial:
    def __init__(self, terms: Iterable[tuple[Monomial, Q]] = ()) -> None:
        total: dict[Monomial, Q] = {}
        count = longest = 0
        for monomial, weight in terms:
            weight = total[monomial] = total[monomial] + weight if monomial in total else weight
            count += 1 + (len(monomial) >> 3)
            if (length := bits(weight)) > longest:
                within(longest := length, MAX_BITS >> 2, "bits in a coefficient")
        spend(40 + 20 * count, longest)
        self.terms: Mapping[Monomial, Q] = {monomial: weight for monomial, weight in total.items() if weight}

    @staticmethod
    def of(value: Q | int, *atoms: int) -> "Polynomial":
        return Polynomial([(atoms, Q(value))])

    @property
    def value(self) -> Q | None:
        """None unless it is constant."""
        return self.terms.get((), ZERO) if len(self.terms) == (() in self.terms) else None

    def __add__(self, other: "Polynomial") -> "Polynomial":
        return Polynomial([*self.terms.items(), *other.terms.items()])

    def scaled(self, factor: Q) -> "Polynomial":
        return Polynomial((monomial, factor * weight) for monomial, weight in self.terms.items())

    def __neg__(self) -> "Polynomial":
        return self.scaled(-ONE)

    def __sub__(self, other: "Polynomial") -> "Polynomial":
        return self + -other

    def __mul__(self, other: "Polynomial") -> "Polynomial":
        within(len(self.terms) * len(other.terms), MAX_PRODUCTS, "products of terms in one multiplication")
        within(sum(max(map(len, p.terms), default=0) for p in (self, other)), MAX_DEGREE, "degrees in a polynomial")
        return Polynomial((tuple(sorted(m + n)), a * b) for m, a in self.terms.items() for n, b in other.terms.items())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __hash__(self) -> int:
        return self._hash


class Sign(NamedTuple):
    """The polynomial is >, >= or == 0."""

    relation: str
    polynomial: Polynomial


class Junction(NamedTuple):
    relation: str  # "and" or "or"
    parts: tuple["Condition", ...]


Condition: TypeAlias = Sign | Junction
TRUE, FALSE = Junction("and", ()), Junction("or", ())
NOUGHT, UNIT = Polynomial(), Polynomial.of(1)


def _joined(relation: str, decisive: Junction, conditions: Iterable[Condition]) -> Condition:
    parts: list[Condition] = []
    for part in conditions:
        parts += part.parts if isinstance(part, Junction) and part.relation == relation else [part]
    spend(10 + 5 * len(parts))
    return decisive if decisive in parts else parts[0] if len(parts) == 1 else Junction(relation, tuple(parts))


def all_of(*conditions: Condition) -> Condition:
    return _joined("and", FALSE, conditions)


def any_of(*conditions: Condition) -> Condition:
    return _joined("or", TRUE, conditions)


def compared(left: Polynomial, relation: str, right: Polynomial = NOUGHT) -> Condition:
    if relation == "!=":
        return any_of(compared(left, ">", right), compared(left, "<", right))
    if relation in ("<", "<="):
        return compared(right, relation.replace("<", ">"), left)
    if (value := (difference := left - right).value) is None:
        return Sign(relation, difference)
    return TRUE if (value > 0 and relation != "==") or (value == 0 and relation != ">") else FALSE


def negated(condition: Condition) -> Condition:
    if isinstance(condition, Sign):
        return compared(condition.polynomial, {">": "<=", ">=": "<", "==": "!="}[condition.relation])
    return (any_of if condition.relation == "and" else all_of)(*map(negated, condition.parts))


def implies(premise: Condition, conclusion: Condition) -> Condition:
    return any_of(negated(premise), conclusion)


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    return condition.parts if isinstance(condition, Junction) and condition.relation == "and" else (condition,)
