"""The balance of exponents in m at the end of the proof of Corollary 1."""

from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.gan._exponents import (
    BETA,
    DROPPED,
    LATENT_RATE,
    RATE,
    SMOOTHNESS,
    D,
    K,
    always_below,
    always_equal,
    sampling_error,
)


def wording(case: Case) -> None:
    always_equal(
        case, "ε₁ = m^(−q) makes √(ε₁^(−d/(α+1))/m) = m^(−q)", sampling_error(LATENT_RATE, SMOOTHNESS), LATENT_RATE
    )
    always_below(case, "1/m is smaller: q < 1", LATENT_RATE, 1)
    always_equal(case, "ε₂ = n^(−r) leaves √(n^(d/(2β+d))/m)", (K - RATE * D / BETA) / 2, DROPPED)


STATEMENT = Statement(
    title="Corollary 1, the exponents",
    says="For all α, β and d, ε₁ = m^(−q) with q = (α + 1)/(2(α + 1) + d) balances the terms in m alone. One term in "
    "both n and m remains: see gan/dropped-term.",
    formula="ε₁ + 1/m + √((ε₁^(−d/(α+1)) + ε₂^(−d/β))/m) is of order m^(−q) + √(n^(d/(2β+d))/m)",
    scope="Algebra only: no proof of the corollary.",
    verdict="proved",
    wording=wording,
)
