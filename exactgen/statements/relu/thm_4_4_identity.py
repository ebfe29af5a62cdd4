"""The cell-mass identity in the proof of Theorem 4.4, for all n, s and weights."""

from exactgen.kernel.terms.formula import variables
from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.relu._identities import conclude_identity


def wording(case: Case) -> None:
    n, q, w, column = variables("n q w S")
    marginal, conditional = column / n, n * w / column
    reached = marginal / (q * n) * (conditional / (q * n))
    conclude_identity(case, "the map's mass is w/(q²n²)", reached, w / (q**2 * n**2))
    conclude_identity(case, "it is w times the square's area", reached, w * (1 / (q * n)) ** 2)


STATEMENT = Statement(
    title="Section 7.2, the cell mass",
    says="With q = 2^(s−1) and S the sum of a column's weights, marginal times conditional mass is the target's mass.",
    formula="(S/n)/(qn) · (nw/S)/(qn) = w/(q²n²) for all w and all n, q, S ≠ 0",
    verdict="proved",
    wording=wording,
)
