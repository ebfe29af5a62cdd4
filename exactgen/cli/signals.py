"""Ctrl-C, SIGTERM and SIGHUP end the process promptly, with status 128 + the signal, and leave nothing behind."""

import _thread
import atexit
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress

GRACE_SECONDS = 1.5  # for the command to unwind by itself
SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def _end(number: int) -> None:
    """At once: a library may be in a long call, or an abandoned thread in compiled code. Workers follow."""
    for part in list(getattr(sys.modules.get("exactgen.formats.files"), "unfinished", ())):
        with suppress(OSError):
            part.unlink()
    os._exit(128 + number)


def _backstop(pipe: int) -> None:
    """Python writes each signal to the pipe even while the main thread is busy outside it."""
    while (number := os.read(pipe, 1)[0]) not in SIGNALS:
        pass
    time.sleep(GRACE_SECONDS)
    _end(number)


def until_stopped(command: Callable[[], int]) -> int:
    """The command's status. Every one of the signals reaches it as a KeyboardInterrupt."""
    received: list[int] = []
    is_running = True

    def stop(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1 and is_running:  # a second signal must not cut the cleaning up short
            sys.unraisablehook = lambda _: None
            raise KeyboardInterrupt

    atexit.register(lambda: _end(received[0]) if received else None)  # registered first, so run last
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
