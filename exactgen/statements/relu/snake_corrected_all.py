"""The distance of the repaired snake map, for all n, s and weights."""

from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.lemmas import PROOF
from exactgen.statements.relu._sweeps import SAWTOOTH, Sweeps, conclude_swept

DEFINITIONS = """
def w(j: Int): ...

@given
def positive(j: Int):
    assert w(j) > 0

def a(j: Nat):
    return 1 / w(0) if j == 0 else 1 / w(j) - 1 / w(j - 1)

def b(n: Nat, j: Nat):
    return sum(w(k) / n for k in range(j))

def ramps(m: Nat, n: Nat, x):
    return sum(a(j) * relu(x - b(n, j)) for j in range(m))

def zigzag(m: Nat, y):
    return sum((1 if j == 0 else 2 if j % 2 == 0 else -2) * relu(y - j) for j in range(m))

def X(n: Nat, x):
    return zigzag(n, n * ramps(n*n, n*n, x))

def strips(n: Nat, s: Nat, r: Nat):
    return 2**s + 1 if r == n - 1 else 2**s

def height(s: Nat, last, z):
    return sawtooth(s, z / 2**s) + relu(z - 2**s) - relu(z - last)

def passed(n: Nat, m: Nat, x):
    return (x - b(n, m)) / (b(n, m + 1) - b(n, m))

def term(n: Nat, s: Nat, j: Nat, r: Nat, x):
    return height(s, strips(n, s, r), strips(n, s, r) * passed(n*n, j*n + r, x))

def Y(n: Nat, s: Nat, x):
    return sum(sum(term(n, s, j, r, x) for r in range(n)) for j in range(n)) / n

def mass(n: Nat, s: Nat, j: Nat, r: Nat, k: Nat):
    return w(j*n + r) / (n*n) / strips(n, s, r)
"""

# The snake's cell number j·n + r has the weight w(j·n + r). It is cell r of row j: from the left if j is even, and else
# from the right. A box is strip k of that cell, counted the same way, and is at most 1/(n·2^s) wide.
SWEEPS = Sweeps(
    SAWTOOTH + DEFINITIONS,
    family="n s",
    admitted="s >= 1 and b(n*n, n*n) == 1",
    box="j r k",
    listed="j < n and r < n and k < strips(n, s, r)",
    crossing="k <= strips(n, s, r) * (n * (X(n, time) if j % 2 == 0 else 1 - X(n, time)) - r) <= k + 1 "
    "and Y(n, s, time) == (j + v) / n",
)


def wording(case: Case) -> None:
    conclude_swept(case, SWEEPS, "W ≤ 1/(n·2^s)")


STATEMENT = Statement(
    title="Section 5, the corrected snake map for all parameters",
    says="For all n, s ≥ 1 and positive real weights, the repaired snake map M has the accuracy of Theorem 5.1.",
    formula="W(M#U, p) ≤ 1/(n·2^s) < √2/(n·2^s)",
    scope="Built networks and the constant 1/3 are checked on instances: relu/snake-corrected.",
    verdict="proved",
    wording=wording,
    exhibits=PROOF,
)
