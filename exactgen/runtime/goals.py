"""What ends a search early: a deadline, Ctrl-C, or bounds that are close enough.

A search is stopped only at a `checkpoint`, such as where the kernel pays for work and may be refused in any case. So
nothing is left half done that a limit would not leave so too.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic

from exactgen.kernel.progress import on_checkpoint

GRACE_SECONDS = 0.4  # shared by all that begins after the deadline, so that what is quick is still answered
OUT_OF_TIME = "the time ran out"


class Stopped(BaseException):
    """Not an `Exception`, so that no search takes it for a limit and goes on, or caches what it has."""


class Goal:
    """`deadline` is by `monotonic`, and `show` is told the bounds so far."""

    def __init__(self, deadline: float = inf, show: Callable[[str], None] | None = None) -> None:
        self.deadline, self.show = deadline, show
        self.has_begun = False  # from then on there is something to stop
        self.was_cut = False
        self.outer: Goal | None = None

    def end(self) -> float:
        return min(self.deadline, self.outer.end()) if self.outer else self.deadline

    def chain(self) -> list["Goal"]:
        return [self, *self.outer.chain()] if self.outer else [self]


goal: ContextVar[Goal | None] = ContextVar("goal", default=None)
is_alone: ContextVar[bool] = ContextVar("is_alone", default=False)  # the process ends after this one search


@contextmanager
def pursuing(own: Goal) -> Iterator[Goal]:
    """Inside, the earlier of this deadline and any outer one holds."""
    own.outer = goal.get()
    own.show = own.show or (own.outer.show if own.outer else None)
    token = goal.set(own)
    try:
        yield own
    finally:
        goal.reset(token)


def seconds_left() -> float:
    return (own.end() if (own := goal.get()) else inf) - monotonic()


def was_cut() -> bool:
    return bool((own := goal.get()) and own.was_cut)


@contextmanager
def stoppable(
    tick: Callable[[float], None] | None = None, may_stop: Callable[[], bool] = lambda: True
) -> Iterator[None]:
    """Inside, a checkpoint past the deadline raises `Stopped`, if it `may_stop`; any other tells `tick` the time."""
    if (own := goal.get()) is None:
        yield
        return
    goals, began = own.chain(), monotonic()
    due = began

    def check() -> None:
        nonlocal due
        if (now := monotonic()) < due:
            return
        if now > (end := own.end()) + GRACE_SECONDS * (began > end) and may_stop():
            for one in goals:
                one.was_cut = True
            raise Stopped
        due = now + 0.01
        if tick:
            tick(now)

    for one in goals:
        one.has_begun = True
    token = on_checkpoint.set(check)
    try:
        yield
    finally:
        on_checkpoint.reset(token)


def is_late(reserve: float) -> bool:
    """For a search that stops by itself, and then needs so many seconds more."""
    late = seconds_left() < reserve
    for one in own.chain() if (own := goal.get()) else ():
        one.has_begun, one.was_cut = True, one.was_cut or late
    return late
