"""Bounds that improve as one waits. Searches `offer` their facts, and `best_in_time` has the best when one is stopped.

Being watched changes nothing in a search: one that runs to its end returns the same fact as ever.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from math import inf
from time import monotonic

from exactgen.formats.certificates import cost_of
from exactgen.kernel import limits
from exactgen.kernel.arithmetic.decimals import in_words
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q
from exactgen.kernel.errors import ExactgenError, LimitExceeded, Undecided
from exactgen.kernel.facts import Fact, Subject, derive
from exactgen.kernel.limits import work_budget
from exactgen.runtime.goals import OUT_OF_TIME, Goal, Stopped, goal, pursuing, seconds_left, stoppable
from exactgen.search.claims import padded

_AFFORDABLE = 0.9  # of the budget; the rest is for reading the objects, and for other claims
_FIRST_BOUND_SECONDS = 0.3  # for each way to a first bound; the last takes longer if all else has failed

tolerance: ContextVar[Q] = ContextVar("tolerance", default=ZERO)  # a width that is enough, whatever the gap


def is_close(found: Enclosure) -> bool:
    return found.width <= tolerance.get()


def best_of(facts: Sequence[Fact]) -> list[Fact]:
    """Those that give the upper and the lower bound; one may give both.

    The last is left out if `verify` could not afford them with it.
    """
    above = min(facts, key=lambda one: (one.enclosure.upper, -one.enclosure.lower))
    below = max([above, *facts], key=lambda one: one.enclosure.lower)
    best = [above] if below is above else [above, below]
    return best if len(facts) == 1 or cost_of(best) <= _AFFORDABLE * limits.MAX_STEPS else list(facts[:-1])


class _CloseEnough(BaseException):
    pass


class _Watch:
    """The best facts about the number that was asked for."""

    def __init__(self, subject: Subject, name: str) -> None:
        self.subject, self._name, self.best = subject, name, list[Fact]()
        is_timed = seconds_left() < inf
        self.patience = 4 if is_timed else 12  # the time spent searching, to that spent on `meanwhile`
        self.due = monotonic() + (min(seconds_left() / 8, 1) if is_timed else inf if tolerance.get() else 2)
        self._next_shown = monotonic() + 1

    def keep(self, fact: Fact) -> None:
        if self.subject.is_same(fact.subject):
            self.best = best_of([*self.best, fact])

    def _enclosure(self) -> Enclosure:
        return self.best[0].enclosure.meet(self.best[-1].enclosure)

    def take(self, fact: Fact) -> None:
        self.keep(fact)
        if self.best and tolerance.get() and is_close(padded(self._enclosure())):
            raise _CloseEnough

    def tick(self, now: float) -> None:
        if now >= self._next_shown and self.best and (own := goal.get()) and own.show:
            self._next_shown = now + 0.5
            own.show(f"So far, {self._name} is {in_words(self._enclosure())}")

    def fact(self) -> Fact:
        return self.best[0] if len(self.best) == 1 else derive("meet", self.subject.objects, premises=self.best)


_listening: ContextVar[tuple[_Watch, Callable[[Fact], None]] | None] = ContextVar("listening", default=None)


@contextmanager
def _listener(watch: _Watch, take: Callable[[Fact], None]) -> Iterator[None]:
    token = _listening.set((watch, take))
    try:
        yield
    finally:
        _listening.reset(token)


def offer(fact: Fact) -> None:
    """A fact that bears on nothing that was asked is ignored."""
    if listening := _listening.get():
        listening[1](fact)


@contextmanager
def leading_to(lift: Callable[[Fact], Fact | None]) -> Iterator[None]:
    """Inside, an offered fact is passed outward as what `lift` concludes from it, if anything."""
    if (listening := _listening.get()) is None:
        yield
        return
    watch, outer = listening
    with _listener(watch, lambda fact: outer(lift(fact) or fact)):
        yield


def meanwhile(facts: Callable[[], Iterable[Fact]], width: float = inf) -> None:
    """For a search that has no fact until its end: offer what it has now, if that is worth the check.

    It is from time to time, and whenever the `width` that floats expect is small enough.
    """
    if (listening := _listening.get()) is None:
        return
    (watch, take), began = listening, monotonic()
    if began >= watch.due or (width < inf and Q(width) < tolerance.get()):
        with suppress(LimitExceeded), work_budget(limits.MAX_STEPS):
            for fact in facts():
                take(fact)
        watch.due = max(watch.due, monotonic() + watch.patience * (monotonic() - began))


def _add_first_bound(watch: _Watch, ways: Sequence[Callable[[], Fact]]) -> None:
    token = goal.set(None)
    try:
        for way in ways:
            seconds = _FIRST_BOUND_SECONDS if watch.best or way is not ways[-1] else inf
            with suppress(Stopped, ExactgenError), pursuing(Goal(monotonic() + seconds)), stoppable():
                watch.keep(way())
    finally:
        goal.reset(token)


def best_in_time(subject: Subject, name: str, search: Callable[[], Fact], *first_bounds: Callable[[], Fact]) -> Fact:
    """The search's fact; or, if it is stopped, the best that it offered, with the cheap first bounds.

    Without any of those, it is not stopped before its own first bound.
    """
    if goal.get() is None and not tolerance.get():
        return search()
    watch = _Watch(subject, name)
    try:
        with _listener(watch, watch.take), stoppable(watch.tick, lambda: bool(watch.best or first_bounds)):
            return search()
    except _CloseEnough:
        pass
    except Stopped:
        _add_first_bound(watch, first_bounds)
        if not watch.best:
            raise Undecided(f"{OUT_OF_TIME} before {name} had any bound") from None
    finally:
        if (own := goal.get()) and own.show:
            own.show("")
    return watch.fact()
