"""Exact values of terms and conditions. As in Python, `if`, `and` and `or` evaluate only what they need."""

from collections.abc import Generator, Mapping, Sequence
from typing import Any

from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.lemmas.operations import COMPARISONS, Unknown, exactly
from exactgen.kernel.lemmas.terms import Function, Sort
from exactgen.kernel.limits import spend, within
from exactgen.kernel.terms.formula import Formula

MAX_CALLS = 1_000_000
Values = dict[object, Any]  # of the variables by head, and of the subformulas found so far by identity
Task = Generator[tuple[Formula, Values], Any, Any]  # it asks for the values that it needs


def admits(sort: Sort, value: Q) -> bool:
    return sort == Sort.Real or (value.denominator == 1 and (sort == Sort.Int or value >= 0))


class Evaluator:
    """On rational numbers. A subclass may add other values, which `number` refuses where a number is needed."""

    def __init__(self, functions: Mapping[str, Function]) -> None:
        self._functions = functions
        self._calls: dict[tuple[Any, ...], Any] = {}
        self._count = 0

    def number(self, value: Any) -> Q:
        number: Q = value
        return number

    def operate(self, head: str, *values: Any) -> Any:
        return exactly(head, *values)

    def total(self, values: Sequence[Any]) -> Any:
        total = ZERO
        for value in values:
            total = exactly("+", total, value)
        return total

    def through(self, function: Function, values: Sequence[Any]) -> Any:
        if function.network is None:
            raise Unknown(f"{function.name} is an arbitrary function")
        return function.network.evaluate(values)[function.output]

    def __call__(self, formula: Formula, arguments: Mapping[str, Any]) -> Any:
        """The value with these arguments for the parameters. A stack of tasks stands in for recursion."""
        tasks, result = [self._task(formula, dict(arguments.items()))], None
        while tasks:
            try:
                tasks.append(self._task(*tasks[-1].send(result)))
                result = None
            except StopIteration as done:
                tasks.pop()
                result = done.value
        return result

    def _task(self, formula: Formula, known: Values) -> Task:
        head, operands = formula.head, formula.operands
        if isinstance(head, Q):
            return head
        if not operands and head in known:
            return known[head]
        if id(formula) in known:
            return known[id(formula)]
        spend(40)
        if head == "if":
            result = yield operands[1 if (yield operands[0], known) else 2], known
        elif head in ("and", "or"):
            result = head == "and"
            for part in operands:
                if (result := (yield part, known)) == (head == "or"):
                    break
        else:
            values = []
            for part in operands:
                if (value := part.value) is None and (part.operands or (value := known.get(part.head)) is None):
                    value = yield part, known
                values.append(value)
            if head in self._functions:
                if (key := (head, *values)) not in self._calls:
                    self._calls[key] = yield from self._call(self._functions[head], values)
                result = self._calls[key]
            elif head in COMPARISONS:
                result = COMPARISONS[head](*map(self.number, values))
            else:
                result = not values[0] if head == "not" else self.operate(head, *values)
        known[id(formula)] = result
        return result

    def _call(self, function: Function, values: Sequence[Any]) -> Task:
        if function.body is None:
            return self.through(function, values)
        known: Values = dict(zip(function.parameters, values, strict=True))
        length = int(self.number(values[0])) if function.name == "sum" else 1
        within(count := self._count + max(length, 0), MAX_CALLS, "calls and summands in one evaluation")
        self._count = count
        sorts = [Sort.Int] if function.name == "sum" else function.parameters.values()
        if not all(sort == Sort.Real or admits(sort, self.number(v)) for sort, v in zip(sorts, values, strict=False)):
            raise Unknown(f"{function.name} is applied outside the sorts of its parameters")
        if function.name != "sum":
            return (yield function.body, known)
        summands = []
        for index in range(length):
            summands.append((yield function.body, known | {"0": Q(index)}))
        return self.total(summands)
