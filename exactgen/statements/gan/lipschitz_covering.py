"""Section 3.2: the covering number of the Hölder class, wherever the printed bound follows from a Lipschitz constant.

Lengths and values are in units of δ/(d + 1). docs/kernel/statements.md counts the centres.
"""

from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.lemmas import PROOF, conclude_lemmas

LEMMAS = """
# Real numbers name the points of space. 0 is the cube's least corner, and moved(p, axis, t) is p + t·e_axis.
def moved(p, axis: Nat, t): ...

def coordinate(x, axis: Nat): ...

def f(p): ...

@given
def in_the_cube(x, axis: Nat):
    assert coordinate(x, axis) >= 0

@given
def starts_at_zero():
    assert f(0) == 0

@given
def lipschitz(p, axis: Nat, t):
    assert abs(f(moved(p, axis, t)) - f(p)) <= abs(t)

def cell(x, axis: Nat):
    return relu(floor(coordinate(x, axis)))

def walk(k: Nat, p, axis: Nat):
    return p if k == 0 else moved(walk(k - 1, p, axis), axis, 1)

# In d dimensions, node(d, x) is the least corner of the cell of x, and onward(d, x, node(d, x)) is x again.
def node(d: Nat, x):
    return 0 if d == 0 else walk(cell(x, d - 1), node(d - 1, x), d - 1)

def onward(d: Nat, x, p):
    return p if d == 0 else moved(onward(d - 1, x, p), d - 1, coordinate(x, d - 1) - cell(x, d - 1))

# A centre depends on f only through one of three steps for each node and axis.
def rise(p, axis: Nat): ...

def step(p, axis: Nat):
    return 1 if rise(p, axis) > 0 else -1 if rise(p, axis) < 0 else 0

def climb(k: Nat, p, axis: Nat):
    return sum(step(walk(i, p, axis), axis) for i in range(k))

def centre(d: Nat, x):
    return sum(climb(cell(x, axis), node(axis, x), axis) for axis in range(d))

@lemma
def covered(d: Nat, x):
    assert abs(f(onward(d, x, node(d, x))) - centre(d, x)) <= d + 1
"""


def wording(case: Case) -> None:
    is_covered = conclude_lemmas(case, LEMMAS, free=("rise",))
    case.conclude("by counting the centres, log N ≤ d·log 3·(4B(d + 1)/δ)^d", is_covered)


STATEMENT = Statement(
    title="Section 3.2, covering H^β for β = 1 or d ≤ 2",
    says="For all d, B and δ, few step functions cover the functions on [−B, B]^d that vanish at a corner and are "
    "1-Lipschitz along each axis. These include H^β for β ≥ 1, once Assumption 2 is repaired. That gives the printed "
    "order (1/δ)^max(d/β, 2) if β = 1 or d ≤ 2.",
    formula="log N(δ, H^β, ‖·‖∞) ≤ d·log 3·(4B(d + 1)/δ)^d",
    scope="The kernel checks the cover; its centres are counted by an argument. For β > 1 and d > 2 the printed order "
    "is lower, and is not checked.",
    verdict="proved",
    wording=wording,
    exhibits=PROOF,
)
