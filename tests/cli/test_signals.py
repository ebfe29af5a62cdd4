"""A signal ends a command with its own status, without a traceback, a worker or a partial file."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest

RUN = "import sys; from exactgen.cli.signals import until_stopped; sys.exit(until_stopped(command))"
STUBBORN = """
import time
from exactgen.formats.files import write_files
def pieces():
    yield b"x"
    while True:
        try:
            time.sleep(9)
        except KeyboardInterrupt:
            pass
def command():
    write_files({"out": pieces()})
"""
WORKERS = """
import time
from exactgen.runtime.parallel import in_order
def work(name):
    open(name, "w").close()
    time.sleep(60)
def command():
    in_order(work, ["a", "b"], "Working", jobs=2)
"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def started(folder, *arguments):
    options = {"cwd": folder, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([sys.executable, *arguments], **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("number", "arguments"),
    [
        (signal.SIGINT, ["-m", "exactgen", "sample", "uniform:2", "--count", "50000000", "-o", "s.csv"]),
        (signal.SIGTERM, ["-m", "exactgen", "sample", "uniform:2", "--count", "50000000", "-o", "s.csv"]),
        (signal.SIGINT, ["-c", STUBBORN + RUN]),
    ],
    ids=["interrupt", "terminate", "lost interrupt"],
)
def test_a_signal_during_a_write(tmp_path, number, arguments):
    with started(tmp_path, *arguments) as process:
        wait_until(lambda: list(tmp_path.glob(".*.part")))
        time.sleep(0.1)
        process.send_signal(number)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert (process.returncode, os.listdir(tmp_path)) == (128 + number, [])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_workers_end_with_the_command(tmp_path, number):
    with started(tmp_path, "-c", WORKERS + RUN) as process:
        wait_until(lambda: len(os.listdir(tmp_path)) == 2)
        children = psutil.Process(process.pid).children()
        process.send_signal(number)
        errors = process.communicate(timeout=30)[1]  # the pipe closes only when every child has gone
    assert len(children) >= 2
    assert number == signal.SIGKILL or (process.returncode, errors) == (143, "")
