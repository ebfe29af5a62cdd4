"""Giving up on a check that takes too much time or memory.

The kernel's work budget is the same on every machine, but only estimates what long numbers cost. This is the
backstop. It can only turn a run into a refusal, so it is no part of the trusted code.
"""

import ctypes
import time
from collections.abc import Callable
from functools import partial
from threading import Event, Thread, active_count, get_ident
from typing import TypeVar

from exactgen.kernel.errors import LimitExceeded

MAX_SECONDS = 300  # of the thread's processor time, so a busy or sleeping machine loses none
MAX_MEMORY = 8 << 30  # bytes, gained since the first look
TICK = 0.2

T = TypeVar("T")


class _Stop(BaseException):
    """Not an `Exception`, so that no handler on the way out takes it for one of its own."""


def _own_clock() -> Callable[[], float]:
    """The calling thread's processor time, for another thread to read."""
    if hasattr(time, "pthread_getcpuclockid"):
        return partial(time.clock_gettime, time.pthread_getcpuclockid(get_ident()))
    return lambda: time.process_time() / max(1, active_count() - 1)  # an even share, where threads have no clocks


def _excess(finished: Event, clock: Callable[[], float]) -> str | None:
    """Wait for a limit to be passed, and name it; or for the task to finish.

    Memory belongs to the process. Beside other threads, the task answers for a share of each change: its share of the
    processor time in which the change came about.
    """
    started, grown, before = clock(), 0.0, None
    while not finished.wait(TICK):
        if clock() - started > MAX_SECONDS:
            return f"too much work: the limit is {MAX_SECONDS} seconds of processor time"
        if clock() - started < 5 * TICK:  # a small task loads nothing to watch it
            continue
        from psutil import Process

        now = clock(), time.process_time(), Process().memory_info().rss
        own, everyone, change = (new - old for new, old in zip(now, before or now, strict=True))
        grown += change * (own / everyone if own < everyone and active_count() > 2 else 1)
        before = now
        if grown > MAX_MEMORY:
            return f"too much memory: the limit is {MAX_MEMORY:,} bytes"
    return None


def watched(task: Callable[[], T]) -> T:
    """The result of the task, which runs in the calling thread; `LimitExceeded` if it has to be stopped."""
    caller, clock, finished, reasons = get_ident(), _own_clock(), Event(), []

    def watch() -> None:
        if reason := _excess(finished, clock):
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
