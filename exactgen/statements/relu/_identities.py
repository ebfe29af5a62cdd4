"""Clauses that hold for all values of their variables."""

from exactgen.kernel.arithmetic.numbers import ONE
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.regions import box_json
from exactgen.statements.cases import Case


def conclude_identity(case: Case, name: str, left: Formula, right: Formula) -> None:
    case.conclude(name, case.measure("identity", left, right).equals(1))


def conclude_below(case: Case, name: str, small: Formula, large: Formula) -> None:
    """small ≤ large for all real n, s ≥ 1."""
    box = box_json(dict.fromkeys(sorted({*small.variables, *large.variables}), (ONE, None)))
    case.conclude(name, case.measure("inequality", small, large, box=box, strict="no").equals(1))
