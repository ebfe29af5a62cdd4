"""The formulas for the connectivity of the constructions lie below the printed bounds, for all n, s ≥ 1."""

from exactgen.kernel.terms.formula import Formula, variables
from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.relu._identities import conclude_below, conclude_identity

DIMENSIONS = (2, 3, 4)
n, s = variables("n s")
# The printed and the lean network of Theorem 4.3, and those of Theorem 4.4.
COLUMN, LEAN_COLUMN = 4 * n + 13 * s + 7, 3 * n + 6 * s + 1
MAP, LEAN_MAP = 8 * n**2 + 11 * n * s + 7 * n + 2 * s + 3, 3 * n**2 + 11 * n + 6 * s - 6


def nested_count(d: int) -> Formula:
    """The construction for Theorem 5.1, stage by stage."""
    count = n ** (d - 1) * (3 * n - 1)
    for j in range(1, d):
        count += n ** (j - 1) * (5 * n * s + 4 * n - 1) + (d - j) * (s + 3) - 1
    return count


def wording(case: Case) -> None:
    for name, count in (("4n + 13s + 7", COLUMN), ("3n + 6s + 1", LEAN_COLUMN)):
        conclude_below(case, f"{name} ≤ 6n + 24s + 2", count, 6 * n + 24 * s + 2)
    whole, bound = 20 * n**2 + 44 * n * s + 4 * n + 2 * s - 6, 88 * (n**2 + n * s)
    conclude_below(case, "8n² + 11ns + 7n + 2s + 3 ≤ 20n² + 44ns + 4n + 2s − 6", MAP, whole)
    conclude_below(case, "20n² + 44ns + 4n + 2s − 6 ≤ 88(n² + ns) − 1", whole, bound - 1)
    conclude_below(case, "3n² + 11n + 6s − 6 ≤ 88(n² + ns) − 1", LEAN_MAP, bound - 1)
    conclude_identity(case, "the bound is 176n² for s = n", bound.substitute(s=n), 176 * n**2)
    for d in DIMENSIONS:
        printed = 22 * 2**d * (n**d + n ** (d - 1) * s)
        conclude_below(case, f"the count for Theorem 5.1 is within its bound for d = {d}", nested_count(d), printed)


STATEMENT = Statement(
    title="Sections 4, 5 and 7, the count formulas",
    says="The formulas for the connectivity of the printed and the lean networks are within the theorems' bounds "
    "(for Theorem 5.1, with d = 2, 3 and 4).",
    formula="4n + 13s + 7 ≤ 6n + 24s + 2 and 8n² + 11ns + 7n + 2s + 3 < 88(n² + ns), and more, for all n, s ≥ 1",
    scope="That the networks have these counts is checked on instances: relu/count-formulas-networks.",
    verdict="proved",
    wording=wording,
)
