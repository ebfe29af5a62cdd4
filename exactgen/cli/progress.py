"""Progress on long runs: a bar on a terminal, and an occasional line elsewhere."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from exactgen.cli.output import note
from exactgen.kernel.progress import observer

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

QUIET_SECONDS = 1  # short tasks show nothing
LINE_SECONDS = 5


class Display:
    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._next_line = self._next_bounds = monotonic() + LINE_SECONDS
        self._started: dict[str, float] = {}
        self._bars: Progress | None = None
        self._tasks: dict[str, TaskID] = {}

    def __call__(self, task: str, done: int, total: int) -> None:
        now = monotonic()
        if done == total:
            if self._bars and task in self._tasks:
                self._bars.remove_task(self._tasks.pop(task))
                if not self._tasks:
                    self.close()
        elif done == 0:
            self._started[task] = now
        elif now - self._started.setdefault(task, now) >= QUIET_SECONDS:
            if self._on_terminal:
                self._draw(task, done, total)
            elif now >= self._next_line:
                note(f"{task}: {done:,} of {total:,}")
                self._next_line = now + LINE_SECONDS

    def bounds(self, text: str) -> None:
        """The bounds so far; no text once the search is over."""
        if not text:
            self.close()
        elif self._on_terminal:
            self._draw("", 0, None, text)
        elif monotonic() >= self._next_bounds:
            note(text)
            self._next_bounds = monotonic() + LINE_SECONDS

    def _draw(self, task: str, done: int, total: int | None, text: str | None = None) -> None:
        from rich.console import Console
        from rich.progress import Progress

        if self._bars is None:
            self._bars = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bars.start()
        if task not in self._tasks:
            self._tasks[task] = self._bars.add_task(text or task, total=total)
        self._bars.update(self._tasks[task], completed=done, total=total, description=text)

    def close(self) -> None:
        if self._bars:
            self._bars.stop()
        self._bars, self._tasks = None, {}


@contextmanager
def showing_progress() -> Iterator[Display]:
    display = Display()
    token = observer.set(display)
    try:
        yield display
    finally:
        observer.reset(token)
        display.close()
