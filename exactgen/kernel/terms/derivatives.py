"""Symbolic derivatives, with two operations of their own for the kinks of abs, min and max.

sign(u) is ±1, and the whole of [−1, 1] at u = 0. Its derivative kink(u) is 0, and undefined at u = 0. So where f and
its k-th derivative along x have finite enclosures, the derivative before is Lipschitz in x with slopes in the last.
"""

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.limits import spend
from exactgen.kernel.terms.formula import Formula, call

_Pair = tuple[Formula, Formula]  # a subformula and its derivative


def _of_one(head: str, whole: Formula, u: Formula, du: Formula) -> Formula:
    match head:
        case "neg":
            return -du
        case "exp":
            return whole * du
        case "log":
            return du / u
        case "sqrt":
            return du / (2 * whole)
        case "sin":
            return du * call("cos", u)
        case "cos":
            return -du * call("sin", u)
        case "abs":
            return du * call("sign", u)
    return du * call("kink", u)


def _of_two(head: str, whole: Formula, u: Formula, du: Formula, v: Formula, dv: Formula) -> Formula:
    match head:
        case "+":
            return du + dv
        case "-":
            return du - dv
        case "*":
            return du * v + u * dv
        case "/":
            return (du - whole * dv) / v
        case "^" if v.value is not None:
            return v * du * u ** (v - 1)
        case "^":
            return whole * (dv * call("log", u) + v * du / u)
    spread = (du - dv) * call("sign", u - v)
    return (du + dv + spread) / 2 if head == "max" else (du + dv - spread) / 2


def _once(formula: Formula, name: str) -> Formula:
    def rule(head: str | Q, *operands: _Pair) -> _Pair:
        whole = Formula(head, tuple(u for u, _ in operands))
        if isinstance(head, Q) or all(du.value == 0 for _, du in operands):
            return whole, Formula.of(int(not operands and head == name))
        if len(operands) == 1:
            return whole, _of_one(head, whole, *operands[0])
        return whole, _of_two(head, whole, *operands[0], *operands[1])

    spend(2000 * len(formula.steps))  # priced for its memory: a formula keeps its derivatives
    return formula.fold(rule)[1]


def derivative(formula: Formula, name: str, times: int = 1) -> Formula:
    for _ in range(times):
        if name not in formula.derivatives:
            formula.derivatives[name] = _once(formula, name)
        formula = formula.derivatives[name]
    return formula
