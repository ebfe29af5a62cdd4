"""Theorem 2's exponent against the minimax rate that Section 5 cites."""

from exactgen.kernel.arithmetic.numbers import HALF
from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.gan._exponents import ALPHA, BETA, RATE, D, always_below


def wording(case: Case) -> None:
    always_below(case, "r < 1/2", RATE, HALF)
    always_below(case, "r < (α + β)/(2α + d)", RATE, (ALPHA + BETA) / (2 * ALPHA + D))
    always_below(case, "r < β/d", RATE, BETA / D)


STATEMENT = Statement(
    title="Section 5, the minimax comparison",
    says="For all α, β and d, Theorem 2's rate is strictly slower than the cited minimax rate, and than the empirical "
    "measure's n^(−β/d) + n^(−1/2). So it is consistent with the lower bound.",
    formula="β/(2β + d) < min(1/2, (α + β)/(2α + d), β/d)",
    scope="The cited lower bound is not checked.",
    verdict="proved",
    wording=wording,
)
