"""Showing that the facts of a goal contradict each other.

The solver takes each monomial for an unknown, and knows no integers or functions. Whenever it finds a solution, a
fact is sought that this solution breaks: that equal arguments give equal values, that an integer is no fraction, or a
leaf with products and squares.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from exactgen.kernel.lemmas.polynomials import Condition, Polynomial, Sign
from exactgen.kernel.records import Json
from exactgen.search.lemmas.conditions import GivenUp, Model, content, holds, signs_in, value_of, written
from exactgen.search.lemmas.ideals import Ideal
from exactgen.search.lemmas.instances import Instances
from exactgen.search.lemmas.integers import cut, rounding
from exactgen.search.lemmas.leaves import Leaf, nonlinear_leaf, rewritings
from exactgen.search.lemmas.solver import Solver
from exactgen.search.lemmas.trees import Builder, clause_of, nodes_of

MAX_ROUNDS = 400
MAX_CUTS = 80
FEW_FACTS = 20


class Open(NamedTuple):
    """Values that no fact was found against."""

    model: Model
    atoms: Sequence[int]  # those that matter


Blocked = dict[Condition, Leaf]  # facts on products, each with the leaf that proves it


class Refuter:
    def __init__(self) -> None:
        self._facts, self._leaves = Solver(), Solver()

    def _on_products(self, instances: Instances, signs: Sequence[Sign], found: Open, batches: int) -> list[Leaf] | None:
        """Leaves that the model breaks; none if other facts were added instead; None if nothing is found."""
        arguments = [argument for atom in found.atoms for argument in instances.atoms.listed[atom].arguments]
        monomials = {m: None for p in (*arguments, *(sign.polynomial for sign in signs)) for m in p.terms if len(m) > 1}
        if not monomials:
            return None
        ideal = Ideal([sign for sign in signs if sign.relation == "=="])
        if leaf := nonlinear_leaf(signs, ideal, self._leaves, 1):
            return [leaf]
        if _congruences(instances, found.atoms, ideal.reduced, found.model) | _equations(instances, signs):
            return []
        if leaf := nonlinear_leaf(signs, ideal, self._leaves, batches):
            return [leaf]
        leaves = (leaf for monomial in monomials for leaf in rewritings(monomial, ideal))
        return [leaf for leaf in leaves if not holds(clause_of(leaf), found.model)] or None

    def contradiction(self, instances: Instances, batches: int = 4) -> tuple[list[Condition], Blocked] | Open:
        """Facts that contradict each other."""
        atoms, solver, blocked, cuts = instances.atoms, self._facts, Blocked(), 0
        for sign in dict.fromkeys(signs_in(*instances.facts)):
            if whole := rounding(sign, atoms):
                instances.add(["whole", written(whole)])
        solver.restart()
        for _ in range(MAX_ROUNDS):
            if not solver.allows([*instances.facts, *blocked]):
                core = solver.core()
                while not solver.allows(core) and len(smaller := solver.core()) < len(core):
                    core = smaller
                return core, blocked
            model = solver.model()
            signs, relevant = instances.reasons(model)
            if _congruences(instances, relevant, partial(value_of, model=model), model):
                continue
            if cuts < MAX_CUTS and (whole := cut(signs, atoms, model)):
                cuts += 1
                instances.add(["whole", written(whole)])
            elif (leaves := self._on_products(instances, signs, Open(model, relevant), batches)) is None:
                return Open(model, relevant)
            else:
                blocked |= {clause_of(leaf): leaf for leaf in leaves}
        raise GivenUp

    def proof(self, instances: Instances) -> list[Json] | Open:
        if len(instances.facts) <= FEW_FACTS:
            with suppress(GivenUp):  # starting a solver takes longer than this
                return nodes_of(Builder(instances, {}, None).build(instances.facts), instances)
        if isinstance(found := self.contradiction(instances), Open):
            return found
        core, blocked = found
        given, blocked = set(instances.facts), {clause: leaf for clause, leaf in blocked.items() if clause in core}
        tree = Builder(instances, blocked, self._facts).build([fact for fact in core if fact in given])
        return nodes_of(tree, instances)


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
