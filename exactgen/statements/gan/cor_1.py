"""Corollary 1: the rate with finitely many latent samples."""

from exactgen.statements.definition import Erratum, Statement

STATEMENT = Statement(
    title="Corollary 1",
    says="With only m samples of the noise, the rate of Theorem 2 gains one term.",
    formula="E d_H(g*#ρ, μ) ≤ Õ(n^(−β/(2β+d)) + m^(−(α+1)/(2(α+1)+d)))",
    verdict="not-checkable",
    reason="it is asymptotic; `exactgen rates` tests it by Monte Carlo, and gan/cor-1-exponents checks its algebra",
    errata=(
        Erratum(
            printed="The bound is stated for all n and m.",
            problem="The proof ends with a third term, which can dominate when m < n (gan/dropped-term), and it "
            "inherits the gap in Theorem 2. Appendix E also bounds the sampling error of g* as if g* did not depend on "
            "the m samples.",
            repair="Assume m ≥ n, repair Theorem 2, and bound that error by the supremum over generators, which the "
            "proof already controls.",
            impact="The proof has a gap. We know of no counterexample to the rate.",
            evidence="argued",
        ),
        Erratum(
            printed="Appendix E has KL·log(mLp) outside the square root in its bound on the supremum over generators.",
            problem="That term does not tend to 0, and the next display has it under the root, over m.",
            repair="Put it under the root.",
            impact="None.",
            evidence="argued",
            transcription=True,
        ),
    ),
)
