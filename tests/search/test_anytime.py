"""Searches that are stopped early give true bounds, and those that are not give the same bytes as ever."""

import json
import signal
import subprocess
import sys
from fractions import Fraction
from itertools import count
from math import inf
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import exactgen as eg
from exactgen.formats.certificates import cost_of
from exactgen.kernel import limits
from exactgen.runtime import goals, watchdog
from exactgen.runtime.threads import single_threaded
from exactgen.search import anytime

CENTRE = Fraction("0.38259785823")  # W1 from the unit square to its centre: (√2 + ln(1 + √2))/6
KINK = [([[1] * 4, [-1] * 4], [-2, 2]), ([[1, 1]], [0])]  # the distance of a sum of four from 2
TILES = [[1, 2, 3], [4, 1, 2], [2, 5, 1]]


def centre():
    return eg.Points([["1/2", "1/2"]])


def sum_of(inputs):
    return eg.Network([([[1] * inputs], [0])])


def sheet():
    return eg.Network([([[1, 0], [0, 1]], [0, 0]), ([[1, 0], [0, 1]], ["1/4", 0])])


@pytest.fixture
def ticking(monkeypatch):
    """A clock that gains a second each time that it is read, so that `time=` picks a checkpoint."""
    clock = count().__next__
    for module in ("api.goals", "runtime.goals", "search.anytime", "search.envelopes.events"):
        monkeypatch.setattr(f"exactgen.{module}.monotonic", clock)


SEARCHES = {  # each with its true value
    "points": (lambda **o: eg.w1("uniform:2", centre(), gap="1e-9", **o), CENTRE),
    "through a density": (lambda **o: eg.w1("density:exp(x*y - y*x)", centre(), gap="1e-9", **o), CENTRE),
    "raster": (lambda **o: eg.w1(sheet(), eg.Histogram([[1]], [[0, 1], [1, 2]]), gap="1e-9", **o), (17 / 16) ** 0.5),
    "tv": (lambda **o: eg.tv("density:exp(x)", "uniform:1", gap="1e-12", **o), 0.1233015615),
    "w2": (lambda **o: eg.w2("uniform:2", eg.Points([[0, 0], [1, 1]]), gap="1e-9", **o), 3**-0.5),
    "event": (lambda **o: eg.pushforward(sheet()).probability("(y1 - 1/4)**2 + y2**2 < 1", gap="1e-9", **o), np.pi / 4),
    "mass": (lambda **o: eg.pushforward(eg.Network(KINK)).cdf(1, gap="1e-9", **o), 11 / 12),
}


def holds(result, value):
    eg.verify(result.certificate)
    return result.lower - 1e-9 <= value <= result.upper + 1e-9


@pytest.mark.parametrize("name", SEARCHES)
def test_a_search_stopped_at_any_checkpoint_gives_true_bounds(name, ticking):
    search, value = SEARCHES[name]
    results = [search(time=time) for time in (1, 3, 8, 20, 50, 110)]
    assert all(holds(result, value) for result in results)
    assert not results[0].meets_gap


@pytest.mark.parametrize("name", SEARCHES)
def test_atol_ends_a_search_and_meets_the_gap(name):
    search, value = SEARCHES[name]
    result = search(atol="1/30")
    assert result.meets_gap and result.upper - result.lower <= Fraction(1, 30) and holds(result, value)
    assert search(atol="1/30").certificate == result.certificate


def test_a_nested_search_passes_its_bounds_outward(monkeypatch):
    """The stop comes as soon as the search between the histogram and the point has a fact."""

    def keep(watch, fact):
        kept(watch, fact)
        if watch.best and fact.rule == "via":
            raise goals.Stopped

    kept = anytime._Watch.keep
    monkeypatch.setattr(anytime._Watch, "keep", keep)
    monkeypatch.setattr(anytime, "_add_first_bound", lambda *_: None)
    result = SEARCHES["through a density"][0](time=600)
    assert [step["rule"] for step in result.certificate["steps"]][1:] == ["moments", "via"] and holds(result, CENTRE)


def test_checks_along_the_way_change_no_result(monkeypatch):
    def search(**options):
        return eg.w1(eg.Histogram(TILES), "uniform:2", gap="1/50", **options).certificate

    plain, offered = search(), []
    monkeypatch.setattr(anytime._Watch, "due", property(lambda _: -inf, lambda *_: None), raising=False)
    monkeypatch.setattr(anytime._Watch, "take", lambda _, fact: offered.append(fact.rule))
    assert search(time=600) == plain and offered.count("flux") > 1


def test_commands_out_of_time(cli):
    sheet().save("sheet.json")
    run = cli("distance", "density:exp(x*y)", "uniform:2", "--gap", "1e-9", "--time", "0.2", "-o", "c.json")
    assert run.status == 3 and "the time ran out" in run.err and cli("verify", "c.json").status == 0
    assert cli("distance", "uniform:1", "density:1+x", "--time", "600").status == 0
    run = cli("push", "sheet.json", "--event", "y1**2 + y2**2 < 1", "--gap", "1e-9", "--atol", "1/100")
    assert run.status == 0


def test_what_is_not_settled_in_time_is_undecided(cli, ticking):
    run = cli("prove", "--claim", "relu(x) - relu(-x) == x", "--time", "1")
    assert run.status == 3 and "the time ran out" in run.out
    assert eg.check("relu/thm-4.4", time=1).verdict == "undecided"


def test_a_law_that_is_not_finished_is_not_written(cli, ticking):
    sheet().save("sheet.json")
    run = cli("push", "sheet.json", "--time", "1", "-o", "law.json", "--certificate", "c.json", "--json")
    assert run.status == 3 and not Path("law.json").exists() and cli("verify", "c.json").status == 0
    mean = json.loads(run.out)["mean"][0]
    assert Fraction(mean["lower"]) <= Fraction(3, 4) <= Fraction(mean["upper"])


def test_samples_stop_after_their_first_round(monkeypatch):
    monkeypatch.setattr(goals, "GRACE_SECONDS", 0)
    law, options = eg.pushforward(sum_of(3)), {"confidence": "0.999", "seed": 1, "gap": "1e-6"}
    late, close = law.cdf(1, time="1e-9", **options), law.cdf(1, atol="1/100", **options)
    assert not late.meets_gap and close.meets_gap and late.samples < close.samples
    assert all(one.lower < Fraction(1, 6) < one.upper for one in (late, close))


@pytest.mark.parametrize("option", [["--time", "0"], ["--time", "soon"], ["--atol=-1"], ["--gap", "0"]])
@pytest.mark.parametrize(
    "command", [["distance", "none.png", "none.png"], ["push", "none.json"], ["certify", "none.png"]]
)
def test_options_are_refused_before_any_file_is_read(cli, command, option):
    run = cli(*command, *option)
    assert run.status == 2 and "none" not in run.err


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_gives_the_bounds_so_far_and_a_second_gives_nothing(tmp_path, presses):
    script = f"""
import os, signal, sys, time
from exactgen.cli.main import main
from exactgen.search import flux
def proposed(*arguments, real=flux.proposed, **options):
    for _ in range({presses}):
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.3)
    return real(*arguments, **options)
flux.proposed = proposed
sys.exit(main())
"""
    np.savetxt(tmp_path / "t.csv", TILES, "%d", ",")
    command = [sys.executable, "-c", script, "distance", "hist:t.csv", "uniform:2", "--gap", "1e-9", "-o", "c.json"]
    run = subprocess.run(
        command,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert run.returncode == 130 and "Traceback" not in run.stderr
    assert ("W1 (l2) is between" in run.stdout) == (tmp_path / "c.json").exists() == (presses == 1)
    assert presses == 2 or eg.verify(tmp_path / "c.json")


def test_a_search_keeps_only_what_verify_can_afford(monkeypatch):
    def search():
        return eg.w1(eg.Histogram(TILES), "uniform:2", gap="1/50")

    monkeypatch.setattr(limits, "MAX_STEPS", cost_of([(best := search()).fact]) - 2000)
    result = search()
    eg.verify(result.certificate)
    assert best.meets_gap and not result.meets_gap
    with pytest.raises(eg.LimitExceeded, match="verify"):
        _ = best.certificate


@pytest.mark.parametrize(("other", "count"), [("samples:b.npy", 100), ("uniform:2", 3)])
def test_a_small_distance_loads_no_compiler_and_no_arb(tmp_path, other, count):
    for name, points in zip("ab", np.random.default_rng(0).random((2, count, 2)), strict=True):
        np.save(tmp_path / name, points)
    script = "import sys; from exactgen.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "distance", "samples:a.npy", other]
    words = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60, check=True).stdout.split()
    assert "between" in words and not {"numba", "flint"} & set(words)


def test_certify_is_under_the_watchdog(monkeypatch):
    monkeypatch.setattr(watchdog, "TICK", 0.001)
    monkeypatch.setattr(watchdog, "MAX_SECONDS", 0.002)
    with pytest.raises(eg.LimitExceeded, match="processor time"):
        eg.certify(eg.Histogram(np.arange(1, 3601).reshape(60, 60)), s=20)


def test_the_last_to_leave_restores_the_threads():
    def threads():
        return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")

    with threadpool_limits(2, "blas"):
        before, first, second = threads(), single_threaded(), single_threaded()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert threads() == 1
        second.__exit__(None, None, None)
        assert threads() == before
