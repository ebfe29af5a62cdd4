"""The text of a formula. Python's parser finds the structure; only the forms listed here are let through."""

import ast
import re
import warnings
from collections.abc import Callable
from typing import TypeVar

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import within
from exactgen.kernel.records import shown

T = TypeVar("T")
MAX_TEXT = 20_000
FUNCTIONS = ("exp", "log", "sqrt", "sin", "cos", "abs", "min", "max", "relu")
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,31}").fullmatch
_NUMBER = re.compile(r"([0-9]*)\.?([0-9]*)(?:[eE]([+-]?[0-9]{1,3}))?").fullmatch
_STRANGER = re.compile(r"[^A-Za-z0-9_+\-*/^()., ]").search
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_SUM, _PRODUCT, _NEGATION, _POWER, _ATOM = range(5)  # how tightly each form binds


def number(text: str) -> Q:
    if not (parts := _NUMBER(text)) or not parts[1] + parts[2]:
        raise BadInput(f"{shown(text)} is not a number such as 3, 0.25 or 1e-6")
    return Q(parts[1] + parts[2]) * Q(10) ** (int(parts[3] or 0) - len(parts[2]))


def _form(node: ast.expr, source: str) -> tuple[str | Q, list[ast.expr]]:
    """The node's operation, name or number, and its operands."""
    text = source[node.col_offset : node.end_col_offset]
    match node:
        case ast.Constant():
            return number(text), []
        case ast.Name(id=name) if name in FUNCTIONS:
            raise BadInput(f"{name} is a function: write {name}(...)")
        case ast.Name(id=name) if NAME(name):
            return name, []
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign):
            return "neg" if isinstance(sign, ast.USub) else "pos", [node.operand]
        case ast.BinOp() if type(node.op) in OPERATORS:
            return OPERATORS[type(node.op)], [node.left, node.right]
        case ast.Call(func=ast.Name(id=name), keywords=[]):
            if name not in FUNCTIONS:
                raise BadInput(f"unknown function {shown(name)}: a formula may use {', '.join(FUNCTIONS)}")
            if not node.args or (len(node.args) > 1) != (name in ("min", "max")):
                raise BadInput(f"{name} takes {'two arguments or more' if name in ('min', 'max') else 'one argument'}")
            return name, node.args
    raise BadInput(f"a formula cannot hold {shown(text)}")


def parse(text: str, leaf: Callable[[str | Q], T], apply: Callable[..., T]) -> T:
    """The formula, built from its names and numbers by `apply(operation, *operands)`."""
    within(len(text), MAX_TEXT, "characters in a formula")
    if stranger := _STRANGER(text):
        raise BadInput(f"a formula cannot hold the character {stranger[0]!r}")
    source = text.strip().replace("^", "**")
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = [ast.parse(source, mode="eval").body]
    except SyntaxError:
        raise BadInput(f"cannot read the formula {shown(text)}: check its brackets, and write 2*x for 2x") from None
    except (RecursionError, MemoryError):
        raise BadInput("the formula is nested too deeply") from None
    forms = []
    for node in nodes:
        forms.append(_form(node, source))
        nodes += forms[-1][1]
    built: dict[ast.expr, T] = {}
    for node, (head, operands) in zip(reversed(nodes), reversed(forms), strict=True):
        first, *others = [built[operand] for operand in operands] or [leaf(head)]
        for other in others:
            first = apply(head, first, other)
        built[node] = apply(head, first) if len(operands) == 1 and head != "pos" else first
    return built[nodes[0]]


def written(head: str | Q, *operands: tuple[str, int]) -> tuple[str, int]:
    """The text of one node from the texts of its operands, each with how tightly it binds."""
    within(sum(len(text) for text, _ in operands), MAX_TEXT, "characters in a formula")

    def operand(index: int, tightness: int) -> str:
        text, binding = operands[index]
        return text if binding >= tightness else f"({text})"

    if isinstance(head, Q):
        return str(head), _PRODUCT if head.denominator > 1 else _NEGATION if head < 0 else _ATOM
    if not operands:
        return head, _ATOM
    if head == "neg":
        return "-" + operand(0, _POWER), _NEGATION
    if head in ("+", "-"):
        return f"{operand(0, _SUM)} {head} {operand(1, _PRODUCT)}", _SUM
    if head in ("*", "/"):
        return operand(0, _PRODUCT) + head + operand(1, _POWER), _PRODUCT
    if head == "^":
        return operand(0, _ATOM) + head + operand(1, _ATOM), _POWER
    return f"{head}({', '.join(text for text, _ in operands)})", _ATOM
