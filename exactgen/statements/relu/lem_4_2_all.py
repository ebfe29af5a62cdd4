"""Lemma 4.2 as corrected, for every f and every s = r + 1."""

from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.lemmas import PROOF, conclude_lemmas
from exactgen.statements.relu._sweeps import SAWTOOTH

LEMMAS = """
def f(x): ...

@given
def starts_at_zero():
    assert f(0) == 0

def term(r: Nat, k: Nat, x):
    return f(g(2**r * x - k))

@lemma
def sum_of_teeth(r: Nat, x):
    assert f(sawtooth(r + 1, x)) == sum(term(r, k, x) for k in range(2**r))

@lemma
def zero_off_its_interval(r: Nat, k: Nat, x):
    assume(not k / 2**r < x < (k + 1) / 2**r)
    assert term(r, k, x) == 0

@lemma
def argument_on_its_interval(r: Nat, k: Nat, x):
    assume(k / 2**r < x < (k + 1) / 2**r)
    assert 0 < g(2**r * x - k) <= 1
"""


def wording(case: Case) -> None:
    conclude_lemmas(case, SAWTOOTH + LEMMAS)


STATEMENT = Statement(
    title="Lemma 4.2, corrected, for all f and s",
    says="For every s ≥ 1, every real x and every function f with f(0) = 0, continuous or not, f(g_s) is the sum of "
    "its teeth. Each is zero off its interval, and on it is a value of f on (0, 1]. The tent g is 0 outside [0, 1].",
    formula="f(g_s(x)) = Σₖ f(g(2^(s−1)·x − k)), and term k has support within (k/2^(s−1), (k+1)/2^(s−1))",
    verdict="proved",
    wording=wording,
    exhibits=PROOF,
)
