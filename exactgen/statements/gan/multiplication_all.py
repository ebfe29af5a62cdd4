"""The errors of the squaring and product maps, for every depth."""

from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.lemmas import PROOF, conclude_lemmas

LEMMAS = """
def tooth(m: Nat, x):
    return x if m == 0 else relu(tooth(m - 1, x)) / 2 - relu(tooth(m - 1, x) - 2 / 4**m)

def square(m: Nat, x):
    return x - sum(tooth(k + 1, x) for k in range(m))

def product(m: Nat, x, y):
    return square(m, abs(x + y) / 2) - square(m, abs(x - y) / 2)

@lemma
def square_is_close(m: Nat, x):
    assume(0 <= x <= 1)
    assert 0 <= square(m, x) - x**2 <= 1 / 4**(m + 1)

@lemma
def product_is_close(m: Nat, x, y):
    assume(-1 <= x <= 1 and -1 <= y <= 1)
    assert abs(product(m, x, y) - x*y) <= 1 / 4**(m + 1)

@lemma
def both_are_attained(m: Nat):
    x = 1 / 2**(m + 1)
    assert square(m, x) - x**2 == product(m, x, x) - x*x == 1 / 4**(m + 1)
"""


def wording(case: Case) -> None:
    conclude_lemmas(case, LEMMAS)


STATEMENT = Statement(
    title="Remark after Lemma 3, the errors for every depth",
    says="For every m, s_m(x) = x − t_1 − ... − t_m, with t_0 = x and t_k = ρ(t_(k−1))/2 − ρ(t_(k−1) − 2/4^k), "
    "squares on [0, 1], and ×_m = s_m(|x + y|/2) − s_m(|x − y|/2) multiplies on [−1, 1]².",
    formula="‖s_m − x²‖∞ = ‖×_m − xy‖∞ = 2^(−2m−2)",
    scope="Built networks are checked on instances: gan/multiplication.",
    verdict="proved",
    wording=wording,
    exhibits=PROOF,
)
