"""Where to split an integer, when comparisons have a solution in the reals but none in the integers."""

from collections.abc import Sequence
from itertools import chain
from math import ceil, floor

from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.lemmas.atoms import Atoms
from exactgen.kernel.lemmas.polynomials import Monomial, Polynomial, Sign
from exactgen.kernel.lemmas.terms import Sort
from exactgen.search.lemmas.conditions import Model, content, form_of, value_of

MAX_UNKNOWNS = 120


def rounding(sign: Sign, atoms: Atoms) -> Polynomial | None:
    """An integer p such that the comparison rules out p ≤ 0, and p ≥ 1 says more than it does."""
    scaled = sign.polynomial.scaled(1 / content(sign.polynomial))
    constant = scaled.terms.get((), ZERO)
    form = form_of(scaled)
    if atoms.sort_of(form) == Sort.Real or (constant.denominator == 1 and sign.relation != ">"):
        return None
    return form + Polynomial.of(int(ceil(constant)))


def _lattice(forms: Sequence[Polynomial], unknowns: Sequence[Monomial], whole: Sequence[Monomial]) -> list[Polynomial]:
    """Short integer polynomials that generate all those which are constant wherever the forms are."""
    from flint import fmpz_mat

    rows = [[int(form.terms.get(unknown, ZERO) / content(form)) for unknown in unknowns] for form in forms]
    directions, count = fmpz_mat(rows).nullspace()
    steps = [[directions[unknowns.index(unknown), j] << 40 for j in range(count)] for unknown in whole]
    reduced = fmpz_mat([[int(i == j) for j in range(len(whole))] + own for i, own in enumerate(steps)]).lll().tolist()
    return [
        Polynomial(zip(whole, map(Q, map(int, row)), strict=False)) for row in reduced if not any(row[len(whole) :])
    ]


def cut(signs: Sequence[Sign], atoms: Atoms, model: Model) -> Polynomial | None:
    """An integer that the model puts strictly between 0 and 1. A bounded one is best: its splits come to an end."""
    unknowns = sorted({monomial for sign in signs for monomial in sign.polynomial.terms if monomial})
    whole = [monomial for monomial in unknowns if all(atoms.sorts[atom] != Sort.Real for atom in monomial)]
    if all(model[monomial].denominator == 1 for monomial in whole):
        return None
    forms = {sign: form_of(sign.polynomial.scaled(1 / content(sign.polynomial))) for sign in signs}
    fixed, sides = [forms[sign] for sign in signs if sign.relation == "=="], set(forms.values())
    bounded = fixed + [form for form in dict.fromkeys(forms.values()) if -form in sides]
    bases = (_lattice(some, unknowns, whole) for some in (fixed, bounded) if some and len(unknowns) <= MAX_UNKNOWNS)
    for integer in chain(chain.from_iterable(bases), (Polynomial.of(1, *monomial) for monomial in whole)):
        if (value := value_of(integer, model)).denominator > 1:
            return integer - Polynomial.of(int(floor(value)))
    return None
