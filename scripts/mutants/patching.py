"""Giving the kernel's functions other code, in memory. No file is changed."""

import ast
import gc
import hashlib
from pathlib import Path
from types import CodeType, FunctionType
from typing import NamedTuple

from mutants.operators import Change, changes, functions, statements

REACHED = {}  # the probes that the running test has passed


class Site(NamedTuple):
    """A function of the kernel."""

    module: str
    tree: ast.FunctionDef
    live: FunctionType

    def probe(self, statement, raised=False):
        """A name for the statement that outlasts edits elsewhere in the file."""
        text = f"{self.module} {self.live.__qualname__} {ast.unparse(statement).splitlines()[0]} {raised}"
        return hashlib.sha256(text.encode()).hexdigest()[:10]

    def install(self, replace):
        """Compile the function with `replace(old node, rebuilt node)` in the place of each node."""

        def rebuilt(node):
            if isinstance(node, list):
                return [rebuilt(child) for child in node]
            if not isinstance(node, ast.AST):
                return node
            fields = {field: rebuilt(value) for field, value in ast.iter_fields(node)}
            return replace(node, ast.copy_location(type(node)(**fields), node))

        holder = ast.ClassDef("_", [], [], [rebuilt(self.tree)], [])  # so that `super()` compiles
        code = compile(ast.fix_missing_locations(ast.Module([holder], [])), self.live.__code__.co_filename, "exec")
        for name in ("_", self.tree.name):
            (code,) = (inner for inner in code.co_consts if isinstance(inner, CodeType) and inner.co_name == name)
        self.live.__code__ = code.replace(co_qualname=self.live.__qualname__)

    def add_probes(self):
        inside = set(statements(self.tree))

        def watched(old, new):
            if old not in inside or isinstance(old, ast.Nonlocal):
                return new
            reached, raised = (f"_REACHED['{self.probe(old, raised)}'] = 1" for raised in (False, True))
            (wrapper,) = ast.parse(f"try: {reached}\nexcept Exception: {raised}; raise").body
            wrapper.body.append(new)
            return wrapper

        self.live.__globals__["_REACHED"] = REACHED
        self.install(watched)


class Mutant(NamedTuple):
    name: str
    site: Site
    change: Change

    def install(self):
        self.site.install(lambda old, new: self.change.new if old is self.change.old else new)


def sites(kernel: Path):
    """The functions of the kernel, all of whose modules must have been imported."""
    live = {
        (found.__code__.co_filename, found.__code__.co_firstlineno, found.__code__.co_name): found
        for found in gc.get_objects()
        if type(found) is FunctionType
    }
    for path in sorted(kernel.rglob("*.py")):
        for tree in functions(ast.parse(path.read_text(encoding="utf-8"))):
            first_line = min(node.lineno for node in [tree, *tree.decorator_list])
            yield Site(str(path.relative_to(kernel)), tree, live[str(path), first_line, tree.name])


def mutants(site):
    names = []
    for change in changes(site.tree):
        name = f"{site.module} {site.live.__qualname__}: {ast.unparse(change.old)} → {ast.unparse(change.new)}"
        names.append(name)
        yield Mutant(f"{name} #{names.count(name)}", site, change)
