"""Putting questions to another program over its standard input and output."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, Queue
from threading import Thread
from typing import IO, NamedTuple

from exactgen.kernel.errors import BadInput
from exactgen.kernel.progress import tracked

MAX_LINE_BYTES = 1 << 20


class Replies(NamedTuple):
    lines: list[bytes]  # one per question, as far as the program got
    trouble: str | None  # why it stopped early or ended badly


def _listen(stream: IO[bytes], lines: Queue[bytes], most: int) -> None:
    """Pass on the lines that are not blank, at most one more than asked for, and then b""."""
    while most >= 0 and (line := stream.readline(MAX_LINE_BYTES)):
        if line.strip():
            lines.put(line)
            most -= 1
    lines.put(b"")


def _ending(process: subprocess.Popen[bytes], seconds: float) -> str | None:
    try:
        status = process.wait(seconds)
    except subprocess.TimeoutExpired:
        return f"it was still running {seconds:g} s later"
    if status < 0:
        return f"it was killed by signal {-status}"
    return f"it exited with status {status}" if status else None


def _collect(process: subprocess.Popen[bytes], lines: Queue[bytes], count: int, seconds: float) -> Replies:
    replies: list[bytes] = []
    try:
        for _ in tracked(range(count), "Waiting for answers"):
            if not (line := lines.get(timeout=seconds)):
                ending = _ending(process, seconds) or "it exited with status 0"
                return Replies(replies, f"the program stopped after {len(replies)} of {count} answers: {ending}")
            replies.append(line)
        if lines.get(timeout=seconds):
            return Replies(replies, f"the program printed more than {count} lines")
    except Empty:
        return Replies(replies, f"the program hung: nothing for {seconds:g} s after {len(replies)} of {count} answers")
    failure = _ending(process, seconds)
    return Replies(replies, failure and f"the program gave all its answers, but {failure}")


def ask(command: Sequence[str], questions: Sequence[bytes], seconds: float) -> Replies:
    """The input is a finished file, so the program may answer line by line or after reading it all."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as complaints:
        given.writelines(questions)
        given.seek(0)
        try:
            process = subprocess.Popen(
                command, stdin=given, stdout=subprocess.PIPE, stderr=complaints, start_new_session=True
            )
        except OSError as error:
            raise BadInput(f"cannot run {command[0]}: {error.strerror}") from None
        lines: Queue[bytes] = Queue()
        Thread(target=_listen, args=(process.stdout, lines, len(questions)), daemon=True).start()
        try:
            replies, trouble = _collect(process, lines, len(questions), seconds)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # its children too
            process.wait()
        complaints.seek(max(0, complaints.seek(0, os.SEEK_END) - 300))
        last = complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
    return Replies(replies, f"{trouble}; its last message was: {last}" if trouble and last else trouble)
