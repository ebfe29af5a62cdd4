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
    "[−B, B]^d.",
    formula="‖f − f′‖∞ ≤ hL(pB + 2)(κp)^(L−1)",
    scope="The counterexamples have κp < 2 or d > p. At the sizes of Theorem 2 the paper's proof is sound.",
    verdict="refuted",
    wording=printed,
    parameters={**ARCHITECTURE, "h": Rational()},
    errata=(
        Erratum(
            printed="The bound holds since κp > 1.",
            problem="Its geometric sum needs κp ≥ 2, and it counts p inputs, not d. For p = d = B = 1, L = 4 and h = "
            "0.01, all parameters 1.1 against 1.09 differ by 0.172 > 0.160 at x = 1. With d = 3 and the rest 1, by 4 "
            "> 3, unless the width counts the inputs.",
            repair="Assume κp ≥ 2 and d ≤ p, as Theorem 2 has for large n.",
            impact="None.",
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
