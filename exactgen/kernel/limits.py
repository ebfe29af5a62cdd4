"""Stated limits, and the work budget that keeps a small certificate from running for hours."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.progress import checkpoint

MAX_FILE_BYTES = 1 << 30
MAX_DIGITS = 100_000  # characters in one written rational
MAX_BITS = 1 << 18  # size of a number that is carried from layer to layer
MAX_NESTING = 40
MAX_LAYERS = 20_000
MAX_WIDTH = 1 << 23
MAX_DIMENSION = 16
MAX_CELLS = 1 << 24
MAX_FAMILIES = 200_000
MAX_VERTICES = 20_000_000  # coordinates of the vertices of one curve
MAX_ARRAY_BYTES = 1 << 30  # of the digits in one array of long numbers
MAX_STEPS = 2_000_000_000  # one step is about one operation on small rationals

_steps_left: ContextVar[list[int] | None] = ContextVar("steps_left", default=None)


def within(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise LimitExceeded(f"too many {what}: the limit is {limit:,}")


def room_for(count: int, bits: int) -> None:
    """Ask before making an array of long numbers in one call, which nothing can interrupt."""
    within(count * bits >> 3, MAX_ARRAY_BYTES, "bytes of long numbers")


@contextmanager
def work_budget(steps: int = 0) -> Iterator[list[int]]:
    """Everything inside shares MAX_STEPS; a nested budget is the outer one. A trial in a search has its `steps`."""
    token = _steps_left.set(left := [steps] if steps else _steps_left.get() or [MAX_STEPS])
    try:
        yield left
    finally:
        _steps_left.reset(token)


def spend(steps: int, bits: int = 0) -> None:
    """Pay in advance for `steps` operations on numbers of about `bits` bits."""
    checkpoint()
    left = _steps_left.get() or [MAX_STEPS]
    blocks = bits >> 9
    left[0] -= steps * (1 + blocks + (blocks * blocks >> 5))
    if left[0] < 0:
        raise LimitExceeded(f"too much work: the limit is {MAX_STEPS:,} arithmetic steps")
