"""The remark after Theorem 4.4, that connectivity of order n² is optimal."""

from exactgen.statements.definition import Erratum, Statement

STATEMENT = Statement(
    title="Sections 4 and 6, optimality",
    says="With s of order n the error decays exponentially at connectivity O(n²), and that order is optimal.",
    formula="M = O(n²) is the least possible order",
    verdict="not-checkable",
    reason="It is an asymptotic lower bound on all networks.",
    errata=(
        Erratum(
            printed="Order n² is optimal, by counting parameters.",
            problem="That is no lower bound: one weight can carry many digits. No counterexample is known.",
            repair="Limit the weights' precision, or call it a heuristic. For histograms, s = n does give M < 176n² "
            "and the error 2√2/(n·2ⁿ).",
            impact="None.",
            evidence="argued",
        ),
    ),
)
