"""SymPy as a source of antiderivatives. Expressions cross over node by node, so no text is evaluated."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.terms.formula import Formula, call

OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "neg": operator.neg,
}
_FUNCTIONS = ("exp", "log", "sin", "cos")


def to_sympy(formula: Formula) -> Any:
    import sympy

    renamed = {"abs": sympy.Abs, "min": sympy.Min, "max": sympy.Max, **OPERATORS}

    def rule(head: str | Q, *operands: Any) -> Any:
        if isinstance(head, Q):
            return sympy.Rational(int(head.numerator), int(head.denominator))
        if not operands:
            return sympy.pi if head == "pi" else sympy.Symbol(head, positive=True)
        return (renamed.get(head) or getattr(sympy, head))(*operands)

    return formula.fold(rule)


def from_sympy(expression: Any) -> Formula:
    name = type(expression).__name__
    if expression.is_Rational:
        return Formula(Q(int(expression.p), int(expression.q)))
    if expression.is_Symbol:
        return Formula(expression.name)
    if name in ("Pi", "Exp1"):
        return Formula("pi") if name == "Pi" else call("exp", 1)
    if name not in ("Add", "Mul", "Pow", *_FUNCTIONS):
        raise BadInput("SymPy found no antiderivative that a formula can state: give the map yourself with --set")
    if name == "Add":
        whole = Formula.of(0)
        for term in expression.as_ordered_terms():
            whole = whole - from_sympy(-term) if term.could_extract_minus_sign() else whole + from_sympy(term)
        return whole
    parts = [from_sympy(part) for part in expression.args]
    if name in _FUNCTIONS:
        return call(name, *parts)
    if name == "Pow" and parts[1].value is not None and parts[1].value.denominator == 2:
        return call("sqrt", parts[0]) ** (2 * parts[1].value)
    return parts[0] ** parts[1] if name == "Pow" else reduce(Formula.__mul__, parts)


def primitive(formula: Formula, name: str) -> Formula:
    """The antiderivative that is 0 where the variable is."""
    import sympy

    expression, symbol = to_sympy(formula), sympy.Symbol(name, positive=True)
    found = from_sympy(sympy.integrate(expression, symbol, meijerg=False, conds="none"))
    return found - found.substitute(**{name: 0})


def expanded(formula: Formula) -> Formula:
    return from_sympy(to_sympy(formula).expand())
