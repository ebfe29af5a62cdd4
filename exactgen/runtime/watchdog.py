"""Giving up on a check that takes too much time or memory.

The kernel's work budget is the same on every machine, but only estimates what long numbers cost. This is the
backstop. It can only turn a run into a refusal, so it is no part of the trusted code.
"""

import ctypes
import time
from collections.abc import Callable
from threading import Event, Thread, get_ident
from typing import TypeVar

from exactgen.kernel.errors import LimitExceeded

MAX_SECONDS = 300  # of processor time, so a busy or sleeping machine loses none
MAX_MEMORY = 8 << 30  # bytes, beyond what the process held at the first look
TICK = 0.2

T = TypeVar("T")


class _Stop(BaseException):
    """Not an `Exception`, so that no handler on the way out takes it for one of its own."""


def _excess(finished: Event) -> str | None:
    """Wait for a limit to be passed, and name it; or for the task to finish."""
    started, held = time.process_time(), None
    while not finished.wait(TICK):
        from psutil import Process

        memory = Process().memory_info().rss
        held = held or memory
        if memory - held > MAX_MEMORY:
            return f"too much memory: the limit is {MAX_MEMORY:,} bytes"
        if time.process_time() - started > MAX_SECONDS:
            return f"too much work: the limit is {MAX_SECONDS} seconds of processor time"
    return None


def watched(task: Callable[[], T]) -> T:
    """The result of the task, which runs in the calling thread; `LimitExceeded` if it has to be stopped."""
    caller, finished, reasons = get_ident(), Event(), []

    def watch() -> None:
        if reason := _excess(finished):
            reasons.append(reason)
            while not finished.is_set():  # a library may lose the exception
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(caller), ctypes.py_object(_Stop))
                finished.wait(5 * TICK)

    watcher = Thread(target=watch, daemon=True)
    try:
        try:
            watcher.start()
            result = task()
        finally:
            finished.set()
            if watcher.is_alive():  # an interrupt may have come before it started
                watcher.join()
        if not reasons:
            return result
        reason = reasons[0]
    except _Stop:
        finished.set()
        reason = reasons[0]
    except MemoryError:
        reason = "out of memory"
    except RecursionError:
        reason = "too many levels of nesting"
    raise LimitExceeded(reason)
