"""Terms and conditions, read from Python's syntax tree as formulas. Only the forms listed here are let through.

Beyond those of formulas, the heads are //, %, floor, if, the comparisons, and, or, not, and those of `Function`s.
"""

import ast
import io
import tokenize
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple, NoReturn

from exactgen.kernel.arithmetic.numbers import ONE, ZERO
from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.lemmas.operations import COMPARISONS, CONNECTIVES, Unknown, exactly
from exactgen.kernel.limits import spend, within
from exactgen.kernel.networks.network import Network
from exactgen.kernel.records import shown
from exactgen.kernel.terms import syntax
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.words import counted

MAX_CHARACTERS = 200_000
BUILT_IN = ("relu", "abs", "floor", "min", "max", "sum")
RESERVED = (*BUILT_IN, "range", "assume", "network", "lemma", "given", "Nat", "Int", "Real", "pi")
_OPERATORS = syntax.OPERATORS | {ast.FloorDiv: "//", ast.Mod: "%"}
_RELATIONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}


class Sort(IntEnum):
    """Each is part of the next."""

    Nat = 0
    Int = 1
    Real = 2


class Term(NamedTuple):
    formula: Formula
    sort: Sort


class Function(NamedTuple):
    """With neither a body nor a network, it is arbitrary.

    A sum takes its length, then the terms in it that do not depend on its index. Its first parameter is that index.
    """

    name: str
    parameters: Mapping[str, Sort]
    sort: Sort = Sort.Real
    body: Formula | None = None
    network: Network | None = None
    output: int = 0


Scope = Mapping[str, Term]


def _sort(head: str, sorts: list[Sort]) -> Sort:
    if head == "/" or (head == "^" and sorts[1] != Sort.Nat):
        return Sort.Real
    if head in ("floor", "//"):
        return min(sorts[0], Sort.Int)
    if head in ("abs", "%", "max") and Sort.Real not in sorts:
        return min(sorts) if head == "max" else Sort.Nat
    return max(*sorts, Sort.Int if head in ("-", "neg") else Sort.Nat)


def _constant(formula: Formula) -> Term:
    value = formula.value
    return Term(formula, Sort.Real if value is None or value.denominator > 1 else Sort.Int if value < 0 else Sort.Nat)


def _applied(head: str, *operands: Term) -> Term:
    values = [operand.formula.value for operand in operands if operand.formula.value is not None]
    if len(values) == len(operands):
        with suppress(Unknown):
            return _constant(Formula(exactly(head, *values)))
    formulas, sorts = zip(*operands, strict=True)
    return Term(Formula(head, formulas), _sort(head, list(sorts)))


class Reader:
    """The terms of one text."""

    def __init__(self, text: str) -> None:
        within(len(text), MAX_CHARACTERS, "characters in a lemma file")
        spend(100 * len(text))
        self.lines = text.split("\n")
        self.functions: dict[str, Function] = {}  # by head: "f()" for f, "net()1" for an output, "sum#0" for a sum
        self.constants: dict[str, Term] = {}  # the abbreviations at the top level
        self.used: set[str] = set()  # the top-level names that have been read
        self.recursion: tuple[str, Formula] | None = None  # who may call itself here, and with which first argument
        self.defining = ""
        self._sums: dict[Formula, str] = {}
        self._indices = 0
        for row, line in enumerate(self.lines, 1):
            if not line.replace("\t", " ").isprintable():
                column = next(at for at, c in enumerate(line) if c != "\t" and not c.isprintable())
                raise BadInput(f"line {row}, column {column + 1}: remove the invisible character {line[column]!a}")
        try:
            with warnings.catch_warnings(action="ignore"):
                self.statements = ast.parse(text).body
        except SyntaxError as error:
            raise BadInput(f"line {error.lineno or 1}, column {error.offset or 1}: {error.msg}") from None
        except (RecursionError, MemoryError):
            raise LimitExceeded("the text is nested too deeply") from None
        # Python takes some different letters for the same one, and a reader takes others for the same one.
        for token in () if text.isascii() else tokenize.generate_tokens(io.StringIO(text).readline):
            if token.type not in (tokenize.COMMENT, tokenize.STRING) and not token.string.isascii():
                raise BadInput(f"line {token.start[0]}, column {token.start[1] + 1}: a name must be in ASCII letters")

    def text_of(self, node: ast.expr | ast.stmt | ast.arg) -> str:
        lines = [line.encode() for line in self.lines[node.lineno - 1 : node.end_lineno]]
        spend(sum(map(len, lines)) >> 6)
        lines[-1] = lines[-1][: node.end_col_offset]
        return b"\n".join(lines)[node.col_offset :].decode()

    def refuse(self, node: ast.expr | ast.stmt | ast.arg, reason: str) -> NoReturn:
        column = len(self.lines[node.lineno - 1].encode()[: node.col_offset].decode()) + 1
        raise BadInput(f"line {node.lineno}, column {column}: {reason}")

    def condition(self, node: ast.expr, scope: Scope) -> Formula:
        match node:
            case ast.BoolOp():
                parts = [self.condition(part, scope) for part in node.values]
                return Formula("and" if isinstance(node.op, ast.And) else "or", tuple(parts))
            case ast.UnaryOp(op=ast.Not()):
                return Formula("not", (self.condition(node.operand, scope),))
            case ast.Compare() if all(type(link) in _RELATIONS for link in node.ops):
                sides = [self.term(side, scope).formula for side in (node.left, *node.comparators)]
                parts = [Formula(_RELATIONS[type(link)], tuple(sides[i : i + 2])) for i, link in enumerate(node.ops)]
                return Formula("and", tuple(parts)) if len(parts) > 1 else parts[0]
        self.refuse(node, f"expected a condition, such as x <= 1, and found {shown(self.text_of(node))}")

    def term(self, node: ast.expr, scope: Scope, wanted: Sort = Sort.Real) -> Term:
        """Where a Nat is wanted, an Int will do: whether it is negative is settled in the proof."""
        found = self._term(node, scope)
        if wanted != Sort.Real and found.sort == Sort.Real:
            text = shown(self.text_of(node))
            self.refuse(node, f"an integer is needed, and {text} may be none: use Int or Nat parameters, // or floor")
        return found

    def arguments(self, node: ast.Call, scope: Scope, parameters: Mapping[str, Sort]) -> tuple[Formula, ...]:
        if node.keywords or len(node.args) != len(parameters):
            self.refuse(node, f"{self.text_of(node.func)} takes {counted(len(parameters), 'argument')}, without names")
        pairs = zip(node.args, parameters.values(), strict=True)
        return tuple([self.term(argument, scope, sort).formula for argument, sort in pairs])

    def _term(self, node: ast.expr, scope: Scope) -> Term:
        match node:
            case ast.Constant():
                try:
                    return _constant(Formula(syntax.number(self.text_of(node))))
                except BadInput as error:
                    self.refuse(node, str(error))
            case ast.Name(id=name) if name in scope:
                if scope[name] is self.constants.get(name):  # and no parameter or index that hides a top-level name
                    self.used.add(name)
                return scope[name]
            case ast.Name(id=name):
                is_function = name in BUILT_IN or self._heads(name)
                self.refuse(node, f"write {name}(...)" if is_function else f"unknown name {shown(name)}")
            case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
                operand = self._term(node.operand, scope)
                return _applied("neg", operand) if isinstance(node.op, ast.USub) else operand
            case ast.BinOp():
                return self._arithmetic(node, scope)
            case ast.IfExp():
                test = self.condition(node.test, scope)
                yes, no = self._term(node.body, scope), self._term(node.orelse, scope)
                return Term(Formula("if", (test, yes.formula, no.formula)), max(yes.sort, no.sort))
            case ast.Call(func=ast.Name(id="sum")):
                return self._sum(node, scope)
            case ast.Call(func=ast.Name(id=name), keywords=[]) if name in BUILT_IN:
                wanted = "two arguments or more" if name in ("min", "max") else "one argument"
                if not node.args or (len(node.args) > 1) != (name in ("min", "max")):
                    self.refuse(node, f"{name} takes {wanted}")
                first, *others = [self._term(argument, scope) for argument in node.args]
                if name == "relu":
                    return _applied("max", first, _constant(Formula(ZERO)))
                for other in others:
                    first = _applied(name, first, other)
                return first if others else _applied(name, first)
            case ast.Call(func=ast.Name(id=name)):
                return self._call(node, name, None, scope)
            case ast.Subscript(value=ast.Call(func=ast.Name(id=name)) as call):
                return self._call(call, name, node.slice, scope)
        self.refuse(node, f"expected a term with a number as its value, and found {shown(self.text_of(node))}")

    def _arithmetic(self, node: ast.BinOp, scope: Scope) -> Term:
        chain = [node]  # a long sum leans to the left
        while isinstance(chain[-1].left, ast.BinOp):
            chain.append(chain[-1].left)
        result = self._term(chain[-1].left, scope)
        for link in reversed(chain):
            if not (head := _OPERATORS.get(type(link.op))):
                self.refuse(link, "the operators are + - * / // % and, for a power, **")
            right = self.term(link.right, scope, Sort.Int if head == "^" else Sort.Real)
            if head in ("//", "%") and (right.formula.value or 0) <= 0:
                self.refuse(link.right, f"{head} needs a positive constant on its right")
            result = _applied(head, result, right)
        return result

    def _heads(self, name: str) -> bool:
        return f"{name}()" in self.functions or f"{name}()0" in self.functions

    def _call(self, node: ast.Call, name: str, index: ast.expr | None, scope: Scope) -> Term:
        if name in scope or not self._heads(name):
            reason = "is no function here" if name in scope else "is an unknown function: define it above this line"
            self.refuse(node, f"{shown(name)} {reason}")
        output = "" if index is None else self._term(index, scope).formula.value
        if (head := f"{name}(){output}") not in self.functions:
            self.refuse(node, f"write {name}(...)[0], [1], ... if it is a network with several outputs, and only then")
        arguments = self.arguments(node, scope, self.functions[head].parameters)
        if name == self.defining and self.recursion != (name, *arguments[:1]):
            form = f"`BASE if n == 0 else STEP`, with n its first parameter, a Nat, and {name}(n - 1, ...) in STEP"
            self.refuse(node, f"this definition may not end: it can call itself only as {form}")
        self.used.add(name)
        return Term(Formula(head, arguments), self.functions[head].sort)

    def _sum(self, node: ast.Call, scope: Scope) -> Term:
        """A sum becomes a function of all that its index does not touch, so that no bound variable is left."""
        match node:
            case ast.Call(args=[ast.GeneratorExp(elt=summand, generators=[loop])], keywords=[]):
                match loop:
                    case ast.comprehension(ast.Name(id=name), ast.Call(ast.Name(id="range"), [length], []), [], 0) if (
                        name not in RESERVED
                    ):
                        self._indices += 1
                        index = Formula(f"#{self._indices}")
                        arguments = [self.term(length, scope, Sort.Int).formula]
                        found = self._term(summand, {**scope, name: Term(index, Sort.Nat)})
                        body = _with_holes(found.formula, index, arguments)
                        head = self._sums.setdefault(body, f"sum#{len(self._sums)}")
                        parameters = dict.fromkeys(map(str, range(len(arguments))), Sort.Real)
                        self.functions[head] = Function("sum", parameters, body=body)
                        return Term(Formula(head, tuple(arguments)), found.sort)
        self.refuse(node, "write a sum as sum(TERM for k in range(N))")

    def step_of(self, node: ast.expr, name: str, first: Term, scope: Scope) -> Term:
        """The value of a definition, in which only the STEP of `BASE if n == 0 else STEP` may recur, at n - 1."""
        if not isinstance(node, ast.IfExp) or first.sort != Sort.Nat:
            return self.term(node, scope)
        test, base = self.condition(node.test, scope), self.term(node.body, scope)
        if test == Formula("==", (first.formula, Formula(ZERO))):
            self.recursion = name, Formula("-", (first.formula, Formula(ONE)))
        step, self.recursion = self.term(node.orelse, scope), None
        return Term(Formula("if", (test, base.formula, step.formula)), max(base.sort, step.sort))


def _with_holes(formula: Formula, index: Formula, arguments: list[Formula]) -> Formula:
    """Each largest term without the index moves to `arguments`, and a numbered variable takes its place."""
    spend(50 * len(formula.steps))
    if formula.head == index.head:
        return Formula("0")
    if formula.head in (*COMPARISONS, *CONNECTIVES) or index.head in formula.variables:
        return Formula(formula.head, tuple([_with_holes(part, index, arguments) for part in formula.operands]))
    arguments.append(formula)
    within(len(arguments), 1000, "terms in a sum that do not depend on its index")
    return Formula(str(len(arguments) - 1))


def read_condition(text: str, names: Iterable[str]) -> Formula:
    """A condition on real variables with these names, which are the formula's variables. It may hold no sum.

    >>> read_condition("0 <= relu(y) < 1/2", ["y"]).head
    'and'
    """
    reader = Reader(text.strip())
    scope = {name: Term(Formula(name), Sort.Real) for name in names}
    match reader.statements:
        case [ast.Expr(value=node)]:
            try:
                found = reader.condition(node, scope)
            except RecursionError:
                raise LimitExceeded("the condition is nested too deeply") from None
            if not reader.functions:
                return found
    raise BadInput(f"expected one condition without sums, such as x <= 1, and found {shown(text)}")
