"""Real functions of named variables, as expression trees."""

import operator
from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias, TypeVar

from exactgen.kernel.arithmetic.numbers import HALF, Q, bits, sqrt
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import spend, within
from exactgen.kernel.objects import Known, Object
from exactgen.kernel.records import Json, Record
from exactgen.kernel.terms import syntax

T = TypeVar("T")
Operand: TypeAlias = "Formula | Q | int"
Step = tuple[str | Q, tuple[int, ...]]
MAX_NODES = 50_000
MAX_CONSTANT_BITS = 12_000
MAX_EXPONENT = 10_000
_ARITHMETIC: dict[str, Callable[..., Q]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
}


class Formula(Object):
    """A number, a variable, pi, or an operation `head` on formulas.

    Python's operators drop the terms 0 and the factors 0 and 1; `parse` and `call` keep them.
    """

    def __init__(self, head: str | Q, operands: tuple["Formula", ...] = ()) -> None:
        self.head, self.operands = head, operands
        self.value = head if isinstance(head, Q) else None
        self.derivatives: dict[str, Formula] = {}  # those that derivatives.py has found
        if self.value is not None:
            within(bits(self.value), MAX_CONSTANT_BITS, "bits in a formula's constant")

    @staticmethod
    def parse(text: str) -> "Formula":
        spend(20 * len(text))
        return syntax.parse(text, Formula, call)

    @staticmethod
    def of(operand: Operand) -> "Formula":
        return operand if isinstance(operand, Formula) else Formula(Q(operand))

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The distinct subformulas, operands first, each as its head and the places of its operands."""
        places: dict[int, int] = {}
        steps: dict[Step, int] = {}
        stack = [self]
        while stack:
            if waiting := [operand for operand in stack[-1].operands if id(operand) not in places]:
                stack += reversed(waiting)
                continue
            node = stack.pop()
            step = (node.head, tuple(places[id(operand)] for operand in node.operands))
            places[id(node)] = steps.setdefault(step, len(steps))
            within(len(places), MAX_NODES, "operations in a formula")
        return tuple(steps)

    def fold(self, rule: Callable[..., T]) -> T:
        """Apply `rule(head, *results for the operands)` from the leaves up."""
        spend(20 * len(self.steps))
        results: list[T] = []
        for head, places in self.steps:
            results.append(rule(head, *[results[place] for place in places]))
        return results[-1]

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(sorted({head for head, places in self.steps if isinstance(head, str) and not places} - {"pi"}))

    def substitute(self, /, **replacements: Operand) -> "Formula":
        """Replace variables, all at once."""

        def rule(head: str | Q, *operands: Formula) -> Formula:
            if isinstance(head, Q):
                return Formula(head)
            return call(head, *operands) if operands else Formula.of(replacements.get(head, Formula(head)))

        return self.fold(rule)

    def __add__(self, other: Operand) -> "Formula":
        other = Formula.of(other)
        return other if self.value == 0 else self if other.value == 0 else call("+", self, other)

    def __sub__(self, other: Operand) -> "Formula":
        other = Formula.of(other)
        return -other if self.value == 0 else self if other.value == 0 else call("-", self, other)

    def __mul__(self, other: Operand) -> "Formula":
        other = Formula.of(other)
        if self.value == 0 or other.value == 1:
            return self
        return other if other.value == 0 or self.value == 1 else call("*", self, other)

    def __truediv__(self, other: Operand) -> "Formula":
        other = Formula.of(other)
        return self if other.value == 1 or (self.value == 0 and other.value != 0) else call("/", self, other)

    def __pow__(self, other: Operand) -> "Formula":
        other = Formula.of(other)
        return Formula.of(1) if other.value == 0 else self if other.value == 1 else call("^", self, other)

    def __neg__(self) -> "Formula":
        return call("neg", self)

    def __radd__(self, other: Q | int) -> "Formula":
        return Formula.of(other) + self

    def __rsub__(self, other: Q | int) -> "Formula":
        return Formula.of(other) - self

    def __rmul__(self, other: Q | int) -> "Formula":
        return Formula.of(other) * self

    def __rtruediv__(self, other: Q | int) -> "Formula":
        return Formula.of(other) / self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and self.steps == other.steps

    def __hash__(self) -> int:
        return hash(self.steps)

    def __str__(self) -> str:
        return self.fold(syntax.written)[0]

    def describe(self) -> str:
        return f"the formula {self}"

    def to_json(self, name_of: Callable[[Object], str]) -> dict[str, Json]:
        if any(head in ("sign", "kink") and places for head, places in self.steps):
            raise BadInput("abs, min and max have no derivative that a formula can state")
        return {"kind": "formula", "text": str(self)}


def call(operation: str, *arguments: Operand) -> Formula:
    """An operation on formulas. Rational arithmetic on numbers is carried out."""
    if operation == "relu":
        return call("max", *arguments, 0)
    operands = tuple(map(Formula.of, arguments))
    values = [operand.value for operand in operands if operand.value is not None]
    last = operands[-1].value
    if operation == "^" and last is not None:
        within(int(abs(last)), MAX_EXPONENT, "factors in a power")
        if last == HALF:
            return call("sqrt", operands[0])
        if len(values) == 2 and last.denominator == 1:
            within(int(abs(last)) * (bits(values[0]) - 2), MAX_CONSTANT_BITS, "bits in a formula's constant")
            power = Formula(values[0] ** int(abs(last)))
            return power if last >= 0 else call("/", 1, power)
    if operation == "sqrt" and last is not None and last >= 0 and (root := sqrt(last)).is_exact:
        return Formula(root.lower)
    if operation == "/" and last == 0:
        raise BadInput("the formula divides by zero")
    if operation in _ARITHMETIC and len(values) == len(operands):
        return Formula(_ARITHMETIC[operation](*values))
    return Formula(operation, operands)


def variables(names: str) -> list[Formula]:
    return [Formula.parse(name) for name in names.split()]


def read_formula(record: Record, key: str) -> Formula:
    formula = Formula.parse(record.text(key))
    str(formula)  # refuses now what would be too long to show beside the verdict
    return formula


def read(record: Record, known: Known) -> Formula:
    return read_formula(record, "text")
