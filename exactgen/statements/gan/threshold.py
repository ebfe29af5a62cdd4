"""How many latent samples are enough, after Corollary 1."""

from exactgen.kernel.arithmetic.numbers import Q, least
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Statement
from exactgen.statements.gan._exponents import (
    DROPPED,
    INSTANCE,
    LATENT_RATE,
    RATE,
    THRESHOLD,
    K,
    always_below,
    always_equal,
    at_instance,
)


def printed(case: Case, alpha: Q, beta: Q, d: int, k: Q) -> None:
    threshold, rate, *in_m = at_instance(case, alpha, beta, d, k, THRESHOLD, RATE, LATENT_RATE * K, DROPPED)
    case.assume("k ≥ θ", threshold <= k)
    case.conclude("every term in m decays at least as fast as n^(−r)", least(*in_m) >= rate)


def corrected(case: Case) -> None:
    always_equal(case, "m^(−q) ≤ n^(−r) just when k ≥ θ", LATENT_RATE * K - RATE, LATENT_RATE * (K - THRESHOLD))
    always_below(case, "q > 0", 0, LATENT_RATE)
    always_below(case, "1/m is smaller than m^(−q): q < 1", LATENT_RATE, 1)
    always_equal(case, "√(n^(d/(2β+d))/m) ≤ n^(−r) just when k ≥ 1", DROPPED - RATE, (K - 1) / 2)


STATEMENT = Statement(
    title="The threshold on m, after Corollary 1",
    says="With m ≥ n^(θ ∨ 1) latent samples, θ = r(2α + 2 + d)/(α + 1), the rate n^(−r) dominates the proof's bound.",
    scope="Our copy has ∨ 1 outside the exponent, most likely by a slip of its own: see gan/threshold-literal.",
    formula="m ≥ n^max(θ, 1) makes 1/m, m^(−q) and √(n^(d/(2β+d))/m) at most n^(−r)",
    verdict="proved",
    wording=corrected,
)

LITERAL = Statement(
    title="The threshold on m, with ∨ 1 outside the exponent",
    says="With m = n^k latent samples and k ≥ θ = r(2α + 2 + d)/(α + 1), the rate n^(−r) dominates the proof's bound.",
    formula="m ≥ n^θ ∨ 1 makes m^(−q) and √(n^(d/(2β+d))/m) at most n^(−r)",
    verdict="refuted",
    wording=printed,
    parameters=INSTANCE,
    errata=(
        Erratum(
            printed="m ≥ n^θ ∨ 1 suffices.",
            problem="It does for the two terms of Corollary 1, but not for the third of its proof: the example of "
            "gan/dropped-term has m = n^θ.",
            repair="Read n^max(θ, 1), as gan/threshold does.",
            impact="None.",
            transcription=True,
        ),
    ),
)

CORRECTED = Statement(
    title="The threshold on m, in both directions",
    says="For all α, β and d, the terms in m of the proof's bound are all at most n^(−r) exactly from this m on.",
    formula="max(1/m, m^(−q), √(n^(d/(2β+d))/m)) ≤ n^(−r) if and only if m ≥ n^max(θ, 1)",
    verdict="proved",
    wording=corrected,
)
