"""Looking into the kernel's polynomials and conditions."""

from collections.abc import Iterable, Iterator, Mapping
from math import gcd, lcm

from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.lemmas.atoms import Atom, Atoms
from exactgen.kernel.lemmas.operations import COMPARISONS
from exactgen.kernel.lemmas.polynomials import Condition, Monomial, Polynomial, Sign
from exactgen.kernel.records import Json

Model = Mapping[Monomial, Q]  # a value for each monomial, which need not be the product of those of its atoms


class GivenUp(Exception):
    """The search has used up its effort."""


def signs_in(*conditions: Condition) -> Iterator[Sign]:
    for condition in conditions:
        if isinstance(condition, Sign):
            yield condition
        else:
            yield from signs_in(*condition.parts)


def atoms_of(*polynomials: Polynomial) -> list[int]:
    return sorted({atom for polynomial in polynomials for monomial in polynomial.terms for atom in monomial})


def atoms_in(*conditions: Condition) -> list[int]:
    return atoms_of(*(sign.polynomial for sign in signs_in(*conditions)))


def atoms_under(atom: Atom) -> list[int]:
    return atoms_of(*atom.arguments) + atoms_in(atom.test)


def reached_from(atoms: Atoms, first: Iterable[int]) -> list[int]:
    """These atoms, and all that stand in their arguments."""
    reached = set(first)
    for number in reversed(range(max(reached, default=0) + 1)):
        reached.update(atoms_under(atoms.listed[number]) if number in reached else ())
    return sorted(reached)


def degree(polynomial: Polynomial) -> int:
    return max(map(len, polynomial.terms), default=0)


def value_of(polynomial: Polynomial, model: Model) -> Q:
    return sum((w * model.get(m, ZERO) if m else w for m, w in polynomial.terms.items()), ZERO)


def holds(condition: Condition, model: Model) -> bool:
    if isinstance(condition, Sign):
        return COMPARISONS[condition.relation](value_of(condition.polynomial, model), ZERO)
    return (all if condition.relation == "and" else any)(holds(part, model) for part in condition.parts)


def content(polynomial: Polynomial) -> Q:
    """The positive number that leaves coprime integers when the terms with atoms are divided by it."""
    weights = [weight for monomial, weight in polynomial.terms.items() if monomial]
    return Q(gcd(*(int(w.numerator) for w in weights)) or 1, lcm(*(int(w.denominator) for w in weights)))


def form_of(polynomial: Polynomial) -> Polynomial:
    """Without its constant."""
    return Polynomial(term for term in polynomial.terms.items() if term[0])


def written(polynomial: Polynomial) -> Json:
    if polynomial.value is not None:
        return str(polynomial.value)
    return [[str(weight), *monomial] for monomial, weight in sorted(polynomial.terms.items())]
