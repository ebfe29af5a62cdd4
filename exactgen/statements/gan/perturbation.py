"""Appendix D: how far a network moves when each parameter moves by at most h."""

from typing import Any

from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Kind, Rational, Statement, Whole

ARCHITECTURE: dict[str, Kind] = {
    "d": Whole(1, 64),
    "L": Whole(1, 64),
    "p": Whole(1, 64),
    "kappa": Rational(),
    "B": Rational(),
}


def gain(L: int, p: int, kappa: Q, B: Q) -> Enclosure:
    """L·(pB + 2)·(κp)^(L−1)."""
    return Enclosure.of(kappa * p) ** (L - 1) * (L * (p * B + 2))


def assume_wide(case: Case, d: int, p: int, kappa: Q, **_: Any) -> None:
    case.assume("κp ≥ 2", kappa * p >= 2)
    case.assume("d ≤ p", d <= p)


def printed(case: Case, d: int, L: int, p: int, kappa: Q, B: Q, h: Q) -> None:
    case.assume("κ, B and h are positive", min(kappa, B, h) > 0)
    moved = case.measure("weight-sensitivity", d=d, L=L, p=p, kappa=kappa, B=B, h=h)
    case.conclude("‖f − f′‖∞ ≤ hL(pB + 2)(κp)^(L−1)", moved <= gain(L, p, kappa, B) * h)


def corrected(case: Case, **parameters: Any) -> None:
    assume_wide(case, **parameters)
    printed(case, **parameters)


STATEMENT = Statement(
    title="Appendix D",
    says="Two networks of depth L, width p and weights within κ, whose parameters differ by at most h, are close on "
    "[−B, B]^d. The counterexamples have κp < 2 or d > p; at the sizes of Theorem 2 the bound "
    "holds, as in gan/perturbation-corrected.",
    formula="‖f − f′‖∞ ≤ hL(pB + 2)(κp)^(L−1)",
    verdict="refuted",
    wording=printed,
    parameters={**ARCHITECTURE, "h": Rational()},
    errata=(
        Erratum(
            printed="‖f − f′‖∞ ≤ hL(pB + 2)(κp)^(L−1), since κp > 1.",
            problem="The proof bounds a geometric sum by its next term, which needs κp ≥ 2, and counts p inputs where "
            "there are d. With p = d = B = 1, L = 4, h = 1/100 and every parameter κ = 11/10 against κ − h, the "
            "outputs at 1 differ by 8645389/50000000 > 3993/25000. With d = 3 and the rest 1, they differ by 4 > 3; "
            "that case does not arise if the width is meant to count the inputs.",
            repair="Assume κp ≥ 2 and d ≤ p.",
            impact="None: the architectures of Theorem 2 meet both conditions for large n.",
        ),
    ),
)

CORRECTED = Statement(
    title="Appendix D, corrected",
    says="For κp ≥ 2 and d ≤ p the bound holds. Each instance covers all pairs of networks of its architecture.",
    formula="‖f − f′‖∞ ≤ hL(pB + 2)(κp)^(L−1)",
    verdict="certified",
    wording=corrected,
    parameters=STATEMENT.parameters,
)
