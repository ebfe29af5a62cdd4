"""Equations as rules that rewrite their highest monomial, completed for a while by Buchberger's algorithm."""

from collections import Counter
from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.lemmas.polynomials import NOUGHT, Monomial, Polynomial, Sign
from exactgen.search.lemmas.conditions import GivenUp, degree

MAX_PAIRS = 120
MAX_REWRITES = 20_000
Combination = list[tuple[Q, Monomial, "int | Sign"]]  # of earlier rules, by number, and of the equations


class Rule(NamedTuple):
    lead: Monomial
    polynomial: Polynomial  # its lead has the coefficient 1
    source: Combination


def rank(monomial: Monomial) -> tuple[int, Monomial]:
    return len(monomial), monomial[::-1]


def quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    rest = list(monomial)
    for atom in divisor:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


class Ideal:
    def __init__(self, equations: Sequence[Sign]) -> None:
        self.rules: list[Rule] = []
        self._by_atom: dict[int | None, list[int]] = {}  # the rules, by the last atom of their lead
        self._pairs: list[tuple[int, int, Monomial, int, int]] = []
        self._ticket = count()
        for equation in sorted(equations, key=lambda e: (degree(e.polynomial), len(e.polynomial.terms))):
            self.add(equation)
        most = 1 + max((degree(equation.polynomial) for equation in equations), default=0)
        for _ in range(MAX_PAIRS):
            if not self._pairs or self._pairs[0][0] > most:
                break
            *_, common, one, other = heappop(self._pairs)
            parts = [(w, quotient(common, self.rules[i].lead) or (), i) for w, i in ((ONE, one), (-ONE, other))]
            self._add(sum((Polynomial([(m, w)]) * self.rules[i].polynomial for w, m, i in parts), NOUGHT), [*parts])

    def add(self, equation: Sign) -> None:
        self._add(equation.polynomial, [(ONE, (), equation)])

    def _add(self, polynomial: Polynomial, source: Combination) -> None:
        rest, taken = self._divided(polynomial)
        if not rest.terms:
            return
        scale, number = 1 / rest.terms[lead := max(rest.terms, key=rank)], len(self.rules)
        for other, rule in enumerate(self.rules):
            if not set(lead).isdisjoint(rule.lead):
                common = tuple(sorted((Counter(lead) | Counter(rule.lead)).elements()))
                heappush(self._pairs, (len(common), next(self._ticket), common, other, number))
        source = [(scale * w, m, part) for w, m, part in source] + [(-scale * w, m, part) for w, m, part in taken]
        self.rules.append(Rule(lead, rest.scaled(scale), source))
        self._by_atom.setdefault(lead[-1] if lead else None, []).append(number)

    def _rule_for(self, monomial: Monomial) -> tuple[int, Monomial] | None:
        for atom in None, *monomial:
            for number in self._by_atom.get(atom, ()):
                if (factor := quotient(monomial, self.rules[number].lead)) is not None:
                    return number, factor
        return None

    def _divided(self, polynomial: Polynomial) -> tuple[Polynomial, Combination]:
        """What no rule rewrites, and the multiples of rules that were taken off."""
        terms, rest, taken = dict(polynomial.terms), [], Combination()
        while terms:
            if not (weight := terms.pop(top := max(terms, key=rank))):
                continue
            if (found := self._rule_for(top)) is None:
                rest.append((top, weight))
                continue
            (number, factor), rule = found, self.rules[found[0]]
            taken.append((weight, factor, number))
            if len(taken) > MAX_REWRITES:
                raise GivenUp
            for monomial, own in rule.polynomial.terms.items():
                if monomial != rule.lead:
                    product = tuple(sorted(monomial + factor))
                    terms[product] = terms.get(product, ZERO) - weight * own
        return Polynomial(rest) if taken else polynomial, taken

    def reduced(self, polynomial: Polynomial) -> Polynomial:
        return self._divided(polynomial)[0]

    def cofactors(self, member: Polynomial) -> dict[Sign, Polynomial]:
        """The multiples of the equations that add up to a polynomial which reduces to 0."""
        weights: dict[int | Sign, Polynomial] = {}

        def spread(combination: Combination, factor: Polynomial) -> None:
            for weight, monomial, part in combination:
                weights[part] = weights.get(part, NOUGHT) + Polynomial([(monomial, weight)]) * factor

        spread(self._divided(member)[1], Polynomial.of(1))
        for number in reversed(range(len(self.rules))):
            if number in weights:
                spread(self.rules[number].source, weights.pop(number))
        return {part: weight for part, weight in weights.items() if isinstance(part, Sign) and weight.terms}
