"""The term that Appendix E ends with, and that Corollary 1 leaves out."""

from exactgen.kernel.arithmetic.numbers import Q, least
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Statement
from exactgen.statements.gan._exponents import (
    BETA,
    DROPPED,
    INSTANCE,
    LATENT_RATE,
    RATE,
    SMOOTHNESS,
    D,
    K,
    always_below,
    always_equal,
    at_instance,
)


def printed(case: Case, alpha: Q, beta: Q, d: int, k: Q) -> None:
    dropped, in_n, in_m = at_instance(case, alpha, beta, d, k, DROPPED, RATE, LATENT_RATE * K)
    case.conclude("the dropped term decays at least as fast as the bound", dropped >= least(in_n, in_m))


def corrected(case: Case) -> None:
    factor, crossing = D / (2 * (2 * SMOOTHNESS + D)), (2 * SMOOTHNESS + D) / (2 * BETA + D)
    always_equal(case, "it is at most n^(−r) just when k ≥ 1", DROPPED - RATE, (K - 1) / 2)
    always_equal(
        case,
        "it is at most m^(−q) just when k ≥ (2α + 2 + d)/(2β + d)",
        DROPPED - LATENT_RATE * K,
        factor * (K - crossing),
    )
    always_below(case, "the factor in that identity is positive", 0, factor)


STATEMENT = Statement(
    title="From Appendix E to Corollary 1",
    says="For m = n^k latent samples, the term √(n^(d/(2β+d))/m) is absorbed by the two terms of Corollary 1. The "
    "paper does not say so, but needs it to pass from the appendix to the corollary.",
    formula="√(n^(d/(2β+d))/m) ≤ max(n^(−r), m^(−q)), r = β/(2β + d), q = (α + 1)/(2(α + 1) + d)",
    verdict="refuted",
    wording=printed,
    parameters=INSTANCE,
    errata=(
        Erratum(
            printed="Corollary 1 omits the √(n^(d/(2β+d))/m) of Appendix E.",
            problem="For α = β = d = 1 and m = n^(5/6) that is n^(−1/4), and the other terms are n^(−1/3).",
            repair="Keep it, or assume m ≥ n^min(1, (2α+2+d)/(2β+d)).",
            impact="Corollary 1 is unproved, not refuted, for small m.",
        ),
    ),
)

CORRECTED = Statement(
    title="From Appendix E to Corollary 1, corrected",
    says="For all α, β and d, the term √(n^(d/(2β+d))/m) is absorbed exactly when m is large enough.",
    formula="√(n^(d/(2β+d))/m) ≤ max(n^(−r), m^(−q)) if and only if m ≥ n^min(1, (2α + 2 + d)/(2β + d))",
    verdict="proved",
    wording=corrected,
)
