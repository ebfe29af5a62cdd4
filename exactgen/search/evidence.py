"""The facts found so far about one distance. A search holds facts and witnesses, never bare bounds."""

from collections.abc import Callable, Sequence

from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.errors import BadInput, Undecided
from exactgen.kernel.facts import Fact, Witness, derive
from exactgen.kernel.objects import Law, expect_law
from exactgen.search.anytime import best_of, leading_to, offer
from exactgen.search.claims import meets, padded


def check_dimensions(first: Law, second: Law) -> None:
    if first.dimension != second.dimension:
        raise BadInput(f"the laws have different dimensions: {first.dimension} and {second.dimension}")


def far_end(fact: Fact, law: Law) -> Law:
    """The other law of a distance."""
    first, second = fact.subject.objects
    return expect_law(second if first is law else first, "a distance")


def joined(first: Law, second: Law, before: Fact, after: Fact) -> Fact:
    """The triangle inequality, from the first law to a third and on to the second."""
    return derive("via", [first, second], premises=[before, after])


def through(laws: Sequence[Law], moves: Sequence[Fact | None], inner: Callable[[Law, Law], Fact]) -> Fact:
    """Move each of two laws to a nearby one, if it has a move, and compare those by `inner`."""
    (first, second), (before, after) = laws, moves
    start, end = far_end(before, first) if before else first, far_end(after, second) if after else second

    def outward(fact: Fact) -> Fact:
        fact = joined(start, second, fact, after) if after else fact
        return joined(first, second, before, fact) if before else fact

    def lift(fact: Fact) -> Fact | None:
        move = before or after
        return outward(fact) if move and fact.subject.is_same(move.subject._replace(objects=(start, end))) else None

    with leading_to(lift):
        found = inner(start, end)
    return outward(found)


class Evidence:
    def __init__(self, first: Law, second: Law, ground: str = "l2") -> None:
        self.first, self.second, self.ground = first, second, ground
        self._best: list[Fact] = []  # those that give the upper and the lower bound; one may give both

    def keep(self, fact: Fact) -> Enclosure:
        self._best = best_of([*self._best, fact])
        offer(fact)
        return fact.enclosure

    def derived(self, step: Witness, *premises: Fact) -> Fact:
        """Put a rule and its witness to the kernel."""
        witness = {key: value for key, value in step.items() if key != "rule"} | {"ground": self.ground}
        return derive(step["rule"], [self.first, self.second], witness, premises)

    def add(self, step: Witness, *premises: Fact) -> Enclosure:
        return self.keep(self.derived(step, *premises))

    def add_through(self, side: int, near: "Evidence", far: Callable[[Law, Law], "Evidence"]) -> Enclosure:
        """Move the law on one side (0 or 1) as `near` does, and leave the rest of the way to the search `far`."""
        moves = [None, near.fact] if side else [near.fact, None]
        return self.keep(through([self.first, self.second], moves, lambda a, b: far(a, b).fact))

    def adopt(self, other: "Evidence") -> None:
        """Keep what was found about the same two laws."""
        for fact in other._best:
            self.keep(fact)

    @property
    def fact(self) -> Fact:
        if not self._best:
            raise Undecided("no bound on the distance was found")
        return self._best[0] if len(self._best) == 1 else derive("meet", [self.first, self.second], premises=self._best)

    @property
    def enclosure(self) -> Enclosure:
        return self.fact.enclosure

    def meets(self, gap: Q) -> bool:
        """Would the claim's (upper − lower)/upper be at most `gap`?"""
        return bool(self._best) and meets(found if (found := self.enclosure).is_exact else padded(found), gap)


Search = Callable[[Law, Law, str, Q], Evidence]  # of two laws, a ground norm and a relative gap
