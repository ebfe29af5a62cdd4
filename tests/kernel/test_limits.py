"""Small certificates that ask for much time or memory."""

import threading
from fractions import Fraction as F

import pytest
from faults import certificate, changed, claim
from faults.format import PLANE
from laws import sawtooth

from exactgen.kernel import limits
from exactgen.kernel.arithmetic.numbers import Q, distinct
from exactgen.kernel.geometry.profiles import Profile, absolute_mass, combined
from exactgen.runtime import watchdog

import inner as eg

HUGE = str(Q(3**60000 + 1, 7**30000))
LINE = {"kind": "histogram", "weights": [1]}


def distance(first, second, witness):
    objects = {"a": first, "b": second}
    if first["kind"] == "network":
        objects = {"n": first, "a": {"kind": "pushforward", "network": "n", "latent": [["0", "1"]]}, "b": second}
    return certificate(objects, [claim("w1", "a b", "0", "9" * 99, ground="l1", witness="w")], {"w": [witness]})


def test_a_long_step_is_paid_for_before_its_translates_are_listed():
    network = changed(sawtooth(19, [(1, 1)], [0]).to_json(str), "layers.-1.entries.-1.2", HUGE)
    with pytest.raises(eg.LimitExceeded, match="arithmetic steps"):
        eg.verify(distance(network, LINE, {"rule": "line"}))


def test_a_long_number_anywhere_in_a_path_is_seen():
    network = eg.Network([([[1]] * 4, [0, "-1/4", "-1/2", "-3/4"]), ([[1, 1, 1, F(3**9000)]], [0])])
    (strand,) = eg.pushforward(network).strands
    assert strand.longest > 14_000


@pytest.mark.parametrize("other", [LINE, {"kind": "grid", "weights": [1]}])
def test_one_long_mass_is_not_copied_into_every_running_total(other):
    heavy = {"kind": "grid", "weights": ["9" * 99_999] + [1] * 50_000}
    with pytest.raises(eg.LimitExceeded, match="bytes of long numbers"):
        eg.verify(distance(heavy, other, {"rule": "line"}))


def test_one_long_denominator_is_not_copied_into_every_point():
    points = {"kind": "points", "points": [["1/" + "7" * 70_000]] + [["1"]] * 50_000}
    with pytest.raises(eg.LimitExceeded, match="bytes of long numbers"):
        eg.verify(distance(points, LINE, {"rule": "line"}))


def test_each_claim_pays_for_the_witnesses_that_it_shares(monkeypatch):
    monkeypatch.setattr("exactgen.kernel.limits.MAX_STEPS", 200_000)
    shared = certificate({"a": LINE}, [claim("tv", "a a", "0", witness="w")], {"w": [{"method": "parts"}] * 50})
    assert eg.verify(shared).claims
    with pytest.raises(eg.LimitExceeded, match="arithmetic steps"):
        eg.verify(changed(shared, "claims", lambda claims: claims * 20))


def test_a_saved_network_shares_the_budget_as_it_will_in_verify(monkeypatch, tmp_path):
    target = eg.Histogram([[1, 2, 4], [3, 7, 5], [2, 1, 9]])
    with limits.work_budget():
        eg.certify(target, s=8)
        spent = limits.MAX_STEPS - limits._steps_left.get()[0]
    monkeypatch.setattr(limits, "MAX_STEPS", spent * 2 - 5000)
    with pytest.raises(eg.LimitExceeded, match="arithmetic steps"):
        eg.certify(target, s=8, save_network=tmp_path / "network.npz", dtype="float64")


def test_a_table_that_holds_itself_is_refused():
    masses = []
    masses += [masses] * 5000
    with pytest.raises(eg.LimitExceeded, match="cells"):
        eg.verify(PLANE | {"objects": {"a": {"kind": "grid", "weights": masses}}})


def test_deep_brackets_are_refused(tmp_path):
    (tmp_path / "deep.json").write_text("[" * 200_000)
    with pytest.raises(eg.Malformed, match="not valid JSON"):
        eg.verify(tmp_path / "deep.json")


def test_numbers_of_one_hash_are_sorted_like_any_others():
    values = [Q(k * (2**61 - 1)) for k in range(200_000)]
    assert distinct(values[::-1], values[:9]) == values


def test_opposite_jumps_at_one_place_cancel():
    zero, one = Q(0), Q(1)
    difference = combined([Profile([one, one], [zero, one]), Profile([zero, one, one], [zero, zero, -one])])
    assert absolute_mass(difference).upper == 0


@pytest.mark.parametrize(
    ("limit", "value", "reason"), [("MAX_SECONDS", 0, "seconds of processor time"), ("MAX_MEMORY", 1, "much memory")]
)
def test_verify_gives_up_where_the_budget_would_let_it_run(limit, value, reason, monkeypatch):
    monkeypatch.setattr(watchdog, limit, value)
    monkeypatch.setattr(watchdog, "TICK", 0.01)
    threads = threading.active_count()
    with pytest.raises(eg.LimitExceeded, match=reason):
        eg.verify(distance(sawtooth(20, [(1, 1)], [0]).to_json(str), LINE, {"rule": "line"}))
    assert threading.active_count() == threads


def test_no_handler_can_keep_a_task_from_being_stopped(monkeypatch):
    def stubborn():
        while True:
            try:
                sum(range(10_000))
            except Exception:
                continue

    monkeypatch.setattr(watchdog, "MAX_SECONDS", 0)
    with pytest.raises(eg.LimitExceeded, match="processor time"):
        watchdog.watched(stubborn)


def test_running_out_of_stack_or_memory_is_a_refusal():
    def endless():
        return endless()

    with pytest.raises(eg.LimitExceeded, match="nesting"):
        watchdog.watched(endless)
    with pytest.raises(eg.LimitExceeded, match="out of memory"):
        watchdog.watched(lambda: bytearray(1 << 60))
