"""Leaves: the weights with which some comparisons, their products and some squares add up to a contradiction."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, combinations_with_replacement, islice
from math import gcd, lcm
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.lemmas.polynomials import NOUGHT, UNIT, Condition, Monomial, Polynomial, Sign, compared
from exactgen.search.lemmas.conditions import GivenUp, Model, atoms_of, content, degree, form_of, holds, value_of
from exactgen.search.lemmas.ideals import Ideal, quotient, rank
from exactgen.search.lemmas.solver import Solver

MAX_ROWS = 1500
MAX_SQUARES = 150


class Leaf(NamedTuple):
    summands: list[tuple[Polynomial, tuple[Sign, ...]]]  # each a weight, and the facts that it multiplies
    squares: dict[Sign, Polynomial]  # those of the facts that are squares, with their roots

    @property
    def needs(self) -> list[Sign]:
        return list(dict.fromkeys(f for _, facts in self.summands for f in facts if f not in self.squares))


def _cancelling(core: Sequence[Sign]) -> list[list[Q]]:
    """A basis of the weights with which all atoms cancel."""
    from flint import fmpz_mat

    rows = [sign.polynomial.terms for sign in core]
    scales = [lcm(*(int(weight.denominator) for weight in row.values())) for row in rows]
    places = {monomial: i for i, monomial in enumerate({monomial: 0 for row in rows for monomial in row if monomial})}
    matrix = fmpz_mat(len(places), len(rows))
    for j, (row, scale) in enumerate(zip(rows, scales, strict=True)):
        for monomial, weight in row.items():
            if monomial:
                matrix[places[monomial], j] = int(weight * scale)
    basis, nullity = matrix.nullspace()
    vectors = [[int(basis[j, k]) * scale for j, scale in enumerate(scales)] for k in range(nullity)]
    return [[Q(entry, common) for entry in vector] for vector in vectors for common in [gcd(*vector)]]


def _weighted_core(solver: Solver) -> list[tuple[Q, Sign]]:
    """Farkas's multipliers. Mostly one combination cancels the atoms; among several, the solver chooses."""
    basis = _cancelling(core := solver.core())
    weights = [Polynomial(((k,), vector[j]) for k, vector in enumerate(basis)) for j in range(len(core))]
    pairs = list(zip(weights, core, strict=True))
    deficit = sum((weight.scaled(-sign.polynomial.terms.get((), ZERO)) for weight, sign in pairs), NOUGHT)
    margin = sum((weight for weight, sign in pairs if sign.relation == ">"), deficit)
    needed = [compared(margin, ">"), compared(deficit, ">=")]
    needed += [compared(weight, ">=") for weight, sign in pairs if sign.relation != "=="]
    singles: Iterator[Model] = ({(k,): unit} for k in range(len(basis)) for unit in (ONE, -ONE))
    if (choice := next((one for one in singles if all(holds(need, one) for need in needed)), None)) is None:
        solver.helper.restart()
        if not solver.helper.allows(needed):
            raise GivenUp
        choice = solver.helper.model()
    return [(value, sign) for weight, sign in pairs if (value := value_of(weight, choice))]


def linear_leaf(solver: Solver) -> Leaf:
    """Of comparisons that the solver has just found to contradict each other."""
    return Leaf([(Polynomial.of(weight), (sign,)) for weight, sign in _weighted_core(solver)], {})


def clashes(signs: Iterable[Sign]) -> Iterator[Leaf]:
    """The pairs that bound one polynomial in ways that exclude each other."""
    bounds: dict[Polynomial, list[tuple[Q, Q, Sign]]] = {}
    for sign in dict.fromkeys(signs):
        terms = sign.polynomial.terms
        scale, constant = 1 / terms[max(terms)], terms.get((), ZERO)
        others = bounds.setdefault(form_of(sign.polynomial).scaled(scale), [])
        for other_scale, other_constant, other in others[-50:]:
            for a, b in (scale, -other_scale), (-scale, other_scale):
                total, is_strict = a * constant + b * other_constant, ">" in (sign.relation, other.relation)
                is_allowed = (a > 0 or sign.relation == "==") and (b > 0 or other.relation == "==")
                if is_allowed and (total < 0 or (total == 0 and is_strict)):
                    yield Leaf([(Polynomial.of(a), (sign,)), (Polynomial.of(b), (other,))], {})
        others.append((scale, constant, sign))


def _roots(polynomial: Polynomial) -> Iterator[Polynomial]:
    """Complete squares, from the highest term down, for as long as one has a positive coefficient."""
    for _ in range(12):
        evens = [m for m, weight in polynomial.terms.items() if m and weight > 0 and m[::2] == m[1::2]]
        if not evens:
            return
        weight, half = polynomial.terms[top := max(evens, key=rank)], top[::2]
        shares = [(quotient(m, half), w / (2 * weight)) for m, w in polynomial.terms.items() if m != top]
        root = Polynomial([(half, ONE), *((m, w) for m, w in shares if m is not None and rank(m) < rank(half))])
        yield root
        polynomial -= (root * root).scaled(weight)


class _Products:
    """Inequalities that follow from some facts, each reduced by the equations among them."""

    def __init__(self, facts: Sequence[Sign], ideal: Ideal) -> None:
        self.ideal = ideal
        self.rows: dict[Condition, tuple[Q, tuple[Sign, ...]]] = {}  # each is a multiple of a product of facts
        self.squares: dict[Sign, Polynomial] = {}
        for fact in facts:
            self.add(fact.polynomial, fact)
        self.plain = self.signs()

    def signs(self) -> list[Sign]:
        return [row for row in self.rows if isinstance(row, Sign)]

    def add(self, product: Polynomial, *factors: Sign, scale: Q = ONE, known: set[Monomial] | None = None) -> None:
        rest = self.ideal.reduced(product)
        if known is None or known.issuperset(rest.terms):
            relation, size = ">" if all(factor.relation == ">" for factor in factors) else ">=", content(rest)
            self.rows.setdefault(compared(rest.scaled(1 / size), relation), (scale / size, factors))

    def multiply(self, rows: Sequence[Sign], known: set[Monomial] | None = None) -> None:
        product, scale, factors = UNIT, ONE, tuple[Sign, ...]()
        for row in rows:
            product, scale, factors = product * row.polynomial, scale * self.rows[row][0], factors + self.rows[row][1]
        self.add(product, *factors, scale=scale, known=known)

    def square(self, roots: Iterator[Polynomial]) -> None:
        for root in islice(roots, MAX_SQUARES):
            self.squares[fact := Sign(">=", root * root)] = root
            self.add(fact.polynomial, fact)

    def completions(self) -> Iterator[Polynomial]:
        rows = sorted((row.polynomial for row in self.signs()), key=lambda row: len(row.terms))
        return iter(dict.fromkeys(root for row in rows[:300] for root in _roots(-row)))

    def widen(self) -> Iterator[None]:
        """More and more of them, with a pause after each batch."""
        yield
        known: set[Monomial] = {(), *(monomial for row in self.plain for monomial in row.polynomial.terms)}
        known |= {monomial for rule in self.ideal.rules for monomial in rule.polynomial.terms}
        curved = sorted({atom for monomial in known if len(monomial) > 1 for atom in monomial})
        near = [row for row in self.plain if set(atoms_of(row.polynomial)) & set(curved)]
        near = sorted(near, key=lambda row: (not set(atoms_of(row.polynomial)) <= set(curved), degree(row.polynomial)))
        pairs = list(islice(_pairs(near), MAX_ROWS))
        for pair in pairs:
            self.multiply(pair, known)
        self.square(self.completions())
        yield
        for pair in pairs:
            self.multiply(pair)
        self.square(self.completions())
        ones = [UNIT, *(Polynomial.of(1, atom) for atom in curved)]
        self.square(iter([*ones[1:], *(c for a, b in combinations(ones, 2) for c in (a - b, a + b))]))
        yield
        if len(near) <= 12:
            squares = [row for row in self.signs() if self.rows[row][1][0] in self.squares][:40]
            for rows in *combinations_with_replacement(near, 3), *((a, b) for a in near for b in squares):
                self.multiply(rows)
            yield


def _pairs(rows: Sequence[Sign]) -> Iterator[tuple[Sign, Sign]]:
    return ((earlier, row) for position, row in enumerate(rows) for earlier in rows[: position + 1])


def nonlinear_leaf(facts: Sequence[Sign], ideal: Ideal, solver: Solver, batches: int) -> Leaf | None:
    """`ideal` holds the equations among the facts."""
    if (one := ideal.reduced(UNIT)) != UNIT:
        return Leaf([(weight, (fact,)) for fact, weight in ideal.cofactors(one - UNIT).items()], {})
    products = _Products([fact for fact in facts if fact.relation != "=="], ideal)
    solver.restart()
    for _ in islice(products.widen(), batches):
        if not solver.allows(products.rows):
            false = [row for row in solver.core() if not isinstance(row, Sign)]
            total, summands = Polynomial(), []
            for weight, row in [(ONE, false[0])] if false else _weighted_core(solver):
                scale, factors = products.rows[row]
                summands.append((product := Polynomial.of(weight * scale), factors))
                for factor in factors:
                    product *= factor.polynomial
                total += product
            summands += [(weight, (fact,)) for fact, weight in ideal.cofactors(ideal.reduced(total) - total).items()]
            used = {factor for _, factors in summands for factor in factors}
            return Leaf(summands, {fact: root for fact, root in products.squares.items() if fact in used})
    return None


def rewritings(monomial: Monomial, ideal: Ideal) -> Iterator[Leaf]:
    """That a monomial is neither above nor below what the equations reduce it to."""
    if (excess := (alone := Polynomial.of(1, *monomial)) - ideal.reduced(alone)).terms:
        for side in excess, -excess:
            equations = [(weight, (fact,)) for fact, weight in ideal.cofactors(-side).items()]
            yield Leaf([(UNIT, (Sign(">", side),)), *equations], {})
