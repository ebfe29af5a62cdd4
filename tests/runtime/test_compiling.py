"""Compiled code gives its result whatever the state of Numba's cache, and can be interrupted."""

import ctypes
import errno
import os
import signal
import subprocess
import sys
import warnings
from threading import Timer

import numba
import numpy as np
import pytest
from numba.core import caching

from exactgen.runtime.compiling import SHORT_CALL, Compiled


def double(x):
    return 2 * x


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_replaced(cache, pattern):
    assert Compiled(double)(2) == 4
    (file,) = cache.rglob(pattern)
    file.write_bytes(damaged := file.read_bytes()[:40])
    assert Compiled(double)(3) == 6
    assert file.read_bytes() != damaged


@pytest.mark.parametrize(
    ("owner", "method", "code"),
    [(caching._CacheLocator, "ensure_cache_path", errno.EROFS), (caching.IndexDataCacheFile, "save", errno.ENOSPC)],
)
def test_a_cache_that_cannot_be_written(cache, monkeypatch, owner, method, code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(owner, method, fail)
    assert Compiled(double)(2) == 4
    assert not list(cache.rglob("*.nbc"))


def test_an_interrupt_does_not_wait_for_compiled_code(cache):
    def count(state):
        while state[0] == 0 and state[1] < 1e10:
            state[1] += 1
            state[int(state[2])] += 0  # may be state[0], which therefore has to be read again

    compiled, state = Compiled(count), np.r_[0.0, 0, 3, np.zeros(SHORT_CALL)]
    compiled(np.ones(4))
    Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        compiled(state)
    state[0] = 1
    assert state[1] < 1e10


def test_an_interrupt_in_a_short_call_comes_at_its_end(cache):
    def interrupted(number):
        send(number)
        return np.zeros(2), np.ones(2)

    send = ctypes.CDLL(None)["raise"]
    send.argtypes = [ctypes.c_int]
    with pytest.raises(KeyboardInterrupt), warnings.catch_warnings(action="ignore"):
        Compiled(interrupted)(int(signal.SIGINT))


def test_a_fresh_process_uses_the_cache_that_another_left():
    code = "import exactgen as e, numpy; e.w1(*map(e.Points, numpy.random.default_rng(0).random((2, 200, 2))))"
    for _ in range(2):
        subprocess.run([sys.executable, "-c", code], check=True, timeout=200)
