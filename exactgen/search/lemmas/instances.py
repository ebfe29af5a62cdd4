"""The facts that a search has added to a goal, each with the node that adds it."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from exactgen.kernel.lemmas.atoms import Atoms
from exactgen.kernel.lemmas.goals import Goal
from exactgen.kernel.lemmas.polynomials import TRUE, Condition, Junction, Sign, conjuncts, negated
from exactgen.kernel.lemmas.proofs import added
from exactgen.kernel.records import Json
from exactgen.search.lemmas.conditions import GivenUp, Model, atoms_in, atoms_under, holds

MAX_UNFOLDED = 4000


def counter_of(atoms: Atoms, number: int) -> int | None:
    """Which argument falls as the atom is unfolded again and again: of a power, a sum or a recursive definition."""
    head = atoms.listed[number].head
    if (function := atoms.functions.get(head)) is None or function.body is None:
        return 1 if head == "^" else None
    return 0 if function.name == "sum" or any(step[0] == head for step in function.body.steps) else None


def unfoldable(
    atoms: Atoms, roots: Sequence[Condition], fuel: int, skipped: str = ""
) -> Iterator[tuple[int, Condition]]:
    """The atoms within reach, with what they unfold to. A recursion on an unknown number goes `fuel` levels down."""
    waiting, done = deque((atom, tuple[str, ...]()) for atom in atoms_in(*roots)), set()
    while waiting:
        number, above = waiting.popleft()
        if number in done or atoms.listed[number].head == skipped:
            continue
        atom = atoms.listed[number]
        waiting.extendleft((inner, above) for inner in atoms_under(atom))
        if (counter := counter_of(atoms, number)) is not None and (counter or atom.arguments[0].value is None):
            if above.count(atom.head) >= fuel:
                continue
            above = (*above, atom.head)
        done.add(number)
        if len(done) > MAX_UNFOLDED:
            raise GivenUp
        yield number, (unfolded := atoms.unfolded(number))
        waiting.extend((inner, above) for inner in atoms_in(unfolded))


class Instances:
    def __init__(self, goal: Goal, roots: Iterable[Condition]) -> None:
        self.goal, self.atoms = goal, goal.atoms
        self.roots = [part for root in roots for part in conjuncts(root)]
        self.nodes: list[tuple[Json, Condition, bool]] = []  # each with its fact, and whether it must stay
        self.origins: dict[Condition, int] = {}  # the node behind each part of those facts
        self.unfolded: dict[int, Condition] = {}
        self.is_telling = False  # whether values that meet these facts are worth showing to a reader
        self._atoms = len(self.atoms.listed)

    @property
    def facts(self) -> list[Condition]:
        return [*self.roots, *self.origins]

    def add(self, node: Json, fact: Condition | None = None) -> bool:
        """Whether the fact is new. A node that made atoms stays in the proof, since later numbers count them."""
        fact = added(self.goal, node) if fact is None else fact
        new = [part for part in conjuncts(fact) if part not in self.origins]
        made, self._atoms = len(self.atoms.listed) > self._atoms, len(self.atoms.listed)
        if new or made:
            self.origins |= dict.fromkeys(new, len(self.nodes))
            self.nodes.append((node, fact, made))
        return bool(new)

    def assume(self, node: Json, fact: Condition | None = None) -> None:
        """Add a fact that counts as one of the goal's own."""
        self.add(node, fact := added(self.goal, node) if fact is None else fact)
        self.roots += conjuncts(fact)

    def unfold(self, fuel: int, skipped: str = "") -> None:
        for atom, fact in unfoldable(self.atoms, self.roots, fuel, skipped):
            self.unfolded[atom] = fact
            self.add(["unfold", atom], fact)

    def reasons(self, model: Model) -> tuple[list[Sign], list[int]]:
        """The comparisons by which the model meets the facts that matter, and the atoms in them."""
        signs: dict[Sign, None] = {}
        seen: set[int] = set()
        waiting: list[Condition] = list(self.roots)
        while waiting:
            inner = atoms_in(*(found := [sign for fact in waiting for sign in _reasons(fact, model)]))
            signs |= dict.fromkeys(found)
            waiting = []
            for atom in inner:
                if atom not in seen:
                    seen.add(atom)
                    inner += atoms_under(self.atoms.listed[atom])
                    waiting.append(self.unfolded.get(atom, TRUE))
        for root in self.roots:  # what a lemma assumes may be needed beside what it concludes
            cases = (
                [negated(case) for case in root.parts if isinstance(case, Sign)] if isinstance(root, Junction) else []
            )
            signs |= dict.fromkeys(case for case in cases if isinstance(case, Sign) and holds(case, model))
        for node, fact, _ in self.nodes:
            if node[0] in ("equal", "whole", "split") and seen.issuperset(atoms_in(fact)):
                signs |= dict.fromkeys(_reasons(fact, model))
        return list(signs), sorted(seen)

    @cached_property
    def heights(self) -> dict[int, int]:
        """Each atom is higher than those that it is made of."""
        heights: dict[int, int] = {}
        stack = [(atom, False) for atom in self.unfolded]
        while stack:
            atom, is_ready = stack.pop()
            if is_ready or atom not in heights:
                inner = atoms_under(self.atoms.listed[atom]) + atoms_in(self.unfolded.get(atom, TRUE))
                heights[atom] = 1 + max((heights.get(part, 0) for part in inner), default=0) if is_ready else 0
                stack += [] if is_ready else [(atom, True), *((part, False) for part in inner)]
        return heights


def _reasons(condition: Condition, model: Model) -> Iterator[Sign]:
    if isinstance(condition, Sign):
        yield condition
    elif condition.relation == "and":
        for part in condition.parts:
            yield from _reasons(part, model)
    else:  # the last case of an implication is its conclusion, which says the most
        yield from _reasons(next(part for part in reversed(condition.parts) if holds(part, model)), model)
