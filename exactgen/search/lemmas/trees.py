"""From facts that a solver finds contradictory, to a tree of cases that the kernel can check."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exactgen.kernel.lemmas.polynomials import Condition, Junction, Sign, all_of, conjuncts, negated
from exactgen.kernel.lemmas.proofs import added
from exactgen.kernel.lemmas.terms import Sort
from exactgen.kernel.records import Json
from exactgen.search.lemmas.conditions import GivenUp, Model, atoms_in, holds, written
from exactgen.search.lemmas.instances import Instances
from exactgen.search.lemmas.integers import cut
from exactgen.search.lemmas.leaves import Leaf, linear_leaf
from exactgen.search.lemmas.solver import Solver

MAX_NODES = 40_000
MAX_DEPTH = 400
MAX_CUTS = 24  # on one branch


class Tree(NamedTuple):
    top: Leaf | Junction
    children: Sequence["Tree"]
    needs: frozenset[Condition]  # the facts that it uses, and does not get from its own cases


def _tip(leaf: Leaf) -> Tree:
    return Tree(leaf, (), frozenset(leaf.needs))


class Builder:
    """It splits a fact that a solution of the comparisons so far breaks, and drops a split that a case does not use."""

    def __init__(self, instances: Instances, blocked: Mapping[Condition, Leaf], reals: Solver, wholes: Solver) -> None:
        self._instances, self._blocked, self._reals, self._wholes = instances, blocked, reals, wholes
        self._heights = instances.heights()
        self._ranks: dict[Condition, int] = {}
        self._closed: dict[Condition, list[Tree]] = {}  # the leaves so far, by each fact that they need
        self._nodes = 0
        reals.restart()
        for leaf in blocked.values():
            self._remember(_tip(leaf))

    def _remember(self, tree: Tree) -> Tree:
        for fact in tree.needs:
            self._closed.setdefault(fact, []).append(tree)
        return tree

    def _known(self, facts: Mapping[Condition, None], new: Sequence[Condition]) -> Tree | None:
        for part in new:
            for tree in self._closed.get(part, ())[-200:]:
                if all(need in facts or need in new for need in tree.needs):
                    return tree
        return None

    def _rank(self, fact: Condition) -> int:
        """The goal's own facts first, then from the inside out."""
        if fact not in self._ranks:
            is_root = fact in self._instances.roots
            self._ranks[fact] = 0 if is_root else max((self._heights.get(a, 0) for a in atoms_in(fact)), default=0)
        return self._ranks[fact]

    def _instance(self, node: Json) -> Junction:
        self._instances.add(node, fact := added(self._instances.goal, node))
        if not isinstance(fact, Junction):
            raise GivenUp
        return fact

    def _choice(self, facts: Mapping[Condition, None], model: Model) -> Junction | None:
        broken = [fact for fact in facts if isinstance(fact, Junction) and not holds(fact, model)]
        for fact in sorted(broken, key=self._rank):
            if fact not in self._blocked and sum(not self._known(facts, conjuncts(c)) for c in fact.parts) <= 1:
                return fact
        if own := [fact for fact in broken if fact not in self._blocked]:
            return min(own, key=self._rank)
        for clause, leaf in self._blocked.items():
            if not holds(clause, model):
                relation, polynomial = next(sign for sign in leaf.needs if sign not in facts)
                return self._instance(["split", relation, written(polynomial)])
        return None

    def _cut(self, signs: Sequence[Sign], model: Model) -> Junction:
        atoms = self._instances.atoms
        self._wholes.restart(lambda atom: atoms.sorts[atom] != Sort.Real)
        if not self._wholes.allows(signs):
            signs = self._wholes.least(self._wholes.core())
        if (whole := cut(signs, atoms, model)) is None:
            raise GivenUp
        return self._instance(["whole", written(whole)])

    def tree(self, before: Mapping[Condition, None], new: Sequence[Condition], depth: int = 0, cuts: int = 0) -> Tree:
        if known := self._known(before, new):
            return known
        self._nodes += 1
        if self._nodes > MAX_NODES or depth > MAX_DEPTH or cuts > MAX_CUTS:
            raise GivenUp
        facts = {**before, **dict.fromkeys(new)}
        signs = [fact for fact in facts if isinstance(fact, Sign)]
        if not self._reals.allows(signs):
            return self._remember(_tip(linear_leaf(self._reals)))
        if (chosen := self._choice(facts, model := self._reals.model())) is None:
            chosen, cuts = self._cut(signs, model), cuts + 1
        children, needs = [], set[Condition]([chosen] if chosen in facts else [])
        for case in chosen.parts:
            own = [part for part in conjuncts(case) if part not in facts]
            if (child := self.tree(facts, own, depth + 1, cuts)).needs.isdisjoint(own):
                return child
            children.append(child)
            needs |= child.needs.difference(own)
        return Tree(chosen, children, frozenset(needs))


def nodes_of(tree: Tree, instances: Instances) -> list[Json]:
    """First the nodes that add the facts which the tree uses, and then the tree."""
    trees, used = [tree], set[Condition]()
    for top, children, _ in trees:
        trees += children
        if isinstance(top, Leaf):
            for root in top.squares.values():
                instances.add(["square", written(root)])
        used |= {*top.needs, *top.squares} if isinstance(top, Leaf) else {top}
        if len(trees) > 10 * MAX_NODES:
            raise GivenUp
    facts, nodes = list(conjuncts(all_of(*instances.goal.facts))), []
    wanted = {instances.origins[fact] for fact in used.difference(facts) if fact in instances.origins}
    for number, (node, fact, must_stay) in enumerate(instances.nodes):
        if must_stay or number in wanted:
            nodes.append(node)
            facts += conjuncts(fact)
    waiting = [(tree, {fact: number for number, fact in enumerate(facts)}, len(facts))]
    while waiting:
        (top, children, _), numbers, size = waiting.pop()
        if isinstance(top, Leaf):
            nodes.append(["leaf", *([written(w), *(numbers[f] for f in factors)] for w, factors in top.summands)])
            continue
        nodes.append(["cases", numbers[top]])
        for case, child in reversed(list(zip(top.parts, children, strict=True))):
            own = {part: size + place for place, part in enumerate(conjuncts(case))}
            waiting.append((child, numbers | own, size + len(conjuncts(case))))
    return nodes


def clause_of(leaf: Leaf) -> Condition:
    """What the leaf proves: that not all of the facts which it needs can hold."""
    return negated(all_of(*leaf.needs))
