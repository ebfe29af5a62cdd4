"""Goals in one real variable, settled by the exact graphs of their terms instead of by cases."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.errors import LimitExceeded, Rejected
from exactgen.kernel.lemmas.atoms import Atoms
from exactgen.kernel.lemmas.polynomials import Condition, Polynomial, Sign, conjuncts
from exactgen.kernel.lemmas.ranges import graph_of
from exactgen.kernel.networks.graphs import Graph
from exactgen.kernel.records import Json
from exactgen.search.lemmas.conditions import atoms_in, atoms_under, signs_in, written

KNOTS = 1 << 18  # a sum of many ramps does not fold, and is best met by listing knots
MAX_RANGES = 64


class Question(NamedTuple):
    """The arguments of a range."""

    polynomial: Polynomial
    atom: int | None
    low: Q | None
    high: Q | None
    knots: int

    def node(self) -> Json:
        ends = [None if end is None else str(end) for end in (self.low, self.high)]
        return ["range", written(self.polynomial), self.atom, *ends, self.knots]


def _kinds(atoms: Atoms, head: str, seen: set[str]) -> set[str]:
    """Which of a sum, a recursion and a network stand behind a head."""
    if (function := atoms.functions.get(head)) is None or head in seen:
        return set()
    seen.add(head)
    heads = {str(step[0]) for step in function.body.steps} if function.body else set()
    own = {"sum": function.name == "sum", "recursion": head in heads, "network": function.network is not None}
    return {kind for kind in own if own[kind]}.union(*(_kinds(atoms, inner, seen) for inner in heads))


def questions(atoms: Atoms, facts: Sequence[Condition]) -> list[Question]:
    """For each term of a goal with one parameter at most, and each interval between the bounds on that."""
    reached, seen = atoms_in(*facts), set[int]()
    for atom in reached:
        reached += [] if atom in seen else atoms_under(atoms.listed[atom])
        seen.add(atom)
    variables, heads = [atom for atom in sorted(seen) if atom < len(atoms.parameters)], set[str]()
    kinds = set[str]().union(*(_kinds(atoms, atoms.listed[atom].head, heads) for atom in seen))
    if len(variables) > 1 or not kinds:
        return []
    x = tuple(variables)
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
            form = sign.polynomial - Polynomial.of(sign.polynomial.terms.get((), ZERO))
            terms_asked[form.scaled(1 / form.terms[max(form.terms)])] = None
    return [
        Question(polynomial, x[0] if x else None, start, end, KNOTS * ("sum" in kinds))
        for start, end in pairwise([low, *sorted(inside), high])
        for polynomial in terms_asked
    ][:MAX_RANGES]


def extreme_points(atoms: Atoms, facts: Sequence[Condition]) -> Iterator[Q]:
    """Where the terms are greatest and least, and far out where they may be unbounded."""
    for question in questions(atoms, facts):
        with suppress(Rejected, LimitExceeded):
            if isinstance(graph := graph_of(atoms, *question), Graph):
                for at in graph.peak(1).at, graph.peak(-1).at:
                    yield at
                    yield from (at * 10**power for power in (3, 40) if None in (question.low, question.high))
        yield from (end for end in (question.low, question.high) if end is not None)
