"""The exact range of a term that is piecewise linear in one atom: it is written as a network, whose graph is traced."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import groupby
from operator import itemgetter
from typing import Any

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, longest_bits
from exactgen.kernel.errors import LimitExceeded, Rejected
from exactgen.kernel.lemmas.atoms import Atoms
from exactgen.kernel.lemmas.operations import exactly
from exactgen.kernel.lemmas.polynomials import Condition, Polynomial, all_of, compared, implies
from exactgen.kernel.lemmas.terms import Function
from exactgen.kernel.lemmas.values import Evaluator
from exactgen.kernel.limits import MAX_BITS, spend, within
from exactgen.kernel.networks.graphs import Graph
from exactgen.kernel.networks.network import Layer, Network, room_for_weights
from exactgen.kernel.networks.wiring import subtracted
from exactgen.kernel.terms.formula import Formula

CONSTANT, INPUT = 0, 1  # the first two units; each later one is a ReLU


class Mix:
    """A linear combination of units that is not constant."""

    __slots__ = ("weights",)

    def __init__(self, weights: dict[int, Q]) -> None:
        self.weights = weights


Value = Q | Mix


class Units(Evaluator):
    """Values that depend on an input x. Those with fewer than `budget` knots are kept as sums of ramps ρ(x − t)."""

    def __init__(self, atoms: Atoms, budget: int) -> None:
        super().__init__(atoms.functions)
        self._budget, self._stored = budget, 0
        self._inner: list[Value] = [ZERO, ZERO]  # the knot of each ramp, and the argument of each other ReLU
        self._numbers: dict[object, int] = {}

    def number(self, value: Value) -> Q:
        if isinstance(value, Mix):
            raise Rejected("the term is not built from the atom by sums, multiples, relu, abs, min and max alone")
        return value

    def _mixed(self, parts: Iterable[tuple[Q, Value]]) -> Value:
        weights: dict[int, Q] = {}
        count = 0
        for factor, value in parts:
            terms = value.weights if isinstance(value, Mix) else {CONSTANT: value}
            count += len(terms)
            for unit, weight in terms.items():
                weights[unit] = weights[unit] + factor * weight if unit in weights else factor * weight
        return self._value({unit: weight for unit, weight in weights.items() if weight}, count)

    def _value(self, weights: dict[int, Q], count: int) -> Value:
        within(longest := longest_bits([ZERO, *weights.values()]), MAX_BITS, "bits in a number")
        spend(20 + 8 * count, longest)
        self._store(len(weights) * (1 + longest // 1024))
        return Mix(weights) if len(weights) > (CONSTANT in weights) else weights.get(CONSTANT, ZERO)

    def _store(self, count: int) -> None:
        self._stored += count
        room_for_weights(self._stored, 0)

    def _unit(self, key: object, inner: Value) -> int:
        if (number := self._numbers.setdefault(key, len(self._inner))) == len(self._inner):
            self._inner.append(inner)
        return number

    def _relu(self, value: Value) -> Value:
        if not isinstance(value, Mix):
            return max(value, ZERO)
        weights = value.weights
        knots: list[tuple[Any, int]] = [(self._inner[unit], unit) for unit in weights if unit > INPUT]
        if len(knots) >= self._budget or any(isinstance(knot, Mix) for knot, _ in knots):
            return Mix({self._unit(frozenset(weights.items()), value): ONE})
        # From left to right, the value is offset + slope·x. A zero adds a ramp; knots stay where the value is > 0.
        offset, slope = weights.get(CONSTANT, ZERO), weights.get(INPUT, ZERO)
        is_above = slope < 0 or (slope == 0 and offset > 0)
        result = {CONSTANT: offset, INPUT: slope} if is_above else {}
        for knot, unit in [*sorted(knots), (None, 0)]:
            height = slope if knot is None else offset + slope * knot  # at the end, its sign far to the right
            if height < 0 if is_above else height > 0:
                zero, is_above = -offset / slope, not is_above
                ramp = self._unit(zero, zero)
                result[ramp] = result.get(ramp, ZERO) + abs(slope)
            if knot is not None:
                offset, slope = offset - weights[unit] * knot, slope + weights[unit]
                if is_above:
                    result[unit] = weights[unit]
        return self._value({unit: weight for unit, weight in result.items() if weight}, 4 * len(weights))

    def operate(self, head: str, *values: Any) -> Value:
        a, b = values[0], values[-1]
        if not (isinstance(a, Mix) or isinstance(b, Mix)):
            return exactly(head, *values)
        if head in ("+", "-"):
            return self._mixed([(ONE, a), (ONE if head == "+" else -ONE, b)])
        if head == "*":
            return self._mixed([(self.number(a), b) if isinstance(b, Mix) else (b, a)])
        if head in ("/", "neg"):
            return self._mixed([(-ONE if head == "neg" else exactly("/", ONE, self.number(b)), a)])
        # Nothing that varies bypasses a ReLU, since such a network would not fold.
        if head == "abs":
            return self.total([self._relu(a), self._relu(self.operate("neg", a))])
        if head == "min":
            return self.operate("neg", self.operate("max", self.operate("neg", a), self.operate("neg", b)))
        if head == "max":
            a, b = (a, b) if isinstance(a, Mix) else (b, a)
            if b == 0:
                return self._relu(a)
            parts = [(ONE, self.operate("-", a, b)), (ONE, b), (-ONE, self.operate("neg", b))]
            return self._mixed([(sign, self._relu(part)) for sign, part in parts])
        return exactly(head, *map(self.number, values))

    def total(self, values: Sequence[Value]) -> Value:
        return self._mixed((ONE, value) for value in values)

    def through(self, function: Function, values: Sequence[Value]) -> Any:
        if function.network is None:
            return super().through(function, values)
        for level, layer in enumerate(function.network.layers):
            inputs = list(map(self._relu, values)) if level else values
            values = list(layer.bias)
            for row, entries in groupby(layer.entries, itemgetter(0)):
                values[row] = self._mixed([(ONE, values[row]), *((weight, inputs[j]) for _, j, weight in entries)])
        return values[function.output]

    def network(self, result: Mix) -> Network:
        """Each ReLU stands in the layer after those that it reads, and is carried on for as long as it is needed."""
        levels = {CONSTANT: 0, INPUT: 0, -INPUT: 0}  # x is carried as ρ(x) − ρ(−x), and the latter is the unit −INPUT
        for unit, inner in list(enumerate(self._inner))[2:]:
            levels[unit] = 1 + max(levels[read] for read in inner.weights) if isinstance(inner, Mix) else 1

        def argument(unit: int, level: int) -> dict[int, Q]:
            if levels[unit] < level:
                return {abs(unit): ONE if unit > 0 else -ONE}
            inner = self._inner[unit]
            return inner.weights if isinstance(inner, Mix) else {CONSTANT: -inner, INPUT: ONE}

        layers, rows = [], [result.weights]
        for level in range(max(levels[unit] for unit in result.weights), -1, -1):
            rows = [row | {-INPUT: -row[INPUT]} if level and INPUT in row else row for row in rows]
            self._store(sum(map(len, rows)))
            units = {unit: j for j, unit in enumerate(sorted(set().union(*rows) - {CONSTANT}))}
            entries = [(i, units[unit], row[unit]) for i, row in enumerate(rows) for unit in row if unit != CONSTANT]
            layers.append(Layer(len(units), entries, [row.get(CONSTANT, ZERO) for row in rows]))
            rows = [argument(unit, level) for unit in units] if level else []
        return Network(reversed(layers))

    def of_polynomial(self, polynomial: Polynomial, atoms: Atoms, known: dict[int, Value]) -> Value:
        summands = []
        for monomial, weight in polynomial.terms.items():
            factors = [weight, *(self._of_atom(atom, atoms, known) for atom in monomial)]
            summands.append(reduce(partial(self.operate, "*"), factors))
        return self.total(summands)

    def _of_atom(self, atom: int, atoms: Atoms, known: dict[int, Value]) -> Value:
        if atom not in known:
            head, arguments, _ = atoms.listed[atom]
            if head == "if" or atom < len(atoms.parameters):
                raise Rejected("the term holds an if, or another parameter")
            values = {str(i): self.of_polynomial(argument, atoms, known) for i, argument in enumerate(arguments)}
            formula = Formula(head, tuple(map(Formula, values)))
            known[atom] = self._relu(values["0"]) if head == "relu" else self(formula, values)
        return known[atom]


def graph_of(
    atoms: Atoms, polynomial: Polynomial, atom: int | None, low: Q | None, high: Q | None, budget: int
) -> Graph | Q:
    """The polynomial as a function of the atom, or its constant value. Beyond a single end, the atom stays there."""
    units, on = Units(atoms, budget), None
    start: Value = Mix({INPUT: ONE})
    if low is not None and high is not None:
        if low >= high:
            raise Rejected("an interval must run from low to high")
        on = low, high
    elif low is not None or high is not None:
        start = units.operate("min", start, high) if low is None else units.operate("max", start, low)
    known = {} if atom is None else {atom: start}
    above = Polynomial(term for term in polynomial.terms.items() if term[1] > 0)
    try:
        plus, minus = (units.of_polynomial(part, atoms, known) for part in (above, above - polynomial))
    except RecursionError:
        raise LimitExceeded("the term is nested too deeply") from None
    if not isinstance(value := units.operate("-", plus, minus), Mix):
        return value
    if isinstance(plus, Mix) and isinstance(minus, Mix) and not budget:  # so that two sawtooths fold in step
        return Graph(subtracted(units.network(plus), units.network(minus)), on)
    return Graph(units.network(value), on)


def range_of(
    atoms: Atoms, polynomial: Polynomial, atom: int | None, low: Q | None, high: Q | None, budget: int
) -> Condition:
    """While the atom is between `low` and `high`, the polynomial is between its least and greatest values there."""
    graph, inside, bounds = graph_of(atoms, polynomial, atom, low, high, budget), [], []
    for sign, relation, end in (-1, ">=", low), (1, "<=", high):
        if atom is not None and end is not None:
            inside.append(compared(Polynomial.of(1, atom), relation, Polynomial.of(end)))
        with suppress(Rejected):  # it is unbounded on this side
            extreme = sign * graph.supremum(sign) if isinstance(graph, Graph) else graph
            bounds.append(compared(polynomial, relation, Polynomial.of(extreme)))
    return implies(all_of(*inside), all_of(*bounds))
