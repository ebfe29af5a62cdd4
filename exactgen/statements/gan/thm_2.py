"""Theorem 2: the rate of the GAN estimator."""

from exactgen.statements.definition import Erratum, Statement

STATEMENT = Statement(
    title="Theorem 2",
    says="With networks of the stated sizes, the optimal GAN's expected Hölder IPM to μ falls as a power of n.",
    formula="E d_H(g*#ρ, μ) = Õ(n^(−β/(2β+d))·log² n)",
    verdict="not-checkable",
    reason="it is asymptotic; `exactgen rates` tests it by Monte Carlo, and gan/thm-2-exponents checks its algebra",
    errata=(
        Erratum(
            printed="The proof combines the oracle inequality of Lemma 4 with the map of Theorem 1.",
            problem="Both are false as printed (gan/lem-4, gan/thm-1a). With Lemma 4 repaired, the generator's error "
            "ε₁ is multiplied by the discriminators' Lipschitz constant, which their class bounds only by "
            "exp(O(log² n)).",
            repair="Assume that a smooth transport map exists. Then either keep the discriminators' Lipschitz "
            "constant bounded and prove Lemma 6 under that constraint (interpolation does it for d = β = 1), or size "
            "the generator for the accuracy n^(−β/(2β+d)) over that constant.",
            impact="The proof has a gap. We know of no counterexample to the rate.",
            evidence="argued",
        ),
        Erratum(
            printed="The first infimum in the bound on the statistical error is attained at δ₁ = n^(−β/d).",
            problem="The entropy exponent is max(d/β, 2). For d < 2β it is 2, the derivative in δ₁ is 1 − 6√(c/n)/δ₁, "
            "and the infimum is at δ₁ of order n^(−1/2). It is then of order n^(−1/2)·log n, above n^(−β/d).",
            repair="Take δ₁ = n^(−min(β/d, 1/2)), and allow a logarithm.",
            impact="None: n^(−1/2)·log n is below the final rate (gan/minimax-exponents).",
            evidence="argued",
        ),
        Erratum(
            printed="√(K̄·L̄·log(n·L̄·p̄)/n) is bounded by √(ε₂^(−d/β)·log(1/ε₂)·log(n·ε₂^(−d/β))/n).",
            problem="K̄ and L̄ each carry a factor log(1/ε₂), and one of the two is lost.",
            repair="The power of the logarithm in the rate is 3/2.",
            impact="None: the theorem allows log² n.",
            evidence="argued",
        ),
    ),
)
