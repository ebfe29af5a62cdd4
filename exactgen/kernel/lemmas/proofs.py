"""Checking that the facts of a goal contradict each other: a tree of cases, root first, with sums as leaves."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.lemmas.goals import Goal
from exactgen.kernel.lemmas.polynomials import (
    UNIT,
    Condition,
    Junction,
    Monomial,
    Polynomial,
    Sign,
    all_of,
    any_of,
    compared,
    conjuncts,
    implies,
    negated,
)
from exactgen.kernel.lemmas.terms import Sort
from exactgen.kernel.limits import spend
from exactgen.kernel.records import Json, integer, rational, sequence, shown


def _atom(goal: Goal, value: Json) -> int:
    return integer(value, "an atom", 0, len(goal.atoms.listed) - 1)


def _polynomial(goal: Goal, value: Json) -> Polynomial:
    """A rational, or a list of terms, each a rational and then atoms."""
    terms = []
    for term in [[value]] if type(value) is str else sequence(value, "a polynomial"):
        weight, *atoms = sequence(term, "a term") or [None]
        terms.append((tuple(sorted(_atom(goal, atom) for atom in atoms)), rational(weight, "a coefficient")))
    return Polynomial(terms)


def added(goal: Goal, node: Json) -> Condition:
    """The fact that a node with one child adds. It holds for all values of the parameters."""
    match node:
        case ["unfold", atom]:
            return goal.atoms.unfolded(_atom(goal, atom))
        case ["equal", one, other]:
            first, second = (goal.atoms.listed[_atom(goal, atom)] for atom in (one, other))
            if (first.head, first.test) != (second.head, second.test):
                raise Rejected("the two atoms do not apply one function")
            alike = (compared(a, "==", b) for a, b in zip(first.arguments, second.arguments, strict=True))
            return implies(all_of(*alike), compared(Polynomial.of(1, one), "==", Polynomial.of(1, other)))
        case ["use", str() as name, *arguments]:
            return goal.instance(name, [_polynomial(goal, argument) for argument in arguments])
        case ["split", ">" | ">=" | "==" as relation, written]:
            holds = compared(_polynomial(goal, written), relation)
            return any_of(holds, negated(holds))
        case ["whole", written]:
            if goal.atoms.sort_of(whole := _polynomial(goal, written)) == Sort.Real:
                raise Rejected("the polynomial need not be an integer")
            return any_of(compared(whole, "<="), compared(whole, ">=", UNIT))
        case ["square", written]:
            root = _polynomial(goal, written)
            return compared(root * root, ">=")
        case ["range", written, atom, low, high, knots]:
            from exactgen.kernel.lemmas.ranges import range_of

            start, end = (None if end is None else rational(end, "an end") for end in (low, high))
            polynomial, budget = _polynomial(goal, written), integer(knots, "the knots")
            return range_of(goal.atoms, polynomial, None if atom is None else _atom(goal, atom), start, end, budget)
    raise Malformed(f"unknown kind of node, or wrong entries: {shown(node[0] if node else node)}")


def _fact(facts: Sequence[Condition], value: Json) -> Condition:
    return facts[integer(value, "a fact", 0, len(facts) - 1)]


def _check_leaf(goal: Goal, facts: Sequence[Condition], summands: Sequence[Json]) -> None:
    """Each summand is 0, or at least 0, or above 0, and yet their sum is a constant that cannot be."""
    terms: list[tuple[Monomial, Q]] = []
    is_positive = False
    for summand in summands:
        written, *numbers = sequence(summand, "a summand") or [None]
        product = weight = _polynomial(goal, written)
        relations = set()
        for number in numbers:
            if not isinstance(factor := _fact(facts, number), Sign):
                raise Rejected(f"fact {number} is no comparison")
            product *= factor.polynomial
            relations.add(factor.relation)
        if "==" not in relations:
            if (weight.value or 0) <= 0:
                raise Rejected("a product of inequalities needs a positive constant as its weight")
            is_positive |= ">=" not in relations
        terms += product.terms.items()
    total = Polynomial(terms).value
    if total is None or total > 0 or (total == 0 and not is_positive):
        raise Rejected("the sum is no contradiction")


def check_proof(goal: Goal, nodes: Json, place: str) -> None:
    facts: list[Condition] = []
    waiting = [(0, all_of(*goal.facts))]  # the open branches: how many facts each keeps, and what it adds
    for position, node in enumerate(sequence(nodes, place)):
        try:
            if not waiting:
                raise Malformed("the proof is over before this node")
            spend(200)
            kept, condition = waiting.pop()
            facts[kept:] = conjuncts(condition)
            spend(len(facts) - kept)
            match sequence(node, "a node"):
                case ["leaf", *summands]:
                    _check_leaf(goal, facts, summands)
                case ["cases", number]:
                    if not isinstance(cases := _fact(facts, number), Junction):
                        raise Rejected(f"fact {number} has no cases")
                    spend(len(cases.parts))
                    waiting += [(len(facts), case) for case in reversed(cases.parts)]
                case _:
                    waiting.append((len(facts), added(goal, node)))
        except Rejected as error:
            raise type(error)(f"{place}[{position}]: {error}") from None
    if waiting:
        raise Rejected(f"{place}: a case is left open")
