"""Values at which a lemma is false, as simple as can be found."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from math import floor
from random import Random

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.errors import LimitExceeded, Rejected
from exactgen.kernel.lemmas.atoms import Atoms, not_negative
from exactgen.kernel.lemmas.polynomials import Condition, Polynomial, compared, negated
from exactgen.kernel.lemmas.terms import Sort
from exactgen.kernel.lemmas.text import Lemma, Lemmas
from exactgen.kernel.lemmas.values import Evaluator, admits
from exactgen.kernel.limits import work_budget
from exactgen.search.lemmas.conditions import GivenUp, atoms_of, degree, reached_from, signs_in
from exactgen.search.lemmas.graphs import extreme_points
from exactgen.search.lemmas.instances import counter_of, unfoldable
from exactgen.search.lemmas.solver import Solver

Point = dict[str, Q]
SIMPLE = [Q(text) for text in "0 1 -1 2 1/2 -2 -1/2 3 1/3 2/3 1/4 3/4 3/2 4 -3 5 6 7 8 10".split()]  # noqa: SIM905
LARGE = [Q(n) for n in (9, 11, 12, 16, 20, 32, 50, 64, 100, 256, 1000)]
TRIALS = 150
MAX_SIZES = 36  # how many values are tried for the parameters that count recursions
SOLVED_SIZE = 8  # up to this total of them, the solver is asked
EVALUATION_STEPS = 20_000_000


def _tuples(lists: Sequence[Sequence[Q]]) -> Iterator[tuple[Q, ...]]:
    """All choices from the lists, those with early entries first."""

    def summing_to(total: int, start: int) -> Iterator[tuple[Q, ...]]:
        if not total or start == len(lists):
            yield from [tuple(own[0] for own in lists[start:])] * (not total)
            return
        for place, value in reversed(list(enumerate(lists[start][: total + 1]))):
            yield from ((value, *rest) for rest in summing_to(total - place, start + 1))

    return chain.from_iterable(summing_to(total, 0) for total in range(sum(map(len, lists)) + 1))


def _approaching(value: Q, sort: Sort) -> Iterator[Q]:
    """Simple numbers, and then ever closer ones: the convergents of its continued fraction, and their neighbours."""
    yield from (simple for simple in SIMPLE[:12] if admits(sort, simple))
    if sort != Sort.Real:
        yield from (size * value / abs(value) for size in range(4, min(int(abs(value)), 65)))
    (a, b), (c, d), rest = (0, 1), (1, 0), value
    for _ in range(80):
        whole = int(floor(rest))
        (a, b), (c, d) = (c, d), (a + whole * c, b + whole * d)
        yield Q(c, d)
        if rest == whole:
            return
        yield Q(a + c, b + d)
        rest = 1 / (rest - whole)


class Finder:
    def __init__(self, text: Lemmas, lemma: Lemma, solver: Solver) -> None:
        self._text, self._lemma, self._solver = text, lemma, solver

    def fails_at(self, point: Mapping[str, Q]) -> bool:
        lemma, holds = self._lemma, Evaluator(self._text.functions)
        if all(admits(sort, point[name]) for name, sort in lemma.parameters.items()):
            with suppress(Rejected, LimitExceeded):
                return all(holds(part, point) for part in lemma.assumptions) and not holds(lemma.conclusion, point)
        return False

    def simplified(self, point: Point) -> Point:
        with work_budget(EVALUATION_STEPS):
            for name, sort in self._lemma.parameters.items():
                tried = (point | {name: value} for value in _approaching(point[name], sort))
                point = next(filter(self.fails_at, tried), point)
        return point

    def by_trial(self, trials: int = TRIALS) -> Point | None:
        parameters, random = self._lemma.parameters, Random(0)
        lists = [[value for value in SIMPLE + LARGE if admits(sort, value)] for sort in parameters.values()]
        drawn = ([random.choice(own) for own in lists] for _ in range(trials // 3 * (len(lists) > 1)))
        listed = chain(islice(_tuples(lists), trials) if len(lists) < 200 else (), drawn)
        with work_budget(EVALUATION_STEPS):
            found = next(filter(self.fails_at, (dict(zip(parameters, own, strict=True)) for own in listed)), None)
        return None if found is None else self.simplified(found)

    def _denial(self, fixed: Point) -> tuple[Atoms, list[str], list[Condition]]:
        lemma = self._lemma
        free = {name: sort for name, sort in lemma.parameters.items() if name not in fixed}
        atoms = Atoms(self._text.functions, free)
        values = dict(zip(free, atoms.parameters, strict=True)) | {name: Polynomial.of(fixed[name]) for name in fixed}
        arguments = [values[name] for name in lemma.parameters]
        *assumed, concluded = (atoms.at(f, lemma.parameters, arguments) for f in (*lemma.assumptions, lemma.conclusion))
        return atoms, list(free), [not_negative(lemma.parameters, arguments), *assumed, negated(concluded)]

    def _counters(self) -> list[str]:
        """The integer parameters on which it depends how far a recursion goes."""
        atoms, names, facts = self._denial({})
        reached = []
        for number, _ in unfoldable(atoms, facts, 1) if set(self._lemma.parameters.values()) - {Sort.Real} else ():
            if (counter := counter_of(atoms, number)) is not None:
                reached += atoms_of(atoms.listed[number].arguments[counter])
        reached = reached_from(atoms, reached)
        return [name for number, name in enumerate(names) if number in reached and atoms.sorts[number] != Sort.Real]

    def by_solver(self) -> Point | None:
        counters = self._counters()
        sizes = [Q(k) for n in range(MAX_SIZES) for k in dict.fromkeys((n, -n))]
        lists = [[k for k in sizes if admits(self._lemma.parameters[name], k)] for name in counters]
        for values in islice(_tuples(lists), MAX_SIZES):
            if (found := self._solved(dict(zip(counters, values, strict=True)))) is not None:
                return found
        return None

    def _solved(self, fixed: Point) -> Point | None:
        atoms, names, facts = self._denial(fixed)
        for value in extreme_points(atoms, facts) if len(names) == 1 else ():
            if self.fails_at(point := fixed | {names[0]: value}):
                return self.simplified({name: point[name] for name in self._lemma.parameters})
        if sum(map(abs, fixed.values())) > SOLVED_SIZE:
            return None
        unfolded = dict(unfoldable(atoms, facts, 4))
        facts += unfolded.values()
        divisors = [atoms.listed[number].arguments[1] for number in unfolded if atoms.listed[number].head == "/"]
        multiplies = any(degree(sign.polynomial) > 1 for sign in signs_in(*facts))
        self._solver.restart(lambda atom: atoms.sorts[atom] != Sort.Real, multiplies=multiplies)
        for more in [[compared(divisor, "!=") for divisor in divisors]] * bool(divisors) + [[]]:
            with suppress(GivenUp):
                if self._solver.allows(facts + more):
                    for point in self._points(atoms, names, facts + more)[::-1]:
                        if self.fails_at(point := fixed | point):
                            return self.simplified({name: point[name] for name in self._lemma.parameters})
        return None

    def _points(self, atoms: Atoms, names: Sequence[str], facts: list[Condition]) -> list[Point]:
        """The solver's solution, and those after each parameter in turn is fixed at a value that is simple."""
        models = [self._solver.model()]
        with suppress(GivenUp):
            for number, unknown in enumerate(atoms.parameters[:16]):
                for value in _approaching(models[-1].get((number,), ONE), atoms.sorts[number]):
                    if self._solver.allows([*facts, fixing := compared(unknown, "==", Polynomial.of(value))]):
                        facts = [*facts, fixing]
                        models.append(self._solver.model())
                        break
        return [{name: model.get((number,), ZERO) for number, name in enumerate(names)} for model in models]
