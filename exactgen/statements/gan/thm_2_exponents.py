"""The balance of exponents at the end of the proof of Theorem 2."""

from exactgen.kernel.terms.formula import Formula
from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.gan._exponents import BETA, RATE, D, always_below, always_equal, sampling_error


def wording(case: Case) -> None:
    always_equal(case, "ε = n^(−r) makes √(ε^(−d/β)/n) = n^(−r)", sampling_error(RATE, BETA), RATE)
    always_below(case, "1/n is smaller: r < 1", RATE, 1)
    always_below(case, "n^(−β/d) is smaller: r < β/d", RATE, BETA / D)
    # For any other ε = n^(−e), r is an average of the two exponents, so one of them is at most r.
    e, weight = Formula("e"), D / (2 * BETA + D)
    always_equal(case, "no ε does better", weight * e + (1 - weight) * sampling_error(e, BETA), RATE)
    always_below(case, "the weight of that average is above 0", 0, weight)
    always_below(case, "the weight of that average is below 1", weight, 1)


STATEMENT = Statement(
    title="Theorem 2, the exponents",
    says="For all β and d, ε = n^(−r) with r = β/(2β + d) balances the terms of the proof's last bound, and no other "
    "power does better.",
    formula="min over ε = n^(−e) of max(ε, 1/n, n^(−β/d), √(ε^(−d/β)/n)) = n^(−r)",
    scope="Algebra only: no proof of the theorem.",
    verdict="proved",
    wording=wording,
)
