"""The gap that a user asks of the distances in a check, in place of each search's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from exactgen.kernel.arithmetic.numbers import Q

_asked: ContextVar[Q | None] = ContextVar("gap", default=None)


@contextmanager
def asking_for(gap: Q | None) -> Iterator[None]:
    token = _asked.set(gap)
    try:
        yield
    finally:
        _asked.reset(token)


def gap_or(usual: Q) -> Q:
    return _asked.get() or usual
