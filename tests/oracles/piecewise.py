"""Random piecewise-linear statements, as trees, and cvc5's verdict on them.

A tree is a Fraction, a name, or a tuple of an operation and trees.
"""

import operator
import random
from fractions import Fraction
from itertools import combinations, product
from typing import NamedTuple

import cvc5

HAIR = Fraction(1, 10**30)
VALUES = {"+": operator.add, "-": operator.sub, "*": operator.mul, "min": min, "max": max, "abs": abs}
VALUES["relu"] = lambda value: max(value, 0)
SMT_LIB = """(set-logic QF_LRA)
(define-fun max ((a Real) (b Real)) Real (ite (< a b) b a))
(define-fun min ((a Real) (b Real)) Real (ite (< a b) a b))
(define-fun relu ((a Real)) Real (ite (< a 0.0) 0.0 a))
(define-fun size ((a Real)) Real (ite (< a 0.0) (- a) a))
"""


class Statement(NamedTuple):
    names: str
    assumption: tuple
    conclusion: tuple
    is_true: bool = False  # by cvc5
    is_close: bool = False  # it is 10^-30 away from one of the other verdict

    def text(self):
        body = f"assume({python(self.assumption)})\n    assert {python(self.conclusion)}"
        return f"@lemma\ndef claim({', '.join(self.names)}):\n    {body}\n"

    def can_fail(self, point=None):
        """Anywhere, or at this point."""
        script = SMT_LIB + "".join(f"(declare-const {name} Real)" for name in self.names)
        facts = [self.assumption, ("not", self.conclusion), *(("==", *pair) for pair in (point or {}).items())]
        solver = cvc5.Solver(cvc5.TermManager())
        parser = cvc5.InputParser(solver)
        script += "".join(f"(assert {smt_lib(fact)})" for fact in facts)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "statement")
        while not (command := parser.nextCommand()).isNull():
            assert "error" not in command.invoke(solver, parser.getSymbolManager())
        answer = solver.checkSat()
        assert not answer.isUnknown()
        return answer.isSat()


def python(tree):
    if not isinstance(tree, tuple):
        return tree if isinstance(tree, str) else f"({tree})"
    head, parts = tree[0], list(map(python, tree[1:]))
    if head in ("relu", "abs", "min", "max", "not"):
        return f"({head}({', '.join(parts)}))"
    return f"({parts[1]} if {parts[0]} else {parts[2]})" if head == "ite" else f"({f' {head} '.join(parts)})"


def smt_lib(tree):
    if isinstance(tree, tuple):
        head = {"==": "=", "!=": "distinct", "abs": "size"}.get(tree[0], tree[0])
        return f"({head} {' '.join(map(smt_lib, tree[1:]))})"
    if isinstance(tree, str):
        return tree
    return f"(- {smt_lib(-tree)})" if tree < 0 else f"(/ {tree.numerator}.0 {tree.denominator}.0)"


def value(tree, point):
    if isinstance(tree, tuple):
        return VALUES[tree[0]](*(value(part, point) for part in tree[1:]))
    return point[tree] if isinstance(tree, str) else tree


def _pieces(tree, names, walls):
    """Every affine function that the term may be. Where it can bend is added to `walls`."""
    if not isinstance(tree, tuple):
        return {(*(Fraction(tree == name) for name in names), Fraction(0) if isinstance(tree, str) else tree)}
    if tree[0] in ("relu", "abs"):
        return _pieces(
            ("max", tree[1], Fraction(0) if tree[0] == "relu" else ("*", -Fraction(1), tree[1])), names, walls
        )
    ones, others = (_pieces(part, names, walls) for part in tree[1:])
    if tree[0] in ("min", "max"):
        walls |= {tuple(map(operator.sub, a, b)) for a, b in product(ones, others)}
        return ones | others
    if tree[0] == "*":
        return {tuple(tree[1] * entry for entry in piece) for piece in others}
    return {tuple(map(VALUES[tree[0]], a, b)) for a, b in product(ones, others)}


def _corner(walls):
    rows = [list(wall) for wall in walls]
    for i in range(len(rows)):
        rows[i:] = sorted(rows[i:], key=lambda row: not row[i])
        if not (pivot := rows[i])[i]:
            return None
        rows = [
            row if row is pivot else [a - b * row[i] / pivot[i] for a, b in zip(row, pivot, strict=True)]
            for row in rows
        ]
    return [-row[-1] / row[i] for i, row in enumerate(rows)]


def greatest(tree, names):
    """On the cube from −2 to 2, where it is taken at a corner of some walls. None if there are too many."""
    walls = {(*(Fraction(name == other) for other in names), Fraction(end)) for name in names for end in (-2, 2)}
    _pieces(tree, names, walls)
    if len(walls) ** len(names) > 2500:
        return None
    corners = {tuple(corner) for corner in map(_corner, combinations(walls, len(names))) if corner}
    return max(value(tree, dict(zip(names, at, strict=True))) for at in corners if max(map(abs, at)) <= 2)


def _number(chance):
    return Fraction(chance.choice([-1, 1]) * chance.randint(1, 9), chance.choice([1, 1, 2, 3, 7]))


def _term(chance, names, size):
    if size == 0:
        parts = [("*", _number(chance), name) for name in chance.sample(names, chance.randint(1, len(names)))]
        total = _number(chance)
        for part in parts:
            total = ("+", total, part)
        return total
    head, left = chance.choice(["relu", "relu", "abs", "min", "max", "+", "-"]), chance.randrange(size)
    if head in ("relu", "abs"):
        return ("+", ("*", _number(chance), (head, _term(chance, names, size - 1))), _term(chance, names, 0))
    return head, _term(chance, names, left), _term(chance, names, size - 1 - left)


def _condition(chance, names, depth):
    if depth == 0:
        sides = [_term(chance, names, chance.randrange(3)) for _ in range(2)]
        if chance.random() < 0.3:
            sides[0] = ("ite", _condition(chance, names, 0), sides[0], _term(chance, names, 1))
        return chance.choice(["<", "<=", ">", ">=", "<", "<=", "==", "!="]), *sides
    head = chance.choice(["and", "or", "or", "not"])
    return head, *(_condition(chance, names, chance.randrange(depth)) for _ in range(1 if head == "not" else 2))


def _rewritten(chance, tree):
    """The same function, in a form that needs cases to tell."""
    if not isinstance(tree, tuple):
        return tree
    head, *parts = tree[0], *(_rewritten(chance, part) for part in tree[1:])
    if head in ("min", "max"):
        return chance.choice(
            [("ite", ("<" if head == "min" else ">=", *parts), *parts), (head, parts[0], (head, *parts))]
        )
    if head == "relu":
        gap = abs(_number(chance))
        return ("+", ("relu", ("-", parts[0], gap)), ("max", ("min", parts[0], gap), Fraction(0)))
    return ("max", parts[0], ("relu", ("*", -Fraction(1), parts[0]))) if head == "abs" else (head, *parts)


def _candidate(chance, wanted):
    names, kind = "xyz"[: chance.randint(1, 3)], chance.randrange(3)
    cube = ("and", *((sign, name, Fraction(end)) for name in names for sign, end in ((">=", -2), ("<=", 2))))
    term, is_close = _term(chance, names, chance.randint(1, 5)), chance.random() < 0.5
    error = HAIR if is_close else Fraction(1, chance.randint(1, 50))
    if kind == 0 and (top := greatest(term, names)) is not None:
        true = [("<", term, top + error), ("<=", term, top)]
        claim = chance.choice(true if wanted else [("<=", term, top - error)] * 3 + [("<", term, top)])
        return Statement(names, cube, claim, is_close=is_close and claim[2] != top)
    if kind == 1:
        spike = ("relu", ("-", error, ("abs", _term(chance, names, 0))))  # as narrow as it is low
        other = _rewritten(chance, term) if wanted else ("+", _rewritten(chance, term), spike)
        everywhere = ("<", Fraction(0), Fraction(1))
        return Statement(
            names, chance.choice([cube, everywhere]), ("==", term, other), is_close=is_close and not wanted
        )
    return Statement(names, _condition(chance, names, 2), _condition(chance, names, 2))


def statement(number):
    """True if the number is even, and false if it is odd."""
    chance, wanted = random.Random(number), number % 2 == 0
    while (found := _candidate(chance, wanted)).can_fail() == wanted:
        pass
    return found._replace(is_true=wanted)
