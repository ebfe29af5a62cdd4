"""Theorem 3.3, for every histogram."""

from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.lemmas import PROOF
from exactgen.statements.relu._sweeps import Sweeps, conclude_swept

DEFINITIONS = """
def t(j: Int): ...

def w(j: Int): ...

@given
def histogram(j: Int):
    assert t(j) < t(j + 1) and w(j) > 0

def mass(n: Nat, j: Nat):
    return (t(j + 1) - t(j)) * w(j)

def a(i: Nat):
    return 1 / w(0) if i == 0 else 1 / w(i) - 1 / w(i - 1)

def b(i: Nat):
    return sum((t(j + 1) - t(j)) * w(j) for j in range(i))

def f(n: Nat, x):
    return sum(a(i) * relu(x - b(i)) for i in range(n))
"""

# Box j is the cell [t(j), t(j + 1)]. There is no other coordinate, so the distance is 0.
SWEEPS = Sweeps(
    DEFINITIONS,
    family="n",
    admitted="t(0) == 0 and t(n) == 1 and b(n) == 1",
    box="j",
    listed="j < n",
    crossing="f(n, time) == t(j) + (t(j + 1) - t(j)) * v",
)


def wording(case: Case) -> None:
    conclude_swept(case, SWEEPS, "f#U = p")


STATEMENT = Statement(
    title="Theorem 3.3, for all histograms",
    says="For every n, and all real breakpoints and positive weights of a histogram p on [0, 1], the map f has the "
    "law p.",
    formula="f#U = p for f(x) = Σ aᵢ·ρ(x − bᵢ), aᵢ = 1/wᵢ − 1/wᵢ₋₁, bᵢ = Σ_(j<i) (tⱼ₊₁ − tⱼ)·wⱼ",
    scope="Built networks are checked on instances: relu/thm-3.3.",
    verdict="proved",
    wording=wording,
    exhibits=PROOF,
)
