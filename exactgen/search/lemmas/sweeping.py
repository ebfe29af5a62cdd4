"""Networks that are built alike.

Neuron by neuron, it is proved that one is a multiple of an earlier one, or always on, or always off. That takes a few
cases for each neuron, in place of one for each linear region.
"""

from collections.abc import Sequence
from contextlib import suppress

from exactgen.kernel.lemmas.polynomials import Condition, Junction, Polynomial, Sign, conjuncts
from exactgen.search.lemmas.conditions import GivenUp, atoms_of, degree, written
from exactgen.search.lemmas.ideals import Ideal
from exactgen.search.lemmas.instances import Instances
from exactgen.search.lemmas.solver import Solver
from exactgen.search.lemmas.trees import Builder, Tree

MAX_NEURONS = 500
MAX_READ = 4  # neurons that one may read, for the question whether it is always on or off


def _local(instances: Instances, facts: Sequence[Condition], solver: Solver) -> Tree | None:
    solver.restart()
    with suppress(GivenUp):
        if not solver.allows(facts):
            return Builder(instances, {}, solver).build(solver.core())
    return None


def _used(ideal: Ideal, *polynomials: Polynomial) -> list[Sign]:
    return [equation for p in polynomials for equation in ideal.cofactors(p - ideal.reduced(p))]


def by_sweeping(instances: Instances, solver: Solver) -> Tree | None:
    atoms, unfolded = instances.atoms, instances.unfolded
    inner = {atom: atoms.listed[atom].arguments[0] for atom in sorted(unfolded) if atoms.listed[atom].head == "relu"}
    outputs = [atom for atom in unfolded if (f := atoms.functions.get(atoms.listed[atom].head)) and f.network]
    if len(outputs) < 2 or len(inner) > MAX_NEURONS or any(degree(argument) > 1 for argument in inner.values()):
        return None
    known: list[Sign] = []
    splits: list[tuple[Junction, Tree, Tree]] = []
    ideal, firsts = Ideal([]), dict[Polynomial, int]()
    for neuron, argument in inner.items():
        itself, reduced = Polynomial.of(1, neuron), ideal.reduced(argument)
        lead = reduced.terms[max(reduced.terms)] if reduced.terms else None
        twin = firsts.setdefault(reduced.scaled(1 / lead), neuron) if lead else neuron
        near = [twin] if twin != neuron else [atom for atom in atoms_of(reduced) if atom in inner]
        if lead and twin != neuron and (other := ideal.reduced(inner[twin])).terms:
            factor = lead / other.terms[max(other.terms)]
            guesses = [itself - Polynomial.of(abs(factor), twin) - (argument if factor < 0 else Polynomial())]
        else:
            guesses = [itself - argument, itself] if len(near) <= MAX_READ else []
        facts = [part for atom in (neuron, *near) for part in conjuncts(unfolded[atom])]
        facts += [*conjuncts(instances.goal.assumed), *_used(ideal, argument, inner[twin])] if guesses else []
        for guess in guesses:
            cases = Sign("==", guess), Sign(">", guess), Sign(">", -guess)
            sides = (_local(instances, [*facts, case], solver) for case in cases[1:])
            if (above := next(sides)) and (below := next(sides)):
                known.append(cases[0])
                ideal.add(cases[0])
                instances.add(["split", "==", written(guess)])
                splits.append((Junction("or", cases), above, below))
                break
    others = [part for atom in unfolded if atom not in inner for part in conjuncts(unfolded[atom])]
    if tree := _local(instances, [*instances.roots, *others, *known], solver):
        for split, above, below in reversed(splits):
            if split.parts[0] in tree.needs:
                tree = Tree(split, [tree, above, below], tree.needs | above.needs | below.needs)
    return tree
