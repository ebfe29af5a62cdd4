"""A lemma's statement at given values, by a plain walk over Python's syntax tree, on Fractions."""

import ast
import math
import operator
from fractions import Fraction
from itertools import islice, product

from oracles.tracer import forward, layers_of

OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: operator.not_,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
BUILT_IN = {"relu": lambda x: max(x, 0), "abs": abs, "min": min, "max": max, "floor": math.floor}
SAMPLES = {"Nat": [0, 1, 2, 3], "Int": [0, 1, -1, 2], "Real": ["0", "1", "-1", "1/2", "2", "1/3", "3/4", "-1/5"]}


class NoValue(ArithmeticError):
    pass


def sort_of(parameter):
    return parameter.annotation.id if parameter.annotation else "Real"


class Text:
    """`arbitrary` gives Python functions for the arbitrary ones, and `networks` gives records by file."""

    def __init__(self, text, arbitrary=(), networks=()):
        self.lines, self.names, self.defs = text.split("\n"), BUILT_IN | dict(arbitrary), {}
        for node in ast.parse(text).body:
            if isinstance(node, ast.FunctionDef):
                self.defs[node.name] = node
                self.names.setdefault(node.name, lambda *at, node=node: self._run(node, at))
            elif isinstance(node, ast.Assign) and getattr(getattr(node.value, "func", 0), "id", "") == "network":
                layers = layers_of(dict(networks)[node.value.args[0].value])
                self.names[node.targets[0].id] = lambda *at, layers=layers: forward(layers, at)
            elif isinstance(node, ast.Assign):
                self.names[node.targets[0].id] = self._value(node.value, {})

    def _value(self, node, local):
        def value(part, **more):
            return self._value(part, local | more)

        match node:
            case ast.Constant():
                return Fraction(self.lines[node.lineno - 1].encode()[node.col_offset : node.end_col_offset].decode())
            case ast.Name():
                return local[node.id] if node.id in local else self.names[node.id]
            case ast.UnaryOp():
                return OPERATORS[type(node.op)](value(node.operand))
            case ast.BinOp():
                return Fraction(OPERATORS[type(node.op)](value(node.left), value(node.right)))
            case ast.BoolOp():
                return (all if isinstance(node.op, ast.And) else any)(map(value, node.values))
            case ast.Compare():
                links = zip(node.ops, [node.left, *node.comparators], node.comparators, strict=False)
                return all(OPERATORS[type(link)](value(a), value(b)) for link, a, b in links)
            case ast.IfExp():
                return value(node.body if value(node.test) else node.orelse)
            case ast.Call(ast.Name("sum"), [ast.GeneratorExp(summand, [loop])]):
                indices = range(int(value(loop.iter.args[0])))
                return sum((value(summand, **{loop.target.id: Fraction(k)}) for k in indices), Fraction(0))
            case ast.Subscript(call, index):
                return value(call.func)(*map(value, call.args))[int(value(index))]
        result = value(node.func)(*map(value, node.args))
        return Fraction(result[0] if isinstance(result, list | tuple) else result)

    def _run(self, node, at):
        local = {parameter.arg: Fraction(x) for parameter, x in zip(node.args.args, at, strict=True)}
        if any(sort_of(parameter) == "Nat" and local[parameter.arg] < 0 for parameter in node.args.args):
            raise NoValue
        for statement in node.body:
            match statement:
                case ast.Assign([target], term):
                    local[target.id] = self._value(term, local)
                case ast.Expr(ast.Call(ast.Name("assume"), [test])) if not self._value(test, local):
                    return True
                case ast.Return(last) | ast.Assert(last) if statement is node.body[-1]:
                    return self._value(last, local)
        raise NoValue

    def holds(self, name, at):
        """None if some term has no value."""
        try:
            return self._run(self.defs[name], at)
        except ArithmeticError:
            return None

    def fails_somewhere(self, name, count=300):
        points = product(*(SAMPLES[sort_of(parameter)] for parameter in self.defs[name].args.args))
        return any(self.holds(name, at) is False for at in islice(points, count))
