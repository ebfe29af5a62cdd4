"""Terms as polynomials. Whatever is no sum or product becomes an atom, and `unfolded` says what an atom is."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import groupby
from math import gcd, lcm
from operator import itemgetter, mul
from typing import Any, NamedTuple

from exactgen.kernel.arithmetic.numbers import ONE, Q, bits
from exactgen.kernel.lemmas.operations import COMPARISONS, OPERATIONS, Unknown, exactly
from exactgen.kernel.lemmas.polynomials import (
    FALSE,
    MAX_DEGREE,
    NOUGHT,
    TRUE,
    UNIT,
    Condition,
    Polynomial,
    all_of,
    any_of,
    compared,
    implies,
    negated,
)
from exactgen.kernel.lemmas.terms import Function, Sort
from exactgen.kernel.limits import MAX_BITS, spend, within
from exactgen.kernel.networks.network import Network
from exactgen.kernel.terms.formula import Formula

MAX_ATOMS = 100_000


class Atom(NamedTuple):
    head: str  # a parameter's, a function's, or relu, floor, /, ^, if
    arguments: tuple[Polynomial, ...] = ()
    test: Condition = TRUE  # of an if


class Atoms:
    """The atoms of one goal, numbered as they arise. The parameters come first."""

    def __init__(self, functions: Mapping[str, Function], parameters: Mapping[str, Sort]) -> None:
        self.functions = functions
        self.listed: list[Atom] = []
        self.sorts: list[Sort] = []  # Nat or Int only where the atom is one for sure
        self._numbers: dict[Atom, int] = {}
        self.parameters = [self._atom(Atom(name), sort) for name, sort in parameters.items()]

    def _atom(self, atom: Atom, sort: Sort = Sort.Real) -> Polynomial:
        if (number := self._numbers.setdefault(atom, len(self.listed))) == len(self.listed):
            within(number + 1, MAX_ATOMS, "atoms in one goal")
            self.listed.append(atom)
            self.sorts.append(sort)
        return Polynomial.of(1, number)

    def sort_of(self, *polynomials: Polynomial) -> Sort:
        sort = Sort.Nat
        for polynomial in polynomials:
            for monomial, weight in polynomial.terms.items():
                own = Sort.Real if weight.denominator > 1 else Sort.Int if weight < 0 else Sort.Nat
                sort = max(sort, own, *(self.sorts[atom] for atom in monomial))
        return sort

    def at(self, formula: Formula, parameters: Mapping[str, Sort], arguments: Sequence[Polynomial]) -> Any:
        """The polynomial of a term, or the condition of a condition, with these arguments for the parameters."""
        values = dict(zip(parameters, arguments, strict=True))

        def rule(head: str | Q, *operands: Any) -> Polynomial | Condition:
            if isinstance(head, Q):
                return Polynomial.of(head)
            if head in COMPARISONS:
                return compared(operands[0], head, operands[1])
            if head in ("and", "or", "not"):
                return negated(*operands) if head == "not" else (all_of if head == "and" else any_of)(*operands)
            return values[head] if not operands and head in values else self._applied(head, *operands)

        return formula.fold(rule)

    def _applied(self, head: str, *operands: Any) -> Polynomial:
        if head in OPERATIONS and all(operand.value is not None for operand in operands):
            with suppress(Unknown):
                return Polynomial.of(exactly(head, *(operand.value for operand in operands)))
        result: Polynomial
        form: Any = head, *operands
        match form:
            case "+" | "-" | "*" | "neg", *_:
                result = OPERATIONS[head](*operands)
            case "/", a, b:
                result = a.scaled(1 / b.value) if b.value else self._atom(Atom("/", (a, b)))
            case "^", a, b if b.value is not None and b.value.denominator == 1 and a.value is None:
                within(int(abs(b.value)), MAX_DEGREE, "degrees in a polynomial")
                power = reduce(mul, [a] * int(abs(b.value)), UNIT)
                result = power if b.value >= 0 else self._applied("/", UNIT, power)
            case "^", a, b:
                sort = self.sort_of(a) if self.sort_of(b) == Sort.Nat else Sort.Real
                result = self._atom(Atom("^", (a, b)), sort)
            case "floor", a:
                result = a if self.sort_of(a) != Sort.Real else self._atom(Atom("floor", (a,)), Sort.Int)
            case "//", a, b:
                result = self._applied("floor", self._applied("/", a, b))
            case "%", a, b:
                result = a - b * self._applied("//", a, b)
            case "abs", a:
                result = self._relu(a).scaled(Q(2)) - a
            case "max", a, b:
                result = b + self._relu(a - b)
            case "min", a, b:
                result = a - self._relu(a - b)
            case "if", test, a, b:
                decided = {TRUE: a, FALSE: b}.get(test)
                result = decided or self._atom(Atom("if", (a, b), test), self.sort_of(a, b))
            case _:
                result = self._atom(Atom(head, operands))
        return result

    def _relu(self, inner: Polynomial) -> Polynomial:
        """ρ(c·p) = c·ρ(p) and ρ(−c·p) = c·ρ(p) − c·p for c > 0, so all multiples of p share one atom."""
        if inner.value is not None:
            return inner if inner.value > 0 else NOUGHT
        bottom = 1
        for weight in inner.terms.values():
            spend(10, bits(Q(bottom := lcm(bottom, int(weight.denominator)))))
            within(bottom.bit_length(), MAX_BITS >> 2, "bits in a coefficient")
        size = Q(gcd(*(int(weight.numerator) for weight in inner.terms.values())), bottom)
        is_rising = inner.terms[max(inner.terms)] > 0
        whole = inner.scaled((ONE if is_rising else -ONE) / size)
        sort = Sort.Real if self.sort_of(whole) == Sort.Real else Sort.Nat
        return self._atom(Atom("relu", (whole,)), sort).scaled(size) + (NOUGHT if is_rising else inner)

    def _outputs(self, network: Network, values: Sequence[Polynomial]) -> Sequence[Polynomial]:
        for level, layer in enumerate(network.layers):
            values = [self._relu(value) for value in values] if level else values
            sums = [Polynomial.of(bias) for bias in layer.bias]
            for row, entries in groupby(layer.entries, itemgetter(0)):
                sums[row] += Polynomial((m, w * c) for _, j, w in entries for m, c in values[j].terms.items())
            values = sums
        return values

    def is_whole(self, polynomial: Polynomial) -> Condition:
        return compared(self._applied("floor", polynomial), "==", polynomial)

    def unfolded(self, number: int) -> Condition:
        """What holds of an atom by its definition."""
        itself, (head, arguments, test) = Polynomial.of(1, number), self.listed[number]

        def either(test: Condition, yes: Polynomial, no: Polynomial) -> Condition:
            return any_of(all_of(test, compared(itself, "==", yes)), all_of(negated(test), compared(itself, "==", no)))

        form: Any = head, *arguments
        match form:
            case "relu", a:
                return all_of(compared(itself, ">="), compared(itself, ">=", a), either(compared(a, ">"), a, NOUGHT))
            case "floor", a:
                return all_of(compared(itself, "<=", a), compared(a, "<", itself + UNIT))
            case "if", a, b:
                return either(test, a, b)
            case "/", a, b:
                return any_of(compared(b, "=="), compared(b * itself, "==", a))
            case "^", a, b:
                return self._power(itself, a, b)
        function = self.functions.get(head, Function(head, {}))
        if function.network:
            return compared(itself, "==", self._outputs(function.network, arguments)[function.output])
        if function.body is None:
            return TRUE
        if function.name == "sum":
            shorter = (arguments[0] - UNIT, *arguments[1:])
            longer = self._applied(head, *shorter) + self.at(function.body, function.parameters, shorter)
            return either(compared(arguments[0], ">"), longer, NOUGHT)
        value = self.at(function.body, function.parameters, arguments)
        return implies(not_negative(function.parameters, arguments), compared(itself, "==", value))

    def _power(self, power: Polynomial, base: Polynomial, exponent: Polynomial) -> Condition:
        before, grows = self._applied("^", base, exponent - UNIT), compared(exponent, ">=")
        facts = [
            implies(compared(exponent, "=="), compared(power, "==", UNIT)),
            implies(any_of(compared(base, "!="), compared(exponent, ">=", UNIT)), compared(power, "==", base * before)),
            implies(compared(base, ">"), compared(power, ">")),
            implies(all_of(grows, compared(base, ">=", UNIT)), compared(power, ">=", UNIT)),
        ]
        return all_of(*facts, implies(grows, self.is_whole(power)) if self.sort_of(base) != Sort.Real else TRUE)


def not_negative(parameters: Mapping[str, Sort], arguments: Sequence[Polynomial]) -> Condition:
    """The arguments of the Nat parameters are 0 or more."""
    pairs = zip(parameters.values(), arguments, strict=True)
    return all_of(*(compared(argument, ">=") for sort, argument in pairs if sort == Sort.Nat))
