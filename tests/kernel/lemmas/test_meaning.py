"""Elaboration, unfolding, evaluation and ranges agree with a plain interpreter, on random terms."""

import random
from fractions import Fraction
from math import prod

import pytest

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import Rejected
from exactgen.kernel.lemmas.atoms import Atoms
from exactgen.kernel.lemmas.operations import COMPARISONS
from exactgen.kernel.lemmas.polynomials import Sign
from exactgen.kernel.lemmas.ranges import graph_of
from exactgen.kernel.lemmas.terms import Sort
from exactgen.kernel.lemmas.text import Lemmas
from exactgen.kernel.lemmas.values import Evaluator
from exactgen.kernel.terms.formula import Formula

from oracles.lemmas import Text

HEAD = """
def neg(k, x): return sum(k * j - x for j in range(2)) + sum(k for k in range(3))
def R(n: Nat, x): return x if n == 0 else abs(R(n - 1, 1 - x)) - n
"""
UNKNOWN = Q(7, 3)
WHOLE = "n; k; 2; -3; (I + I); (I - I); (I * I); (T // 2); (I % 3); floor(T); max(I, I); abs(I); 2**n"
REAL = (
    "x; I; 0.7; (T + T); (T - T); (T * T); (T / T); (-T); relu(T); min(T, T, T); max(T, T); abs(T); (T % 1.5); "
    "(T)**2; (T)**-1; (T)**k; (-2)**(I % 3 - 1); (T if C else T); sum(T for k in range(I % 4 - 1)); neg(T, T); "
    "sum(T * n for n in range(n)); R(I % 3, T)"
)
LINEAR = (
    "x; x; (3*x - 1); (L + L); (L - L); (L / -2); relu(L); relu(L - 1); abs(L + 1/2); min(L, L); max(L, L); "
    "max(1, L); min(L, -1); R(2, L); sum(relu(L - k) for k in range(3))"
)
FORMS = {"I": WHOLE, "T": REAL, "L": LINEAR, "C": "x < 1; k == n; T <= T; T != T; T > T >= T; (not C); (C or C and C)"}


def drawn(chance, kind, depth):
    form = chance.choice(FORMS[kind].split("; ")[: None if depth > 0 else 2])
    return "".join(drawn(chance, letter, depth - 1) if letter in FORMS else letter for letter in form)


class Total(Evaluator):
    def operate(self, head, *values):
        try:
            return super().operate(head, *((values[0], Q(values[1] // 1)) if head == "^" else values))
        except Rejected:
            return UNKNOWN


class Model:
    """The true value of each atom."""

    def __init__(self, atoms, point):
        self.atoms, self.known, self.value = atoms, dict(enumerate(point)), Total(atoms.functions)

    def of(self, polynomial):
        return sum((weight * prod(map(self.atom, monomial)) for monomial, weight in polynomial.terms.items()), Q(0))

    def holds(self, condition):
        if isinstance(condition, Sign):
            return COMPARISONS[condition.relation](self.of(condition.polynomial), 0)
        return (all if condition.relation == "and" else any)(map(self.holds, condition.parts))

    def atom(self, number):
        if number not in self.known:
            head, arguments, test = self.atoms.listed[number]
            at = list(map(self.of, arguments))
            if head in ("if", "relu"):
                self.known[number] = max(at[0], Q(0)) if head == "relu" else at[not self.holds(test)]
            else:
                try:
                    self.known[number] = self.value(Formula(head, tuple(map(Formula, at))), {})
                except Rejected:
                    self.known[number] = UNKNOWN
        return self.known[number]


def test_terms_keep_their_values_and_unfoldings_are_true():
    compared = 0
    for chance in map(random.Random, range(400)):
        term = drawn(chance, "T", 3)
        source = f"{HEAD}def it(n: Nat, k: Int, x): return {term}"
        function, oracle = (text := Lemmas(source, None)).functions["it()"], Text(source)
        atoms = Atoms(text.functions, function.parameters)
        polynomial = atoms.at(function.body, function.parameters, atoms.parameters)
        facts = [atoms.unfolded(number) for number in range(25) if number < len(atoms.listed)]
        for _ in range(3):
            point = [Q(chance.randint(0, 3)), Q(chance.randint(-2, 2)), Q(chance.randint(-4, 4), 2)]
            model = Model(atoms, point)
            assert all(map(model.holds, facts)), (term, point)
            for number, sort in enumerate(atoms.sorts):
                assert sort == Sort.Real or model.atom(number).denominator == 1, (term, point)
                assert sort != Sort.Nat or model.atom(number) >= 0, (term, point)
            if (wanted := oracle.holds("it", list(map(str, point)))) is not None:
                compared += 1
                assert Fraction(str(model.of(polynomial))) == wanted, (term, point)
                assert function.sort == Sort.Real or wanted.denominator == 1, (term, point)
    assert compared > 900


@pytest.mark.parametrize("seed", range(40))
def test_a_range_is_the_same_by_every_method_and_is_reached(seed):
    chance = random.Random(seed)
    source = f"{HEAD}def it(x): return {drawn(chance, 'L', 3)} - {drawn(chance, 'L', 2)} + relu(x - 5/2)"
    function, oracle = (text := Lemmas(source, None)).functions["it()"], Text(source)
    atoms = Atoms(text.functions, function.parameters)
    polynomial = atoms.at(function.body, function.parameters, atoms.parameters)
    values = [oracle.holds("it", [Fraction(step, 12)]) for step in range(-24, 37)]
    for sign in 1, -1:
        peaks = [graph_of(atoms, polynomial, 0, Q(-2), Q(3), knots).peak(sign) for knots in (0, 2, 1000)]
        assert len({peak.value for peak in peaks}) == 1
        assert all(Fraction(str(peak.value)) == sign * oracle.holds("it", [str(peak.at)]) for peak in peaks)
        assert max(sign * value for value in values) <= Fraction(str(peaks[0].value))
