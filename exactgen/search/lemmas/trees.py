"""From facts that a solver finds contradictory, to a tree of cases that the kernel can check."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exactgen.kernel.lemmas.polynomials import Condition, Junction, Sign, all_of, conjuncts, negated
from exactgen.kernel.lemmas.proofs import added
from exactgen.kernel.limits import spend
from exactgen.kernel.records import Json
from exactgen.search.lemmas.conditions import GivenUp, Model, atoms_in, holds, signs_in, written
from exactgen.search.lemmas.instances import Instances
from exactgen.search.lemmas.leaves import Leaf, clashes, linear_leaf
from exactgen.search.lemmas.solver import Solver

MAX_NODES = 40_000
MAX_DEPTH = 400
Facts = dict[Condition, None]  # a set with an order


class Tree(NamedTuple):
    top: Leaf | Junction
    children: Sequence["Tree"]
    needs: frozenset[Condition]  # the facts that it uses, and does not get from its own cases


def _tip(leaf: Leaf) -> Tree:
    return Tree(leaf, (), frozenset(leaf.needs))


class Builder:
    """It splits a fact that a solution of the comparisons so far breaks, and drops a split that a case does not use.

    Without a solver, it only follows facts that have one case left.
    """

    def __init__(self, instances: Instances, blocked: Mapping[Condition, Leaf], solver: Solver | None) -> None:
        self._instances, self._blocked, self._solver = instances, blocked, solver
        self._ranks: dict[Condition, int] = {}
        self._closed: dict[Condition, list[Tree]] = {}  # the leaves so far, by each fact that they need
        self._nodes = 0
        for leaf in blocked.values():
            self._remember(_tip(leaf))

    def build(self, facts: Sequence[Condition]) -> Tree:
        for leaf in clashes(signs_in(*facts)):
            self._remember(_tip(leaf))
        if self._solver:
            self._solver.restart()
        return self._tree({}, facts, 0)

    def _remember(self, tree: Tree) -> Tree:
        for fact in tree.needs:
            self._closed.setdefault(fact, []).append(tree)
        return tree

    def _known(self, facts: Facts, new: Sequence[Condition]) -> Tree | None:
        for part in new:
            spend(5 * len(trees := self._closed.get(part, ())))
            for tree in trees:
                if tree.needs.difference(facts).issubset(new):
                    return tree
        return None

    def _forced(self, facts: Facts) -> Junction | None:
        """A fact that has at most one case which no leaf so far rules out, and which is not settled yet."""
        for fact in facts:
            if isinstance(fact, Junction):
                cases = list(map(conjuncts, fact.parts))
                is_settled = any(all(part in facts for part in case) for case in cases)
                if not is_settled and sum(not self._known(facts, case) for case in cases) <= 1:
                    return fact
        return None

    def _rank(self, fact: Condition) -> int:
        """The goal's own facts first, then from the inside out."""
        if fact not in self._ranks:
            is_root = fact in self._instances.roots
            self._ranks[fact] = (
                0 if is_root else max((self._instances.heights.get(a, 0) for a in atoms_in(fact)), default=0)
            )
        return self._ranks[fact]

    def _instance(self, node: Json) -> Junction:
        self._instances.add(node, fact := added(self._instances.goal, node))
        if not isinstance(fact, Junction):
            raise GivenUp
        return fact

    def _choice(self, facts: Facts, model: Model) -> Junction:
        broken = [fact for fact in facts if isinstance(fact, Junction) and not holds(fact, model)]
        # One whose case is among the facts is broken only through a part of that case, which must be split instead.
        if broken := [fact for fact in broken if not any(facts.keys() >= {*conjuncts(case)} for case in fact.parts)]:
            return min(broken, key=self._rank)
        for clause, leaf in self._blocked.items():
            if not holds(clause, model):
                relation, polynomial = next(sign for sign in leaf.needs if sign not in facts)
                return self._instance(["split", relation, written(polynomial)])
        raise GivenUp

    def _tree(self, before: Facts, new: Sequence[Condition], depth: int) -> Tree:
        if known := self._known(before, new):
            return known
        self._nodes += 1
        if self._nodes > MAX_NODES or depth > MAX_DEPTH:
            raise GivenUp
        spend(2000 + 100 * len(before))
        facts = {**before, **dict.fromkeys(new)}
        if (chosen := self._forced(facts)) is None:
            if self._solver is None:
                raise GivenUp
            if not self._solver.allows(fact for fact in facts if isinstance(fact, Sign)):
                return self._remember(_tip(linear_leaf(self._solver)))
            chosen = self._choice(facts, self._solver.model())
        children, needs = [], set[Condition]([chosen] if chosen in facts else [])
        for case in chosen.parts:
            own = [part for part in conjuncts(case) if part not in facts]
            if (child := self._tree(facts, own, depth + 1)).needs.isdisjoint(own):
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
