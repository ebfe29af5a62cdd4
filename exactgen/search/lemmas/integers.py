"""Where to split an integer, when comparisons have a solution in the reals but none in the integers."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import ceil, floor

from exactgen.kernel.arithmetic.numbers import ZERO
from exactgen.kernel.lemmas.atoms import Atoms
from exactgen.kernel.lemmas.polynomials import Monomial, Polynomial, Sign, compared
from exactgen.kernel.lemmas.terms import Sort
from exactgen.search.lemmas.conditions import Model, content, value_of

MAX_SHADOWS = 400


def rounding(sign: Sign, atoms: Atoms) -> Polynomial | None:
    """An integer p such that the comparison rules out p ≤ 0, and p ≥ 1 says more than it does."""
    scaled = sign.polynomial.scaled(1 / content(sign.polynomial))
    constant = scaled.terms.get((), ZERO)
    form = scaled - Polynomial.of(constant)
    if atoms.sort_of(form) == Sort.Real or (constant.denominator == 1 and sign.relation != ">"):
        return None
    return form + Polynomial.of(int(ceil(constant)))


def _shadows(signs: Sequence[Sign], atoms: Atoms) -> Iterator[Sign]:
    """The comparisons, and what follows as Fourier and Motzkin take out one unknown after another, the reals first."""
    rows = list(signs)
    yield from rows
    while unknowns := {monomial for row in rows for monomial in row.polynomial.terms if monomial}:

        def cost(unknown: Monomial) -> object:
            found = [row for row in rows if unknown in row.polynomial.terms]  # noqa: B023
            steps = [abs(row.polynomial.terms[unknown]) / content(row.polynomial) for row in found]
            is_whole = all(atoms.sorts[atom] != Sort.Real for atom in unknown)
            return is_whole, all(row.relation != "==" for row in found), is_whole and max(steps), len(found), unknown

        gone = min(unknowns, key=cost)  # type: ignore[arg-type]
        having = [(row, row.polynomial.terms[gone]) for row in rows if gone in row.polynomial.terms]
        rows = [row for row in rows if gone not in row.polynomial.terms]
        equation = next((pair for pair in having if pair[0].relation == "=="), None)
        for (one, a), (other, b) in ((one, other) for one in having for other in ([equation] if equation else having)):
            if equation or a > 0 > b:
                relation = ">" if other.relation == ">" else one.relation
                if isinstance(row := compared(one.polynomial - other.polynomial.scaled(a / b), relation), Sign):
                    rows.append(row)
                    yield row


def cut(signs: Sequence[Sign], atoms: Atoms, model: Model) -> Polynomial | None:
    """An integer that the model puts strictly between 0 and 1: a rounded bound if possible, else any."""
    for sign in islice(_shadows(signs, atoms), len(signs) + MAX_SHADOWS):
        if (whole := rounding(sign, atoms)) and 0 < value_of(whole, model) < 1:
            return whole
    for monomial in sorted({monomial for sign in signs for monomial in sign.polynomial.terms if monomial}):
        if (value := model[monomial]).denominator > 1 and atoms.sort_of(Polynomial.of(1, *monomial)) != Sort.Real:
            return Polynomial.of(1, *monomial) - Polynomial.of(int(floor(value)))
    return None
