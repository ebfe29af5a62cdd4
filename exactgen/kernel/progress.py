"""Hooks through which long loops tell an observer how far they are, and can be stopped."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

observer: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("observer", default=None)
on_checkpoint: ContextVar[Callable[[], None] | None] = ContextVar("on_checkpoint", default=None)


def checkpoint() -> None:
    """Whoever waits may raise here. That makes no fact, just as a limit makes none."""
    if check := on_checkpoint.get():
        check()


def tracked(items: Sequence[T], task: str) -> Iterator[T]:
    """The items, with (task, done, total) reported along the way."""
    report = observer.get()
    for done, item in enumerate(items):
        checkpoint()
        if report:
            report(task, done, len(items))
        yield item
    if report:
        report(task, len(items), len(items))
