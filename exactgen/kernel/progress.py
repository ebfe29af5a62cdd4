"""A hook through which long loops tell an observer how far they are."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

observer: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("observer", default=None)


def tracked(items: Sequence[T], task: str) -> Iterator[T]:
    """The items, with (task, done, total) reported along the way."""
    report = observer.get()
    for done, item in enumerate(items):
        if report:
            report(task, done, len(items))
        yield item
    if report:
        report(task, len(items), len(items))
