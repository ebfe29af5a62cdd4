"""Showing that the facts of a goal contradict each other.

The solver takes each monomial for an unknown, and knows nothing of functions. Whenever it finds a solution, a fact is
sought that this solution breaks: that equal arguments give equal values, or a leaf with products and squares.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from exactgen.kernel.lemmas.polynomials import FALSE, Condition, Polynomial, Sign, conjuncts
from exactgen.kernel.lemmas.terms import Sort
from exactgen.kernel.records import Json
from exactgen.search.lemmas.conditions import GivenUp, Model, content, degree, signs_in, value_of, written
from exactgen.search.lemmas.ideals import Ideal
from exactgen.search.lemmas.instances import Instances
from exactgen.search.lemmas.integers import rounding
from exactgen.search.lemmas.leaves import Leaf, nonlinear_leaf
from exactgen.search.lemmas.solver import Solver
from exactgen.search.lemmas.trees import Builder, Tree, clause_of, nodes_of

MAX_ROUNDS = 400


class Open(NamedTuple):
    """Values that no fact was found against."""

    model: Model
    atoms: Sequence[int]  # those that matter


class Refuter:
    def __init__(self) -> None:
        self.wholes, self.reals = Solver(), Solver()

    def contradiction(
        self, instances: Instances, batches: int = 4
    ) -> tuple[list[Condition], dict[Condition, Leaf]] | Open:
        """Facts that contradict each other, and the leaves behind those that speak of products."""
        atoms, solver, blocked = instances.atoms, self.wholes, dict[Condition, Leaf]()
        for sign in dict.fromkeys(signs_in(*instances.facts)):
            if whole := rounding(sign, atoms):
                instances.add(["whole", written(whole)])
        solver.restart(lambda atom: atoms.sorts[atom] != Sort.Real)
        for _ in range(MAX_ROUNDS):
            if not solver.allows([*instances.facts, *blocked]):
                core = solver.core()
                while not solver.allows(core) and len(smaller := solver.core()) < len(core):
                    core = smaller
                return core, blocked
            model = solver.model()
            signs, relevant = instances.reasons(model)
            if _congruences(instances, relevant, lambda p: value_of(p, model), model):  # noqa: B023
                continue
            arguments = [argument for atom in relevant for argument in atoms.listed[atom].arguments]
            if all(degree(polynomial) <= 1 for polynomial in (*arguments, *(sign.polynomial for sign in signs))):
                return Open(model, relevant)
            ideal = Ideal([sign for sign in signs if sign.relation == "=="])
            leaf = nonlinear_leaf(signs, ideal, self.reals, 1)
            if not leaf and (_congruences(instances, relevant, ideal.reduced, model) | _equations(instances, signs)):
                continue
            if not (leaf := leaf or nonlinear_leaf(signs, ideal, self.reals, batches)):
                return Open(model, relevant)
            blocked[clause_of(leaf)] = leaf
        raise GivenUp

    def proof(self, instances: Instances) -> list[Json] | Open:
        if FALSE in instances.facts:
            return nodes_of(Tree(FALSE, (), frozenset()), instances)
        if isinstance(found := self.contradiction(instances), Open):
            return found
        core, blocked = found
        blocked = {clause: leaf for clause, leaf in blocked.items() if clause in core}
        given = set(instances.facts)
        facts = [part for fact in core if fact in given for part in conjuncts(fact)]
        return nodes_of(Builder(instances, blocked, self.reals, self.wholes).tree({}, facts), instances)


def _congruences(
    instances: Instances, atoms: Iterable[int], key: Callable[[Polynomial], Hashable], model: Model
) -> bool:
    """Say of atoms whose arguments have equal keys, and whose values differ, that equal arguments give equal values."""
    firsts, is_new = dict[Hashable, int](), False
    for number in atoms:
        head, arguments, test = instances.atoms.listed[number]
        if head not in ("relu", "if") and arguments:
            first = firsts.setdefault((head, test, *map(key, arguments)), number)
            if model.get((first,)) != model.get((number,)) or (first != number and (number,) not in model):
                is_new |= instances.add(["equal", first, number])
    return is_new


def _equations(instances: Instances, signs: Iterable[Sign]) -> bool:
    """From p ≥ 0 and −p ≥ 0, make the case p = 0 explicit, so that it can be multiplied by anything."""
    weak = {sign.polynomial.scaled(1 / content(sign.polynomial)): None for sign in signs if sign.relation == ">="}
    tight = [p for p in weak if p.terms[max(p.terms)] > 0 and -p in weak]
    return bool(sum(instances.add(["split", "==", written(polynomial)]) for polynomial in tight))
