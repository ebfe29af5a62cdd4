"""The distance in Theorem 4.4, for all n, s and weights."""

from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.lemmas import PROOF
from exactgen.statements.relu._sweeps import SAWTOOTH, Sweeps, conclude_swept

DEFINITIONS = """
def w(i: Int, j: Int): ...

@given
def positive(i: Int, j: Int):
    assert w(i, j) > 0

def marginal(n: Nat, i: Nat):
    return sum(w(i, j) for j in range(n)) / n

def weight(n: Nat, c: Nat, j: Nat):
    # Histogram number n is the marginal of x, and number c < n is the law of y in column c.
    return marginal(n, j) if c == n else w(c, j) / marginal(n, c)

def a(n: Nat, c: Nat, j: Nat):
    return 1 / weight(n, c, 0) if j == 0 else 1 / weight(n, c, j) - 1 / weight(n, c, j - 1)

def b(n: Nat, c: Nat, j: Nat):
    return sum(weight(n, c, k) / n for k in range(j))

def ramps(m: Nat, n: Nat, c: Nat, x):
    return sum(a(n, c, j) * relu(x - b(n, c, j)) for j in range(m))

def X(n: Nat, x):
    return ramps(n, n, n, x)

def Y(n: Nat, s: Nat, x):
    return sum(ramps(n, n, i, sawtooth(s, n * X(n, x) - i)) for i in range(n))

def mass(n: Nat, s: Nat, i: Nat, k: Nat, j: Nat):
    return w(i, j) / (n**2 * 2**s)
"""

# A box is the part of row j in strip k of column i, which is 1/(n·2^s) wide. The curve is (X, Y).
SWEEPS = Sweeps(
    SAWTOOTH + DEFINITIONS,
    family="n s",
    admitted="s >= 1 and b(n, n, n) == 1",
    box="i k j",
    listed="i < n and k < 2**s and j < n",
    crossing="k <= 2**s * (n * X(n, time) - i) <= k + 1 and Y(n, s, time) == (j + v) / n",
)


def wording(case: Case) -> None:
    conclude_swept(case, SWEEPS, "W ≤ 1/(n·2^s)")


STATEMENT = Statement(
    title="Theorem 4.4, the distance for all parameters",
    says="For all n, s ≥ 1 and positive real weights, the map of section 7.2, with the weights of "
    "relu/conditional-weights-corrected, is within the printed distance.",
    formula="W(M#U, p) ≤ 1/(n·2^s) < 2√2/(n·2^s) for M(x) = (f_marg(x), Σᵢ fᵢ(g_s(n·f_marg(x) − i)))",
    scope="Built networks are checked on instances: relu/thm-4.4.",
    verdict="proved",
    wording=wording,
    exhibits=PROOF,
)
