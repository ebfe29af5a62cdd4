"""The distance in Theorem 4.3, for all n, s and weights."""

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

def Y(n: Nat, s: Nat, x):
    return ramps(n, n, sawtooth(s, x))

def mass(n: Nat, s: Nat, k: Nat, j: Nat):
    return w(j) / (n * 2**s)
"""

# A box is the part of row j in strip k, which is 1/2^s wide. The curve is x ↦ (x, Y(x)).
SWEEPS = Sweeps(
    SAWTOOTH + DEFINITIONS,
    family="n s",
    admitted="b(n, n) == 1",
    box="k j",
    listed="k < 2**s and j < n",
    crossing="k / 2**s <= time <= (k + 1) / 2**s and Y(n, s, time) == (j + v) / n",
)


def wording(case: Case) -> None:
    conclude_swept(case, SWEEPS, "W ≤ 1/2^s")


STATEMENT = Statement(
    title="Theorem 4.3, the distance for all parameters",
    says="For all n, s and positive real weights that depend on y alone, the map of section 7.1 is within the printed "
    "distance.",
    formula="W(M#U, p) ≤ 1/2^s < 2√2/2^s for M(x) = (x, f(g_s(x))), with the f of Theorem 3.3",
    scope="Built networks are checked on instances: relu/thm-4.3.",
    verdict="proved",
    wording=wording,
    exhibits=PROOF,
)
