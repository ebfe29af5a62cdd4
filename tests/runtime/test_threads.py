"""Threads share Arb's precision, and the process's time and memory."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import flint
import pytest

import exactgen as eg
from exactgen.runtime import watchdog


def test_verifying_in_several_threads(cli):
    eg.Network([([[1, 2], [3, -1]], [0, 1]), ([[1, -1]], [0])]).save("net.json")
    assert cli("push", "net.json", "--latent", "normal,normal", "--cdf", "0.1", "--certificate", "c.json").status == 0
    certificates = ["c.json", eg.w1("density:exp(x)", eg.Points([0.5])).certificate]
    alone, precision, interval = (
        [eg.verify(one).claims for one in certificates],
        flint.ctx.prec,
        sys.getswitchinterval(),
    )
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert [found.claims for found in pool.map(eg.verify, certificates * 4)] == alone * 4
    finally:
        sys.setswitchinterval(interval)
    assert flint.ctx.prec == precision


def test_the_watchdog_stops_only_the_thread_that_is_at_fault(monkeypatch):
    monkeypatch.setattr(watchdog, "TICK", 0.01)
    monkeypatch.setattr(watchdog, "MAX_SECONDS", 0.15)
    monkeypatch.setattr(watchdog, "MAX_MEMORY", 20 << 20)
    done = Event()

    def hoard():
        kept = []
        while len(kept) < 300:
            kept.append(b"x" * (1 << 20))
            time.sleep(0.001)

    def spin():
        while True:
            pass

    with ThreadPoolExecutor(2) as pool:
        idle = pool.submit(watchdog.watched, lambda: done.wait(60))
        try:
            for task, reason in ((hoard, "too much memory"), (spin, "too much work")):
                with pytest.raises(eg.LimitExceeded, match=reason):
                    pool.submit(watchdog.watched, task).result()
        finally:
            done.set()
        assert idle.result() is True
