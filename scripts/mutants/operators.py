"""The small changes that are made to the kernel's source. Amounts paid to `spend` and messages are left alone."""

import ast
import re
from copy import copy
from typing import NamedTuple

KINDS = ("guard", "direction", "term", "comparison", "arithmetic")
PAIRS = [
    ("lower", "upper"), ("lowers", "uppers"), ("round_down", "round_up"), ("floor", "ceil"), ("min", "max"),
    ("minimum", "maximum"), ("any", "all"), ("bisect_left", "bisect_right"),
]  # fmt: skip
OPPOSITE = dict(PAIRS) | {second: first for first, second in PAIRS}
BOUNDARY = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
ONE_WAY = {ast.Eq: (ast.LtE, ast.GtE), ast.NotEq: (ast.Lt, ast.Gt)}
OPERATOR = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult, ast.FloorDiv: ast.Mult,
    ast.Pow: ast.Mult, ast.LShift: ast.RShift, ast.RShift: ast.LShift, ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd,
}  # fmt: skip
READERS = {"integer", "sequence", "rationals", "int64s"}
GUARD_CALL = re.compile(r"_?(within|room_for|check|require|no_witness|exactly_these|covered)").match
SKIPPED_CALLS = {"spend", "room_for", "tracked"}
SKIPPED_FUNCTIONS = {"describe", "shown", "__repr__", "__str__"}


class Change(NamedTuple):
    kind: str
    watched: ast.stmt  # only a test that reaches this statement can notice
    must_raise: bool  # and only if the statement raises
    old: ast.AST
    new: ast.AST


def changed(node, **fields):
    node = copy(node)
    vars(node).update(fields)
    return node


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def called(node):
    return name_of(node.func) if isinstance(node, ast.Call) else None


def functions(tree):
    """The module's functions and its classes' methods."""
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            yield from functions(node)
        elif isinstance(node, ast.FunctionDef) and node.name not in SKIPPED_FUNCTIONS:
            yield node


def statements(function):
    return [node for node in ast.walk(function) if isinstance(node, ast.stmt) and node is not function]


def expressions(node):
    """Those that belong to the statement itself, and not to one inside it."""
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            skipped = field in ("annotation", "returns", "decorator_list") or called(child) in SKIPPED_CALLS
            if isinstance(child, ast.AST) and not skipped and not isinstance(child, ast.stmt | ast.JoinedStr):
                yield child
                yield from expressions(child)


def _partial_conditions(node):
    """A condition with one of its clauses left out."""
    if isinstance(node, ast.BoolOp):
        for index in range(len(node.values)):
            rest = node.values[:index] + node.values[index + 1 :]
            yield changed(node, values=rest) if rest[1:] else rest[0]
    if isinstance(node, ast.Compare) and node.ops[1:]:
        yield changed(node, ops=node.ops[:-1], comparators=node.comparators[:-1])
        yield ast.Compare(node.comparators[0], node.ops[1:], node.comparators[1:])


def _unchecked_reads(node):
    """A read without its last limit, and without any."""
    if called(node) in ("expect", "expect_law", "exactly_these"):
        yield node.args[0]
    if called(node) == "choice":
        yield changed(node, func=changed(node.func, attr="text"), args=node.args[:1])
    if called(node) in READERS:
        needed = 1 if isinstance(node.func, ast.Attribute) else 2
        if node.args[needed:] or node.keywords:
            yield changed(node, args=node.args[:needed], keywords=[])
        if len(node.args[needed:] + node.keywords) > 1:
            yield changed(node, keywords=node.keywords[:-1]) if node.keywords else changed(node, args=node.args[:-1])


def _replacements(node):
    if name_of(node) in OPPOSITE and isinstance(node.ctx, ast.Load):
        yield "direction", changed(node, **{"id" if isinstance(node, ast.Name) else "attr": OPPOSITE[name_of(node)]})
    if isinstance(node, ast.keyword) and node.arg == "round_up":
        yield "direction", changed(node, value=ast.UnaryOp(ast.Not(), node.value))
    if called(node) == "abs":
        yield "direction", node.args[0]
    if isinstance(node, ast.BinOp):
        if isinstance(node.op, ast.Add | ast.Sub):
            yield "term", node.left
        if isinstance(node.op, ast.Add):
            yield "term", node.right
        if type(node.op) in OPERATOR:
            yield "arithmetic", changed(node, op=OPERATOR[type(node.op)]())
    if isinstance(node, ast.Compare):
        for index, operator in enumerate(node.ops):
            if type(operator) in BOUNDARY:
                operators = [*node.ops[:index], BOUNDARY[type(operator)](), *node.ops[index + 1 :]]
                yield "comparison", changed(node, ops=operators)
    if isinstance(node, ast.Constant) and type(node.value) is int:
        yield "arithmetic", ast.Constant(node.value + 1)


def _guard_changes(guard):
    """The changes to `if ...: raise`. One that only lets more through is noticed only where the guard fires."""
    negations = [node for node in expressions(guard) if isinstance(getattr(node, "op", None), ast.Not)]
    for node in expressions(guard):
        is_negated = sum(node in ast.walk(negation) for negation in negations) % 2
        is_weaker = isinstance(getattr(node, "op", None), ast.Or) != is_negated
        for partial in _partial_conditions(node):
            yield Change("guard", guard, is_weaker, node, partial)
        if isinstance(node, ast.Compare) and len(node.ops) == 1:
            for operator in ONE_WAY.get(type(node.ops[0]), ()):
                yield Change("comparison", guard, True, node, changed(node, ops=[operator()]))


def changes(function):
    for statement in statements(function):
        call = called(statement.value) if isinstance(statement, ast.Expr) else None
        if isinstance(statement, ast.Raise) or GUARD_CALL(call or ""):
            yield Change("guard", statement, True, statement, ast.Pass())
            continue
        if isinstance(statement, ast.AugAssign) and isinstance(statement.op, ast.Add | ast.Sub):
            yield Change("term", statement, False, statement, ast.Pass())
        is_guard = isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Raise)
        if is_guard:
            yield from _guard_changes(statement)
        for node in expressions(statement):
            yield from (Change("guard", statement, True, node, new) for new in _unchecked_reads(node))
            yield from (Change(kind, statement, False, node, new) for kind, new in _replacements(node))
            if not is_guard:
                yield from (Change("comparison", statement, False, node, new) for new in _partial_conditions(node))
