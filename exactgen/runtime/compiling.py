"""Numba functions that can be interrupted, and that do not depend on Numba's cache."""

import signal
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from threading import Thread, current_thread, main_thread
from typing import Any

from numba import njit, typeof
from numpy import ndarray

from exactgen.kernel.progress import checkpoint, observer

SHORT_CALL = 1 << 16  # numbers in the arguments, below which a thread would cost more than the wait for the result


def _aside(task: Callable[..., Any], *arguments: Any, label: str = "") -> Any:
    """Run in another thread, while this one waits and can take a KeyboardInterrupt.

    Compiled code never looks for one, and Numba loses it, or turns it into a SystemError, when it calls into Python.
    An abandoned task runs to its end.
    """
    outcome: Future[Any] = Future()

    def run() -> None:
        try:
            outcome.set_result(task(*arguments))
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    report = observer.get() if label else None
    while not outcome.done():
        with suppress(TimeoutError):  # a signal that reaches another thread wakes nobody
            outcome.exception(0.1)
        checkpoint()
        if report:
            report(label, 1 + outcome.done(), 2)
    return outcome.result()


def _undisturbed(task: Callable[..., Any], *arguments: Any) -> Any:
    """Run here, and put off an interrupt until the end."""
    handler, held = signal.getsignal(signal.SIGINT), []
    if not callable(handler) or current_thread() is not main_thread():
        return task(*arguments)
    signal.signal(signal.SIGINT, lambda *details: held.append(details))
    try:
        return task(*arguments)
    finally:
        signal.signal(signal.SIGINT, handler)
        if held:
            handler(*held[0])


def _kind(value: Any) -> Any:
    """It settles the value's Numba type, which takes ten times as long to find."""
    if isinstance(value, tuple):
        return tuple(map(_kind, value))
    return (value.dtype, value.ndim, value.flags.num) if isinstance(value, ndarray) else typeof(value)


class Compiled:
    """Use this in place of `njit` for every function that Python calls.

    Never call one while its module is being imported: reading the cache imports that module, in the other thread.
    """

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        options = {"nogil": True, "error_model": "numpy", **options}
        self._plain = self._cached = njit(**options)(function)
        with suppress(RuntimeError, OSError):  # no folder can hold a cache
            self._cached = njit(cache=True, **options)(function)
        self._ready: dict[tuple[Any, ...], Callable[..., Any]] = {}

    def _compiled(self, signature: tuple[Any, ...]) -> Callable[..., Any]:
        for is_retry in (False, True):
            with suppress(Exception):  # a damaged file can raise anything, and a full disk fails after compiling
                if is_retry:
                    self._cached.recompile()  # which empties the cache
                self._cached.compile(signature)
            if signature in self._cached.signatures:
                return self._cached  # type: ignore[no-any-return]
        self._plain.compile(signature)
        return self._plain  # type: ignore[no-any-return]

    def __call__(self, *arguments: Any) -> Any:
        checkpoint()
        if (signature := tuple(map(_kind, arguments))) not in self._ready:
            types = tuple(map(typeof, arguments))
            self._ready[signature] = _aside(self._compiled, types, label="Compiling, on first use only")
        is_short = sum(getattr(argument, "size", 0) for argument in arguments) < SHORT_CALL
        return (_undisturbed if is_short else _aside)(self._ready[signature], *arguments)
