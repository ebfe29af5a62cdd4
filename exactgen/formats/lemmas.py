"""Lemma files, single claims and SymPy relations, as texts of lemmas."""

import ast
import os
import sys
import textwrap
from pathlib import Path
from typing import Any

from exactgen.formats.files import read_text
from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.lemmas.terms import RESERVED, Reader, Sort, Term
from exactgen.kernel.lemmas.text import Lemmas
from exactgen.kernel.networks.network import Network
from exactgen.kernel.records import shown
from exactgen.kernel.terms.formula import Formula


def read_lemmas(text: str, folder: Path) -> Lemmas:
    def load(file: str) -> Network:
        from exactgen.formats.sources import load_network

        return load_network(folder / file)

    found = Lemmas(text, load)
    if all(lemma.is_given for lemma in found.lemmas.values()):
        raise BadInput("there is no lemma here: put @lemma above a def that ends in an assert")
    return found


def lemma_file(path: str | os.PathLike[str]) -> Lemmas:
    text = read_text(path)
    try:
        return read_lemmas(text, Path(path).parent)
    except BadInput as error:
        raise type(error)(f"{path}: {error}") from None


def _stating(condition: str, parameters: list[str], assumptions: list[str]) -> Lemmas:
    lines = [f"def claim({', '.join(parameters)}):", *(f"assume({a})" for a in assumptions), f"assert {condition}"]
    return read_lemmas("@lemma\n" + "\n    ".join(lines) + "\n", Path())


def claim(text: str) -> Lemmas:
    """A lemma named `claim`, whose parameters are the free names, all real, in the order of the alphabet."""
    if "#" in text:
        raise BadInput("a claim cannot hold a comment")
    reader = Reader(" ".join(text.split()))
    match reader.statements:
        case [ast.Expr(value=node)]:
            names = sorted({part.id for part in ast.walk(node) if isinstance(part, ast.Name)}.difference(RESERVED))
            names = [name for name in names if name not in _called(node)]
            try:
                free = reader.condition(node, {name: Term(Formula(name), Sort.Real) for name in names}).variables
            except RecursionError:
                raise LimitExceeded("the claim is nested too deeply") from None
            return _stating(reader.text_of(node), list(free), [])
    raise BadInput(f"a claim is one condition, such as 'relu(x) >= x', and {shown(text)} is not")


def _called(node: ast.expr) -> set[str]:
    return {part.func.id for part in ast.walk(node) if isinstance(part, ast.Call) and isinstance(part.func, ast.Name)}


def lemmas_of(source: Any) -> Lemmas:
    """A string is a text if it has a def, a file's name if it compares nothing or exists, and else a claim."""
    if "sympy" in sys.modules and isinstance(source, sys.modules["sympy"].Basic):
        from exactgen.formats.relations import relation_as_text

        return _stating(*relation_as_text(source))
    if isinstance(source, bool):
        raise BadInput(f"Python has already made this {source}: give the claim as a string, or use sympy.Eq for ==")
    if not isinstance(source, str | os.PathLike):
        raise BadInput(f"expected a lemma file, a text or a SymPy relation, and found {shown(source)}")
    if isinstance(source, str) and any(line.lstrip().startswith("def ") for line in source.splitlines()):
        text = source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        return read_lemmas(textwrap.dedent(text), Path())
    is_claim = isinstance(source, str) and not set(source).isdisjoint("<=>") and not os.path.isfile(source)
    return claim(str(source)) if is_claim else lemma_file(source)
