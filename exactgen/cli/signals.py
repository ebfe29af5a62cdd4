"""Ctrl-C, SIGTERM and SIGHUP end the process promptly, with status 128 + the signal, and leave nothing behind.

Once a search has begun, the first Ctrl-C only ends the search, and the command goes on to give what it has.
"""

import _thread
import atexit
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from math import inf

from exactgen.runtime.goals import Goal

GRACE_SECONDS = 1.5  # for the command to unwind by itself
ECHO_SECONDS = 0.2  # a wrapper may pass on the Ctrl-C that we have just had from the terminal
INTERRUPTS = Goal()  # Ctrl-C sets its deadline
SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class _Listener:
    def __init__(self) -> None:
        self._first = inf

    def ends_only_the_search(self, number: int) -> bool:
        if number != signal.SIGINT or not INTERRUPTS.has_begun or time.monotonic() > self._first + ECHO_SECONDS:
            return False
        self._first = min(self._first, time.monotonic())
        INTERRUPTS.deadline = min(INTERRUPTS.deadline, self._first)
        return True


def _end(status: int) -> None:
    """At once: a library may be in a long call, or an abandoned thread in compiled code. Workers follow."""
    for part in list(getattr(sys.modules.get("exactgen.formats.files"), "unfinished", ())):
        with suppress(OSError):
            part.unlink()
    os._exit(status)


def _backstop(pipe: int) -> None:
    """Python writes each signal to the pipe even while the main thread is busy outside it."""
    listener = _Listener()
    while (number := os.read(pipe, 1)[0]) not in SIGNALS or listener.ends_only_the_search(number):
        pass
    time.sleep(GRACE_SECONDS if INTERRUPTS.deadline == inf else ECHO_SECONDS)
    _end(128 + number)


def until_stopped(command: Callable[[], int]) -> int:
    """The command's status. Every one of the signals reaches it as a KeyboardInterrupt."""
    received: list[int] = []
    is_running, listener, status = True, _Listener(), 2

    def stop(number: int, _: object) -> None:
        nonlocal is_running
        received.append(number)
        if is_running and not listener.ends_only_the_search(number):
            is_running = False  # a further signal must not cut the cleaning up short
            sys.unraisablehook = lambda _: None
            raise KeyboardInterrupt

    def leave() -> None:
        if received or INTERRUPTS.was_cut:
            _end(128 + received[0] if received else status)

    atexit.register(leave)  # registered first, so run last
    try:
        try:
            if os.name == "posix":
                reading, writing = os.pipe()
                os.set_blocking(writing, False)
                signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
                _thread.start_new_thread(_backstop, (reading,))  # not a `Thread`, which the watchdog would count
            for number in SIGNALS:
                if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                    signal.signal(number, stop)
            status = command()
        finally:
            is_running = False
    except BaseException:  # a library may have turned the interrupt into another error
        if not received:
            raise
    return 128 + received[0] if received else status
