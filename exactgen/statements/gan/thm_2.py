"""Theorem 2: the rate of the GAN estimator."""

from exactgen.statements.definition import Erratum, Statement

STATEMENT = Statement(
    title="Theorem 2",
    says="With networks of the stated sizes, the optimal GAN's expected Hölder IPM to μ falls as a power of n.",
    formula="E d_H(g*#ρ, μ) = Õ(n^(−β/(2β+d))·log² n)",
    verdict="not-checkable",
    reason="It is asymptotic; `exactgen rates` tests it by Monte Carlo.",
    errata=(
        Erratum(
            printed="The proof uses Lemma 4 and Theorem 1.",
            problem="Both are false as printed. With Lemma 4 repaired, ε₁ is multiplied by the critics' Lipschitz "
            "constant, bounded only by exp(O(log² n)).",
            repair="Assume a smooth map. Then divide ε₁ by that constant; or bound it and prove Lemma 6 again, which "
            "interpolation does for d = β = 1.",
            impact="A gap; no counterexample to the rate is known.",
            evidence="argued",
        ),
        Erratum(
            printed="The first infimum is at δ₁ = n^(−β/d).",
            problem="For d < 2β the derivative is 1 − 6√(c/n)/δ₁, so the infimum is of the larger order n^(−1/2)·log "
            "n.",
            repair="Take δ₁ = n^(−min(β/d, 1/2)), and allow a logarithm.",
            impact="None: that is below the final rate.",
            evidence="argued",
        ),
        Erratum(
            printed="The bound on √(K̄·L̄·log(nL̄p̄)/n) has one log(1/ε₂).",
            problem="K̄ and L̄ each carry one.",
            repair="The rate has log^(3/2), within the stated log².",
            impact="None.",
            evidence="argued",
        ),
    ),
)
