"""The distance in Theorem 5.1, for all d, n, s and weights."""

from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.lemmas import PROOF
from exactgen.statements.relu._sweeps import SAWTOOTH, Sweeps, conclude_swept

DEFINITIONS = """
# The cells form a tree: the root is 0, and child i of node p is p*n + 1 + i. The target has the mass w(p, i) under it.
def w(p: Int, j: Int): ...

@given
def positive(p: Int, j: Int):
    assert w(p, j) > 0

def weight(n: Nat, p: Nat, j: Nat):
    return n * w(p, j) / sum(w(p, k) for k in range(n))

def a(n: Nat, c: Nat, j: Nat):
    return 1 / weight(n, c, 0) if j == 0 else 1 / weight(n, c, j) - 1 / weight(n, c, j - 1)

def b(n: Nat, c: Nat, j: Nat):
    return sum(weight(n, c, k) / n for k in range(j))

def ramps(m: Nat, n: Nat, c: Nat, x):
    return sum(a(n, c, j) * relu(x - b(n, c, j)) for j in range(m))

# The output number e, from 0, is coordinate(e, n, s, 0, time).
def coordinate(e: Nat, n: Nat, s: Nat, p: Nat, z):
    return ramps(n, n, p, z) if e == 0 else sum(
        coordinate(e - 1, n, s, p*n + 1 + i, sawtooth(s, n * ramps(n, n, p, z) - i)) for i in range(n)
    )

# Box c has a digit for each axis, which names its cell, and a strip for each but axis 0. Axis 0 is the last output.
# What is proved holds for any two functions here, and so for two that list all the boxes.
def digits(c: Int, r: Int): ...

def strips(c: Int, r: Int): ...

def digit(n: Nat, c: Nat, r: Nat):
    return relu(min(floor(digits(c, r)), n - 1))

def strip(s: Nat, c: Nat, r: Nat):
    return relu(min(floor(strips(c, r)), 2**s - 1))

def strips_passed(n: Nat, s: Nat, c: Nat, e: Nat, x):
    return 2**s * (n * x - digit(n, c, e)) - strip(s, c, e)

def below(r: Nat, n: Nat, s: Nat, c: Nat, p: Nat):
    return weight(n, p, digit(n, c, r)) / n if r == 0 else (
        weight(n, p, digit(n, c, r)) / n * (1 / 2**s) * below(r - 1, n, s, c, p*n + 1 + digit(n, c, r))
    )

def mass(n: Nat, s: Nat, last: Nat, c: Nat):
    return below(last, n, s, c, 0)
"""

# `last` is d − 1. A box is 1/(n·2^s) wide on each of the other d − 1 axes.
SWEEPS = Sweeps(
    SAWTOOTH + DEFINITIONS,
    family="n s last",
    admitted="n >= 1 and s >= 1",
    box="c",
    listed="c >= 0",
    crossing="n * coordinate(last, n, s, 0, time) == digit(n, c, 0) + v and "
    "(not 1 <= axis <= last or 0 <= strips_passed(n, s, c, axis, coordinate(last - axis, n, s, 0, time)) <= 1)",
    distinct="axis <= last and "
    "(digit(n, c, axis) != digit(n, c2, axis) or axis >= 1 and strip(s, c, axis) != strip(s, c2, axis))",
)


def wording(case: Case) -> None:
    conclude_swept(case, SWEEPS, "W ≤ √(d − 1)/(n·2^s)")


STATEMENT = Statement(
    title="Theorem 5.1, the distance for all parameters",
    says="For all d, n, s ≥ 1 and positive real weights, a map M of ours is within the printed distance. It draws one "
    "coordinate at a time, and folds its place in its cell into the noise for the next.",
    formula="W(M#U, p) ≤ √(d − 1)/(n·2^s) < √d/(n·2^s)",
    scope="Built networks are checked on instances: relu/thm-5.1.",
    verdict="proved",
    wording=wording,
    exhibits=PROOF,
)
