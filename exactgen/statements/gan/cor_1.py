"""Corollary 1: the rate with finitely many latent samples."""

from exactgen.statements.definition import Erratum, Statement

STATEMENT = Statement(
    title="Corollary 1",
    says="With only m samples of the noise, the rate of Theorem 2 gains one term.",
    formula="E d_H(g*#ρ, μ) ≤ Õ(n^(−β/(2β+d)) + m^(−(α+1)/(2(α+1)+d)))",
    verdict="not-checkable",
    reason="It is asymptotic; `exactgen rates` tests it by Monte Carlo.",
    errata=(
        Erratum(
            printed="The bound, for all n and m.",
            problem="It drops a term (gan/dropped-term), rests on Theorem 2, and treats g* as independent of the m "
            "samples.",
            repair="Assume m ≥ n, repair Theorem 2, and take the supremum over generators.",
            impact="A gap; no counterexample to the rate is known.",
            evidence="argued",
        ),
        Erratum(
            printed="Appendix E has KL·log(mLp) outside a root.",
            problem="It does not tend to 0.",
            repair="Put it inside, as the next display does.",
            impact="None.",
            evidence="argued",
            transcription=True,
        ),
    ),
)
