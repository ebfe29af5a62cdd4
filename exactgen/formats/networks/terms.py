"""Networks from piecewise-linear terms. A term is read as those of lemmas are, and is never run."""

import ast
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NoReturn

import numpy as np

from exactgen.formats.formulas import plain
from exactgen.formats.networks.circuit import Circuit, Form, Value, as_form, check_length, combination
from exactgen.kernel.arithmetic.numbers import ONE, Q
from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.lemmas.operations import COMPARISONS, Unknown, exactly
from exactgen.kernel.lemmas.terms import BUILT_IN, RESERVED, Reader, Sort, Term
from exactgen.kernel.lemmas.values import Evaluator
from exactgen.kernel.networks.network import Network
from exactgen.kernel.records import shown
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.syntax import NAME

_NOT_LINEAR = {
    "*": "a product of two terms that depend on an input",
    "/": "a division by a term that depends on an input",
    "^": "a power of a term that depends on an input",
    "floor": "floor, which jumps",
    "//": "//, which jumps",
    "%": "%, which jumps",
}


def _refuse(part: str) -> NoReturn:
    raise BadInput(f"a ReLU network is piecewise linear and continuous, so it cannot hold {part}")


class _Lowering(Evaluator):
    """Terms as affine forms in the neurons of one circuit."""

    def __init__(self, reader: Reader, names: Sequence[str]) -> None:
        super().__init__(reader.functions)
        self.circuit = Circuit(len(names))
        self.inputs = dict(zip(names, self.circuit.inputs, strict=True))
        self._neurons: dict[object, Value] = {}

    def number(self, value: Value) -> Q:
        if isinstance(value, Form):
            raise BadInput("an if can compare only linear terms in the one input, outside sums: use relu, min or max")
        return value

    def _relu(self, value: Value) -> Value:
        form = as_form(value)
        if (key := (form.constant, frozenset(form.terms.items()))) not in self._neurons:
            self._neurons[key] = self.circuit.relu(value)
        return self._neurons[key]

    def _mixed(self, weights: Sequence[Q | int], values: Sequence[Value]) -> Value:
        form = combination(list(map(Q, weights)), list(map(as_form, values)))
        form.terms = {neuron: weight for neuron, weight in form.terms.items() if weight}
        check_length(np.array([form]))
        return form if form.terms else form.constant

    def total(self, values: Sequence[Value]) -> Value:
        return self._mixed([1] * len(values), values)

    def operate(self, head: str, *values: Any) -> Value:
        a, b = values[0], values[-1]
        if not (isinstance(a, Form) or isinstance(b, Form)):
            return exactly(head, *values)
        if head in ("+", "-", "neg"):
            return self._mixed({"+": [1, 1], "-": [1, -1], "neg": [-1]}[head], values)
        if head == "*" and not isinstance(a, Form):
            return self._mixed([a], [b])
        if head in ("*", "/") and not isinstance(b, Form):
            return self._mixed([exactly(head, ONE, b)], [a])
        if head == "^" and b in (0, 1):
            return a if b else ONE
        if head == "abs":
            return self.total([self._relu(a), self._relu(-a)])
        if head in ("min", "max"):
            a, b = (a, b) if isinstance(a, Form) else (b, a)
            sign = 1 if head == "max" else -1
            return self._mixed([1, sign], [b, self._relu(self._mixed([sign, -sign], [a, b]))])
        _refuse(_NOT_LINEAR[head])

    def _knots(self, formula: Formula) -> list[Q]:
        """The places where a comparison may change its answer, if there is one input."""
        knots = set()

        def note(head: str | Q, *operands: Formula) -> Formula:
            if head in COMPARISONS and isinstance(gap := self(Formula("-", operands), self.inputs), Form):
                if len(self.inputs) > 1 or set(gap.terms) != {0}:
                    self.number(gap)
                knots.add(-gap.constant / gap.terms[0])
            return Formula(head, operands)

        formula.fold(note)
        return sorted(knots)

    def _branch(self, formula: Formula, point: dict[str, Q]) -> Formula:
        """The term with each if decided as it is at this point."""

        def decided(head: str | Q, *operands: Formula) -> Formula:
            return operands[1 if self(operands[0], point) else 2] if head == "if" else Formula(head, operands)

        return formula.fold(decided)

    def lowered(self, formula: Formula) -> Value:
        """With ifs it is f(t₁), plus what each branch gains while x crosses its interval, provided that they meet."""
        if not (knots := self._knots(formula)):
            return as_form(self(formula, self.inputs))
        ((name, x),) = self.inputs.items()
        ramps = [self._relu(x - knot) for knot in knots]
        places = [knots[0] - self._relu(knots[0] - x)]
        places += [knot + ramp - after for knot, ramp, after in zip(knots, ramps, [*ramps[1:], Q(0)], strict=True)]
        parts = [self(formula, {name: knots[0]})]
        for place, ends in zip(places, pairwise([knots[0] - 1, *knots, knots[-1] + 1]), strict=True):
            branch = self._branch(formula, {name: (ends[0] + ends[1]) / 2})
            parts.append(self(branch, {name: place}))
            for knot in (meeting := [end for end in ends if knots[0] <= end <= knots[-1]]):
                if self(branch, {name: knot}) != self(formula, {name: knot}):
                    _refuse(f"an if or a Piecewise that jumps at {name} = {knot}")
            parts.append(-self(branch, {name: meeting[0]}))
        return self.total(parts)


def _is_sympy(value: Any) -> bool:
    return "sympy" in sys.modules and isinstance(value, sys.modules["sympy"].Basic | sys.modules["sympy"].MatrixBase)


def _text(source: Any) -> str:
    if _is_sympy(source):
        from exactgen.formats.relations import terms_as_text

        return terms_as_text(source)
    if isinstance(source, list | tuple) and source:
        return ", ".join(map(_text, source))
    if not isinstance(source, str) or not source.strip():
        raise BadInput(f"expected a term such as 'relu(x) - x/2', or a list of terms, and found {shown(source)}")
    return plain(source).replace("^", "**")


def _names(node: ast.expr, inputs: Any) -> list[str]:
    parts = list(ast.walk(node))
    called = [part.func for part in parts if isinstance(part, ast.Call) and isinstance(part.func, ast.Name)]
    if unknown := [name.id for name in called if name.id not in (*BUILT_IN, "range")]:
        _refuse(f"{unknown[0]}: use relu, abs, min and max")
    indices = {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
    free = sorted({part.id for part in parts if isinstance(part, ast.Name)} - indices - {*RESERVED})
    if inputs is None and len(free) > 1:
        raise BadInput(f"say in which order the inputs come, as in inputs={' '.join(free)!r}")
    if inputs is None:
        return free or ["x"]
    names = inputs.replace(",", " ").split() if isinstance(inputs, str) else inputs
    names = [getattr(name, "name", name) for name in (names if isinstance(names, list | tuple) else [names])]
    are_names = all(isinstance(name, str) and NAME(name) and name not in RESERVED for name in names)
    if not (names and are_names) or len(set(names)) < len(names):
        raise BadInput(f"inputs must be different names, as in 'x y', and not {shown(inputs)}")
    return names


def network_of(source: Any, inputs: Any = None) -> Network:
    """One output for each term."""
    try:
        reader = Reader(_text(source))
        match reader.statements:
            case [ast.Expr(value=node)] if nodes := node.elts if isinstance(node, ast.Tuple | ast.List) else [node]:
                lowering = _Lowering(reader, names := _names(node, inputs))
                scope = {name: Term(Formula(name), Sort.Real) for name in names}
                outputs = [lowering.lowered(reader.term(part, scope).formula) for part in nodes]
                return lowering.circuit.network(np.array(outputs, dtype=object))
    except RecursionError:
        raise LimitExceeded("the term is nested too deeply") from None
    except Unknown as error:
        raise BadInput(f"the term has no value for some inputs: {error}, or no case of a Piecewise applies") from None
    raise BadInput(f"expected a term such as 'relu(x) - x/2', and found {shown(source)}")
