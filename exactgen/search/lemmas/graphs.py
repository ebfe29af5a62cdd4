"""Goals in one real variable, settled by the exact graphs of their terms instead of by cases."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.errors import LimitExceeded, Rejected
from exactgen.kernel.lemmas.atoms import Atoms
from exactgen.kernel.lemmas.polynomials import Condition, Polynomial, Sign, all_of, compared, conjuncts, implies
from exactgen.kernel.lemmas.ranges import graph_of
from exactgen.kernel.limits import work_budget
from exactgen.kernel.networks.graphs import Graph
from exactgen.kernel.records import Json
from exactgen.search.lemmas.conditions import atoms_in, form_of, reached_from, signs_in, written

FOLD, LIST = (0, 20_000_000), (1 << 18, 50_000_000)  # ways to trace a graph: the knots to list, and the steps to spend
MAX_RANGES = 64


class Question(NamedTuple):
    """The arguments of a range."""

    polynomial: Polynomial
    atom: int | None
    low: Q | None
    high: Q | None

    def node(self, knots: int) -> Json:
        ends = [None if end is None else str(end) for end in (self.low, self.high)]
        return ["range", written(self.polynomial), self.atom, *ends, knots]

    def if_constant(self, value: Q) -> Condition:
        """The fact that the node adds if the polynomial has this one value."""
        x, ends = Polynomial.of(1, self.atom or 0), ((">=", self.low), ("<=", self.high))
        inside = all_of(*(compared(x, relation, Polynomial.of(end)) for relation, end in ends if end is not None))
        return implies(inside, all_of(*(compared(self.polynomial, side, Polynomial.of(value)) for side, _ in ends)))


def _kinds(atoms: Atoms, head: str, seen: set[str]) -> set[str]:
    """Which of a sum, a recursion and a network stand behind a head."""
    if (function := atoms.functions.get(head)) is None or head in seen:
        return set()
    seen.add(head)
    heads = {str(step[0]) for step in function.body.steps} if function.body else set()
    own = {"sum": function.name == "sum", "recursion": head in heads, "network": function.network is not None}
    return {kind for kind in own if own[kind]}.union(*(_kinds(atoms, inner, seen) for inner in heads))


def ways(atoms: Atoms) -> list[tuple[int, int]]:
    """The ways to try in turn. A sum of many ramps does not fold, and without depth, cases are quick enough."""
    heads: set[str] = set()
    kinds = set[str]().union(*(_kinds(atoms, atom.head, heads) for atom in atoms.listed))
    return [LIST, FOLD] if "sum" in kinds else [FOLD, LIST] if kinds else []


def questions(atoms: Atoms, facts: Sequence[Condition]) -> list[Question]:
    """For each term of a goal with one parameter at most, and each interval between the bounds on that."""
    x = tuple(atom for atom in reached_from(atoms, atoms_in(*facts)) if atom < len(atoms.parameters))
    if len(x) > 1:
        return []
    roots = {
        sign: -terms.get((), ZERO) / terms[x]
        for sign in signs_in(*facts)
        if (terms := sign.polynomial.terms).keys() <= {(), x}
    }
    sure = [part for fact in facts for part in conjuncts(fact) if isinstance(part, Sign) and part in roots]
    low = max((roots[sign] for sign in sure if sign.polynomial.terms[x] > 0), default=None)
    high = min((roots[sign] for sign in sure if sign.polynomial.terms[x] < 0), default=None)
    inside = {root for root in roots.values() if (low is None or low < root) and (high is None or root < high)}
    terms_asked: dict[Polynomial, None] = {}
    for sign in signs_in(*facts):
        if sign not in roots:  # p and c − p have one graph
            form = form_of(sign.polynomial)
            terms_asked[form.scaled(1 / form.terms[max(form.terms)])] = None
    return [
        Question(polynomial, x[0] if x else None, start, end)
        for start, end in pairwise([low, *sorted(inside), high])
        for polynomial in terms_asked
    ][:MAX_RANGES]


def extreme_points(atoms: Atoms, facts: Sequence[Condition]) -> list[Q]:
    """Where the terms are greatest and least, and far out where they may be unbounded."""
    for knots, steps in ways(atoms):
        points: list[Q] = []
        with suppress(LimitExceeded), work_budget(steps):
            for question in questions(atoms, facts):
                with suppress(Rejected):
                    if isinstance(graph := graph_of(atoms, *question, knots), Graph):
                        points += [graph.peak(sign).at * 10**power for power in (0, 3, 40) for sign in (1, -1)]
                points += [end for end in (question.low, question.high) if end is not None]
            return points
    return []
