"""SymPy relations and terms in the language of lemmas. Their trees are walked: SymPy parses and prints nothing."""

from fractions import Fraction
from typing import Any

import sympy

from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.records import shown

_JOINTS = {"Add": " + ", "Mul": " * ", "And": " and ", "Or": " or "}
_TRUTHS = sympy.true, sympy.false
_CALLS = {"Abs": "abs", "Max": "max", "Min": "min", "floor": "floor"}
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}


def _name(symbol: Any) -> str:
    if not (symbol.name.isascii() and symbol.name.isidentifier()):
        raise BadInput(f"the symbol {shown(symbol.name)} needs a name in ASCII letters, digits and _")
    return str(symbol.name)


def _float(value: Any) -> str:
    """Only one that is its own decimal: 0.1 may mean a tenth, or the binary number that stands for it."""
    exact = sympy.Rational(value)
    if not 1e-300 < abs(value) < 1e300 or Fraction(repr(float(value))) != Fraction(exact.p, exact.q):
        raise BadInput(f"the float {value} is not exact: write it with sympy.Rational, as in Rational(1, 10)")
    return _text(exact)


def _text(node: Any) -> str:
    """In brackets, unless it needs none anywhere."""
    kind = type(node).__name__ if getattr(sympy, type(node).__name__, None) is type(node) or node in _TRUTHS else ""
    if node.is_Symbol:
        return _name(node)
    if node.is_Rational:
        return str(node.p) if node.q == 1 and node.p >= 0 else f"({node.p}{f'/{node.q}' * (node.q > 1)})"
    if node.is_Float:
        return _float(node) if node else "0"
    if kind in ("BooleanTrue", "BooleanFalse"):
        return "(0 == 0)" if node else "(0 == 1)"
    if kind == "Piecewise":
        *cases, (text, last) = ((_text(value), test) for value, test in node.args)
        for value, test in reversed(cases if last is sympy.true else [*cases, (text, last)]):
            text, last = f"({value} if {_text(test)} else {text if last is sympy.true else '1/0'})", sympy.true
        return text
    if kind == "Sum" and len(node.limits[-1]) == 3:
        *inner, (index, first, last) = node.limits
        summand = sympy.Sum(node.function, *inner) if inner else node.function
        if not (last - first + 1).is_nonnegative or index in first.free_symbols | last.free_symbols:
            raise BadInput("a Sum needs limits that are known to run upward: give its symbols nonnegative=True")
        with sympy.evaluate(False):
            shifted = summand.xreplace({index: sympy.Add(index, first)}) if first else summand
        return f"sum({_text(shifted)} for {_name(index)} in range({_text(last - first + 1)}))"
    parts = [_text(part) for part in node.args] if kind != "Sum" else []
    if node.is_Relational:
        return f"({parts[0]} {node.rel_op} {parts[1]})"
    if kind in _JOINTS:
        return f"({_JOINTS[kind].join(parts)})"
    if kind in _CALLS:
        return f"{_CALLS[kind]}({', '.join(parts)})"
    forms = {"Pow": "({0} ** {1})", "Mod": "({0} % {1})", "ceiling": "(-floor(-{0}))", "Not": "(not {0})"}
    forms |= {"Implies": "(not {0} or {1})", "ITE": "({0} and {1} or not {0} and {2})"}
    if kind not in forms:
        raise BadInput(f"an exact term cannot hold SymPy's {type(node).__name__}")
    return forms[kind].format(*parts)


def _check_names(expression: Any) -> None:
    everywhere = expression.atoms(sympy.Symbol)
    if len({symbol.name for symbol in everywhere}) < len(everywhere):
        raise BadInput("two different symbols have the same name")


def terms_as_text(source: Any) -> str:
    """One term, or those of a tuple or a vector, with commas between them."""
    if isinstance(source, sympy.MatrixBase) and min(source.shape) != 1:
        raise BadInput("give the outputs as one row or one column")
    terms = sympy.Tuple(*source) if isinstance(source, sympy.MatrixBase | sympy.Tuple) else sympy.Tuple(source)
    _check_names(terms)
    return ", ".join(map(_text, terms))


def _assumptions(symbol: Any) -> list[str]:
    """What is declared of a symbol that is real must follow from these and its sort."""
    if symbol.is_real is False or symbol.is_commutative is False:
        raise BadInput(f"the symbol {shown(symbol.name)} is not real")
    try:
        symbol = sympy.Symbol(symbol.name, **symbol.assumptions0 | {"real": True})
    except ValueError:  # SymPy finds that inconsistent
        raise BadInput(f"the symbol {shown(symbol.name)} is not real") from None
    # A proof covers all reals and a counterexample is rational, so "rational" and "algebraic" need no assumption.
    words = "real", "integer", "rational", "algebraic", "even", "odd", "zero", *_SIGNS
    kept = sympy.Symbol(symbol.name, **{word: True for word in words if symbol.assumptions0.get(word)}).assumptions0
    if lost := sorted((not holds, word) for word, holds in symbol.assumptions0.items() if kept.get(word) != holds):
        raise BadInput(f"a lemma cannot assume that {shown(symbol.name)} is {'not ' * lost[0][0]}{lost[0][1]}")
    sign = next((relation for word, relation in _SIGNS.items() if getattr(symbol, f"is_{word}")), None)
    found = {f"{sign} 0": sign, "== 0": symbol.is_zero, "% 2 == 0": symbol.is_even, "% 2 == 1": symbol.is_odd}
    return [f"{_name(symbol)} {words}" for words, applies in found.items() if applies]


def relation_as_text(relation: Any) -> tuple[str, list[str], list[str]]:
    """The condition, the parameters and the assumptions. A symbol is real unless it is known to be an integer."""
    if relation in _TRUTHS:
        raise BadInput(f"SymPy has already made this {relation}: build it with evaluate=False, or give a string")
    if not isinstance(relation, sympy.logic.boolalg.Boolean) or relation.is_Symbol:
        raise BadInput("expected a relation, such as sympy.Eq(a, b) or a <= b")
    _check_names(relation)
    symbols = sorted(relation.free_symbols, key=_name)
    sorts = [(": Nat" if symbol.is_nonnegative else ": Int") * bool(symbol.is_integer) for symbol in symbols]
    try:
        text = _text(relation)[1:-1]
    except RecursionError:
        raise LimitExceeded("the relation is nested too deeply") from None
    parameters = [_name(symbol) + sort for symbol, sort in zip(symbols, sorts, strict=True)]
    return text, parameters, [assumption for symbol in symbols for assumption in _assumptions(symbol)]
