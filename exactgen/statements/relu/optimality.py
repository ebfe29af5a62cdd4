"""The remark after Theorem 4.4, that connectivity of order n² is optimal."""

from exactgen.statements.definition import Erratum, Statement

STATEMENT = Statement(
    title="Sections 4 and 6, optimality",
    says="With s of order n the error decays exponentially at connectivity O(n²), and that order is optimal.",
    formula="M = O(n²) is the least possible order",
    verdict="not-checkable",
    reason="It is an asymptotic lower bound on all networks. The rates are in relu/thm-4.4 and relu/count-formulas.",
    errata=(
        Erratum(
            printed="The order n² is optimal, as the histograms have that many parameters.",
            problem="A count of parameters is not by itself a lower bound at a given accuracy: one real weight can "
            "carry many digits. We know of no counterexample.",
            repair="State it as a heuristic, or limit the precision of the weights. The rates hold for histogram "
            "targets: s = n gives M < 176n² and the error 2√2/(n·2ⁿ).",
            impact="None for the theorems.",
            evidence="argued",
        ),
    ),
)
