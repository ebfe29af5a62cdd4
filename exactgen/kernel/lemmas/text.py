"""A lemma file as an object: its definitions, its givens, and its lemmas with their steps. It is never run."""

import ast
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from exactgen.kernel.errors import LimitExceeded, Malformed
from exactgen.kernel.lemmas.terms import RESERVED, Function, Reader, Scope, Sort, Term
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Known, Object, expect, named
from exactgen.kernel.records import Json, Record, shown
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.words import counted


class Step(NamedTuple):
    """Where all of `guards` hold: an assert of one condition, or the call of a lemma or given on arguments."""

    line: int
    guards: tuple[Formula, ...]
    called: str  # empty for an assert
    formulas: tuple[Formula, ...]


class Lemma(NamedTuple):
    """For all values of the parameters, the assumptions imply the condition of the last step."""

    name: str
    is_given: bool
    parameters: dict[str, Sort]
    assumptions: list[Formula]
    steps: list[Step]

    @property
    def conclusion(self) -> Formula:
        return self.steps[-1].formulas[0]


def _body(node: ast.FunctionDef) -> list[ast.stmt]:
    return node.body[1:] if ast.get_docstring(node, clean=False) is not None else node.body


class Lemmas(Object):
    """`load` gives the network that the text names by a file."""

    def __init__(self, text: str, load: Callable[[str], Network]) -> None:
        self.text, self._reader = text, Reader(text)
        self.functions = self._reader.functions
        self.lemmas: dict[str, Lemma] = {}  # the givens too
        self.networks: dict[str, Network] = {}
        self._wording: dict[str, list[str]] = {}  # of each top-level name, in the order of the text
        self._needs: dict[str, set[str]] = {}
        try:
            for node in self._reader.statements:
                self._reader.used = set()
                self._declare(node, load)
            for node in self._reader.statements:
                if isinstance(node, ast.FunctionDef) and node.name in self.lemmas:
                    self._read_lemma(node, self.lemmas[node.name])
        except RecursionError:
            raise LimitExceeded("the text is nested too deeply") from None

    def _fresh(self, name: str, node: ast.stmt | ast.arg, *taken: Iterable[str]) -> str:
        if name in RESERVED or any(name in names for names in taken):
            self._reader.refuse(node, f"the name {shown(name)} has a meaning already: choose another")
        return name

    def _declare(self, node: ast.stmt, load: Callable[[str], Network]) -> None:
        reader = self._reader
        match node:
            case ast.Expr(value=ast.Constant(value=str())):
                return
            case ast.Assign([ast.Name(id=name)], ast.Call(ast.Name(id="network"), [ast.Constant(str() as file)], [])):
                if len(wording := reader.text_of(node).split("\n")) > 1:  # a name could pose as lines of the statement
                    reader.refuse(node, "write NAME = network(FILE) on one line")
                network = self.networks[file] = self.networks.get(file) or load(file)
                if other := network.squash.function if network.squash else " and ".join(network.smooth):
                    reader.refuse(node, f"lemmas are about ReLU networks, and this one has {other}")
                spend(100 * (network.inputs + network.outputs))
                inputs = dict.fromkeys(map(str, range(network.inputs)), Sort.Real)
                for output in range(network.outputs):
                    head = f"{name}(){output if network.outputs > 1 else ''}"
                    self.functions[head] = Function(name, inputs, network=network, output=output)
            case ast.Assign([ast.Name(id=name)], value):
                reader.constants[name], wording = reader.term(value, reader.constants), [reader.text_of(node)]
            case ast.FunctionDef(name=name):
                parameters = self._parameters(node)
                marks = [reader.text_of(mark) for mark in node.decorator_list]
                listed = ", ".join(map(reader.text_of, node.args.args))
                wording = [*(f"@{mark}" for mark in marks), f"def {name}({listed}):"]
                if marks in (["lemma"], ["given"]):
                    self.lemmas[name] = Lemma(name, marks == ["given"], parameters, [], [])
                elif marks:
                    reader.refuse(node.decorator_list[0], "write either @lemma or @given")
                else:
                    self._define(node, parameters)
                    wording += [f"    {reader.text_of(statement)}" for statement in _body(node)]
            case _:
                reader.refuse(node, "expected a def, a @lemma, a @given, or NAME = TERM")
        self._wording[self._fresh(name, node, self._wording)], self._needs[name] = wording, reader.used

    def _parameters(self, node: ast.FunctionDef) -> dict[str, Sort]:
        listed, parameters = node.args, dict[str, Sort]()
        extras = listed.posonlyargs or listed.kwonlyargs or listed.vararg or listed.kwarg or listed.defaults
        if extras or node.returns or getattr(node, "type_params", None):
            self._reader.refuse(node, "write parameters as in f(n: Nat, i: Int, x), with no defaults and no ->")
        for parameter in listed.args:
            sort = self._reader.text_of(parameter.annotation) if parameter.annotation else "Real"
            if sort not in Sort.__members__:
                self._reader.refuse(parameter.annotation or node, f"the sorts are Nat, Int and Real, not {shown(sort)}")
            parameters[self._fresh(parameter.arg, parameter, parameters)] = Sort[sort]
        return parameters

    def _scope(self, parameters: dict[str, Sort]) -> dict[str, Term]:
        return self._reader.constants | {name: Term(Formula(name), sort) for name, sort in parameters.items()}

    def _abbreviate(self, node: ast.stmt, scope: dict[str, Term]) -> bool:
        match node:
            case ast.Assign([ast.Name(id=name)], value):
                scope[self._fresh(name, node, scope, self._wording)] = self._reader.term(value, scope)
                return True
        return False

    def _define(self, node: ast.FunctionDef, parameters: dict[str, Sort]) -> None:
        reader, head = self._reader, f"{node.name}()"
        self.functions[head] = Function(node.name, parameters)
        match _body(node):
            case [ast.Expr(value=ast.Constant(value=value))] if value is Ellipsis:
                return
            case [*abbreviations, ast.Return(value=ast.expr() as result)]:
                reader.defining, scope = node.name, self._scope(parameters)
                first = next((scope[name] for name in parameters), Term(Formula(""), Sort.Real))
                if all(self._abbreviate(statement, scope) for statement in abbreviations):
                    for sort in Sort:  # the least sort that the body has if its own calls have it
                        self.functions[head] = Function(node.name, parameters, sort)
                        if (found := reader.step_of(result, node.name, first, scope)).sort <= sort:
                            break
                    self.functions[head], reader.defining = Function(node.name, parameters, sort, found.formula), ""
                    return
        reader.refuse(node, "a definition is `return TERM` or `...`; to state a lemma, put @lemma above it")

    def _read_lemma(self, node: ast.FunctionDef, lemma: Lemma) -> None:
        reader, scope, body = self._reader, self._scope(lemma.parameters), _body(node)
        if not body or not isinstance(body[-1], ast.Assert):
            reader.refuse(body[-1] if body else node, "the last statement must be an assert, outside every if")
        for position, statement in enumerate(body):
            reader.used = set()
            match statement:
                case ast.Expr(ast.Call(ast.Name(id="assume"), [test], [])) if position == len(lemma.assumptions):
                    lemma.assumptions.append(reader.condition(test, scope))
                case _ if not self._abbreviate(statement, scope):
                    if lemma.is_given and statement is not body[-1]:
                        reader.refuse(statement, "a given has assumes and one assert, and no proof")
                    self._read_step(statement, lemma, scope, ())
                    if statement is not body[-1]:
                        continue
            self._wording[lemma.name].append(f"    {reader.text_of(statement)}")
            self._needs[lemma.name] |= reader.used

    def _read_step(self, node: ast.stmt, lemma: Lemma, scope: Scope, guards: tuple[Formula, ...]) -> None:
        reader = self._reader
        match node:
            case ast.Assert(test=test, msg=None):
                lemma.steps.append(Step(node.lineno, guards, "", (reader.condition(test, scope),)))
            case ast.If():
                holds = reader.condition(node.test, scope)
                for guard, branch in (holds, node.body), (Formula("not", (holds,)), node.orelse):
                    inner = dict(scope)  # an abbreviation ends with its branch
                    for statement in branch:
                        if not self._abbreviate(statement, inner):
                            self._read_step(statement, lemma, inner, (*guards, guard))
            case ast.Expr(ast.Call(ast.Name(id="assume"))):
                reader.refuse(node, "an assume takes one condition, and comes before all other statements")
            case ast.Expr(ast.Call(ast.Name(id=name)) as call):
                if name in scope or name not in self.lemmas:
                    reader.refuse(node, f"unknown lemma {shown(name)}")
                parameters = self.lemmas[name].parameters
                if name == lemma.name and [*parameters.values()][:1] != [Sort.Nat]:
                    reader.refuse(node, "a lemma can call itself only if its first parameter is a Nat")
                lemma.steps.append(Step(node.lineno, guards, name, reader.arguments(call, scope, parameters)))
            case _:
                reader.refuse(node, "expected `assert CONDITION`, NAME = TERM, the call of a lemma, or an if")

    def _behind(self, names: Sequence[str]) -> set[str]:
        needed, waiting = set[str](), list(names)
        while waiting:
            if (name := waiting.pop()) not in needed and name in self._needs:
                needed.add(name)
                waiting += self._needs[name] - self.lemmas.keys()
        return needed

    def wording(self, names: Sequence[str]) -> list[str]:
        """The lines that say what these lemmas and givens state: every definition that they need, and no proof."""
        needed = self._behind(names)
        return "\n".join(line for name, lines in self._wording.items() if name in needed for line in lines).split("\n")

    def statement(self, name: str) -> list[str]:
        """The body of a lemma, without its proof."""
        return "\n".join(self._wording[name][2:]).split("\n")

    def networks_in(self, name: str) -> list[Network]:
        """Those that the statement of a lemma speaks of."""
        needed = self._behind([name])
        return [found.network for found in self.functions.values() if found.network and found.name in needed]

    def __str__(self) -> str:
        return self.text

    def describe(self) -> str:
        return f"a text of {counted(sum(not lemma.is_given for lemma in self.lemmas.values()), 'lemma')}"

    def to_json(self, name_of: Callable[[Object], str]) -> dict[str, Json]:
        files = {file: name_of(network) for file, network in self.networks.items()}
        return {"kind": "lemmas", "text": self.text} | ({"networks": files} if files else {})


def read(record: Record, known: Known) -> Lemmas:
    files = record.record("networks") if "networks" in record else Record({}, record.at("networks"))

    def load(file: str) -> Network:
        return expect(named(files.raw(file), known, files.place), Network, files.place)

    with files:
        found = Lemmas(record.text("text"), load)
    if not found.lemmas:
        raise Malformed(f"{record.place}: the text holds no lemma")
    return found
